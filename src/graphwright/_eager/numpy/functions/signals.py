"""Differences, convolution and interpolation"""

from __future__ import annotations

from typing import Any

import numpy as np

from graphwright._dims import maximum, minimum
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import (
    axes_of,
    axis_of,
    choice,
    count_up,
    cut,
    flat,
    is_nan,
    where,
    with_axes,
    with_rank,
)
from graphwright._eager.numpy.functions.joining import concatenate
from graphwright._eager.numpy.functions.products import matmul
from graphwright._eager.numpy.functions.reductions import total
from graphwright._eager.numpy.functions.sorting import searchsorted
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, common
from graphwright._errors import ShapeError


@covers()
def diff(
    a: Term, n: int = 1, axis: int = -1, prepend: Term | None = None, append: Term | None = None
) -> Term:
    if n < 0:
        raise ValueError(f"The order cannot be negative, but is {n}.")
    at = axis_of(a, axis)
    edge = [*a.shape[:at], 1, *a.shape[at + 1 :]]
    parts = [x for x in (prepend, a, append) if x is not None]
    x = concatenate([x if x.ndim else basics.expand(x, edge) for x in parts], at) if n else a
    for _ in range(n):
        later, earlier = cut(x, at, 1), cut(x, at, None, -1)
        x = later ^ earlier if x.dtype == bool else later - earlier
    return x


@covers()
def ediff1d(ary: Term, to_end: Term | None = None, to_begin: Term | None = None) -> Term:
    parts = (to_begin, diff(flat(ary)), to_end)
    return concatenate([x for x in parts if x is not None], None, dtype=ary.dtype)


@covers()
def gradient(f: Term, *varargs: Term, axis: Any = None, edge_order: int = 1) -> Any:
    choice("edge_order", edge_order, 1)
    axes, x = axes_of(f, axis), f if f.is_float else f.astype(np.float64)
    if any(step.ndim for step in varargs):
        raise NotCovered(" with coordinates: it covers even spacing")
    steps = list(varargs or [f.of(1.0)]) * (len(axes) if len(varargs) < 2 else 1)
    results = []
    for at, step in zip(axes, steps, strict=True):
        if isinstance(size := x.shape[at], int) and size < 2:
            raise ShapeError(f"A gradient needs 2 elements along an axis, but there are {size}.")
        places = count_up(x, size)
        after, before = basics.lesser(places + 1, size - 1), basics.maximum(places - 1, 0)
        run = with_axes((after - before).astype(x.dtype) * step, range(1, x.ndim - at))
        rise = x.op("Gather", after, axis=at) - x.op("Gather", before, axis=at)
        results.append((rise / run).astype(x.dtype))
    return results[0] if len(results) == 1 else tuple(results)


@covers()
def trapezoid(y: Term, x: Term | None = None, dx: Any = 1.0, axis: int = -1) -> Term:
    at, widths = axis_of(y, axis), y.of(dx)
    if x is not None:
        widths = diff(x, axis=axis) if x.ndim > 1 else with_axes(diff(x), range(1, y.ndim - at))
    return total(widths * (cut(y, at, 1) + cut(y, at, None, -1)) / 2.0, axis)


@covers()
def correlate(a: Term, v: Term, mode: str = "valid") -> Term:
    return _slid(a, v, mode, is_flipped=False)


@covers()
def convolve(a: Term, v: Term, mode: str = "full") -> Term:
    return _slid(with_rank(a, 1), with_rank(v, 1), mode, is_flipped=True)


def _slid(a: Term, v: Term, mode: str, is_flipped: bool) -> Term:
    choice("mode", mode, "full", "same", "valid")
    if a.ndim != 1 or v.ndim != 1 or a.size == 0 or v.size == 0:
        raise ShapeError(f"Two vectors with elements are needed, not {a.shape} and {v.shape}.")
    (a, v), m, n = common(a, v), a.size, v.size
    long, short = maximum(m, n), minimum(m, n)
    count = {"full": m + n - 1, "same": long, "valid": long - short + 1}[mode]
    skipped = a.of({"full": 0, "same": (short - 1) // 2, "valid": short - 1}[mode])
    if mode == "same" and not is_flipped:  # NumPy swaps the two, and reverses the result
        skipped = where(a.of(n) > m, short // 2, skipped)
    places = (count_up(a, count) + (skipped - (n - 1)))[:, None] + count_up(a, n)
    is_inside = (places >= 0) & (places < m)
    windows, weights = a[where(is_inside, places, 0)], v[::-1] if is_flipped else v
    if not a.is_float:
        return matmul(where(is_inside, windows, a.dtype.type(0)), weights)
    return total(where(is_inside, windows * weights, 0), -1)  # 0 times infinity must not arise


@covers()
def interp(
    x: Term, xp: Term, fp: Term, left: Term | None = None, right: Term | None = None
) -> Term:
    x, xp, fp = (each.astype(np.float64) for each in (x, xp, fp))
    if fp.ndim != 1 or xp.ndim != 1 or xp.size == 0:
        raise ShapeError(f"xp and fp are vectors with elements, not {xp.shape} and {fp.shape}.")
    basics.require_equal(xp.size, fp.size, "The lengths of xp and fp")
    places = searchsorted(xp, x, "right")
    low, high = basics.maximum(places - 1, 0), basics.lesser(places, xp.size - 1)
    x0, x1, y0, y1 = xp[low], xp[high], fp[low], fp[high]
    slope = (y1 - y0) / basics.nonzero_or_one(x1 - x0)
    result = slope * (x - x0) + y0
    # Beside an infinite value, NumPy tries from the other end.
    result = where(is_nan(result), where(y0 == y1, y0, slope * (x - x1) + y1), result)
    result = where(x == x0, y0, result)
    result = where(x < x0, y0 if left is None else left, result)
    result = where(x > x1, y1 if right is None else right, result)
    # A NaN stays, unless there is just one point.
    return where(is_nan(x), where(x.of(xp.size) > 1, x, y0), result)
