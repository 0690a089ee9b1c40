"""For each fusion, a block as exporters spell it, and a near miss that must stay."""

# ruff: noqa: E501  (a case to a line)
import itertools
import math

import ml_dtypes
import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.rewriting import UNRUNNABLE, assert_same_results, build, operators, weights
from testkit.support import NEWEST_RUNNABLE, judge, session_of

LOWEST = float(np.finfo(np.float32).min)


def standardize(x, axes=(-1,), other_axes=None):
    centred = x - op.ReduceMean(x, axes)
    return centred / op.Sqrt(op.ReduceMean(op.Pow(centred, 2), other_axes or axes) + 1e-5)


def distributed(x, axes=(-1,)):
    mean = op.ReduceMean(x, axes)
    centred = x - mean
    factor = op.Reciprocal(op.Sqrt(op.ReduceMean(centred * centred, [-1]) + 1e-5)) * weights(6)
    return x * factor + (weights(1, 6) - mean * factor)


def over_rms(x, power=2):
    return x * op.Reciprocal(op.Sqrt(op.ReduceMean(op.Pow(x, power), [-1]) + 1e-6))


def gelu(x, root=2.0):
    return x * (op.Erf(x / math.sqrt(root)) + 1) * 0.5


def tanh_gelu(x):
    return 0.5 * x * (1 + op.Tanh((x + 0.044715 * op.Pow(x, 3)) * math.sqrt(2 / math.pi)))


def softmax(x, axis=-1):
    grown = np.exp(x - np.max(x, axis, keepdims=True))
    return grown / grown.sum(axis, keepdims=True)


def log_softmax(x, keepdims=True):
    shifted = x - x.max(-1)[..., None]
    return shifted - np.log(np.sum(np.exp(shifted), -1, keepdims=keepdims))


def scaled_first(x, axis=-1):
    return weights(6) * (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 1e-5)


def rotate(x, repeated=True):
    angles = op.Range(0, x.shape[2], op.Squeeze(op.Shape(x, end=1)) * 0 + 1).astype(x.dtype)
    angles = angles[:, None] * weights(2)
    angles = op.Concat(angles, angles if repeated else -angles, axis=-1)
    return x * op.Cos(angles) + op.Concat(-x[..., 2:], x[..., :2], axis=-1) * op.Sin(angles)


def attend(q, k, v, mask=None, axis=-1):
    scores = q @ k.transpose(0, 1, 3, 2) / 2
    return op.Softmax(scores if mask is None else scores + mask, axis=axis) @ v


def repeat(x, axis=2):
    batch, heads, length, width = x.shape
    target = [batch, heads, 2, length, width] if axis == 2 else [batch, 2, heads, length, width]
    return op.Expand(op.Unsqueeze(x, [axis]), target).reshape(batch, 2 * heads, length, width)


def cached(q, k, v, past_k, past_v, order=1):
    k, v = op.Concat(*[past_k, k][::order], axis=2), op.Concat(past_v, v, axis=2)
    return attend(q, k, v), k, v


ROW, CUBE = [["n", 6]], [["n", 3, "t"]]
QKV = [["b", 2, "s", 4], ["b", 2, "t", 4], ["b", 2, "t", 4]]
GROUPED = [["b", 4, "s", 4], *QKV[1:]]
CACHE = [["b", 2, "s", 4]] * 3 + [["b", 2, "past", 4]] * 2

