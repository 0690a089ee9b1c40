"""Sets and counts"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from graphwright._dims import product
from graphwright._eager.numpy.basics import (
    along,
    as_size,
    count_up,
    expand,
    flat,
    is_nan,
    joined,
    lanes,
    maximum,
    moved,
    reshape,
    where,
)
from graphwright._eager.numpy.functions.creation import linspace
from graphwright._eager.numpy.functions.reductions import largest, smallest, some
from graphwright._eager.numpy.functions.sorting import (
    argsort,
    flatnonzero,
    lexsort,
    searchsorted,
    sort,
    unsorted,
)
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, common
from graphwright._errors import ShapeError

_MOST_COMPARED = 32  # one by one: candidates for `isin`, and the elements of an item for `unique`


def _order_of_rows(x: Term) -> Term:
    width = product(x.shape[1:])
    if not isinstance(width, int) or not 0 < width <= _MOST_COMPARED:
        raise NotCovered(
            f" with an axis and items of {width} elements: it covers 1 to {_MOST_COMPARED}"
        )
    rows = lanes(x, range(1, x.ndim))
    return lexsort([rows[:, column] for column in reversed(range(width))])


@covers()
def unique(
    ar: Term,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """By sorting, since onnxruntime's Unique has few types and no place for NaN."""
    x, at = along(ar, axis)
    x = moved(x, at, 0)
    order = argsort(x) if x.ndim == 1 else _order_of_rows(x)
    ranked, places = x[order], count_up(x, x.shape[0])
    before = ranked[places - 1]
    is_new = ranked != before
    if x.ndim > 1:
        is_new = some(is_new, range(1, x.ndim))
    elif equal_nan and x.is_float:
        is_new = is_new & ~is_nan(before)
    starts = flatnonzero(is_new := is_new | (places == 0))
    results = [moved(ranked[starts], 0, at)]
    if return_index:
        results.append(order[starts])
    if return_inverse:
        inverse = unsorted(is_new.astype(np.int64).op("CumSum", 0) - 1, order)
        results.append(reshape(inverse, ar.shape) if axis is None else inverse)
    if return_counts:
        results.append(joined([starts, x.of([places.size])])[1:] - starts)
    return tuple(results) if len(results) > 1 else results[0]


@covers()
def unique_values(x: Term) -> Any:
    return unique(x, equal_nan=False)


def _unique_with(result: Any, x: Term) -> Any:
    """`result` is NumPy's named tuple, whose fields say what is wanted."""
    index, inverse, counts = (f in result._fields for f in ("indices", "inverse_indices", "counts"))
    return result(*unique(x, index, inverse, counts, equal_nan=False))


for _original in (np.unique_all, np.unique_counts, np.unique_inverse):
    covers(_original.__name__, family=__name__)(partial(_unique_with, type(_original([]))))


@covers()
def isin(
    element: Term,
    test_elements: Term,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Any = None,
) -> Term:
    x, known = common(element, flat(test_elements))
    if isinstance(known.size, int) and known.size <= _MOST_COMPARED:
        found = some(x[..., None] == known, -1)
    else:
        places = searchsorted(known, x)
        found = (places < known.size) & (
            joined([sort(known), x.of(np.zeros(1, x.dtype))])[places] == x
        )
    return ~found if invert else found


@covers()
def union1d(ar1: Term, ar2: Term) -> Any:
    return unique(joined(common(flat(ar1), flat(ar2))))


@covers()
def intersect1d(ar1: Term, ar2: Term, assume_unique: bool = False) -> Any:
    a, b = common(ar1, ar2)
    return (values := unique(a))[isin(values, b)]


@covers()
def setdiff1d(ar1: Term, ar2: Term, assume_unique: bool = False) -> Any:
    values = flat(ar1) if assume_unique else unique(ar1)
    return values[isin(values, ar2, invert=True)]


@covers()
def setxor1d(ar1: Term, ar2: Term, assume_unique: bool = False) -> Term:
    return sort(joined(common(setdiff1d(ar1, ar2), setdiff1d(ar2, ar1))))


def _tally(places: Term, weights: Term, count: Any) -> Term:
    zeros = expand(weights.of(0).astype(weights.dtype), [count])
    return zeros.op("ScatterElements", places, expand(weights, places.shape), reduction="add")


@covers()
def bincount(x: Term, /, weights: Term | None = None, minlength: Any = 0) -> Term:
    if x.ndim != 1 or not np.can_cast(x.dtype, np.int64, "same_kind"):
        raise ShapeError(f"What is counted is a vector of integers, not {x.dtype}{list(x.shape)}.")
    places = x.astype(np.int64)
    highest = joined([places, x.of([-1])]).op("ReduceMax", keepdims=0)
    weights = x.of(np.int64(1)) if weights is None else weights.astype(np.float64)
    return _tally(places, weights, maximum(highest + 1, as_size(x, minlength)))


def _span(x: Term) -> tuple[Term, Term]:
    """From the smallest element to the largest, but never of no length."""
    is_empty = x.of(x.size) == 0
    low = where(is_empty, 0, smallest(x, initial=x.of(np.inf)))
    high = where(is_empty, 1, largest(x, initial=x.of(-np.inf)))
    margin = (low == high).astype(x.dtype) / 2
    return low - margin, high + margin


@covers()
def histogram(
    a: Term,
    bins: Any = 10,
    range: Any = None,
    density: bool = False,
    weights: Term | None = None,
) -> tuple[Term, Term]:
    edges, x = a.of(bins), flat(a)
    if not edges.ndim:
        if edges.dtype.kind not in "iu":
            raise NotCovered(" with a rule for the bins: give their number or their edges")
        count = edges.__index__()
        edges = a.of(np.histogram_bin_edges(np.zeros(0, a.dtype), count, range))
        if range is None:
            edges = linspace(*_span(x.astype(edges.dtype)), count + 1)
    # The first and last places take what falls outside. The last edge belongs to the last bin.
    places = where(x == edges[-1], edges.size - 1, searchsorted(edges, x, "right"))
    amounts = x.of(np.int64(1)) if weights is None else flat(weights)
    counts = _tally(places, amounts.widened(), edges.size + 1)[1:-1].astype(amounts.dtype)
    if density:
        shares = counts.astype(np.float64)
        widths = (edges[1:] - edges[:-1]).astype(np.float64)
        counts = shares / widths / shares.op("ReduceSum", keepdims=0)
    return counts, edges
