"""Quantisation by axis or by block, and to 16 bits, as plain arithmetic."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import DataType
from graphwright._passes.lowering.operands import (
    along,
    cast,
    counting,
    dtype_of,
    is_float,
    rank_of,
    size_of,
)
from graphwright._passes.lowering.registry import lowering


def _spread(node: Node, x: TensorHolder, parameter: TensorHolder) -> TensorHolder:
    """A scale or a zero point, so that it broadcasts with `x`."""
    if not rank_of(parameter):
        return parameter
    axis, block = node.attribute("axis"), node.attribute("block_size")
    if block:
        return op.Gather(parameter, op.Div(counting(x, size_of(x, axis)), block), axis=axis)
    if parameter.shape == (1,):
        return op.Squeeze(parameter, [0])
    return along(parameter, axis, rank_of(x))


@lowering("DequantizeLinear")
def dequantize(node: Node, x: TensorHolder, scale: TensorHolder, zero: Any) -> Any:
    steps = cast(x, np.float32)
    if zero is not None:
        steps = steps - _spread(node, x, cast(zero, np.float32))
    return cast(steps * _spread(node, x, cast(scale, np.float32)), dtype_of(node.output))


@lowering("QuantizeLinear")
def quantize(node: Node, x: Any, scale: Any, zero: Any, *, precision: int) -> Any:
    if (dtype := dtype_of(node.output)).kind not in "iu":
        return None
    own = dtype_of(scale) if is_float(scale) else np.float32
    exact = DataType(precision).numpy if precision else own
    steps = op.Round(cast(cast(x, exact) / _spread(node, x, cast(scale, exact)), np.float32))
    if zero is not None:
        steps = steps + _spread(node, x, cast(zero, np.float32))
    limits = np.iinfo(dtype)
    return cast(op.Clip(steps, int(limits.min), int(limits.max)), dtype)
