"""If, Loop and Scan. A fault inside a body stays in that body's `faults`."""

from __future__ import annotations

import math

from graphwright._dims import VARIES, Dim, Size, lower, minimum, upper
from graphwright._errors import DTypeError, SchemaError
from graphwright._inference.bodies import Iteration, check_body, output_types
from graphwright._inference.call import Call, normalize_axis
from graphwright._inference.checks import require_length
from graphwright._inference.descriptions import Role, describe
from graphwright._inference.graphs import infer_branch
from graphwright._inference.merging import merge
from graphwright._inference.registry import shape_rule
from graphwright._ir import ANY_TENSOR, UNKNOWN, Content, Element, Graph, TensorType, Type, Value
from graphwright._ir.dtypes import BOOL, INT64


def _single(call: Call, slot: int) -> Element | None:
    """The one element of an input, if it is given and known."""
    elements = call.elements(slot)
    return elements[0] if elements else None


@describe("If", roles={"cond": Role.CONDITION})
def if_(*, then_branch: Graph, else_branch: Graph, call: Call) -> list[Type]:
    flag = _single(call, 0)
    check_body(then_branch, "then_branch", 0, call.output_count)
    check_body(else_branch, "else_branch", 0, call.output_count)
    for branch, skipped_by in ((then_branch, 0), (else_branch, 1)):
        infer_branch(branch)
        branch.set_never_runs(flag == skipped_by)
    chosen: dict[tuple[Size, Size], Size] = {}

    def either(a: Size, b: Size) -> Size:
        if isinstance(flag, int) or VARIES in (a, b):
            return VARIES
        for size in (a, b):  # a branch may have proven its own size equal to the other's
            if then_branch.facts.resolve(size) == a and else_branch.facts.resolve(size) == b:
                return size
        if (a, b) not in chosen:
            chosen[a, b] = call.fresh(max(min(lower(a), lower(b)), 0), max(upper(a), upper(b)))
        return chosen[a, b]

    pairs = zip(output_types(then_branch), output_types(else_branch), strict=True)
    merged = [merge(*pair, f"output {i} of both branches", either) for i, pair in enumerate(pairs)]
    if isinstance(flag, int):
        taken = then_branch if flag else else_branch
        call.output_contents = [value.content for value in taken.outputs]
        results = zip(output_types(taken), merged, strict=True)
        return [own if own.constraint else both for own, both in results]
    call.output_contents = [
        _common(a.content, b.content) if a.type is b.type else None
        for a, b in zip(then_branch.outputs, else_branch.outputs, strict=True)
    ]
    return merged


def _common(a: Content | None, b: Content | None) -> list[Element | None] | None:
    if a is None or b is None:
        return None
    return [x if x == y else None for x, y in zip(a, b, strict=True)]


@describe("Loop", roles={"M": Role.SIZE, "cond": Role.CONDITION})
def loop(
    most: TensorType | None, cond: TensorType | None, *initial: Type, body: Graph, call: Call
) -> list[Type]:
    if call.output_count < len(initial):
        raise SchemaError(f"needs an output for each of its {len(initial)} state variables.")
    check_body(body, "body", len(initial) + 2, call.output_count + 1)
    limit = _single(call, 0)
    starts = 1 if cond is None else _single(call, 1)
    counter = TensorType(INT64, _scalar_or_vector(body.inputs[0]))
    running = TensorType(BOOL, _scalar_or_vector(body.inputs[1]))
    iteration = Iteration(call, body, [running, *initial], before=[counter])

    trips: Size
    bound = call.size(call.clamp(limit)) if isinstance(limit, int | Dim) else None
    if starts == 0 or bound == 0:
        trips = 0
    elif bound is not None and starts == 1 and _stays_true(body):
        trips = bound
    else:
        runs_once = starts == 1 and (most is None or (bound is not None and lower(bound) > 0))
        trips = call.fresh(int(runs_once), math.inf if bound is None else upper(bound))

    def when_empty(size: Size) -> Size:
        """With no trip, onnxruntime makes 0 of each size that is not fixed."""
        return size if isinstance(size, int) or size is VARIES else size * minimum(trips, 1)

    stacked = [_stacked(t.map_sizes(when_empty), trips, 0) for t in iteration.scanned()]
    return [*iteration.final_state(trips)[1:], *stacked]


