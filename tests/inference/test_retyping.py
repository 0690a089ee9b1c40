"""After an edit, inference goes as far as types change, and forgets what no longer holds."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import dims, judge, open_text

CALLS = []


@gw.shape_rule("Counted", domain="tests.retyping")
def counted(x, *, tag):
    CALLS.append(tag)
    return x.shape


def chain():
    """Each link has a tag of its own, so that no result is remembered for another."""
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", 4])
    for tag in range(6):
        (name,) = b.make_node("Counted", [x], domain="tests.retyping", attributes={"tag": tag})
        x = op.ReduceSum(b.value(name), [1], name=f"sum{tag}") if tag == 3 else b.value(name)
        x = op.Relu(x, name=f"relu{tag}")
    b.set_output(x)
    return b


def test_an_edit_that_changes_no_type_infers_nothing_further():
    b = chain()
    CALLS.clear()
    b.replace_node("relu1", op.Tanh(b.node("relu1").inputs[0]))
    b.remove_node("relu2")
    assert CALLS == []


def test_retyping_stops_where_a_type_comes_out_the_same():
    b = chain()
    CALLS.clear()
    b.replace_value("relu1", b.value("relu1")[:, :2])
    assert CALLS == [2, 3] and dims(b.value("relu2")) == ("n", 2)


PROVEN = """g (float[n,k] x, float[n,5] z) => (float[n,2] y, float[n,k] r)
    <float[4,2] w = {1, 2, 3, 4, 5, 6, 7, 8}, float[4] four = {1, 2, 3, 4}> {
    [first] a = Add(x, four)  [second] b = Neg(x)  [product] y = MatMul(b, w)  r = Relu(x) }"""


@pytest.mark.parametrize(
    "edit",
    [
        lambda b: b.replace_value("y", b.value("z")[:, :2]),
        lambda b: b.node("product").set_input(0, "a"),
        lambda b: b.node("second").set_input(0, "a"),
    ],
)
def test_a_proof_goes_with_what_it_rested_on(edit):
    b = open_text(PROVEN)
    assert dims(b.value("r")) == ("n", 4)
    edit(b)
    assert dims(b.value("r")) == dims(op.Abs(b.value("x"))) == ("n", "k")


def test_a_changed_constant_is_not_held_to_its_own_old_proof():
    b = open_text(PROVEN)
    b.remove_node("first")
    b.value("w").set_constant(np.ones((7, 2), np.float32))
    assert dims(b.value("r")) == ("n", 7)


def test_a_proof_does_not_rest_on_itself():
    b = open_text("""g (float[n,k] x) => (float[?,?] y, float[n,k] r) <float[4] four = {1,2,3,4}> {
        a = Add(x, four)  y = Concat <axis = 0> (x, a)  r = Relu(x) }""")
    made = op.Abs(b.value("x"))
    assert dims(made) == ("n", 4)  # as long as the Concat reads `a`
    b.replace_value("a", made)
    assert dims(made) == dims(b.value("r")) == ("n", "k")


def test_a_proof_goes_when_no_output_needs_its_node():
    b = open_text(PROVEN.replace("y = MatMul(b, w)", "m = MatMul(b, w) [last] y = Neg(m)"))
    b.node("last").set_input(0, b.value("z")[:, :2])
    assert dims(b.value("r")) == ("n", "k")


def test_twins_that_an_edit_parts_no_longer_share_a_size():
    b = gw.GraphBuilder()
    x = b.create_input(shape=["n"])
    left, right = op.LeakyRelu(x, alpha=0.0), op.LeakyRelu(x, alpha=0.0)
    found = [op.NonZero(op.Neg(left)), op.NonZero(op.Neg(right))]
    right.producer.set_attribute("alpha", 1.0)
    assert not gw.same(found[0].shape, found[1].shape)
    right.producer.set_attribute("alpha", 0.0)
    assert found[0].shape == found[1].shape


def test_a_later_call_is_no_twin_of_what_a_node_used_to_be():
    b = gw.GraphBuilder()
    x = b.create_input(shape=["n"])
    found = op.NonZero(edited := op.LeakyRelu(x, alpha=0.0))
    edited.producer.set_attribute("alpha", 1.0)
    assert not gw.same(op.NonZero(op.LeakyRelu(x, alpha=0.0)).shape, found.shape)
    assert op.NonZero(op.LeakyRelu(x, alpha=1.0)).shape == found.shape


def test_a_rule_that_looks_back_follows_the_node_that_it_looked_at():
    b = gw.GraphBuilder()
    ones = op.ConstantOfShape(op.Shape(b.create_input(shape=["n"])), value=np.float32([1]))
    found = op.NonZero(ones)
    assert dims(found) == (1, "n")
    ones.producer.set_attribute("value", np.float32([0]))
    assert dims(found) != (1, "n")


def test_a_declared_size_goes_when_the_data_behind_it_changes():
    b = open_text("""g (float[8] x, int64[1] e) => (float[8] y) <int64[1] s = {0}, float[8] t> {
        f = Cast <to = 1> (e)  [act] g = LeakyRelu <alpha = 1.0> (f)  h = Abs(g)
        end = Cast <to = 7> (h)  t = Slice(x, s, end)  y = Relu(t) }""")
    assert b.value("y").shape == (8,)
    b.node("act").set_attribute("alpha", 0.5)
    assert not gw.same(b.value("y").shape, (8,))
    b.optimize()
    assert judge(b.to_onnx(), {"x": np.ones(8, "f"), "e": np.int64([-8])})["y"].shape == (4,)


def test_an_unknown_operator_keeps_its_declared_type_while_its_operands_are_alike():
    text = """<ir_version: 10, opset_import: ["" : 21, "mine" : 1]>
    g (float[n,4] x) => (float[n,7] y) { a = Relu(x) y = mine.Widen(a) }"""
    b = open_text(text)
    b.replace_value("a", op.Tanh(b.value("x")))
    assert dims(b.value("y")) == ("n", 7)
    b.node("y").set_input(0, b.value("x")[:, :2])
    assert b.value("y").rank == 2 and not gw.same(b.value("y").shape[1], 7)
    b.node("y").set_input(0, b.value("x").reshape(-1))
    assert (b.value("y").dtype, b.value("y").rank) == (np.float32, None)


def test_an_output_keeps_its_own_names_for_the_sizes_that_stay():
    b = open_text("g (float[n,4] x) => (float[rows,columns] y) { y = Neg(x) }")
    b.replace_value("y", b.value("x")[:, :2])
    sizes = b.to_onnx().graph.output[0].type.tensor_type.shape.dim
    assert [size.dim_param or size.dim_value for size in sizes] == ["rows", 2]
