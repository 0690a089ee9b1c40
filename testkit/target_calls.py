"""Calls in text, as `single_calls.call_model` reads them, of operators that onnx has no cases for.

The tests lower them, and tools/derive_targets.py tries them on other runtimes.
"""

import numpy as np
import onnx

from testkit.single_calls import call_model

X = "float[n,h,8] x"
ROW = "float[8] gamma, float[8] beta, float[8] bias"
PROJECTED = f"{X}, float[8,24] w, float[24] bias"
QKV = "float[n,h,8] q, float[n,w,8] k, float[n,w,12] v"
CACHES = "float[40,2] cos, float[40,2] sin"
EMBEDDED = f"int32[n,h] ids, float[3,8] words, float[40,8] places, {ROW}"
PACKED = "float[n,40] x, uint8[3,3,{}] w, float[3,3] scales"
BLOCKS = "K=40, N=3, block_size=16"
GROUPED = (
    "float[2,{0},64] q, float[2,{0},32] k, float[2,{0},32] v, float[2,2,{1},16] pk, "
    "float[2,2,{1},16] pv, float[40,8] cos, float[40,8] sin, int32[2] last = {{{2}}}, "
    "int32 total = {{{3}}} | y, ck, cv = GroupQueryAttention<num_heads=4, kv_num_heads=2{4}>"
    "(q, k, v, pk, pv, last, total{5})"
).format
MICROSOFT = [
    f"{X} | y = Gelu(x)",
    f"{X}, {ROW} | y = BiasGelu(x, bias)",
    f"{X} | y = FastGelu(x)",
    f"{X}, {ROW} | y = FastGelu(x, bias)",
    f"{X} | y = QuickGelu(x)",
    f"{X} | y = QuickGelu<alpha=1.0>(x)",
    f"{X}, float[5,8] w | y = FusedMatMul<alpha=0.5, transB=1>(x, w)",
    "float[8] x, float[n,8,3] w | y = FusedMatMul<transA=1>(x, w)",
    "float[4,n,h] x, float[4,n,5] w | y = FusedMatMul"
    "<transA=1, transBatchA=1, transBatchB=1>(x, w)",
    'float[n,8] x, float[3,8] w, float[3] c | y = FusedGemm<transB=1, activation="Relu">(x, w, c)',
    "float[n,8] x, float[8,3] w | y = FusedGemm"
    '<activation="LeakyRelu", activation_alpha=0.3>(x, w)',
    'float[n,2,5,5] x, float[3,2,3,3] w | y = FusedConv<activation="Relu", strides=[2,2]>(x, w)',
    "float[n,2,5,5] x, float[3,2,3,3] w, float[3] b, float[n,3,3,3] z | y = FusedConv"
    '<activation="Clip", activation_params=[-1.0,2.0]>(x, w, b, z)',
    f"{X}, float[n,h,8] skip, {ROW} | y = SkipLayerNormalization(x, skip, gamma, beta)",
    f"{X}, float[1,h,8] skip, {ROW} | y,,,s = SkipLayerNormalization<epsilon=0.1>"
    "(x, skip, gamma, beta, bias)",
    f"{X}, float[n,h,8] skip, {ROW} | y,,,s = SkipSimplifiedLayerNormalization<epsilon=0.1>"
    "(x, skip, gamma, bias)",
    f"{EMBEDDED} | y, count = EmbedLayerNormalization(ids, , words, places, , gamma, beta)",
    f"{EMBEDDED}, int32[n,h] kinds, float[3,8] types, int32[n,h] mask | y, count, s = "
    "EmbedLayerNormalization<epsilon=0.1>"
    "(ids, kinds, words, places, types, gamma, beta, mask, ids)",
    f"{PROJECTED} | y = Attention<num_heads=2>(x, w, bias)",
    f"{PROJECTED}, int32[n,h] mask | y = Attention<num_heads=2, scale=0.2>(x, w, bias, mask)",
    f"{PROJECTED}, int32[n,h,h] mask | y = Attention<num_heads=2, mask_filter_value=-2.0>"
    "(x, w, bias, mask)",
    f"{PROJECTED}, int32[n] ends | y = Attention<num_heads=2>(x, w, bias, ends)",
    "float[2,5,8] x, float[8,24] w, float[24] bias, int32[4] bounds = {5,3,2,0} | y = Attention"
    "<num_heads=2>(x, w, bias, bounds)",
    f"{PROJECTED}, float[n,2,h,h] added | y = Attention<num_heads=2, qkv_hidden_sizes=[6,6,12]>"
    "(x, w, bias, , , added)",
    f"{PROJECTED}, float[2,n,2,w,4] past | y, present = Attention<num_heads=2, unidirectional=1>"
    "(x, w, bias, , past)",
    f"{QKV} | y = MultiHeadAttention<num_heads=2>(q, k, v)",
    f"{QKV}, float[28] bias, int32[n,w] mask, float[1,2,h,w] added | y = MultiHeadAttention"
    "<num_heads=2, scale=0.2>(q, k, v, bias, mask, added)",
    "float[n,h,8] q, float[n,2,w,4] k, float[n,2,w,4] v, float[24] bias | y = MultiHeadAttention"
    "<num_heads=2>(q, k, v, bias)",
    f"{X}, float[n,2,w,4] pk, float[n,2,w,4] pv | y, ck, cv = MultiHeadAttention"
    "<num_heads=2, unidirectional=1>(x, x, x, , , , pk, pv)",
    f"{X}, int64[n,h] at, {CACHES} | y = RotaryEmbedding(x, at, cos, sin)",
    f"float[n,2,h,4] x, int64[1] at, {CACHES} | y = RotaryEmbedding"
    "<interleaved=1>(x, at, cos, sin)",
    f"float[n,h,16] x, int64[n,h] at, {CACHES} | y = RotaryEmbedding"
    "<num_heads=2, rotary_embedding_dim=4>(x, at, cos, sin)",
    GROUPED(3, 0, "2,2", 3, "", ""),  # a prompt
    GROUPED(3, 0, "2,1", 3, "", ""),  # that is padded
    GROUPED(3, 6, "2,2", 3, ", do_rotary=1", ", cos, sin"),  # into a buffer
    GROUPED(1, 4, "4,2", 5, ", do_rotary=1, rotary_interleaved=1", ", cos, sin"),  # the next token
    GROUPED(1, 8, "4,6", 7, ", local_window_size=2, softcap=1.5, scale=0.3", ""),
    "float[1,2,128] q, float[1,2,3,16] pk, float[1,2,3,16] pv, float[1,4,2,5] added, "
    "int32[1] last = {4}, int32 total = {5} | y, ck, cv = GroupQueryAttention"
    "<num_heads=4, kv_num_heads=2>(q, , , pk, pv, last, total, , , , added)",
    f"{PACKED.format(8)} | y = MatMulNBits<{BLOCKS}, bits=4>(x, w, scales)",
    f"{PACKED.format(8)}, uint8[3,2] zeros, float[3] bias | y = MatMulNBits<{BLOCKS}, bits=4>"
    "(x, w, scales, zeros, , bias)",
    f"{PACKED.format(8)}, float[3,3] zeros | y = MatMulNBits<{BLOCKS}, bits=4>"
    "(x, w, scales, zeros)",
    f"{PACKED.format(16)}, uint8[3,3] zeros | y = MatMulNBits<{BLOCKS}, bits=8>"
    "(x, w, scales, zeros)",
    f"{PACKED.format(4)} | y = MatMulNBits<{BLOCKS}, bits=2>(x, w, scales)",
    f"{X}, uint8[8,3] w, float[3] scale, uint8[3] zero, float[3] bias | y = DynamicQuantizeMatMul"
    "(x, w, scale, zero, bias)",
    "uint8[n,8] x, uint8[8,3] w, float a, float[3] b, uint8 za, uint8 zb | y = MatMulIntegerToFloat"
    "(x, w, a, b, za, zb)",
    f"{X}, float s = {{0.1}}, uint8 z = {{9}} | y = QuantizeLinear(x, s, z)",
    "uint8[n,3] x, float[3] s, uint8[3] z | y = DequantizeLinear<axis=1>(x, s, z)",
]


def microsoft_model(text, opset=17):
    model = call_model(text.replace(",,,", ',"","",'), opset)
    model.graph.node[0].domain = "com.microsoft"
    return model


def feeds_at(model, sizes):
    """Bytes take any value, masks are 0 or 1, and other integers are 0 to 2."""
    random, feeds = np.random.default_rng(0), {}
    for value in model.graph.input:
        tensor = value.type.tensor_type
        shape = [sizes.get(dim.dim_param, dim.dim_value) for dim in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        if dtype.kind in "iub":
            end = 256 if dtype == np.uint8 else 2 if value.name == "mask" else 3
            feeds[value.name] = np.asarray(random.integers(0, end, shape)).astype(dtype)
        else:
            feeds[value.name] = np.asarray(random.normal(size=shape)).astype(dtype)
        if value.name in ("mask", "ends"):  # a row that sees nothing has only rounding noise
            feeds[value.name][..., 0 if value.name == "mask" else slice(None)] |= 1
    return feeds
