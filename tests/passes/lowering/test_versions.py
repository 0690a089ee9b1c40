"""Each step between two versions of an operator, with onnxruntime as the judge."""

# ruff: noqa: E501  (a case to a line)
import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright._eager.ops.versions import as_attribute
from graphwright._errors import Refusal
from graphwright._families import load_families
from graphwright._passes.lowering import versions
from graphwright._passes.lowering.versions import _RULES
from graphwright._schemas import history
from testkit import opset_cases
from testkit.rewriting import assert_same_results, operators
from testkit.support import judge, parse

STEPS = [
    (old, new)
    for name in sorted({s.name for s in onnx.defs.get_all_schemas_with_history() if not s.domain})
    for old, new in zip(history("", name), history("", name)[1:], strict=False)
]


# The versions that were read, and found only to add: types, or what may be left out. They need no
# rule. Each version that a new opset brings gets a rule, or a place here.
EXTENSIONS = {
    3: "GRU",
    6: """Abs Add BatchNormalization Ceil Clip Div Dropout Elu Exp Floor Gemm HardSigmoid
        InstanceNormalization LeakyRelu Log Max Mean Min Mul Neg PRelu Reciprocal Relu Selu
        Sigmoid Sqrt Sub Sum Tanh""",
    7: "AveragePool",
    9: "Cast Constant Flatten Gemm Greater Less MatMul PRelu",
    11: """AveragePool Conv ConvTranspose DepthToSpace Equal Loop LpPool MaxPool MaxUnpool
        NonMaxSuppression""",
    12: "Clip GatherND Max MaxPool Min ReduceMax ReduceMin",
    13: """Abs Add ArgMax ArgMin Cast Ceil Clip Concat Constant DepthToSpace Div Dropout Equal
        Erf Exp Expand Flatten Floor Gather GatherElements GatherND Gemm Greater Identity If
        IsNaN LRN Less Log Loop MatMul Max Mean MeanVarianceNormalization Min Mod Mul Neg
        NegativeLogLikelihoodLoss NonZero Pad Pow Reciprocal ReduceL1 ReduceL2 ReduceLogSum
        ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare Relu Reshape
        ScatterElements ScatterND Shape Sigmoid Sign Size Slice SoftmaxCrossEntropyLoss
        SpaceToDepth Sqrt Sub Sum Tanh Tile Transpose""",
    14: "Add CumSum Div Identity Mul Relu Sub",
    15: "BatchNormalization Pow",
    16: """GreaterOrEqual Identity If LeakyRelu LessOrEqual Loop PRelu Scan ScatterElements
        ScatterND Where""",
    18: "OptionalGetElement OptionalHasElement",
    19: "Constant Equal Identity If Loop Reshape Scan Shape Size",
    20: "ConstantOfShape IsInf IsNaN ReduceMax ReduceMin",
    21: """Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad
        QLinearMatMul Reshape Scan Shape Size Squeeze Transpose Unsqueeze""",
    22: """Acos Acosh Asin Asinh Atan Atanh Bernoulli Conv ConvTranspose Cos Cosh DeformConv Det
        Dropout Elu EyeLike GRU GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample
        HardSigmoid HardSwish InstanceNormalization LSTM LpNormalization LpPool MaxRoiPool
        MaxUnpool Mish Multinomial NegativeLogLikelihoodLoss RNN RandomNormal RandomNormalLike
        RandomUniform RandomUniformLike RoiAlign Round Selu Sin Sinh Softplus Softsign Tan
        ThresholdedRelu""",
    23: """Cast CastLike Constant ConstantOfShape Flatten Identity If Loop Pad Reshape Scan
        Shape Size Squeeze Transpose Unsqueeze""",
    24: """Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad QuantizeLinear
        Reshape Scan Shape Size SplitToSequence Squeeze TopK Transpose Unsqueeze""",
    25: """Attention Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If
        Loop Pad QuantizeLinear Reshape Scan Shape Size Squeeze Transpose Unsqueeze""",
    28: """Cast Celu Compress DepthToSpace DequantizeLinear Einsum OneHot Optional
        OptionalGetElement OptionalHasElement QuantizeLinear ReduceLogSum ReduceLogSumExp
        ReverseSequence SpaceToDepth Unique""",
    29: "CausalConvWithState LinearAttention",
}
# Here an attribute becomes the input of its name, which needs no rule either.
MOVES = {("Upsample", 9), ("TopK", 10), ("Split", 13)}


