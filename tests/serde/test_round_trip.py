import warnings

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import graphwright as gw
from testkit import models
from testkit.onnx_cases import all_cases
from testkit.support import TRAPS, judge, parse, trap

NEWER_FIELD = b"\xc2\x3e\x03new"  # field 1000


def without_added_types(written, original):
    """Takes out of a written graph the types that the original did not have."""
    described = {info.name for info in original.value_info}
    kept = [info for info in written.value_info if info.name in described]
    del written.value_info[:]
    written.value_info.extend(kept)
    for field in ("output", "value_info", "input"):
        for ours, theirs in zip(getattr(written, field), getattr(original, field), strict=True):
            _without_added_type(ours, theirs)
    for ours, theirs in zip(written.node, original.node, strict=True):
        for attribute, came in zip(ours.attribute, theirs.attribute, strict=True):
            if came.HasField("g"):
                without_added_types(attribute.g, came.g)


def _without_added_type(ours, theirs):
    tensor, came = ours.type.tensor_type, theirs.type.tensor_type
    if not theirs.HasField("type"):
        ours.ClearField("type")
    elif not came.HasField("shape") or not came.elem_type:
        ours.type.CopyFrom(theirs.type)
    else:
        for dim, old in zip(tensor.shape.dim, came.shape.dim, strict=False):
            if not old.HasField("dim_value"):
                dim.CopyFrom(old)


def comes_back(written, original):
    without_added_types(written.graph, original.graph)
    return written.SerializeToString() == original.SerializeToString()


def round_trip(model):
    return gw.GraphBuilder(model).to_onnx(annotate=False)


def test_operator_cases_come_back():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gw.GraphWarning)
        changed = [c.name for c in all_cases() if not comes_back(round_trip(c.model), c.model)]
    assert changed == []


@pytest.mark.models
@pytest.mark.parametrize("name", ["minilm-q", "piper"])
def test_published_models_come_back(name, tmp_path):
    gw.load(models.path(name)).save(tmp_path / "m.onnx", annotate=False)
    assert comes_back(onnx.load(tmp_path / "m.onnx"), onnx.load(models.path(name)))


@pytest.mark.parametrize("name", sorted(path.stem for path in TRAPS.glob("*.onnxtxt")))
def test_traps_come_back(name):
    assert comes_back(round_trip(trap(name)), trap(name))


def full_model():
    model = parse("""
        <ir_version: 11, opset_import: ["": 21, "f": 1, "": 21], producer_name: "p">
        g (float[2] x) => (float[2] y, float[2] x, float[2] y)
        <float[2] w = {1, 2}, float s = {0.5}, float[2] b, float[3] gone, float[2] a, float[2] y>
        { a = Add(x, w)  b = f.F(a)  y = LeakyRelu<alpha = 0.5>(b) }
        <domain: "f", opset_import: ["": 21]> F (i) => (o) { o = Neg(i) }""")
    graph = model.graph
    sparse = helper.make_sparse_tensor(
        numpy_helper.from_array(np.float32([1]), "sp"), numpy_helper.from_array(np.int64([2])), [4]
    )
    graph.sparse_initializer.append(sparse)
    graph.quantization_annotation.add(tensor_name="a").quant_parameter_tensor_names.add(
        key="SCALE_TENSOR", value="s"
    )
    training = model.training_info.add()
    training.algorithm.node.append(helper.make_node("Sub", ["w", "a"], ["new_w"]))
    training.update_binding.add(key="w", value="new_w")
    parts = [model, graph, model.functions[0], *graph.node, *graph.input, *graph.output]
    for index, part in enumerate([*parts, *graph.value_info, *graph.initializer]):
        part.doc_string = f"doc {index}"
        part.metadata_props.add(key="k", value="first")
        part.metadata_props.add(key="k", value=str(index))
        part.MergeFromString(NEWER_FIELD)
    graph.node[2].attribute[0].doc_string = "slope"
    graph.node[2].attribute[0].MergeFromString(NEWER_FIELD)
    graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    return model


def test_every_field_comes_back():
    model = full_model()
    assert round_trip(model) == model == full_model()


