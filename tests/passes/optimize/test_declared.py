"""A shape that is only declared or asserted sharpens what is reported, and decides no value."""

# ruff: noqa: E501  (a case to a line)
import numpy as np
import pytest

import graphwright as gw
from graphwright import op, pattern as p
from testkit.support import dims, judge, parse

HEADER = '<ir_version: 10, opset_import: ["" : 21, "l" : 1]>\n'
BODY = '<domain: "l", opset_import: ["" : 21]>\n'


def ramp(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape) + 1


def ints(*numbers):
    return np.array(numbers, np.int64)


def assert_same(builder, source, feeds):
    found = judge(builder.to_onnx(), feeds)
    for name, array in judge(source, feeds).items():
        np.testing.assert_array_equal(found[name], array, strict=True)


# Each declares the shape of one run, and is fed for another.
UNTRUE = {
    "Slice": ("g (float[6] x, int64[1] s, int64[1] e) => (float[6] y) { y = Slice(x, s, e) }", {"x": ramp(6), "s": ints(1), "e": ints(4)}),
    "Expand": ("g (float[2,1] x, int64[2] to) => (float[2,2] y) { y = Expand(x, to) }", {"x": ramp(2, 1), "to": ints(2, 5)}),
    "Tile": ("g (float[n] x, int64[1] r) => (float[n] y) { y = Tile(x, r) }", {"x": ramp(2), "r": ints(3)}),
    "Reshape": ("g (float[4,6] x, int64[2] to) => (float[a,b] y) <float[3,8] r> { r = Reshape(x, to) y = Relu(r) }", {"x": ramp(4, 6), "to": ints(2, 12)}),
    "rank": ("g (float[4,6] x, int64[k] to) => (float[] y) <float[4,6] r> { r = Reshape(x, to) y = Transpose(r) }", {"x": ramp(4, 6), "to": ints(2, 3, 4)}),
    "Shape": ("g (float[6] x, int64[1] k) => (int64[1] y) <float[2] v> { v, i = TopK(x, k) y = Shape(v) }", {"x": ramp(6), "k": ints(5)}),
    "one name twice": ("g (float[6] x, int64[j] a, int64[k] b) => (int64[1] y) <float[c] u, float[c] v> { u = Squeeze(x, a) v = Expand(x, b) s = Size(u) t = Shape(v) y = Sub(t, s) }", {"x": ramp(6), "a": ints(), "b": ints(2, 6)}),
    "default": ("g (float[6] x, int64[1] e = {6}) => (float[6] y) <int64[1] s = {0}> { y = Slice(x, s, e) }", {"x": ramp(6), "e": ints(2)}),
    "branch": ("g (float[6] x, int64[1] e, bool c) => (float[?] y) <int64[1] s = {0}> { y = If(c) <then_branch = a () => (float[1] u) <float[6] t> { t = Slice(x, s, e) u = ReduceSum(t) }, else_branch = b () => (float[1] v) { v = ReduceMax(x) }> }", {"x": ramp(6), "e": ints(2), "c": np.array(True)}),
    "condition": ("g (float[6] x, int64[1] e) => (float[6] y) <int64[1] s = {0}, int64 two = {2}, float[2] t> { t = Slice(x, s, e) n = Size(t) c = Equal(n, two) y = If(c) <then_branch = a () => (float[6] u) { u = Abs(x) }, else_branch = b () => (float[6] v) { v = Neg(x) }> }", {"x": ramp(6), "e": ints(3)}),
    "function's sizes": (HEADER + "g (float[1,4] x, float[3,4] w) => (int64[2] y, int64[2] z) { y = l.F(x) z = l.F(w) }" + BODY + "F (x) => (y) <float[1,4] t> { t = Relu(x) y = Shape(t) }", {"x": ramp(1, 4), "w": ramp(3, 4)}),
    "function's loop": (HEADER + "g (float[2] x, float[3] w) => (int64[1,1] y, int64[1,1] z) { y = l.F(x) z = l.F(w) }" + BODY + "F (x) => (y) { n = Constant<value_int = 1>() last, y = Loop(n, , x) <body = b (int64 i, bool c, float[2] s) => (bool d, r, o) { d = Identity(c) r = Neg(s) o = Shape(s) }> }", {"x": ramp(2), "w": ramp(3)}),
}  # fmt: skip


