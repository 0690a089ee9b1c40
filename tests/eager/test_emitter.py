"""The one way in which a pass adds a node."""

import ast
from pathlib import Path

import numpy as np
import pytest

import graphwright as gw
from graphwright._eager.ops.emitter import Emitter
from graphwright._ir.copies import copy_model
from graphwright._ir.order import sorted_nodes
from testkit.invariants import violations
from testkit.support import open_text

SOURCE = Path(gw.__file__).parent


def model_of(text, opset=17):
    """A copy, which has no builder."""
    return copy_model(open_text(text, opset)._space.model)


@pytest.mark.parametrize(("opset", "inputs"), [(11, 1), (17, 2)])
def test_a_call_is_fitted_to_the_opset_and_inferred(opset, inputs):
    graph = model_of("g (float[n,3] x) => (float[n,3] y) { y = Relu(x) }", opset).graph
    emit = Emitter.on(graph)
    made = emit("Mul", emit("Unsqueeze", graph.outputs[0], [0]), 2)
    assert str(made.type) == "float32[1, n, 3]"
    assert len(made.producer.inputs[0].producer.inputs) == inputs
    assert not violations(graph.model)


def test_a_faulty_call_raises_and_adds_nothing():
    graph = model_of("g (float[n,3] x) => (float[n,3] y) { y = Relu(x) }").graph
    with pytest.raises(gw.ShapeError):
        Emitter.on(graph)("Add", graph.inputs[0], np.ones(4, np.float32))
    assert len(graph.nodes) == 1 and not graph.initializers


def test_what_a_body_comes_to_read_moves_ahead_of_it():
    graph = model_of(
        """g (bool c, float[2] x) => (float[2] y, float[2] late) {
            y = If(c) <then_branch = a () => (float[2] p) { p = Neg(x) },
                       else_branch = b () => (float[2] q) { q = Abs(x) }>
            late = Exp(x) }"""
    ).graph
    body = graph.outputs[0].producer.bodies[0]
    body.set_outputs([Emitter.on(body)("Add", body.outputs[0], graph.outputs[1])])
    assert [node.op_type for node in sorted_nodes(graph)] == ["Exp", "If"]
    assert not violations(graph.model)


def test_a_function_without_standard_operators_gets_the_models_opset():
    model = model_of(
        """<ir_version: 10, opset_import: ["": 17, "local": 1, "ai.onnx.ml": 1]>
        g (float[2] x) => (float[2] y) { y = local.F(x) }
        <domain: "local", opset_import: ["ai.onnx.ml": 1]>
        F (a) => (b) { b = ai.onnx.ml.Binarizer(a) }"""
    )
    (function,) = model.functions.values()
    emit = Emitter.on(function.body)
    assert emit.opset == 17 and "" not in function.body.opsets
    emit("Neg", function.body.outputs[0])
    assert function.body.opsets[""] == 17


def unchecked_nodes(path):
    """The lines that construct the IR's `Node`, or link one into a graph."""
    tree = ast.parse(path.read_text("utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    imported = {f"{i.module}.{a.name}": a.asname or a.name for i in imports for a in i.names}
    of_ir = {full: name for full, name in imported.items() if full.startswith("graphwright._ir")}
    makers = {name if full.endswith(".Node") else f"{name}.Node" for full, name in of_ir.items()}
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        called = ast.unparse(call.func)
        if called in makers or (of_ir and called.endswith(".link")):
            yield call.lineno


def test_only_the_workspace_and_the_reader_make_nodes():
    files = {path.relative_to(SOURCE).as_posix(): path for path in SOURCE.rglob("*.py")}
    makers = {name for name, path in files.items() if any(unchecked_nodes(path))}
    above_the_ir = {name for name in makers if not name.startswith("_ir/")}
    assert above_the_ir == {"_eager/workspace.py", "_serde/reader.py"}
