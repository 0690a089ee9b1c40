"""Rewrites for forms that a runtime mishandles though it has their operators."""

from __future__ import annotations

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import lower, symbols_of
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.lowering.operands import inputs_of, product, size_of, sliced, vector
from graphwright._rewrite import rewrite


@rewrite(p.Mul("x", p.Mul(0.5, p.Add(p.Erf(), 1).named("gate").shared())))
def halve_gelu_last(x: TensorHolder, gate: Node) -> TensorHolder:
    """x * (0.5 * (erf + 1)), as PyTorch's dynamo exporter writes a Gelu, is halved last."""
    return x * gate.output * 0.5


@rewrite(p.Reshape("x", "shape"), since=10)
def spell_out_reshape(x: TensorHolder, shape: TensorHolder, root: Node) -> TensorHolder | None:
    """A -1 in front of sizes that stay, one with several symbols, becomes what it stands for."""
    given, old = shape._value.content, x.shape
    if not given or given[0] != -1 or old is None or len(given) > len(old):
        return None
    merged = len(old) - len(given) + 1
    if given[1:] != old[merged:] or all(len(symbols_of(size)) < 2 for size in old[merged:]):
        return None
    may_be_zero = any(lower(size) < 1 for size in old[1:merged])  # which would copy the first size
    if may_be_zero and root.opset < 14:
        return None
    first = product([size_of(x, axis) for axis in range(merged)])
    spelled = vector(x, [first, sliced(shape, 0, 1, len(given))])
    return root.copy_with([x, spelled], **({"allowzero": 1} if may_be_zero else {}))[0]


@rewrite(p.Mul("x", "size"), since=9)
def hide_size_factor(x: TensorHolder, size: TensorHolder) -> TensorHolder | None:
    """A size that multiplies a tensor passes through uint64, so that it is no longer a symbol."""
    content, source = size._value.content, size.producer
    if size.dtype != np.int64 or x._value.content is not None or not content or len(content) > 1:
        return None
    if isinstance(content[0], int | float) or lower(content[0]) < 0 or source is None:
        return None
    if source.op_type == "Cast" and inputs_of(source, 1)[0].dtype != np.int64:
        return None
    return x * op.Cast(op.Cast(size, to=np.uint64), to=np.int64)


@rewrite(p.Resize("x", ...), since=11)
def shield_resize(x: TensorHolder, root: Node) -> TensorHolder | None:
    """Two Reshapes keep a runtime from moving a Transpose past a cubic Resize."""
    if root.attribute("mode") != "cubic" or x.producer is None or x.producer.op_type == "Reshape":
        return None
    same = op.Reshape(op.Reshape(x, [-1]), op.Shape(x))  # one alone would be seen to be idle
    return root.copy_with([same, *root.inputs[1:]])[0]
