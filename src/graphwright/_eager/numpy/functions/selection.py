"""Taking and choosing"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphwright._dims import maximum, minimum
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import (
    along,
    as_sizes,
    axes_of,
    choice,
    count_up,
    expand,
    flat,
    joined,
    permuted,
    picked,
    slab,
    where,
)
from graphwright._eager.numpy.functions.creation import offsets
from graphwright._eager.numpy.functions.joining import stack
from graphwright._eager.numpy.functions.layout import broadcast_arrays
from graphwright._eager.numpy.functions.sorting import argsort, flatnonzero
from graphwright._eager.numpy.indices import IndexTypeError
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, promoted
from graphwright._errors import ShapeError


def as_places(indices: Term, size: Any = None, mode: str = "raise") -> Term:
    choice("mode", mode, "raise", "wrap", "clip")
    if indices.dtype.kind not in "biu" and indices.size != 0:
        raise IndexTypeError(f"Indices are integers, not {indices.dtype}.")
    places = indices.astype(np.int64)
    if mode == "clip":
        return basics.lesser(basics.maximum(places, 0), size - 1)
    return places % basics.maximum(places.of(size), 1) if mode == "wrap" else places


@covers()
def take(
    a: Term, indices: Term, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Term:
    x, at = along(a, axis)
    return picked(x, at, as_places(indices, x.shape[at], mode))


def spread_over(x: Term, indices: Term, axis: int) -> Term:
    """The indices, broadcast against `x` along its other axes."""
    if indices.ndim != x.ndim:
        raise ShapeError(f"The indices {indices.shape} need as many axes as the array {x.shape}.")
    return expand(as_places(indices), _but(x, axis, indices))


def _but(x: Term, axis: int, other: Term) -> list[Any]:
    return [*x.shape[:axis], other.shape[axis], *x.shape[axis + 1 :]]


@covers()
def take_along_axis(arr: Term, indices: Term, axis: int | None = -1) -> Term:
    x, at = along(arr, axis)
    places = spread_over(x, indices, at)
    return expand(x, _but(places, at, x)).op("GatherElements", places, axis=at)


@covers()
def compress(condition: Term, a: Term, axis: int | None = None, out: Any = None) -> Term:
    if condition.ndim != 1:
        raise ShapeError(f"The condition has one axis, but its shape is {condition.shape}.")
    places = flatnonzero(condition) if condition.array is None else np.flatnonzero(condition.array)
    return take(a, a.of(places), axis)


@covers()
def extract(condition: Term, arr: Term) -> Term:
    return compress(flat(condition), arr)


@covers()
def choose(a: Term, choices: Sequence[Term], out: Any = None, mode: str = "raise") -> Term:
    places, *options = broadcast_arrays(as_places(a, len(choices), mode), *promoted(*choices))
    return stack(options).op("GatherElements", places[None])[0]


@covers()
def select(condlist: Sequence[Term], choicelist: Sequence[Term], default: Any = 0) -> Term:
    if len(condlist) != len(choicelist) or not condlist:
        raise ValueError("There must be as many choices as conditions, and at least one.")
    result, *options = promoted(condlist[0].of(default), *choicelist)
    for condition, option in zip(condlist[::-1], options[::-1], strict=True):
        result = where(condition, option, result)
    return result


@covers()
def diagonal(a: Term, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Term:
    pair = axes_of(a, (axis1, axis2))
    x = permuted(a, [*(axis for axis in range(a.ndim) if axis not in pair), *pair])
    (rows, columns), down, right = x.shape[-2:], max(-offset, 0), max(offset, 0)
    places = count_up(x, maximum(minimum(rows - down, columns - right), 0))
    first = down * columns + right
    merged = basics.lanes(x, [x.ndim - 2, x.ndim - 1])
    return merged.op("Gather", places * (columns + 1) + first, axis=-1)


@covers("linalg.diagonal")
def last_diagonal(x: Term, /, *, offset: int = 0) -> Term:
    return diagonal(x, offset, -2, -1)


@covers()
def diag(v: Term, k: int = 0) -> Term:
    if v.ndim not in (1, 2):
        raise ShapeError(f"diag takes a vector or a matrix, not the shape {v.shape}.")
    return diagonal(v, k) if v.ndim == 2 else diagflat(v, k)


@covers()
def diagflat(v: Term, k: int = 0) -> Term:
    row = flat(v).op("Pad", [max(k, 0), max(-k, 0)])
    return where(offsets(v, row.size, row.size) == k, row, v.dtype.type(0))


@covers()
def delete(arr: Term, obj: Any, axis: int | None = None) -> Term:
    x, at = along(arr, axis)
    size, gone = x.shape[at], obj if isinstance(obj, slice) else x.of(obj)
    is_known = _is_fixed(gone) if isinstance(gone, slice) else gone.array is not None
    if isinstance(size, int) and is_known:
        return picked(x, at, np.delete(np.arange(size), obj))
    if isinstance(gone, Term) and gone.dtype == bool:
        return picked(x, at, ~gone)
    places = count_up(x, size)[gone if isinstance(gone, slice) else as_places(gone)]
    if not places.ndim:
        kept = count_up(x, size - 1)
        return picked(x, at, kept + (kept >= places).astype(np.int64))
    marks = expand(x.of(False), (places := flat(places)).shape)
    return picked(x, at, expand(x.of(True), [size]).op("ScatterElements", places, marks))


def _is_fixed(key: slice) -> bool:
    return all(bound is None or type(bound) is int for bound in (key.start, key.stop, key.step))


@covers()
def insert(arr: Term, obj: Term, values: Term, axis: int | None = None) -> Term:
    x, at = along(arr, axis)
    if obj.ndim > 1 or obj.dtype == bool:
        raise IndexTypeError("The places to insert at are an integer or a vector of integers.")
    size, new = x.shape[at], basics.with_rank(values.astype(x.dtype), x.ndim)
    places = as_places(obj)
    if places.array is not None and isinstance(size, int) and (abs(places.array) > size).any():
        raise IndexError(f"A place to insert at is out of range for an axis of size {size}.")
    places = where(places < 0, places + size, places)
    new = new if obj.ndim else basics.moved(new, 0, at)
    count = new.shape[at] if obj.shape in ((), (1,)) else obj.size
    # Each new element sorts just before the old one whose place it names.
    order = argsort(joined([expand(places, [count]), count_up(x, size)]))
    return picked(joined([slab(x, at, count, new), x], at), at, order)


@covers()
def unravel_index(indices: Term, shape: Any, order: str = "C") -> tuple[Term, ...]:
    choice("order", order, "C")
    rest = as_places(indices)
    places: list[Term] = []
    for size in as_sizes(indices, shape)[:0:-1]:
        rest, places = rest // size, [rest % size, *places]
    return (rest, *places)


@covers()
def ravel_multi_index(multi_index: Sequence[Term], dims: Any, mode: str = "raise") -> Term:
    result = multi_index[0].of(0)
    for indices, size in zip(multi_index, as_sizes(result, dims), strict=True):
        result = result * size + as_places(indices, size, mode)
    return result
