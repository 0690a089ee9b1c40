"""Matrix products."""

from __future__ import annotations

import math

from graphwright._dims import equal
from graphwright._inference.call import Call, conflict, require_rank
from graphwright._inference.checks import dims_of, require_broadcast_to, require_shape
from graphwright._inference.registry import shape_rule
from graphwright._ir import Shape, TensorType


@shape_rule("MatMul")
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


@shape_rule("MatMulInteger")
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


@shape_rule("Gemm")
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


@shape_rule("GroupedMatMul")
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


@shape_rule("Det")
def determinant(x: TensorType, *, call: Call) -> Shape:
    *batch, rows, columns = require_rank(x, "X", 2, math.inf)
    call.unify(rows, columns, "sides", ("axis -2", "axis -1"))
    return tuple(batch)


@shape_rule("Trilu")
def triangle(x: TensorType, k: TensorType | None) -> Shape:
    require_broadcast_to(k, "k", (1,))
    return require_rank(x, "input", 2, math.inf)
