"""Shapes and axes"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from graphwright._dims import equal, maximum, product
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import (
    along,
    as_sizes,
    axes_of,
    choice,
    count_up,
    expand,
    flat,
    permuted,
    with_axes,
    with_rank,
)
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term
from graphwright._errors import ShapeError


@covers()
def size(a: Term, axis: Any = None) -> Any:
    return product(a.shape[each] for each in axes_of(a, axis))


@covers()
def astype(x: Term, dtype: Any, /) -> Term:
    return x.astype(dtype)


@covers("copy", "ndarray.copy")
def copy(a: Term) -> Term:
    """A value of its own, which can be assigned to inside a branch or a loop too."""
    return a.op("Identity")


@covers()
def reshape(a: Term, /, shape: Any = None, order: str = "C", *, newshape: Any = None) -> Term:
    choice("order", order, "C", "F")
    sizes = as_sizes(a, newshape if shape is None else shape)
    if order == "F":
        return transpose(basics.reshape(transpose(a), sizes[::-1]))
    return basics.reshape(a, sizes)


@covers("ravel", "ndarray.flatten")
def ravel(a: Term, order: str = "C") -> Term:
    choice("order", order, "C", "F")
    return flat(transpose(a) if order == "F" else a)


@covers()
def transpose(a: Term, axes: Any = None) -> Term:
    if axes is None:
        return a.op("Transpose")
    if len(perm := axes_of(a, axes)) != a.ndim:
        raise ShapeError(f"transpose takes the new order of all {a.ndim} axes, not {axes}.")
    return permuted(a, perm)


def _permuted_as(original: Callable[..., Any], a: Term, *arguments: Any, **keywords: Any) -> Term:
    """NumPy works out the order of the axes, on an empty array whose sizes are their numbers."""
    return permuted(a, original(np.empty(range(a.ndim), bool), *arguments, **keywords).shape)


for _name in ("matrix_transpose", "linalg.matrix_transpose", "moveaxis", "rollaxis", "swapaxes"):
    covers(_name, family=__name__)(partial(_permuted_as, attrgetter(_name)(np)))


@covers()
def expand_dims(a: Term, axis: Any) -> Term:
    axes = axis if isinstance(axis, tuple | list) else [axis]
    return with_axes(a, normalize_axis_tuple(axes, a.ndim + len(axes)))


@covers()
def squeeze(a: Term, axis: Any = None) -> Term:
    if axis is None and any(equal(each, 1) is None for each in a.shape):
        raise NotCovered(f" of shape {a.shape} without an axis: the rank would depend on the sizes")
    axes = [i for i in axes_of(a, axis) if axis is not None or a.shape[i] == 1]
    return a.op("Squeeze", axes) if axes else a


def _at_least(rank: int, *arys: Term) -> Any:
    results = tuple(at_least(x, rank) for x in arys)
    return results[0] if len(results) == 1 else results


def at_least(x: Term, rank: int) -> Term:
    return with_axes(with_rank(x, 2), [2]) if rank == 3 and x.ndim < 3 else with_rank(x, rank)


for _rank in (1, 2, 3):
    covers(f"atleast_{_rank}d", family=__name__)(partial(_at_least, _rank))


@covers()
def broadcast_to(array: Term, shape: Any) -> Term:
    sizes = as_sizes(array, shape)
    if array.ndim > len(sizes) or any(
        not isinstance(new, Term) and equal(own, new) is False and equal(own, 1) is False
        for own, new in zip(array.shape[::-1], sizes[::-1], strict=False)
    ):
        raise ShapeError(f"The shape {array.shape} cannot be broadcast to {tuple(sizes)}.")
    return expand(array, sizes)


@covers()
def broadcast_arrays(*args: Term) -> tuple[Term, ...]:
    if not args:
        return ()
    widest = args[0]
    for x in args[1:]:
        widest = widest if x.shape == widest.shape else expand(widest, x.shape)
    return (widest, *(expand(x, widest.shape) for x in args[1:]))


@covers()
def flip(m: Term, axis: Any = None) -> Term:
    axes = axes_of(m, axis)
    return m[tuple(slice(None, None, -1 if i in axes else 1) for i in range(m.ndim))]


covers("flipud", family=__name__)(partial(flip, axis=0))
covers("fliplr", family=__name__)(partial(flip, axis=1))


@covers()
def rot90(m: Term, k: int = 1, axes: Any = (0, 1)) -> Term:
    first, second = axes_of(m, axes)
    turned = flip(m, [(), second, (first, second), first][k % 4])
    return _permuted_as(np.swapaxes, turned, first, second) if k % 2 else turned


@covers()
def roll(a: Term, shift: Any, axis: Any = None) -> Term:
    if axis is None:
        return basics.reshape(roll(flat(a), shift, 0), a.shape)
    shifts, axes = as_sizes(a, shift), np.atleast_1d(axis).tolist()
    for i, j in np.broadcast(range(len(shifts)), range(len(axes))):
        a, at = along(a, axes[j])
        length = a.shape[at]
        a = a.op("Gather", (count_up(a, length) - shifts[i]) % maximum(length, 1), axis=at)
    return a


@covers("lib.stride_tricks.sliding_window_view", is_deferred=True)
def sliding_window_view(x: Term, window_shape: Any, axis: Any = None, *key: Any) -> Term:
    """Indexed with `key`, which has an item for each axis. What a slice drops is never gathered."""
    widths, rest = as_sizes(x, window_shape), list(key)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim, None, True)
    if len(widths) != len(axes) or not x.ndim:
        raise ShapeError(f"There are {len(widths)} window sizes for {len(axes)} axes.")
    for at, width in zip(axes, widths, strict=True):
        count = x.shape[at] - width + 1
        if isinstance(count, int) and count < 1:
            raise ShapeError(f"A window of {width} does not fit an axis of {x.shape[at]}.")
        kept = slice(None)
        if key and type(key[at]) is slice and axes.count(at) == 1:
            kept, rest[at] = key[at], kept
        places = count_up(x, count)[kept, None] + count_up(x, width)
        x = basics.moved(x.op("Gather", places, axis=at), at + 1, -1)
    return x[tuple(rest)]
