"""Sorting and searching"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from graphwright._dims import at_least
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import (
    along,
    axis_of,
    choice,
    flat,
    is_nan,
    joined,
    lesser,
    reshape,
    with_rank,
)
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, common
from graphwright._errors import ShapeError


def _ascending(x: Term, axis: int, gives_places: bool = True) -> Term:
    """The sorted values or their places. Equal ones keep their order; NaN has none."""
    return x.ops("TopK", [int(gives_places)], [x.shape[axis]], axis=axis, largest=0)[0]


def _then_by(key: Term, order: Term, axis: int) -> Term:
    """The order, sorted again by a key that counts for more."""
    inner = argsort(key.op("GatherElements", order, axis=axis), axis)
    return order.op("GatherElements", inner, axis=axis)


@covers()
def argsort(
    a: Term, axis: int | None = -1, kind: Any = None, order: Any = None, *, stable: Any = None
) -> Term:
    choice("order", order, None)
    x, at = along(with_rank(a, 1), axis)
    if x.shape[at] == 0:
        return basics.filled(x, 0, np.int64)
    if not x.is_float:
        return _ascending(x, at)
    marks = is_nan(x)
    if x.dtype == np.float64:
        return _then_by(marks, _ascending(basics.where(marks, np.inf, x), at), at)
    # float64 has room for NaN after a narrower float's infinity.
    return _ascending(basics.where(marks, np.inf, lesser(x.astype(np.float64), 1e300)), at)


@covers()
def sort(
    a: Term, axis: int | None = -1, kind: Any = None, order: Any = None, *, stable: Any = None
) -> Term:
    choice("order", order, None)
    x, at = along(a, axis)
    if x.shape[at] == 0:
        return x
    if x.is_float:
        return x.op("GatherElements", argsort(x, at), axis=at)
    return _ascending(x, at, gives_places=False)


def _partitioned(by: Any, a: Term, kth: Any, axis: int | None = -1, kind: Any = None) -> Any:
    """NumPy leaves the order on either side open, and sorted is one of those orders."""
    size, places = a.size if axis is None else a.shape[axis_of(a, axis)], a.of(kth).array
    for place in () if places is None else places.ravel().tolist():
        if at_least(place, size) or at_least(-size - 1, place):
            raise ShapeError(f"kth={place} is out of range for an axis of size {size}.")
    return by(a, axis)


covers("partition", family=__name__)(partial(_partitioned, sort))
covers("argpartition", family=__name__)(partial(_partitioned, argsort))


@covers()
def lexsort(keys: Sequence[Term], axis: int = -1) -> Term:
    order = argsort(keys[0], axis)
    for key in keys[1:]:
        order = _then_by(key, order, axis_of(key, axis))
    return order


def unsorted(values: Term, order: Term) -> Term:
    """Each of a vector's values back in the place that `order` took it from."""
    return values.op("ScatterElements", order, values)


@covers()
def searchsorted(a: Term, v: Term, side: str = "left", sorter: Term | None = None) -> Term:
    """Sorts both together, and counts the elements of `a` that come before each of `v`.

    So it has no use for `sorter`.
    """
    choice("side", side, "left", "right")
    if a.ndim != 1:
        raise ShapeError(f"What is searched has one axis, but its shape is {a.shape}.")
    known, wanted = common(a, flat(v))
    is_left = side == "left"
    order = argsort(joined([wanted, known] if is_left else [known, wanted]))
    is_known = order >= wanted.size if is_left else order < known.size
    counts = unsorted(is_known.astype(np.int64).op("CumSum", 0), order)
    return reshape(counts[: wanted.size] if is_left else counts[known.size :], v.shape)


@covers()
def digitize(x: Term, bins: Term, right: bool = False) -> Term:
    if bins.array is not None:
        np.digitize(0, bins.array)  # which checks their order
    places = searchsorted(bins, x, "left" if right else "right")
    if bins.array is None:
        ends = joined([bins[:1], bins[-1:], bins.of(np.zeros(2, bins.dtype))])  # bins may be empty
        return basics.where(ends[0] > ends[1], bins.size - places, places)
    return bins.size - places if bins.size and bins.array[0] > bins.array[-1] else places


@covers()
def nonzero(a: Term) -> tuple[Term, ...]:
    if not a.ndim:
        raise ShapeError("nonzero needs an axis: np.atleast_1d gives it one.")
    found = a.astype(bool).op("NonZero")
    return tuple(found[axis] for axis in range(a.ndim))


@covers()
def flatnonzero(a: Term) -> Term:
    return nonzero(flat(a))[0]


@covers()
def argwhere(a: Term) -> Term:
    found = with_rank(a, 1).astype(bool).op("NonZero").op("Transpose")
    return found if a.ndim else found[:, :0]


@covers()
def where(condition: Term, x: Term | None = None, y: Term | None = None, /) -> Any:
    if x is None and y is None:
        return nonzero(condition)
    if x is None or y is None:
        raise ValueError("Either both or neither of x and y should be given.")
    return basics.where(condition.astype(bool), x, y)