def test_every_step_of_every_schema_is_classified():
    listed = {(name, since) for since, names in EXTENSIONS.items() for name in names.split()}
    load_families("graphwright._passes.lowering.steps")
    assert listed | MOVES | {key[:2] for key in _RULES} == {
        (new.op_type, new.since) for _, new in STEPS
    }


def test_a_version_that_is_newer_than_the_rules_is_refused(monkeypatch):
    monkeypatch.setattr(versions, "NEWEST_KNOWN_OPSET", 13)
    with pytest.raises(Refusal, match="what opset 14 changed in it is not known"):
        versions.route.__wrapped__("Relu", 13, 14)


def test_a_step_without_a_rule_upwards_takes_nothing_away():
    load_families("graphwright._passes.lowering.steps")
    for old, new in STEPS:
        if (new.op_type, new.since, True) not in _RULES:
            step = new.op_type, new.since
            moved = old.attributes.keys() & {as_attribute(formal.name) for formal in new.inputs}
            kept = new.attributes.keys() | moved | {"consumed_inputs"}
            assert old.attributes.keys() <= kept, step
            assert len(old.inputs) <= len(new.inputs) and len(old.outputs) <= len(new.outputs), step
            assert new.min_inputs <= old.min_inputs + len(moved) and not new.deprecated, step


def test_onnxs_operator_cases_reach_opset_13_or_are_refused():
    verdicts = {"right": [], "refused": [], "wrong": []}
    for case in opset_cases.cases_for(13):
        verdict, why = opset_cases.judge(case, opset_cases.ours(opset_cases.prepared(case), 13))
        verdicts[verdict].append((case.name, why))
    assert verdicts["wrong"] == []
    assert len(verdicts["right"]) > 50 * len(verdicts["refused"]), verdicts["refused"]


def model_of(opset, inputs, body):
    """Its output is `y`, and `<...>` before the body has the constants."""
    constants, _, nodes = body.rpartition("|")
    text = f"g ({inputs}) => (y) {f'<{constants}>' if constants else ''} {{ {nodes} }}"
    return gw.GraphBuilder(parse(text, opset)).to_onnx(annotate=False)


