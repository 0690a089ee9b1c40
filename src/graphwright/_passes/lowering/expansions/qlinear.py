"""Quantised operators, between DequantizeLinear and QuantizeLinear. A tie may be a step off."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.expansions.microsoft import plus, read_call
from graphwright._passes.lowering.operands import cast, constant, moved
from graphwright._passes.lowering.registry import lowering
from graphwright._passes.lowering.space import call_at
from graphwright._rewrite.queries import same_shape
from graphwright._schemas import MICROSOFT

_UNARY = ("AveragePool", "GlobalAveragePool", "LeakyRelu", "Sigmoid", "Softmax")
_OPERANDS = {"Concat": 0, "Conv": 9, "Mul": 8, "Where": 9} | dict.fromkeys(_UNARY, 5)  # 0 for any


def _real(x: Any, scale: Any, zero: Any, *, axis: int = 0) -> TensorHolder:
    """The scale and the zero point may each be one number, or one for each index of the axis."""
    if zero is not None and not same_shape(scale, zero):
        scale, zero = op.Expand(scale, op.Shape(zero)), op.Expand(zero, op.Shape(scale))
    return op.DequantizeLinear(x, scale, zero, axis=axis)


@lowering(*(f"QLinear{name}" for name in _OPERANDS), domain=MICROSOFT)
@lowering("QLinearConv", "QLinearMatMul")
def between_conversions(node: Node) -> TensorHolder:
    """Each operand is followed by its scale and zero point, and then come those of the result."""
    op_type = node.op_type.removeprefix("QLinear")
    given, settings = read_call(node, _OPERANDS.get(op_type) or len(node.inputs), **node.attributes)
    if settings.get("ceil_mode") and settings.get("count_include_pad"):
        raise Refusal("runtimes disagree on the size of a window that ceil_mode cuts")
    operands = [given.pop(0)] if op_type == "Where" else []
    bias = given.pop() if op_type == "Conv" else None
    *given, scale, zero = [*given[2:], *given[:2]] if op_type == "Concat" else given
    axes = {0: -2, 3: -1} if op_type == "MatMul" else {}
    operands += [_real(*given[i : i + 3], axis=axes.get(i, 0)) for i in range(0, len(given), 3)]
    if bias is not None:
        operands.append(_real(bias, given[1] * given[4], None))
    if is_last := settings.pop("channels_last", 0):
        operands[0] = moved(operands[0], -1, 1)
    is_old = settings.pop("opset", 13) < 13  # a Softmax, whose axis is still the last by default
    settings = {"axis": -1} | settings if is_old else settings
    (y,) = call_at(node._space, 11 if is_old else 19, op_type, operands, settings)
    zero = constant(given[0], 0) if zero is None else zero
    return op.QuantizeLinear(moved(y, 1, -1) if is_last else y, scale, zero)


@lowering("QLinearAdd", domain=MICROSOFT)
def add(node: Node) -> TensorHolder:
    """In steps of the result, as the kernel counts: in a Gelu's erf + 1, every sum is a tie."""
    (a, a_scale, a_zero, b, b_scale, b_zero, scale, zero), _ = read_call(node, 8)
    steps = _real(a, a_scale / scale, a_zero) + _real(b, b_scale / scale, b_zero)
    steps = plus(steps, None if zero is None else cast(zero, np.float32))
    return op.QuantizeLinear(steps, np.float32(1), constant(a, 0))


@lowering("QGemm", domain=MICROSOFT)
def gemm(node: Node) -> TensorHolder:
    (*given, bias, scale, zero), settings = read_call(node, 9, alpha=1.0, transA=0, transB=0)
    a, b = _real(*given[:3]), _real(*given[3:], axis=1 - settings["transB"])
    bias = None if bias is None else cast(bias, np.float32) * (given[1] * given[4])
    y = op.Gemm(a, b, bias, beta=settings["alpha"], **settings)
    return y if scale is None else op.QuantizeLinear(y, scale, zero)
