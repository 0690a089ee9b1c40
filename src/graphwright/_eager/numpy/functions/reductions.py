"""Reductions and cumulative functions"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any

import numpy as np

from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import (
    along,
    axes_of,
    expand,
    is_nan,
    joined,
    lanes,
    lesser,
    maximum,
    scanned,
    slab,
    with_axes,
    with_rank,
)
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term
from graphwright._errors import ShapeError


def reduced(op_type: str, x: Term, axes: Sequence[int], keepdims: bool) -> Term:
    return x.op(op_type, axes, keepdims=int(keepdims)) if axes else x


def masked(x: Term, mask: Term | None, neutral: Any) -> Term:
    if mask is None or mask.source is True:
        return x
    return basics.where(mask, x, x.of(neutral).astype(x.dtype))


def without_nan(x: Term, number: float) -> Term:
    return basics.where(is_nan(x), number, x) if x.is_float else x


def _accumulator(x: Term, dtype: Any) -> Term:
    if x.dtype == object:
        raise NotCovered(" of strings: join them with np.add")
    return x.astype(np.sum(np.zeros(1, x.dtype), dtype=dtype).dtype)


def _accumulated(
    is_sum: bool,
    a: Term,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Term | None = None,
    where: Term | None = None,
) -> Term:
    """onnxruntime's reductions take integers through float64, and its MatMul and Mul do not."""
    axes, x = axes_of(a, axis), masked(_accumulator(a, dtype), where, int(not is_sum))
    if x.is_float:
        result = reduced("ReduceSum" if is_sum else "ReduceProd", x, axes, keepdims)
    elif not is_sum:
        running = cumulative_prod(lanes(x, axes), axis=-1, dtype=np.int64, include_initial=True)
        result = with_axes(running[..., -1], axes if keepdims else ())
    elif a.dtype.itemsize <= 2 and not a.is_float:
        result = reduced("ReduceSum", x.astype(np.int64), axes, keepdims)
    else:
        rows = lanes(x.astype(np.int64), axes)
        result = rows.op("MatMul", expand(x.of(np.int64(1)), [rows.shape[-1], 1]))[..., 0]
        result = with_axes(result, axes if keepdims else ())
    if initial is not None:
        start = initial.astype(x.dtype).astype(result.dtype)
        result = result + start if is_sum else result * start
    return result.astype(x.dtype)


total = covers("sum", family=__name__)(partial(_accumulated, True))
prod = covers("prod", family=__name__)(partial(_accumulated, False))


def _require_elements(x: Term, axes: Sequence[int]) -> None:
    if any(x.shape[axis] == 0 for axis in axes):
        raise ShapeError(f"An axis of size 0 has no largest or smallest element: {x.shape}.")


def _extreme(
    is_max: bool,
    skips_nan: bool,
    a: Term,
    axis: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Term | None = None,
    where: Term | None = None,
) -> Term:
    axes, op_type = axes_of(a, axis), "ReduceMax" if is_max else "ReduceMin"
    if initial is not None:
        rows = lanes(masked(a, where, initial), axes)
        rows = joined([rows, slab(rows, rows.ndim - 1, 1, initial)], -1)
        return with_axes(_extreme(is_max, skips_nan, rows, -1), axes if keepdims else ())
    if where is not None and where.source is not True:
        raise ValueError("A largest or smallest element with `where` needs `initial`.")
    _require_elements(a, axes)
    if not a.is_float or not axes:
        return reduced(op_type, a, axes, keepdims)
    if skips_nan:
        result = reduced(op_type, without_nan(a, -np.inf if is_max else np.inf), axes, keepdims)
        return basics.where(every(is_nan(a), axes, keepdims=keepdims), np.nan, result)
    # onnxruntime's ReduceMax may pass over NaN. The sum of magnitudes has it, and bounds the rest.
    result, bound = reduced(op_type, a, axes, keepdims), reduced("ReduceL1", a, axes, keepdims)
    return lesser(result, bound) if is_max else maximum(result, -bound)


largest = covers("max", "amax", family=__name__)(partial(_extreme, True, False))
smallest = covers("min", "amin", family=__name__)(partial(_extreme, False, False))
covers("nanmax", family=__name__)(partial(_extreme, True, True))
covers("nanmin", family=__name__)(partial(_extreme, False, True))


@covers()
def ptp(a: Term, axis: Any = None, out: Any = None, keepdims: bool = False) -> Term:
    np.ptp(np.zeros(1, a.dtype))  # which refuses bools
    return largest(a, axis, keepdims=keepdims) - smallest(a, axis, keepdims=keepdims)


