"""onnxruntime's attention operators. Heads are laid out as [batch, head, position, width]."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.expansions.attention import (
    for_each_head,
    heads_first,
    heads_joined,
)
from graphwright._passes.lowering.expansions.microsoft import plus, read_call
from graphwright._passes.lowering.operands import (
    END,
    cast,
    constant,
    counting,
    dtype_of,
    fixed_size,
    gives,
    rank_of,
    reshaped,
    size_of,
    sizes_of,
    sliced,
    vector,
)
from graphwright._passes.lowering.registry import lowering
from graphwright._rewrite.queries import same_size
from graphwright._schemas import MICROSOFT

_MASKED = {"num_heads": 0, "scale": 0.0, "unidirectional": 0, "mask_filter_value": -10000.0}


def _hidden(x: TensorHolder) -> int:
    if not (size := fixed_size(x, -1, "the hidden size")):
        raise Refusal("its hidden size is 0")
    return size


def _scores(query: TensorHolder, key: TensorHolder, scale: float) -> TensorHolder:
    scaled = query * (scale or _hidden(query) ** -0.5)
    return op.MatMul(scaled, op.Transpose(key, perm=[0, 1, 3, 2]))


def _only(is_seen: TensorHolder, scores: TensorHolder) -> TensorHolder:
    """Not infinite: a row of padding may see nothing, and its NaN would spread."""
    return op.Where(is_seen, scores, constant(scores, np.finfo(np.float32).min))


def _padding(mask: TensorHolder, key: TensorHolder) -> TensorHolder:
    """Which keys are hidden, from ones and zeros, or from ends that starts may follow."""
    if rank_of(mask) in (2, 3):
        return op.Unsqueeze(mask < 1, [1, 2] if mask.rank == 2 else [1])
    if mask.rank != 1:
        raise Refusal(f"a mask of rank {mask.rank} is not covered")
    places, batch = counting(key, size_of(key, 2)), size_of(key, 0)
    bounds = op.Unsqueeze(cast(mask, np.int64), [1, 2, 3])
    assert mask.shape is not None and key.shape is not None
    if same_size(key, mask.shape[0], key.shape[0]):
        return op.Not(places < bounds)
    starts = op.Concat(sliced(bounds, 0, batch, END), bounds * 0, axis=0)
    return op.Or(op.Not(places < sliced(bounds, 0, 0, batch)), places < sliced(starts, 0, 0, batch))


def _attend(
    heads: list[TensorHolder], mask: Any, bias: Any, settings: dict[str, Any]
) -> TensorHolder:
    query, key, value = heads
    scores = plus(_scores(query, key, settings["scale"]), bias)
    if mask is not None:
        low = constant(scores, settings["mask_filter_value"])
        scores = scores + op.Where(_padding(mask, key), low, constant(scores, 0))
    if settings["unidirectional"]:
        length, total = size_of(query, 2), size_of(key, 2)
        last = op.Unsqueeze(counting(key, length) + (total - length), [1])
        scores = _only(op.Not(counting(key, total) > last), scores)
    return heads_joined(op.MatMul(op.Softmax(scores), value))


@lowering("Attention", domain=MICROSOFT)
def projected_attention(node: Node) -> tuple[TensorHolder, TensorHolder | None]:
    idle = {"do_rotary": 0, "past_present_share_buffer": 0, "rotary_embedding_dim": 0}
    operands, settings = read_call(node, 6, idle, qkv_hidden_sizes=(), **_MASKED)
    x, weights, bias, mask, past, added = operands
    sizes = list(settings["qkv_hidden_sizes"]) or [_hidden(weights) // 3] * 3
    projected = op.Split(plus(op.MatMul(x, weights), bias), sizes, axis=-1)
    heads = [heads_first(part, settings["num_heads"]) for part in projected]
    if past is not None:
        heads[1:] = [op.Concat(op.Gather(past, i), heads[i + 1], axis=2) for i in (0, 1)]
    present = None
    if gives(node, 1):
        present = op.Concat(*(op.Unsqueeze(part, [0]) for part in heads[1:]), axis=0)
    return _attend(heads, mask, added, settings), present


@lowering("MultiHeadAttention", domain=MICROSOFT)
def multi_head_attention(node: Node) -> tuple[TensorHolder, ...]:
    operands, settings = read_call(node, 8, **_MASKED)
    *given, bias, mask, added, past_key, past_value = operands
    if any(x is None for x in given) or rank_of(given[0]) != 3:
        raise Refusal("packed queries, keys and values are not covered")
    if settings["unidirectional"] and not same_size(given[0], *(x.shape[1] for x in given[:2])):
        raise Refusal("it is unidirectional, but its queries and keys may differ in number")
    count = settings["num_heads"]
    sizes = [_hidden(x) * (1 if rank_of(x) == 3 else count) for x in given]
    biases = [None] * 3 if bias is None else op.Split(bias, sizes)
    heads = [
        heads_first(plus(x, part), count) if x.rank == 3 else x  # a cache has its bias already
        for x, part in zip(given, biases, strict=True)
    ]
    if past_key is not None:
        pasts = zip((past_key, past_value), heads[1:], strict=True)
        heads[1:] = [op.Concat(past, new, axis=2) for past, new in pasts]
    return _attend(heads, mask, added, settings), *heads[1:]


@lowering("RotaryEmbedding", domain=MICROSOFT)
def rotary_embedding(node: Node) -> TensorHolder:
    idle = {"is_packed_batching": 0, "scale": 1.0}
    (x, positions, cos, sin), settings = read_call(
        node, 4, idle, interleaved=0, num_heads=0, rotary_embedding_dim=0
    )
    if rank_of(positions) < 2:  # the first position alone
        places = counting(x, length := size_of(x, -2)) + positions
        positions = op.Expand(places, vector(x, [size_of(x, 0), length]))
    if rank_of(x) == 3 and not settings["num_heads"]:
        settings["num_heads"] = _hidden(x) // (2 * _hidden(cos))
    kept = {name: value for name, value in settings.items() if value and name not in idle}
    return op.RotaryEmbedding(x, cos, sin, positions, **kept)


@lowering("GroupQueryAttention", domain=MICROSOFT)
def group_query_attention(node: Node) -> tuple[TensorHolder, ...]:
    idle = {"causal": 1, "qk_output": 0, "sliding_window_cache": 0}
    own = dict.fromkeys(["num_heads", "kv_num_heads", "do_rotary", "rotary_interleaved"], 0)
    operands, settings = read_call(
        node, 11, idle, scale=0.0, softcap=0.0, local_window_size=-1, smooth_softmax=0, **own
    )
    if settings["smooth_softmax"] == 1:
        raise Refusal("its smooth_softmax=1 is not covered")
    query, key, value, past_key, past_value, last, total, cos, sin, positions, bias = operands
    if positions is not None:
        raise Refusal("its position_ids are not covered")
    count, shared = settings["num_heads"], settings["kv_num_heads"]
    if key is None:
        width = _hidden(query) // (count + 2 * shared)
        query, key, value = op.Split(query, [count * width, *[shared * width] * 2], axis=-1)
    query, key, value = (
        heads_first(query, count),
        heads_first(key, shared),
        heads_first(value, shared),
    )

    # Each sample's new keys follow its own past. A first prompt has none, and is padded at the end.
    length, total = size_of(query, 2), op.Reshape(cast(total, np.int64), [1])
    last = op.Reshape(cast(last, np.int64), [-1, 1])
    start = (last + 1 - length) * cast(total > length, np.int64)
    places = start + counting(query, length)
    if settings["do_rotary"]:
        turn = {"interleaved": settings["rotary_interleaved"]}
        turn["rotary_embedding_dim"] = 2 * _hidden(cos)
        query, key = (op.RotaryEmbedding(x, cos, sin, places, **turn) for x in (query, key))
    if past_key is not None:
        slots = counting(query, op.Max(total, vector(total, [size_of(past_key, 2)])))
        key, value = _cached(past_key, key, start, slots), _cached(past_value, value, start, slots)
    else:
        slots = counting(query, length)

    scores = _scores(query, for_each_head(key, query), settings["scale"])
    if cap := settings["softcap"]:
        scores = op.Tanh(scores / cap) * cap
    if bias is not None:
        scores = scores + op.Gather(bias, op.Min(slots, total - 1), axis=3)
    places = op.Unsqueeze(places, [1, 3])
    is_seen = op.Not(slots > op.Min(places, op.Unsqueeze(last, [1, 3])))
    if (window := settings["local_window_size"]) >= 0:
        is_seen = op.And(is_seen, slots > places - window)
    weights = op.Softmax(_only(is_seen, scores))
    return heads_joined(op.MatMul(weights, for_each_head(value, query))), key, value


def _cached(
    past: TensorHolder, new: TensorHolder, start: TensorHolder, slots: TensorHolder
) -> TensorHolder:
    """For each sample, its past up to `start`, what is new, and then zeros."""
    if dtype_of(past) != dtype_of(new):
        raise Refusal("a quantised cache is not covered")
    batch, heads, length, width = sizes_of(new)
    stored = size_of(past, 2)
    rows = op.Pad(op.Concat(past, new, axis=2), [0, 0, 0, 0, 0, 0, 1, 0])
    each = stored + length + 1
    picked = op.Where(slots < start, slots, op.Min(slots - start, vector(new, [length])) + stored)
    firsts = reshaped(counting(new, batch * heads) * each, [batch, heads, 1])
    rows = reshaped(rows, [batch * heads * each, width])
    return op.Gather(rows, firsts + op.Unsqueeze(picked, [1]))
