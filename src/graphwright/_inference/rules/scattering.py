"""Operators that read or write elements at positions that a tensor gives."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from graphwright._dims import at_least
from graphwright._errors import ShapeError
from graphwright._inference.axes import Axis, along, dims, in_place, others, rank, stated_axes
from graphwright._inference.call import Call, conflict, normalize_axis, require_rank
from graphwright._inference.checks import (
    dims_of,
    replace_at,
    require_at_least,
    require_shape,
    scalar,
)
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._ir import Node, Shape, TensorType
from graphwright._ir.types import UnknownRank

_ON_AXIS = {"indices": Role.INDEX.of("data", "axis")}
_ON_ALL = {"indices": Role.INDEX.of("data", None)}


@describe("GatherElements", traits=Trait.MOVES, roles=_ON_AXIS, axes=along(), flops=0)
def gather_elements(data: TensorType, indices: TensorType, *, axis: int, call: Call) -> Shape:
    if data.shape is None:
        return indices.dims
    axis = normalize_axis(axis, data.rank)
    shape = dims_of(call, indices, "indices", data.rank)
    for i, (size, limit) in enumerate(zip(shape, data.shape, strict=True)):
        if i != axis and at_least(limit, size) is False:
            message = f"needs indices no larger than data, but axis {i} has {size} against {limit}."
            raise conflict(message, size, limit)
    return shape


@describe("Scatter", "ScatterElements", roles=_ON_AXIS, axes=along(), flops=0)
def scatter_elements(
    data: TensorType, indices: TensorType, updates: TensorType, *, axis: int
) -> Shape:
    normalize_axis(axis, data.rank)
    if indices.shape is not None:
        require_shape(updates, "updates", require_rank(indices, "indices", data.rank))
    return data.dims


def _indexed(data: TensorType, indices: TensorType, batch_dims: int) -> Shape | None:
    """The shape of the slices of `data` that tuples of indices address."""
    require_rank(data, "data", batch_dims + 1, math.inf)
    *outer, depth = require_rank(indices, "indices", batch_dims + 1, math.inf)
    if not isinstance(depth, int):
        return None
    if batch_dims + depth > data.rank:
        raise ShapeError(
            f"needs at most {data.rank - batch_dims} coordinates on the last axis of indices, "
            f"but it has {depth}."
        )
    return (*outer, *data.dims[batch_dims + depth :])


def _whole_axes(node: Node) -> Iterable[tuple[int, int]]:
    """Those that the indices do not address: where the slices have each, and where the data."""
    *places, depth = dims(node, 1)
    if not isinstance(depth, int):
        raise UnknownRank
    return enumerate(range(node.attributes.get("batch_dims", 0) + depth, rank(node)), len(places))


def _gather_nd_axes(node: Node) -> Iterator[Axis]:
    shared = node.attributes.get("batch_dims", 0)
    yield from in_place(node, range(shared), (0, 1))
    yield from in_place(node, range(shared, rank(node, 1) - 1), (1,))
    yield from (Axis({0: own}, {0: axis}) for axis, own in _whole_axes(node))


def _scatter_nd_axes(node: Node) -> list[Axis]:
    return [Axis({0: own, 2: axis}, {0: own}) for axis, own in _whole_axes(node)]


@describe("GatherND", traits=Trait.MOVES, roles=_ON_ALL, axes=_gather_nd_axes, flops=0)
def gather_nd(data: TensorType, indices: TensorType, *, batch_dims: int = 0) -> Shape | None:
    require_at_least("batch_dims", batch_dims, 0)
    return _indexed(data, indices, batch_dims)


@describe("ScatterND", roles=_ON_ALL, axes=_scatter_nd_axes, flops=0)
def scatter_nd(data: TensorType, indices: TensorType, updates: TensorType) -> Shape:
    if indices.shape is not None and (slices := _indexed(data, indices, 0)) is not None:
        require_shape(updates, "updates", slices)
    return data.dims


@describe(
    "TensorScatter",
    traits=Trait.MOVES,
    roles={"write_indices": Role.SETTING},
    axes="b,b,b->b",
    flops=0,
)
def scatter_into_cache(
    cache: TensorType, update: TensorType, starts: TensorType | None, *, axis: int
) -> Shape:
    axis = normalize_axis(axis, cache.rank)
    if axis == 0:
        raise ShapeError("needs an axis other than 0, which is the batch.")
    require_shape(update, "update", replace_at(cache.dims, axis, None))
    require_shape(starts, "write_indices", cache.dims[:1])
    return cache.dims


def _one_hot_axes(node: Node) -> list[Axis]:
    kept = others(rank(node) + 1, stated_axes(node, "axis", rank(node) + 1))
    return [Axis({0: own}, {0: axis}) for own, axis in enumerate(kept)]


@describe("OneHot", roles={"indices": Role.INDEX, "depth": Role.SIZE}, axes=_one_hot_axes, flops=0)
def one_hot(
    indices: TensorType, _: TensorType, values: TensorType, *, axis: int, call: Call
) -> Shape:
    require_shape(values, "values", (2,))
    axis = normalize_axis(axis, indices.rank + 1)
    return (*indices.dims[:axis], scalar(call, "depth"), *indices.dims[axis:])
