import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from graphwright._passes.lowering import Goal, LoweringError, lower_model
from testkit.invariants import violations
from testkit.support import judge, open_text

X = np.sin(np.arange(8, dtype=np.float32)).reshape(2, 4)


def without(b, *op_types):
    goal = Goal(lacks=lambda node: "it is unwanted" if node.op_type in op_types else "")
    return lower_model(b._model, goal, "lower")


def test_what_a_lowering_makes_is_lowered_in_turn():
    b = open_text("g (float[N,4] x) => (float[N,4] y) { y = HardSwish(x) }")
    expected = judge(b.to_onnx(), {"x": X})["y"]
    report = without(b, "HardSwish", "HardSigmoid")
    assert report.expanded == {"HardSwish": 1} and not report.after.keys() & {"HardSigmoid"}
    onnx.checker.check_model(b.to_onnx(), full_check=True)
    np.testing.assert_allclose(judge(b.to_onnx(), {"x": X})["y"], expected, atol=1e-6)


def test_a_blocker_is_the_models_node_and_names_what_it_would_take():
    b = open_text("g (float[N,4] x) => (float[N,4] y) { a = Gelu(x) y = HardSwish(a) }")
    before = b.to_onnx()
    with pytest.raises(LoweringError, match="it would take Mul") as refusal:
        without(b, "Gelu", "HardSwish", "Mul")
    assert [blocker.node for blocker in refusal.value.blockers] == ["a", "y"]
    assert b.to_onnx() == before


def test_an_output_that_is_handed_on_keeps_its_name_and_its_edges():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[2, 4])
    first = op.Abs(x, name="first")
    b.set_output(op.Dropout(op.Neg(x)).after(first), name="y")
    b.set_output(op.Exp(x).after(b.outputs[0]), name="z")
    without(b, "Dropout")
    y, z = b.outputs
    assert not violations(b._model)
    assert y.runs_after == ["first"] and y.producer.name in z.runs_after
    np.testing.assert_array_equal(judge(b.to_onnx(), {"x": X})["y"], -X)


def test_a_branch_gives_an_integer_constant_where_constant_nodes_hold_only_floats():
    b = open_text(
        """g (bool c) => (int64[1] y) { y = If(c) <
            then_branch = a () => (int64[1] p) { p = Constant<value = int64[1] {1}>() },
            else_branch = b () => (int64[1] q) { q = Constant<value = int64[1] {2}>() }> }""",
        13,
    )
    b.convert_opset(8)
    onnx.checker.check_model(b.to_onnx(), full_check=True)
    assert judge(b.to_onnx(), {"c": np.array(False)})["y"].tolist() == [2]


def test_nor_does_folding_make_such_a_constant():
    b = open_text(
        """g (bool c) => (int64[1] y) <int64[1] k = {3}> { y = If(c) <
            then_branch = a () => (int64[1] p) { p = Add(k, k) },
            else_branch = b () => (int64[1] q) { q = Mul(k, k) }> }""",
        8,
    )
    b.optimize()
    onnx.checker.check_model(b.to_onnx(), full_check=True)
    assert judge(b.to_onnx(), {"c": np.array(False)})["y"].tolist() == [9]
