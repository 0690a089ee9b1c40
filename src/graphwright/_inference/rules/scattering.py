"""Operators that read or write elements at positions that a tensor gives."""

from __future__ import annotations

import math

from graphwright._dims import at_least
from graphwright._errors import ShapeError
from graphwright._inference.call import (
    Call,
    conflict,
    normalize_axis,
    require_rank,
)
from graphwright._inference.checks import (
    dims_of,
    replace_at,
    require_at_least,
    require_shape,
    scalar,
)
from graphwright._inference.registry import shape_rule
from graphwright._ir import Shape, TensorType


@shape_rule("GatherElements")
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


@shape_rule("Scatter", "ScatterElements")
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


@shape_rule("GatherND")
def gather_nd(data: TensorType, indices: TensorType, *, batch_dims: int = 0) -> Shape | None:
    require_at_least("batch_dims", batch_dims, 0)
    return _indexed(data, indices, batch_dims)


@shape_rule("ScatterND")
def scatter_nd(data: TensorType, indices: TensorType, updates: TensorType) -> Shape:
    if indices.shape is not None and (slices := _indexed(data, indices, 0)) is not None:
        require_shape(updates, "updates", slices)
    return data.dims


@shape_rule("TensorScatter")
def scatter_into_cache(
    cache: TensorType, update: TensorType, starts: TensorType | None, *, axis: int
) -> Shape:
    axis = normalize_axis(axis, cache.rank)
    if axis == 0:
        raise ShapeError("needs an axis other than 0, which is the batch.")
    require_shape(update, "update", replace_at(cache.dims, axis, None))
    require_shape(starts, "write_indices", cache.dims[:1])
    return cache.dims


@shape_rule("OneHot")
def one_hot(
    indices: TensorType, _: TensorType, values: TensorType, *, axis: int, call: Call
) -> Shape:
    require_shape(values, "values", (2,))
    depth = scalar(call, "depth")
    assert depth is not None
    axis = normalize_axis(axis, indices.rank + 1)
    return (*indices.dims[:axis], depth, *indices.dims[axis:])