IMAGE, ROWS = "float[N,2,5,W] x", "float[N,M] x"
# The model's opset, those that it goes to, its inputs and its body.
KEPT_MEANING = [
    (11, [13, 14], "float[A,B,C,D] x", "y = Softmax <axis=2> (x)"),
    (13, [11, 7], "float[A,B,C] x", "y = LogSoftmax <axis=-2> (x)"),
    (11, [13, 18], "float[N,5] x", "z, y = Split <axis=1, split=[2,3]> (x)"),
    (13, [11], "float[N,5] x", "int64[2] s = {2,3} | z, y = Split <axis=1> (x, s)"),
    (9, [10, 13], ROWS, "y = Slice <starts=[1], ends=[3], axes=[1]> (x)"),
    (9, [13], ROWS, "y = Slice <starts=[0], ends=[1]> (x)"),
    (11, [13, 18], ROWS, "u = Unsqueeze <axes=[0]> (x) y = ReduceSum <axes=[0,2]> (u)"),
    (10, [13], ROWS, "y = Dropout <ratio=0.25> (x)"),
    (7, [9, 13], IMAGE, "y = Upsample <scales=[1.0,1.0,2.0,3.0]> (x)"),
    (9, [7], IMAGE, "float[4] s = {1,1,2,3} | y = Upsample (x, s)"),
    (17, [20], "float[N,4,3,1] x", "y = DFT (x)"),
    (18, [17, 9], ROWS, "y, z, w = Split <axis=1, num_outputs=3> (x)"),
    (18, [17, 9], "float[N,7] x", "z, w, y = Split <axis=-1, num_outputs=3> (x)"),
    (18, [13, 9], ROWS, "int64[1] a = {-1} | y = ReduceMean <keepdims=0> (x, a)"),
    (18, [13], ROWS, "y = ReduceSumSquare <noop_with_empty_axes=1> (x)"),
    (18, [13], ROWS, "y = ReduceMax <noop_with_empty_axes=1> (x)"),
    (20, [13], "bool[N,M] x", "int64[1] a = {1} | y = ReduceMax (x, a)"),
    (15, [13, 9], IMAGE, "y = Shape <start=-3, end=-1> (x)"),
    (14, [13, 8], "float[A,B,C] x, float[C,A,B] z", "s = Shape(z) y = Reshape <allowzero=1> (x, s)"),
    (14, [13], "float[A,B,4] x", "f = Flatten <axis=2> (x) s = Shape(f) y = Reshape <allowzero=1> (x, s)"),
    (18, [13, 10], IMAGE, "int64[4] p = {1,0,2,1}, float v = {2}, int64[2] a = {-1,1} | y = Pad (x, p, v, a)"),
    (19, [13, 9], "float[N,3] x", 'int64[4] p = {0,4,0,-1} | y = Pad <mode="wrap"> (x, p)'),
    (10, [13], "double[N] x", "y = Pad <pads=[1,2], value=0.5> (x)"),
    (10, [13], "float16[N] x", "y = Clip <min=0.0> (x)"),
    (13, [10], "float[N] x", "float a = {1}, float b = {-1} | y = Clip (x, a, b)"),
    (13, [11, 9], "int64[N] x, int64 a", "y = Clip (x, a)"),
    (13, [9], ROWS, "int64[1] s = {-1}, int64[1] e = {-100}, int64[1] a = {-1}, int64[1] d = {-2} | y = Slice (x, s, e, a, d)"),
    (13, [11, 9], ROWS, "a = Constant <value_ints=[1]> () u = Unsqueeze (x, a) s = Constant <value_int=0> () y = Gather (u, s)"),
    (13, [9], ROWS, "a = Constant <value_ints=[1]> () e = Constant <value_ints=[3]> () y = Slice (x, a, e, a, a)"),
    (13, [11, 9], ROWS, "y = ArgMax <axis=-1, select_last_index=1> (x)"),
    (11, [9], "float[N,4] x", "int64[1] k = {2} | v, y = TopK <largest=0> (x, k)"),
    (13, [7], "float[N,1] x, float[M] z", "y = Max (x, z)"),
    (14, [13], "int8[N] x", "y = Mul (x, x)"),
    (14, [13], "int32[N] x", "n = Neg(x) y = Relu (n)"),
    (15, [11], ROWS, "int64 e = {3} | y = Pow (x, e)"),
    (28, [13], ROWS, "float d = {-0.75} | y = Mod (x, d)"),
    (28, [13], "uint8[N] x", 'uint8[3,1] c = {1,8,200} | y = BitShift <direction="LEFT"> (x, c)'),
    (18, [13], "int64[N] x", "int64[3,1] c = {-6,9223372036854775807,5} | n = Neg(x) y = BitwiseXor (n, c)"),
    (13, [7], "float[N,3] x", "float[3,2] w = {1,2,3,4,5,6} | y = Gemm (x, w)"),
    (22, [21, 9], IMAGE, "y = MaxPool <kernel_shape=[2,2], strides=[3,2], pads=[0,1,1,1], ceil_mode=1> (x)"),
    (22, [13, 7], IMAGE, "y = AveragePool <kernel_shape=[3,3], strides=[3,2], pads=[1,1,1,1], ceil_mode=1, count_include_pad=1> (x)"),
    (19, [13], IMAGE, "y = AveragePool <kernel_shape=[2,2], dilations=[2,2], pads=[1,1,0,1]> (x)"),
    (10, [11, 19], "float[N,1,5,7] x", "float[4] s = {1,1,2.5,0.6} | y = Resize (x, s)"),
    (9, [10, 7, 13], IMAGE, 'float[4] s = {1,1,2,3} | y = Upsample <mode="linear"> (x, s)'),
    (13, [11, 10, 9], IMAGE, 'float[4] s = {1,1,2,3} | y = Resize <coordinate_transformation_mode="asymmetric", nearest_mode="floor"> (x, "", s)'),
    (13, [10, 7], "float[N,2,5,4] x", 'float[4] s = {1,1,1.5,0.5} | y = Resize <mode="cubic"> (x, "", s)'),
    (18, [13], IMAGE, 'int64[1] s = {8} | y = Resize <mode="linear", axes=[2]> (x, "", "", s)'),
    (18, [13], "float[N,2,9,8] x", 'float[4] s = {1,1,0.4,0.5} | y = Resize <mode="linear", antialias=1> (x, "", s)'),
    (16, [20, 13], "float[N,2,H,W] x, float[N,3,K,2] p", 'y = GridSample <mode="bicubic", padding_mode="reflection"> (x, p)'),
    (20, [13], "float[N,2,3] x", "int64[4] s = {2,1,1,3} | y = AffineGrid <align_corners=1> (x, s)"),
    (17, [20, 13], "float[N,M,4,1] x", "y = DFT <onesided=1> (x)"),
    (17, [13], "float[N,9] x", "int64 s = {2}, float[4] w = {1,2,3,4} | y = STFT (x, s, w)"),
    (18, [21, 13], "float[N,4,W] x", "float[2] s = {1,2}, float[2] b = {3,4} | y = GroupNormalization <num_groups=2> (x, s, b)"),
    (17, [13, 7], "float[N,M,4] x", "float[4] s = {1,2,3,4} | a, m, y = LayerNormalization (x, s)"),
    (9, [11, 18], "float[3,M] x, int64[1,M] i, float[1,M] u", "y = Scatter (x, i, u)"),
    (13, [9], "float[3,M] x, int64[N,M] i", "y = GatherElements (x, i)"),
    (13, [11, 9], "float[N,3,3,M] x, int64[N,K,2] i", "y = GatherND <batch_dims=1> (x, i)"),
    (18, [13], "float[3,M] x, int64[N,1] i, float[N,M] u", 'y = ScatterND <reduction="add"> (x, i, u)'),
    (18, [13], "float[3,M] x, int64[N,M] i, float[N,M] u", 'y = ScatterElements <reduction="max"> (x, i, u)'),
    (14, [13, 9], "float[B,N,M] x, int64 k", "y = Trilu <upper=0> (x, k)"),
    (14, [9], "float[N,2] x", "int64 a = {0} | y = CumSum <exclusive=1, reverse=1> (x, a)"),
    (13, [10], "float[N,2] x", "float[2] s = {0.01,0.1}, int8[2] z = {3,-4} | q = QuantizeLinear (x, s, z) y = DequantizeLinear (q, s, z)"),
    (21, [13], "int8[N,3] x, float[N,2] s", "y = DequantizeLinear <block_size=2> (x, s)"),
    (23, [24, 13, 11], "float[B,4,S,8] q, float[B,2,S,8] k, float[B,2,P,8] p", 'y, a, b = Attention <is_causal=1> (q, k, k, "", p, p)'),
    (23, [13], "float[B,S,H] q, bool[S,S] m", "y = Attention <q_num_heads=1, kv_num_heads=1, softcap=2.0> (q, q, q, m)"),
    (23, [13], "float[B,S,12] x, float[B,S,2] c, float[B,S,2] s", "y = RotaryEmbedding <num_heads=2, rotary_embedding_dim=4, interleaved=1> (x, c, s)"),
]  # fmt: skip


