"""Operators that onnxruntime defines and onnx does not, as far as shape rules need them."""

from __future__ import annotations

from functools import cache

from onnx import AttributeProto

from graphwright._ir import DataType, TensorType
from graphwright._schemas.signature import AttributeSpec, Formal, Signature

MICROSOFT = "com.microsoft"

# `name:type?`: the type is a variable or, in lower case, an element type; `?` marks it optional.
# onnxruntime adds inputs, outputs and attributes without a new version, so more may follow.
_MICROSOFT = {
    "Attention": (
        "input:T weights:T bias:T? mask_index? past:T? attention_bias:T? past_sequence_length? ->"
        " output:T present:T"
    ),
    "BiasAdd": "X:T bias:T skip:T -> Y:T",
    "BiasGelu": "A:T B:T -> C:T",
    "BiasSoftmax": "data:T bias:T -> output:T",
    "BiasSplitGelu": "X:T bias:T -> Y:T",
    "DequantizeLinear": "x:T1 x_scale:T2 x_zero_point:T1? -> y:T2",
    "DynamicQuantizeLSTM": (
        "X W:T2 R:T2 B? sequence_lens? initial_h? initial_c? P? W_scale? W_zero_point? R_scale? "
        "R_zero_point? -> Y:float Y_h:float Y_c:float"
    ),
    "DynamicQuantizeMatMul": "A B:T2 b_scale b_zero_point:T2? bias? -> Y:float",
    "EmbedLayerNormalization": (
        "input_ids segment_ids? word_embedding:T position_embedding:T segment_embedding:T? "
        "gamma:T beta:T mask? position_ids? -> output:T mask_index:int32? embedding_sum:T"
    ),
    "FastGelu": "X:T bias:T? -> Y:T",
    "FusedConv": "X:T W:T B:T? Z:T? -> Y:T",
    "FusedGemm": "A:T B:T C:T? -> Y:T",
    "FusedMatMul": "A:T B:T -> Y:T",
    "GatherBlockQuantized": "data:T1 indices scales:T2 zero_points:T1? -> output:T2",
    "Gelu": "X:T -> Y:T",
    "GemmFastGelu": "X:T W:T bias:T? -> Y:T",
    "GroupNorm": "X:T gamma:M beta:M -> Y:T",
    "GroupQueryAttention": (
        "query:T key:T? value:T? past_key:T_CACHE? past_value:T_CACHE? seqlens_k "
        "total_sequence_length cos_cache? sin_cache? position_ids? attention_bias? head_sink? "
        "k_scale? v_scale? q_norm_weight? k_norm_weight? query_seqlens? -> "
        "output:T present_key:T_CACHE present_value:T_CACHE output_qk:T"
    ),
    "MatMulBnb4": "A:T1 B absmax:T1 -> Y:T1",
    "MatMulInteger16": "A B -> Y",
    "MatMulIntegerToFloat": (
        "A:T1 B:T2 a_scale:T3 b_scale:T3 a_zero_point:T1? b_zero_point:T2? bias:T3? -> Y:T3"
    ),
    "MatMulNBits": "A:T1 B scales:T1 zero_points? g_idx? bias:T1? -> Y:T1",
    "MoE": "input:T router_probs:T -> output:T",
    "MultiHeadAttention": (
        "query:T key:T? value:T? bias:T? key_padding_mask? attention_bias:T? past_key:T? "
        "past_value:T? past_sequence_length? -> output:T present_key:T present_value:T qk"
    ),
    "NhwcMaxPool": "x:T -> y:T",
    "QAttention": (
        "input:T1 weight:T2 bias:T3 input_scale:T3 weight_scale:T3 mask_index? "
        "input_zero_point:T1? weight_zero_point:T2? past:T3? -> output:T3 present:T3"
    ),
    "QEmbedLayerNormalization": (
        "input_ids segment_ids? word_embedding_quant:T2 position_embedding_quant:T2 "
        "segment_embedding? gamma_quant? beta_quant? mask? word_embedding_scale? -> "
        "layernorm_out:float mask_index_out:int32"
    ),
    "QGemm": (
        "A:TA a_scale a_zero_point:TA B:TB b_scale b_zero_point:TB C? y_scale? y_zero_point? -> Y"
    ),
    "QLinearAdd": (
        "A:T A_scale A_zero_point:T? B:T B_scale B_zero_point:T? C_scale C_zero_point:T? -> C:T"
    ),
    "QLinearAveragePool": "X:T x_scale x_zero_point:T? y_scale y_zero_point:T? -> Y:T",
    "QLinearConcat": "Y_scale Y_zero_point:T8 -> Y:T8",
    "QLinearConv": (
        "x:T1 x_scale x_zero_point:T1 w:T2 w_scale w_zero_point:T2 y_scale y_zero_point:T3 B? -> "
        "y:T3"
    ),
    "QLinearGlobalAveragePool": "X:T x_scale x_zero_point:T y_scale y_zero_point:T -> Y:T",
    "QLinearLeakyRelu": "X:T X_scale X_zero_point:T? Y_scale Y_zero_point:T? -> Y:T",
    "QLinearMul": (
        "A:T A_scale A_zero_point:T? B:T B_scale B_zero_point:T? C_scale C_zero_point:T? -> C:T"
    ),
    "QLinearSigmoid": "X:T X_scale X_zero_point:T? Y_scale Y_zero_point:T? -> Y:T",
    "QLinearSoftmax": "X:T X_scale x_zero_point:T? y_scale y_zero_point:T -> Y:T",
    "QLinearWhere": (
        "condition X:T x_scale x_zero_point:T Y:T y_scale y_zero_point:T z_scale z_zero_point:T "
        "-> Z:T"
    ),
    "QMoE": "input:T router_probs:T fc1_experts_weights? fc1_scales? -> output:T",
    "QuantizeLinear": "x:T1 y_scale:T1 y_zero_point:T2? -> y:T2",
    "QuickGelu": "X:T -> Y:T",
    "RotaryEmbedding": "input:T position_ids cos_cache:T sin_cache:T -> output:T",
    "SkipGroupNorm": "X:T gamma:M beta:M skip:T bias:T? -> Y:T S:T",
    "SkipLayerNormalization": (
        "input:T skip:T gamma:T beta:T? bias:T? -> output:T mean:float? inv_std_var:float? "
        "input_skip_bias_sum:T"
    ),
    "SkipSimplifiedLayerNormalization": (
        "input:T skip:T gamma:T bias:T? -> output:T mean:float? inv_std_var:float? "
        "input_skip_bias_sum:T"
    ),
    "TransposeMatMul": "A:T B:T -> Y:T",
}
# Its optimiser writes these into the default domain, whatever the model's opset.
_DEFAULT = {
    "LayerNormalization": "X Scale:V B:V? -> Y:V Mean InvStdDev",
    "SimplifiedLayerNormalization": "X scale:V -> Y:V inv_std_var",
}
CALLS = {MICROSOFT: _MICROSOFT, "": _DEFAULT}

