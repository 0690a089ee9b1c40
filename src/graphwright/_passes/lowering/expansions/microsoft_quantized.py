"""onnxruntime's quantised products, in standard operators. The weights stay as they are stored."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.expansions.microsoft import plus, read_call
from graphwright._passes.lowering.operands import cast, constant, dtype_of, sliced
from graphwright._passes.lowering.registry import lowering
from graphwright._schemas import MICROSOFT


def _scaled_product(*operands: Any) -> TensorHolder:
    a, b, a_scale, b_scale, a_zero, b_zero, bias = operands
    product = cast(op.MatMulInteger(a, b, a_zero, b_zero), dtype_of(b_scale))
    return plus(product * (a_scale * b_scale), bias)


@lowering("MatMulIntegerToFloat", domain=MICROSOFT)
def integer_matmul(node: Node) -> TensorHolder:
    return _scaled_product(*read_call(node, 7)[0])


@lowering("DynamicQuantizeMatMul", domain=MICROSOFT)
def dynamic_matmul(node: Node) -> TensorHolder:
    (x, b, b_scale, b_zero, bias), _ = read_call(node, 5)
    a, a_scale, a_zero = op.DynamicQuantizeLinear(x)
    return _scaled_product(a, b, a_scale, b_scale, a_zero, b_zero, bias)


@lowering("QuantizeLinear", "DequantizeLinear", domain=MICROSOFT)
def same_as_standard(node: Node) -> TensorHolder:
    operands, settings = read_call(node, 3, axis=1)
    result: TensorHolder = getattr(op, node.op_type)(*operands, **settings)
    return result


@lowering("MatMulNBits", domain=MICROSOFT)
def packed_matmul(node: Node) -> TensorHolder:
    """Unpacks the weights at run time, or when the runtime folds constants."""
    (x, packed, scales, zeros, groups, bias), settings = read_call(
        node, 6, {"weight_prepacked": 0}, K=0, N=0, bits=4, block_size=0, accuracy_level=0
    )
    inner, columns, bits, block = (settings[name] for name in ("K", "N", "bits", "block_size"))
    if groups is not None or bits not in (2, 4, 8) or block < 1:
        raise Refusal("only plain blocks of 2, 4 or 8 bits are covered")
    blocks = -(-inner // block)
    weights = op.Reshape(_unpacked(packed, bits, x), [columns, blocks, block])
    if zeros is None:
        zeros = constant(x, 1 << bits - 1)
    else:
        zeros = _unpacked(zeros, bits, x) if dtype_of(zeros) == np.uint8 else zeros
        zeros = sliced(op.Reshape(zeros, [columns, -1, 1]), 1, 0, blocks)
    weights = (weights - zeros) * op.Reshape(scales, [columns, blocks, 1])
    weights = sliced(op.Reshape(weights, [columns, blocks * block]), 1, 0, inner)
    return plus(op.MatMul(x, op.Transpose(weights, perm=[1, 0])), bias)


def _unpacked(packed: TensorHolder, bits: int, like: TensorHolder) -> TensorHolder:
    """Each byte's numbers, lowest bits first. Every float type holds these steps exactly."""
    x = cast(op.Reshape(packed, [-1, 1]), dtype_of(like))
    if bits == 8:
        return x
    shifted = op.Floor(x * constant(x, 0.5 ** np.arange(0, 8, bits)))
    return shifted - op.Floor(shifted * 0.5**bits) * (1 << bits)
