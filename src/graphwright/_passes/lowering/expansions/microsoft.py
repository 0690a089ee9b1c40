"""onnxruntime's fused activations, products and normalisations, in standard operators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import cast, counting, gives, inputs_of, rank_of, size_of
from graphwright._passes.lowering.registry import lowering
from graphwright._schemas import MICROSOFT

# With the attributes that their parameters stand for.
_ACTIVATIONS = {
    "Relu": (),
    "Sigmoid": (),
    "Softplus": (),
    "Softsign": (),
    "Tanh": (),
    "Elu": ("alpha",),
    "LeakyRelu": ("alpha",),
    "ThresholdedRelu": ("alpha",),
    "HardSigmoid": ("alpha", "beta"),
    "Selu": ("alpha", "gamma"),
    "Clip": ("min", "max"),
}


def read_call(
    node: Node, count: int, idle: Mapping[str, Any] = {}, /, **defaults: Any
) -> tuple[list[Any], dict[str, Any]]:
    """Its first inputs, and these attributes. Any other must have its value in `idle`."""
    for slot, given in enumerate(node.inputs[count:], count):
        if given is not None:
            raise Refusal(f"its input {slot} is not covered")
    for name, setting in node.attributes.items():
        if name in idle:
            if setting != idle[name]:
                raise Refusal(f"its {name}={setting!r:.40} is not covered")
        elif name not in defaults:  # onnxruntime adds attributes without a new version
            raise Refusal(f"its attribute {name} is not covered")
    return inputs_of(node, count), defaults | node.attributes


def plus(x: TensorHolder, bias: TensorHolder | None) -> TensorHolder:
    return x if bias is None else x + bias


@lowering("Gelu", "BiasGelu", "FastGelu", domain=MICROSOFT)
def gelu(node: Node) -> TensorHolder:
    operands, _ = read_call(node, 2)
    return op.Gelu(plus(*operands), approximate="tanh" if node.op_type == "FastGelu" else "none")


@lowering("QuickGelu", domain=MICROSOFT)
def quick_gelu(node: Node) -> TensorHolder:
    (x,), settings = read_call(node, 1, alpha=1.702)
    return op.Mul(x, op.Sigmoid(x if settings["alpha"] == 1 else x * settings["alpha"]))


@lowering("FusedMatMul", "TransposeMatMul", domain=MICROSOFT)
def fused_matmul(node: Node) -> TensorHolder:
    operands, settings = read_call(
        node, 2, alpha=1.0, transA=0, transB=0, transBatchA=0, transBatchB=0
    )
    for slot, (x, side) in enumerate(zip(operands, "AB", strict=True)):
        if settings[f"trans{side}"] or settings[f"transBatch{side}"]:
            order = list(range(rank_of(x)))
            if settings[f"transBatch{side}"] and len(order) > 2:
                order.insert(-1, order.pop(0))
            if settings[f"trans{side}"]:
                order[-2:] = order[-2:][::-1]
            operands[slot] = op.Transpose(x, perm=order)
    y = op.MatMul(*operands)
    return y if settings["alpha"] == 1 else y * settings["alpha"]


def _activated(y: TensorHolder, activation: str, numbers: Sequence[float | None]) -> Any:
    if not activation:
        return y
    if activation not in _ACTIVATIONS:
        raise Refusal(f"its activation {activation!r:.40} is not covered")
    return getattr(op, activation)(y, **dict(zip(_ACTIVATIONS[activation], numbers, strict=False)))


@lowering("FusedConv", domain=MICROSOFT)
def fused_conv(node: Node) -> Any:
    own = dict.fromkeys(["auto_pad", "dilations", "group", "kernel_shape", "pads", "strides"])
    (x, w, bias, added), settings = read_call(node, 4, activation="", activation_params=(), **own)
    y = plus(op.Conv(x, w, bias, **{k: v for k, v in node.attributes.items() if k in own}), added)
    return _activated(y, settings["activation"], settings["activation_params"])


@lowering("FusedGemm", domain=MICROSOFT)
def fused_gemm(node: Node) -> Any:
    own = {"alpha": 1.0, "beta": 1.0, "transA": 0, "transB": 0}
    tuning = {f"activation_{name}": None for name in ("alpha", "beta", "gamma")}
    operands, settings = read_call(node, 3, activation="", **own, **tuning)
    y = op.Gemm(*operands, **{name: settings[name] for name in own})
    names = _ACTIVATIONS.get(activation := settings["activation"], ())
    return _activated(y, activation, [settings.get(f"activation_{name}") for name in names])


@lowering("SkipLayerNormalization", "SkipSimplifiedLayerNormalization", domain=MICROSOFT)
def skip_norm(node: Node) -> tuple[TensorHolder | None, ...]:
    is_centred = node.op_type == "SkipLayerNormalization"  # and then it has a beta
    (x, skip, *parameters, bias), settings = read_call(node, 4 + is_centred, epsilon=1e-12)
    normalize: Any = op.LayerNormalization if is_centred else op.RMSNormalization
    total = plus(x + skip, bias)
    return normalize(total, *parameters, **settings), None, None, total


@lowering("EmbedLayerNormalization", "QEmbedLayerNormalization", domain=MICROSOFT)
def embed(node: Node) -> tuple[TensorHolder | None, ...]:
    if node.op_type == "EmbedLayerNormalization":
        operands, settings = read_call(node, 9, epsilon=1e-12, mask_index_type=1)
    else:
        given, settings = read_call(node, 18, epsilon=1e-12)
        stored = zip(given[2:7], given[8:13], given[13:], strict=True)
        tables = [None if each[0] is None else op.DequantizeLinear(*each) for each in stored]
        operands = [*given[:2], *tables, given[7], None]
    ids, segment_ids, words, positions, segments, gamma, beta, mask, position_ids = operands
    places = counting(ids, size_of(ids, 1)) if position_ids is None else position_ids
    total = op.Gather(words, ids) + op.Gather(positions, places)
    if segments is not None:
        total = total + op.Gather(segments, 0 if segment_ids is None else segment_ids)
    lengths = None
    if gives(node, 1):
        is_word = ids * 0 if mask is None else cast(op.Equal(mask, 1), np.int32)
        lengths = op.ReduceSum(is_word, [1], keepdims=0)
    return op.LayerNormalization(total, gamma, beta, epsilon=settings["epsilon"]), lengths, total
