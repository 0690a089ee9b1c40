"""Operators that left onnx before opset 10 with no schema, and that old models still have."""

from __future__ import annotations

from typing import Any

import graphwright.op as op
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import END, constant, inputs_of
from graphwright._passes.lowering.registry import lowering


def _stated(node: Node, name: str, default: Any = None) -> Any:
    if (setting := node.attributes.get(name, default)) is None:
        raise Refusal(f"it has no {name}")
    return setting


@lowering("ImageScaler")
def image_scaler(node: Node) -> Any:
    (x,) = inputs_of(node, 1)
    bias = constant(x, [[[number]] for number in _stated(node, "bias")])
    return x * constant(x, _stated(node, "scale", 1)) + bias


@lowering("Affine")
def affine(node: Node) -> Any:
    (x,) = inputs_of(node, 1)
    return x * constant(x, _stated(node, "alpha", 1)) + constant(x, _stated(node, "beta", 0))


@lowering("ParametricSoftplus", "ScaledTanh")
def scaled_activation(node: Node) -> Any:
    (x,) = inputs_of(node, 1)
    activation = op.Tanh if node.op_type == "ScaledTanh" else op.Softplus
    return activation(x * constant(x, _stated(node, "beta"))) * constant(x, _stated(node, "alpha"))


@lowering("ThresholdedRelu")
def thresholded_relu(node: Node) -> Any:
    (x,) = inputs_of(node, 1)
    return op.Where(x > constant(x, _stated(node, "alpha", 1)), x, constant(x, 0))


@lowering("DynamicSlice")
def dynamic_slice(node: Node) -> Any:
    return op.Slice(*inputs_of(node, 4))


@lowering("Crop")
def crop(node: Node) -> Any:
    (x,), border, size = inputs_of(node, 1), _stated(node, "border"), _stated(node, "scale", ())
    if len(border) != 4 or len(size) not in (0, 2):
        raise Refusal("it needs a border of four numbers, and a scale of two or none")
    left, top, right, bottom = border
    ends = [top + size[0], left + size[1]] if size else [-bottom or END, -right or END]
    return op.Slice(x, [top, left], ends, [2, 3])
