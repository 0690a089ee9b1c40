"""After an edit, inference goes as far as types change, and forgets what no longer holds."""

import numpy as np
import onnx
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


def edited_once(b):
    """The first edit in a body has its typings kept."""
    b.node("first").set_attribute("alpha", 0.5)
    return b


def called_on(*shapes):
    inputs = ", ".join(f"float{list(shape)} x{i}" for i, shape in enumerate(shapes))
    outputs = ", ".join(f"float[] y{i}" for i in range(len(shapes)))
    calls = "\n".join(f"y{i} = local.f(x{i})" for i in range(len(shapes)))
    text = f"""<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
        g ({inputs}) => ({outputs}) {{ {calls} }}
        <domain: "local", opset_import: ["" : 21]>
        f (a) => (d) {{
            first = LeakyRelu(a)
            soft = Softmax <axis = -1> (first)
            flat = Flatten <axis = 1> (soft)
            d = Relu(flat)
        }}"""
    return edited_once(gw.GraphBuilder(onnx.parser.parse_model(text)))


def test_a_later_edit_in_a_function_is_checked_against_each_call():
    b = called_on((2, 3, 4), (2, 3))
    with pytest.raises(gw.ShapeError, match="axis"):
        b.node("soft").set_attribute("axis", 2)
    edited_once(b).node("flat").set_attribute("axis", 2)
    assert [y.shape for y in b.outputs] == [(6, 4), (6, 1)]


def test_a_call_that_is_added_between_two_edits_counts():
    b = called_on((2, 3, 4))
    b.make_node("f", [b.create_input(shape=[2, 3])], domain="local")
    with pytest.raises(gw.ShapeError, match="axis"):
        b.node("soft").set_attribute("axis", 2)


def test_a_call_is_not_remembered_from_an_edit_that_was_undone():
    b = called_on((1, 1, 4))
    with pytest.raises(KeyError), b.transaction():
        b.node("flat").set_attribute("axis", 2)  # the same for these sizes
        assert b.value("x0").set_shape([2, 3, 4]) is not None and b.value("y0").shape == (6, 4)
        raise KeyError
    b.value("x0").set_shape([2, 3, 4])
    assert b.value("y0").shape == (2, 12)


def test_a_function_that_becomes_random_is_no_longer_merged():
    b = called_on((2, 3))
    b.make_output(b.make_node("f", ["x0"], domain="local")[0])
    edited_once(b).replace_node("soft", op.RandomNormalLike(b.node("soft").inputs[0]))
    b.optimize()
    first, second = b.run({"x0": np.ones((2, 3), np.float32)}).values()
    assert not np.array_equal(first, second)


def growing_loop():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[2, 4])

    def body(_, condition, state):
        first = op.LeakyRelu(state, name="first")
        peak = op.ReduceMax(op.Mul(first, np.ones((1, 4), np.float32), name="scaled"))
        return op.Identity(condition, name="goes_on"), op.Concat(state, x * peak, axis=0)

    b.set_output(op.Loop(np.int64(3), np.array(True), x, body=body)[0], name="y")
    return edited_once(edited_once(b))


def test_a_later_edit_in_a_loop_is_checked_against_its_first_iteration():
    b = growing_loop()
    with pytest.raises(gw.ShapeError, match="2 against 3"):
        b.node("scaled").inputs[1].set_constant(np.ones((3, 4), np.float32))


def test_a_loop_that_may_now_stop_early_loses_its_count():
    b = growing_loop()
    assert b.value("y").shape == (8, 4)
    b.node("goes_on").set_input(0, op.Not(b.node("goes_on").inputs[0]))
    assert not isinstance(b.value("y").shape[0], int)


def test_a_state_that_comes_to_grow_loses_its_declared_size():
    b = gw.GraphBuilder(growing_loop().to_onnx())
    (concat,) = (node for node in b.walk() if node.op_type == "Concat")
    with b.transaction():
        concat.set_attribute("axis", 1)
        b.node("scaled").inputs[1].set_constant(np.ones((1, 1), np.float32))
    (loop,) = b.to_onnx().graph.node
    assert loop.attribute[0].g.input[2].type.tensor_type.shape.dim[1].dim_value != 4
    assert b.run({"x": np.ones((2, 4), np.float32)})["y"].shape == b.value("y").shape == (2, 16)
