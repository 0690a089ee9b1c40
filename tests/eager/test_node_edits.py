"""`set_attribute`, `set_input`, `set_constant` and `remove_node`, in every kind of graph."""

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import Format, op
from testkit.support import dims, judge, open_text, parse

X = np.arange(-4, 4, dtype=np.float32).reshape(2, 4)
DENSE = """g (float[n,4] x) => (float[n,2] y) <float[4,2] w = {1, 0, 0, 1, 1, 0, 0, 1}> {
    [dense] h = MatMul(x, w)  [act] a = LeakyRelu <alpha = 0.5> (h)  [last] y = Neg(a) }"""
BRANCHES = """<ir_version: 10, opset_import: ["" : 21, "f" : 1]>
g (float[n,4] x, bool c) => (float[n,4] y, float[n,4] z) {
    a = Relu(x)
    [choice] y = If(c) <
        then_branch = t () => (float[n,4] u) { [inner] s = Sqrt(a)  u = Neg(s) },
        else_branch = e () => (float[n,4] v) { v = f.Outer(a) }>
    late = Abs(x)
    z = f.Inner(late)
}
<domain: "f", opset_import: ["" : 21, "f" : 1]> Outer (p) => (q) { q = f.Inner(p) }
<domain: "f", opset_import: ["" : 21]> Inner (p) => (q) { [twice] q = Add(p, p) }"""


def result(b, name="y", **feeds):
    onnx.checker.check_model(model := b.to_onnx(), full_check=True)
    return judge(model, {"x": X} | {key: np.asarray(feed) for key, feed in feeds.items()})[name]


def test_an_attribute_is_set_and_taken_off():
    b = open_text(DENSE)
    b.node("act").set_attribute("alpha", 0)
    assert result(b).tolist() == [[0, 0], [-2, -4]]
    assert b.node("act").set_attribute("alpha", None).attributes == {}
    np.testing.assert_allclose(result(b)[0], [0.06, 0.04])


def test_what_follows_an_attribute_is_retyped(b):
    x = b.create_input(shape=["n", 4])
    turned = op.Transpose(x, perm=[0, 1])
    y = op.Relu(cast := turned.astype(np.float64))
    turned.producer.set_attribute("perm", [1, 0])
    cast.producer.set_attribute("to", np.float16)
    assert (dims(y), y.dtype) == ((4, "n"), np.float16)


def test_a_constant_gets_another_shape_and_the_declared_output_follows():
    b = open_text(DENSE)
    weights = np.ones((4, 3), np.float32)
    b.value("w").set_constant(weights)
    weights[:] = 0  # the model has its own copy
    assert dims(b.value("y")) == ("n", 3) and result(b).tolist() == [[5] * 3, [-6] * 3]


def test_a_constant_that_steers_a_shape_is_followed(b):
    target = b.op.Constant(value_ints=[2, -1])
    y = op.Reshape(b.create_input(shape=[4, 6]), target)
    target.set_constant([3, 2, -1])
    assert y.shape == (3, 2, 4) and target.constant.dtype == np.int64


def test_a_changed_literal_is_not_used_for_the_next_one(b):
    x = b.create_input(name="x", shape=[2, 4])
    first = x + 1
    first.producer.inputs[1].set_constant(5)
    b.set_output(first * 1, name="y")
    np.testing.assert_array_equal(result(b), X + 5)


def test_a_constant_keeps_its_description_and_a_default_stays_a_default():
    model = parse(
        """g (float[2] x, float[2] d = {1, 2}) => (float[2] y) <float[1] w = {1}> {
        s = Add(x, d)  y = Mul(s, w) }"""
    )
    for tensor in model.graph.initializer:
        tensor.doc_string = "trained"
    b = gw.GraphBuilder(model)
    b.value("w").set_constant([2])
    b.value("d").set_constant([3, 4])
    assert [t.doc_string for t in b.to_onnx().graph.initializer] == ["trained"] * 2
    assert b.value("d").constant is None and b.run({"x": X[1, :2]})["y"].tolist() == [6, 10]


def test_inputs_are_swapped_added_and_left_out(b):
    x = b.create_input(name="x", shape=[2, 4])
    difference = (op.Abs(x) - op.Neg(x)).producer
    first, second = difference.inputs
    difference.set_input(0, second).set_input(-1, first)
    clip = op.Clip(difference.output).producer
    b.set_output(clip.output, name="y")
    clip.set_input("max", -1).set_input(1, -3)
    np.testing.assert_array_equal(result(b), np.clip(-X - abs(X), -3, -1))
    assert len(clip.set_input(2, None).inputs) == 2
    assert op.Concat(x, axis=0).producer.set_input(1, "x").output.shape == (4, 4)


@pytest.mark.parametrize(
    ("error", "words", "edit"),
    [
        (gw.SchemaError, "Did you mean 'alpha'", lambda b: b.node("act").set_attribute("alpah", 1)),
        (gw.SchemaError, "needs float", lambda b: b.node("act").set_attribute("alpha", "high")),
        (gw.SchemaError, "no input 2", lambda b: b.node("dense").set_input(2, "x")),
        (gw.SchemaError, "left out", lambda b: b.node("dense").set_input(0, None)),
        (gw.GraphError, "cycle", lambda b: b.node("dense").set_input(0, "y")),
        (gw.GraphError, "cycle", lambda b: b.node("act").set_input(0, "a")),
        (gw.DTypeError, "MatMul", lambda b: b.node("dense").set_input(1, np.ones((4, 2)))),
        (gw.ShapeError, "inner", lambda b: b.value("w").set_constant(np.ones((5, 2), "f"))),
        (gw.GraphError, "not a constant", lambda b: b.value("h").set_constant(X)),
        (
            ValueError,
            "another builder",
            lambda b: b.node("act").set_input(0, open_text(DENSE).value("h")),
        ),
        (ValueError, "another builder", lambda b: b.remove_node(open_text(DENSE).node("act"))),
    ],
)
def test_a_faulty_edit_changes_nothing(error, words, edit, refused):
    b = open_text(DENSE)
    with refused(b, error, words):
        edit(b)


