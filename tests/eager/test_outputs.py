"""Naming an output adds a node only where the value's own name has to stay."""

import graphwright as gw
from graphwright import op


def test_each_of_several_results_is_renamed():
    b = gw.GraphBuilder()
    with b.scope("layer"):
        first, second = op.Split(b.create_input(shape=[4]), num_outputs=2)
    b.set_output(first, name="first")
    b.set_output(second, name="second")
    (node,) = b.to_onnx().graph.node
    assert node.output == ["first", "second"]


def test_a_chosen_name_stays():
    b = gw.GraphBuilder()
    b.make_node("Split", [b.create_input(shape=[4])], ["a", "b"], attributes={"num_outputs": 2})
    b.set_output(b.value("a"), name="first")
    assert [list(node.output) for node in b.to_onnx().graph.node] == [["a", "b"], ["first"]]
