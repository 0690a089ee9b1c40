"""Rotary position embeddings, as the standard operator."""

from __future__ import annotations

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import Size
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.optimize.floats import unfit_for_fusion
from graphwright._rewrite.queries import (
    array_of,
    operand,
    producer,
    same_shape,
    same_value,
    scalar,
    shared,
)
from graphwright._rewrite.rule import Declined, rewrite

# These keep the last axis as it is, element by element.
_POINTWISE = ("Cos", "Sin", "Cast", "Neg", "Identity")
_DEEPEST_TRACE = 8


@rewrite(
    p.Add(p.Mul("x", "cos"), p.Mul(p.Concat(p.Neg("second"), "first").named("turned"), "sin")),
    since=23,
)
def fuse_rotary_embedding(
    x: TensorHolder,
    cos: TensorHolder,
    sin: TensorHolder,
    first: TensorHolder,
    second: TensorHolder,
    turned: Node,
    root: Node,
) -> TensorHolder | Declined | None:
    """`x * cos + rotate_half(x) * sin` is a RotaryEmbedding."""
    if x.shape is None or len(x.shape) != 4:
        return None
    batch, heads, length, width = x.shape
    if not isinstance(width, int) or not isinstance(heads, int) or not same_shape(x, root.output):
        return Declined("the heads have no fixed number and size, or the angles widen them")
    if turned.attribute("axis") % 4 != 3 or not _are_halves(x, first, second):
        return None
    for table in (cos, sin):
        shape = (1, 1, 1, 1, *(table.shape or ()))[-4:]
        if shape[1] != 1 or shape[3] != width or not _repeats_its_half(table, width):
            return Declined("the angles may differ between the heads or the halves")
    tables = (shared(_half_table, table, batch, length, width // 2) for table in (cos, sin))
    return unfit_for_fusion(x) or op.RotaryEmbedding(x, *tables)


def _are_halves(x: TensorHolder, first: TensorHolder, second: TensorHolder) -> bool:
    split = producer(first, "Split")
    if split is None or not same_value(operand(split, 0), x) or split.attribute("axis") % 4 != 3:
        return False
    parts = split.outputs
    is_pair = len(parts) == 2 and all(map(same_value, parts, (first, second)))
    return is_pair and same_shape(first, second)


def _repeats_its_half(table: TensorHolder, width: int) -> bool:
    """Whether the two halves of the last axis provably hold the same numbers."""
    for _ in range(_DEEPEST_TRACE):
        if not table.shape or table.shape[-1] != width:
            return False
        if (array := array_of(table)) is not None:
            return np.array_equal(array[..., : width // 2], array[..., width // 2 :])
        node = producer(table)
        if node is None or not node.inputs:
            return False
        source, last = operand(node, 0), len(table.shape) - 1
        if node.op_type == "Concat" and node.attribute("axis") % (last + 1) == last:
            return len(node.inputs) == 2 and same_value(source, operand(node, 1))
        if not _keeps_last_axis(node, source):
            return False
        table = source
    return False


def _keeps_last_axis(node: Node, source: TensorHolder) -> bool:
    rank = source.rank or 1
    match node.op_type:
        case "Mul":
            return scalar(operand(node, 1), source) is not None
        case "Gather":
            return bool(node.attribute("axis") % rank != rank - 1)
        case "Slice":
            axes = node.ints("axes")
            return axes is not None and all(axis % rank != rank - 1 for axis in axes)
    return node.op_type in (*_POINTWISE, "Unsqueeze", "Squeeze", "Reshape", "Expand")


def _half_table(table: TensorHolder, batch: Size, length: Size, half: int) -> TensorHolder:
    """As the operator takes it: [batch, length, half]."""
    table = op.Slice(table, [0], [half], [-1])
    if table.rank == 4:
        table = op.Squeeze(table, [1])
    return op.Expand(table, [batch, length, half])