def _scalar_or_vector(value: Value) -> tuple[int, ...]:
    """Runtimes pass the counter and the condition with the rank that the body declares."""
    type_ = (value.notes and value.notes.declared) or value.type
    return (1,) if isinstance(type_, TensorType) and len(type_.shape or ()) == 1 else ()


def _stays_true(body: Graph) -> bool:
    value: Value | None = body.outputs[0]
    while value is not None and value.content != (1,) and value is not body.inputs[1]:
        node = value.producer
        is_copy = node is not None and node.op_type == "Identity" and not node.domain
        value = node.input(0) if node is not None and is_copy else None
    return value is not None


def _stacked(item: Type, count: Size, axis: int) -> Type:
    if item is UNKNOWN:
        return ANY_TENSOR
    if not isinstance(item, TensorType):
        raise DTypeError(f"needs each scan output to be a tensor, but one is {item}.")
    if item.shape is None:
        return item
    axis = normalize_axis(axis, item.rank + 1, "each scan output's axis")
    return TensorType(item.dtype, (*item.shape[:axis], count, *item.shape[axis:]))


def _unstacked(
    call: Call, operands: list[TensorType], axes: tuple[int, ...], first_slot: int, what: str
) -> tuple[Size, list[TensorType]]:
    """The size that the operands share along their axes, and their types without those."""
    count: tuple[Size, int] | None = None
    items = []
    for slot, (operand, axis) in enumerate(zip(operands, axes, strict=True), first_slot):
        shape = operand.shape
        if shape is not None:
            axis = normalize_axis(axis, len(shape), "each scanned axis")
            size, source = count or (shape[axis], slot)
            names = call.name(source), call.name(slot)
            count = call.unify(size, shape[axis], what, names), source
            shape = (*shape[:axis], *shape[axis + 1 :])
        items.append(TensorType(operand.dtype, shape))
    return (call.fresh() if count is None else count[0]), items


def _per_scan(call: Call, name: str, count: int) -> tuple[int, ...]:
    given: tuple[int, ...] = call.attribute(name) or (0,) * count
    require_length(name, given, count)
    return given


@describe("Scan", since=9)
def scan(*operands: TensorType, body: Graph, num_scan_inputs: int, call: Call) -> list[Type]:
    return _scan(call, body, list(operands), num_scan_inputs, 0)


@shape_rule("Scan", since=8)
def batched_scan(
    lengths: TensorType | None, *operands: TensorType, body: Graph, num_scan_inputs: int, call: Call
) -> list[Type]:
    batch, items = _unstacked(call, list(operands), (0,) * len(operands), 1, "batch sizes")
    return [_stacked(type_, batch, 0) for type_ in _scan(call, body, items, num_scan_inputs, 1)]


def _scan(
    call: Call, body: Graph, operands: list[TensorType], scanned: int, first_slot: int
) -> list[Type]:
    states = len(operands) - scanned
    if not 1 <= scanned <= len(operands):
        raise SchemaError(f"needs num_scan_inputs from 1 to {len(operands)}, but it is {scanned}.")
    if call.output_count < states:
        raise SchemaError(f"needs an output for each of its {states} state variables.")
    check_body(body, "body", len(operands), call.output_count)
    axes = _per_scan(call, "scan_input_axes", scanned)
    _per_scan(call, "scan_input_directions" if call.version > 8 else "directions", scanned)
    _per_scan(call, "scan_output_directions", call.output_count - states)
    length, items = _unstacked(call, operands[states:], axes, first_slot + states, "lengths")
    iteration = Iteration(call, body, operands[:states], after=items, keeps_shape=True)
    results = iteration.scanned()
    axes = _per_scan(call, "scan_output_axes", len(results))
    stacked = [_stacked(item, length, axis) for item, axis in zip(results, axes, strict=True)]
    return [*iteration.final_state(length), *stacked]
