"""What has to survive, and what must not, when nodes go into a function or come out of one."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import judge, open_text, parse

HEADER = '<ir_version: 10, opset_import: ["" : 21, "l" : 1, "v" : 1]>\n'
BODY = '<domain: "l", opset_import: ["" : 21, "l" : 1, "v" : 1]>\n'


def stacked(x, trips):
    return op.Loop(trips, True, x, body=lambda _, go, state: (go, state + state, -state))[1]


def doubled(x, trips):
    return op.Loop(trips, True, x, body=lambda _, go, state: (state < 4, state + state))[0]


def start(shape):
    builder = gw.GraphBuilder(opset=21)
    x = builder.create_input(name="x", shape=shape)
    return builder, x, builder.create_input(name="trips", shape=[], data_type=np.int64)


@pytest.mark.parametrize("way", ["plain", "function", "call_model", "inline", "inlined later"])
@pytest.mark.parametrize(
    ("loop", "shape", "trips", "expected"),
    [
        (stacked, [2, 3], 0, np.zeros((0, 2, 3))),
        (doubled, [], 9, np.array(8)),
        (doubled, [1], 9, np.array([8])),
    ],
)
def test_a_loop_runs_wherever_it_is_put(way, loop, shape, trips, expected):
    builder, *inputs = start(shape)
    builder.set_output((gw.function(loop) if way == "function" else loop)(*inputs), name="y")
    if way not in ("plain", "function"):
        guest, (builder, *inputs) = builder.to_onnx(), start(shape)
        builder.set_output(*builder.call_model(guest, inputs, inline=way == "inline"), name="y")
    if way == "inlined later":
        builder.inline_functions()
    found = judge(builder.to_onnx(), {"x": np.ones(shape, np.float32), "trips": np.array(trips)})
    np.testing.assert_array_equal(found["y"], expected.astype(np.float32), strict=True)


def test_calls_whose_loops_stack_other_shapes_get_a_function_each():
    builder, x, trips = start([2, 3])
    block = gw.function(stacked)
    for operand in (x, -x, x[0]):
        builder.set_output(block(operand, trips))
    found = judge(builder.to_onnx(), {"x": np.ones((2, 3), np.float32), "trips": np.array(0)})
    assert [array.shape for array in found.values()] == [(0, 2, 3), (0, 2, 3), (0, 3)]
    assert len(builder.functions) == 2


def test_a_rank_that_a_function_declares_is_not_given_to_every_inlined_call():
    body = BODY + "F (x) => (y) <float[1, 4] t> { t = v.Mystery(x) y = Neg(t) }"
    for calls, rank in (("y = l.F(x)", 2), ("t = l.F(w) y = l.F(x)", None)):
        builder = open_text(HEADER + f"g (float[1, 4] x, float[4] w) => (y) {{ {calls} }}" + body)
        builder.inline_functions()
        assert (builder.value("y").dtype, builder.value("y").rank) == (np.float32, rank)


def test_functions_that_double_are_not_inlined_past_the_limit():
    bodies = [f"f{i} (a) => (b) {{ t = l.f{i - 1}(a) b = l.f{i - 1}(t) }}" for i in range(1, 18)]
    functions = "".join(BODY + body for body in ["f0 (a) => (b) { b = Neg(a) }", *bodies])
    builder = open_text(HEADER + "g (float[2] x) => (float[2] y) { y = l.f17(x) }" + functions)
    with pytest.raises(gw.GraphError, match="the limit is 100,000"):
        builder.inline_functions()
    assert len(builder.nodes) == 1


def test_a_value_of_a_body_is_said_to_be_there():
    model = parse("""g (float[3] x, bool c) => (float[3] y) {
        y = If(c) <then_branch = warm () => (float[3] a) { p = Relu(x) a = Exp(p) },
                   else_branch = cold () => (float[3] b) { b = Abs(x) }> }""")
    with pytest.raises(gw.GraphError, match="'p' is inside the subgraph 'warm'"):
        gw.GraphBuilder(model).extract("p", "a")


@pytest.mark.parametrize(
    ("dtype", "shape", "error"),
    [
        (np.float64, [2, 3], gw.DTypeError),
        (np.float32, [2, 4], gw.ShapeError),
        (np.float32, [3], gw.ShapeError),
    ],
)
def test_an_argument_must_fit_the_called_models_input(dtype, shape, error):
    guest, b = gw.GraphBuilder("guest"), gw.GraphBuilder()
    guest.set_output(-guest.create_input(name="x", data_type=np.float32, shape=["n", 3]))
    with pytest.raises(error, match=r"The input 'x' of 'guest' is float32\[n, 3\], but got"):
        b.call_model(guest, [b.create_input(data_type=dtype, shape=shape)])
    b.call_model(guest, [b.create_input(data_type=np.float32, shape=[5, "n"])])


def test_a_function_below_opset_9_cannot_hold_an_integer_constant():
    model = parse("g (float[2] x) => (float[1,2] y) <int64[2] s = {1,2}> { y = Reshape(x, s) }", 8)
    b = gw.GraphBuilder(opset=8)
    x = b.create_input(name="x", shape=[2])
    reshaped = gw.function(lambda h: h.reshape(1, 2))
    for call in (lambda: b.call_model(model, [x]), lambda: reshaped(x)):
        with pytest.raises(gw.SchemaError, match="can only hold floats"):
            call()
    b.set_output(b.call_model(model, [x], inline=True)[0], name="y")
    assert judge(b.to_onnx(), {"x": np.ones(2, np.float32)})["y"].tolist() == [[1, 1]]


def test_an_input_or_output_takes_a_name_that_was_given_up():
    b = open_text("g (float[2] x) => (float[2] y) { y = Neg(x) }")
    b.rename({"x": "old_x", "y": "old_y"})
    b.set_output(b.value("old_y") + b.create_input(name="x", shape=[2]), name="y")
    with pytest.raises(gw.GraphError, match="already used"):
        b.set_output(b.value("x"), name="old_y")
    feeds = {"old_x": np.float32([1, 2]), "x": np.float32([10, 10])}
    assert judge(b.to_onnx(), feeds)["y"].tolist() == [9, 8]


def test_a_called_model_keeps_its_quantisation_annotations():
    guest = parse("g (float[2] x) => (float[2] y) <float s = {0.5}> { h = Relu(x) y = Neg(h) }")
    note = guest.graph.quantization_annotation.add(tensor_name="h")
    note.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="s")
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[2])
    b.set_output(b.call_model(guest, [x])[0], name="y")
    (kept,) = b.to_onnx().graph.quantization_annotation
    assert b.value(kept.tensor_name).producer.op_type == "Relu"
    assert b.value(kept.quant_parameter_tensor_names[0].value).constant == 0.5
    with pytest.raises(gw.GraphError, match="annotations would be lost"):
        gw.cond(x.sum() > 0, lambda: b.call_model(guest, [x])[0], lambda: x)
