"""Which axis of each operand an axis of the result comes from, where its slices do not mix."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import graphwright.op as op
from graphwright._dims import Size, lower, product
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._inference.rules.elementwise import BROADCASTING, UNARY
from graphwright._ir import Shape
from graphwright._passes.optimize.views import can_view, permutation, view
from graphwright._rewrite.queries import operand, rebuilt, same_size, sizes

ELEMENTWISE = (*UNARY, *BROADCASTING, "Cast", "Clip", "PRelu")
VIEWS = ("Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose")
PRODUCTS = ("MatMul", "MatMulInteger", "MatMulNBits", "Gemm", "Attention", "Conv", "ConvTranspose")
REDUCTIONS = tuple(
    f"Reduce{kind}"
    for kind in "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare".split()  # noqa: SIM905
)
_BY_SAMPLE = (
    *("Conv", "ConvTranspose", "AveragePool", "MaxPool", "GlobalAveragePool", "GlobalMaxPool"),
    *("BatchNormalization", "InstanceNormalization", "GroupNormalization"),
)
_BLIND_TO_POSITION = {"is_causal": 0, "left_window_size": -1, "right_window_size": -1}


@dataclass
class Passage:
    """How to compute a part of a node's result from the same part of some operands."""

    cuts: dict[int, int] = field(default_factory=dict)  # the axis, by input slot
    units: dict[int, int] = field(default_factory=dict)  # the same where it is broadcast from 1
    # These make the node again from new inputs: with the axis, and if it can do without, without.
    build: Callable[[list[Any]], TensorHolder] | None = None
    build_without: Callable[[list[Any]], TensorHolder] | None = None


def passage(node: Node, axis: int, kept: Size) -> Passage | None:
    """For a part of the size `kept` on this axis of the only output."""
    finder = FINDERS.get((node.domain, node.op_type))
    if finder is None or len(node.outputs) > 1 or node.output.shape is None:
        return None
    if any(x is not None and x.shape is None for x in node.inputs):
        return None
    found = finder(node, axis, kept)
    if found is not None and found.build is None:
        found.build = _like(node)
    return found


def _like(node: Node, **changes: Any) -> Callable[[list[Any]], TensorHolder]:
    return lambda inputs: rebuilt(node, inputs, **changes)


def _shape(x: TensorHolder) -> Shape:
    assert x.shape is not None
    return x.shape


def _broadcast(node: Node, axis: int, *slots: int) -> Passage | None:
    """For operands that line up with the result from the last axis."""
    found, result, inputs = Passage(), _shape(node.output), node.inputs
    for slot in slots:
        x = inputs[slot] if slot < len(inputs) else None
        if x is None or (own := axis - len(result) + len(_shape(x))) < 0:
            continue
        if _shape(x)[own] == 1:
            found.units[slot] = own
        elif same_size(x, _shape(x)[own], result[axis]):
            found.cuts[slot] = own
        else:
            return None  # whether it is broadcast shows only at run time
    return found


def _elementwise(node: Node, axis: int, kept: Size) -> Passage | None:
    slots = range(1 if node.op_type == "Clip" else len(node.inputs))
    if (found := _broadcast(node, axis, *slots)) is not None:
        found.build_without = _like(node)
    return found


def _matmul(node: Node, axis: int, kept: Size) -> Passage | None:
    a, b, rank = (len(_shape(x)) for x in (operand(node, 0), operand(node, 1), node.output))
    if min(a, b) < 2:
        return None
    if axis == rank - 1:
        return Passage({1: b - 1})
    found = Passage({0: a - 2}) if axis == rank - 2 else _broadcast(node, axis, 0, 1)
    if found is not None and b == 2 and a > 2:
        found.build_without = _like(node)
    return found


def _quantized_matmul(node: Node, axis: int, kept: Size) -> Passage | None:
    """Rows only: the weights' columns come with scales and zero points."""
    rank, inputs = len(_shape(node.output)), node.inputs
    if axis == rank - 1 or operand(node, 0).rank != rank:
        return None
    has_rows = any(x is not None and set(_shape(x)) - {1} for x in inputs[2:3])  # a zero point
    is_mixed = node.op_type == "MatMulInteger" and (operand(node, 1).rank != 2 or has_rows)
    return None if is_mixed else Passage({0: axis})


def _gemm(node: Node, axis: int, kept: Size) -> Passage | None:
    if (found := _broadcast(node, axis, 2)) is not None:
        found.cuts[axis] = axis ^ bool(node.attribute(("transA", "transB")[axis]))
    return found


