"""The rules against what exporters leave behind."""

import numpy as np
import onnx
import onnxruntime
import pytest

import graphwright as gw
from graphwright import op
from testkit.debris_cases import CACHED, CASES, TOKENS, flat_lookup, residual, tied
from testkit.rewriting import build, operators, optimized, weights
from testkit.support import judge


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_fires(case):
    rule, shapes, block, left, _ = case
    never_empty = "bs" if "Attention" in left else ""
    report, after = optimized(build(shapes, block), never_empty, extra=[rule])
    assert report.rules[rule].count
    assert sorted(operators(after)) == sorted(left.split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_a_near_miss_stays(case):
    rule, shapes, _, _, miss = case
    assert build(shapes, miss).optimize(extra=[rule]).rules[rule].count == 0


@pytest.mark.parametrize(("batch", "total", "keys"), [(2, 5, 3), (2, 3, 3), (0, 2, 3), (2, 3, 0)])
def test_a_mask_may_be_longer_than_the_keys_or_have_no_rows(batch, total, keys):
    builder = build(CACHED, flat_lookup)
    assert builder.optimize().rules["gather_in_order"].count
    mask = weights(batch, total)
    feeds = {"input_0": mask, "input_1": weights(batch, keys)}
    (found,) = judge(builder.to_onnx(), feeds).values()
    assert found.shape == (batch, 1, 1, keys, 1)
    assert np.array_equal(found.ravel(), mask[:, :keys].ravel())


def test_a_cut_reads_a_size_from_its_new_input():
    builder = gw.GraphBuilder()
    ids = builder.create_input(name="ids", data_type=np.int64, shape=["batch", "seq"])
    hidden = op.Relu(found := op.Gather(weights(1000, 8), ids))
    builder.set_output(hidden * op.Gather(op.Shape(found), 1).astype(np.float32), name="y")
    back = builder.extract(inputs=hidden)
    back.optimize()
    assert all(x.shape != (1000, 8) for x in back.initializers)
    assert back.run({hidden.value_name: np.ones((2, 3, 8), np.float32)})["y"].max() == 3


def test_a_size_is_not_read_from_one_value_and_then_from_the_other_for_ever():
    def block(unused, x):
        early = op.Shape(op.Tanh(unused))
        return op.Relu(x), op.Gather(early, [-2]), op.Gather(op.Shape(unused), [0])

    for shapes in ([["m", 2]] * 2, [["m", 2], ["n", 2]]):
        _, after = optimized(build(shapes, block, opset=13))
        assert "Tanh" not in operators(after)


def test_sizes_that_a_rewrite_brings_to_light_are_folded():
    def block(x):
        first = op.SequenceAt(op.SplitToSequence(op.Shape(x), np.int64(1)), np.int64(0))
        return x * first.astype(np.float32)

    assert operators(optimized(build([[4, "m"]], block))[1]) == ["Mul"]


def test_a_scale_that_would_flush_weights_to_zero_stays():
    builder = build(TOKENS, lambda x: x @ (weights(4, 3) * np.float32(1e-25)) * 1e-25)
    builder.optimize()
    (found,) = judge(builder.to_onnx(), {"input_0": weights(1, 2, 4) * np.float32(1e30)}).values()
    assert found.all()


def test_a_tied_table_is_stored_once_unless_folding_may_store_it_again():
    for growth, copies in ((1024, 1), (10**6, 2)):
        builder = build([["n"]], tied)
        builder.optimize(max_growth=growth)
        assert sum(x.constant.size == 400 for x in builder.initializers) == copies


def runtime_operators(path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = f"{path}.ort.onnx"
    onnxruntime.InferenceSession(path, options)
    return operators(onnx.load(options.optimized_model_filepath))


def test_the_saved_types_do_not_lead_onnxruntime_into_its_slow_fusion(tmp_path):
    for exclude, is_fused in (([], False), (["keep_residuals_apart"], True)):
        builder = build(TOKENS, lambda x: residual(x, x))
        builder.optimize(exclude=exclude)
        builder.save(path := tmp_path / "model.onnx")
        assert ("SkipLayerNormalization" in runtime_operators(path)) == is_fused


def test_onnxruntime_finds_the_gelu_that_dynamo_writes(tmp_path):
    builder = build(TOKENS, lambda x: x * ((op.Erf(x / 2**0.5) + 1) * 0.5), opset=18)
    builder.optimize()
    builder.save(path := tmp_path / "model.onnx")
    assert runtime_operators(path) == ["Gelu"]


def test_every_value_still_has_its_type_and_tag_and_follows_later_edits():
    builder = build(TOKENS, lambda x: residual(x, x))
    builder.optimize()
    model = builder.to_onnx()
    described = {info.name: info for info in model.graph.value_info}
    for node in model.graph.node[:-1]:
        info = described[node.output[0]]
        dims = [dim.dim_param or str(dim.dim_value) for dim in info.type.tensor_type.shape.dim]
        assert [eval(dim, {"b": 2, "s": 3}) for dim in dims] == [2, 3, 4]
        assert info.metadata_props[0].value == "activation"
    opened = gw.GraphBuilder(model)
    assert {str(node.output.shape) for node in opened.nodes} == {"(b, s, 4)"}
    opened.fix_dims({"b": 2})
    assert "(b)" not in str(opened.to_onnx())
