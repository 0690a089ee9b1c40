"""Linear systems

ONNX has no factorization, so these eliminate one column at a time, in float64 as NumPy does.
Where NumPy raises LinAlgError, that matrix's result is NaN.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import count_up, expand, joined, nonzero_or_one, where
from graphwright._eager.numpy.functions.creation import eye
from graphwright._eager.numpy.functions.products import matmul
from graphwright._eager.numpy.functions.reductions import every, prod, total
from graphwright._eager.numpy.functions.selection import diagonal, take_along_axis
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term
from graphwright._errors import ShapeError

_LARGEST_UNROLLED = 4  # the matrices of geometry need no Loop
_Slogdet = type(np.linalg.slogdet(np.eye(1)))  # NumPy's named tuple


def _square(a: Term) -> Term:
    if a.ndim < 2:
        raise ShapeError(f"A matrix has at least two axes, but the shape is {a.shape}.")
    basics.require_equal(a.shape[-2], a.shape[-1], "The sides of the matrix")
    return a


def _rounded(result: Term, *operands: Term) -> Term:
    return result.astype(np.result_type(*(x.dtype if x.is_float else float for x in operands)))


def _by_column(count: Any, step: Callable[..., Sequence[Term]], *state: Term) -> Sequence[Term]:
    if isinstance(count, int) and count <= _LARGEST_UNROLLED:
        for column in range(count):
            state = tuple(step(state[0].of(np.int64(column)), *state))
        return state
    state = (state[0].of(np.int64(0)), *state)
    return basics.repeated(lambda j, *_: j < count, lambda j, *x: [j + 1, *step(j, *x)], *state)[1:]


def _eliminated(a: Term, *right: Term) -> Sequence[Term]:
    """Gauss-Jordan with partial pivoting on `[a | right]`. Also gives the determinant's factors."""
    rows = count_up(a, _square(a).shape[-1])[:, None]

    def step(j: Term, m: Term, factors: Term) -> list[Term]:
        best = where(rows >= j, abs(m.op("Gather", j[None], axis=-1)), -1).op("ArgMax", axis=-2)
        top = take_along_axis(m, best, -2)
        pivot = top.op("Gather", j[None], axis=-1)
        m, top = (
            where(rows == best, m.op("Gather", j[None], axis=-2), m),
            top / nonzero_or_one(pivot),
        )
        m = where(rows == j, top, m - m.op("Gather", j[None], axis=-1) * top)
        return [m, where(rows == j, where(best == j, pivot, -pivot), factors)]

    m = joined([x.astype(np.float64) for x in (a, *right)], -1)
    return _by_column(a.shape[-1], step, m, basics.slab(m, m.ndim - 1, 1, 0))


@covers("linalg.solve")
def solve(a: Term, b: Term) -> Term:
    if b.ndim == 1:
        return solve(a, b[:, None])[..., 0]
    basics.require_equal(_square(a).shape[-1], b.shape[basics.axis_of(b, -2)], "The rows")
    left, right = expand(a, [*b.shape[:-2], 1, 1]), expand(b, [*a.shape[:-2], 1, 1])
    m, factors = _eliminated(left, right)
    solution = basics.reshape(m[..., a.shape[-1] :], right.shape)
    return _rounded(where(every(factors, -2, keepdims=True), solution, np.nan), a, b)


@covers("linalg.inv")
def inv(a: Term) -> Term:
    return solve(a, eye(_square(a).shape[-1], dtype=a.dtype, like=a))


@covers("linalg.matrix_power")
def matrix_power(a: Term, n: int) -> Term:
    if count := _square(a).of(n).__index__():
        return basics.by_squaring(matmul, inv(a) if count < 0 else a, abs(count))
    return expand(eye(a.shape[-1], dtype=a.dtype, like=a), a.shape)


@covers("linalg.det")
def det(a: Term) -> Term:
    if _square(a).is_float and a.dtype != np.float64:  # onnxruntime has no Det for float64
        return a.op("Det")
    return prod(_eliminated(a)[1], (-2, -1))


@covers("linalg.slogdet")
def slogdet(a: Term) -> Any:
    factors = _eliminated(a)[1]
    sign, size = prod(factors.op("Sign"), (-2, -1)), total(abs(factors).op("Log"), (-2, -1))
    return _Slogdet(_rounded(sign, a), _rounded(size, a))


@covers("linalg.cholesky")
def cholesky(a: Term, /, *, upper: bool = False) -> Term:
    """Reads one triangle, as NumPy does."""
    if upper:
        return basics.moved(cholesky(basics.moved(_square(a), -1, -2)), -1, -2)
    places = count_up(a, _square(a).shape[-1])

    def step(j: Term, m: Term) -> list[Term]:
        column = m.op("Gather", j, axis=-1)
        root = column.op("Gather", j[None], axis=-1).op("Sqrt")
        column = where(places >= j, column / root, 0)
        return [where(places == j, column[..., None], m - column[..., None] * column[..., None, :])]

    (lower,) = _by_column(a.shape[-1], step, a.astype(np.float64))
    is_definite = every(diagonal(lower, 0, -2, -1) > 0, -1)
    return _rounded(where(is_definite[..., None, None], lower, np.nan), a)
