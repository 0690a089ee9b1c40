"""The shape arithmetic that exporters emit, replaced by what inference already knows."""

from __future__ import annotations

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import Size, lower
from graphwright._eager import TensorHolder
from graphwright._optimize.matched import MatchedNode
from graphwright._optimize.queries import is_constant, same_size, sizes
from graphwright._optimize.rule import Declined, rewrite


@rewrite(p.Reshape("x", "target"))
def constant_reshape_target(
    x: TensorHolder, target: TensorHolder, root: MatchedNode
) -> TensorHolder | Declined | None:
    """A computed Reshape target becomes a constant, with 0 and -1 for the dynamic sizes."""
    shape = root.output.shape
    if is_constant(target) or shape is None:
        return None
    spelt = reshape_target(x, shape, sizes(target) if not root.attribute("allowzero") else None)
    if spelt is None:
        return Declined("0 and -1 cannot spell the target for every size, empty ones included")
    return op.Reshape(x, np.array(spelt, np.int64))


def reshape_target(
    x: TensorHolder, shape: tuple[Size, ...], original: tuple[Size, ...] | None = None
) -> list[int] | None:
    """A constant target that gives `x` this shape whatever the sizes are, if there is one.

    -1 has no meaning beside a size of 0, so it is used only where the other sizes cannot be 0, or
    in the place where the `original` target had it.
    """
    spelt = []
    for axis, size in enumerate(shape):
        if isinstance(size, int) and size > 0:
            spelt.append(size)
        else:
            is_copy = x.shape is not None and axis < len(x.shape)
            spelt.append(0 if is_copy and x.shape and same_size(x, size, x.shape[axis]) else -1)
    if -1 not in spelt:
        return spelt
    free = spelt.index(-1)
    if spelt.count(-1) > 1:
        return None
    others = [size for axis, size in enumerate(shape) if axis != free]
    was_free = original is not None and original[free] == -1
    return spelt if was_free or all(lower(size) > 0 for size in others) else None


@rewrite(p.Expand("x", "target"))
def constant_expand_target(
    x: TensorHolder, target: TensorHolder, root: MatchedNode
) -> TensorHolder | None:
    """A computed Expand target becomes a constant, with 1 for the sizes that stay."""
    shape = root.output.shape
    if is_constant(target) or shape is None or x.shape is None:
        return None
    padded = (1,) * (len(shape) - len(x.shape)) + x.shape
    spelt = [1 if same_size(x, a, b) else b for a, b in zip(padded, shape, strict=True)]
    if not all(isinstance(size, int) for size in spelt):
        return None
    return op.Expand(x, np.array(spelt, np.int64))
