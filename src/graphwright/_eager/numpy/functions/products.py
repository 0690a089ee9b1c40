"""Products"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

from graphwright._dims import product
from graphwright._eager.numpy.basics import (
    axes_of,
    flat,
    lanes,
    moved,
    permuted,
    require_equal,
    reshape,
    with_axes,
    with_rank,
)
from graphwright._eager.numpy.functions.reductions import total
from graphwright._eager.numpy.functions.selection import diagonal
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, common
from graphwright._errors import ShapeError


@covers("matmul", "linalg.matmul")
def matmul(x1: Term, x2: Term, /, *, dtype: Any = None) -> Term:
    a, b = common(x1, x2) if dtype is None else (x1.astype(dtype), x2.astype(dtype))
    return a.op("MatMul", b)


@covers()
def matvec(x1: Term, x2: Term, /) -> Term:
    return matmul(x1, x2[..., None])[..., 0]


@covers()
def vecmat(x1: Term, x2: Term, /) -> Term:
    return matmul(x1[..., None, :], x2)[..., 0, :]


@covers("vecdot", "linalg.vecdot")
def vecdot(x1: Term, x2: Term, /, *, axis: int = -1) -> Term:
    return matvec(moved(x1, axis, -1)[..., None, :], moved(x2, axis, -1))[..., 0]


@covers("tensordot", "linalg.tensordot")
def tensordot(a: Term, b: Term, axes: Any = 2) -> Term:
    left, right = axes if isinstance(axes, Sequence) else (range(-axes, 0), range(axes))
    left, right = axes_of(a, left), axes_of(b, right)
    if len(left) != len(right):
        raise ShapeError(f"Axes are summed in pairs, but there are {len(left)} and {len(right)}.")
    for i, j in zip(left, right, strict=True):
        require_equal(a.shape[i], b.shape[j], "The sizes that are summed over")
    rows, kept = lanes(a, left), [axis for axis in range(b.ndim) if axis not in right]
    sizes = [b.shape[axis] for axis in kept]
    columns = reshape(permuted(b, [*right, *kept]), [rows.shape[-1], product(sizes)])
    return reshape(matmul(rows, columns), [*rows.shape[:-1], *sizes])


@covers()
def dot(a: Term, b: Term, out: Any = None) -> Term:
    if not a.ndim or not b.ndim:
        return a.astype(a.dtype) * b.astype(b.dtype)
    return matmul(a, b) if b.ndim <= 2 else tensordot(a, b, (-1, -2))


@covers()
def inner(a: Term, b: Term, /) -> Term:
    return tensordot(a, b, (-1, -1)) if a.ndim and b.ndim else dot(a, b)


@covers()
def vdot(a: Term, b: Term, /) -> Term:
    return matmul(flat(a), flat(b))


@covers("outer", "linalg.outer")
def outer(a: Term, b: Term, out: Any = None) -> Term:
    return flat(a)[:, None] * flat(b)


@covers()
def kron(a: Term, b: Term) -> Term:
    rank = max(a.ndim, b.ndim)
    a, b = common(with_rank(a, rank), with_rank(b, rank))
    blocks = with_axes(a, range(1, 2 * rank, 2)) * with_axes(b, range(0, 2 * rank, 2))
    return reshape(blocks, [m * n for m, n in zip(a.shape, b.shape, strict=True)])


@covers("cross", "linalg.cross")
def cross(
    a: Term, b: Term, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Term:
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = common(moved(a, axisa, -1), moved(b, axisb, -1))
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise NotCovered(f" with vectors of {a.shape[-1]} and {b.shape[-1]}: it covers 3")
    after, before = (..., [1, 2, 0]), (..., [2, 0, 1])
    return moved(a[after] * b[before] - a[before] * b[after], -1, axisc)


@covers()
def trace(
    a: Term, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None
) -> Term:
    return total(diagonal(a, offset, axis1, axis2), -1, dtype)


@covers("linalg.trace")
def last_trace(x: Term, /, *, offset: int = 0, dtype: Any = None) -> Term:
    return trace(x, offset, -2, -1, dtype)


@covers("linalg.multi_dot")
def multi_dot(arrays: Sequence[Term]) -> Term:
    return reduce(matmul, arrays)
