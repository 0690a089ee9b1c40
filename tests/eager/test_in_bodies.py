"""The holder's features inside control flow and functions."""

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import dims, judge

DATA = np.arange(6, dtype=np.float32).reshape(3, 2)


@pytest.fixture
def x(b):
    return b.create_input(name="x", shape=["n", 2])


def run(b, holder):
    b.set_output(holder, name="y")
    model = b.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    return judge(model, {"x": DATA})["y"]


def test_a_size_computed_in_a_body_is_not_used_outside_it(b, x):
    size = x.shape[0] - 1
    picked = gw.cond(x.sum() > 0, lambda: x[:size] * size, lambda: x[1:] / size)
    np.testing.assert_array_equal(run(b, picked + size), DATA[:2] * 2 + 2)


def test_blocks_reach_into_bodies(b, x):
    first, inner = op.Neg(x, name="first"), []

    def branch():
        inner.append(x + 1)
        return inner[-1]

    positive = x.sum() > 0
    with b.scope("outer"), b.after(first), b.node_attributes(stage=1):
        y = gw.cond(positive, branch, branch)
    assert y.runs_after == ["first"]
    assert inner[0].name.startswith("outer/") and inner[0].node_attributes == {"stage": 1}
    np.testing.assert_array_equal(run(b, y), DATA + 1)


def test_edges_across_bodies_act_on_the_owning_node(b, x, refused):
    first, free, inner = op.Neg(x, name="first"), op.Abs(x), []

    def branch():
        inner.append(gw.cond(x.sum() > 1, lambda: (x + 1).after(first), lambda: x))
        return inner[-1]

    y = gw.cond(x.sum() > 0, branch, branch)
    assert y.runs_after == ["first"]
    assert free.after(inner[0]).runs_after == [y.name]
    for later, earlier in [(first, inner[0]), (inner[0], inner[1]), (inner[0], y)]:
        with refused(b, gw.GraphError, "cycle"):
            later.after(earlier)
    np.testing.assert_array_equal(run(b, y), DATA + 1)


def test_edges_within_a_body_are_saved(b, x):
    def branch():
        late, early = -x, abs(x)
        return late.after(early) + early

    run(b, gw.cond(x.sum() > 0, branch, lambda: x))
    node = gw.GraphBuilder(b.to_onnx()).to_onnx().graph.node[-1]
    body = onnx.helper.get_node_attr_value(node, "then_branch")
    assert [inner.op_type for inner in body.node] == ["Abs", "Neg", "Add"]
    assert "graphwright.after" in [entry.key for entry in body.node[1].metadata_props]


def test_a_body_built_apart_has_setters_edges_and_refusals(b, x):
    first = op.Neg(x, name="first")
    body = b.make_subgraph()
    item = body.create_input()
    doubled = item * 2
    item.set_shape([2])
    assert doubled.shape == (2,)
    with pytest.raises(gw.ShapeError):
        op.Expand(item, [x.shape[0], 3])
    with body.after(first):
        body.set_output(doubled + x.shape[0])
    (y,) = op.Scan(x, body=body, num_scan_inputs=1)
    assert y.runs_after == ["first"]
    np.testing.assert_array_equal(run(b, y), DATA * 2 + 3)


def test_a_loop_s_state_cannot_be_retyped_from_within(b, x, refused):
    with refused(b, gw.ShapeError, "cannot be declared"):
        gw.while_loop(lambda s: s.sum() < 9, lambda s: s.set_shape([4]), x)


def test_retyping_reaches_calls_of_functions(b, x):
    @gw.function
    def flipped(value):
        return value[::-1] / value.shape[0]

    y = flipped(x)
    x.set_shape([3, 2])
    assert dims(y) == (3, 2)
    np.testing.assert_allclose(run(b, y), DATA[::-1] / 3)
