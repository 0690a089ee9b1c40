"""Graph attributes in every form, and local functions by name."""

import numpy as np
import onnx
import pytest
from onnx import helper

import graphwright as gw
from graphwright import op
from testkit.support import dims, judge

X = np.array([1, 2, 3], np.float32)


def start(**options):
    b = gw.GraphBuilder("g", **options)
    x = b.create_input(name="x", shape=["n"])
    return b, x, b.create_input(name="p", data_type=np.bool_)


def result(b, value, p=True):
    b.set_output(value)
    model = b.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    return list(judge(model, {"x": X, "p": np.array(p)}).values())[-1].tolist()


def branch(b, op_type, name=""):
    body = b.make_subgraph(op_type)
    body.make_output(body.make_node(op_type, ["x"], [name])[0])
    return body


def test_a_subgraph_reads_outer_values_and_keeps_its_names():
    b, _, _ = start()
    branches = {"then_branch": branch(b, "Neg", "minus"), "else_branch": branch(b, "Abs")}
    (y,) = b.make_node("If", ["p"], attributes=branches)
    assert dims(b.value(y)) == ("n",)
    assert result(b, b.value(y)) == [-1, -2, -3]
    assert b.to_onnx().graph.node[0].attribute[0].g.output[0].name == "minus"


def test_a_loop_by_name_gives_as_many_outputs_as_its_body():
    b, x, _ = start()
    body = b.make_subgraph()
    body.make_input("i", np.int64, [])
    body.make_input("go", np.bool_, [])
    total = body.create_input(name="total", shape=["n"])
    body.make_output("go")
    body.set_output(total + x)
    body.make_output("x")
    last, stacked = op.Loop(2, None, x, body=body)
    assert result(b, last) == [3, 6, 9]
    assert result(b, stacked) == [[1, 2, 3]] * 2


def test_a_body_used_twice_is_copied():
    b, _, p = start()
    body = branch(b, "Neg")
    (y,) = op.If(p, then_branch=body, else_branch=body)
    (z,) = op.If(p, then_branch=body, else_branch=lambda: y)
    assert result(b, y + z) == [-2, -4, -6]


def test_an_unused_body_keeps_nothing_alive():
    b, x, p = start()
    dead = op.Exp(x)
    body = b.make_subgraph()
    body.set_output(gw.cond(body.op.Not(p), lambda: dead + 1, lambda: dead))
    b.set_output(op.Abs(x))
    b.optimize()
    assert [node.op_type for node in b.to_onnx().graph.node] == ["Abs"]


def test_a_refused_call_changes_nothing_and_its_bodies_can_be_used_again():
    b, x, p = start()
    b.set_output(op.Abs(x))
    good, bad = branch(b, "Neg", "minus"), branch(b, "Shape")
    before = b.to_onnx()
    with pytest.raises(gw.DTypeError):
        op.If(p, then_branch=good, else_branch=bad)
    assert b.to_onnx() == before
    assert result(b, op.If(p, then_branch=good, else_branch=good)[0]) == [-1, -2, -3]


def test_a_value_of_an_attached_body_cannot_be_used():
    b, x, p = start()
    body = branch(b, "Neg", "minus")
    op.If(p, then_branch=body, else_branch=body)
    with pytest.raises(gw.GraphError, match="outside"):
        x + body.value("minus")
    with pytest.raises(gw.GraphError, match="outside"):
        b.set_output(body.value("minus"))
    with pytest.raises(gw.GraphError, match="whole model"):
        body.to_onnx()


def test_protos_capture_by_name_and_may_repeat_names():
    b, _, _ = start()
    b.make_node("Exp", ["x"], ["out"])
    graphs = {
        "then_branch": onnx.parser.parse_graph("t () => (float[m] out) { out = Neg(x) }"),
        "else_branch": onnx.parser.parse_graph("e () => (float[m] x) { }"),
    }
    protos = [helper.make_attribute(key, graph) for key, graph in graphs.items()]
    (y,) = b.make_node("If", ["p"], attributes=protos)
    assert dims(b.value(y)) == ("n",)
    assert result(b, b.value(y)) == [-1, -2, -3]
    assert result(b, b.value(y), False) == [1, 2, 3]


@pytest.mark.parametrize(
    ("nodes", "error", "message"),
    [
        ("y = Neg(nothing)", gw.GraphError, "nothing defines"),
        ("y = Add(x, p)", gw.DTypeError, "Add node .* of its body"),
    ],
)
def test_a_fault_in_a_body_raises_at_the_call(nodes, error, message):
    b, _, p = start()
    body = onnx.parser.parse_graph(f"t () => (float[m] y) {{ {nodes} }}")
    with pytest.raises(error, match=message):
        op.If(p, then_branch=body, else_branch=body)
    assert not b.to_onnx().graph.node


