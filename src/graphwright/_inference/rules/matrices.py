"""Matrix products."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

from graphwright._dims import Size, equal
from graphwright._inference.axes import Axis, dims, linked, rank
from graphwright._inference.call import Call, conflict, require_rank
from graphwright._inference.checks import dims_of, require_broadcast_to, require_shape
from graphwright._inference.descriptions import AxesRule, Role, Trait, describe
from graphwright._inference.equations import Term
from graphwright._inference.flops import given, output_size
from graphwright._inference.operators import operands_in
from graphwright._ir import Node, Shape, TensorType
from graphwright._ir.types import UnknownRank


def _matrix_term(node: Node, slot: int, side: str, labels: str) -> str:
    if rank(node, slot) == 1:
        return "_"
    labels = labels[:: -1 if node.attributes.get(f"trans{side}") else 1]
    return "...".join(labels) if node.attributes.get(f"transBatch{side}") else f"...{labels}"


def product_axes(
    right: int = 1, single: Sequence[int] = (), bias: Sequence[int] = (), any_rank: bool = True
) -> AxesRule:
    """The other operands are broadcast to the result, but for a `bias`, which has every column.

    Those in `single` must have one element: runtimes do not agree on one for each row.
    """

    def rule(node: Node) -> Iterable[Axis]:
        if any(node.input(s) and dims(node, s) not in ((), (1,)) for s in single):
            raise UnknownRank
        a, b = rank(node), rank(node, right)
        if min(a, b) == 1 and any(len(v.dims) > 1 for v in operands_in(node, Role.SCALE).values()):
            raise UnknownRank  # they line up with the matrices, and the result has an axis less
        terms = {0: _matrix_term(node, 0, "A", "m_"), right: _matrix_term(node, right, "B", "_n")}
        result = "..." + "m" * (a > 1) + "n" * (b > 1)
        if min(a, b) > 2:
            terms = {slot: f"*{term}" for slot, term in terms.items()}
        elif any_rank and b <= 2 and terms[0] == "...m_":  # rows are like any other axis
            terms[0], result = "..._", result.replace("m", "")
        rest = {slot: "n" if slot in bias else f"*{result}" for slot in range(len(node.inputs))}
        return linked(node, rest | dict.fromkeys(single, "") | terms, {0: result})

    return rule


def product_flops(*bias: int) -> Callable[[Node], Size]:
    def rule(node: Node) -> Size:
        results = output_size(node)  # first: without its shape the operands are not checked
        term = Term.read(_matrix_term(node, 0, "A", "m_"))
        inner = dims(node)[term.labels(rank(node)).index("_")]
        return results * (inner * 2 + given(node, *bias))

    return rule


@describe("MatMul", traits=Trait.CONTRACTION, axes=product_axes(), flops=product_flops())
def matmul(a: TensorType, b: TensorType, *, call: Call) -> Shape:
    left, right = require_rank(a, "A", 1, math.inf), require_rank(b, "B", 1, math.inf)
    inner = right[-2] if len(right) > 1 else right[0]
    if left[-1] != inner:
        transposed = len(left) > 1 and len(right) == 2 and right[-1] == left[-1]
        hint = "B would fit if it were transposed." if transposed else ""
        call.unify(left[-1], inner, "inner dimensions", ("A", "B"), hint)
    columns = right[-1:] if len(right) > 1 else ()
    if len(right) <= 2:
        return left[:-1] + columns
    return (*call.broadcast([left[:-2], right[:-2]]), *left[-2:-1], *columns)


@describe(
    "MatMulInteger",
    traits=Trait.CONTRACTION,
    roles={"a_zero_point b_zero_point": Role.SCALE},
    axes=product_axes(single=[2]),
    flops=product_flops(),
)
def integer_matmul(
    a: TensorType,
    b: TensorType,
    a_zero: TensorType | None,
    b_zero: TensorType | None,
    *,
    call: Call,
) -> Shape:
    shape = matmul(a, b, call=call)
    require_per_line(a_zero, "a_zero_point", a.dims, -2)
    require_per_line(b_zero, "b_zero_point", b.dims, -1)
    return shape


def require_per_line(operand: TensorType | None, name: str, matrix: Shape, *axes: int) -> None:
    """For a scale or zero point: one for all, or one for each row (-2) or column (-1)."""
    if operand is None or not operand.shape or len(matrix) < 2:
        return
    count, *others = operand.shape
    if others:
        if len(operand.shape) <= len(matrix):
            lines = [matrix[axis] if axis in axes else 1 for axis in (-2, -1)]
            require_broadcast_to(operand, name, (*matrix[:-2], *lines))
    elif all(equal(count, wanted) is False for wanted in (1, *(matrix[axis] for axis in axes))):
        each = " or ".join(f"{'row' if axis == -2 else 'column'} ({matrix[axis]})" for axis in axes)
        message = f"needs one {name} for all or one for each {each}, but has {count}."
        raise conflict(message, count, *(matrix[axis] for axis in axes))


@describe(
    "Gemm", traits=Trait.CONTRACTION, axes=product_axes(any_rank=False), flops=product_flops(2)
)
def gemm(
    a: TensorType,
    b: TensorType,
    c: TensorType | None,
    *,
    transA: int = 0,
    transB: int = 0,
    call: Call,
) -> Shape:
    is_batched = call.version >= 29
    left = require_rank(a, "A", 1, math.inf) if is_batched else dims_of(call, a, "A", 2)
    *rows, inner = swap_last(left) if transA else left
    depth, columns = dims_of(call, b, "B", 2)[:: -1 if transB else 1]
    hint = f"B would fit with transB={int(not transB)}." if columns == inner else ""
    call.unify(inner, depth, "inner dimensions", ("A", "B"), hint)
    require_broadcast_to(c, "C", (*rows, columns))
    return (*rows, columns)


def swap_last(shape: Shape) -> Shape:
    return (*shape[:-2], *shape[-2:][::-1])


@describe(
    "GroupedMatMul",
    traits=Trait.CONTRACTION,
    roles={"group_indices": Role.INDEX.of("weights", 0)},
    axes="m,,ms->ms",
    flops=product_flops(3),
)
def grouped_matmul(
    x: TensorType,
    weights: TensorType,
    indices: TensorType,
    bias: TensorType | None,
    *,
    transB: int,
    call: Call,
) -> Shape:
    rows, inner = dims_of(call, x, "input", 2)
    stack = dims_of(call, weights, "weights", 3)
    groups, depth, columns = swap_last(stack) if transB else stack
    tokens, selections = dims_of(call, indices, "group_indices", 2)
    call.unify(inner, depth, "inner dimensions", ("input", "weights"))
    require_shape(bias, "bias", (groups, columns))
    return call.unify(rows, tokens, "row counts", ("input", "group_indices")), selections, columns


@describe("Det", traits=Trait.REDUCTION, axes="...__->...")
def determinant(x: TensorType, *, call: Call) -> Shape:
    *batch, rows, columns = require_rank(x, "X", 2, math.inf)
    call.unify(rows, columns, "sides", ("axis -2", "axis -1"))
    return tuple(batch)


@describe(
    "Trilu",
    traits=Trait.MOVES | Trait.PADS,
    roles={"k": Role.SETTING},
    axes="...__->...__",
    flops=0,
)
def triangle(x: TensorType) -> Shape:
    return require_rank(x, "input", 2, math.inf)
