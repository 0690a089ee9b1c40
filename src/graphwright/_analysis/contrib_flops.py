"""FLOPs of onnxruntime's operators: those of the standard nodes that each stands for."""

from __future__ import annotations

from functools import partial

from graphwright._analysis.flops import (
    FlopsRule,
    conv_flops,
    count_of,
    gemm_flops,
    given,
    matmul_flops,
    pool_flops,
    recurrent_flops,
    shape_of,
)
from graphwright._analysis.packing import unpacked_count
from graphwright._dims import Size, is_invented, product
from graphwright._inference.rules.microsoft_products import transposed
from graphwright._ir import Node, Shape, TensorType
from graphwright._ir.dtypes import UNDEFINED


def _per_input(node: Node, count: int, *addends: int) -> Size:
    """`count` for each element, and one more for each optional input that is added to it."""
    return count_of(node.input(0)) * (count + given(node, *addends))


def _per_output(node: Node, count: int, *addends: int) -> Size:
    return count_of(node.output) * (count + given(node, *addends))


def _each(count: int, *addends: int) -> FlopsRule:
    return lambda node: _per_input(node, count, *addends)


def _fused_matmul(node: Node) -> Size:
    results = count_of(node.output)  # first: without its shape the operands are not checked
    flags = (node.attributes.get(name, 0) for name in ("transA", "transBatchA"))
    inner = transposed(TensorType(UNDEFINED, shape_of(node.input(0))), *flags).dims[-1]
    return results * inner * 2


def _activation(node: Node) -> int:
    return int(bool(node.attributes.get("activation")))


def _projected_attention(node: Node) -> Size:
    """The projection to queries, keys and values, and the two products."""
    batch, length, width = shape_of(node.input(0))
    columns = shape_of(node.input(1))[1]
    past = node.input(4 if node.op_type == "Attention" else 8)
    keys = _key_count(node, length, 0 if past is None else shape_of(past)[3])
    hidden: Shape = node.attributes.get("qkv_hidden_sizes") or (columns // 3,) * 3
    query, _, value = hidden
    return batch * length * (columns * (width * 2 + given(node, 2)) + (query + value) * keys * 2)


def _key_count(node: Node, new: Size, cached: Size) -> Size:
    """A cache that is a shared buffer has room for the new keys too, and counts as full."""
    is_shared = node.attributes.get("past_present_share_buffer") and cached != 0
    return cached if is_shared else cached + new


def _multi_head_attention(node: Node) -> Size | None:
    query, key, past = shape_of(node.input(0)), node.input(1), node.input(6)
    if key is None:  # with the keys and values packed in
        return count_of(node.output) * query[1] * 4
    shape, cache = shape_of(key), None if past is None else shape_of(past)
    if len(shape) < 3 or (cache is not None and len(cache) != 4):
        return None
    keys = shape[2 if len(shape) == 4 else 1]
    if cache is not None:
        keys = cache[2] + (0 if given(node, 8) else keys)
    return (product(query) + count_of(node.output)) * keys * 2


def _group_query_attention(node: Node) -> Size:
    """Where the total length is data, the cache counts as full."""
    stated, past = node.input(6), node.input(3)
    keys = stated.content[0] if stated and stated.content else None
    if keys is None or isinstance(keys, float) or is_invented(keys):
        keys = shape_of(node.output)[1] + (0 if past is None else shape_of(past)[2])
    return count_of(node.output) * keys * 4


def _experts(node: Node) -> Size | None:
    """The products: each token meets the weights of `k` experts."""
    weights: Size = 0
    for slot in (2, 4, 6) if node.op_type == "MoE" else (2, 5, 8):
        if given(node, slot):
            stored = product(shape_of(node.input(slot))[1:])
            unpacked = unpacked_count(node, slot, stored) if isinstance(stored, int) else None
            weights += stored if unpacked is None else unpacked
    chosen = node.attributes.get("k", 1)
    if not isinstance(chosen, int):
        return None
    return product(shape_of(node.input(0))[:-1]) * weights * chosen * 2


CONTRIB_RULES: dict[str, FlopsRule] = {
    **dict.fromkeys(["Gelu", "QuickGelu", "QLinearLeakyRelu", "QLinearSigmoid"], _each(1)),
    **dict.fromkeys(["BiasAdd", "BiasGelu", "BiasSplitGelu"], _each(2)),
    **dict.fromkeys(["DequantizeLinear", "QuantizeLinear"], _each(2)),
    **dict.fromkeys(["QLinearAdd", "QLinearMul", "QLinearWhere"], partial(_per_output, count=1)),
    **dict.fromkeys(["FusedMatMul", "TransposeMatMul"], _fused_matmul),
    **dict.fromkeys(["MatMulBnb4", "MatMulInteger16"], matmul_flops),
    **dict.fromkeys(["NhwcMaxPool", "QLinearAveragePool"], pool_flops),
    **dict.fromkeys(["Attention", "QAttention"], _projected_attention),
    **dict.fromkeys(["MoE", "QMoE"], _experts),
    "BiasSoftmax": _each(6),
    "DynamicQuantizeLSTM": recurrent_flops,
    "DynamicQuantizeMatMul": lambda node: matmul_flops(node, 4) + _per_input(node, 4),
    "EmbedLayerNormalization": lambda node: _per_output(node, 8, 4),
    "FastGelu": _each(1, 1),
    "FusedConv": lambda node: conv_flops(node) + _per_output(node, _activation(node), 3),
    "FusedGemm": lambda node: gemm_flops(node) + _per_output(node, _activation(node)),
    "GatherBlockQuantized": partial(_per_output, count=2),
    "GemmFastGelu": lambda node: matmul_flops(node, 2) + _per_output(node, 1),
    "GroupNorm": lambda node: _per_input(node, 7 + _activation(node)),
    "GroupQueryAttention": _group_query_attention,
    "MatMulIntegerToFloat": lambda node: matmul_flops(node, 6),
    "MatMulNBits": lambda node: matmul_flops(node, 5),
    "MultiHeadAttention": _multi_head_attention,
    "QEmbedLayerNormalization": lambda node: _per_output(node, 8, 4),
    "QGemm": partial(gemm_flops, bias=6),
    "QLinearConcat": lambda node: 0,
    "QLinearConv": conv_flops,
    "QLinearGlobalAveragePool": _each(1),
    "QLinearSoftmax": _each(5),
    "RotaryEmbedding": _each(3),
    "SkipGroupNorm": lambda node: _per_input(node, 8 + _activation(node), 4),
    "SkipLayerNormalization": _each(8, 4),
    "SkipSimplifiedLayerNormalization": _each(5, 3),
}
