"""Gathering and scattering, by way of one index into the flattened data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import (
    END,
    Extent,
    along,
    cast,
    constant,
    counting,
    dtype_of,
    fixed_size,
    is_float,
    places_along,
    product,
    rank_of,
    reshaped,
    scalar,
    size_of,
    sizes_of,
    sliced,
    vector,
)
from graphwright._passes.lowering.registry import lowering
from graphwright._passes.lowering.space import call_at, destination

_COMBINE: dict[str, Callable[[Any, Any], TensorHolder]] = {
    "add": op.Add,
    "mean": op.Add,
    "mul": op.Mul,
    "max": op.Max,
    "min": op.Min,
}


def _from_front(indices: TensorHolder, size: Extent) -> TensorHolder:
    indices = cast(indices, np.int64)
    return indices + cast(indices < 0, np.int64) * scalar(indices, size)


def _flat(coordinates: Sequence[TensorHolder], sizes: Sequence[Extent]) -> TensorHolder:
    flat = coordinates[0]
    for coordinate, size in zip(coordinates[1:], sizes[1:], strict=False):
        flat = flat * scalar(flat, size) + coordinate
    return flat


def _of_elements(data: TensorHolder, indices: TensorHolder, axis: int) -> TensorHolder:
    sizes, rank = sizes_of(data), rank_of(data)
    coordinates = [places_along(indices, each, rank) for each in range(rank)]
    coordinates[axis] = _from_front(indices, sizes[axis])
    return _flat(coordinates, sizes)


def _of_tuples(data: TensorHolder, indices: TensorHolder, batched: int) -> tuple[Any, Any]:
    """The data with its indexed axes as one, and the indices into that."""
    sizes, depth = sizes_of(data), batched + fixed_size(indices, -1, "the length of an index")
    if not depth:
        raise Refusal("its indices have no numbers")
    coordinates = [places_along(indices, axis, rank_of(indices) - 1) for axis in range(batched)]
    for axis in range(batched, depth):
        coordinates.append(_from_front(op.Gather(indices, axis - batched, axis=-1), sizes[axis]))
    return reshaped(data, [product(sizes[:depth]), *sizes[depth:]]), _flat(coordinates, sizes)


@lowering("GatherElements")
def gather_elements(node: Node, data: TensorHolder, indices: TensorHolder) -> Any:
    return op.Gather(op.Reshape(data, [-1]), _of_elements(data, indices, node.attribute("axis")))


@lowering("GatherND")
def gather_tuples(node: Node, data: TensorHolder, indices: TensorHolder) -> Any:
    return op.Gather(*_of_tuples(data, indices, node.attribute("batch_dims")))


@lowering("ScatterElements")
def scatter_elements(node: Node, data: Any, indices: Any, updates: Any, *, axis: int) -> Any:
    if (reduction := node.attribute("reduction")) == "none":
        if destination(node) >= 11:
            return None
        indices = _from_front(indices, size_of(data, axis))
        operands, settings = [data, indices, updates], {"axis": axis % rank_of(data)}
        return call_at(node._space, 9, "Scatter", operands, settings)
    rows, keys, updates = (
        op.Reshape(x, [-1]) for x in (data, _of_elements(data, indices, axis), updates)
    )
    return reshaped(_scatter_rows(rows, keys, updates, reduction), sizes_of(data))


@lowering("ScatterND")
def scatter_tuples(node: Node, data: Any, indices: Any, updates: Any) -> Any:
    rows, keys = _of_tuples(data, indices, 0)
    keys = op.Reshape(keys, [-1])
    updates = reshaped(updates, [size_of(keys, 0), *sizes_of(rows)[1:]])
    if (reduction := node.attribute("reduction")) == "none":
        return reshaped(_put_rows(rows, keys, updates), sizes_of(data))
    return reshaped(_scatter_rows(rows, keys, updates, reduction), sizes_of(data))


def _put_rows(rows: TensorHolder, keys: TensorHolder, updates: TensorHolder) -> TensorHolder:
    indices = op.Expand(along(keys, 0, rank_of(rows)), op.Shape(updates))
    return op.ScatterElements(rows, indices, updates)


def _scatter_rows(
    rows: TensorHolder, keys: TensorHolder, updates: TensorHolder, reduction: str
) -> TensorHolder:
    """Sorts the updates by key, and combines each run of equal keys in log(n) rounds."""
    combine, rank, count = _COMBINE[reduction], rank_of(rows), size_of(keys, 0)
    if isinstance(count, int) and not count:  # TopK must take at least one
        return rows
    if (dtype := dtype_of(rows)).kind in "bOT" or (reduction == "mean" and "int64" in dtype.name):
        raise Refusal(f"it reduces elements of type {dtype}")
    if reduction == "mean":  # so that the sum cannot overflow
        wide = np.float64 if is_float(rows) else np.int64
        rows, updates = cast(rows, wide), cast(updates, wide)
    keys, order = op.TopK(keys, vector(keys, [count]))
    places = counting(keys, count)

    def combined(totals: TensorHolder, distance: Any) -> TensorHolder:
        earlier = op.Max(places - distance, 0)
        is_run = op.Equal(op.Gather(keys, earlier), keys) & (places >= distance)
        both = combine(op.Gather(totals, earlier), totals)
        return op.Where(along(is_run, 0, rank), both, totals)

    totals = op.Gather(updates, order)
    if isinstance(count, int):
        for power in range((count - 1).bit_length()):
            totals = combined(totals, 1 << power)
    else:
        limit = scalar(keys, count)
        totals, _ = op.Loop(
            None,
            limit > 1,
            totals,
            constant(keys, 1),
            body=lambda _, __, totals, d: (d * 2 < limit, combined(totals, d), d * 2),
        )
    following = sliced(op.Concat(keys, constant(keys, [-1]), axis=0), 0, 1, END)
    ends = op.Squeeze(op.NonZero(~op.Equal(keys, following)), [0])
    keys = op.Gather(keys, ends)
    totals = combine(op.Gather(rows, keys), op.Gather(totals, ends))
    if reduction == "mean":
        lengths = ends - sliced(op.Concat(constant(ends, [-1]), ends, axis=0), 0, 0, -1)
        terms = along(cast(lengths + 1, dtype_of(rows)), 0, rank)
        totals = totals / terms if is_float(rows) else totals // terms
    return cast(_put_rows(rows, keys, totals), dtype)


@lowering("TensorScatter")
def write_into_cache(cache: Any, update: Any, starts: Any, *, axis: int, mode: str) -> Any:
    rank = rank_of(cache)
    axis %= rank
    indices = places_along(update, axis, rank)
    if starts is not None:
        indices = indices + along(starts, 0, rank)
    if mode == "circular":
        indices = op.Mod(indices, size_of(cache, axis))
    return op.ScatterElements(cache, op.Expand(indices, op.Shape(update)), update, axis=axis)
