"""Normalisations, recurrent layers and attention."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import (
    Extent,
    constant,
    dtype_of,
    quotient,
    rank_of,
    size_of,
    vector,
)
from graphwright._passes.lowering.versions import Transition, down, up
from graphwright._rewrite.queries import same_size


@up(9, "BatchNormalization")
def require_spatial(site: Transition) -> Any:
    if site.take("spatial"):
        return None
    if any(site.needed[1:]):
        raise Refusal("training with spatial=0 ended with opset 8")
    x, scale, bias, mean, variance = site.inputs
    return (x - mean) / op.Sqrt(variance + constant(x, site.attribute("epsilon"))) * scale + bias


@up(14, "BatchNormalization")
def state_training(site: Transition) -> None:
    """Before opset 14, to have more outputs than one is to train."""
    if any(output is not None for output in site.outputs[1:]):
        site.attributes["training_mode"] = 1
    else:
        del site.outputs[1:]


@up(21, "GroupNormalization")
def scale_each_channel(site: Transition) -> None:
    """Opset 18 has a scale and a bias for each group."""
    x, groups = site.x, site.attribute("num_groups")
    size = quotient(size_of(x, 1), groups)
    for slot in (1, 2):
        repeated = op.Expand(op.Unsqueeze(site.input(slot), [1]), vector(x, [groups, size]))
        site.inputs[slot] = op.Reshape(repeated, [-1])


@down(14, "GRU LSTM RNN")
def time_first(site: Transition) -> Any:
    if not site.take("layout"):
        return None
    inputs = list(site.inputs)
    for slot in (0, 5, 6):  # the sequence and the initial states
        if site.input(slot) is not None:
            inputs[slot] = op.Transpose(inputs[slot], perm=[1, 0, 2])
    sequence, *states = site.again(inputs)
    swapped = [op.Transpose(state, perm=[1, 0, 2]) for state in states]
    return op.Transpose(sequence, perm=[2, 0, 1, 3]), *swapped


def key_count(keys: TensorHolder, past: TensorHolder | None) -> Extent:
    return size_of(keys, -2) if past is None else size_of(past, -2) + size_of(keys, -2)


def spans_keys(mask: TensorHolder, keys: TensorHolder, past: TensorHolder | None) -> bool:
    """Whether the mask is known to have an entry for each key."""
    shapes = [x.shape for x in (keys, past) if x is not None]
    if not mask.shape or not all(shapes):
        return False
    return same_size(mask, mask.shape[-1], sum(shape[-2] for shape in shapes if shape))


def padded_mask(mask: TensorHolder, keys: TensorHolder, past: TensorHolder | None) -> TensorHolder:
    """Keys beyond the end of a mask are masked."""
    if spans_keys(mask, keys, past):
        return mask
    pads = vector(mask, [*[0] * (2 * rank_of(mask) - 1), key_count(keys, past) - size_of(mask, -1)])
    if dtype_of(mask) == np.bool_:
        return op.Cast(op.Pad(op.Cast(mask, to=np.float32), pads), to=np.bool_)
    return op.Pad(mask, pads, constant(mask, -np.inf))


@up(24, "Attention")
def broadcast_mask(site: Transition) -> None:
    """A mask's last size of 1 is broadcast in opset 23, and padded from 24 on."""
    mask, keys, past = site.input(3), site.input(1), site.input(4)
    if mask is not None and not spans_keys(mask, keys, past):
        site.inputs[3] = op.Expand(mask, vector(mask, [key_count(keys, past)]))


@down(24, "Attention")
def pad_mask(site: Transition) -> None:
    if (mask := site.input(3)) is not None and site.input(6) is None:
        site.inputs[3] = padded_mask(mask, site.input(1), site.input(4))


@down(29, "MeanVarianceNormalization")
def require_epsilon(site: Transition) -> None:
    raise site.needs_later("its epsilon")  # which runtimes leave out of the older version


@up(25, "Attention")
def drop_idle_head_counts(site: Transition) -> None:
    """From opset 25 on, operands that have an axis for their heads may not have these too."""
    if site.attributes.keys() & {"q_num_heads", "kv_num_heads"} and rank_of(site.x) == 4:
        site.take("q_num_heads")
        site.take("kv_num_heads")
