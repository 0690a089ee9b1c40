"""What a local function computes on its way counts towards the peak."""

import pytest

import graphwright as gw
from graphwright import op
from testkit.support import open_text


@gw.function
def spread(x, copies):
    return op.Exp(op.Tile(x, copies)).sum(0, keepdims=True)


@gw.function
def twice(x):
    return spread(x, [10, 1]) + spread(x, [30, 1])


def test_a_call_takes_what_its_nodes_do():
    b = gw.GraphBuilder()
    x = b.create_input(shape=[1, "n"])
    b.set_output(gw.cond(x.sum() > 0, lambda: spread(x, [20, 1]), lambda: x), name="branch")
    b.set_output(twice(x), name="y")
    saved = b.to_onnx()
    plan = b.plan_memory({"n": 100})
    rows = 1 + 1 + 30 + 1  # the branch's result, the first sum, the second Tile and its sum
    assert plan.arena_bytes >= plan.peak_bytes == 400 * rows
    assert b.peak_memory().evaluate({"n": 100}) == plan.peak_bytes
    assert b.largest_size("n", plan.peak_bytes, peak_only=True) == 100
    assert str(b.peak_memory()) in str(saved.graph.metadata_props) and b.to_onnx() == saved


def test_a_call_with_a_value_of_unknown_size_is_named():
    b = open_text("""<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
        g (float[n] x) => (int64 y) { y = local.Count(x) }
        <domain: "local", opset_import: ["" : 21]>
        Count (x) => (y) { places = NonZero(x)  y = ReduceMax<keepdims = 0>(places) }""")
    assert b.plan_memory({"n": 4}).unknown == ["y"]
    with pytest.raises(gw.GraphError, match="size of y"):
        b.peak_memory()
