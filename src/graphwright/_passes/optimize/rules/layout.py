"""Chains of operators that only rearrange axes."""

from __future__ import annotations

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import as_symbol, lower
from graphwright._dims.facts import raised
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._inference.rules.elementwise import BROADCASTING
from graphwright._passes.optimize.views import view
from graphwright._rewrite.queries import (
    broadcasts_to,
    operand,
    producer,
    rebuilt,
    same_shape,
    sizes,
)
from graphwright._rewrite.rule import rewrite

_VIEWS = ("Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose")


def permutation(transpose: Node) -> list[int] | None:
    """A Transpose's `perm`, also where it is left to the default."""
    perm, rank = transpose.attribute("perm"), transpose.output.rank
    if perm is None:
        return None if rank is None else list(reversed(range(rank)))
    return list(perm)


@rewrite(p.Transpose(p.Transpose("x").named("inner").shared()))
def merge_transposes(x: TensorHolder, inner: Node, root: Node) -> TensorHolder | None:
    """Two permutations in a row are one permutation, or none."""
    first, second = permutation(inner), permutation(root)
    if first is None or second is None:
        return None
    perm = [first[axis] for axis in second]
    return x if perm == sorted(perm) else op.Transpose(x, perm=perm)


@rewrite(p.Transpose("x"))
def remove_idle_transpose(x: TensorHolder, root: Node) -> TensorHolder | None:
    """A Transpose that moves no element and no size goes."""
    perm = permutation(root)
    is_idle = perm is not None and perm == sorted(perm)
    return x if is_idle or (_keeps_order(root) and same_shape(x, root.output)) else None


def _keeps_order(node: Node) -> bool:
    """Whether a view leaves the elements in their order: a Transpose may move only unit axes."""
    if node.op_type != "Transpose":
        return True
    perm, shape = permutation(node), operand(node, 0).shape
    if perm is None or shape is None:
        return False
    moved = [axis for axis in perm if shape[axis] != 1]
    return moved == sorted(moved)


_INNER_VIEW = p.any_of(*(p.node(name, "x", ...).named("inner").shared() for name in _VIEWS))


@rewrite(*(p.node(name, _INNER_VIEW, ...) for name in _VIEWS))
def merge_views(x: TensorHolder, inner: Node, root: Node) -> TensorHolder | None:
    """Two changes of shape in a row are one, or none."""
    shape = root.output.shape
    if shape is None or not _keeps_order(inner) or not _keeps_order(root):
        return None
    target = sizes(operand(root, 1)) if root.op_type == "Reshape" else None
    merged = view(x, shape, target)
    if merged is not None or target is None:
        return merged
    # A 0 would now copy a size of x, not of the value in between.
    is_safe = root.attribute("allowzero") or all(size == -1 or lower(size) > 0 for size in target)
    return rebuilt(root, [x, operand(root, 1)]) if is_safe else None


@rewrite(p.Reshape(p.Transpose(p.Reshape("x", ...).named("inner")).named("swap"), ...))
def transpose_without_reshapes(
    x: TensorHolder, inner: Node, swap: Node, root: Node
) -> TensorHolder | None:
    """The leading axes need not be merged and parted again to swap the last two."""
    shape, merged = x.shape or (), inner.output.shape or ()
    if min(len(shape), len(merged)) < 2 or permutation(swap) != _last_two_swapped(len(merged)):
        return None
    # The shape in between matters only where x has elements.
    floors = {symbol: 1 for size in shape if (symbol := as_symbol(size)) is not None}
    if any(raised(shape[axis], floors) != raised(merged[axis], floors) for axis in (-2, -1)):
        return None
    swapped = op.Transpose(x, perm=_last_two_swapped(len(shape)))
    return swapped if same_shape(swapped, root.output) else None


def _last_two_swapped(rank: int) -> list[int]:
    return [*range(rank - 2), rank - 1, rank - 2]


@rewrite(p.Expand(p.Expand("x", ...).shared(), "target"))
def merge_expands(x: TensorHolder, target: TensorHolder, root: Node) -> TensorHolder | None:
    """An Expand is left out where the next one reaches the same shape without it."""
    if sizes(target) is None:
        return None
    merged = op.Expand(x, target)
    return merged if same_shape(merged, root.output) else None


@rewrite(*(p.node(name) for name in BROADCASTING), since=8)
def broadcast_without_expand(root: Node) -> TensorHolder | None:
    """An operator that broadcasts anyway needs no Expand before it."""
    inputs = [x for x in root.inputs if x is not None]
    for slot, x in enumerate(inputs):
        if (expand := producer(x, "Expand")) is not None:
            fewer = [*inputs[:slot], operand(expand, 0), *inputs[slot + 1 :]]
            if broadcasts_to(root.output, *fewer):
                return rebuilt(root, fewer)
    return None