_ATTRIBUTES = {
    name: AttributeSpec(kind)
    for kind, names in {
        AttributeProto.INT: (
            "K N axis bits ceil_mode channels_last gather_axis group hidden_size "
            "kv_num_heads num_heads past_present_share_buffer sliding_window_cache stash_type "
            "transA transB transBatchA transBatchB"
        ),
        AttributeProto.INTS: "dilations kernel_shape pads qkv_hidden_sizes strides",
        AttributeProto.STRING: "auto_pad direction",
    }.items()
    for name in names.split()
}
_TENSORS = frozenset(str(TensorType(dtype, None).constraint) for dtype in DataType if dtype)
_FURTHER = Formal("further", "", _TENSORS, optional=True, variadic=True)


def _formal(text: str) -> Formal:
    name, _, type_ = text.removesuffix("?").partition(":")
    if type_.islower():
        return Formal(name, "", frozenset([f"tensor({type_})"]), text.endswith("?"))
    return Formal(name, type_, _TENSORS, text.endswith("?"))


@cache
def runtime_signature(domain: str, op_type: str) -> Signature | None:
    call = CALLS.get(domain, {}).get(op_type)
    if call is None:
        return None
    inputs, outputs = ([*map(_formal, side.split())] for side in call.split("->"))
    return Signature(
        domain,
        op_type,
        inputs=(*inputs, _FURTHER),
        outputs=(*outputs, _FURTHER),
        attributes=_ATTRIBUTES,
        min_inputs=max(count for count, formal in enumerate(inputs, 1) if not formal.optional),
        is_partial=True,
    )
