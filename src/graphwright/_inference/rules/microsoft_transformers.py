"""onnxruntime's operators for transformers: attention, normalisations and activations."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import partial

from graphwright._dims import Size, is_invented, maximum, product
from graphwright._errors import SchemaError, tolerated
from graphwright._inference.axes import Axis, along, dims, labelled, linked, named, rank
from graphwright._inference.call import Call, call_of, require_rank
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
from graphwright._inference.descriptions import FlopsRule, Role, Trait, describe
from graphwright._inference.flops import given, input_size, output_size, per_input, per_output
from graphwright._inference.operand_forms import SINGLE, require_form
from graphwright._inference.packing import unpacked_count
from graphwright._inference.rules.attention import split_heads, token_labels
from graphwright._inference.rules.normalizations import statistics_shape
from graphwright._inference.rules.quantization import scales
from graphwright._ir import Node, Shape, TensorType
from graphwright._ir.types import UnknownRank
from graphwright._schemas import MICROSOFT

microsoft = partial(describe, domain=MICROSOFT)


def activated(flops: Callable[[Node], Size]) -> FlopsRule:
    """With one more for each result, if the node has an activation."""
    return lambda node: flops(node) + output_size(node) * bool(node.attributes.get("activation"))


def required_count(call: Call, name: str) -> int:
    """A positive attribute that the operator cannot do without."""
    value: int | None = call.attribute(name)
    if value is None:
        raise SchemaError(f"needs the attribute {name!r} (int).")
    require_at_least(name, value, 1)
    return value


def _softmax_axes(node: Node) -> Iterable[Axis]:
    return along(default=-1, onward=node.attributes.get("opset", 0) < 13)(node)


def _expert_axes(node: Node) -> Iterable[Axis]:
    if rank(node) != 2:  # the router's rows are then those of two axes
        raise UnknownRank
    return linked(node, dict.fromkeys([0, 1, 14], "m"), {0: "m"})  # the last are routing weights


def _expert_flops(node: Node) -> Size | None:
    """The products: each token meets the weights of `k` experts."""
    weights: Size = 0
    for slot in filter(node.input, (2, 4, 6) if node.op_type == "MoE" else (2, 5, 8)):
        stored = product(dims(node, slot)[1:])
        unpacked = unpacked_count(node, slot, stored) if isinstance(stored, int) else None
        weights += stored if unpacked is None else unpacked
    chosen = node.attributes.get("k", 1)
    return product(dims(node)[:-1]) * weights * chosen * 2 if isinstance(chosen, int) else None


_experts = partial(microsoft, traits=Trait.CONTRACTION, axes=_expert_axes, flops=_expert_flops)


@microsoft("Gelu", "QuickGelu", traits=Trait.ELEMENTWISE, flops=1)
@microsoft(
    "QLinearLeakyRelu", "QLinearSigmoid", traits=Trait.ELEMENTWISE, roles=scales("X Y"), flops=1
)
@microsoft(
    "QLinearSoftmax",
    roles={"X_scale y_scale y_zero_point": Role.SCALE},
    axes=_softmax_axes,
    flops=5,
)
@microsoft("BiasAdd", axes="..._,,..._->..._", flops=2)
@microsoft("BiasSoftmax", flops=6)
@microsoft("GroupNorm", axes="n->n", flops=activated(per_input(7)))
@_experts("MoE")
@_experts("QMoE", roles={"fc1_scales": Role.SCALE})
def same_shape(x: TensorType) -> Shape | None:
    return x.shape


def _rotary_axes(node: Node) -> Iterable[Axis]:
    if node.attributes.get("is_packed_batching"):
        raise UnknownRank
    own = token_labels(node)
    if rank(node, 1) < 2:  # the first position alone, from which the others count
        return labelled(node, f"{own}->{own}".replace("s", "_"))
    return labelled(node, f"{own},bs->{own}")


@microsoft(
    "RotaryEmbedding",
    roles={"position_ids": Role.POSITION.of("cos_cache", 0)},
    axes=_rotary_axes,
    flops=3,
)
def rotary_embedding(x: TensorType, positions: TensorType) -> Shape | None:
    if positions.shape is not None and positions.rank < 2:  # the first position alone
        require_form(positions, "position_ids", SINGLE)
    elif x.shape is not None and x.rank in (3, 4):
        require_shape(positions, "position_ids", (x.shape[0], x.shape[-2]))
    return x.shape


@microsoft("BiasGelu", axes="...c,c->...c", flops=2)
@microsoft("FastGelu", axes="...c,c->...c", flops=per_input(1, 1))
def biased_activation(x: TensorType, bias: TensorType | None, *, call: Call) -> Shape:
    require_shape(bias, call.name(1), x.dims[-1:])
    return x.dims


@microsoft("BiasSplitGelu", axes="..._->..._", flops=2)
def gated_activation(x: TensorType, bias: TensorType) -> Shape:
    *rows, width = require_rank(x, "X", 1, math.inf)
    require_shape(bias, "bias", (width,))
    return (*rows, width // 2)


@microsoft("SkipGroupNorm", axes="n,,,n->n,n", flops=activated(per_input(8, 4)))
def skip_group_norm(x: TensorType) -> list[Shape | None]:
    return [x.shape, x.shape]


def _skip_axes(node: Node) -> Iterable[Axis]:
    return labelled(node, "...s_,*...s_->...s_,...s_,...s_,...s_", whole="s")


_skip_norm = partial(microsoft, traits=Trait.REDUCTION, axes=_skip_axes)


@_skip_norm("SkipLayerNormalization", flops=per_input(8, 4))
@_skip_norm("SkipSimplifiedLayerNormalization", flops=per_input(5, 3))
def skip_layer_norm(x: TensorType, skip: TensorType, gamma: TensorType) -> list[Shape | None]:
    with tolerated():
        require_broadcast_to(skip, "skip", x.dims)
    require_shape(gamma, "gamma", x.dims[-1:])
    statistics = statistics_shape(x, -1)
    return [x.dims, statistics, statistics, x.dims]


def _embedding_axes(node: Node) -> Iterable[Axis]:
    """A token's place is its position unless one is given, and a mask's tokens are counted."""
    own = "bs" if call_of(node).has("position_ids") and not node.input(7) else "b_"
    return named(
        node, {"input_ids segment_ids mask": own, "position_ids": f"*{own}"}, f"{own},b,{own}"
    )


_embedding = partial(microsoft, axes=_embedding_axes, flops=per_output(8, 4))
_SEGMENTS = {"segment_ids": Role.INDEX.of("segment_embedding", 0), "mask": Role.MASK}


@_embedding(
    "EmbedLayerNormalization",
    roles={
        "input_ids": Role.INDEX.of("word_embedding", 0),
        "position_ids": Role.POSITION.of("position_embedding", 0),
        **_SEGMENTS,
    },
)
@_embedding(
    "QEmbedLayerNormalization",
    roles={
        "input_ids": Role.INDEX.of("word_embedding_quant", 0),
        "word_embedding_scale": Role.SCALE,
        **_SEGMENTS,
    },
)
def embed(ids: TensorType, _: TensorType | None, words: TensorType, *, call: Call) -> list[Shape]:
    batch, length = dims_of(call, ids, "input_ids", 2)
    embedded = (batch, length, dims_of(call, words, call.name(2), 2)[1])
    return [embedded, (batch,), embedded]


def _projected_axes(node: Node) -> Iterable[Axis]:
    return named(node, {"input mask_index": "b", "past": "_b", "attention_bias": "*b___"}, "b,_b")


def _projected_flops(node: Node) -> Size:
    """The projection to queries, keys and values, and the two products."""
    (batch, length, width), columns = dims(node), dims(node, 1)[1]
    past = 4 if node.op_type == "Attention" else 8
    keys = dims(node, past)[3] if node.input(past) else 0
    # A cache that is a shared buffer has room for the new keys too, and counts as full.
    if keys == 0 or not node.attributes.get("past_present_share_buffer"):
        keys += length
    hidden: Shape = node.attributes.get("qkv_hidden_sizes") or (columns // 3,) * 3
    query, _, value = hidden
    return batch * length * (columns * (width * 2 + given(node, 2)) + (query + value) * keys * 2)


_projecting = partial(
    microsoft, traits=Trait.CONTRACTION, axes=_projected_axes, flops=_projected_flops
)
_MASK_INDEX = {"mask_index": Role.MASK.of("input", 1)}  # as a vector, it has lengths


@_projecting("Attention", roles=_MASK_INDEX)
@_projecting("QAttention", roles={**_MASK_INDEX, **scales("input weight")})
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


def _multi_head_axes(node: Node) -> Iterable[Axis]:
    if node.input(9):  # beams read each other's caches
        raise UnknownRank
    q = "q" if node.input(1) and not node.attributes.get("unidirectional") else "_"
    mask = f"b{q}" if node.input(4) and rank(node, 4) == 3 else "b"
    return labelled(node, f"b{q},b,b,,{mask},*b_{q}_,b,b->b{q},b,b,b_{q}", whole="q")


def _multi_head_flops(node: Node) -> Size | None:
    if not node.input(1):  # with the keys and values packed in
        return output_size(node) * dims(node)[1] * 4
    if rank(node, 1) < 3 or (node.input(6) and rank(node, 6) != 4):
        return None
    keys = dims(node, 1)[2 if rank(node, 1) == 4 else 1]
    if node.input(6):
        keys = dims(node, 6)[2] + (0 if node.input(8) else keys)
    return (input_size(node) + output_size(node)) * keys * 2


@microsoft(
    "MultiHeadAttention",
    traits=Trait.CONTRACTION,
    roles={"key_padding_mask": Role.MASK.of("key", 1)},
    axes=_multi_head_axes,
    flops=_multi_head_flops,
)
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


def _group_query_axes(node: Node) -> Iterable[Axis]:
    if node.input(9):  # on a first prompt, the first position serves all rows
        raise UnknownRank
    rows = "query key value past_key past_value seqlens_k query_seqlens"
    return named(node, {rows: "b", "attention_bias": "*b___"}, "b,b,b,b")


def _group_query_flops(node: Node) -> Size:
    """Where the total length is data, the cache counts as full."""
    stated = node.input(6)
    keys = stated.content[0] if stated and stated.content else None
    if keys is None or isinstance(keys, float) or is_invented(keys):
        keys = node.output.dims[1] + (dims(node, 3)[2] if node.input(3) else 0)
    return output_size(node) * keys * 4


@microsoft(
    "GroupQueryAttention",
    traits=Trait.CONTRACTION,
    roles={"total_sequence_length": Role.BOUND, "position_ids": Role.POSITION.of("cos_cache", 0)},
    axes=_group_query_axes,
    flops=_group_query_flops,
)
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
    total = call.size(scalar(call, "total_sequence_length"))
    presents = []
    for name, past in (("past_key", past_key), ("past_value", past_value)):
        if past is None:
            presents.append(TensorType(query.dtype, (batch, shared, total, width)))
            continue
        _, _, room, stored = dims_of(call, past, name, 4)
        room = room if sliding_window_cache else maximum(room, total)  # a buffer may have more
        presents.append(TensorType(past.dtype, (batch, shared, room, stored)))
    return [(batch, length, heads * width), *presents]
