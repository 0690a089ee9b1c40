"""Attention and rotary embeddings."""

from __future__ import annotations

from collections.abc import Iterable

from graphwright._dims import Size, at_least, equal
from graphwright._errors import SchemaError
from graphwright._inference.axes import Axis, dims, labelled, rank
from graphwright._inference.call import Call, call_of, conflict, require_rank
from graphwright._inference.checks import (
    dims_of,
    element_type,
    require_at_least,
    require_broadcast_to,
    require_length,
    require_multiple,
    require_shape,
)
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.flops import input_size, output_size
from graphwright._inference.graphs import infer_graph
from graphwright._ir import DataType, Node, Shape, TensorType
from graphwright._ir.dtypes import FLOAT


def split_heads(call: Call, x: TensorType, name: str, heads: int | None, attribute: str) -> Shape:
    """Batch, heads, sequence and head size of an operand whose last axis holds all heads."""
    if heads is None:
        raise SchemaError(f"needs the attribute {attribute!r} when {name} has rank 3.")
    require_at_least(attribute, heads, 1)
    batch, length, hidden = dims_of(call, x, name, 3)
    require_multiple(f"the last axis of {name}", hidden, attribute, heads)
    return batch, heads, length, hidden // heads


def _match_heads(q: Shape, k: Shape, v: Shape) -> None:
    for what, a, b, names in (
        ("batch sizes", q[0], k[0], "QK"),
        ("batch sizes", q[0], v[0], "QV"),
        ("head sizes", q[3], k[3], "QK"),
        ("numbers of heads", k[1], v[1], "KV"),
        ("sequence lengths", k[2], v[2], "KV"),
    ):
        if equal(a, b) is False:
            raise conflict(
                f"needs equal {what}, but {names[0]} has {a} and {names[1]} has {b}.", a, b
            )
    require_multiple("the number of query heads", q[1], "that of key heads", k[1])


def _attention_axes(node: Node) -> Iterable[Axis]:
    """Each query attends by itself, unless its position says what it sees."""
    settings, is_packed = node.attributes, rank(node) == 3
    windows = {settings.get(f"{side}_window_size", -1) for side in ("left", "right")}
    q = "_" if settings.get("is_causal") or windows != {-1} else "q"
    is_counted = is_packed or "q_num_heads" in settings or "kv_num_heads" in settings
    h = "_" if is_counted or dims(node)[1] != dims(node, 1)[1] else "h"
    own = f"b{q}" if is_packed else f"b{h}{q}"
    return labelled(node, f"{own},b{h},b{h},*b{h}{q}_,b{h},b{h},b->{own},b{h},b{h},b{h}{q}")


def _attention_flops(node: Node) -> Size:
    """The two matrix products."""
    elements = input_size(node) + output_size(node)  # first: it vouches for the others' ranks
    return elements * (dims(node, 1)[-2] + (dims(node, 4)[-2] if node.input(4) else 0)) * 2


@describe(
    "Attention",
    traits=Trait.CONTRACTION,
    roles={"attn_mask": Role.MASK, "nonpad_kv_seqlen": Role.LENGTH.of("K", -2)},
    axes=_attention_axes,
    flops=_attention_flops,
)
def attention(
    query: TensorType,
    key: TensorType,
    value: TensorType,
    mask: TensorType | None,
    past_key: TensorType | None,
    past_value: TensorType | None,
    lengths: TensorType | None,
    *,
    q_num_heads: int | None,
    kv_num_heads: int | None,
    call: Call,
) -> list[Shape]:
    if (past_key is None) != (past_value is None):
        raise SchemaError("needs past_key and past_value together, but has only one.")
    is_packed = len(require_rank(query, "Q", 3, 4)) == 3
    if is_packed:
        q = split_heads(call, query, "Q", q_num_heads, "q_num_heads")
        k = split_heads(call, key, "K", kv_num_heads, "kv_num_heads")
        v = split_heads(call, value, "V", kv_num_heads, "kv_num_heads")
    else:
        q, k, v = query.dims, dims_of(call, key, "K", 4), dims_of(call, value, "V", 4)
    _match_heads(q, k, v)
    batch, heads, length, _ = q
    past = 0 if past_key is None else dims_of(call, past_key, "past_key", 4)[2]
    require_shape(past_key, "past_key", (batch, k[1], past, k[3]))
    require_shape(past_value, "past_value", (batch, v[1], past, v[3]))
    require_shape(lengths, "nonpad_kv_seqlen", (batch,))
    total = past + k[2]
    if mask is not None and mask.shape:
        may_stop_short = call.version >= 24 and at_least(total, mask.shape[-1]) is not False
        covered = mask.shape[-1] if may_stop_short else total
        require_broadcast_to(mask, "attn_mask", (batch, heads, length, covered))
    return [
        (batch, length, heads * v[3]) if is_packed else (batch, heads, length, v[3]),
        (batch, k[1], total, k[3]),
        (batch, v[1], total, v[3]),
        (batch, heads, length, total),
    ]


