"""Chains of operators that only rearrange axes."""

from __future__ import annotations

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import as_symbol, lower
from graphwright._dims.facts import raised
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._inference.descriptions import Trait, operators_with
from graphwright._passes.optimize.rules.identities import keeps_shape
from graphwright._passes.optimize.views import permutation, view
from graphwright._rewrite.queries import operand, rebuilt, same_shape, shape_of, sizes
from graphwright._rewrite.rule import only_where, rewrite

_VIEWS = (*operators_with(Trait.VIEW, but=Trait.ELEMENTWISE), "Transpose")


@rewrite(p.Transpose(p.Transpose("x").named("inner").shared()))
def merge_transposes(x: TensorHolder, inner: Node, root: Node) -> TensorHolder | None:
    """Two permutations in a row are one permutation, or none."""
    first = permutation(inner)
    perm = [first[axis] for axis in permutation(root)]
    return x if perm == sorted(perm) else op.Transpose(x, perm=perm)


@only_where(lambda node: keeps_shape(node) or node.output.shape is None)
@rewrite(p.Transpose("x"))
def remove_idle_transpose(x: TensorHolder, root: Node) -> TensorHolder | None:
    """A Transpose that moves no element and no size goes."""
    perm = permutation(root)
    return x if perm == sorted(perm) or _keeps_order(root) else None


def _keeps_order(node: Node) -> bool:
    """Whether a view leaves the elements in their order: a Transpose may move only unit axes."""
    if node.op_type != "Transpose":
        return True
    shape = shape_of(operand(node, 0))
    moved = [axis for axis in permutation(node) if shape[axis] != 1]
    return moved == sorted(moved)


_INNER_VIEW = p.any_of(*(p.node(name, "x", ...).named("inner").shared() for name in _VIEWS))


@rewrite(*(p.node(name, _INNER_VIEW, ...) for name in _VIEWS))
def merge_views(x: TensorHolder, inner: Node, root: Node) -> TensorHolder | None:
    """Two changes of shape in a row are one, or none."""
    if not _keeps_order(inner) or not _keeps_order(root):
        return None
    target = sizes(operand(root, 1)) if root.op_type == "Reshape" else None
    merged = view(x, shape_of(root.output), target)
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
