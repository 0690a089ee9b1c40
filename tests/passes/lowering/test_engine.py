import numpy as np
import onnx
import pytest

from graphwright._passes.lowering import Goal, LoweringError, lower_model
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
