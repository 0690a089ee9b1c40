"""`op.ms`: onnxruntime's own operators."""

import numpy as np
import onnx
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

import graphwright as gw
from graphwright import op


def started(shape=("batch", "seq", 8), dtype=np.float32):
    b = gw.GraphBuilder()
    return b, b.create_input(name="x", shape=list(shape), data_type=dtype)


def test_each_is_an_operator_of_onnxruntime():
    theirs = {s.name for s in get_all_operator_schema() if s.domain == "com.microsoft"}
    assert {"Gelu", "GroupQueryAttention", "CDist"} <= set(op.ms.__all__) <= theirs


def test_a_call_is_typed_and_runs():
    b, x = started()
    gamma = np.full(8, 2, np.float32)
    y = op.ms.SkipSimplifiedLayerNormalization(x, x, gamma, epsilon=1)  # an int for a float
    assert y.dtype == np.float32 and y.shape == x.shape
    b.set_output(op.ms.QuickGelu(y, alpha=0), name="y")
    found = b.run({"x": np.ones((1, 2, 8), np.float32)})["y"]
    np.testing.assert_allclose(found, np.full((1, 2, 8), 2 / np.sqrt(5)), rtol=1e-6)


def test_numbers_take_the_type_that_the_schema_fixes():
    b, x = started((1, 3, 16))
    y, key, _ = op.ms.GroupQueryAttention(
        x, x, x, None, None, [2], 3, num_heads=2, kv_num_heads=2, outputs=3
    )
    assert y.shape == (1, 3, 16) and key.shape[1] == 2
    b.set_output(y, name="y")
    np.testing.assert_allclose(b.run({"x": np.ones((1, 3, 16), np.float32)})["y"], 1, rtol=1e-6)


def test_one_without_a_shape_rule_has_an_element_type():
    b, x = started((2, 2))
    b.set_output(y := b.op.ms.CDist(x, x, metric="sqeuclidean"), name="y")
    assert y.dtype == np.float32
    assert b.run({"x": np.eye(2, dtype=np.float32)})["y"].tolist() == [[0, 2], [2, 0]]


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda x: op.ms.Gelu(x.astype(np.int32)), gw.DTypeError, "float32"),
        (lambda x: op.ms.QuickGelu(x, alfa=1.0), gw.SchemaError, "alpha"),
        (lambda x: op.ms.QuickGelu(x, alpha="1"), gw.SchemaError, "alpha"),
        (lambda x: op.ms.MultiHeadAttention(x, x, x), TypeError, "num_heads"),
        (lambda x: op.ms.BiasGelu(x, np.ones(3, np.float32)), gw.ShapeError, "3"),
        (lambda x: op.ms.FastGeLU(x), gw.SchemaError, "FastGelu"),
    ],
)
def test_a_faulty_call_is_refused(call, kind, words):
    with pytest.raises(kind, match=words):
        call(started()[1])


def test_an_opened_model_may_be_for_a_later_onnxruntime():
    model = onnx.parser.parse_model(
        """<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]>
        g (int32[4] x) => (int32[4] y) { y = com.microsoft.Gelu<later = 1>(x, x) }"""
    )
    assert gw.GraphBuilder(model).value("y").shape == (4,)
