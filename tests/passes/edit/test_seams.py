"""What a model carries besides its nodes, through each way of changing it."""

import copy

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import Format, op
from testkit.support import dims, judge, open_text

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
    called, inner_zero = doubled(h), b.create_const_int8(0)

    def then():
        late, early = op.Sin(called), op.Cos(called)
        b.set_quantization(early, zero_point=inner_zero, scale=scale)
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


def negation():
    return open_text("g (float[2] x) => (float[2] y) { y = Neg(x) }")


def test_a_model_can_be_called_in_a_loop_and_in_a_function():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[2])

    @gw.function
    def negated(v):
        return b.call_model(negation(), [v])[0]

    looped = gw.while_loop(lambda v: v.sum() > 0, lambda v: b.call_model(negation(), [v])[0], x)
    b.set_output(negated(looped * 3), name="y")
    with pytest.raises(gw.GraphError, match="inline_functions"):
        gw.cond(x.sum() > 0, lambda: b.call_model(negation(), [x], inline=True), lambda: [x])
    assert judge(b.to_onnx(), {"x": np.ones(2, np.float32)})["y"].tolist() == [3, 3]


@pytest.mark.parametrize("inline", [False, True])
def test_blocks_apply_to_a_called_model(inline):
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[2])
    with b.scope("outer"), b.after(op.Abs(x, name="first")), b.node_attributes(k=1):
        (y,) = b.call_model(negation(), [x], inline=inline)
    assert y.value_name.startswith("outer/")
    assert (y.runs_after, y.node_attributes) == (["outer/first"], {"k": 1})


def test_a_domain_whose_version_was_not_chosen_rises_for_a_called_model_also_in_a_copy():
    guest, host = gw.GraphBuilder(), gw.GraphBuilder()
    codes = guest.create_input(shape=[1, 1])
    guest.set_output(op.ml.LabelEncoder(codes, keys_floats=[2.0], values_int64s=[7]))
    op.ml.Scaler(host.create_input(name="x", shape=[1, 1]), offset=[0.0], scale=[2.0], name="s")
    host = host.copy()
    host.set_output(host.call_model(guest, ["s"])[0], name="y")
    assert judge(host.to_onnx(), {"x": np.ones((1, 1), np.float32)})["y"].tolist() == [[7]]


def test_a_copy_keeps_what_the_user_declared():
    b = gw.GraphBuilder()
    b.declare_dim("later", max=4)
    b.set_output(op.NonZero(b.create_input(shape=["n"])).set_shape([1, 3]) + 1, name="y")
    made = b.copy()
    assert made.to_onnx() == b.to_onnx()
    assert dims(made.create_input(shape=["later"])[:9]) == ("later",)


def test_a_value_is_not_replaced_by_one_of_another_format():
    b, x = with_input(21)
    b.set_output(op.Relu(x))
    other = b.create_input(shape=x.shape, format=Format.FORMAT_NHWC)
    with pytest.raises(gw.ShapeError, match=r"NCHW.*NHWC"):
        b.replace_value(x, other)


def test_a_called_models_constants_keep_their_private_attributes():
    guest, host = negation(), gw.GraphBuilder()
    guest.set_output(guest.create_const_float(2).set_private_attribute("unit", "m") * 3)
    host.call_model(guest, [host.create_input(shape=[2])])
    (info,) = (info for info in host.to_onnx().functions[0].value_info if info.metadata_props)
    assert info.metadata_props[0].value == '"m"'


def test_a_fixed_size_replaces_the_name_that_an_output_had_for_it():
    b = open_text("g (float[n,k] x) => (float[rows,columns] y) { y = Neg(x) }")
    b.fix_dims({"n": 3})
    sizes = b.to_onnx().graph.output[0].type.tensor_type.shape.dim
    assert [size.dim_param or size.dim_value for size in sizes] == [3, "columns"]


def test_a_model_of_ml_operators_alone_can_be_extended_with_standard_ones():
    b = open_text(
        '<ir_version: 8, opset_import: ["ai.onnx.ml" : 1]> '
        "g (float[n,2] x) => (float[n,2] y) { y = ai.onnx.ml.Binarizer(x) }"
    )
    b.set_output(b.value("y")[:, ::-1].sum(axis=-1) + 1, name="z")
    onnx.checker.check_model(model := b.to_onnx(), full_check=True)
    assert judge(model, {"x": np.ones((1, 2), np.float32)})["z"].tolist() == [3]


def test_a_given_node_name_never_doubles_that_of_an_inlined_node():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[2])
    b.call_model(open_text("g (float[2] x) => (float[2] y) { [n] y = Neg(x) }"), [x], inline=True)
    op.Abs(x, name="g/n")
    assert len({node.name for node in b.to_onnx().graph.node}) == 2
