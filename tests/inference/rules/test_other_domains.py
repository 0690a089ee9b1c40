"""ai.onnx.ml and onnxruntime's own operators against onnxruntime."""

import onnx
import pytest

import graphwright as gw
from testkit.domain_calls import CLASSICAL, FUSED, HIDDEN, in_domain
from testkit.single_calls import assert_agrees, call_model
from testkit.support import dims


@pytest.mark.parametrize("text", CLASSICAL)
def test_classical_models(text):
    assert_agrees(in_domain("ai.onnx.ml", text))


def test_maps_go_in_and_come_out():
    text = (
        '<ir_version: 10, opset_import: ["ai.onnx.ml": 3]> g (map(string, float) m) => (y) {'
        'x = ai.onnx.ml.DictVectorizer<string_vocabulary=["a","b"]>(m) '
        "y = ai.onnx.ml.ZipMap<classlabels_int64s=[4,5]>(x) }"
    )
    builder = gw.GraphBuilder(onnx.parser.parse_model(text))
    assert (builder.value("x").dtype, dims(builder.value("x"))) == ("float32", (1, 2))
    entry = builder.to_onnx().graph.output[0].type.sequence_type.elem_type.map_type
    assert entry.key_type == onnx.TensorProto.INT64
    assert entry.value_type.tensor_type.elem_type == onnx.TensorProto.FLOAT


@pytest.mark.parametrize("text", FUSED)
def test_microsoft_operators(text):
    assert_agrees(in_domain("com.microsoft", text))


@pytest.mark.parametrize("op_type", ["LayerNormalization", "SimplifiedLayerNormalization"])
def test_what_the_runtime_writes_into_the_default_domain_opens_but_is_not_offered(op_type):
    text = f"{HIDDEN}, float[8] g | y = {op_type}<axis=-1, epsilon=0.1>(x, g)"
    assert_agrees(text, opset=13)
    with pytest.raises(gw.SchemaError, match=op_type):
        gw.GraphBuilder(call_model(text, 13)).make_node(op_type, ["x", "g"])


def test_a_microsoft_operator_is_typed_at_the_call():
    builder = gw.GraphBuilder()
    x = builder.create_input(shape=["n", 8])
    (name,) = builder.make_node("QuickGelu", [x], domain="com.microsoft", attributes={"alpha": 1.0})
    assert dims(builder.value(name)) == ("n", 8)
