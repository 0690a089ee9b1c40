import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit import models
from testkit.support import dims, judge, open_text, parse, trap

CHAIN = "g (float[N,4] x) => (float[N,4] y) { a = Relu(x)\n b = Neg(a)\n y = Add(b, x) }"
X = np.arange(-4, 4, dtype=np.float32).reshape(2, 4)


@pytest.mark.parametrize("opset", [17, 21, 23])
@pytest.mark.models
def test_minilm_converts(opset):
    b, feeds = gw.load(models.path("minilm")), models.feeds("minilm", 0)
    b.convert_opset(opset)
    proto = b.to_onnx()
    assert proto.opset_import[0].version == opset
    for name, expected in judge(models.path("minilm"), feeds).items():
        np.testing.assert_allclose(judge(proto, feeds)[name], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("call", "source", "target"),
    [
        ("Hardmax <axis=0> (x)", 11, 21),
        ("Softmax <axis=0> (x)", 11, 13),
        ("Softmax <axis=0> (x)", 13, 11),
        ("ReduceMean <axes=[1]> (x)", 11, 18),
    ],
)
def test_conversion_keeps_meaning(call, source, target):
    model = parse(f"g (float[N,4] x) => (float[?,?] y) {{ y = {call} }}", source)
    b = gw.GraphBuilder(model)
    b.convert_opset(target)
    np.testing.assert_allclose(judge(b.to_onnx(), {"x": X})["y"], judge(model, {"x": X})["y"], 1e-6)


def test_a_refused_edit_changes_nothing():
    b = open_text(CHAIN)
    wrong = b.create_const(np.ones(3, np.float32))
    before = b.to_onnx()
    with pytest.raises(gw.ShapeError):
        b.replace_value("b", wrong)
    with pytest.raises(gw.GraphError, match="already used"):
        b.rename({"x": "a"})
    assert b.to_onnx() == before


def test_a_part_keeps_symbols_and_the_inputs_it_reads():
    part = open_text(CHAIN).extract("b")
    assert [(x.value_name, dims(x)) for x in part.inputs] == [("b", ("N", 4)), ("x", ("N", 4))]
    np.testing.assert_array_equal(judge(part.to_onnx(), {"b": X, "x": X})["y"], 2 * X)


def test_replacing_by_a_later_value_makes_no_cycle():
    b = open_text(CHAIN)
    b.replace_value("y", op.Abs(b.value("y")))
    b.rename({"x": "y", "y": "x"})
    np.testing.assert_array_equal(judge(b.to_onnx(), {"y": X})["x"], abs(np.minimum(X, 0)))


def test_sizes_are_renamed_fixed_and_freed():
    b = open_text(CHAIN)
    b.rename_dims({"N": "batch"})
    assert b.to_onnx().graph.output[0].type.tensor_type.shape.dim[0].dim_param == "batch"
    b.fix_dims({"batch": 2})
    assert dims(b.value("y")) == (2, 4)
    b.expose(b.value("y").reshape(8))
    (pin,) = b.free_dim("x", 0, "n")
    assert "Reshape" in pin


@pytest.mark.parametrize("inline", [False, True])
def test_calling_a_model_of_another_opset_twice(inline):
    b, guest = open_text(CHAIN), open_text(CHAIN, 11)
    (z,) = b.call_model(guest, b.call_model(guest, {"x": "y"}, inline=inline), inline=inline)
    b.set_output(z, name="z")
    assert dims(z) == ("N", 4)
    np.testing.assert_array_equal(judge(b.to_onnx(), {"x": X})["z"], np.minimum(X, 0))


def test_functions_are_inlined():
    b = gw.GraphBuilder(trap("local-function-kept"))
    feeds = {
        x.value_name: np.ones([d if type(d) is int else 2 for d in x.shape], x.dtype)
        for x in b.inputs
    }
    expected = judge(b.to_onnx(), feeds)
    b.inline_functions()
    assert not b.to_onnx().functions
    np.testing.assert_equal(judge(b.to_onnx(), feeds), expected)


def test_a_constant_of_the_old_size_pins_it():
    b = open_text("g (float[2] x) => (float[2] y) <float[2] c = {1, 2}> { y = Add(x, c) }")
    assert b.free_dim("x", 0, "n") == ["Add node that makes 'y'"]


def test_replacing_a_node_removes_it():
    b = open_text(CHAIN)
    b.replace_node("b", "a")
    assert [node.op_type for node in b.to_onnx().graph.node] == ["Relu", "Add"]


def test_a_fixed_size_that_divides_by_zero_is_refused():
    b = gw.GraphBuilder()
    x = b.create_input(shape=[1, "s", 16])
    b.set_output(x.reshape(1, x.shape[1] // 4, -1, 4), 0)
    with pytest.raises(gw.ShapeError, match="divides by 0"):
        gw.GraphBuilder(b.to_onnx()).fix_dims({"s": 2})
