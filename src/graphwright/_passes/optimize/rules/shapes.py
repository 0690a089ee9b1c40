"""The shape arithmetic that exporters emit, replaced by what inference already knows."""

from __future__ import annotations

from itertools import groupby

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import Array
from graphwright._passes.optimize.views import reshape_target, view
from graphwright._rewrite.queries import (
    is_constant,
    operand,
    producer,
    same_size,
    sizes,
    use_count,
)
from graphwright._rewrite.rule import Declined, rewrite


@rewrite(p.Reshape("x", "target"))
def constant_reshape_target(
    x: TensorHolder, target: TensorHolder, root: Node
) -> TensorHolder | Declined | None:
    """A computed Reshape target becomes a constant, with 0 and -1 for the dynamic sizes."""
    shape = root.output.shape
    if is_constant(target) or shape is None:
        return None
    spelt = reshape_target(x, shape, sizes(target))
    result = view(x, shape) if spelt is None else op.Reshape(x, np.array(spelt, np.int64))
    if result is None:
        return Declined("0 and -1 cannot spell the target for every size, empty ones included")
    return result


@rewrite(p.Expand("x", "target"))
def constant_expand_target(
    x: TensorHolder, target: TensorHolder, root: Node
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


@rewrite(p.Gather(p.Shape("x"), ...), p.Slice(p.Shape("x"), ...), since=15)
def ranged_shape(x: TensorHolder, root: Node) -> TensorHolder | None:
    """Neighbouring sizes picked from a Shape are a Shape with a start and an end."""
    wanted = sizes(root.output)
    if not wanted or x.shape is None or root.output.rank != 1:
        return None
    for start in range(len(x.shape) - len(wanted) + 1):
        if all(same_size(x, a, b) for a, b in zip(wanted, x.shape[start:], strict=False)):
            return op.Shape(x, start=start, end=start + len(wanted))
    return None


@rewrite(p.Unsqueeze(p.Gather("x", p.const("index")).named("gather").shared(), ...))
def gather_with_axis(
    x: TensorHolder, index: Array, gather: Node, root: Node
) -> TensorHolder | None:
    """A Gather of one index whose axis is put back is a Gather of a list of one."""
    axes = root.ints("axes")
    if index.ndim or x.rank is None or axes is None or len(axes) != 1:
        return None
    axis = gather.attribute("axis") % x.rank
    if axes[0] % x.rank != axis or (use_count(gather.output) > 1 and x.rank > 1):
        return None
    return op.Gather(x, index.reshape(1), axis=axis)


_SHUFFLES = ("Reshape", "Transpose", "Slice", "Gather", "Where", "Cast")
_LONGEST_SHUFFLE = 6


@rewrite(*map(p.node, _SHUFFLES))
def concat_sizes_directly(root: Node) -> TensorHolder | None:
    """Sizes that are joined and then shuffled, as for a Pad, are joined in their final order."""
    wanted = sizes(root.output) if root.output.rank == 1 else None
    if not wanted or root.output.dtype != np.int64:
        return None
    source: Node | None = root
    for _ in range(_LONGEST_SHUFFLE):
        if source is not None and source.op_type in _SHUFFLES:
            source = producer(operand(source, 2 if source.op_type == "Where" else 0))
    if source is None or source.op_type != "Concat" or source.output.dtype != np.int64:
        return None
    at_hand = {sizes(part): part for part in source.inputs if part is not None and part.rank == 1}
    parts: list[TensorHolder | Array] = []
    for is_number, run in groupby(wanted, lambda size: isinstance(size, int)):
        needed = [(size,) for size in run]
        if is_number:
            parts.append(np.array(needed, np.int64).ravel())
        elif all(size in at_hand for size in needed):
            parts += [at_hand[size] for size in needed]
        else:
            return None
    return op.Concat(*parts, axis=0) if any(isinstance(x, TensorHolder) for x in parts) else None
