"""Nodes that hand on their input unchanged."""

from __future__ import annotations

import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._optimize.matched import MatchedNode
from graphwright._optimize.queries import same_shape
from graphwright._optimize.rule import rewrite


@rewrite(p.Identity("x"))
def remove_identity(x: TensorHolder) -> TensorHolder:
    """An Identity goes, unless a graph output needs it for its name."""
    return x


@rewrite(
    p.Reshape("x", ...), p.Expand("x", ...), p.Flatten("x"), p.Squeeze("x", ...), p.Tile("x", ...)
)
def remove_same_shape(x: TensorHolder, root: MatchedNode) -> TensorHolder | None:
    """A Reshape, Expand, Flatten, Squeeze or Tile that leaves the shape as it is goes."""
    return x if same_shape(x, root.output) else None


@rewrite(p.Cast("x"), p.CastLike("x", ...))
def remove_same_cast(x: TensorHolder, root: MatchedNode) -> TensorHolder | None:
    """A cast to the type that a value already has goes."""
    # The small float types saturate, which changes an infinity even within one type.
    is_exact = x.dtype is not None and not x.dtype.name.startswith("float8")
    return (
        x if is_exact and root.output.dtype is not None and x.dtype == root.output.dtype else None
    )
