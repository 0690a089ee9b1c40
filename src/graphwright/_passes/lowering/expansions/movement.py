"""Operators that move or make elements, in Reshape, Slice, Gather and their kin."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import (
    along,
    cast,
    constant,
    counting,
    dtype_of,
    entry,
    fixed_size,
    gives,
    numbers,
    places_along,
    product,
    rank_of,
    reshaped,
    size_of,
    sizes_of,
    vector,
)
from graphwright._passes.lowering.registry import lowering


@lowering("Dropout")
def dropout(node: Node, x: Any, _: Any, training: Any) -> tuple[TensorHolder, TensorHolder | None]:
    if training is not None and node.ints("training_mode") != (0,):
        raise Refusal("it may be in training mode")
    return x, op.Expand(constant(x, True, np.bool_), op.Shape(x)) if gives(node, 1) else None


@lowering("Flatten")
def flatten(node: Node, x: TensorHolder) -> TensorHolder:
    sizes, axis = sizes_of(x), node.attribute("axis")
    return reshaped(x, [product(sizes[:axis]), product(sizes[axis:])])


@lowering("Squeeze")
def squeeze(node: Node, x: TensorHolder, axes: Any) -> TensorHolder:
    sizes = sizes_of(x)
    if axes is None:
        gone = {axis for axis in range(len(sizes)) if fixed_size(x, axis, "its input's shape") == 1}
    elif not (gone := {axis % len(sizes) for axis in numbers(node, "axes")}):
        raise Refusal("runtimes disagree on what it does with an empty list of axes")
    return reshaped(x, [size for axis, size in enumerate(sizes) if axis not in gone])


@lowering("Unsqueeze")
def unsqueeze(node: Node, x: TensorHolder) -> TensorHolder:
    sizes, axes = sizes_of(x), numbers(node, "axes")
    for axis in sorted(axis % (len(sizes) + len(axes)) for axis in axes):
        sizes.insert(axis, 1)
    return reshaped(x, sizes)


@lowering("Size")
def element_count(x: TensorHolder) -> TensorHolder:
    return op.Reshape(vector(x, [product(sizes_of(x))]), vector(x, []))


@lowering("Tile")
def tile(x: TensorHolder, repeats: TensorHolder) -> TensorHolder:
    for axis in range(rank_of(x)):  # one at a time, since runtimes limit the rank
        if not isinstance(count := entry(repeats, axis), int) or count != 1:
            sizes = sizes_of(x)
            copies = [count, *[1] * (len(sizes) - axis)]
            sizes[axis] = product([sizes[axis], count])
            x = reshaped(op.Expand(op.Unsqueeze(x, [axis]), vector(x, copies)), sizes)
    return x


@lowering("EyeLike")
def eye(node: Node, x: TensorHolder) -> TensorHolder:
    rows, columns = (counting(x, size_of(x, axis)) for axis in (0, 1))
    is_on = op.Equal(along(rows + node.attribute("k"), 0, 2), columns)
    return op.Cast(is_on, to=node.attribute("dtype") or dtype_of(x))


@lowering("OneHot")
def one_hot(node: Node, indices: Any, depth: Any, values: Any) -> TensorHolder:
    rank, axis = rank_of(indices) + 1, node.attribute("axis")
    count = op.Reshape(cast(depth, np.int64), vector(depth, []))
    places = op.Unsqueeze(cast(indices, np.int64), [axis % rank])
    if dtype_of(indices).kind != "u":
        places = places + cast(places < 0, np.int64) * count
    is_hot = op.Equal(places, along(op.Range(0, count, 1), axis, rank))
    return op.Where(is_hot, op.Gather(values, 1), op.Gather(values, 0))


@lowering("Hardmax")
def hardmax(x: TensorHolder, *, axis: int) -> TensorHolder:
    places = places_along(x, axis, rank_of(x))
    if not isinstance(size := size_of(x, axis), int) or not size:  # an empty axis has no ArgMax
        x = op.Pad(x, [0, 1], constant(x, -np.inf), [axis])
    return cast(op.Equal(op.ArgMax(x, axis=axis), places), dtype_of(x))
