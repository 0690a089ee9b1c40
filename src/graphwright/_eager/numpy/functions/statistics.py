"""Statistics"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from graphwright._dims import maximum as larger_size, product
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import (
    axes_of,
    choice,
    expand,
    is_nan,
    joined,
    lanes,
    maximum,
    may_be_zero,
    permuted,
    reshape,
    slab,
    with_axes,
    with_rank,
)
from graphwright._eager.numpy.functions.reductions import count_nonzero, masked, reduced, total
from graphwright._eager.numpy.functions.sorting import sort
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, common
from graphwright._errors import ShapeError


def _counted(skips_nan: bool, a: Term, where: Term | None) -> Term | None:
    """Which elements count, or None for all."""
    mask = None if where is None or where.source is True else expand(where, a.shape)
    if skips_nan and a.is_float:
        return ~is_nan(a) if mask is None else mask & ~is_nan(a)
    return mask


def _mean(x: Term, axes: tuple[int, ...], keepdims: bool, mask: Term | None, ddof: Any = 0) -> Term:
    count: Any = product(x.shape[axis] for axis in axes)
    if mask is not None:
        count = count_nonzero(mask, axes, keepdims=keepdims)
    elif not may_be_zero(count) and not ddof:  # onnxruntime's mean of nothing is 0, not NaN
        return reduced("ReduceMean", x, axes, keepdims)
    count = x.of(count).astype(x.dtype)
    divisor = maximum(count - x.of(ddof).astype(x.dtype), 0) if ddof else count
    return reduced("ReduceSum", masked(x, mask, 0), axes, keepdims) / divisor


def _float_type(a: Term, dtype: Any) -> Any:
    if dtype is not None and np.dtype(dtype).kind in "biu":
        choice("dtype", np.dtype(dtype).name, "float16", "float32", "float64")
    return dtype if dtype is not None else a.dtype if a.is_float else np.float64


def _average(
    skips_nan: bool,
    a: Term,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Term | None = None,
) -> Term:
    dtype, mask = _float_type(a, dtype), _counted(skips_nan, a, where)
    return _mean(a.astype(dtype).widened(), axes_of(a, axis), keepdims, mask).astype(dtype)


def _spread(
    skips_nan: bool,
    is_root: bool,
    a: Term,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Term | None = None,
    mean: Term | None = None,
    correction: float | None = None,
) -> Term:
    if ddof and correction is not None:
        raise ValueError("ddof and correction are the same: give one of them.")
    dtype, mask, axes = _float_type(a, dtype), _counted(skips_nan, a, where), axes_of(a, axis)
    x, ddof = a.astype(dtype).widened(), correction or ddof
    centred = x - (_mean(x, axes, True, mask) if mean is None else mean.astype(x.dtype))
    result = _mean(centred * centred, axes, keepdims, mask, ddof)
    if skips_nan and ddof and mask is not None:
        result = basics.where(count_nonzero(mask, axes, keepdims=keepdims) > ddof, result, np.nan)
    return (result.op("Sqrt") if is_root else result).astype(dtype)


mean = covers("mean", family=__name__)(partial(_average, False))
covers("nanmean", family=__name__)(partial(_average, True))
covers("var", family=__name__)(partial(_spread, False, False))
covers("std", family=__name__)(partial(_spread, False, True))
covers("nanvar", family=__name__)(partial(_spread, True, False))
covers("nanstd", family=__name__)(partial(_spread, True, True))


@covers()
def average(
    a: Term,
    axis: Any = None,
    weights: Term | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    axes = axes_of(a, axis)
    if weights is None:
        result = mean(a, axes, keepdims=keepdims)
        scale = a.of(product(a.shape[each] for each in axes))
    else:
        if weights.ndim != a.ndim:
            if axis is None or weights.ndim != len(axes):
                raise ShapeError("Weights have the shape of the array, or of the given axes.")
            weights = permuted(weights, np.argsort(axes).tolist())
            weights = with_axes(weights, [each for each in range(a.ndim) if each not in axes])
        x, weights, *_ = common(a, weights, *([] if a.is_float else [a.of(0.0)]))
        scale = total(weights, axes, keepdims=keepdims)
        result = total(x * weights, axes, keepdims=keepdims) / scale
    return (result, expand(scale.astype(result.dtype), result.shape)) if returned else result


def _ranked(skips_nan: bool, a: Term, axes: tuple[int, ...]) -> tuple[Term, Term]:
    """Sorted lanes that end in a NaN, and their counts of elements: 0 where NaN is the result."""
    rows = lanes(a if a.is_float else a.astype(np.float64), axes)
    count = count_nonzero(~is_nan(rows), -1, keepdims=True)
    if not skips_nan:
        count = basics.where(count == rows.shape[-1], count, 0)
    return joined([sort(rows), slab(rows, rows.ndim - 1, 1, np.nan)], -1), count


def _at(rows: Term, places: Term, count: Term) -> Term:
    places = basics.where(count == 0, rows.shape[-1] - 1, places.astype(np.int64))
    return rows.op("GatherElements", places, axis=-1)


def _median(
    skips_nan: bool,
    a: Term,
    axis: Any = None,
    out: Any = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Term:
    rows, count = _ranked(skips_nan, a, axes := axes_of(a, axis))
    low, high = _at(rows, (count - 1) // 2, count), _at(rows, count // 2, count)
    middle = basics.where(count % 2 == 1, low, (low.widened() + high) / 2).astype(rows.dtype)
    return with_axes(middle[..., 0], axes if keepdims else ())


_ROUNDINGS = {"lower": "Floor", "higher": "Ceil", "nearest": "Round"}


def _quantile(
    original: Any,
    a: Term,
    q: Term,
    axis: Any = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
) -> Term:
    choice("method", method, "linear", "midpoint", *_ROUNDINGS)
    sample = np.zeros((1,) * q.ndim, q.dtype) if q.array is None else q.source
    dtype = original(np.zeros(1, a.dtype), sample, method=method).dtype  # this checks q too
    axes, name = axes_of(a, axis), original.__name__
    share = basics.flat(q.astype(np.float64)) / (100 if "percentile" in name else 1)
    if method in _ROUNDINGS and not a.is_float:
        rows = sort(lanes(a, axes))
        places = (share * larger_size(rows.shape[-1] - 1, 0)).op(_ROUNDINGS[method])
        result = rows.op("Gather", places.astype(np.int64), axis=-1)
    else:
        rows, count = _ranked(name.startswith("nan"), a, axes)
        places = (count - 1).astype(np.float64) * share
        if method in _ROUNDINGS:
            result = _at(rows, places.op(_ROUNDINGS[method]), count)
        else:
            result = _between(rows, places, count, method == "midpoint")
    result = basics.moved(result.astype(dtype), -1, 0)
    result = reshape(result, [*q.shape, *result.shape[1:]])
    return with_axes(result, [q.ndim + each for each in axes] if keepdims else ())


def _between(rows: Term, places: Term, count: Term, is_halfway: bool) -> Term:
    below = places.op("Floor")
    low = _at(rows, below, count).astype(np.float64)
    high = _at(rows, basics.lesser(below + 1, count - 1), count).astype(np.float64)
    way = (places - below).op("Ceil") / 2 if is_halfway else places - below
    return basics.where(way < 0.5, low + (high - low) * way, high - (high - low) * (1 - way))


covers("median", family=__name__)(partial(_median, False))
covers("nanmedian", family=__name__)(partial(_median, True))
for _original in (np.quantile, np.percentile, np.nanquantile, np.nanpercentile):
    covers(_original.__name__, family=__name__)(partial(_quantile, _original))


@covers()
def cov(
    m: Term,
    y: Term | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    *,
    dtype: Any = None,
) -> Term:
    parts = [x.astype(dtype or np.float64) for x in (m, y) if x is not None]
    if any(x.ndim > 2 for x in parts):
        raise ShapeError("A covariance is taken of vectors or matrices.")
    rows = joined([with_rank(x, 2) if rowvar or x.ndim < 2 else permuted(x, [1, 0]) for x in parts])
    centred = rows - _mean(rows, (1,), True, None)
    ddof = int(not bias) if ddof is None else ddof
    if rows.shape[0] == 1:
        return _mean(centred * centred, (0, 1), False, None, ddof)
    # onnxruntime would fold a scalar divisor into the MatMul, as a float32.
    freedom = m.of(larger_size(rows.shape[1] - ddof, 0)).astype(rows.dtype)
    return centred.op("MatMul", permuted(centred, [1, 0])) / expand(freedom, rows.shape[:1])


@covers()
def corrcoef(x: Term, y: Term | None = None, rowvar: bool = True, *, dtype: Any = None) -> Term:
    matrix = cov(x, y, rowvar, dtype=dtype)
    if not matrix.ndim:
        return matrix / matrix
    places = basics.count_up(x, matrix.shape[0])
    scale = matrix[places, places].op("Sqrt")
    return basics.lesser(maximum(matrix / scale[:, None] / scale, -1), 1)
