"""`apply`: a rule as an edit."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op, pattern as p

X = np.float32([[-1, 2]])


def model(build):
    b = gw.GraphBuilder()
    b.set_output(build(b.create_input(name="x", shape=["n", 2])), name="y")
    return b


def result(b):
    return b.run({"x": X})["y"].tolist()


@gw.rewrite(lambda x: op.Relu(x))
def doubled(x):
    return op.Relu(x) * 2.0  # which matches again


def test_each_match_is_replaced_once_and_keeps_its_name_and_scope():
    b = gw.GraphBuilder()
    with b.scope("layer"):
        hidden = op.Relu(b.create_input(name="x", shape=["n", 2]), name="act")
    b.set_output(op.Relu(hidden + 1), name="y")
    name = hidden.name
    assert b.apply(doubled) == 2
    assert [node.op_type for node in b.nodes] == ["Relu", "Mul", "Add", "Relu", "Mul"]
    assert b.value(name).producer.name.startswith("layer/") and hidden.producer.op_type == "Mul"
    assert result(b) == [[2, 10]]


def test_it_reaches_bodies_and_functions():
    b = model(lambda x: gw.cond(x.sum() > 0, lambda: op.Relu(x), lambda: x))
    (called,) = b.call_model(model(op.Relu), ["y"])
    b.set_output(called, name="z")
    assert b.apply(doubled) == 2
    assert b.run({"x": X})["z"].tolist() == [[0, 8]]


def test_the_replacement_may_read_the_match_and_change_the_shape():
    @gw.rewrite(p.Relu("x"))
    def widened(root):
        return op.Concat(root.outputs[0], root.outputs[0] + 1, axis=1)

    b = model(lambda x: -op.Relu(x))
    assert b.apply(widened) == 1
    assert b.value("y").shape[1] == 4 and result(b) == [[0, -2, -1, -3]]


def test_it_may_grow_the_model_and_repeat_shared_work():
    @gw.rewrite(lambda x: -op.Abs(x))
    def projected(x):
        return x @ np.ones((2, 4096), np.float32) @ np.ones((4096, 2), np.float32)

    b = model(lambda x: -(size := op.Abs(x)) + size)
    assert b.apply(projected) == 1
    assert result(b) == [[4097, 4098]]


def test_it_may_read_a_later_value():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", 2])
    b.set_output(op.Relu(x) + op.Neg(x, name="late"), name="y")
    assert b.apply(gw.rewrite(p.Relu("x"))(lambda x: x * b.value("late"))) == 1
    assert [node.op_type for node in b.nodes] == ["Neg", "Mul", "Add"] and result(b) == [[0, -6]]


def test_overlapping_matches_and_a_declined_one():
    @gw.rewrite(lambda x: op.Neg(op.Neg(x)))
    def cancelled(x):
        return x

    b = model(lambda x: op.Abs(op.Neg(op.Neg(op.Neg(x)))))
    assert b.apply(gw.rewrite(p.Abs("x"))(lambda x: None if (x + 1).ndim else x)) == 0
    assert b.apply(cancelled) == 1
    assert [node.op_type for node in b.nodes] == ["Neg", "Abs"]


@pytest.mark.parametrize(
    ("replacement", "kind"),
    [(lambda x: op.Concat(x, x, axis=1), gw.ShapeError), (lambda x: op.Not(x), gw.DTypeError)],
)
def test_a_misfit_changes_nothing(replacement, kind):
    b = model(lambda x: op.Relu(op.Relu(x)) @ np.ones((2, 2), np.float32))
    before = b.to_onnx()
    with pytest.raises(kind):
        b.apply(gw.rewrite(p.Relu("x"))(replacement))
    assert b.to_onnx() == before


def test_a_built_in_rule_is_pointed_to_optimize():
    with pytest.raises(TypeError, match="optimize"):
        model(op.Relu).apply("fuse_gelu")
