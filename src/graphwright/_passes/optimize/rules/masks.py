"""Indexing and comparing with Ranges, with which exporters build attention masks."""

from __future__ import annotations

from functools import reduce

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import at_least, lower, product
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import Shape
from graphwright._passes.optimize.progressions import (
    Progression,
    constant_of,
    progression,
    progression_of,
)
from graphwright._passes.optimize.views import view
from graphwright._rewrite.queries import operand, producer, same_shape, same_size, sizes
from graphwright._rewrite.rule import rewrite

_FLATTENED = p.any_of(
    p.Flatten("x").named("flat").shared(), p.Reshape("x", ...).named("flat").shared()
)


@rewrite(p.Gather(_FLATTENED, "indices", axis=0))
def gather_in_order(
    x: TensorHolder, flat: Node, indices: TensorHolder, root: Node
) -> TensorHolder | None:
    """A Gather that reads a flattened value in its own order only changes its shape."""
    shape = flat.output.shape
    if not shape or set(shape[1:]) - {1} or not indices.rank or sizes(x) is not None:
        return None
    if (order := progression(indices)) is None:
        return None
    units = (0,) * (len(shape) - 1)
    return _read_in_order(x, Progression(order.start, order.steps + units), indices, root)


@rewrite(p.GatherND("x", "indices"))
def gather_nd_in_order(x: TensorHolder, indices: TensorHolder, root: Node) -> TensorHolder | None:
    """A GatherND that reads a value in its own order only changes its shape."""
    if root.attribute("batch_dims") or not x.shape or not indices.shape:
        return None
    if indices.shape[-1] != len(x.shape) or not (coordinates := _coordinates(indices)):
        return None
    flat = []
    for axis, coordinate in enumerate(coordinates):
        if coordinate is None or any(lower(n) < 0 for n in (coordinate.start, *coordinate.steps)):
            return None
        flat.append(coordinate.times(product(x.shape[axis + 1 :])))
    return _read_in_order(x, reduce(Progression.plus, flat), indices, root)


def _coordinates(indices: TensorHolder) -> list[Progression | None]:
    """One for each place on the last axis."""
    if (array := constant_of(indices)) is not None:
        return [progression_of(array[..., place]) for place in range(array.shape[-1])]
    concat, rank = producer(indices, "Concat"), indices.rank or 1
    if concat is None or concat.attribute("axis") % rank != rank - 1:
        return []
    parts = [operand(concat, slot) for slot in range(len(concat.inputs))]
    if any(not part.shape or part.shape[-1] != 1 for part in parts):
        return []
    return [
        found and Progression(found.start, found.steps[:-1]) for found in map(progression, parts)
    ]


def _read_in_order(
    x: TensorHolder, order: Progression, indices: TensorHolder, root: Node
) -> TensorHolder | None:
    """The root's result, if `order` goes through all of `x`, or through the start of each row."""
    shape, own = root.output.shape, x.shape
    if shape is None or own is None or order.start != 0:
        return None
    read = [axis for axis, size in enumerate(shape) if size != 1]
    held = [axis for axis, size in enumerate(own) if size != 1]
    if not read or len(read) != len(held):
        return None
    pairs = list(zip(read, held, strict=True))
    if not all(same_size(x, order.steps[a], product(own[b + 1 :])) for a, b in pairs):
        return None
    *rows, is_whole = (same_size(x, shape[a], own[b]) for a, b in pairs)
    if not all(rows):
        return None
    if is_whole:
        return view(x, shape)
    return _row_starts(x, held[-1], indices, read[-1], shape) if root.opset >= 15 else None


def _row_starts(
    x: TensorHolder, axis: int, indices: TensorHolder, place: int, shape: Shape
) -> TensorHolder:
    """Longer rows than `x` has would have failed, unless there are none: hence the Reshape."""
    starts = op.Slice(x, [0], op.Shape(indices, start=place, end=place + 1), [axis])
    shared = min(len(shape), indices.rank or 0)
    target = op.Shape(indices, end=shared)
    if shared < len(shape):
        target = op.Concat(target, np.ones(len(shape) - shared, np.int64), axis=0)
    return op.Reshape(starts, target, allowzero=1)


# Which operand is the larger where it holds, and by how much at least.
_COMPARISONS = {"GreaterOrEqual": (0, 0), "Greater": (0, 1), "LessOrEqual": (1, 0), "Less": (1, 1)}


@rewrite(*(p.node(name, "a", "b") for name in _COMPARISONS), since=8)
def decided_comparison(a: TensorHolder, b: TensorHolder, root: Node) -> TensorHolder | None:
    """A comparison of a Range that comes out the same everywhere is that answer."""
    counted = next((x for x in (a, b) if same_shape(x, root.output)), None)
    if counted is None or a.dtype != np.int64 or sizes(counted) is not None:
        return None
    larger, margin = _COMPARISONS[root.op_type]
    first, second = ((found := progression(x)) and found.bounds(x.shape or ()) for x in (a, b))
    if not first or not second:
        return None
    high, low = (second, first) if larger else (first, second)
    holds = at_least(high[0], low[1] + margin)
    if not holds and not at_least(low[0] + margin - 1, high[1]):
        return None
    return op.Expand(np.array(bool(holds)), op.Shape(counted))
