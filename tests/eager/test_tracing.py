from collections import namedtuple

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import dims, judge

ROWS = (np.float32, ["n", 2])
X = np.arange(6, dtype=np.float32).reshape(3, 2)


def names(holders):
    return [holder.value_name for holder in holders]


def test_a_function_becomes_a_model():
    w = np.ones((2, 5), np.float32)
    b = gw.trace(lambda x: op.Tanh(x) @ w, {"x": ROWS})
    assert dims(b.outputs[0]) == ("n", 5)
    np.testing.assert_allclose(judge(b.to_onnx(), {"x": X})["output_0"], np.tanh(X) @ w, 1e-6)


@pytest.mark.parametrize(
    ("fn", "expected"),
    [
        (lambda x: (x, x, -x), ["output_0", "output_1", "output_2"]),
        (lambda x: [x + 1, (x.shape[0], x == 0)], ["output_0", "output_1", "output_2"]),
        (lambda x: {"a": -x, "b": X}, ["a", "b"]),
        (lambda x: {"y": -x, "past": [x, {"k": -x}]}, ["y", "past.0", "past.1"]),
        (lambda x: namedtuple("Pair", "low high")(x - 1, x + 1), ["low", "high"]),
    ],
)
def test_results_become_outputs(fn, expected):
    b = gw.trace(fn, {"x": ROWS})
    assert list(judge(b.to_onnx(), {"x": X})) == names(b.outputs) == expected


def test_inputs_go_by_name_where_the_names_fit_and_else_in_order():
    inputs, feeds = {"b": ROWS, "a": ROWS}, {"a": X, "b": 3 * X}
    assert (gw.trace(lambda a, b: a - b, inputs).run(feeds)["output_0"] == -2 * X).all()
    assert (gw.trace(lambda p, q: p - q, inputs).run(feeds)["output_0"] == 2 * X).all()
    assert names(gw.trace(op.Max, inputs).inputs) == ["b", "a"]


def test_the_function_sees_examples():
    def layer(x):
        assert (x + 1).example[2, 1] == 6
        return x + 1

    assert dims(gw.trace(layer, {"x": ROWS}, examples={"x": X}).outputs[0]) == ("n", 2)
    b = gw.trace(layer, {"x": X}, opset=17)
    assert (b.outputs[0].shape, b.opsets[""], b.to_onnx().graph.name) == ((3, 2), 17, "layer")


def test_refusals():
    with pytest.raises(TypeError, match=r"'x' needs \(dtype, shape\)"):
        gw.trace(abs, {"x": ["n", 2]})
    with pytest.raises(gw.GraphError, match="at least one tensor"):
        gw.trace(lambda x: None, {"x": ROWS})
    with pytest.raises(gw.GraphError, match="'x' is already used"):
        gw.trace(lambda x: {"x": -x}, {"x": ROWS})
    with pytest.raises(ValueError, match="another builder"):
        gw.trace(lambda x: gw.GraphBuilder().create_input(), {"x": ROWS})
