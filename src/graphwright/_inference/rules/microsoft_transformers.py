"""onnxruntime's operators for transformers: attention, normalisations and activations."""

from __future__ import annotations

import math

from graphwright._dims import maximum
from graphwright._errors import SchemaError
from graphwright._inference.call import (
    Call,
    require_rank,
)
from graphwright._inference.checks import (
    dims_of,
    require_at_least,
    require_broadcast_to,
    require_count,
    require_length,
    require_multiple,
    require_shape,
    scalar,
)
from graphwright._inference.operand_forms import SINGLE, require_form
from graphwright._inference.registry import shape_rule
from graphwright._inference.rules.attention import split_heads
from graphwright._inference.rules.normalizations import statistics_shape
from graphwright._ir import Shape, TensorType
from graphwright._schemas import MICROSOFT


def required_count(call: Call, name: str) -> int:
    """A positive attribute that the operator cannot do without."""
    value: int | None = call.attribute(name)
    if value is None:
        raise SchemaError(f"needs the attribute {name!r} (int).")
    require_at_least(name, value, 1)
    return value


@shape_rule(
    *("BiasAdd", "BiasSoftmax", "Gelu", "GroupNorm", "MoE", "QMoE", "QuickGelu"),
    *("QLinearLeakyRelu", "QLinearSigmoid", "QLinearSoftmax"),
    domain=MICROSOFT,
)
def same_shape(x: TensorType) -> Shape | None:
    return x.shape


@shape_rule("RotaryEmbedding", domain=MICROSOFT)
def rotary_embedding(x: TensorType, positions: TensorType) -> Shape | None:
    if positions.shape is not None and positions.rank < 2:  # the first position alone
        require_form(positions, "position_ids", SINGLE)
    elif x.shape is not None and x.rank in (3, 4):
        require_shape(positions, "position_ids", (x.shape[0], x.shape[-2]))
    return x.shape


@shape_rule("BiasGelu", "FastGelu", domain=MICROSOFT)
def biased_activation(x: TensorType, bias: TensorType | None, *, call: Call) -> Shape:
    require_shape(bias, call.name(1), x.dims[-1:])
    return x.dims


@shape_rule("BiasSplitGelu", domain=MICROSOFT)
def gated_activation(x: TensorType, bias: TensorType) -> Shape:
    *rows, width = require_rank(x, "X", 1, math.inf)
    require_shape(bias, "bias", (width,))
    return (*rows, width // 2)


@shape_rule("SkipGroupNorm", domain=MICROSOFT)
def skip_group_norm(x: TensorType) -> list[Shape | None]:
    return [x.shape, x.shape]


@shape_rule("SkipLayerNormalization", "SkipSimplifiedLayerNormalization", domain=MICROSOFT)
def skip_layer_norm(x: TensorType, skip: TensorType, gamma: TensorType) -> list[Shape | None]:
    require_broadcast_to(skip, "skip", x.dims)
    require_shape(gamma, "gamma", x.dims[-1:])
    statistics = statistics_shape(x, -1)
    return [x.dims, statistics, statistics, x.dims]


@shape_rule("EmbedLayerNormalization", "QEmbedLayerNormalization", domain=MICROSOFT)
def embed(ids: TensorType, _: TensorType | None, words: TensorType, *, call: Call) -> list[Shape]:
    batch, length = dims_of(call, ids, "input_ids", 2)
    embedded = (batch, length, dims_of(call, words, call.name(2), 2)[1])
    return [embedded, (batch,), embedded]


@shape_rule("Attention", "QAttention", domain=MICROSOFT)
def projected_attention(
    x: TensorType,
    weights: TensorType,
    *others: TensorType | None,
    qkv_hidden_sizes: tuple[int, ...] = (),
    past_present_share_buffer: int = 0,
    call: Call,
) -> list[Shape | None]:
    heads = required_count(call, "num_heads")
    batch, length, width = dims_of(call, x, "input", 3)
    rows, columns = dims_of(call, weights, call.name(1), 2)
    call.unify(width, rows, "hidden sizes", ("input", call.name(1)))
    if qkv_hidden_sizes:
        require_length("qkv_hidden_sizes", qkv_hidden_sizes, 3)
    hidden = qkv_hidden_sizes[2] if qkv_hidden_sizes else columns // 3
    require_multiple("the hidden size", hidden, "num_heads", heads)
    past = dict(enumerate(others, 2)).get(4 if call.op_type == "Attention" else 8)
    total = 0 if past is None else dims_of(call, past, "past", 5)[3]
    if past is None or not past_present_share_buffer:
        total += length
    return [(batch, length, hidden), (2, batch, heads, total, hidden // heads)]


@shape_rule("MultiHeadAttention", domain=MICROSOFT)
def multi_head_attention(
    query: TensorType,
    key: TensorType | None,
    value: TensorType | None,
    *others: TensorType | None,
    call: Call,
) -> list[Shape]:
    heads = required_count(call, "num_heads")
    if len(require_rank(query, "query", 3, 5)) == 5:  # with the keys and values packed in
        batch, length, _, _, width = query.dims
        return [(batch, length, heads * width)]
    batch, _, length, width = split_heads(call, query, "query", heads, "num_heads")
    if key is None or value is None:
        return [(batch, length, query.dims[2])] if key else []
    if len(require_rank(value, "value", 3, 4)) == 3:
        _, _, total, depth = split_heads(call, value, "value", heads, "num_heads")
    else:
        _, _, total, depth = value.dims
    past = dict(enumerate(others, 3)).get(6)
    if past is not None:
        cached = dims_of(call, past, "past_key", 4)[2]
        total = cached if call.has("past_sequence_length") else cached + total
    return [
        (batch, length, heads * depth),
        (batch, heads, total, width),
        (batch, heads, total, depth),
    ]


@shape_rule("GroupQueryAttention", domain=MICROSOFT)
def group_query_attention(
    query: TensorType,
    key: TensorType | None,
    value: TensorType | None,
    past_key: TensorType | None,
    past_value: TensorType | None,
    *,
    sliding_window_cache: int = 0,
    call: Call,
) -> list[Shape | TensorType]:
    heads, shared = required_count(call, "num_heads"), required_count(call, "kv_num_heads")
    require_multiple("num_heads", heads, "kv_num_heads", shared)
    packed = heads if key else heads + 2 * shared
    batch, _, length, width = split_heads(call, query, "query", packed, "its number of heads")
    if isinstance(batch, int):
        require_count(call, "seqlens_k", batch, "one for each sample")
    total = scalar(call, "total_sequence_length")
    assert total is not None
    total = call.size(total)
    presents = []
    for name, past in (("past_key", past_key), ("past_value", past_value)):
        if past is None:
            presents.append(TensorType(query.dtype, (batch, shared, total, width)))
            continue
        _, _, room, stored = dims_of(call, past, name, 4)
        room = room if sliding_window_cache else maximum(room, total)  # a buffer may have more
        presents.append(TensorType(past.dtype, (batch, shared, room, stored)))
    return [(batch, length, heads * width), *presents]
