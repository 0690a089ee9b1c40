"""`check` finds what onnxruntime refuses to load, though no node's call is at fault."""

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright._serde.conformance import breaches
from testkit.damaged_files import full_model
from testkit.described_calls import node_cases
from testkit.support import dims, judge, parse, session_of


def in_loop(model):
    return next(node for node in model.graph.node if node.op_type == "Loop").attribute[0].g


HARMS = {
    "2 nodes of the graph 'g' have the name 'first'": lambda m: (m.graph.node[3], "name", "first"),
    "'scale' has an unknown element type": lambda m: (m.graph.initializer[2], "data_type", 99),
    "attribute 'value' of the Constant": lambda m: (
        m.graph.node[0].attribute[0].t,
        "data_type",
        99,
    ),
    "unknown element type 99": lambda m: (m.graph.input[0].type.tensor_type, "elem_type", 99),
    "no element type": lambda m: (m.graph.input[0].type.tensor_type, "elem_type", 0),
    "imports opset 999 of ai.onnx": lambda m: (m.opset_import[0], "version", 999),
    "imports opset 0 of ai.onnx.ml": lambda m: (m.opset_import[2], "version", 0),
    "imports opset -1 of ai.onnx,": lambda m: (m.opset_import[0], "version", -1),
    "IR version is 99": lambda m: (m, "ir_version", 99),
    "default": lambda m: (m.graph.input[4].type.tensor_type.shape.dim[0], "dim_value", 5),
    "of another kind": lambda m: (m.graph.node[2].attribute[0], "i", 1),
    "'go' is declared int32": lambda m: (in_loop(m).input[1].type.tensor_type, "elem_type", 6),
}
TEXTS = {
    "'x' has no type": "g (x) => (y) { y = Neg(x) }",
    "lists 'a' 2 times": """g (float x) => (y) { y = f.F(x) }
        <domain: "f", opset_import: ["": 21]> F (a) => (a) { b = Neg(a) }""",
    "in 'no'": """g (float x) => (y) { c = Constant <value = bool {1}> ()
        y = If(c) <then_branch = yes () => (p) { p = Neg(x) },
                   else_branch = no () => (q) { q = Add(x) }> }""",
}


@pytest.mark.parametrize("cause", [*HARMS, *TEXTS])
def test_check_refuses_what_the_runtime_does(cause, command, tmp_path):
    if cause in HARMS:
        setattr(*HARMS[cause](model := full_model()))
    else:
        model = parse('<ir_version: 10, opset_import: ["": 21, "f": 1]>' + TEXTS[cause])
    onnx.save(model, tmp_path / "m.onnx")
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        session_of(model)
    status, out, _ = command("check", tmp_path / "m.onnx")
    assert status == 1 and cause in out


def test_both_accept_the_model_without_the_harm(command, tmp_path):
    onnx.save(full_model(), tmp_path / "m.onnx")
    assert session_of(tmp_path / "m.onnx") and command("check", tmp_path / "m.onnx")[0] == 0


def test_a_shape_in_a_data_file_is_found_and_mended(command, tmp_path):
    model = parse("g (float[4] x) => (y) { y = Reshape(x, s) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.int64([2, 2]), "s"))
    onnx.save(model, path := tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    assert "external data" in command("check", path)[1]
    command("infer", path, "-o", path)
    assert session_of(path) and command("check", path)[0] == 0


def loads(model, path, external=None):
    """Whether the runtime loads it with that initializer in a data file, and whether we say so."""
    (copy := onnx.ModelProto()).CopyFrom(model)
    for tensor in [tensor for tensor in copy.graph.initializer if tensor.name == external]:
        path.with_name("data").write_bytes(tensor.raw_data)
        onnx.external_data_helper.set_external_data(tensor, "data")
        tensor.ClearField("raw_data")
    path.write_bytes(copy.SerializeToString())
    is_expected = not any("external data" in text for text in breaches(gw.load(path)._model))
    try:
        return bool(session_of(path)), is_expected
    except Exception:  # onnxruntime's errors share no other base class
        return False, is_expected


def test_every_operand_in_a_data_file_is_reported_if_the_runtime_refuses_it(tmp_path):
    tried, wrong, path = set(), [], tmp_path / "m.onnx"
    for case in node_cases():
        (node,), arrays = case.model.graph.node, case.operands
        is_numeric = all(not isinstance(x, list) and x.dtype != object for x in arrays.values())
        slots = [slot for slot in arrays if (node.domain, node.op_type, slot) not in tried]
        if not is_numeric or not slots:
            continue
        (model := onnx.ModelProto()).CopyFrom(case.model)
        del model.graph.input[:]
        model.graph.initializer.extend(
            onnx.numpy_helper.from_array(x, f"x{s}") for s, x in arrays.items()
        )
        for slot in slots if loads(model, path)[0] else ():
            tried.add((node.domain, node.op_type, slot))
            if len(set(loads(model, path, f"x{slot}"))) > 1:
                wrong.append((case.name, slot))
    assert wrong == [] and {("", "Range", 2), ("", "DFT", 1), ("", "Resize", 2)} <= tried


@pytest.mark.parametrize(
    ("opset", "nodes", "is_loaded"),
    [
        (10, "y = Resize(x, s)", False),
        (21, "n = ReduceSum<keepdims=0>(x) y = Range(n, n, s)", True),
        (
            21,
            "y = If(c) <then_branch = a () => (p) { p = Resize(x, , s) }, "
            "else_branch = b () => (q) { q = Neg(x) }>",
            False,
        ),
    ],
)
def test_sizes_in_a_data_file_at_old_opsets_beside_computed_ones_and_in_bodies(
    opset, nodes, is_loaded, tmp_path
):
    model = parse(f"g (float[4] x, bool c) => (y) {{ {nodes} }}", opset)
    model.graph.initializer.append(
        onnx.numpy_helper.from_array(np.float32(2 if is_loaded else [2]), "s")
    )
    assert loads(model, tmp_path / "m.onnx") == (True, True)
    assert loads(model, tmp_path / "m.onnx", "s") == (is_loaded, is_loaded)


@pytest.mark.parametrize("call", ["com.microsoft.Gelu(x)", "ai.onnx.ml.Binarizer(x)", "f.F(x)"])
def test_a_known_domain_that_is_not_imported_gets_imported(call):
    model = parse(f"""<ir_version: 10, opset_import: ["": 17]>
        g (float[n,4] x) => (y) {{ y = {call} }}
        <domain: "f", opset_import: ["": 17]> F (a) => (b) {{ b = Neg(a) }}""")
    with pytest.warns(gw.GraphWarning, match="without importing it; it is corrected"):
        b = gw.GraphBuilder(model)
    assert dims(b.value("y")) == ("n", 4)
    host = gw.GraphBuilder(opset=17)
    host.set_output(host.call_model(b, [host.create_input(name="x", shape=["n", 4])])[0], name="y")
    feeds = {"x": np.float32([[1, -2, 3, 0]])}
    assert judge(host.to_onnx(), feeds)["y"].tolist() == judge(b.to_onnx(), feeds)["y"].tolist()
