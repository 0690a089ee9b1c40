"""Attention and rotary embeddings. onnx's own bodies are several times the size."""

from __future__ import annotations

import math
from functools import reduce
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.lowering.operands import (
    END,
    cast,
    constant,
    counting,
    dtype_of,
    inputs_of,
    moved,
    product,
    quotient,
    rank_of,
    size_of,
    sliced,
    vector,
)
from graphwright._passes.lowering.registry import lowering
from graphwright._passes.lowering.steps.layers import padded_mask


def _split_heads(x: TensorHolder, heads: int) -> TensorHolder:
    """From [batch, length, heads * size] to [batch, length, heads, size]."""
    return op.Reshape(x, vector(x, [0, 0, heads, quotient(size_of(x, 2), heads)]))


def heads_first(x: TensorHolder, heads: int) -> TensorHolder:
    return moved(_split_heads(x, heads), 2, 1)


def heads_joined(x: TensorHolder) -> TensorHolder:
    return _merge_last_two(moved(x, 1, 2))


def _merge_last_two(x: TensorHolder) -> TensorHolder:
    width = product([size_of(x, -2), size_of(x, -1)])
    return op.Reshape(x, vector(x, [*[0] * (rank_of(x) - 2), width]))


@lowering("Attention")
def attention(node: Node, *, scale: float | None) -> Any:
    q, k, v, mask, past_k, past_v, lengths = inputs_of(node, 7)
    if mask is not None:
        mask = padded_mask(mask, k, past_k)
    is_packed = rank_of(q) == 3
    if is_packed:
        q = heads_first(q, node.attribute("q_num_heads"))
        k, v = (heads_first(x, node.attribute("kv_num_heads")) for x in (k, v))
    if past_k is not None:
        k, v = op.Concat(past_k, k, axis=2), op.Concat(past_v, v, axis=2)

    if scale is None and isinstance(size := size_of(q, 3), int):
        scale = 1 / math.sqrt(size or 1)
    if scale is None:
        scaled = q / cast(op.Sqrt(op.Cast(size_of(q, 3), to=np.float32)), dtype_of(q))
    else:
        scaled = q if scale == 1 else q * constant(q, scale)
    stages = [scores := scaled @ moved(for_each_head(k, q), 3, 2)]
    if (cap := node.attribute("softcap")) > 0:
        scores = op.Tanh(scores / constant(q, cap)) * constant(q, cap)
    bias = _bias(q, mask, _allowed(node, q, k, past_k, lengths))
    stages += [scores, scores := scores if bias is None else scores + bias]

    weights = op.Softmax(scores, axis=-1)
    may_mask_all = mask is not None or lengths is not None
    if bias is not None and (may_mask_all or node.attribute("left_window_size") >= 0):
        is_masked = op.Equal(op.ReduceMax(bias, [-1]), constant(q, -np.inf))
        weights = op.Where(is_masked, constant(q, 0), weights)
    y = cast(weights, dtype_of(v)) @ for_each_head(v, q)
    y = cast(heads_joined(y) if is_packed else y, dtype_of(q))
    return y, k, v, [*stages, weights][node.attribute("qk_matmul_output_mode")]


def for_each_head(x: TensorHolder, q: TensorHolder) -> TensorHolder:
    """Keys or values, repeated for each query head of their group."""
    ours, theirs = size_of(x, 1), size_of(q, 1)
    if isinstance(ours, int) and (ours == 1 or (isinstance(theirs, int) and ours == theirs)):
        return x
    return op.Gather(x, op.Div(counting(x, theirs), quotient(theirs, ours)), axis=1)


def _allowed(
    node: Node, q: TensorHolder, k: TensorHolder, past: Any, lengths: Any
) -> TensorHolder | None:
    """Which keys each query may see, by their positions alone."""
    keys, queries = counting(q, size_of(k, 2)), op.Unsqueeze(counting(q, size_of(q, 2)), [1])
    conditions = []
    if lengths is not None:
        lengths = op.Unsqueeze(lengths, [1, 2, 3])
        queries = queries + (lengths - size_of(q, 2))
        conditions.append(keys < lengths)
    elif past is not None:
        queries = queries + size_of(past, 2)
    ahead = 0 if node.attribute("is_causal") else node.attribute("right_window_size")
    if ahead >= 0:
        conditions.append(keys <= (queries + ahead if ahead else queries))
    if (behind := node.attribute("left_window_size")) >= 0:
        conditions.append(keys >= queries - behind)
    return reduce(op.And, conditions) if conditions else None


def _bias(q: TensorHolder, mask: Any, allowed: TensorHolder | None) -> Any:
    if mask is not None and dtype_of(mask) == np.bool_:
        mask, allowed = None, mask if allowed is None else mask & allowed
    bias = None if mask is None else cast(mask, dtype_of(q))
    if allowed is None:
        return bias
    return op.Where(allowed, constant(q, 0) if bias is None else bias, constant(q, -np.inf))


@lowering("RotaryEmbedding")
def rotary_embedding(node: Node, x: Any, cos: Any, sin: Any, positions: Any) -> Any:
    is_packed = rank_of(x) == 3
    heads = _split_heads(x, node.attribute("num_heads")) if is_packed else x
    width = node.attribute("rotary_embedding_dim") or size_of(heads, 3)
    half = quotient(width, 2)
    if positions is not None:
        cos, sin = op.Gather(cos, positions), op.Gather(sin, positions)
    cos, sin = (op.Unsqueeze(sliced(t, 2, 0, half), [2 if is_packed else 1]) for t in (cos, sin))
    if node.attribute("interleaved"):
        real, imaginary = sliced(heads, 3, 0, width, 2), sliced(heads, 3, 1, width, 2)
    else:
        real, imaginary = sliced(heads, 3, 0, half), sliced(heads, 3, half, width)
    parts = [real * cos - imaginary * sin, real * sin + imaginary * cos]
    if node.attribute("interleaved"):
        parts = [_merge_last_two(op.Concat(*(op.Unsqueeze(p, [4]) for p in parts), axis=4))]
    if isinstance(width, int) and width != (heads.shape or (0,))[-1]:
        parts.append(sliced(heads, 3, width, END))
    y = op.Concat(*parts, axis=3)
    return _merge_last_two(y) if is_packed else y
