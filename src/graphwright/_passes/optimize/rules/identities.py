"""Nodes that hand on their input unchanged."""

from __future__ import annotations

import numpy as np

import graphwright.pattern as p
from graphwright import _ir
from graphwright._dims import equal
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.optimize.progressions import progression
from graphwright._rewrite.queries import array_of, use_count
from graphwright._rewrite.rule import only_where, rewrite


@rewrite(p.Identity("x"))
def remove_identity(x: TensorHolder) -> TensorHolder:
    """An Identity goes, unless a graph output needs it for its name."""
    return x


def keeps_shape(node: _ir.Node) -> bool:
    x, y = node.inputs[0], node.output
    if x is None or x.shape is None or y.shape is None or len(x.shape) != len(y.shape):
        return False
    return all(map(equal, x.dims[::-1], y.dims[::-1]))  # the last sizes are the quickest to tell


@only_where(keeps_shape)
@rewrite(
    p.Reshape("x", ...), p.Expand("x", ...), p.Flatten("x"), p.Squeeze("x", ...), p.Tile("x", ...)
)
def remove_same_shape(x: TensorHolder) -> TensorHolder:
    """A Reshape, Expand, Flatten, Squeeze or Tile that leaves the shape as it is goes."""
    return x


@only_where(keeps_shape)
@rewrite(p.Slice("x", ...))
def remove_whole_slice(x: TensorHolder, root: Node) -> TensorHolder | None:
    """A Slice that keeps every element in its order goes."""
    steps = root.ints("steps", ())
    return x if steps is not None and all(step > 0 for step in steps) else None


@rewrite(p.Pad("x", ...))
def remove_empty_pad(x: TensorHolder, root: Node) -> TensorHolder | None:
    """A Pad that adds and takes nothing goes."""
    pads = root.ints("pads")
    return None if pads is None or any(pads) else x


@only_where(keeps_shape)
@rewrite(p.Gather("x", "indices"))
def remove_whole_gather(x: TensorHolder, indices: TensorHolder) -> TensorHolder | None:
    """A Gather of every index in order goes."""
    if (order := array_of(indices)) is None:
        return x if progression(indices) == (0, (1,)) else None
    return x if np.array_equal(order, np.arange(order.size)) else None


@only_where(lambda node: len(node.outputs) == 1)
@rewrite(p.Split("x", ...), p.Concat("x"), p.Sum("x"), p.Min("x"), p.Max("x"), p.Mean("x"))
def remove_single_part(x: TensorHolder) -> TensorHolder:
    """A Split into one part goes, and so does a Concat, Sum, Min, Max or Mean of one."""
    return x


@rewrite(p.Dropout("x", p.optional("ratio"), p.optional(False)))
def remove_dropout(x: TensorHolder, root: Node) -> TensorHolder | None:
    """A Dropout outside training goes, if nothing reads its mask."""
    return None if any(mask is not None and use_count(mask) for mask in root.outputs[1:]) else x