# rule, input shapes, the block, the operator that comes out, the near miss
CASES = [
    ("fuse_layer_normalization", ROW, standardize, "LayerNormalization", lambda x: standardize(x, other_axes=[0])),
    ("fuse_instance_normalization", CUBE, lambda x: standardize(op.Pad(x, [0, 0, 1, 0, 0, 0])), "InstanceNormalization", standardize),
    ("fuse_instance_normalization", CUBE, lambda x: op.Conv(op.Relu(standardize(x)), weights(2, 3, 1)), "Conv", lambda x: standardize(x, [1])),
    ("fuse_layer_normalization", ROW, distributed, "LayerNormalization", lambda x: distributed(x, [0])),
    ("fuse_layer_normalization", ROW, scaled_first, "LayerNormalization", lambda x: scaled_first(x, 0)),
    ("fuse_softmax", ROW, softmax, "Softmax", lambda x: softmax(x, (0, 1))),
    ("fuse_softmax", [[6, 6]], lambda x: softmax(x, 0), "Softmax", lambda x: np.exp(x) / np.exp(x).sum(1)),
    ("fuse_log_softmax", [[6, 6]], log_softmax, "LogSoftmax", lambda x: log_softmax(x, False)),
    ("fuse_rms_normalization", ROW, over_rms, "RMSNormalization", lambda x: over_rms(x, 4)),
    ("fuse_normalization_scale", ROW, lambda x: weights(1, 6) * over_rms(x), "RMSNormalization", lambda x: over_rms(x) * x),
    ("fuse_normalization_bias", ROW, lambda x: standardize(x) * weights(6) + weights(1, 6), "LayerNormalization", lambda x: standardize(x) + weights(2, 1, 6)),
    ("fuse_gelu", ROW, gelu, "Gelu", lambda x: gelu(x, 2.0001)),
    ("fuse_gelu", ROW, tanh_gelu, "Gelu", lambda x: x * (op.Erf(op.Relu(x) / math.sqrt(2)) + 1) * 0.5),
    ("fuse_hard_sigmoid", ROW, lambda x: op.Clip(x + 3, 0, 6) / 6, "HardSigmoid", lambda x: op.Clip(x + 3, 0) / 6),
    ("fuse_hard_swish", ROW, lambda x: x * op.Clip(x + 3, 0, 6) / 6, "HardSwish", lambda x: x * op.HardSigmoid(x)),
    ("fuse_swish", ROW, lambda x: x * op.Sigmoid(x), "Swish", lambda x: x * op.Sigmoid(2 * x)),
    ("fuse_mish", ROW, lambda x: x * op.Tanh(op.Softplus(x)), "Mish", lambda x: x * op.Tanh(op.Softplus(-x))),
    ("fuse_leaky_relu", ROW, lambda x: op.Where(x > 0, x, x * 0.1), "LeakyRelu", lambda x: op.Where(x > 1, x, x * 0.1)),
    ("fuse_rotary_embedding", QKV[:1], rotate, "RotaryEmbedding", lambda x: rotate(x, False)),
    ("fuse_attention", QKV, attend, "Attention", lambda *qkv: attend(*qkv, axis=1)),
    ("fuse_attention", [*QKV, ["b", 1, 1, "t"]], attend, "Attention", lambda q, k, v, m: attend(q, k[:, :1], v, m)),
    ("fuse_grouped_heads", GROUPED, lambda q, k, v: attend(q, repeat(k), repeat(v)), "Attention", lambda q, k, v: attend(q, repeat(k, 1), repeat(v, 1))),
    ("fuse_attention_cache", CACHE, cached, "Attention", lambda *parts: cached(*parts, order=-1)),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_fuses(case):
    rule, shapes, block, fused, _ = case
    builder = build(shapes, block)
    before = builder.to_onnx(annotate=False)
    assert builder.optimize(extra=[rule]).rules[rule].count == 1
    after = builder.to_onnx(annotate=False)
    assert operators(after)[-1] == fused
    # onnxruntime's Attention takes no empty batch or sequence.
    assert_same_results(before, after, never_empty="bst" if fused == "Attention" else "")
    assert gw.GraphBuilder(after).optimize(extra=[rule]).edits == 0


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_a_near_miss_is_not_fused(case):
    rule, shapes, _, _, miss = case
    builder = build(shapes, miss)
    before = builder.to_onnx(annotate=False)
    count = builder.optimize(extra=[rule]).rules[rule].count
    assert count == 0
    assert_same_results(before, builder.to_onnx(annotate=False), never_empty="bst")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_onnxruntime_loads_a_fusion_at_every_opset_and_type(case, monkeypatch):
    rule, shapes, block, *_ = case
    loaded, floats = 0, weights
    for dtype, opset in itertools.product("fed", range(9, NEWEST_RUNNABLE + 1)):
        monkeypatch.setitem(globals(), "weights", lambda *s, dtype=dtype: floats(*s).astype(dtype))
        try:
            builder = build(shapes, block, opset, np.dtype(dtype))
        except gw.GraphError:
            continue  # the block cannot be spelt so
        source = builder.to_onnx()
        if builder.optimize().rules[rule].count and loads(source):
            loaded += bool(session_of(builder.to_onnx()))
    assert loaded


def loads(model):
    try:
        return bool(session_of(model))
    except UNRUNNABLE:
        return False


def test_every_fusion_has_both_cases():
    names = {rule.name for rule in gw.builtin_rules() if rule.name.startswith("fuse_")}
    assert names == {case[0] for case in CASES} | {"fuse_normalization_casts"}  # see below


SPELLINGS = {
    "Softmax": [
        lambda x: np.exp(x) / np.sum(np.exp(x), axis=-1, keepdims=True),
        lambda x: (e := np.exp(x - x.max(1)[:, None])) / e.sum(-1)[:, None],
    ],
    "LayerNormalization": [
        lambda x: (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * weights(6) + weights(6),
        lambda x: (c := x - np.mean(x, 1, keepdims=True)) / (np.mean(c**2, -1, keepdims=True) + 1e-5) ** 0.5,
        lambda x: scaled_first(x) + weights(6),
    ],
    "Gelu": [
        lambda x: 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * np.power(x, 3)))),
        lambda x: x / 2 * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x))),
        lambda x: 0.5 * x * (1 + np.tanh(x * 0.7978845608 * (1 + 0.044715 * x * x))),
    ],
}  # fmt: skip


