import pickle

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import dims, open_text

CLIPPED = """g (float[seq, ?] x) => (float[?, ?] y) <int64[1] zero = {0}, int64[1] end = {512}> {
    y = Slice(x, zero, end) }"""


def test_bounds_sharpen_results_and_survive_saving():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[gw.dim("seq", min=1, max=512), gw.dim("batch", min=1)])
    b.set_output(op.Slice(x, [0, -1], [512, 2**62]), name="y")
    assert dims(b.value("y")) == ("seq", 1)
    model = b.to_onnx()
    again = gw.GraphBuilder(model)
    assert again.value("y").shape == b.value("y").shape
    assert again.to_onnx().metadata_props == model.metadata_props
    with pytest.raises(gw.ShapeError, match="from 1 to 512"):
        again.run({"x": np.zeros((513, 1), np.float32)})


def test_declare_dim_retypes_an_opened_model_and_can_be_taken_back():
    b = open_text(CLIPPED)
    before = b.to_onnx().SerializeToString()
    assert b.declare_dim("seq", min=1, max=512) == b.value("y").shape[0]
    b.declare_dim("seq")
    assert dims(b.value("y"))[0] == "min(seq, 512)"
    assert b.to_onnx().SerializeToString() == before


def test_an_unnamed_size_can_be_bounded():
    b = open_text(CLIPPED)
    b.declare_dim("x_dim1", max=8)
    assert gw.GraphBuilder(b.to_onnx()).value("y").shape[1] < 9


def test_a_size_can_be_declared_before_its_input():
    b = gw.GraphBuilder()
    b.declare_dim("n", min=2)
    assert b.create_input(shape=["n"]).shape[0] > 1


def test_bounds_that_a_node_cannot_take_change_nothing():
    b = gw.GraphBuilder()
    x = b.create_input(shape=[2, "k"])
    b.set_output(x @ np.ones((600, 3), np.float32))
    before = b.to_onnx().SerializeToString()
    with pytest.raises(gw.ShapeError, match="MatMul"):
        b.declare_dim("k", max=512)
    assert b.to_onnx().SerializeToString() == before
    assert b.create_input(shape=["k"]).shape[0] == x.shape[1]


def test_bad_bounds_are_refused():
    b = open_text(CLIPPED)
    with pytest.raises(gw.ShapeError, match="Did you mean 'seq'"):
        b.declare_dim("sec", max=3)
    for name, bounds in [("n", {"min": -1}), ("n", {"min": 3, "max": 2}), ("a + b", {"max": 2})]:
        with pytest.raises(gw.ShapeError):
            gw.dim(name, **bounds)
    with pytest.raises(gw.ShapeError, match="already runs"):
        b.create_input(shape=[gw.dim("seq", max=4)])
    model = b.to_onnx()
    onnx.helper.set_model_props(model, {"graphwright.dim_bounds": '{"seq": 3}'})
    with pytest.raises(gw.GraphError, match="dim_bounds cannot be read"):
        gw.GraphBuilder(model)


def test_shapes_pickle():
    shape = open_text(CLIPPED).value("y").shape
    assert pickle.loads(pickle.dumps(shape)) == shape
