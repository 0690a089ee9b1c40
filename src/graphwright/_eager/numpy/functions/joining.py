"""Joining, splitting, repeating and padding"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from graphwright._dims import Symbolic, at_least as is_at_least, maximum
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import (
    along,
    as_size,
    as_sizes,
    axis_of,
    choice,
    count_up,
    cut,
    expand,
    flat,
    joined,
    reshape,
    slab,
    where,
    with_axes,
    with_rank,
)
from graphwright._eager.numpy.functions.layout import at_least, expand_dims
from graphwright._eager.numpy.functions.reductions import total
from graphwright._eager.numpy.functions.sorting import searchsorted
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, common
from graphwright._eager.ops.sizes import leaves
from graphwright._errors import ShapeError


@covers()
def concatenate(
    arrays: Sequence[Term], /, axis: int | None = 0, out: Any = None, *, dtype: Any = None
) -> Term:
    if dtype is not None and not all(np.can_cast(x.dtype, dtype, "same_kind") for x in arrays):
        raise TypeError(f"Not all of the arrays can be cast to {np.dtype(dtype)} in their kind.")
    parts = common(*arrays) if dtype is None else [x.astype(dtype) for x in arrays]
    if axis is None:
        return joined(list(map(flat, parts)))
    return joined(parts, axis_of(parts[0], axis))


@covers()
def stack(arrays: Sequence[Term], axis: int = 0, out: Any = None, *, dtype: Any = None) -> Term:
    return concatenate([expand_dims(x, axis) for x in arrays], axis, dtype=dtype)


@covers()
def hstack(tup: Sequence[Term], *, dtype: Any = None) -> Term:
    return concatenate([at_least(x, 1) for x in tup], int(tup[0].ndim > 1), dtype=dtype)


@covers()
def vstack(tup: Sequence[Term], *, dtype: Any = None) -> Term:
    return concatenate([at_least(x, 2) for x in tup], 0, dtype=dtype)


@covers()
def dstack(tup: Sequence[Term]) -> Term:
    return concatenate([at_least(x, 3) for x in tup], 2)


@covers()
def column_stack(tup: Sequence[Term]) -> Term:
    return concatenate([with_axes(x, range(x.ndim, 2)) for x in tup], 1)


@covers()
def block(arrays: Any, *, like: Term) -> Term:
    def depth(given: Any) -> int:
        depths = set(map(depth, given)) if isinstance(given, list) else {-1}
        if len(depths) != 1 or isinstance(given, tuple):
            raise ShapeError("Blocks are in lists that are not empty, and all equally deep.")
        return depths.pop() + 1

    def assembled(given: Any, levels: int) -> Term:
        if not levels:
            return with_rank(like.of(given), rank)
        return concatenate([assembled(item, levels - 1) for item in given], -levels)

    rank = max(levels := depth(arrays), *(like.of(x).ndim for x in leaves(arrays)))
    return assembled(arrays, levels)


@covers()
def append(arr: Term, values: Term, axis: int | None = None) -> Term:
    return concatenate([arr, values], axis)


@covers()
def unstack(x: Term, /, *, axis: int = 0) -> tuple[Term, ...]:
    at = axis_of(x, axis)
    if not isinstance(count := x.shape[at], int):
        raise NotCovered(f" with an axis of size {count}: the number of results must be known")
    return tuple(x.op("Gather", place, axis=at) for place in range(count))


def _split(is_even: bool, ary: Term, indices_or_sections: Any, axis: int = 0) -> list[Term]:
    at, given = axis_of(ary, axis), indices_or_sections
    if isinstance(given, Sequence) or (not isinstance(given, Symbolic) and ary.of(given).ndim):
        bounds = as_sizes(ary, given)
        return [cut(ary, at, *pair) for pair in zip([None, *bounds], [*bounds, None], strict=True)]
    count, size = ary.of(given).__index__(), ary.shape[at]
    if count < 1 or (is_even and isinstance(size, int) and size % count):
        raise ShapeError(f"An axis of size {size} cannot be split into {count} equal parts.")
    # Split fails when it runs unless the sizes add up, as NumPy's split does.
    sizes = [size // count if is_even else (size + count - 1 - i) // count for i in range(count)]
    return ary.ops("Split", range(count), sizes, axis=at)


split = covers("split", family=__name__)(partial(_split, True))
covers("dsplit", family=__name__)(partial(split, axis=2))
covers("array_split", family=__name__)(partial(_split, False))


@covers()
def hsplit(ary: Term, indices_or_sections: Any) -> list[Term]:
    return split(ary, indices_or_sections, int(ary.ndim > 1))


@covers()
def vsplit(ary: Term, indices_or_sections: Any) -> list[Term]:
    axis_of(ary, 1)
    return split(ary, indices_or_sections, 0)


@covers()
def tile(A: Term, reps: Any) -> Term:
    counts = as_sizes(A, reps)
    x = with_rank(A, len(counts))
    return x.op("Tile", [*[1] * (x.ndim - len(counts)), *counts]) if x.ndim else x


@covers()
def repeat(a: Term, repeats: Term, axis: int | None = None) -> Term:
    x, at = along(with_rank(a, 1), axis)
    size = x.shape[at]
    if repeats.array is not None and (repeats.array < 0).any():
        raise ShapeError("A number of repeats cannot be negative.")
    if repeats.shape in ((), (1,)):
        count = as_size(x, repeats[0] if repeats.ndim else repeats)
        copies = expand(with_axes(x, [at + 1]), [count, *[1] * (x.ndim - at - 1)])
        return reshape(copies, [*x.shape[:at], count * size, *x.shape[at + 1 :]])
    if repeats.array is not None:
        basics.require_equal(size, repeats.size, "The axis's size and the number of repeats")
        places = x.of(np.repeat(np.arange(repeats.array.size), repeats.array))
    else:
        counts = expand(repeats.astype(np.int64), [size])
        places = searchsorted(counts.op("CumSum", 0), count_up(x, total(counts)), "right")
    return x.op("Gather", places, axis=at)


@covers()
def resize(a: Term, new_shape: Any) -> Term:
    sizes, x = as_sizes(a, new_shape), flat(a)
    padded = joined([x, slab(x, 0, 1, 0)])  # NumPy fills with zeros from an empty array
    return reshape(padded[count_up(x, math.prod(sizes)) % maximum(x.size, 1)], sizes)


def _pairs(x: Term, given: Any) -> list[tuple[Any, Any]]:
    """What is before and after each axis, from any of the ways in which `np.pad` takes that."""

    def spread(items: Any, count: int) -> list[Any]:
        listed = list(items) if isinstance(items, Sequence) else [items]
        if len(listed) not in (1, count):
            raise ShapeError(f"Padding is given for each axis or for all, not as {given!r:.80}.")
        return listed * (count // len(listed))

    given = given.tolist() if isinstance(given, np.ndarray) else given
    is_nested = isinstance(given, Sequence) and any(isinstance(item, Sequence) for item in given)
    return [tuple(spread(pair, 2)) for pair in spread(given if is_nested else [given], x.ndim)]


@covers()
def pad(
    array: Term,
    pad_width: Any,
    mode: str = "constant",
    *,
    constant_values: Any = 0,
    reflect_type: str = "even",
) -> Term:
    choice("mode", mode, "constant", "edge", "reflect", "symmetric", "wrap")
    choice("reflect_type", reflect_type, "even")
    if isinstance(pad_width, dict):
        by_axis = {axis_of(array, axis): width for axis, width in pad_width.items()}
        pad_width = [_pairs(array.of([0]), by_axis.get(i, 0))[0] for i in range(array.ndim)]
    x, widths = array, [as_sizes(array, pair) for pair in _pairs(array, pad_width)]
    if any(isinstance(width, int) and width < 0 for pair in widths for width in pair):
        raise ShapeError(f"Padding cannot be negative: {pad_width!r:.80}.")
    if mode == "constant" and x.ndim and not x.of(constant_values).ndim:
        amounts = [pair[side] for side in (0, 1) for pair in widths]
        return x.op("Pad", amounts, x.of(constant_values).astype(x.dtype))
    fills = _pairs(x, constant_values)
    for axis, (before, after) in enumerate(widths):
        if mode == "constant":
            first, last = fills[axis]
            x = joined([slab(x, axis, before, first), x, slab(x, axis, after, last)], axis)
        elif any(not isinstance(width, int) or width for width in (before, after)):
            if is_at_least(0, size := x.shape[axis]):
                raise ShapeError(f"An empty axis cannot be padded in the mode {mode!r}.")
            places = count_up(x, before + size + after) - before
            x = x.op("Gather", _folded(places, size, mode), axis=axis)
    return x


def _folded(places: Term, size: Any, mode: str) -> Term:
    """Where places outside an axis take their elements from. Pad reflects only once."""
    if mode == "edge":
        return basics.lesser(basics.maximum(places, 0), size - 1)
    if mode == "wrap":
        return places % maximum(size, 1)
    period = maximum(2 * size - 2 if mode == "reflect" else 2 * size, 1)
    places = places % period
    return where(places < size, places, period - int(mode == "symmetric") - places)
