"""Reading the graph through `nodes`, `Node`, `producer` and `consumers`."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op, pattern as p
from testkit.support import judge, open_text

MODEL = """<ir_version: 10, opset_import: ["" : 21, "f" : 1]>
g (float[n,4] x, bool c) => (float[n,4] y) <float[4] w = {1, 2, 3, 4}, float top = {6}> {
    [scale] s = Mul(x, w)
    [act] a = LeakyRelu <alpha = 0.5> (s)
    [clip] k = Clip(a, , top)
    [choice] y = If(c) <
        then_branch = t () => (float[n,4] u) { [inner] u = Add(a, k) },
        else_branch = e () => (float[n,4] v) { [call] v = f.Twice(k) }>
}
<domain: "f", opset_import: ["" : 21]> Twice (p) => (q) { [double] q = Add(p, p) }"""
X = np.arange(-4, 4, dtype=np.float32).reshape(2, 4)


def names(nodes):
    return [node.name for node in nodes]


@pytest.fixture(params=["builder", "finished"])
def graph(request):
    b = open_text(MODEL)
    return b if request.param == "builder" else b.build_and_reset()


def test_nodes_are_listed_in_order(graph):
    assert names(graph.nodes) == ["scale", "act", "clip", "choice"]
    assert names(graph.walk()) == ["scale", "act", "clip", "choice", "inner", "call"]
    assert [x.value_name for x in graph.initializers] == ["w", "top"]
    assert [x.value_name for x in (*graph.inputs, *graph.outputs)] == ["x", "c", "y"]
    assert graph.opsets == {"": 21, "f": 1}


def test_a_node_shows_its_call(graph):
    clip, act = graph.node("clip"), graph.node("act")
    assert (clip.op_type, clip.domain, clip.opset) == ("Clip", "", 21)
    assert clip.inputs == [graph.value("a"), None, graph.value("top")]
    assert (act.attributes, act.attribute("alpha"), act.attribute("beta")) == (
        {"alpha": 0.5},
        0.5,
        None,
    )
    assert graph.node("call").domain == "f"


def test_edges_are_followed_both_ways(graph):
    a = graph.value("a")
    assert a.producer == graph.node("act") and len({a.producer, graph.node("a")}) == 1
    assert graph.value("x").producer is None and graph.value("w").producer is None
    assert names(a.consumers) == ["clip", "inner"]
    assert names(a.producer.successors) == ["clip", "choice"]
    assert set(names(graph.node("choice").predecessors)) == {"act", "clip"}


def test_subgraphs_and_functions_read_like_the_graph(graph):
    bodies = graph.node("choice").subgraphs
    assert {name: names(body.nodes) for name, body in bodies.items()} == {
        "then_branch": ["inner"],
        "else_branch": ["call"],
    }
    assert bodies["then_branch"].value("a") == graph.value("a")
    assert names(graph.functions["Twice"].walk()) == ["double"]
    assert graph.node("call").function.nodes == [graph.node("double")]
    assert graph.node("act").function is None and graph.node("act").subgraphs == {}


def test_a_misspelt_name_gets_an_offer(graph):
    with pytest.raises(gw.GraphError, match="Did you mean 'scale'"):
        graph.node("scael")
    with pytest.raises(gw.GraphError, match="input or a constant"):
        graph.node("w")


def test_patterns_are_found_without_a_change(graph):
    before = graph.to_onnx()
    (match,) = graph.find(p.any_node(p.Mul("x", p.const("w")).named("mul")))
    assert (match.root.name, names(match.nodes)) == ("act", ["act", "scale"])
    assert (match["x"], match["mul"]) == (graph.value("x"), graph.node("scale"))
    assert match["w"].tolist() == [1, 2, 3, 4] and sorted(match) == ["mul", "w", "x"]
    assert [m.root.name for m in graph.find(p.Add("a", "b"))] == ["inner"]
    assert graph.find(p.Add("a", "a")) == [] and graph.to_onnx() == before


def test_a_finished_graph_is_not_edited():
    graph = open_text(MODEL).build_and_reset()
    before, inner = graph.to_onnx(), graph.node("inner")
    for attempt in (
        lambda: graph.node("act").set_attribute("alpha", 0.0),
        lambda: inner.set_input(0, inner.inputs[1]),
        lambda: graph.value("w").set_constant([0, 0, 0, 0]),
        lambda: op.Relu(inner.output),
    ):
        with pytest.raises(RuntimeError):
            attempt()
    assert not hasattr(graph, "replace_node")
    assert not hasattr(graph.node("choice").subgraphs["then_branch"], "replace_node")
    assert graph.to_onnx() == before
    assert graph.run({graph.inputs[0]: X, "c": np.array(True)}, graph.value("s"))["s"][1, 3] == 12


def test_a_removed_node_says_so():
    b = open_text(MODEL)
    act = b.node("act")
    b.remove_node(act)
    assert (act.name, act.op_type, repr(act)) == (
        "act",
        "LeakyRelu",
        "<removed LeakyRelu node 'act'>",
    )
    for attempt in (
        lambda: act.inputs,
        lambda: act.attributes,
        lambda: act.successors,
        lambda: act.set_attribute("alpha", 1.0),
        lambda: b.replace_node(act, "x"),
    ):
        with pytest.raises(gw.GraphError, match="'act' has been removed"):
            attempt()


@pytest.mark.parametrize("order", [iter, reversed])
def test_a_loop_passes_over_what_it_has_removed(order):
    b = open_text("g (float[2] x) => (float[2] y) { a = Neg(x) b = Neg(a) y = Abs(b) }")
    seen = []
    for node in order(b.nodes):
        seen.append(len(node.inputs))
        if node.op_type == "Neg":
            b.replace_value("b", "x")
    assert seen == [1, 1] and [node.op_type for node in b.nodes] == ["Abs"]


def test_a_copy_of_a_node_takes_other_inputs_and_attributes():
    b = open_text(MODEL)
    (steeper,) = b.node("act").copy_with(alpha=2.0)
    b.replace_node("act", steeper)
    b.replace_node("choice", b.node("choice").copy_with([op.Not(b.value("c"))]))
    y = judge(b.to_onnx(), {"x": X, "c": np.array(True)})["y"]
    np.testing.assert_array_equal(y, 2 * np.minimum(np.where(X < 0, 2, 1) * X * [1, 2, 3, 4], 6))


def test_attributes_come_as_plain_values_that_cannot_change_the_model():
    b = gw.GraphBuilder()
    node = b.op.ConstantOfShape([2], value=np.float32([7])).producer
    assert node.attribute("value").tolist() == [7] and not node.attribute("value").flags.writeable
    node.attributes.clear()
    b.opsets.clear()
    assert list(node.attributes) == ["value"] and b.opsets == {"": 23}
    assert gw.MatchedNode is gw.Node