def _place(
    op_type: str,
    skips_nan: bool,
    a: Term,
    axis: int | None = None,
    out: Any = None,
    *,
    keepdims: bool = False,
) -> Term:
    x, at = along(a, axis)
    _require_elements(x, [at])
    settings = {"axis": at, "keepdims": int(keepdims and axis is not None)}
    if skips_nan:
        x = without_nan(x, -np.inf if op_type == "ArgMax" else np.inf)
    result = x.op(op_type, **settings)
    if x.is_float and not skips_nan:  # the first NaN counts as either extreme
        marks = is_nan(x).astype(np.uint8)
        has_nan = reduced("ReduceMax", marks, [at], bool(settings["keepdims"])).astype(bool)
        result = basics.where(has_nan, marks.op("ArgMax", **settings), result)
    return with_rank(result, a.ndim) if keepdims else result


covers("argmax", family=__name__)(partial(_place, "ArgMax", False))
covers("argmin", family=__name__)(partial(_place, "ArgMin", False))
covers("nanargmax", family=__name__)(partial(_place, "ArgMax", True))
covers("nanargmin", family=__name__)(partial(_place, "ArgMin", True))


@covers()
def count_nonzero(a: Term, axis: Any = None, *, keepdims: bool = False) -> Term:
    return total(a.astype(bool), axis, keepdims=keepdims)


@covers("any")
def some(
    a: Term, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Term | None = None
) -> Term:
    return count_nonzero(masked(a.astype(bool), where, False), axis, keepdims=keepdims) > 0


@covers("all")
def every(
    a: Term, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Term | None = None
) -> Term:
    return count_nonzero(masked(~a.astype(bool), where, False), axis, keepdims=keepdims) == 0


@covers()
def cumsum(a: Term, axis: int | None = None, dtype: Any = None, out: Any = None) -> Term:
    x, at = along(_accumulator(with_rank(a, 1), dtype), axis)
    return x.op("CumSum", at)


@covers()
def cumprod(a: Term, axis: int | None = None, dtype: Any = None, out: Any = None) -> Term:
    x, at = along(_accumulator(with_rank(a, 1), dtype), axis)
    return scanned(operator.mul, x, at)


def _cumulative(
    running: Callable[..., Term],
    neutral: int,
    x: Term,
    /,
    *,
    axis: int | None = None,
    dtype: Any = None,
    include_initial: bool = False,
) -> Term:
    if axis is None and x.ndim > 1:
        raise ValueError("With more than one axis, `axis` is required.")
    x, at = along(with_rank(x, 1), axis)
    return running(joined([slab(x, at, 1, neutral), x], at) if include_initial else x, at, dtype)


cumulative_sum = covers("cumulative_sum", family=__name__)(partial(_cumulative, cumsum, 0))
cumulative_prod = covers("cumulative_prod", family=__name__)(partial(_cumulative, cumprod, 1))


def _skipping_nan(name: str, function: Callable[..., Term], neutral: int) -> None:
    @wraps(function)
    def call(a: Term, *arguments: Any, **keywords: Any) -> Term:
        return function(without_nan(a, neutral), *arguments, **keywords)

    covers(name, family=__name__)(call)


_skipping_nan("nansum", total, 0)
_skipping_nan("nanprod", prod, 1)
_skipping_nan("nancumsum", cumsum, 0)
_skipping_nan("nancumprod", cumprod, 1)


# NumPy gives a ufunc's method all but the array by keyword.
_METHODS: dict[str, Callable[..., Term]] = {
    "add.reduce": total,
    "multiply.reduce": prod,
    "maximum.reduce": largest,
    "minimum.reduce": smallest,
    "fmax.reduce": partial(_extreme, True, True),
    "fmin.reduce": partial(_extreme, False, True),
    "logical_or.reduce": some,
    "logical_and.reduce": every,
    "add.accumulate": cumsum,
    "multiply.accumulate": cumprod,
}
for _name, _function in _METHODS.items():
    covers(_name, family=__name__)(partial(_function, axis=0))


@covers("logaddexp.reduce")
def log_of_sum(array: Term, axis: Any = 0, keepdims: bool = False) -> Term:
    dtype, axes = np.logaddexp.reduce(np.zeros(1, array.dtype)).dtype, axes_of(array, axis)
    x = array.astype(dtype).widened()
    top = reduced("ReduceMax", x, axes, True)
    top = basics.where(abs(top) < np.inf, top, 0)
    result = reduced("ReduceSum", (x - top).op("Exp"), axes, True).op("Log") + top
    return (result.op("Squeeze", axes) if axes and not keepdims else result).astype(dtype)
