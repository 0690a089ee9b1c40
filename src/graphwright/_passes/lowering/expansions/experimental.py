"""Operators that left onnx before opset 10 with no schema, and that old models still have."""

from __future__ import annotations

from typing import Any

from onnx import AttributeProto

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import END, constant
from graphwright._passes.lowering.registry import lowering
from graphwright._schemas import AttributeSpec, Formal, Signature

_FLOAT, _INTS = AttributeSpec(AttributeProto.FLOAT), AttributeSpec(AttributeProto.INTS)
_NEEDED = AttributeSpec(AttributeProto.FLOAT, required=True)
_X = (Formal("input", "T", frozenset(["tensor(float16)", "tensor(float)", "tensor(double)"])),)


def _unary(op_type: str, **attributes: AttributeSpec) -> Signature:
    return Signature("", op_type, 1, _X, (Formal("output"),), attributes, min_inputs=1)


_SLICED = (*map(Formal, ("data", "starts", "ends")), Formal("axes", optional=True))
EXPERIMENTAL = {
    signature.op_type: signature
    for signature in (
        _unary("Affine", alpha=_FLOAT, beta=_FLOAT),
        _unary("Crop", border=AttributeSpec(AttributeProto.INTS, required=True), scale=_INTS),
        _unary("ImageScaler", bias=AttributeSpec(AttributeProto.FLOATS, True), scale=_FLOAT),
        _unary("ParametricSoftplus", alpha=_NEEDED, beta=_NEEDED),
        _unary("ScaledTanh", alpha=_NEEDED, beta=_NEEDED),
        _unary("ThresholdedRelu", alpha=_FLOAT),
        Signature("", "DynamicSlice", 1, _SLICED, (Formal("output"),), {}, min_inputs=3),
    )
}


@lowering("ImageScaler")
def image_scaler(x: TensorHolder, *, bias: tuple[float, ...], scale: float = 1) -> Any:
    return x * constant(x, scale) + constant(x, [[[number]] for number in bias])


@lowering("Affine")
def affine(x: TensorHolder, *, alpha: float = 1, beta: float = 0) -> Any:
    return x * constant(x, alpha) + constant(x, beta)


@lowering("ParametricSoftplus", "ScaledTanh")
def scaled_activation(node: Node, x: TensorHolder, *, alpha: float, beta: float) -> Any:
    activation = op.Tanh if node.op_type == "ScaledTanh" else op.Softplus
    return activation(x * constant(x, beta)) * constant(x, alpha)


@lowering("ThresholdedRelu")
def thresholded_relu(x: TensorHolder, *, alpha: float = 1) -> Any:
    return op.Where(x > constant(x, alpha), x, constant(x, 0))


@lowering("DynamicSlice")
def dynamic_slice(*operands: TensorHolder) -> Any:
    return op.Slice(*operands)


@lowering("Crop")
def crop(x: TensorHolder, *, border: tuple[int, ...], scale: tuple[int, ...] = ()) -> Any:
    if len(border) != 4 or len(scale) not in (0, 2):
        raise Refusal("it needs a border of four numbers, and a scale of two or none")
    left, top, right, bottom = border
    ends = [top + scale[0], left + scale[1]] if scale else [-bottom or END, -right or END]
    return op.Slice(x, [top, left], ends, [2, 3])
