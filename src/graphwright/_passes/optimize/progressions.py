"""Affine index tensors: integers that count evenly along each axis, as Ranges and their sums do."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphwright._dims import Size, lower, total
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import Array, Shape
from graphwright._rewrite.queries import array_of, is_constant, operand, producer, same_size, sizes

_DEEPEST = 8
_LARGEST = 1 << 16  # elements of a constant
_FAR = 1 << 31  # numbers below it cannot overflow here


class Progression(NamedTuple):
    """The element at an index is `start + sum(steps * index)`. An axis of size 1 has the step 0."""

    start: Size
    steps: tuple[Size, ...]

    def plus(self, other: Progression) -> Progression:
        steps = tuple(a + b for a, b in zip(self.steps, other.steps, strict=True))
        return Progression(self.start + other.start, steps)

    def times(self, factor: Size) -> Progression:
        return Progression(self.start * factor, tuple(step * factor for step in self.steps))

    @property
    def is_level(self) -> bool:
        return all(step == 0 for step in self.steps)

    def bounds(self, shape: Shape) -> tuple[Size, Size] | None:
        """The least and the greatest element, if there are any and no axis counts down."""
        if any(lower(step) < 0 for step in self.steps):
            return None
        rises = (step * (size - 1) for step, size in zip(self.steps, shape, strict=True))
        return self.start, self.start + total(rises)


def progression(x: TensorHolder, depth: int = _DEEPEST) -> Progression | None:
    found = _traced(x, depth) if x.dtype == np.int64 and x.shape is not None and depth else None
    if found is None or any(isinstance(n, int) and abs(n) > _FAR for n in (found[0], *found[1])):
        return None
    steps = (0 if n == 1 else step for step, n in zip(found.steps, x.shape or (), strict=True))
    return Progression(found.start, tuple(steps))


def constant_of(x: TensorHolder) -> Array | None:
    """The array of a constant that is small enough to look into."""
    tensor = x._value.tensor
    return array_of(x) if tensor is not None and 0 < tensor.size <= _LARGEST else None


def progression_of(array: Array) -> Progression | None:
    start = int(array.ravel()[0])
    steps = [
        int(array.take(1, axis).ravel()[0]) - start if size > 1 else 0
        for axis, size in enumerate(array.shape)
    ]
    if max(map(abs, (start, *steps))) > _FAR:
        return None
    grids: tuple[Array, ...] = np.indices(array.shape, np.int64, sparse=True)
    expected = start + sum(step * grid for step, grid in zip(steps, grids, strict=True))
    return Progression(start, tuple(steps)) if np.array_equal(array, expected) else None


def _traced(x: TensorHolder, depth: int) -> Progression | None:
    if (known := sizes(x)) is not None and len(known) == 1:
        return Progression(known[0], (0,) * len(x.shape))
    if is_constant(x):
        array = constant_of(x)
        return None if array is None else progression_of(array)
    if (node := producer(x)) is None:
        return None
    match node.op_type:
        case "Range":
            start, step = sizes(operand(node, 0)), sizes(operand(node, 2))
            return Progression(start[0], step) if start and step else None
        case "Unsqueeze" | "Squeeze" | "Reshape":
            return _with_unit_axes(operand(node, 0), x.shape, depth)
        case "Expand":
            return _broadcast(node, 0, depth)
        case "Add" | "Sub" | "Mul":
            if (a := _broadcast(node, 0, depth)) is None or not (b := _broadcast(node, 1, depth)):
                return None
            if node.op_type != "Mul":
                return a.plus(b.times(-1) if node.op_type == "Sub" else b)
            return a.times(b.start) if b.is_level else b.times(a.start) if a.is_level else None
    return None


def _with_unit_axes(x: TensorHolder, shape: Shape, depth: int) -> Progression | None:
    if (found := progression(x, depth - 1)) is None:
        return None
    long = [pair for pair in zip(x.shape or (), found.steps, strict=True) if pair[0] != 1]
    wanted = [size for size in shape if size != 1]
    if len(long) != len(wanted):
        return None
    if not all(same_size(x, size, other) for (size, _), other in zip(long, wanted, strict=True)):
        return None
    steps = (step for _, step in long)
    return Progression(found.start, tuple(0 if size == 1 else next(steps) for size in shape))


def _broadcast(node: Node, slot: int, depth: int) -> Progression | None:
    x, shape = operand(node, slot), node.output.shape or ()
    if (found := progression(x, depth - 1)) is None:
        return None
    added = len(shape) - len(found.steps)
    for step, size, result in zip(found.steps, x.shape or (), shape[added:], strict=True):
        if step != 0 and not same_size(x, size, result):
            return None
    return Progression(found.start, (0,) * added + found.steps)
