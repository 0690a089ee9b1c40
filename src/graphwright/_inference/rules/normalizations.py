"""Normalisations, and the losses."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial

from graphwright._dims import product
from graphwright._errors import SchemaError, tolerated
from graphwright._inference.axes import Axis, along, labelled, rank
from graphwright._inference.call import Call, normalize_axes, normalize_axis, require_rank
from graphwright._inference.checks import (
    Unsure,
    element_type,
    require_at_least,
    require_broadcast_to,
    require_multiple,
    require_shape,
)
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._ir import Node, Shape, TensorType
from graphwright._ir.dtypes import FLOAT


def _require_per_channel(call: Call, operands: tuple[TensorType, ...], wanted: Unsure) -> None:
    for slot, operand in enumerate(operands, 1):
        require_shape(operand, call.name(slot), wanted)


def _batch_norm_axes(node: Node) -> Iterable[Axis]:
    n = "_" if node.attributes.get("training_mode") or len(node.outputs) > 1 else "n"
    return labelled(node, f"{n}c,c,c,c,c->{n}c,c,c,c,c") if rank(node) > 1 else []


@describe("BatchNormalization", traits=Trait.CHANNELS_FIRST, axes=_batch_norm_axes, flops=2)
def batch_norm(
    x: TensorType, *parameters: TensorType, spatial: int = 1, training_mode: int | None, call: Call
) -> list[Shape | None]:
    if training_mode == 0 and call.output_count > 1:
        raise SchemaError("gives running_mean and running_var only with training_mode=1.")
    if x.shape is not None:
        rest = require_rank(x, "X", 1, math.inf)[1:] or (1,)
        _require_per_channel(call, parameters, rest[:1] if spatial else rest)
    return [x.shape, *[parameters[2].shape] * 4]


@describe("InstanceNormalization", traits=Trait.CHANNELS_FIRST, axes="nc,c,c->nc", flops=7)
def instance_norm(x: TensorType, *parameters: TensorType, call: Call) -> Shape:
    _require_per_channel(call, parameters, require_rank(x, "input", 2, math.inf)[1:2])
    return x.dims


@describe("GroupNormalization", traits=Trait.CHANNELS_FIRST, axes="n->n", flops=7)
def group_norm(x: TensorType, *parameters: TensorType, num_groups: int, call: Call) -> Shape:
    require_at_least("num_groups", num_groups, 1)
    channels = require_rank(x, "X", 2, math.inf)[1]
    require_multiple("the number of channels", channels, "num_groups", num_groups)
    with tolerated():
        _require_per_channel(call, parameters, (channels if call.version >= 21 else num_groups,))
    return x.dims


def statistics_shape(x: TensorType, axis: int) -> Shape | None:
    """Of a mean over the axes from `axis` on."""
    if x.shape is None:
        return None
    axis = normalize_axis(axis, x.rank)
    return (*x.shape[:axis], *[1] * (x.rank - axis))


_normalization = partial(
    describe, traits=Trait.REDUCTION, axes=along(default=-1, onward=True, broadcast=(1, 2))
)


@_normalization("LayerNormalization", flops=7)
@_normalization("RMSNormalization", "SimplifiedLayerNormalization", flops=4)
def layer_norm(
    x: TensorType,
    scale: TensorType,
    bias: TensorType | None,
    *,
    axis: int = -1,
    stash_type: int = FLOAT,
    call: Call,
) -> list[Shape | TensorType | None]:
    statistics = TensorType(element_type(stash_type, "stash_type"), statistics_shape(x, axis))
    for slot, operand in enumerate((scale, bias), 1):
        # Older runtimes also take the normalised axes flattened.
        if operand and x.shape is not None and operand.size != product(x.shape[axis:]):
            require_broadcast_to(operand, call.name(slot), x.shape)
    return [x.shape, statistics, statistics]


@describe("LRN", traits=Trait.CHANNELS_FIRST, axes="n->n")
def local_response_norm(x: TensorType, *, size: int) -> Shape:
    require_at_least("size", size, 1)
    return require_rank(x, "X", 2, math.inf)


@describe("MeanVarianceNormalization", traits=Trait.REDUCTION, axes=along("axes"), flops=5)
def mean_variance_norm(x: TensorType, *, call: Call) -> Shape:
    normalize_axes(call.attributes.get("axes", ()), x.rank)
    return x.dims


def _loss_axes(node: Node) -> Iterable[Axis]:
    is_each = node.attributes.get("reduction") == "none"
    return labelled(node, "n_...,n...->n...,n_...") if is_each else []


@describe("NegativeLogLikelihoodLoss", roles={"target": Role.INDEX.of("input", 1)}, axes=_loss_axes)
@describe("SoftmaxCrossEntropyLoss", roles={"labels": Role.INDEX.of("scores", 1)}, axes=_loss_axes)
def loss(
    scores: TensorType,
    labels: TensorType,
    weights: TensorType | None,
    *,
    reduction: str,
    call: Call,
) -> list[Shape | None]:
    each = labels.shape
    if scores.shape is not None:
        batch, classes, *rest = require_rank(scores, call.name(0), 2, math.inf)
        each = (batch, *rest)
        require_shape(labels, call.name(1), each)
        with tolerated(call.op_type == "SoftmaxCrossEntropyLoss"):
            require_shape(weights, call.name(2), (classes,))
    return [each if reduction == "none" else (), scores.shape]