def test_a_node_is_removed_where_one_input_can_stand_in(refused):
    b = open_text(DENSE)
    b.remove_node("act")
    assert result(b).tolist() == [[6, 4], [-2, -4]]
    total = b.value("h") + op.Abs(b.value("y"))
    b.expose(total)
    with refused(b, gw.GraphError, "replace_node"):
        b.remove_node(total)
    b.remove_node(op.Exp(op.Sin(total)))
    assert [node.op_type for node in b.nodes] == ["MatMul", "Neg", "Abs", "Add"]


def test_a_plain_loop_edits_inside_branches():
    b = open_text(BRANCHES)
    for node in b.walk():
        if node.op_type == "Sqrt":
            b.replace_node(node, [node.inputs[0] ** 2])
    assert [node.op_type for node in b.nodes] == ["Relu", "If", "Abs", "Inner"]
    np.testing.assert_array_equal(result(b, c=True), -(np.maximum(X, 0) ** 2))


def test_a_branch_may_read_a_later_value_but_not_its_own_result(refused):
    b = open_text(BRANCHES)
    inner = b.node("inner")
    with refused(b, gw.GraphError, "cycle"):
        inner.set_input(0, "y")
    with refused(b, gw.GraphError, "cycle"):
        inner.output + b.value("y")
    with refused(b, gw.GraphError, "cannot be used outside"):
        b.node("late").set_input(0, inner.output)
    inner.set_input(0, "late")
    np.testing.assert_allclose(result(b, c=True), -np.sqrt(abs(X)))


def test_an_outer_value_is_replaced_within_one_branch():
    b = open_text(BRANCHES)
    body = b.node("choice").subgraphs["then_branch"]
    body.replace_value("a", body.value("a") + 4)
    np.testing.assert_allclose(result(b, c=True), -np.sqrt(np.maximum(X, 0) + 4))
    np.testing.assert_array_equal(result(b, c=False), 2 * np.maximum(X, 0))
    with pytest.raises(gw.GraphError, match="fixed by the nodes"):
        body.set_output(body.value("s"))


def test_a_type_leaves_a_branch_through_its_node(refused):
    b = open_text(BRANCHES)
    s = b.node("inner").output
    wrong = s.astype(np.float64)
    with refused(b, gw.DTypeError, "both branches"):
        b.replace_value(s, wrong)
    b.replace_value(s, s[:, :2])
    assert dims(b.value("y"))[1] != 4 and result(b, c=True).shape == (2, 2)


def test_a_branch_is_replaced_by_a_function():
    b = open_text(BRANCHES)
    old = b.node("inner")
    b.node("choice").set_attribute("then_branch", lambda: b.value("late") + 1)
    np.testing.assert_array_equal(result(b, c=True), abs(X) + 1)
    with pytest.raises(gw.GraphError, match="removed"):
        old.set_input(0, "x")


def test_an_edit_of_a_function_reaches_every_call(refused):
    b = open_text(BRANCHES)
    body = b.functions["Inner"]
    (given,) = body.inputs
    with refused(b, gw.GraphError, "cannot call itself"):
        body.make_node("Outer", [given], domain="f")
    with refused(b, gw.ShapeError, "Concat"):
        op.Concat(given, given, axis=2)
    with refused(b, gw.ShapeError, "broadcast"):
        b.node("twice").set_input(1, np.ones(3, np.float32))
    b.replace_node("twice", op.Concat(given, given, axis=1))
    assert dims(b.value("z")) == dims(b.node("v").output) == ("n", 8)
    np.testing.assert_array_equal(result(b, "z", c=True), np.tile(abs(X), 2))


def test_an_edit_in_a_loop_retypes_its_state(b):
    x = b.create_input(name="x", shape=[2, 4])
    (y,) = op.Loop(2, True, x, body=lambda i, go, s: (go, op.Neg(s, name="step")))
    b.set_output(y, name="y")
    (state,) = b.node("step").inputs
    b.replace_node("step", op.Concat(state, state, axis=0))
    assert y.shape == (8, 4) and result(b).shape == (8, 4)


def test_a_body_that_is_built_by_hand_is_edited_before_it_is_given(b):
    x = b.create_input(name="x", shape=[2, 4])
    body = b.make_subgraph()
    body.set_output(body.op.Neg(x))
    body.nodes[0].set_input(0, op.Abs(x))
    assert len(x.consumers) == 1
    b.set_output(b.op.If(True, then_branch=body, else_branch=lambda: x + 0)[0], name="y")
    np.testing.assert_array_equal(result(b), -abs(X))


def test_formats_are_checked_and_followed(b, refused):
    x = b.create_input(shape=[1, 2, 2, 2], format=Format.FORMAT_NCHW)
    other = b.create_input(shape=[1, 2, 2, 2], format=Format.FORMAT_NHWC)
    turned = op.Transpose(x, perm=[0, 1, 2, 3])
    y, total = op.Relu(turned), x + x
    turned.producer.set_attribute("perm", [0, 2, 3, 1])
    assert y.format is Format.FORMAT_NHWC
    with refused(b, gw.ShapeError, "one format"):
        total.producer.set_input(1, other)
    with b.transaction():
        total.producer.set_input(0, other).set_input(1, other)
    assert total.format is Format.FORMAT_NHWC
