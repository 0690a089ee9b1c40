"""Rewrites for forms that a runtime mishandles though it has their operators."""

from __future__ import annotations

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import symbols_of
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.lowering.operands import product, size_of, sliced, vector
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
    first = product([size_of(x, axis) for axis in range(merged)])
    return root.copy_with([x, vector(x, [first, sliced(shape, 0, 1, len(given))])])[0]


@rewrite(p.Resize("x", ...), since=11)
def shield_resize(x: TensorHolder, root: Node) -> TensorHolder | None:
    """Two Reshapes keep a runtime from moving a Transpose past a cubic Resize."""
    if root.attribute("mode") != "cubic" or x.producer is None or x.producer.op_type == "Reshape":
        return None
    same = op.Reshape(op.Reshape(x, [-1]), op.Shape(x))  # one alone would be seen to be idle
    return root.copy_with([same, *root.inputs[1:]])[0]
