"""Operators on the bits of integers, as arithmetic in int64."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import Array
from graphwright._passes.lowering.operands import END, cast, constant, dtype_of
from graphwright._passes.lowering.registry import lowering


def _powers(count: int) -> Array:
    return np.left_shift(np.ones(count, np.int64), np.arange(count))


@lowering("BitwiseNot")
def bitwise_not(x: TensorHolder) -> Any:
    return constant(x, -1) - x


@lowering("BitwiseAnd", "BitwiseOr", "BitwiseXor")
def bitwise(node: Node, *operands: TensorHolder) -> Any:
    dtype = dtype_of(node.output)
    a, b = (cast(x, np.int64) for x in operands)
    weights = _powers(8 * dtype.itemsize)  # the 64th is negative, as that bit's weight is
    both = op.MatMul(_bits(a, weights) * _bits(b, weights), weights[:, None])
    both = op.Squeeze(both, [-1])
    if node.op_type == "BitwiseAnd":
        return cast(both, dtype)
    either = a - both + b
    return cast(either if node.op_type == "BitwiseOr" else either - both, dtype)


def _bits(x: TensorHolder, weights: Array) -> TensorHolder:
    """On a new last axis."""
    column = op.Unsqueeze(x, [-1])
    sign = cast(column < 0, np.int64)
    low = op.Mod(op.Div(column - sign * np.int64(-END - 1), weights[:63]), 2)
    return low if len(weights) < 64 else op.Concat(low, sign, axis=-1)


@lowering("BitShift")
def shift(node: Node, *operands: TensorHolder, direction: str) -> Any:
    dtype = dtype_of(node.output)
    if dtype == np.uint64:
        return None
    x, count = (cast(each, np.int64) for each in operands)
    bits = 8 * dtype.itemsize
    count = op.Where((count < 0) | (count > bits), bits, count)
    if direction == "LEFT":
        return cast(x * op.Gather(np.append(_powers(bits), 0), count), dtype)
    # A negative number's complement is shifted, so that dividing rounds the right way.
    divisors = np.append(_powers(bits), 1)
    divisors[63:] = 1
    kept = op.Div(op.Where(x < 0, -1 - x, x), op.Gather(divisors, count))
    kept = kept * cast(count < min(bits, 63), np.int64)
    return cast(op.Where(x < 0, -1 - kept, kept), dtype)


@lowering("BitCast")
def cast_between_integers(node: Node, x: TensorHolder) -> Any:
    dtype = dtype_of(node.output)
    is_plain = dtype_of(x) == dtype or (dtype_of(x).kind in "iub" and dtype.kind in "iu")
    return cast(x, dtype) if is_plain else None