@pytest.mark.parametrize(("fused", "block"), [(k, f) for k, fs in SPELLINGS.items() for f in fs])
def test_what_is_written_in_numpy_becomes_one_node(fused, block):
    builder, x = build(ROW, block, opset=23), weights(5, 6)
    assert builder.optimize().after == {fused: 1}
    (found,) = judge(builder.to_onnx(), {"input_0": x}).values()
    np.testing.assert_allclose(found, block(x), atol=1e-5)


def test_a_fusion_waits_for_its_opset():
    assert "Erf" in build(ROW, gelu, opset=19).optimize().after
    assert build(ROW, gelu, opset=20).optimize().after == {"Gelu": 1}


@pytest.mark.parametrize("masked", [lambda m: m, lambda m: op.Where(m < 0, LOWEST, 0.0)])
def test_a_fully_masked_row_still_weighs_all_keys_alike(masked):
    builder = build([*QKV, ["b", 1, "s", "t"]], lambda q, k, v, m: attend(q, k, v, masked(m)))
    assert builder.optimize(extra=["fuse_attention"]).after["Attention"] == 1
    v = weights(1, 2, 3, 4)
    arrays = [weights(1, 2, 1, 4), v, v, np.full((1, 1, 1, 3), LOWEST, np.float32)]
    (found,) = judge(builder.to_onnx(), {f"input_{i}": a for i, a in enumerate(arrays)}).values()
    np.testing.assert_allclose(found, v.mean(2, keepdims=True), rtol=1e-5)


# NumPy's functions take each step on bfloat16 in float32, with Casts in between.
BY_NUMPY = {scaled_first, "fuse_softmax", "fuse_log_softmax"}
IN_HALVES = [
    *((*case[:3], np.float16) for case in CASES),
    *((*case[:3], ml_dtypes.bfloat16) for case in CASES if not BY_NUMPY & {case[0], case[2]}),
    ("fuse_softmax", ROW, lambda x: op.Exp(x) / op.ReduceSum(op.Exp(x), [1]), ml_dtypes.bfloat16),
]


@pytest.mark.parametrize("case", IN_HALVES, ids=lambda case: case[0])
def test_half_floats_are_fused_too(case, monkeypatch):
    (rule, shapes, block, dtype), floats = case, weights
    monkeypatch.setitem(globals(), "weights", lambda *shape: floats(*shape).astype(dtype))
    builder = build(shapes, block, dtype=dtype)
    before = builder.to_onnx(annotate=False)
    assert builder.optimize().rules[rule].count == 1
    after = builder.to_onnx(annotate=False)
    onnx.checker.check_model(after, full_check=True)
    if dtype == np.float16:  # onnxruntime has no arithmetic in bfloat16
        assert_same_results(before, after, 1e-2, 1e-2, never_empty="bst")


def widened(x, back=np.float16):
    return over_rms(x.astype(np.float32)).astype(back) * weights(6).astype(back)


def test_the_casts_around_a_normalization_go():
    builder = build(ROW, widened, dtype=np.float16)
    before = builder.to_onnx()
    assert builder.optimize().after == {"RMSNormalization": 1}
    assert_same_results(before, builder.to_onnx(), 2e-3, 2e-3)
    other = build(ROW, lambda x: widened(x, np.float64), dtype=np.float16)
    assert other.optimize().rules["fuse_normalization_casts"].count == 0


def test_attention_keeps_a_softmax_in_float32():
    def block(q, k, v):
        return op.Softmax((q @ k.mT).astype(np.float32)).astype(np.float16) @ v

    builder = build(QKV, block, dtype=np.float16)
    before = builder.to_onnx()
    assert builder.optimize().after == {"Attention": 1}
    assert builder.nodes[0].attribute("softmax_precision") == onnx.TensorProto.FLOAT
    assert_same_results(before, builder.to_onnx(), 1e-2, 1e-2, never_empty="bst")


@pytest.mark.parametrize(
    ("builder", "reason"),
    [
        (lambda: build(ROW, gelu, opset=19), "fuse_gelu: it needs opset 20"),
        (lambda: build(QKV, attend, opset=18), "fuse_attention: it needs opset 23"),
        (lambda: build(ROW, standardize, dtype=np.float64), "fuse_layer_normalization: runtimes do not compute the fused operator in float64"),
        (lambda: build([["n", "m"]], over_rms), "fuse_rms_normalization: the normalised axes have no fixed size"),
        (lambda: build(QKV, lambda *qkv: attend(*qkv, axis=1)), "fuse_attention: the Softmax is not over the keys"),
        (lambda: build(ROW, lambda x: x @ np.ones((6, 2), "e") * 3, dtype=np.float16), "fold_column_scale: in half floats"),
    ],
)  # fmt: skip
def test_the_report_says_why_a_fusion_was_passed_over(builder, reason):
    assert reason in str(builder().optimize())


def test_a_layer_normalization_is_not_also_reported_as_its_second_half():
    report = build(ROW, standardize, opset=13).optimize()
    assert [name for name, rule in report.rules.items() if rule.skipped] == [
        "fuse_layer_normalization"
    ]
