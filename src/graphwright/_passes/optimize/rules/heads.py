"""Attention and RotaryEmbedding on operands whose last axis holds all the heads."""

from __future__ import annotations

from collections.abc import Callable

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.optimize.floats import unfit_for_fusion
from graphwright._passes.optimize.views import permutation, view
from graphwright._rewrite.queries import operand, producer, rebuilt, sizes, use_count
from graphwright._rewrite.rule import Declined, rewrite

_SWAP = [0, 2, 1, 3]  # between [batch, length, heads, width] and [batch, heads, length, width]
_UNSTACK = [2, 0, 3, 1, 4]  # of [batch, length, 3, heads, width], from one projection for all three
_ATTENTION = p.Attention("q", "k", "v", ...).named("attention")


@rewrite(p.Transpose(_ATTENTION, perm=_SWAP), p.Reshape(_ATTENTION, ...), since=23)
def pack_attention_heads(
    q: TensorHolder, k: TensorHolder, v: TensorHolder, attention: Node, root: Node
) -> dict[TensorHolder, TensorHolder] | Declined | None:
    """Attention and RotaryEmbedding split and join the heads by themselves."""
    shape, wanted = attention.output.shape, root.output.shape
    if shape is None or wanted is None or len(shape) != 4:
        return None
    if root.op_type == "Reshape" and shape[2] != 1:  # one query needs no Transpose
        return None
    if unfit := unfit_for_fusion(q, *attention.inputs[3:4]):
        return unfit
    packers = [packer for x in (q, k, v) if (packer := _packer(x)) is not None]
    if len(packers) < 3:
        return Declined("its heads are not split off a last axis of known size")
    y, *caches = attention.copy_with(
        [*(pack() for pack in packers), *attention.inputs[3:]],
        q_num_heads=shape[1],
        kv_num_heads=k.shape[1],
    )
    if (joined := view(y, wanted, sizes(operand(root, 1)) if root.inputs[1:] else None)) is None:
        return None
    old = [x for x in attention.outputs[1:] if x is not None]
    return {root.output: joined, **dict(zip(old, caches, strict=True))}


def _packer(x: TensorHolder) -> Callable[[], TensorHolder] | None:
    """What makes [batch, length, heads * width] of it, if that moves no element."""
    if x.shape is None or len(x.shape) != 4:
        return None
    _, heads, length, width = x.shape
    if not isinstance(heads, int) or not isinstance(width, int) or not (hidden := heads * width):
        return None
    node = producer(x)
    if node is not None and node.op_type == "RotaryEmbedding" and use_count(x) == 1:
        inner = _packer(operand(node, 0))
        return inner and (lambda: rebuilt(node, [inner(), *node.inputs[1:]], num_heads=heads))
    if node is not None and node.op_type == "Transpose" and permutation(node) == _SWAP:
        return lambda: op.Reshape(operand(node, 0), [0, 0, hidden])
    if node is not None and (found := _unstacked(node)) is not None:
        stack, place, count = found
        bounds = [place * hidden], [(place + 1) * hidden]
        return lambda: op.Slice(op.Reshape(stack, [0, 0, count * hidden]), *bounds, [2])
    if heads == 1:
        return lambda: op.Squeeze(x, [1])
    return (lambda: op.Reshape(x, [0, 1, hidden])) if length == 1 else None


def _unstacked(node: Node) -> tuple[TensorHolder, int, int] | None:
    """The stack from which the node takes queries, keys or values, their place, and the count."""
    if node.op_type == "Gather" and not node.attribute("axis") and operand(node, 1).rank == 0:
        turned, places = operand(node, 0), node.ints("indices")
    elif node.op_type == "Squeeze" and node.ints("axes") == (0,):
        split = producer(part := operand(node, 0), "Split")
        if split is None or split.attribute("axis"):
            return None
        if any(x is None or not x.shape or x.shape[0] != 1 for x in split.outputs):
            return None
        turned, places = operand(split, 0), (split._node.outputs.index(part._value),)
    else:
        return None
    transpose = producer(turned, "Transpose")
    if not places or transpose is None or permutation(transpose) != _UNSTACK or not turned.shape:
        return None
    count = turned.shape[0]
    return (operand(transpose, 0), places[0] % count, count) if isinstance(count, int) else None
