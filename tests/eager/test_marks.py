"""Scopes, control edges and private attributes."""

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import judge, open_text

BRANCHES = """g (bool c, float[3] x) => (float[3] y, float[3] z) {
    y = If(c) <then_branch = t () => (float[3] p) { p = Relu(x) },
               else_branch = e () => (float[3] q) { q = Neg(x) }>
    z = Abs(x) }"""


def order(builder):
    return [node.output[0] for node in builder.to_onnx().graph.node]


def test_scopes_nest_and_end(b):
    x = b.create_input(name="x")
    with b.scope("layer0"):
        first = x + b.create_const(1.0, name="bias")
        with pytest.raises(gw.DTypeError), b.scope("failed"):
            op.Add(x, np.int64(1))
        with b.scope("mlp"):
            inner = op.Relu(first, name="act")
        by_name = b.make_node("Neg", ["x"], ["kept"])
    with b.scope("layer1"):
        again = op.Relu(x, name="act")
    assert (first.name, first.value_name) == ("layer0/Add_0", "layer0/Add_0")
    assert (inner.name, again.name, by_name) == ("layer0/mlp/act", "layer1/act", ["kept"])
    assert b.has_name("layer0/bias") and "/" not in (-x).name
    for name, error in [("", gw.GraphError), (3, TypeError)]:
        with pytest.raises(error):
            b.scope(name)


def test_control_edges_order_nodes_and_survive_saving(b, tmp_path):
    x = b.create_input(name="x")
    p, q, r = (op.Neg(x, name=name) for name in "pqr")
    assert p.after(r, x) is p
    with b.after(p, x), b.after("q"):
        s = op.Abs(x, name="s")
    b.set_output(s)
    assert order(b) == ["r", "p", "q", "s"] and not op.Abs(q).runs_after
    b.save(tmp_path / "m.onnx", annotate=False)
    model = onnx.load(tmp_path / "m.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert judge(model, {"x": np.array(-2, np.float32)})["s"] == 2
    opened = gw.load(tmp_path / "m.onnx")
    assert opened.value("s").runs_after == ["p", "q"]
    assert opened.to_onnx(annotate=False) == model
    with pytest.raises(gw.GraphError, match="cycle"):
        opened.value("r").after(opened.value("s"))


def test_control_edges_survive_optimizing(b):
    x = b.create_input(name="x", shape=[2])
    late, early = op.Sin(x, name="late"), op.Cos(x, name="early")
    late.after(op.Identity(early))
    b.set_output(late)
    b.set_output(early)
    b.optimize()
    for builder in (b, gw.GraphBuilder(b.to_onnx())):
        assert order(builder).index("early") < order(builder).index("late")
        assert builder.value("late").runs_after


def test_a_cycle_is_refused_with_all_its_call_s_edges(b, refused):
    x = b.create_input()
    first, free = -x, abs(x)
    last = first
    for _ in range(3000):
        last = -last
    for others in ([first], [free, last]):
        with refused(b, gw.GraphError, "cycle"):
            first.after(*others)
    with refused(b, gw.GraphError, "no node"):
        x.after(first)
    with refused(b, TypeError):
        first.after("free")
    stranger = -gw.GraphBuilder().create_input()
    with refused(b, ValueError, "another builder"):
        first.after(stranger)
    with refused(b, ValueError, "another builder"):
        b.after(stranger)


def test_edges_between_unnamed_nodes_come_back():
    b = open_text(BRANCHES)
    b.value("y").after(b.value("z"))
    model = b.to_onnx()
    model.graph.node.reverse()
    assert order(gw.GraphBuilder(model)) == ["z", "y"]


@pytest.mark.parametrize("text", ["{", "3", '"z"', '["gone"]', '["x"]', "[[]]", "[" * 5000])
def test_damaged_edges_warn_and_are_kept(text):
    model = open_text(BRANCHES).to_onnx(annotate=False)
    model.graph.node[0].metadata_props.add(key="graphwright.after", value=text)
    with pytest.warns(gw.GraphWarning, match="control edges of the If node"):
        b = gw.GraphBuilder(model)
    assert b.to_onnx(annotate=False) == model
    b.value("y").after(b.value("z"))
    assert [e.value for e in b.to_onnx(annotate=False).graph.node[1].metadata_props] == ['["z"]']


def test_a_saved_cycle_is_an_error():
    model = open_text(BRANCHES).to_onnx(annotate=False)
    model.graph.node[0].metadata_props.add(key="graphwright.after", value='["y"]')
    with pytest.raises(gw.GraphError, match="cycle"):
        gw.GraphBuilder(model)


VALUES = {
    "flag": True,
    "count": 2**70,
    "whole": 1.0,
    "zero": -0.0,
    "far": float("inf"),
    "text": 'true "é"\n\0',
    "a.b": [1, 2.0, "3", [False]],
    "empty": [],
}


@pytest.mark.parametrize("opset", [9, 23])
def test_private_attributes_come_back_typed(opset):
    b = gw.GraphBuilder(opset=opset)
    x, weight = b.create_input(name="x"), b.create_const(2.0, name="w")
    with b.node_attributes(VALUES), b.node_attributes(flag=np.bool_(True)):
        y = x * weight
    inner = -y
    b.set_output(y, name="y")
    for name, value in VALUES.items():
        for owner in (b, x, weight, y, inner):
            owner.set_private_attribute(name, value)
    model = b.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    opened = gw.GraphBuilder(model)
    holders = [opened.value(name) for name in ("x", "w", "y", inner.value_name)]
    found = [owner.private_attributes for owner in (opened, *holders)]
    assert set(map(repr, [*found, opened.value("y").node_attributes])) == {repr(VALUES)}
    assert holders[-1].node_attributes == holders[0].node_attributes == {}


def test_private_attributes_refuse_what_they_cannot_keep(b, refused):
    x = b.create_input()
    y, endless = -x, []
    endless.append(endless)
    for value in (None, {"a": 1}, b"bytes", [object()], 1j, endless):
        for setter in (b.set_private_attribute, y.set_private_attribute, y.set_node_attribute):
            with refused(b, TypeError, "private attribute"):
                setter("name", value)
    with refused(b, gw.GraphError, "name"):
        b.set_private_attribute("", 1)
    with refused(b, gw.GraphError, "no node"):
        x.set_node_attribute("a", 1)


def test_a_damaged_private_attribute_is_named(b):
    b.set_private_attribute("a", 1)
    model = b.to_onnx(annotate=False)
    model.graph.metadata_props[0].value = "{"
    with pytest.raises(gw.GraphError, match=r"graphwright\.private\.a.*damaged"):
        _ = gw.GraphBuilder(model).private_attributes
