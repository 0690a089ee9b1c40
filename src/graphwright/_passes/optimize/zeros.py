"""Whether the sign of a zero can change more than the sign of a zero: 1 / -0.0 is -inf."""

from __future__ import annotations

from collections.abc import Iterator

from graphwright._ir import Graph, Node, Value
from graphwright._ir.dtypes import BOOL, INTEGERS, STRING
from graphwright._schemas.onnxruntime import MICROSOFT

_SHOW = frozenset([("Div", 1), ("Reciprocal", 0), ("BitCast", 0)])
# They give the same for either zero. Any other operator is taken to hand the sign on.
_ERASE = frozenset(
    """Abs Cos Cosh Exp Log LogSoftmax ReduceL1 ReduceL2 ReduceSumSquare Sigmoid Softmax
    Softplus""".split()  # noqa: SIM905
)


def sign_of_zero_shows(start: Value, known: dict[Value, bool]) -> bool:
    """Follows it however far it goes. `known` keeps the answers, so that no way is gone twice."""
    came_from: dict[Value, Value | None] = {start: None}
    pending = [start]
    while pending:
        value: Value | None = pending.pop()
        assert value is not None
        if known.get(value) or (value not in known and _shows_at_once(value)):
            while value is not None:
                known[value], value = True, came_from[value]
            return True
        for heir in () if value in known else _heirs(value):
            if heir not in came_from:
                came_from[heir] = value
                pending.append(heir)
    known.update(dict.fromkeys(came_from, False))
    return False


def _shows_at_once(value: Value) -> bool:
    graph = value.graph
    assert graph is not None
    if value.is_output and graph.parent is None and graph is not graph.model.graph:
        return True  # a caller of the function may divide by it
    for node, slot in value.uses:
        if node.domain not in ("", MICROSOFT) or (node.op_type, slot) in _SHOW:
            return True
        if node.op_type == "Pow" and not slot and min(_numbers(node.input(1)) or [-1]) < 0:
            return True
        is_cast = node.op_type in ("Cast", "CastLike") and not slot
        if is_cast and getattr(node.output.type, "dtype", STRING) is STRING:
            return True
    return False


def _numbers(value: Value | None) -> list[float]:
    """Those of a small constant; none for any other value."""
    content = value.content if value is not None and value.tensor is not None else None
    return [number for number in content or () if isinstance(number, int | float)]


def _erases(node: Node, slot: int) -> bool:
    if node.op_type in _ERASE:
        return True
    match node.op_type:
        case "Add" | "Sub":
            return all(_numbers(node.input(1 - slot)) or [0])
        case "Mul":
            return node.input(0) is node.input(1)
        case "Pow":
            return slot == 1 or not any(power % 2 for power in _numbers(node.input(1)) or [1])
        case "Clip":
            return min(_numbers(node.input(1)) or [0]) > 0
    return False


def _heirs(value: Value) -> Iterator[Value]:
    """The values that may have a zero of another sign if this one has."""
    graph: Graph | None = value.graph
    nodes = [node for node, slot in value.uses if not _erases(node, slot)]
    if value.is_output and graph is not None and graph.owner is not None:
        nodes.append(graph.owner)
    for node in nodes:
        for heir in [*node.outputs, *(given for body in node.bodies for given in body.inputs)]:
            if heir is not None and heir.dtype is not BOOL and heir.dtype not in INTEGERS:
                yield heir
