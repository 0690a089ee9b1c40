import json

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.replay import annotation, listed, written_peak
from testkit.support import TRAPS, judge, open_text, parse, trap

BRANCHES = """g (float[n] x, bool c) => (float[n] y) {
    a = Relu(x)
    y = If(c) <
        then_branch = yes () => (float[n] r) { t = Concat <axis = 0> (a, a, a)
                                               s = ReduceSum(t)
                                               r = Mul(a, s) },
        else_branch = no () => (float[n] r) { r = Neg(a) }>
}"""


def by_output(graph, key):
    return {node.output[0]: listed(node, key) for node in graph.node}


def tags(graph):
    described = [*graph.input, *graph.value_info, *graph.output]
    return {info.name: annotation(info, "tag") for info in described}


def test_values_die_at_their_last_reader_and_outputs_never():
    graph = open_text("""g (float[n] x) => (float[n] a, float[n] y) {
        k = Constant <value = float {2}> ()
        a = Relu(x)
        b = Mul(a, k)
        unread = Neg(b)
        y = Add(b, b)
    }""").to_onnx("graph")
    released = {"k": [], "a": [], "b": [], "unread": ["unread"], "y": ["b"]}
    assert by_output(graph, "release_after") == released
    assert by_output(graph, "inplace") == {"k": [], "a": [], "b": [], "unread": [], "y": [[0, 0]]}
    assert annotation(graph, "peak_memory") == "12 * n"


@pytest.mark.parametrize(
    ("call", "pairs"),
    [
        ("Add(column, wide)", [[0, 1]]),
        ("Add(other, wide)", [[0, 1]]),
        ("Flatten <axis = 0> (wide)", [[0, 0]]),
        ("Cast <to = 6> (wide)", [[0, 0]]),
        ("Cast <to = 10> (wide)", []),
        ("Transpose(wide)", []),
        ("Softmax(wide)", []),
        ("CastLike(x, wide)", []),
        ("Less(column, x)", []),  # as many bytes as the result, but each element is read four times
        ("Relu(x)", []),
    ],
)
def test_in_place_pairs(call, pairs):
    b = open_text(f"""g (float[n,4] x, float[n,1] c, float[1,4] r) => (float[n,4] z) {{
        wide = Neg(x)  column = Neg(c)  other = Neg(r)  y = {call}  z = Neg(x)
    }}""")
    assert by_output(b.to_onnx("graph"), "inplace")["y"] == pairs


def test_sizes_that_may_differ_are_not_paired():
    b = open_text("g (float[n] x, float[m] w) => (float[k] y) { a = Neg(x)  y = Add(a, w) }")
    assert by_output(b.to_onnx("graph"), "inplace")["y"] == []


def test_a_body_counts_at_its_owner_and_keeps_its_captures_alive():
    b = open_text(BRANCHES)
    graph = b.to_onnx("graph")
    assert by_output(graph, "release_after") == {"a": [], "y": ["a"]}
    (body,) = (a.g for a in graph.node[1].attribute if a.name == "then_branch")
    assert by_output(body, "release_after") == {"t": [], "s": ["t"], "r": ["s"]}
    for n in (0, 1, 100):
        assert written_peak(body, {"n": n}) == 12 * n + 4
        assert written_peak(graph, {"n": n}) == b.plan_memory({"n": n}).peak_bytes == 20 * n + 4
    plan = b.plan_memory({"n": 100})
    assert plan.alive_at_peak == {"t": 1200, "a": 400, "y": 400, "s": 4}
    assert len(plan.offsets) == 6  # both values named r


def test_tags():
    graph = open_text("""g (float[n,4] x) => (float[n,1] y)
        <float[4] w = {1,2,3,4}, int64[1] one = {1}, int64[1] four = {4}> {
        s = Shape <end = 1> (x)
        target = Concat <axis = 0> (s, four)
        a = Mul(x, w)
        r = Reshape(a, target)
        y = ReduceSum(r, one)
    }""").to_onnx("graph")
    expected = dict.fromkeys("xary", "activation") | dict.fromkeys(["s", "target", "four"], "shape")
    assert tags(graph) == expected | {"w": "weight", "one": "axes"}


