"""Normalisations. onnx's own bodies take the variance as E[x²] - E[x]², which loses digits."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import DataType
from graphwright._passes.lowering.operands import (
    along,
    at_least_float32,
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


def _stashed(node: Node, x: TensorHolder) -> TensorHolder:
    """In the type that the statistics are taken in. Runtimes leave doubles as they are."""
    stash = DataType(node.attribute("stash_type") or DataType.DT_FLOAT)
    return x if dtype_of(x) == np.float64 else cast(x, stash.numpy)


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
    wide = _stashed(node, x)
    y, mean, deviation = standardized(wide, _axes_from(x, node.attribute("axis")), epsilon)
    y = cast(y, dtype_of(x)) * scale
    stash = DataType(node.attribute("stash_type")).numpy
    statistics = cast(mean, stash), cast(op.Reciprocal(deviation), stash)
    return y if bias is None else y + bias, *statistics


@lowering("RMSNormalization", "SimplifiedLayerNormalization")
def rms_normalization(
    node: Node, x: Any, scale: Any, *, axis: int = -1, epsilon: float = 1e-5
) -> Any:
    wide = _stashed(node, x)
    squares = op.Pow(wide, constant(wide, 2))
    mean = op.ReduceMean(squares, _axes_from(x, axis))
    root = op.Sqrt(mean + constant(wide, epsilon))
    return cast(wide / root, dtype_of(scale)) * scale, op.Reciprocal(root)


def _by_channel(x: TensorHolder, given: TensorHolder) -> TensorHolder:
    """A vector, so that it broadcasts along the second axis of `x`."""
    return cast(along(given, 1, max(rank_of(x), 2)), dtype_of(x))


@lowering("GroupNormalization")
def group_normalization(
    node: Node, x: Any, scale: Any, bias: Any, *, epsilon: float
) -> TensorHolder:
    groups, wide = node.attribute("num_groups"), _stashed(node, x)
    batch, _, *rest = sizes = sizes_of(x)
    members = quotient(sizes[1] if isinstance(sizes[1], int) else size_of(scale, 0), groups)
    grouped = reshaped(wide, [batch, groups, product([members, *rest])])
    y = reshaped(standardized(grouped, [2], epsilon)[0], sizes)
    return cast(y, dtype_of(x)) * _by_channel(x, scale) + _by_channel(x, bias)


@lowering("InstanceNormalization")
def instance_normalization(x: Any, scale: Any, bias: Any, *, epsilon: float) -> TensorHolder:
    wide = at_least_float32(x)
    y = standardized(wide, _axes_from(x, 2), epsilon)[0]
    return cast(y, dtype_of(x)) * _by_channel(x, scale) + _by_channel(x, bias)


@lowering("BatchNormalization")
def batch_normalization(node: Node, x: Any, scale: Any, bias: Any, mean: Any, variance: Any) -> Any:
    wide, running, epsilon = at_least_float32(x), [], node.attribute("epsilon")
    if node.attribute("training_mode"):
        axes, momentum = [0, *_axes_from(x, 2)], node.attribute("momentum")
        own_mean = op.ReduceMean(wide, axes, keepdims=0)
        centred = wide - _by_channel(wide, own_mean)
        own_variance = op.ReduceMean(centred * centred, axes, keepdims=0)
        for old, own in ((mean, own_mean), (variance, own_variance)):
            share = cast(own, dtype_of(old)) * constant(old, 1 - momentum)
            running.append(old * constant(old, momentum) + share)
        mean, variance = own_mean, own_variance
    deviation = op.Sqrt(_by_channel(wide, variance) + constant(wide, epsilon))
    y = (wide - _by_channel(wide, mean)) * (_by_channel(wide, scale) / deviation)
    return cast(y + _by_channel(wide, bias), dtype_of(x)), *running


@lowering("LpNormalization")
def lp_normalization(node: Node, x: TensorHolder) -> Any:
    reduce = op.ReduceL1 if node.attribute("p") == 1 else op.ReduceL2
    norm = reduce(x, [node.attribute("axis")])
    return x / op.Where(op.Equal(norm, 0), constant(x, 1), norm)