def running_sum(dtype=np.float32, **options):
    apart = gw.GraphBuilder("sum", **options)
    total, item = (apart.create_input(name=name, data_type=dtype) for name in ("x", "p"))
    apart.set_output(total := gw.function(op.Add)(total, item))
    apart.set_output(op.Neg(total))
    return apart


@pytest.mark.parametrize("finished", [False, True])
def test_a_graph_built_apart_brings_its_functions(finished):
    b, x, _ = start()
    body = running_sum().build_and_reset() if finished else running_sum()
    assert result(b, op.Scan(0.0, x, body=body, num_scan_inputs=1)[1]) == [-1, -3, -6]


def test_a_graph_built_apart_must_fit():
    _, x, _ = start()
    with pytest.raises(gw.SchemaError, match="same opset"):
        op.Scan(0.0, x, body=running_sum(opset=11), num_scan_inputs=1)
    with pytest.raises(gw.DTypeError, match="declared float64"):
        op.Scan(0.0, x, body=running_sum(np.float64), num_scan_inputs=1)


def test_operators_take_python_functions():
    b, x, _ = start()
    (grown,) = op.Loop(2, None, x, body=lambda i, go, s: (go, op.Concat(s, x, axis=0)))
    assert result(b, grown) == [1, 2, 3] * 3
    _, sums = op.Scan(0.0, x, body=lambda s, item: (s + item, s), num_scan_inputs=1)
    assert result(b, sums) == [0, 1, 3]
    (doubled,) = op.SequenceMap(op.SequenceConstruct(x, x), body=lambda item: item * 2)
    assert result(b, op.ConcatFromSequence(doubled, axis=0)) == [2, 4, 6] * 2


def test_a_local_function_by_name_with_references_and_defaults():
    b, _, _ = start()
    f = b.make_local_function("Leak", "mine", {"slope": 0.5, "axis": int})
    x = f.create_input(name="x", shape=None)
    f.set_output(y := op.LeakyRelu(op.Neg(x), alpha=f.attribute_ref("slope")))
    f.set_output(op.Concat(y, x, axis=f.attribute_ref("axis")))
    half, joined = b.make_node("Leak", ["x"], domain="mine", attributes={"axis": 0})
    double, _ = b.make_node("Leak", ["x"], domain="mine", attributes={"axis": 0, "slope": 2})
    assert dims(b.value(joined))[0].replace(" ", "") == "2*n"
    assert result(b, b.value(half)) == [-0.5, -1, -1.5]
    assert result(b, b.value(double)) == [-2, -4, -6]
    assert [function.name for function in b.to_onnx().functions] == ["Leak"]
    with pytest.raises(gw.SchemaError, match="needs the attribute 'axis'"):
        b.make_node("Leak", ["x"], domain="mine")
    with pytest.raises(gw.GraphError, match="cannot call itself"):
        f.make_node("Leak", ["x"], domain="mine")
    b.build_and_reset()
    b.make_local_function("Leak", "mine")  # the name is free again


def test_a_subgraph_can_be_finished_and_its_builder_used_for_the_next():
    b, x, p = start()
    body = b.make_subgraph()
    body.set_output(body.op.Neg(x))
    minus = body.build_and_reset()
    body.set_output(x)
    (y,) = op.If(p, then_branch=minus, else_branch=body.build_and_reset())
    assert result(b, y) == [-1, -2, -3]
    assert result(b, y, False) == [1, 2, 3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: op.If(c, then_branch=lambda: c, else_branch=lambda: (c, c)), "else_branch.*2"),
        (lambda c: op.If(c, then_branch=lambda: (), else_branch=lambda: ()), "1 output, but.*0"),
        (lambda c: op.Loop(2, c, body=lambda i, go: go), "2 outputs, but it has 1"),
        (lambda c: op.Loop(2, c, body=lambda i, go: (go, i), outputs=2), "3 outputs, but it has 2"),
        (lambda c: op.Loop(2, c, body=np.ones(2)), "graph"),
    ],
)
def test_a_body_with_the_wrong_number_of_results_is_refused(b, refused, call, message):
    c = b.create_input(data_type=np.bool_)
    with refused(b, gw.SchemaError, message):
        call(c)


def test_a_body_s_builder_does_not_edit_the_whole_model(b):
    for edit in (lambda body: body.convert_opset(18), lambda body: body.fix_dims({"n": 1})):
        with pytest.raises(gw.GraphError, match="whole model"):
            edit(b.make_subgraph())
