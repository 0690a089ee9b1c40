"""Normalisations, and the losses."""

from __future__ import annotations

import math

from graphwright._dims import product
from graphwright._errors import SchemaError
from graphwright._inference.call import (
    Call,
    normalize_axes,
    normalize_axis,
    require_rank,
)
from graphwright._inference.checks import (
    Unsure,
    element_type,
    require_at_least,
    require_broadcast_to,
    require_multiple,
    require_shape,
)
from graphwright._inference.registry import shape_rule
from graphwright._ir import Shape, TensorType
from graphwright._ir.dtypes import FLOAT


def _require_per_channel(call: Call, operands: tuple[TensorType, ...], wanted: Unsure) -> None:
    for slot, operand in enumerate(operands, 1):
        require_shape(operand, call.name(slot), wanted)


@shape_rule("BatchNormalization")
def batch_norm(
    x: TensorType, *parameters: TensorType, spatial: int = 1, training_mode: int | None, call: Call
) -> list[Shape | None]:
    if training_mode == 0 and call.output_count > 1:
        raise SchemaError("gives running_mean and running_var only with training_mode=1.")
    if x.shape is not None:
        rest = require_rank(x, "X", 1, math.inf)[1:] or (1,)
        _require_per_channel(call, parameters, rest[:1] if spatial else rest)
    return [x.shape, *[parameters[2].shape] * 4]


@shape_rule("InstanceNormalization")
def instance_norm(x: TensorType, *parameters: TensorType, call: Call) -> Shape:
    _require_per_channel(call, parameters, require_rank(x, "input", 2, math.inf)[1:2])
    return x.dims


@shape_rule("GroupNormalization")
def group_norm(x: TensorType, *parameters: TensorType, num_groups: int, call: Call) -> Shape:
    require_at_least("num_groups", num_groups, 1)
    channels = require_rank(x, "X", 2, math.inf)[1]
    require_multiple("the number of channels", channels, "num_groups", num_groups)
    _require_per_channel(call, parameters, (channels if call.version >= 21 else num_groups,))
    return x.dims


def statistics_shape(x: TensorType, axis: int) -> Shape | None:
    """Of a mean over the axes from `axis` on."""
    if x.shape is None:
        return None
    axis = normalize_axis(axis, x.rank)
    return (*x.shape[:axis], *[1] * (x.rank - axis))


@shape_rule("LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization")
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


@shape_rule("LRN")
def local_response_norm(x: TensorType, *, size: int) -> Shape:
    require_at_least("size", size, 1)
    return require_rank(x, "X", 2, math.inf)


@shape_rule("MeanVarianceNormalization")
def mean_variance_norm(x: TensorType, *, call: Call) -> Shape:
    normalize_axes(call.attributes.get("axes", ()), x.rank)
    return x.dims


@shape_rule("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")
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
        require_shape(weights, call.name(2), (classes,))
    return [each if reduction == "none" else (), scores.shape]