@pytest.mark.parametrize("case", UNTRUE)
def test_an_untrue_declaration_decides_nothing(case):
    text, feeds = UNTRUE[case]
    builder = gw.GraphBuilder(source := parse(text))
    reported = [dims(y) for y in builder.outputs]
    builder.optimize()
    assert_same(builder, source, feeds)
    if case in ("Slice", "Expand", "Tile", "Reshape"):
        assert [dims(y) for y in builder.outputs] == reported


def test_a_functions_element_type_is_that_of_one_call():
    text = "g (float[2] x, int32[2] w) => (y, z) { y = l.F(x) z = l.F(w) }"
    body = "F (x) => (y) <float[2] t> { t = Neg(x) u = Cast<to = 1>(t) y = Exp(u) }"
    builder = gw.GraphBuilder(parse(HEADER + text + BODY + body))
    assert builder.optimize().after["Cast"] == 1


@pytest.mark.parametrize("way", ["set_shape", "make_output", "in a function"])
def test_an_asserted_shape_decides_nothing(way):
    builder = gw.GraphBuilder()
    x = builder.create_input(name="x", shape=[6])
    end = builder.create_input(name="end", shape=[1], data_type=np.int64)

    def front(x, end):
        part = op.Slice(x, [0], end)
        return part if way == "make_output" else op.Shape(part.set_shape([6]))

    y = (gw.function(front) if way == "in a function" else front)(x, end)
    builder.make_output(y, y.dtype, [6] if way == "make_output" else [1])
    source, reported = builder.to_onnx(), y.shape
    builder.optimize()
    assert_same(builder, source, {"x": ramp(6), "end": ints(2)})
    assert y.shape == reported


def after_an_unknown_operator(nodes):
    graph = "g (float[n, 3] x) => (y) <float[1, 8] t> { t = l.Mystery(x) %s }"
    return gw.GraphBuilder(parse(HEADER + graph % nodes))


def test_an_unknown_operator_is_believed_for_its_rank_and_element_type_alone():
    builder = after_an_unknown_operator("y = Shape(t)")
    assert "Shape" in builder.optimize().after and builder.value("t").shape == (1, 8)
    builder = after_an_unknown_operator("u = Transpose(t) v = Transpose(u) y = Cast<to = 1>(v)")
    assert builder.optimize().nodes_after == 1 and builder.value("y").shape == (1, 8)


def test_open_sizes_that_are_asserted_after_an_unknown_operator_are_not_equal():
    builder = gw.GraphBuilder(opset={"": 21, "l": 1})
    (name,) = builder.make_node("Mystery", [builder.create_input(shape=[2])], domain="l")
    rows, columns = builder.value(name).set_shape([-1, -1]).shape
    assert not gw.same(rows, columns)


def test_why_not_sees_what_the_rules_see():
    builder = gw.GraphBuilder(parse(UNTRUE["Slice"][0]))
    saved = builder.to_onnx()
    assert "does not fire" in builder.why_not("remove_whole_slice", "y")
    assert builder.to_onnx() == saved


def test_declared_sizes_are_back_after_a_rule_that_raises():
    @gw.rewrite(p.Relu("x"))
    def failing(x):
        raise KeyError

    builder = gw.GraphBuilder(parse(UNTRUE["Reshape"][0]))
    with pytest.raises(KeyError):
        builder.optimize([failing])
    builder.node("y").set_input(0, op.Neg(builder.value("r")))
    assert builder.value("y").shape == (3, 8)


@pytest.mark.parametrize("edit", ["cut", "replace_value", "set_input"])
def test_a_constant_that_an_edit_turns_into_an_input_is_heeded(edit):
    text = "g (float[8] x) => (float[8] y) <int64[1] s = {0}, int64[1] e = {8}> { t = Slice(x, s, e) y = Relu(t) }"
    builder = gw.GraphBuilder(gw.infer_shapes(parse(text)))
    if edit == "cut":
        builder.cut(inputs=["e"])
    else:
        fed = builder.create_input(name="fed", shape=[1], data_type=np.int64)
        if edit == "replace_value":
            builder.replace_value("e", fed)
        else:
            builder.node("t").set_input(2, fed)
    builder.optimize()
    feeds = {"x": ramp(8), "e" if edit == "cut" else "fed": ints(3)}
    assert judge(builder.to_onnx(), feeds)["y"].tolist() == [1, 2, 3]