def _linear_flops(node: Node) -> Size:
    """Each step writes the state and reads it; the delta rules read it once more."""
    width: Size = dims(node)[-1] // node.attributes["q_num_heads"]
    is_delta = str(call_of(node).attribute("update_rule")).endswith("delta")
    return (output_size(node) + input_size(node, 2) * (1 + is_delta)) * width * 2


@describe(
    "LinearAttention", traits=Trait.CONTRACTION, axes="b,b,b,b,b,b->b,b,b", flops=_linear_flops
)
def linear_attention(
    query: TensorType,
    key: TensorType,
    value: TensorType,
    past: TensorType | None,
    *,
    q_num_heads: int,
    kv_num_heads: int,
    v_num_heads: int = 0,
    call: Call,
) -> list[TensorType]:
    batch, _, length, width = split_heads(call, query, "query", q_num_heads, "q_num_heads")
    require_at_least("kv_num_heads", kv_num_heads, 1)
    require_multiple("q_num_heads", q_num_heads, "kv_num_heads", kv_num_heads)
    attribute = "v_num_heads" if v_num_heads else "kv_num_heads"
    _, heads, _, depth = split_heads(call, value, "value", v_num_heads or kv_num_heads, attribute)
    require_shape(key, "key", (batch, length, kv_num_heads * width))
    require_shape(value, "value", (batch, length, None))
    require_shape(past, "past_state", (batch, heads, width, depth))
    state_dtype = (past or query).dtype
    return [
        TensorType(query.dtype, (batch, length, (v_num_heads or q_num_heads) * depth)),
        TensorType(state_dtype, (batch, heads, width, depth)),
        TensorType(state_dtype, (batch, length, heads, width, depth)),
    ]


def token_labels(node: Node) -> str:
    """Of a rotary embedding's data: batch, heads unless an attribute counts them, and sequence."""
    return "bs" if rank(node) == 3 else "b_s" if node.attributes.get("num_heads") else "bhs"


def _rotary_axes(node: Node) -> Iterable[Axis]:
    own, tables = token_labels(node), ",,bs" if node.input(3) else "bs,bs"
    return labelled(node, f"{own},{tables}->{own}")


@describe(
    "RotaryEmbedding",
    roles={"position_ids": Role.POSITION.of("cos_cache", 0)},
    axes=_rotary_axes,
    flops=3,
)
def rotary_embedding(
    x: TensorType,
    cos: TensorType,
    sin: TensorType,
    positions: TensorType | None,
    *,
    num_heads: int | None,
    rotary_embedding_dim: int,
    call: Call,
) -> Shape:
    require_at_least("rotary_embedding_dim", rotary_embedding_dim, 0)
    shape = require_rank(x, "X", 3, 4)
    width = (shape if x.rank == 4 else split_heads(call, x, "X", num_heads, "num_heads"))[3]
    if at_least(width, rotary_embedding_dim) is False:
        message = f"cannot rotate {rotary_embedding_dim} elements of heads of size {width}."
        raise conflict(message, width)
    table = (*[None] * (1 if positions else 2), (rotary_embedding_dim or width) // 2)
    require_shape(cos, "cos_cache", table)
    require_shape(sin, "sin_cache", cos.shape or table)
    require_shape(positions, "position_ids", (shape[0], shape[-2]))
    return shape


@describe("FlexAttention", domain="ai.onnx.preview")
def flex_attention(query: TensorType, key: TensorType, value: TensorType, *, call: Call) -> Shape:
    q, k, v = (
        dims_of(call, x, name, 4) for x, name in zip((query, key, value), "QKV", strict=True)
    )
    _match_heads(q, k, v)
    precision = call.attribute("softmax_precision")
    default = query.dtype if query.dtype is DataType.DT_DOUBLE else FLOAT
    dtype = element_type(precision, "softmax_precision") if precision else default
    for name in ("score_mod", "prob_mod"):
        if (body := call.attribute(name)) is not None:
            require_length(f"the inputs of {name}", body.inputs, 1)
            infer_graph(body, [TensorType(dtype, (*q[:3], k[2]))])
    return (*q[:3], v[3])
