"""The standard operators without windows against onnxruntime, old opsets included."""

import pytest

import graphwright as gw
from testkit.single_calls import WITH_EMPTY, assert_agrees, call_model
from testkit.support import dims

X = "float[n,h,w] x"
IMAGE = "float[n,4,h,w] x"

MATRICES = [
    (7, "float[h,n] a, float[w,h] b, float[w] c | y = Gemm<transA=1, transB=1>(a, b, c)"),
    (13, "float[n,h] a, float[h,w] b | y = Gemm(a, b)"),
    (12, f'{X}, float[n,w,3] b | y = Einsum<equation="bij, bjk -> bik">(x, b)'),
    (12, f'{X}, float[1,w,3] b | y = Einsum<equation="bij,bjk->bik">(x, b)'),
    (12, f'{X}, float[1,w,3] b | y = Einsum<equation="...ij,...jk">(x, b)'),
    (12, f'{X} | y = Einsum<equation="cba">(x)'),
    (12, f'{X} | y = Einsum<equation="aBc->Ba">(x)'),
    (12, f'{X} | y = Einsum<equation="i...->...i">(x)'),
    (12, 'float[n,h,h] x | y = Einsum<equation="bii->bi">(x)'),
    (11, "float[n,h,h] x | y = Det(x)"),
    (14, f"{X}, int64 k | y = Trilu(x, k)"),
]
NORMALIZATIONS = [
    (9, f"{IMAGE}, float[4] p | y = BatchNormalization(x, p, p, p, p)"),
    (7, f"{IMAGE}, float[4,h,w] p | y = BatchNormalization<spatial=0>(x, p, p, p, p)"),
    (15, f"{IMAGE}, float[4] p | y, m, v = BatchNormalization<training_mode=1>(x, p, p, p, p)"),
    (7, f"{IMAGE}, float[4] p | y = InstanceNormalization(x, p, p)"),
    (21, f"{IMAGE}, float[4] p | y = GroupNormalization<num_groups=2>(x, p, p)"),
    (17, "float16[n,h,w] x, float16[h,w] s | y, m, d = LayerNormalization<axis=1>(x, s)"),
    (23, f"{X}, float[w] s | y = RMSNormalization(x, s)"),
    (7, f"{IMAGE} | y = LRN<size=3>(x)"),
    (13, f'{X}, int64[n,w] t | y, p = SoftmaxCrossEntropyLoss<reduction="none">(x, t)'),
]
LAYOUTS = [
    (7, "float[n,5] x | a, b = Split<axis=1, split=[2,3]>(x)"),
    (11, f"{X} | a, b = Split<axis=-1>(x)"),
    (13, "float[n,5] x, int64[3] s = {0,4,1} | a, b, c = Split<axis=1>(x, s)"),
    (18, f"{X} | a, b = Split<axis=1, num_outputs=2>(x)"),
    (18, f"{X} | a, b, c = Split<axis=2, num_outputs=3>(x)"),
    (7, f"{X} | y = Pad<pads=[0,1,2,0,3,-1]>(x)"),
    (11, f'{X}, int64[6] p = {{0,1,2,0,3,4}} | y = Pad<mode="edge">(x, p)'),
    (18, f'{X}, int64[2] p = {{1,2}}, int64[1] a = {{-2}} | y = Pad(x, p, "", a)'),
    (13, f"{X}, int64[3] r = {{2,0,3}} | y = Tile(x, r)"),
    (15, f"{X} | s = Shape(x) y = Tile(x, s)"),
    (7, f"{IMAGE} | y = DepthToSpace<blocksize=2>(x)"),
    (13, "float[n,h,4,6] x | y = SpaceToDepth<blocksize=2>(x)"),
    (10, f"{X}, int64[h] l | y = ReverseSequence(x, l)"),
]
RESAMPLING = [
    (7, f"{IMAGE} | y = Upsample<scales=[1.0,1.0,2.0,1.5]>(x)"),
    (9, f"{IMAGE}, float[4] s = {{1,1,3,2}} | y = Upsample(x, s)"),
    (10, f"{IMAGE}, float[4] s = {{1,1,0.5,0.75}} | y = Resize(x, s)"),
    (11, f"{IMAGE}, float[0] e = {{}}, int64[4] s = {{1,4,5,6}} | y = Resize(x, e, e, s)"),
    (18, f'{IMAGE}, float[2] s = {{2,4}} | y = Resize<axes=[-1,2]>(x, "", s)'),
    (16, f"{IMAGE}, float[n,w,3,2] g | y = GridSample(x, g)"),
    (20, "float[2,2,3] t, int64[4] s = {2,1,5,6} | y = AffineGrid(t, s)"),
]
SCATTERING = [
    (11, f"{X}, int64[n,2,w] i | y = GatherElements<axis=-2>(x, i)"),
    (11, f"{X}, int64[h,3,2] i | y = GatherND(x, i)"),
    (13, f"{X}, int64[n,3,1] i | y = GatherND<batch_dims=1>(x, i)"),
    (9, f"{X}, int64[n,1,w] i, float[n,1,w] u | y = Scatter<axis=1>(x, i, u)"),
    (18, f'{X}, int64[3,2] i, float[3,w] u | y = ScatterND<reduction="max">(x, i, u)'),
    (9, "int64[n,h] i, int64 d = {5}, float[2] v | y = OneHot<axis=1>(i, d, v)"),
    (11, "float[n,h] i, float[1] d = {5.5}, float[2] v | y = OneHot(i, d, v)"),
]
SEARCHING = [
    (7, f"{X} | y = ArgMax(x)"),
    (13, f"{X} | y = ArgMin<axis=-1, keepdims=0>(x)"),
    (9, f"{X} | v, i = TopK<k=2, axis=1>(x)"),
    (11, f"{X}, int64[1] k = {{3}} | v, i = TopK(x, k)"),
    (10, f"{X} | s = Shape(x) o = ConstantOfShape<value=int64[1] {{1}}>(s) y = NonZero(o)"),
    (11, f"{X}, int32 a | y = CumSum(x, a)"),
]
RECURRENT = [
    (7, f"{X}, float[1,3,w] k, float[1,3,3] r | y, s = RNN<hidden_size=3>(x, k, r)"),
    (
        14,
        f"{X}, float[2,9,w] k, float[2,9,3] r"
        '| y, s = GRU<hidden_size=3, direction="bidirectional">(x, k, r)',
    ),
    (7, f'{X}, float[1,12,w] k, float[1,12,3] r | "", s, c = LSTM<hidden_size=3>(x, k, r)'),
]
QUANTIZATION = [
    (10, f"{X}, float s | y = QuantizeLinear(x, s)"),
    (13, f"{X}, float[h] s, int8[h] z | y = QuantizeLinear(x, s, z)"),
    (21, f"{X}, float s | y = QuantizeLinear<output_dtype=5>(x, s)"),
    (21, "int8[n,7] x, float16[n,2] s | y = DequantizeLinear<block_size=4>(x, s)"),
    (11, f"{X} | y, s, z = DynamicQuantizeLinear(x)"),
    (10, "uint8[n,h,w] a, uint8[w,3] b, float s, uint8 z | y = QLinearMatMul(a,s,z,b,s,z,s,z)"),
]
ATTENTION = [
    (23, "float[n,4,h,8] q, float[n,2,w,8] k, float[n,2,w,6] v | y = Attention(q, k, v)"),
    (
        23,
        "float[n,h,16] q, float[n,h,8] k, float[n,2,w,4] p"
        '| y, pk, pv, qk = Attention<q_num_heads=4, kv_num_heads=2>(q, k, k, "", p, p)',
    ),
    (23, "float[n,2,h,8] x, float[50,4] c, int64[n,h] p | y = RotaryEmbedding(x, c, c, p)"),
]
RANDOM = [
    (7, "| y = RandomNormal<shape=[2,3], dtype=11>()"),
    (7, f"{X} | y = RandomUniformLike<dtype=11>(x)"),
    (15, f"{X} | y = Bernoulli<dtype=9>(x)"),
    (7, "float[n,h] x | y = Multinomial<sample_size=3>(x)"),
    (9, "float[h,w] x | y = EyeLike<dtype=7>(x)"),
    (13, f"{X} | y, m = Dropout(x)"),
]
SIGNALS = [
    (17, "float[n,h,w,1] x | y = DFT<onesided=1>(x)"),
    (20, "float[n,h,w,2] x, int64 l = {8} | y = DFT(x, l)"),
    (20, "float[n,h,w,1] x | y = DFT<onesided=1>(x)"),
    (17, "float[n,w,1] x, int64 s = {2}, float[4] k | y = STFT(x, s, k)"),
    (17, 'float[n,w] x, int64 s = {3}, int64 l = {4} | y = STFT<onesided=0>(x, s, "", l)'),
    (17, "int64 s = {9} | y = HannWindow<output_datatype=11>(s)"),
    (10, 'string[w] x | y = StringNormalizer<locale="C", is_case_sensitive=1>(x)'),
]


