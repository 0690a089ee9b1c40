"""Creation"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import (
    as_size,
    choice,
    count_up,
    expand,
    flat,
    where,
    with_axes,
    with_rank,
)
from graphwright._eager.numpy.functions.layout import broadcast_to
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, common, promoted
from graphwright._errors import ShapeError


@covers("asarray", "asanyarray")
def asarray(a: Term, dtype: Any = None) -> Term:
    return a.astype(a.dtype if dtype is None else dtype)


@covers()
def ascontiguousarray(a: Term, dtype: Any = None) -> Term:
    return asarray(a if a.ndim else with_axes(a, [0]), dtype)


@covers()
def array(object: Term, dtype: Any = None, *, ndmin: int = 0) -> Term:
    return with_rank(asarray(object, dtype), ndmin).op("Identity")


@covers()
def full(shape: Any, fill_value: Term, dtype: Any = None) -> Term:
    return broadcast_to(asarray(fill_value, dtype), shape)


@covers()
def full_like(a: Term, fill_value: Term, dtype: Any = None, *, shape: Any = None) -> Term:
    dtype = a.dtype if dtype is None else dtype
    if shape is None and not fill_value.ndim:
        return basics.filled(a, fill_value, dtype)
    return full(a.shape if shape is None else shape, fill_value, dtype)


def _constant(number: int, shape: Any, dtype: Any = None, *, like: Term) -> Term:
    return full(shape, like.of(number), np.float64 if dtype is None else dtype)


def _constant_like(number: int, a: Term, dtype: Any = None, *, shape: Any = None) -> Term:
    return full_like(a, a.of(number), dtype, shape=shape)


for _name, _number in {"zeros": 0, "ones": 1, "empty": 0}.items():
    covers(_name, family=__name__)(partial(_constant, _number))
    covers(f"{_name}_like", family=__name__)(partial(_constant_like, _number))


@covers()
def arange(
    start: Term | None = None, stop: Term | None = None, step: Term | None = None, dtype: Any = None
) -> Term:
    if stop is None:
        start, stop = None, start
    if stop is None:
        raise TypeError("arange needs a stop.")
    start, step = stop.of(0) if start is None else start, stop.of(1) if step is None else step
    bounds = [x.array for x in (start, stop, step)]
    if not any(bound is None for bound in bounds):
        return stop.of(np.arange(start.source, stop.source, step.source, dtype=dtype))
    first, last, stride, _ = common(start, stop, step, stop.of(0))
    dtype = first.dtype if dtype is None else dtype
    if not first.is_float:
        return first.op("Range", last, stride).astype(dtype)
    if np.dtype(dtype).kind != "f":
        choice("dtype", np.dtype(dtype).name, "float16", "float32", "float64")
    # Range adds up the steps, and their errors.
    count = ((last - first) / stride).op("Ceil").astype(np.int64)
    return (first + count_up(first, count) * ((first + stride) - first)).astype(dtype)


@covers()
def linspace(
    start: Term,
    stop: Term,
    num: Any = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
) -> Any:
    first, last, _ = promoted(start, stop, start.of(1.0))
    count = as_size(first, num)
    if isinstance(count, int) and count < 0:
        raise ShapeError(f"The number of samples cannot be negative, but is {count}.")
    span, parts = last - first, first.of(count - int(endpoint)).astype(first.dtype)
    places = with_axes(count_up(first, count), range(1, span.ndim + 1))
    result = places.astype(first.dtype) * (step := span / basics.maximum(parts, 1)) + first
    if endpoint:
        result = where((places == count - 1) & (places > 0), last, result)
    if dtype is not None:
        result = (result.op("Floor") if np.dtype(dtype).kind in "iu" else result).astype(dtype)
    result = basics.moved(result, 0, axis)
    return (result, where(parts > 0, step, np.nan)) if retstep else result


@covers()
def logspace(
    start: Term,
    stop: Term,
    num: Any = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: Any = None,
) -> Term:
    base_, exponents = promoted(start.of(float(base)), linspace(start, stop, num, endpoint))
    return asarray(base_.op("Pow", exponents), dtype)


def offsets(like: Term, rows: Any, columns: Any) -> Term:
    """For each place of a matrix, the number of its diagonal."""
    return count_up(like, as_size(like, columns)) - count_up(like, as_size(like, rows))[:, None]


@covers()
def eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = None, *, like: Term) -> Term:
    return (offsets(like, N, N if M is None else M) == like.of(k)).astype(dtype or np.float64)


@covers()
def identity(n: Any, dtype: Any = None, *, like: Term) -> Term:
    return eye(n, dtype=dtype, like=like)


@covers()
def tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = None, *, like: Term) -> Term:
    return (offsets(like, N, N if M is None else M) <= like.of(k)).astype(dtype or np.float64)


def _triangle(is_upper: bool, m: Term, k: Any = 0) -> Term:
    if not m.ndim:
        raise ShapeError("A triangle is taken of a matrix, not of a scalar.")
    x, k = expand(m, m.shape * 2) if m.ndim == 1 else m, as_size(m, k)
    if x.emit.opset >= 14:
        return x.op("Trilu", k, upper=int(is_upper))
    diagonals = offsets(x, *x.shape[-2:])
    return where(diagonals >= k if is_upper else diagonals <= k, x, x.dtype.type(0))


covers("triu", family=__name__)(partial(_triangle, True))
covers("tril", family=__name__)(partial(_triangle, False))


@covers()
def meshgrid(*xi: Term, sparse: bool = False, indexing: str = "xy") -> tuple[Term, ...]:
    choice("indexing", indexing, "xy", "ij")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grids = [
        with_axes(flat(x), [other for other in axes if other != axis])
        for x, axis in zip(xi, axes, strict=True)
    ]
    shape = [xi[axis].size for axis in axes]
    return tuple(grid if sparse else expand(grid, shape) for grid in grids)
