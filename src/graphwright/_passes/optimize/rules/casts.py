"""Casts that are not needed."""

from __future__ import annotations

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._rewrite.rule import rewrite

_PLAIN = frozenset(np.dtype(code) for code in "?bhiqBHIQefd")


@rewrite(p.Cast("x"), p.CastLike("x", ...))
def remove_same_cast(x: TensorHolder, root: Node) -> TensorHolder | None:
    """A cast to the type that a value already has goes."""
    # The float8 types saturate, which changes an infinity even within one type.
    if x.dtype is None or root.output.dtype is None or x.dtype.name.startswith("float8"):
        return None
    return x if x.dtype == root.output.dtype else None


@rewrite(p.CastLike("x", "like"))
def cast_like_known_type(x: TensorHolder, like: TensorHolder, root: Node) -> TensorHolder | None:
    """A CastLike to a known type is a Cast, which no longer keeps the other value alive."""
    return None if like.dtype is None else op.Cast(x, to=like.dtype, **root.attributes)


@rewrite(p.Cast(p.Cast("x").named("inner").shared()))
def merge_casts(x: TensorHolder, inner: Node, root: Node) -> TensorHolder | None:
    """Two Casts are one, or none, if the first loses nothing."""
    first, middle, last = x.dtype, inner.output.dtype, root.output.dtype
    if first not in _PLAIN or middle not in _PLAIN or last not in _PLAIN:
        return None
    assert first is not None and middle is not None and last is not None
    if not np.can_cast(first, middle, "safe"):
        return None
    through_float = first.kind in "iu" and middle.kind == "f"
    if through_float and first.itemsize == 8:  # NumPy calls this safe, but it rounds
        return None
    if first == last:
        return x
    # An integer wraps where the same number as a float would be undefined.
    return None if through_float and last.kind in "iu" else op.Cast(x, to=last)
