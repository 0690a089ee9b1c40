"""What an earlier release wrote opens whole. Each folder is a format version, and never changes."""

import runpy
from pathlib import Path

import numpy as np
import onnx

import graphwright as gw
from testkit.support import dims

FIRST = Path(__file__).parent / "1"


def test_a_model_of_version_1_keeps_all_its_metadata():
    b = gw.load(FIRST / "marked.onnx")
    x, late = b.value("x"), b.node("late").output
    assert (x.format, late.format) == (gw.Format.FORMAT_NCHW,) * 2
    assert dims(x[:8])[0] == "n" and x.shape[0] >= 1
    assert b.private_attributes == {"origin": ["a", 1, 2.5, True]}
    assert (late.runs_after, b.node("sine").output.runs_after) == (["early"], ["cosine"])
    assert late.node_attributes == {"stream": 1}
    assert late.private_attributes == {"range": [0.0, float("inf")]}
    y = b.run({"x": np.ones((1, 2, 2, 2), np.float32)})["y"]
    np.testing.assert_allclose(y, np.full(y.shape, 3 * (np.sin(-1) + np.cos(-1))), rtol=1e-6)


def test_a_model_of_version_1_is_saved_as_it_came():
    saved, stored = gw.load(FIRST / "marked.onnx").to_onnx(), onnx.load(FIRST / "marked.onnx")
    assert (saved.graph, saved.metadata_props) == (stored.graph, stored.metadata_props)
    assert [function.name for function in saved.functions] == ["Scaled"]


def test_definitions_of_version_1_still_define_their_operators():
    defined = runpy.run_path(str(FIRST / "definitions.py"))
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", 2])
    b.set_output(defined["Scaled"](x, np.float32([1, 2])), name="y")
    assert b.run({"x": np.ones((1, 2), np.float32)})["y"].tolist() == [[3, 4]]
    other = gw.GraphBuilder().create_input(shape=["n", 2])
    assert dims(defined["Repeated"](other, times=3).y) == ("3 * n", 2)


def test_a_target_of_version_1_is_still_lowered_to():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[2])
    b.set_output(gw.op.Gather(gw.op.Sigmoid(x), [1]), name="y")
    b.lower(target=FIRST / "target.toml")
    assert b.opsets[""] == 13 and b.to_onnx().ir_version == 7
    assert {node.op_type for node in b.nodes} == {"Neg", "Exp", "Add", "Div", "Gather"}
    assert b.nodes[-1].inputs[1].dtype == np.int32
    assert b.run({"x": np.float32([9, 0])})["y"].tolist() == [0.5]