@pytest.mark.filterwarnings("ignore:.*GroupNormalization is not in opset 18")
@pytest.mark.parametrize(("source", "targets", "inputs", "body"), KEPT_MEANING)
def test_results_are_kept(source, targets, inputs, body):
    model = model_of(source, inputs, body)
    for target in targets:
        b = gw.GraphBuilder(model)
        b.convert_opset(target)
        assert_same_results(model, b.to_onnx(annotate=False), rtol=1e-4, atol=1e-5)


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
@pytest.mark.parametrize(
    "call",
    [
        "ImageScaler <scale=0.5, bias=[1.0,2.0]> (x)",
        "Affine <alpha=2.0, beta=0.5> (x)",
        "ScaledTanh <alpha=2.0, beta=0.5> (x)",
        "ParametricSoftplus <alpha=2.0, beta=0.5> (x)",
        "ThresholdedRelu <alpha=0.25> (x)",
        "Crop <border=[1,2,0,1]> (x)",
        "Crop <border=[1,2,0,1], scale=[2,2]> (x)",
        "DynamicSlice (x, s, e)",
    ],
)
def test_experimental_operators_are_written_out(call):
    constants = "<int64[2] s = {0,1}, int64[2] e = {1,2}>"
    model = parse(f"g (float[1,2,5,4] x) => (float[?,?,?,?] y) {constants} {{ y = {call} }}", 8)
    b = gw.GraphBuilder(model)
    assert b.convert_opset(13).expanded.total() == 1
    assert_same_results(model, b.to_onnx(annotate=False), rtol=1e-4, atol=1e-5)


X = np.arange(-12, 12, dtype=np.float32).reshape(2, 3, 4)
FROM_BEFORE_BROADCASTING = [
    (6, "float[3] b = {1,2,3} | y = Mul <broadcast=1, axis=1> (x, b)", X * np.c_[1:4]),
    (6, "float[3] s = {1,2,3} | y = PRelu (x, s)", np.where(X < 0, X * np.c_[1:4], X)),
    (6, "y = Dropout <is_test=1, ratio=0.5> (x)", X),
    (1, "r = Relu <consumed_inputs=[0]> (x) y = Concat (r, x)", np.concatenate([X.clip(0), X], 1)),
    (1, "y = Reshape <shape=[0,-1]> (x)", X.reshape(2, 12)),
    (1, "y = Pad <paddings=[0,0,1,0,0,0]> (x)", np.pad(X, [(0, 0), (0, 0), (1, 0)])),
]


