import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file

import graphwright as gw
from graphwright import op
from testkit.support import dims, open_text

FLOAT = TensorProto.FLOAT


def test_descriptions_are_written():
    b = gw.GraphBuilder("g")
    x = b.create_input(name="x", shape=[2])
    b.set_output(y := op.Neg(x), name="y")
    b.describe_model(doc="m", metadata={"a": "1", "b": "2"}, producer_name="me", model_version=3)
    b.describe_model(metadata={"a": None})
    b.describe_graph(name="named", doc="g")
    b.describe_node(y, doc="n", metadata={"k": "v"})
    b.describe_value("x", doc="x")
    b.set_quantization(y, b.create_const(0.5, name="scale"))
    b.optimize()
    model = b.to_onnx(annotate=False)
    onnx.checker.check_model(model, full_check=True)
    graph = model.graph
    assert (model.producer_name, model.model_version, graph.name) == ("me", 3, "named")
    assert [p.doc_string for p in (model, graph, graph.node[0], graph.input[0])] == list("mgnx")
    assert [entry.key for entry in model.metadata_props] == ["b"]
    assert graph.quantization_annotation[0].tensor_name == "y"
    assert graph.initializer[0].name == "scale"


@pytest.mark.parametrize("way", ["setter", "input first", "initializer first"])
def test_a_default_can_be_overridden(way):
    b = gw.GraphBuilder("g")
    tensor = numpy_helper.from_array(np.float32([1, 2]), "w")
    if way == "initializer first":
        b.make_initializer(tensor)
    b.make_input("w", FLOAT, [2])
    if way == "setter":
        b.set_default("w", [1, 2])
    elif way == "input first":
        b.make_initializer(tensor)
    with pytest.raises(gw.ShapeError):
        b.set_default("w", [1, 2, 3])
    b.set_output(b.value("w") * 2, name="y")
    b.optimize()
    assert b.run({})["y"].tolist() == [2, 4]
    assert b.run({"w": [3, 3]})["y"].tolist() == [6, 6]


@pytest.mark.parametrize("providers", [None, ["reference"]])
def test_sparse_constants(providers):
    b = gw.GraphBuilder("g")
    b.set_output(b.create_sparse_const([5.0, 7.0], [[1, 1], [0, 1]], [2, 2]) + 1, name="y")
    assert len(b.to_onnx().graph.sparse_initializer) == 1
    assert b.run({}, providers=providers)["y"].tolist() == [[1, 8], [1, 6]]


def test_sequence_and_optional_inputs():
    b = gw.GraphBuilder("g", opset=21)
    vector = helper.make_tensor_type_proto(FLOAT, [2])
    b.make_input("items", helper.make_sequence_type_proto(vector))
    b.make_input("maybe", helper.make_optional_type_proto(vector))
    b.set_output(op.SequenceAt(b.value("items"), np.int64(1)), name="item")
    b.set_output(op.OptionalHasElement(b.value("maybe")), name="has")
    onnx.checker.check_model(b.to_onnx(), full_check=True)
    results = b.run({"items": [np.float32([1, 2]), np.float32([3, 4])]})
    assert (results["item"].tolist(), results["has"]) == ([3, 4], False)


def test_a_declared_output_sharpens_but_does_not_contradict():
    b = gw.GraphBuilder("g", opset={"mine": 1})
    b.make_input("x", FLOAT, ["n"])
    with pytest.raises(gw.DTypeError):
        b.make_output("x", TensorProto.INT64, ["n"])
    b.make_output(b.make_node("Unknown", ["x"], domain="mine")[0], FLOAT, ["n", 2])
    assert [dims(output) for output in b.outputs] == [("n", 2)]
    assert b.to_onnx().graph.output[0].type == helper.make_tensor_type_proto(FLOAT, ["n", 2])


def test_only_the_safetensors_that_are_used_become_initializers(tmp_path):
    half = np.arange(6).reshape(2, 3).astype(ml_dtypes.bfloat16)
    save_file({"used": half, "unused": np.ones(9)}, tmp_path / "a.safetensors")
    (tmp_path / "index.json").write_text('{"weight_map": {"used": "a.safetensors"}}')
    b = gw.GraphBuilder("g")
    weights = b.load_safetensors(tmp_path / "index.json")
    assert "unused" in weights and weights["used"].value_name == weights["used"].value_name
    b.set_output(op.Cast(weights["used"], to=FLOAT), name="y")
    assert [tensor.name for tensor in b.to_onnx().graph.initializer] == ["used"]
    assert b.run({})["y"].tolist() == [[0, 1, 2], [3, 4, 5]]
    (tmp_path / "bad").write_bytes((tmp_path / "a.safetensors").read_bytes()[:-1])
    with pytest.raises(gw.GraphError, match="too short"):
        b.load_safetensors(tmp_path / "bad")


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.int4])
def test_running_with_types_that_numpy_lacks(dtype):
    b = gw.GraphBuilder("g", opset=21)
    x = b.create_input(name="x", data_type=dtype, shape=[3])
    b.set_output(wide := op.Cast(x, to=FLOAT), name="wide")
    narrow = op.Cast(wide * 2, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
    feeds = {"x": np.array([1, -2, 3], dtype)}
    assert b.run(feeds)["wide"].tolist() == [1, -2, 3]
    (result,) = b.run(feeds, [narrow]).values()
    assert result.dtype == dtype and result.tolist() == [2, -4, 6]


def test_a_runtime_failure_names_its_node():
    b = open_text("g (float[n] x, int64[1] i) => (float[1] y) { [pick] y = Gather(x, i) }")
    with pytest.raises(gw.GraphError, match=r"onnxruntime cannot run.*pick"):
        b.run({"x": [1, 2], "i": [5]})


def test_the_reference_evaluator_stands_in_on_old_opsets(monkeypatch):
    b = open_text(
        """g (float[2,3,4] x) => (y, z) { u = Unsqueeze<axes = [3, 0]>(x)  y = Softmax<axis = 2>(u)
            z = Hardmax(x) }""",
        opset=11,
    )
    feeds = {"x": np.random.default_rng(0).random((2, 3, 4), np.float32)}
    expected = b.run(feeds)
    monkeypatch.setattr("graphwright._runtime.session.find_spec", lambda name: None)
    for name, array in b.run(feeds).items():
        np.testing.assert_allclose(array, expected[name], rtol=1e-5)


def test_a_trained_initializer_is_not_folded():
    b = open_text("g (float[1] x) => (float[1] y) <float[1] w = {1}> { n = Neg(w)  y = Add(x, n) }")
    info = onnx.TrainingInfoProto(update_binding=[{"key": "w", "value": "n"}])
    b.add_training_info(info)
    b.optimize()
    model = b.to_onnx()
    assert model.training_info == [info]
    assert [node.op_type for node in model.graph.node] == ["Neg", "Add"]
