"""Size and the shortcuts taken for it change no result. benchmarks/scaling.py has the times."""

import gc
import weakref

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op


def test_a_long_chain_is_built_exported_opened_and_freed():
    b = gw.GraphBuilder()
    x = b.create_input(shape=["n", 4])
    for _ in range(30_000):
        x = op.Tanh(x)
    b.set_output(x)
    graph = gw.GraphBuilder(b.to_onnx()).to_onnx(annotate=False).graph
    assert len(graph.node) == len(graph.value_info) + 1 == 30_000
    assert [node.input[0] for node in graph.node[1:]] == [n.output[0] for n in graph.node[:-1]]
    alive = weakref.ref(b)
    del b, x
    gc.collect()
    assert alive() is None


def test_ordinary_and_unusual_nodes_keep_their_order_and_fields():
    b = gw.GraphBuilder()
    long_name = "größe" * 4000
    b.make_input("x", gw.TensorProto.FLOAT, [2])
    b.make_node("LeakyRelu", ["x"], [long_name], attributes={"alpha": 0.0})
    b.make_node("Constant", [], ["c"], attributes={"value": np.ones(2, np.float32)})
    b.make_node("LeakyRelu", [long_name], ["a"], name="né", attributes={"alpha": -0.0})
    b.make_node("Sum", ["a", "c"] * 100, ["s"])
    b.make_node("Clip", ["s", "", 1.0], ["y"])
    b.make_output("y")
    model = b.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    first, _, third, fourth, last = model.graph.node
    computed = [info.name for info in model.graph.value_info][-4:]
    assert computed == [long_name, "c", "a", "s"]
    assert [str(node.attribute[0].f) for node in (first, third)] == ["0.0", "-0.0"]
    assert (third.name, len(fourth.input), last.input[1]) == ("né", 200, "")


def test_a_call_like_an_accepted_one_is_still_checked():
    b = gw.GraphBuilder()
    x, y = b.create_input(shape=[2, 3]), b.create_input(shape=[5, 4])
    whole = b.create_input(shape=[2, 3], data_type=np.int64)
    op.Concat(x, x, axis=0)
    with pytest.raises(gw.ShapeError):
        op.Concat(x, y, axis=0)
    with pytest.raises(gw.DTypeError):
        op.Concat(x, whole, axis=0)
    with pytest.raises(gw.SchemaError):
        b.make_node("Concat", [x, x])


@pytest.mark.parametrize("enabled", [True, False])
def test_the_garbage_collector_is_left_as_it_was(enabled, tmp_path):
    b = gw.GraphBuilder()
    b.set_output(-b.create_input())
    (tmp_path / "bad.onnx").write_bytes(b"not a model")
    (gc.enable if enabled else gc.disable)()
    try:
        gw.GraphBuilder(b.to_onnx()).save(tmp_path / "good.onnx")
        gw.load(tmp_path / "good.onnx").optimize()
        with pytest.raises(gw.GraphError):
            gw.load(tmp_path / "bad.onnx")
        assert gc.isenabled() is enabled
    finally:
        gc.enable()


def test_a_branch_is_typed_again_if_its_input_changed_while_it_was_traced():
    b = gw.GraphBuilder()
    x, flag = b.create_input(shape=["n"]), b.create_input(data_type=bool)

    def retyping_branch():
        early = op.Concat(x, x, axis=0)
        x.set_shape([3])
        return early

    assert gw.cond(flag, retyping_branch, lambda: op.Concat(x, x, axis=0)).shape == (6,)
