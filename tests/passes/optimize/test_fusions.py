"""For each fusion, a block as exporters spell it, and a near miss that must stay."""

# ruff: noqa: E501  (a case to a line)
import itertools

import ml_dtypes
import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit import fusion_cases as cases
from testkit.fusion_cases import (
    CASES,
    QKV,
    ROW,
    SPELLINGS,
    attend,
    gelu,
    over_rms,
    scaled_first,
    standardize,
    widened,
)
from testkit.rewriting import UNRUNNABLE, assert_same_results, build, operators, optimized, weights
from testkit.support import NEWEST_RUNNABLE, judge, session_of

LOWEST = float(np.finfo(np.float32).min)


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
        monkeypatch.setattr(cases, "weights", lambda *s, dtype=dtype: floats(*s).astype(dtype))
        try:
            builder = build(shapes, block, opset, np.dtype(dtype))
        except gw.GraphError:
            continue  # the block cannot be spelt so
        source = builder.to_onnx()
        if builder.optimize(extra=[rule]).rules[rule].count and loads(source):
            loaded += bool(session_of(builder.to_onnx()))
    assert loaded


def test_a_soft_cap_stays_loose_by_default():
    builder = build([[1, 2, 3, 4]] * 3 + [[1, 1, 3, 3]], cases.capped)
    assert not builder.optimize(target="onnxruntime").after["Attention"]
    assert builder.optimize(extra=["fuse_capped_attention"]).after["Attention"] == 1


def loads(model):
    try:
        return bool(session_of(model))
    except UNRUNNABLE:
        return False


def test_every_fusion_has_both_cases():
    names = {rule.name for rule in gw.builtin_rules() if rule.name.startswith("fuse_")}
    assert names == {case[0] for case in CASES} | {"fuse_normalization_casts"}  # see below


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


def layers(q, k, v, mask, count):
    """Two masks in turn, for queries of two lengths."""
    masks, few = (mask, op.Sin(mask)), q[:, :, :1]
    for layer in range(count):
        q, few = (attend(x, k, v, masks[layer % 2]) for x in (q, few))
    return q, few


def test_layers_share_the_mask_that_is_built_for_the_first():
    shapes, reports = [[2, 2, 3, 4]] * 3 + [[2, 1, 1, 3]], []
    for count in (2, 6):
        report, _ = optimized(build(shapes, lambda *parts, n=count: layers(*parts, n)))
        assert report.after.pop("Attention") == 2 * count
        reports.append((report.after, report.rules["merge_duplicates"].count))
    assert reports[0] == reports[1]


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
    monkeypatch.setattr(cases, "weights", lambda *shape: floats(*shape).astype(dtype))
    builder = build(shapes, block, dtype=dtype)
    before = builder.to_onnx(annotate=False)
    assert builder.optimize(extra=[rule]).rules[rule].count == 1
    after = builder.to_onnx(annotate=False)
    onnx.checker.check_model(after, full_check=True)
    if dtype == np.float16:  # onnxruntime has no arithmetic in bfloat16
        assert_same_results(before, after, 1e-2, 1e-2, never_empty="bst")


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
