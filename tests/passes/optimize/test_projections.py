"""`optimize(target="onnxruntime")`."""

import numpy as np
import pytest

import graphwright as gw
from graphwright._ir.derived import DerivedTensor
from testkit.debris_cases import STEP, projected
from testkit.rewriting import build, optimized, weights
from testkit.support import judge
from testkit.tiny_decoder import build as tiny_decoder


def test_a_batch_that_is_padded_on_the_left_keeps_every_result_after_a_past():
    builder, rng = tiny_decoder(), np.random.default_rng(0)
    mask = np.array([[0, 0, 0, 1, 1], [1, 0, 1, 1, 1]])
    feeds = {f"old_{i}": rng.normal(size=(2, 2, 2, 16)).astype(np.float32) for i in range(4)}
    feeds |= {"attention_mask": mask, "position_ids": mask.cumsum(1)[:, 2:]}
    feeds["input_ids"] = rng.integers(0, 50, (2, 3))
    expected = judge(builder.to_onnx(), feeds)
    report = builder.optimize(target="onnxruntime")
    assert report.rules["join_projections"].count == report.after["Attention"] == 2
    for name, found in judge(builder.to_onnx(), feeds).items():
        np.testing.assert_allclose(found, expected[name], atol=1e-4)


def test_joined_weights_are_not_held_and_can_be_saved_over_their_source(tmp_path):
    build(STEP, projected).save(file := tmp_path / "model.onnx")
    feeds = {"input_0": weights(2, 3, 4), "input_1": weights(2, 2, 5, 2)}
    expected, *_ = judge(file, feeds).values()
    (builder := gw.load(file)).optimize(target="onnxruntime")
    matrices = [tensor for tensor in builder._graph.initializers.values() if tensor.shape[1:]]
    assert list(map(type, matrices)) == [DerivedTensor]
    builder.save(file)
    found, *_ = judge(file, feeds).values()
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_product_that_is_read_beside_its_bias_keeps_its_own_value():
    def block(x, past):
        y, *presents = projected(x, past)
        return y, *presents, y.producer.inputs[0].producer.inputs[0]

    report, _ = optimized(build(STEP, block), "bs", target="onnxruntime")
    assert (report.after["MatMul"], report.after["Add"]) == (1, 2)


def test_only_a_target_joins_products_and_an_unknown_one_is_refused():
    builder = build(STEP, projected)
    assert builder.optimize().after["MatMul"] == 3
    assert builder.optimize(target="onnxruntime", exclude="join_projections").after["MatMul"] == 3
    with pytest.raises(gw.GraphError, match="is 'onnxruntime', not 'tract'"):
        builder.optimize(target="tract")


def test_the_command_takes_a_target(tmp_path, command):
    tiny_decoder().save(source := tmp_path / "source.onnx")
    command("optimize", source, "-o", out := tmp_path / "out.onnx", "--target", "onnxruntime")
    assert [node.op_type for node in gw.load(out).nodes].count("MatMul") == 11