@pytest.mark.parametrize(
    ("opset", "text"),
    [
        *MATRICES,
        *RESAMPLING,
        *SCATTERING,
        *SEARCHING,
        *RANDOM,
        *NORMALIZATIONS,
        *RECURRENT,
        *QUANTIZATION,
        *ATTENTION,
        *SIGNALS,
    ],
)
def test_types_are_exact(opset, text):
    assert_agrees(text, opset)


@pytest.mark.parametrize(("opset", "text"), LAYOUTS)
def test_layouts_are_exact_for_empty_tensors_too(opset, text):
    assert_agrees(text, opset, sizes=WITH_EMPTY)


@pytest.mark.parametrize(
    "text",
    [
        f"{X} | y = NonZero(x)",
        "float x | y = NonZero(x)",
        f"{X} | s = Shape(x) o = ConstantOfShape<value=float[1] {{1}}>(s) z = ConstantOfShape(s)"
        " a = NonZero(o) y = NonZero(z)",
        f"{X} | y, i, j, c = Unique<axis=1>(x)",
        f"{X} | y, i, j, c = Unique(x)",
        f"{X}, bool[3] c | y = Compress<axis=1>(x, c)",
        "float[n,w,4] b, float[n,2,w] s, int64 m = {2} | y = NonMaxSuppression(b, s, m)",
        f"{X}, int64[6] p | y = Pad(x, p)",
        f'{IMAGE}, float[4] s = {{1,1,0.7,1.1}} | y = Resize(x, "", s)',
        f"{IMAGE}, int64[2] s = {{7,9}}"
        '| y = Resize<axes=[2,3], keep_aspect_ratio_policy="not_larger">(x, "", "", s)',
        f"{IMAGE}, float[8] r = {{0,0,0,0.25,1,1,0.5,1}}, float[4] s = {{1,1,2,2}}"
        '| y = Resize<coordinate_transformation_mode="tf_crop_and_resize">(x, r, s)',
        'string[n,h] x | y, c = StringSplit<delimiter="1">(x)',
    ],
)
def test_what_cannot_be_told_is_not_guessed(text):
    assert_agrees(text, exact=False)


def test_an_inexact_scale_rounds_as_in_float32():
    text = 'float[10] x, float[1] s = {0.7} | y = Resize(x, "", s)'
    assert_agrees(text)


def test_one_inexact_scale_of_one_size_gives_one_symbol():
    text = 'float[w] x, float[w] z, float[1] s = {0.7} | a = Resize(x, "", s) b = Resize(z, "", s)'
    builder = gw.GraphBuilder(call_model(text))
    assert dims(builder.value("a")) == dims(builder.value("b")) != ("w",)


def test_sizes_pass_through_split_and_pad():
    text = (
        f"{X}, int64[2] p = {{1,0}}, int64 one = {{1}}"
        "| s = Shape(x) a, b = Split<num_outputs=2>(s) t = Pad(a, p, one) y = ConstantOfShape(t)"
    )
    assert dims(gw.GraphBuilder(call_model(text)).value("y")) == (1, "n", "h")
