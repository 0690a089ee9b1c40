"""`profile` gives each kernel's time to the node that it stands for."""

import numpy as np
import pytest
from typer.testing import CliRunner

import graphwright as gw
from graphwright import op
from graphwright._cli import load_commands

W = np.random.default_rng(0).standard_normal((64, 64), np.float32)
X = {"x": np.ones((1, 256, 64), np.float32)}


def fusable():
    b = gw.GraphBuilder(opset=20)
    x = b.create_input(name="x", shape=[1, "n", 64])
    with b.scope("block"), b.scope("mlp"):
        h = op.Gelu(op.Add(op.MatMul(x, W, name="up"), W[0]), name="act")
    b.set_output(op.LayerNormalization(h + x, W[1], W[2], name="norm"), name="y")
    op.Exp(x, name="dead")
    return b


def test_fused_kernels_count_for_our_nodes_and_scopes():
    before = (b := fusable()).to_onnx()
    found = b.profile(X)
    assert {"block/mlp/up", "block/mlp/act", "norm"} <= found.by_node.keys()
    assert "BiasGelu" in found.by_operator and "dead" not in found.by_node
    inside = sum(time for name, time in found.by_node.items() if name.startswith("block/"))
    assert found.by_scope == pytest.approx({"block": inside, "block/mlp": inside})
    assert sum(found.by_node.values()) == pytest.approx(sum(found.by_operator.values()))
    assert list(found.by_node.values()) == sorted(found.by_node.values(), reverse=True)
    assert found.seconds > 0 and found.beside is None and b.to_onnx() == before
    assert repr(found) == str(found) and "block/mlp/up" in str(found)


def test_unnamed_nodes_and_a_layout_of_the_runtimes_own():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[1, 64, 32, 32])
    b.set_output(op.Softmax(op.Relu(op.Conv(x, W.reshape(64, 64, 1, 1)))), name="y")
    proto = b.to_onnx()
    for node in proto.graph.node:
        node.name = ""
    found = gw.GraphBuilder(proto).profile()
    assert {"y", proto.graph.node[0].output[0]} <= found.by_node.keys() and not found.by_scope
    assert found.by_node.keys() <= {node.output[0] for node in proto.graph.node}


def test_a_body_counts_once_for_its_node():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[1, 256, 64])
    is_positive = op.ReduceSum(x, keepdims=0) > 0
    b.set_output(gw.cond(is_positive, lambda: op.Tanh(x @ W), lambda: op.Tanh(x)), name="y")
    operators = b.profile(X).by_operator
    assert "If" in operators and not operators.keys() & {"Tanh", "MatMul"}


def test_bad_feeds():
    with pytest.raises(gw.GraphError, match="one set of feeds"):
        fusable().profile([X, X])
    with pytest.raises(gw.GraphError, match="no input named 'z'"):
        fusable().profile({"z": X["x"]})


def test_the_command_shows_two_models_and_writes_the_report(tmp_path):
    pytest.importorskip("pygraphviz")
    fusable().save(first := tmp_path / "a.onnx")
    b = gw.GraphBuilder()
    b.set_output(op.Tanh(b.create_input(name="x", shape=[1, "n", 64]), name="<i>"), name="y")
    b.save(second := tmp_path / "b.onnx")
    page = tmp_path / "page.html"
    words = ["profile", first, second, "--dim", "n=256", "-o", page]
    result = CliRunner().invoke(load_commands(), list(map(str, words)))
    assert result.exit_code == 0, result.output
    assert all(word in result.output for word in ("A, ms", "B, ms", "Tanh", "BiasGelu"))
    assert "Time by scope" in page.read_text() and "&lt;i&gt;" in page.read_text()