def test_references_follow_a_rename_and_survive_optimising():
    builder = gw.GraphBuilder(full_model())
    builder.rename({"a": "sum", "s": "scale", "w": "weight"})
    builder.optimize()
    model = builder.to_onnx()
    (annotation,) = model.graph.quantization_annotation
    assert annotation.tensor_name == "sum"
    assert annotation.quant_parameter_tensor_names[0].value == "scale"
    assert {"scale", "weight"} <= {tensor.name for tensor in model.graph.initializer}
    assert model.training_info[0].algorithm.node[0].input == ["weight", "sum"]
    assert model.training_info[0].update_binding[0].key == "weight"


def test_stale_annotations_are_dropped():
    annotated = gw.GraphBuilder(trap("doc-and-metadata-kept")).to_onnx()
    assert b"graphwright.release_after" in annotated.SerializeToString()
    assert b"graphwright." not in round_trip(annotated).SerializeToString()
    assert gw.GraphBuilder(annotated).to_onnx() == annotated


OLD = """<ir_version: 3, opset_import: ["": 8]>
g (int64[2] shape, float[6] x) => (float[2,3] y) <int64[2] shape = {2, 3}> { y = Reshape(x, shape) }
"""


def test_listed_initializers_are_constants_below_ir_4():
    builder = gw.GraphBuilder(parse(OLD))
    assert [holder.name for holder in builder.inputs] == ["x"]
    assert builder.to_onnx(annotate=False) == parse(OLD)
    builder.set_output(builder.value("y") + 1)
    for annotate, ir_version, inputs in [(False, None, 3), (True, None, 3), (True, 4, 1)]:
        model = builder.to_onnx(annotate=annotate, ir_version=ir_version)
        onnx.checker.check_model(model, full_check=True)
        assert len(model.graph.input) == inputs
        assert model.ir_version == (ir_version or 3)


def test_unsorted_nodes_and_the_long_domain_name():
    model = parse("""<ir_version: 8, opset_import: ["ai.onnx": 17, "": 17]>
        g (float[1] x) => (float[1] y) { y = Neg(t)  t = ai.onnx.Abs(x) }""")
    written = round_trip(model)
    onnx.checker.check_model(written)
    assert [node.op_type for node in written.graph.node] == ["Abs", "Neg"]
    assert len(written.opset_import) == 1


@pytest.mark.parametrize(
    "nodes",
    [
        # Sorting moves the outer `t` before the body that also has one.
        """y = If(c) <then_branch = a () => (float[1] t) { t = Neg(u) },
                      else_branch = b () => (float[1] e) { e = Abs(x) }>
           t = Add(x, x)  u = Identity(t)""",
        # The body reads the outer `t`, then makes its own.
        """t = Add(x, x)
           y = If(c) <then_branch = a () => (float[1] t) { v = Neg(t)  t = Identity(v) },
                      else_branch = b () => (float[1] e) { e = Abs(x) }>""",
    ],
)
def test_inner_names_are_kept_apart(nodes):
    written = round_trip(parse(f"g (bool c, float[1] x) => (float[1] y) {{ {nodes} }}"))
    onnx.checker.check_model(written, full_check=True)
    assert judge(written, {"c": np.array(True), "x": np.float32([1])})["y"] == [-2]


def test_an_element_type_newer_than_us_rides_along(tmp_path):
    model = parse("g (float[1] x) => (float[1] y) { y = Neg(x) }")
    model.graph.initializer.append(TensorProto(name="w", data_type=99, dims=[3], raw_data=b"abc"))
    gw.GraphBuilder(model).save(tmp_path / "m.onnx", annotate=False)
    assert onnx.load(tmp_path / "m.onnx") == model


@pytest.mark.parametrize("suffix", [".onnx", ".json", ".textproto", ".onnxtxt"])
def test_forms_by_extension(suffix, tmp_path):
    path, builder = tmp_path / f"m{suffix}", gw.GraphBuilder(trap("local-function-kept"))
    builder.save(path, annotate=False)
    if suffix != ".onnx":  # as Windows editors save it
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert comes_back(gw.load(path).to_onnx(annotate=False), trap("local-function-kept"))


def test_text_that_is_not_utf_8_rides_along():
    data = (
        full_model().SerializeToString().replace(b"doc ", b"d\xf6c ").replace(b"first", b"f\xefrst")
    )
    assert round_trip(onnx.load_from_string(data)).SerializeToString() == data


def test_a_value_of_a_type_newer_than_us_is_left_unchecked():
    model = parse("g (float[1] x) => (y) { y = Add(x, x) }")
    model.graph.input[0].type.tensor_type.elem_type = 99
    assert round_trip(model).graph.input == model.graph.input
