"""The one node with constant operands that gives a value another shape, where there is one."""

from __future__ import annotations

from functools import partial

import numpy as np

import graphwright.op as op
from graphwright._dims import lower
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._inference.rules.reshaping import spell_target
from graphwright._ir import Shape
from graphwright._rewrite.queries import same_size, shape_of


def permutation(transpose: Node) -> list[int]:
    """A Transpose's `perm`, also where it is left to the default."""
    return list(transpose.attribute("perm") or range(len(shape_of(transpose.output)))[::-1])


def view(x: TensorHolder, shape: Shape, original: Shape | None = None) -> TensorHolder | None:
    """`x` in that shape, whatever the sizes are. `original` is a target that gave the shape."""
    if x.shape is not None:
        if (added := _unit_axes(x, x.shape, shape)) is not None:
            return op.Unsqueeze(x, added) if added else x
        if (dropped := _unit_axes(x, shape, x.shape)) is not None:
            return op.Squeeze(x, dropped)
    target = reshape_target(x, shape, original)
    return None if target is None else op.Reshape(x, np.array(target, np.int64))


def can_view(near: TensorHolder, own: Shape, shape: Shape, original: Shape | None) -> bool:
    """Whether `view` will find a node for a value of the shape `own`."""
    by_units = (_unit_axes(near, *pair) is not None for pair in ((own, shape), (shape, own)))
    return any(by_units) or reshape_target(near, shape, original, own) is not None


def _unit_axes(x: TensorHolder, short: Shape, long: Shape) -> list[int] | None:
    """The axes of size 1 that `long` has beyond `short`, if that is all the difference."""
    extra: list[int] = []
    for axis, size in enumerate(long):
        place = axis - len(extra)
        if place == len(short) or not same_size(x, size, short[place]):
            if size != 1:
                return None
            extra.append(axis)
    return extra if len(long) - len(extra) == len(short) else None


def reshape_target(
    x: TensorHolder, shape: Shape, original: Shape | None, own: Shape | None = None
) -> list[int] | None:
    """A constant target for `x`, or for a value of the shape `own` beside it, if there is one.

    -1 has no meaning beside a size of 0, so it is used only where the other sizes cannot be 0, or
    in the place where the original target had it.
    """
    spelt = spell_target(own or x.shape or (), shape, partial(same_size, x))
    numbers = [size for size in spelt if isinstance(size, int)]
    if len(numbers) < len(spelt) or numbers.count(-1) > 1:
        return None
    if -1 not in numbers:
        return numbers
    free = numbers.index(-1)
    others = [size for axis, size in enumerate(shape) if axis != free]
    was_free = original is not None and original[free] == -1 and 0 not in others
    return numbers if was_free or all(lower(size) > 0 for size in others) else None
