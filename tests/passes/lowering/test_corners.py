"""The right values in corners that expansions once missed."""

# ruff: noqa: E501  (a case to a line)
import ml_dtypes
import numpy as np
import onnx
import pytest

import graphwright as gw
from testkit.node_runs import run_exactly
from testkit.single_calls import call_model
from testkit.support import judge, parse

LEAST, MOST = np.finfo(np.float32).min, np.finfo(np.float32).max
HALF, INT32, INT64 = np.float16, np.int32, np.int64


def without_it(text, opset=20):
    b = gw.GraphBuilder(call_model(text, opset))
    b.lower(without=b.nodes[0].op_type)
    return b.to_onnx(annotate=False)


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("int32[n] x | y = ReduceMean(x)", np.full(3, 2**31 - 2, INT32), [2**31 - 2]),
        ("int32[n] x | y = ReduceMean(x)", INT32([]), [0]),
        ("int32[n] x, int32 d = {-1} | y = Mod(x, d)", INT32([-(2**31), 7]), [0, 0]),
        ("float[n] x | y = ReduceLogSumExp(x)", np.float32([1000, -np.inf]), [1000]),
        ("float[n] x | y = ReduceLogSumExp(x)", np.float32([-np.inf]), [-np.inf]),
        ("float[n] x | y = MeanVarianceNormalization<axes=[0]>(x)", np.float32([9999, 10001]), [-1, 1]),
        ("float[n] x | y = Gelu(x)", np.float32([MOST]), [MOST]),
        ("float[n] x | y = Celu<alpha=0.5>(x)", np.float32([MOST, -MOST]), [MOST, -0.5]),
        ("float[n] x, float low = {0} | y = Clip(x, low)", np.float32([-1, np.inf]), [0, MOST]),
        ("float16[n] x | y = Clip(x)", HALF([np.inf]), [65504]),
        ("float[n] x | y = Hardmax(x)", np.float32([]), []),
        ("float[n] x | y = Hardmax(x)", np.float32([-np.inf, -np.inf]), [1, 0]),
        ("float16[n] x | y = ReduceL2(x)", HALF([300, 400]), [500]),
        ("float16[n] x | y = LpNormalization(x)", HALF([0, 400]), [0, 1]),
        ("float16[n] x | y = Mean(x, x)", HALF([60000]), [60000]),
        ("float16[n] x, int64 a = {0} | y = CumSum(x, a)", HALF([2048, 1, 1]), [2048, 2048, 2050]),
        ("float16[1,1,1,2] x | y = Attention(x, x, x)", HALF([[[[400, 400]]]]), [[[[400, 400]]]]),
        ("int32[2,2] x, int64 k = {9223372036854775807} | y = Trilu(x, k)", np.ones((2, 2), INT32), [[0, 0], [0, 0]]),
        ("int64[n] x, int64[1] s = {1}, int64[1] e = {9223372036854775807}, int64[1] a = {0}, int64[1] d = {-1} | y = Slice(x, s, e, a, d)", INT64([5, 6, 7]), [6, 5]),
        ("uint64[1] x, int64 n = {2}, float[2] v = {0,1} | y = OneHot(x, n, v)", np.uint64([2**64 - 1]), [[0, 0]]),
        ("int64 x, int64 e = {1152921504606846978}, int64 d = {1} | y = Range(x, e, d)", np.array(2**60), [2**60, 2**60 + 1]),
        ("int64 x, int64 e = {9223372036854775807}, int64 d = {4611686018427387904} | y = Range(x, e, d)", np.array(-(2**63)), [-(2**63), -(2**62), 0, 2**62]),
    ],
)  # fmt: skip
def test_an_expansion_gives_the_right_value(text, x, expected):
    (found,) = run_exactly(without_it(text, 23), {"x": x})
    assert found.tolist() == expected


def test_a_range_counts_in_doubles():
    model = without_it("float x, float e = {1.1}, float d = {0.1} | y = Range(x, e, d)")
    assert judge(model, {"x": np.array(0.1, np.float32)})["y"].shape == (11,)


@pytest.mark.parametrize("mode", ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])
@pytest.mark.parametrize(("size", "length"), [(14, 19), (2, 41), (6, 37), (26, 11), (20, 6)])
def test_resizing_breaks_ties_as_the_kernel_does(mode, size, length):
    text = f'float[{size}] x, int64[1] n = {{{length}}} | y = Resize<nearest_mode="{mode}">(x, "", "", n)'
    feeds = {"x": np.arange(size, dtype=np.float32)}
    assert (
        judge(without_it(text), feeds)["y"].tolist() == judge(call_model(text), feeds)["y"].tolist()
    )


