"""Assignment"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from graphwright._dims import minimum
from graphwright._eager.aliases import Link
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import along, count_up, flat, reshape, with_axes
from graphwright._eager.numpy.functions.joining import resize
from graphwright._eager.numpy.functions.layout import broadcast_to
from graphwright._eager.numpy.functions.selection import as_places, spread_over
from graphwright._eager.numpy.functions.sorting import flatnonzero
from graphwright._eager.numpy.indices import index
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.sharing import is_whole
from graphwright._eager.numpy.terms import Term, promoted
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.sizes import map_nested
from graphwright._ir import Value


def _fitted(value: Term, dtype: Any, shape: Any) -> Term:
    """Converted and broadcast as NumPy does on assignment, which drops leading axes of size 1."""
    while value.ndim > len(shape) and value.shape[0] == 1:
        value = value[0]
    return broadcast_to(value.astype(dtype), shape)


def _lone_item(x: Term, items: tuple[Any, ...]) -> tuple[int, Any] | None:
    """The axis and the item, for a key that has one item besides `:` and `...`."""
    places = [place for place, item in enumerate(items) if not is_whole(item)]
    dots = [place for place, item in enumerate(items) if item is ...]
    if len(places) != 1 or len(dots) > 1 or (item := items[places[0]]) is None:
        return None
    if not isinstance(item, slice):
        item = x.of(item)
    width = item.ndim if isinstance(item, Term) and item.dtype == bool else 1
    spare = x.ndim - (len(items) - len(dots) - 1 + width)
    if spare < 0 or not width:
        return None
    return places[0] + (spare - 1 if dots and dots[0] < places[0] else 0), item


@covers("ndarray.__setitem__", is_in_place=True)
def assigned(x: Term, key: Any, value: Term) -> Term:
    items = key if isinstance(key, tuple) else (key,)
    if all(map(is_whole, items)):
        return _fitted(value, x.dtype, x[items].shape)
    if (lone := _lone_item(x, items)) is not None:
        axis, item = lone
        is_mask = isinstance(item, Term) and item.dtype == bool
        if is_mask and value.ndim <= (after := x.ndim - axis - item.ndim):
            for own, masked in zip(x.shape[axis:], item.shape, strict=False):
                basics.require_equal(own, masked, "The sizes of a mask and of the axis it covers")
            value = value.astype(x.dtype)
            value = _fitted(value, x.dtype, x.shape[x.ndim - after :]) if value.ndim else value
            return basics.where(with_axes(item, range(item.ndim, item.ndim + after)), value, x)
        if isinstance(item, slice) or item.ndim <= 1:
            return _along_one_axis(x, axis, item, value)
    return _scattered(x, itemgetter(items), value)


def _along_one_axis(x: Term, axis: int, item: Any, value: Term) -> Term:
    places = count_up(x, x.shape[axis])[item]
    value = _fitted(value, x.dtype, [*x.shape[:axis], *places.shape, *x.shape[axis + 1 :]])
    value = value if places.ndim else with_axes(value, [axis])
    places = with_axes(flat(places), range(1, x.ndim - axis))
    return x.op("ScatterElements", basics.expand(places, value.shape), value, axis=axis)


def _scattered(
    x: Term, select: Callable[[Term], Term], value: Term, reduction: str | None = None
) -> Term:
    """`select` is applied to the elements' own numbers. Of repeated places the last counts."""
    places = select(reshape(count_up(x, x.size), x.shape))
    values = flat(_fitted(value, x.dtype, places.shape))
    return reshape(
        flat(x).op("ScatterElements", flat(places), values, reduction=reduction), x.shape
    )


def written_back(emit: Emitter, view: Link, whole: Value, part: Value) -> Value:
    """`whole` with `part` in the place of this view of it."""
    x, new = Term(emit, whole), Term(emit, part)

    def read(base: Term) -> Term:
        return x.of(view.read(emit, base.value, *view.args))

    if view.read is index:
        key = map_nested(lambda item: x.of(item) if type(item) is Value else item, *view.args)
        return assigned(x, tuple(key), new).value
    with emit.space.model.journal.scratch():  # one node may show a shorter way back
        seen = read(x).value
        node = seen.producer
        kind = node.op_type if node and node.inputs[:1] == [whole] else None
        perm = node.attributes.get("perm") if node else None
    if seen is whole:
        return part
    if kind == "Transpose":
        return emit("Transpose", part, perm=perm and np.argsort(perm).tolist())
    if kind in ("Reshape", "Squeeze", "Unsqueeze"):
        return reshape(new, x.shape).value
    return _scattered(x, read, new).value


def _at(ufunc: np.ufunc, reduction: str, a: Term, indices: Any, b: Term) -> Term:
    x, b = promoted(a, b)
    x, b = x.widened(), -b if ufunc is np.subtract else b
    x = x.astype(np.uint8) if x.dtype == bool else x
    return _scattered(x, itemgetter(indices), b, reduction).astype(a.dtype)


for _ufunc, _reduction in ((np.add, "add"), (np.subtract, "add"), (np.multiply, "mul")):
    covers(f"{_ufunc.__name__}.at", is_in_place=True, family=__name__)(
        partial(_at, _ufunc, _reduction)
    )


@covers(is_in_place=True)
def put(a: Term, ind: Term, v: Term, mode: str = "raise") -> Term:
    places = flat(as_places(ind, a.size, mode))
    return reshape(assigned(flat(a), places, resize(v, places.shape)), a.shape)


@covers(is_in_place=True)
def put_along_axis(arr: Term, indices: Term, values: Term, axis: int | None) -> Term:
    x, at = along(arr, axis)
    places = spread_over(x, indices, at)
    result = x.op("ScatterElements", places, _fitted(values, x.dtype, places.shape), axis=at)
    return reshape(result, arr.shape)


@covers(is_in_place=True)
def putmask(a: Term, /, mask: Term, values: Term) -> Term:
    values = values.astype(a.dtype)
    cycled = resize(values, a.shape) if values.ndim else values
    return basics.where(reshape(mask.astype(bool), a.shape), cycled, a)


@covers(is_in_place=True)
def place(arr: Term, mask: Term, vals: Term) -> Term:
    return put(arr, flatnonzero(mask), vals)


@covers(is_in_place=True)
def copyto(dst: Term, src: Term, casting: Any = "same_kind", where: Term | None = None) -> Term:
    sample = src.source if src.array is not None and src.is_weak else np.zeros(1, src.dtype)
    np.copyto(np.zeros(1, dst.dtype), sample, casting)  # which refuses what cannot be cast
    new = _fitted(src, dst.dtype, dst.shape)
    return new if where is None else basics.where(where, new, dst)


@covers(is_in_place=True)
def fill_diagonal(a: Term, val: Term) -> Term:
    if a.ndim != 2:
        raise NotCovered(f" of shape {a.shape}: it covers matrices")
    rows, columns = a.shape
    return put(a, count_up(a, minimum(rows, columns)) * (columns + 1), val)
