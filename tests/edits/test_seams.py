"""What a model carries besides its nodes, through each way of changing it."""

import copy

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import Format, op
from tests.support import dims, judge, open_text

FEEDS = {"x": np.random.default_rng(0).random((2, 3, 4, 4), np.float32)}


@gw.function
def doubled(v):
    early, late = op.Neg(v), op.Tanh(v)
    return early + late.after(early).set_node_attribute("in_function", 1) * 2


def with_input(opset):
    b = gw.GraphBuilder(opset=opset)
    b.declare_dim("n", min=1, max=64)
    return b, b.create_input(name="x", shape=["n", 3, 4, 4], format=Format.FORMAT_NCHW)


def marked():
    b, x = with_input(18)
    with b.scope("layer"), b.node_attributes(in_block=True):
        h = op.Relu(op.Conv(x, np.ones((40, 3, 3, 1), np.float32) / 9))
    scale = b.create_const_float(0.1, name="scale")
    b.set_quantization(h.set_private_attribute("on_value", 3), scale)
    called = doubled(h)

    def then():
        late, early = op.Sin(called), op.Cos(called)
        b.set_quantization(early, scale)
        return late.after(early).set_node_attribute("in_body", 2) + early

    y = gw.cond(x.sum() > 0, then, lambda: called * 1)
    b.set_quantization(y, scale)
    b.set_output(y, name="y")
    b.set_output(op.ml.Binarizer(y[:100], threshold=1.0), name="z")
    return b


def marks(model):
    text = str(model)
    keys = ["private.in_function", "private.in_block", "private.on_value", "private.in_body"]
    edges = text.count('"graphwright.after"')
    return [key in text for key in [*keys, "format"]], edges, text.count("SCALE_TENSOR")


def external(b, folder):
    b.save(folder / "m.onnx", external_data=True)
    return gw.load(folder / "m.onnx")


def called_by_another(b, inline=True):
    host, x = with_input(21)
    for value, name in zip(host.call_model(b, [x], inline=inline), "yz", strict=True):
        host.set_output(value, name=name)
    return host


def called_then_inlined(b):
    host = called_by_another(b, inline=False)
    host.inline_functions()
    return host


CHANGES = {
    "deepcopy": copy.deepcopy,
    "extract": lambda b: b.extract(),
    "optimize": lambda b: b.optimize(verify=True),
    "reorder": lambda b: b.reorder_for_memory({"n": 2}),
    "inline": lambda b: b.inline_functions(),
    "convert": lambda b: b.convert_opset(21),
    "rename": lambda b: b.rename({"scale": "step"}),
    "rename_dims": lambda b: b.rename_dims({"n": "k"}),
    "retype": lambda b: b.value("x").set_shape([2, 3, 4, 4]),
    "call": called_by_another,
    "call_then_inline": called_then_inlined,
}


@pytest.mark.parametrize("is_external", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_marks_bounds_and_values_survive(change, is_external, tmp_path):
    before = marked().to_onnx()
    b = external(marked(), tmp_path) if is_external else marked()
    result = CHANGES[change](b)
    b = result if isinstance(result, gw.GraphBuilder) else b
    after = b.to_onnx()
    onnx.checker.check_model(after, full_check=True)
    assert marks(after) == marks(before) == ([True] * 5, 2, 3)
    assert dims(b.value("z")) == dims(b.value("y"))  # by the bound on n
    for name, expected in judge(before, FEEDS).items():
        np.testing.assert_allclose(judge(after, FEEDS)[name], expected, atol=1e-5)


def test_a_function_of_an_opened_or_converted_model_is_called_not_added_again():
    b = gw.GraphBuilder(marked().to_onnx())
    doubled(b.value("x"))
    b.convert_opset(21)
    doubled(b.value("x"))
    assert [function.name for function in b.to_onnx().functions] == ["doubled"]


def test_a_freed_size_leaves_the_shapes_that_the_user_declared():
    b = gw.GraphBuilder()
    b.make_input("x", np.float32, [2, 3])
    b.make_output(b.make_node("Relu", ["x"], ["y"])[0], np.float32, [2, 3])
    assert b.free_dim("x", 0, "n") == []
    assert dims(b.value("y")) == ("n", 3)


def test_a_model_that_passes_an_input_on_exports_as_a_function_that_makes_it():
    b = open_text("g (float[2] x) => (float[2] y, float[2] x) { y = Neg(x) }")
    before = b.to_onnx()
    function = b.to_onnx("function")
    assert list(function.output) == [node.output[0] for node in function.node]
    assert b.to_onnx() == before
