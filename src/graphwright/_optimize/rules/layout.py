"""Chains of operators that only rearrange axes."""

from __future__ import annotations

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._optimize.matched import MatchedNode
from graphwright._optimize.rule import rewrite


def permutation(transpose: MatchedNode) -> list[int] | None:
    """A Transpose's `perm`, also where it is left to the default."""
    perm, rank = transpose.attribute("perm"), transpose.output.rank
    if perm is None:
        return None if rank is None else list(reversed(range(rank)))
    return list(perm)


@rewrite(p.Transpose(p.Transpose("x").named("inner").shared()))
def merge_transposes(x: TensorHolder, inner: MatchedNode, root: MatchedNode) -> TensorHolder | None:
    """Two permutations in a row are one permutation, or none."""
    first, second = permutation(inner), permutation(root)
    if first is None or second is None:
        return None
    perm = [first[axis] for axis in second]
    return x if perm == sorted(perm) else op.Transpose(x, perm=perm)