@pytest.mark.parametrize(("source", "body", "expected"), FROM_BEFORE_BROADCASTING)
def test_the_first_opsets_are_read(source, body, expected):
    b = gw.GraphBuilder(model_of(source, "float[2,3,4] x", body))
    b.convert_opset(13)
    np.testing.assert_array_equal(judge(b.to_onnx(), {"x": X})["y"], expected)


@pytest.mark.parametrize(
    ("inputs", "target", "expected"),
    [
        ("float[N,6] x, float[N,2,3] z", "z", ["Shape", "Reshape"]),  # a 0 would copy a 0
        ("float[N,2,3] x, float[6,N] z", "z", ["Reshape"]),  # a -1 stands for it
    ],
)
def test_allowzero_costs_no_node_where_a_zero_cannot_mislead(inputs, target, expected):
    b = gw.GraphBuilder(
        model_of(14, inputs, f"s = Shape({target}) y = Reshape <allowzero=1> (x, s)")
    )
    b.convert_opset(13)
    assert operators(b.to_onnx()) == expected


def test_head_counts_beside_an_axis_for_heads_are_dropped():
    call = "y = Attention <q_num_heads=4, kv_num_heads=2> (q, k, k)"
    b = gw.GraphBuilder(model := model_of(23, "float[B,4,S,8] q, float[B,2,S,8] k", call))
    b.convert_opset(25)
    onnx.checker.check_model(b.to_onnx(), full_check=True)
    b.convert_opset(23)
    assert_same_results(model, b.to_onnx(annotate=False), rtol=1e-4, atol=1e-5)


def test_small_arguments_keep_their_digits():
    b = gw.GraphBuilder(
        model_of(29, "float[N] x", "l = Log1p(x) e = Expm1(x) y = Concat <axis=0> (l, e)")
    )
    b.convert_opset(13)
    x = np.float32([0, 1e-30, -1e-8, 1e-4, 0.5, -0.99, 30, np.inf])
    expected = np.concatenate([np.log1p(x), np.expm1(x)])
    np.testing.assert_allclose(judge(b.to_onnx(), {"x": x})["y"], expected, rtol=2e-6)


def test_a_hamming_window_keeps_its_coefficients():
    model = model_of(17, "int64 n", "y = HammingWindow (n)")
    b = gw.GraphBuilder(model)
    b.convert_opset(29)
    assert b.nodes[0].attribute("alpha") == pytest.approx(25 / 46)
    b.convert_opset(17)
    assert b.to_onnx(annotate=False).graph.node == model.graph.node


def test_a_phase_stays_finite_where_a_frequency_cancels():
    phase = "r = Gather <axis=3> (f, a) i = Gather <axis=3> (f, b) q = Div (i, r) y = Atan (q)"
    constants = "int64 s = {2}, int64 a = {0}, int64 b = {1}"
    b = gw.GraphBuilder(
        model_of(17, "float[1,2] x", f'{constants} | f = STFT (x, s, "", s) {phase}')
    )
    b.convert_opset(13)
    assert np.isfinite(judge(b.to_onnx(), {"x": np.float32([[3, 3]])})["y"]).all()


@pytest.mark.parametrize("width", [2, 3, 6])
def test_a_dilated_pool_may_have_no_window(width):
    model = model_of(19, "float[1,1,W] x", "y = AveragePool <kernel_shape=[2], dilations=[2]> (x)")
    b, x = gw.GraphBuilder(model), np.arange(width, dtype=np.float32).reshape(1, 1, -1)
    b.convert_opset(13)
    np.testing.assert_array_equal(judge(b.to_onnx(), {"x": x})["y"], x[..., 1:-1], strict=True)


def test_a_spelling_from_before_opset_7_is_not_written():
    b = gw.GraphBuilder(model_of(13, "float[N] x", "r = Relu (x) y = Add (r, x)"))
    with pytest.raises(gw.LoweringError, match="before opset 7 is read, but not written") as error:
        b.convert_opset(6)
    assert [blocker.op_type for blocker in error.value.blockers] == ["Add"]
