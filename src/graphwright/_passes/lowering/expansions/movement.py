"""Operators that move or make elements, in Reshape, Slice, Gather and their kin."""

from __future__ import annotations

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import (
    Extent,
    cast,
    constant,
    counting,
    dtype_of,
    fixed_size,
    gives,
    inputs_of,
    product,
    rank_of,
    reshaped,
    size_of,
    sizes_of,
    vector,
)
from graphwright._passes.lowering.registry import lowering


def _known(node: Node, name: str) -> tuple[int, ...]:
    if (found := node.ints(name)) is None:
        raise Refusal(f"its {name} are not known before the run")
    return found


def _along(places: TensorHolder, axis: int, rank: int) -> TensorHolder:
    """A vector that broadcasts along that axis."""
    after = list(range(1, rank - axis % rank))
    return op.Unsqueeze(places, after) if after else places


@lowering("Dropout")
def dropout(node: Node) -> tuple[TensorHolder, TensorHolder | None]:
    x, _, training = inputs_of(node, 3)
    if training is not None and node.ints("training_mode") != (0,):
        raise Refusal("it may be in training mode")
    return x, op.Expand(constant(x, True, np.bool_), op.Shape(x)) if gives(node, 1) else None


@lowering("Flatten")
def flatten(node: Node) -> TensorHolder:
    (x,) = inputs_of(node, 1)
    sizes, axis = sizes_of(x), node.attribute("axis")
    return reshaped(x, [product(sizes[:axis]), product(sizes[axis:])])


@lowering("Squeeze")
def squeeze(node: Node) -> TensorHolder:
    x, axes = inputs_of(node, 2)
    sizes = sizes_of(x)
    if axes is None:
        gone = {axis for axis in range(len(sizes)) if fixed_size(x, axis, "its input's shape") == 1}
    else:
        gone = {axis % len(sizes) for axis in _known(node, "axes")}
    return reshaped(x, [size for axis, size in enumerate(sizes) if axis not in gone])


@lowering("Unsqueeze")
def unsqueeze(node: Node) -> TensorHolder:
    (x,) = inputs_of(node, 1)
    sizes, axes = sizes_of(x), _known(node, "axes")
    for axis in sorted(axis % (len(sizes) + len(axes)) for axis in axes):
        sizes.insert(axis, 1)
    return reshaped(x, sizes)


@lowering("Size")
def element_count(node: Node) -> TensorHolder:
    (x,) = inputs_of(node, 1)
    return op.Reshape(vector(x, [product(sizes_of(x))]), vector(x, []))


@lowering("Tile")
def tile(node: Node) -> TensorHolder:
    x, given = inputs_of(node, 2)
    repeats: list[Extent] = [
        *(node.ints("repeats") or (op.Gather(given, [axis]) for axis in range(rank_of(x))))
    ]
    for axis, count in enumerate(repeats):  # one at a time, since runtimes limit the rank
        if not isinstance(count, int) or count != 1:
            sizes = sizes_of(x)
            copies = [count, *[1] * (len(sizes) - axis)]
            sizes[axis] = product([sizes[axis], count])
            x = reshaped(op.Expand(op.Unsqueeze(x, [axis]), vector(x, copies)), sizes)
    result: TensorHolder = x
    return result


@lowering("EyeLike")
def eye(node: Node) -> TensorHolder:
    (x,) = inputs_of(node, 1)
    rows, columns = (counting(x, size_of(x, axis)) for axis in (0, 1))
    is_on = op.Equal(_along(rows + node.attribute("k"), 0, 2), columns)
    return op.Cast(is_on, to=node.attribute("dtype") or dtype_of(x))


@lowering("OneHot")
def one_hot(node: Node) -> TensorHolder:
    indices, depth, values = inputs_of(node, 3)
    rank, axis = rank_of(indices) + 1, node.attribute("axis")
    count = op.Reshape(cast(depth, np.int64), vector(depth, []))
    places = op.Unsqueeze(cast(indices, np.int64), [axis % rank])
    places = places + cast(places < 0, np.int64) * count
    is_hot = op.Equal(places, _along(op.Range(0, count, 1), axis, rank))
    return op.Where(is_hot, op.Gather(values, 1), op.Gather(values, 0))


@lowering("Hardmax")
def hardmax(node: Node) -> TensorHolder:
    (x,) = inputs_of(node, 1)
    axis = node.attribute("axis")
    places = _along(counting(x, size_of(x, axis)), axis, rank_of(x))
    return cast(op.Equal(op.ArgMax(x, axis=axis), places), dtype_of(x))