def test_sub_byte_types_count_as_packed():
    b = gw.GraphBuilder()
    b.set_output(op.Cast(b.create_input(shape=["n", 3]), to=gw.TensorProto.INT4))
    graph = b.to_onnx("graph")
    assert [written_peak(graph, {"n": n}) for n in range(4)] == [0, 2, 3, 5]
    assert b.plan_memory({"n": 3}).peak_bytes == 5


def test_values_of_unknown_size_are_named():
    b = open_text("""g (float[n] x) => (string[n] text, int64[1,k] found) {
        text = Cast <to = 8> (x)
        found = NonZero(x)
        both = SequenceConstruct(x, x)
    }""")
    assert listed(b.to_onnx("graph"), "unknown_size") == ["text"]
    plan = b.plan_memory({"n": 5})
    assert (plan.unknown, plan.peak_bytes) == (["text", "found"], 40)
    count = b.value("found").shape[1]
    assert b.plan_memory({"n": 5, count: 2}).peak_bytes == 56
    with pytest.raises(gw.GraphError, match="text"):
        b.peak_memory()


def test_stale_annotations_are_replaced():
    model = open_text("g (float[n] x) => (float[n] y) { a = Neg(x)  y = Relu(a) }").to_onnx()
    model.graph.metadata_props.add(key="graphwright.unknown_size", value='["gone"]')
    b = gw.GraphBuilder(model)
    b.make_output("a")
    graph = b.to_onnx("graph")
    assert [[entry.value for entry in node.metadata_props] for node in graph.node] == [["[]"]] * 2
    assert [entry.value for entry in graph.metadata_props] == ["8 * n"]
    assert b"graphwright." not in b.to_onnx(annotate=False).SerializeToString()


def test_odd_names_are_json_and_identifiers():
    b = gw.GraphBuilder()
    b.make_input("x", gw.TensorProto.FLOAT, ["batch size"])
    b.make_node("Neg", ["x"], ['a"\\\né'])
    b.make_output(b.make_node("Relu", ['a"\\\né'])[0])
    graph = b.to_onnx("graph")
    assert json.loads(annotation(graph.node[1], "release_after")) == ['a"\\\né']
    assert annotation(graph, "peak_memory") == "4 * batch_size"
    assert b.plan_memory({"batch size": 2}) == b.plan_memory({"batch_size": 2})


def test_a_wide_graph_has_a_short_expression_that_reads_back():
    b = gw.GraphBuilder()
    x = b.create_input(shape=[1, 2, "n"])
    branches = [op.Relu(x) for _ in range(2000)]
    b.set_output(op.Sum(*(op.GlobalMaxPool(branch) for branch in branches)))
    text = annotation(b.to_onnx("graph"), "peak_memory")
    assert len(text) < 80
    (read_back,) = gw.GraphBuilder().create_input(shape=[text]).shape
    for n in (0, 1, 2, 50):
        assert read_back.evaluate({"n": n}) == b.plan_memory({"n": n}).peak_bytes


@pytest.mark.parametrize("name", sorted(path.stem for path in TRAPS.glob("*.onnxtxt")))
def test_odd_models_are_annotated_and_stay_valid(name):
    model = gw.GraphBuilder(trap(name)).to_onnx()
    onnx.checker.check_model(model, full_check=True)
    assert annotation(model.graph, "peak_memory") is not None


def test_a_sparse_initializer_stays_valid():
    model = parse("g (float[n] x) => (float[n] y) { y = Neg(x) }")
    values = onnx.numpy_helper.from_array(np.ones(1, np.float32), "w")
    indices = onnx.numpy_helper.from_array(np.array([1], np.int64))
    model.graph.sparse_initializer.append(onnx.helper.make_sparse_tensor(values, indices, [3]))
    onnx.checker.check_model(gw.GraphBuilder(model).to_onnx(), full_check=True)


def test_an_annotated_body_runs():
    feeds = {"x": np.array([1, -1, 2], np.float32), "c": np.array(True)}
    assert judge(open_text(BRANCHES).to_onnx(), feeds)["y"].tolist() == [9, 0, 18]