def test_a_row_that_sees_no_key_takes_the_mean_of_all():
    settings = f"num_heads=1, unidirectional=1, mask_filter_value={LEAST:.8e}"
    call = f'com.microsoft.MultiHeadAttention<{settings}>(x, x, x, "", mask)'
    model = without_it(f"float[1,3,1] x, int32[1,3] mask | y = {call}")
    feeds = {"x": np.float32([[[1], [2], [6]]]), "mask": INT32([[0, 1, 0]])}
    np.testing.assert_allclose(judge(model, feeds)["y"].ravel(), [3, 2, 2], 1e-6)


@pytest.mark.parametrize(
    ("opset", "text", "reason"),
    [
        (20, "int64[n] x | y = ReduceMean(x)", "no integer type holds the sum"),
        (20, "int32[n] x | y = ReduceL2(x)", "rounds integers or overflows"),
        (20, "int32[n] x | y = Shrink(x)", "rounds integers or overflows"),
        (20, "float[1,2] x, int64[0] a = {} | y = Squeeze(x, a)", "an empty list of axes"),
        (20, 'float[1,1,6] x | y = AveragePool<kernel_shape=[3], dilations=[2], auto_pad="SAME_UPPER">(x)', "with dilations"),
        (20, "float[1,6,2] x, int64 n = {4} | y = DFT<inverse=1, onesided=1>(x, n)", "frequencies beyond"),
        (20, 'float[4] x, float[1] s = {0.1} | y = Resize<mode="linear", antialias=1>(x, "", s)', "is empty"),
        (11, "float[n] x | y, mask = Dropout(x)", "its mask is not defined before opset 12"),
        (8, "float[n] x | y = Softplus(x)", "it would take"),
    ],
)  # fmt: skip
def test_a_corner_without_an_exact_form_is_refused(opset, text, reason):
    with pytest.raises(gw.LoweringError, match=reason):
        without_it(text, opset)


def test_a_function_is_inlined_where_its_caller_leaves_out_what_the_opset_needs():
    model = parse("""<ir_version: 10, opset_import: ["": 13, "local": 1]>
        g (float[2,2] x) => (float[2,2] y) { y = local.Square (x) }
        <domain: "local", opset_import: ["": 13]> Square (x, c) => (y) { y = Gemm (x, x, c) }""")
    b, x = gw.GraphBuilder(model), np.float32([[1, 2], [3, 4]])
    assert b.convert_opset(10).inlined == ["Square"]
    onnx.checker.check_model(b.to_onnx(), full_check=True)
    assert judge(b.to_onnx(), {"x": x})["y"].tolist() == [[7, 10], [15, 22]]


def test_a_quantised_sum_rounds_ties_as_the_kernel_does():
    grids = "float s = {0.007843138}, float t = {0.003921569}, uint8 z = {128}, uint8 o = {0}"
    call = "com.microsoft.QLinearAdd(x, s, z, one, t, o, s, o)"
    model = without_it(f"uint8[n] x, uint8 one = {{255}}, {grids} | y = {call}")
    assert judge(model, {"x": np.uint8([4, 5, 30, 128])})["y"].tolist() == [4, 4, 30, 128]


@pytest.mark.parametrize("target", [13, 21, 23])
@pytest.mark.parametrize(("source", "expected"), [(21, 109), (23, 108)])
def test_a_half_is_quantised_as_its_own_opset_divides(source, expected, target):
    b = gw.GraphBuilder(call_model("float16[1] x, float16 s | y = QuantizeLinear(x, s)", source))
    b.convert_opset(target)
    feeds = {"x": HALF([32.5625]), "s": np.array(0.3, HALF)}
    assert run_exactly(b.to_onnx(), feeds)[0].tolist() == [expected]


def test_a_widened_float8_keeps_its_infinity():
    b = gw.GraphBuilder(call_model("float8e5m2[1,1] x | y = Transpose(x)", 21))
    b.convert_opset(19)
    x = np.full((1, 1), np.inf, ml_dtypes.float8_e5m2)
    assert run_exactly(b.to_onnx(), {"x": x})[0].item() == np.inf
