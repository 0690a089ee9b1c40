"""Normalisations. onnx's own bodies take the variance as E[x²] - E[x]², which loses digits.

As in the kernels, `stash_type` does not change the type that statistics are taken in.
"""

from __future__ import annotations

from typing import Any

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import DataType
from graphwright._passes.lowering.operands import (
    along,
    cast,
    constant,
    dtype_of,
    product,
    quotient,
    rank_of,
    reshaped,
    size_of,
    sizes_of,
)
from graphwright._passes.lowering.registry import lowering


def _axes_from(x: TensorHolder, axis: int) -> list[int]:
    return list(range(axis, 0 if axis < 0 else rank_of(x)))


def standardized(
    x: TensorHolder, axes: list[int], epsilon: float
) -> tuple[TensorHolder, TensorHolder, TensorHolder]:
    """With its mean and its deviation, in the form that runtimes fuse again."""
    mean = op.ReduceMean(x, axes)
    centred = x - mean
    deviation = op.Sqrt(op.ReduceMean(op.Pow(centred, constant(x, 2)), axes) + constant(x, epsilon))
    return centred / deviation, mean, deviation


@lowering("LayerNormalization")
def layer_normalization(node: Node, x: Any, scale: Any, bias: Any, *, epsilon: float) -> Any:
    y, mean, deviation = standardized(x, _axes_from(x, node.attribute("axis")), epsilon)
    stash = DataType(node.attribute("stash_type")).numpy
    statistics = cast(mean, stash), cast(op.Reciprocal(deviation), stash)
    return y * scale if bias is None else y * scale + bias, *statistics


@lowering("RMSNormalization", "SimplifiedLayerNormalization")
def rms_normalization(x: Any, scale: Any, *, axis: int = -1, epsilon: float = 1e-5) -> Any:
    mean = op.ReduceMean(op.Pow(x, constant(x, 2)), _axes_from(x, axis))
    root = op.Sqrt(mean + constant(x, epsilon))
    return cast(x / root, dtype_of(scale)) * scale, op.Reciprocal(root)


def _by_channel(x: TensorHolder, given: TensorHolder) -> TensorHolder:
    """A vector, so that it broadcasts along the second axis of `x`."""
    return cast(along(given, 1, max(rank_of(x), 2)), dtype_of(x))


@lowering("GroupNormalization")
def group_normalization(node: Node, x: Any, scale: Any, bias: Any, *, epsilon: float) -> Any:
    groups = node.attribute("num_groups")
    batch, _, *rest = sizes = sizes_of(x)
    members = quotient(sizes[1] if isinstance(sizes[1], int) else size_of(scale, 0), groups)
    grouped = reshaped(x, [batch, groups, product([members, *rest])])
    y = reshaped(standardized(grouped, [2], epsilon)[0], sizes)
    return y * _by_channel(x, scale) + _by_channel(x, bias)


@lowering("InstanceNormalization")
def instance_normalization(x: Any, scale: Any, bias: Any, *, epsilon: float) -> TensorHolder:
    y = standardized(x, _axes_from(x, 2), epsilon)[0]
    return y * _by_channel(x, scale) + _by_channel(x, bias)


@lowering("MeanVarianceNormalization")
def mean_variance_normalization(x: Any, *, axes: tuple[int, ...], epsilon: float) -> TensorHolder:
    _, mean, deviation = standardized(x, list(axes), 0)
    return op.Div(x - mean, deviation + epsilon)


@lowering("BatchNormalization")
def batch_normalization(node: Node, x: Any, scale: Any, bias: Any, mean: Any, variance: Any) -> Any:
    running, epsilon = [], node.attribute("epsilon")
    if node.attribute("training_mode"):
        axes, momentum = [0, *_axes_from(x, 2)], node.attribute("momentum")
        own_mean = op.ReduceMean(x, axes, keepdims=0)
        centred = x - _by_channel(x, own_mean)
        own_variance = op.ReduceMean(centred * centred, axes, keepdims=0)
        for old, own in ((mean, own_mean), (variance, own_variance)):
            share = cast(own, dtype_of(old)) * constant(old, 1 - momentum)
            running.append(old * constant(old, momentum) + share)
        mean, variance = own_mean, own_variance
    deviation = op.Sqrt(_by_channel(x, variance) + constant(x, epsilon))
    y = (x - _by_channel(x, mean)) * (_by_channel(x, scale) / deviation)
    return y + _by_channel(x, bias), *running


@lowering("LpNormalization")
def lp_normalization(node: Node, x: TensorHolder) -> Any:
    reduce = op.ReduceL1 if node.attribute("p") == 1 else op.ReduceL2
    norm = reduce(x, [node.attribute("axis")])
    return x / op.Where(op.Equal(norm, 0), constant(x, 1), norm)
