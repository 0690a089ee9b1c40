"""Operators that left onnx before opset 10 with no schema, and that old models still have."""

from __future__ import annotations

from typing import Any

from onnx import AttributeProto

import graphwright.op as op
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import END, constant, inputs_of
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
def image_scaler(node: Node) -> Any:
    (x,), stated = inputs_of(node, 1), node.attributes
    bias = constant(x, [[[number]] for number in stated["bias"]])
    return x * constant(x, stated.get("scale", 1)) + bias


@lowering("Affine")
def affine(node: Node) -> Any:
    (x,), stated = inputs_of(node, 1), node.attributes
    return x * constant(x, stated.get("alpha", 1)) + constant(x, stated.get("beta", 0))


@lowering("ParametricSoftplus", "ScaledTanh")
def scaled_activation(node: Node) -> Any:
    (x,), stated = inputs_of(node, 1), node.attributes
    activation = op.Tanh if node.op_type == "ScaledTanh" else op.Softplus
    return activation(x * constant(x, stated["beta"])) * constant(x, stated["alpha"])


@lowering("ThresholdedRelu")
def thresholded_relu(node: Node) -> Any:
    (x,) = inputs_of(node, 1)
    return op.Where(x > constant(x, node.attributes.get("alpha", 1)), x, constant(x, 0))


@lowering("DynamicSlice")
def dynamic_slice(node: Node) -> Any:
    return op.Slice(*inputs_of(node, 4))


@lowering("Crop")
def crop(node: Node) -> Any:
    (x,), stated = inputs_of(node, 1), node.attributes
    border, size = stated["border"], stated.get("scale", ())
    if len(border) != 4 or len(size) not in (0, 2):
        raise Refusal("it needs a border of four numbers, and a scale of two or none")
    left, top, right, bottom = border
    ends = [top + size[0], left + size[1]] if size else [-bottom or END, -right or END]
    return op.Slice(x, [top, left], ends, [2, 3])