def _along_axis(node: Node, axis: int, kept: Size) -> Passage | None:
    """Operators that work along their `axis`, or along all from it on."""
    own = node.attribute("axis") % len(_shape(node.output))
    takes_rest = node.op_type in ("LayerNormalization", "RMSNormalization") or (
        node.opset < 13 and node.op_type != "LpNormalization"
    )
    if axis == own or (takes_rest and axis > own):
        return None
    if (found := _broadcast(node, axis, *range(len(node.inputs)))) is not None and axis < own:
        stated = node.attribute("axis")
        found.build_without = _like(node, axis=stated if stated < 0 else stated - 1)
    return found


def _reduction(node: Node, axis: int, kept: Size) -> Passage | None:
    rank, is_search = len(_shape(operand(node, 0))), node.op_type.startswith("Arg")
    stated = (node.attribute("axis"),) if is_search else node.ints("axes")
    if not stated:
        return None
    reduced = {own % rank for own in stated}
    left = [own for own in range(rank) if node.attribute("keepdims") or own not in reduced]
    if (source := left[axis]) in reduced:
        return None
    found = Passage({0: source})
    if source < min(reduced):
        fewer = [own if own < 0 else own - 1 for own in stated]
        if is_search or "axes" in node.attributes:
            found.build_without = _like(
                node, **{"axis": fewer[0]} if is_search else {"axes": fewer}
            )
        else:
            found.build_without = lambda inputs: rebuilt(node, [inputs[0], fewer])
    return found


def _by_sample(node: Node, axis: int, kept: Size) -> Passage | None:
    return None if axis or node.attribute("training_mode") else Passage({0: 0})


def _transpose(node: Node, axis: int, kept: Size) -> Passage | None:
    perm = permutation(node)
    return None if perm is None else Passage({0: perm[axis]})


def _reshape(node: Node, axis: int, kept: Size) -> Passage | None:
    """The axis must come through whole, with as many elements before it."""
    x, after = operand(node, 0), _shape(node.output)
    before = _shape(x)
    places = (
        own
        for own, size in enumerate(before)
        if same_size(x, size, after[axis])
        and same_size(x, product(before[:own]), product(after[:axis]))
    )
    if (source := next(places, None)) is None:
        return None
    target = sizes(operand(node, 1)) if node.op_type == "Reshape" and lower(kept) > 0 else None
    if not can_view(x, _with(before, source, kept), _with(after, axis, kept), target):
        return None

    def build(inputs: list[Any]) -> TensorHolder:
        part = view(inputs[0], _with(after, axis, _shape(inputs[0])[source]), target)
        if part is None:
            raise Refusal("0 and -1 cannot spell the shape of the part")
        return part

    return Passage({0: source}, build=build)


def _with(shape: Shape, axis: int, size: Size) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


def _concat(node: Node, axis: int, kept: Size) -> Passage | None:
    if axis == node.attribute("axis") % len(_shape(node.output)):
        return None
    return Passage(dict.fromkeys(range(len(node.inputs)), axis))


def _lookup(node: Node, axis: int, kept: Size) -> Passage | None:
    """A part of what a Gather finds is what a part of its indices finds."""
    own = axis - node.attribute("axis") % len(_shape(operand(node, 0)))
    if not 0 <= own < len(_shape(operand(node, 1))):
        return None
    return Passage({1: own}, build_without=lambda x: op.Gather(*x, **node.attributes))


def _attention(node: Node, axis: int, kept: Size) -> Passage | None:
    """Each query attends by itself, unless its position says what it sees."""
    if axis != len(_shape(node.output)) - 2 or any(x is not None for x in node.inputs[4:]):
        return None
    if any(node.attribute(name) not in (None, off) for name, off in _BLIND_TO_POSITION.items()):
        return None
    if (found := _broadcast(node, axis, 3)) is not None:  # the mask's queries are on axis -2 too
        found.cuts[0] = axis
    return found


_STANDARD: dict[str, Callable[[Node, int, Size], Passage | None]] = {
    **dict.fromkeys(ELEMENTWISE, _elementwise),
    **dict.fromkeys(VIEWS, _reshape),
    **dict.fromkeys((*REDUCTIONS, "ArgMax", "ArgMin"), _reduction),
    **dict.fromkeys(_BY_SAMPLE, _by_sample),
    **dict.fromkeys(("Softmax", "LogSoftmax", "LpNormalization"), _along_axis),
    **dict.fromkeys(("LayerNormalization", "RMSNormalization"), _along_axis),
    "Attention": _attention,
    "Concat": _concat,
    "Gather": _lookup,
    "Gemm": _gemm,
    "MatMul": _matmul,
    "MatMulInteger": _quantized_matmul,
    "Transpose": _transpose,
}
FINDERS = {("", name): finder for name, finder in _STANDARD.items()} | {
    ("com.microsoft", "MatMulNBits"): _quantized_matmul
}
