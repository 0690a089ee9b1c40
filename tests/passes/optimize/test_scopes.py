"""Edits that cross the border of a body, or reach further than their pattern."""

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.rewriting import assert_same_results, operators
from testkit.support import judge, parse

WEIGHTS = np.arange(100, dtype=np.float32).reshape(10, 10)


def start():
    builder = gw.GraphBuilder(opset=21)
    return builder, builder.create_input(name="x", shape=["n", 10])


def optimized(builder, *outputs):
    for output in outputs:
        builder.set_output(output)
    before = builder.to_onnx(annotate=False)
    report = builder.optimize()
    after = builder.to_onnx(annotate=False)
    assert_same_results(before, after)
    return after, report.after


def test_a_body_uses_what_is_computed_before_it():
    builder, x = start()
    outer = op.Pow(x, 3)
    result = gw.cond(outer.sum() > 0, lambda: op.Pow(x, 3) + x, lambda: -x)
    assert optimized(builder, result)[1]["Pow"] == 1


def test_a_body_does_not_use_what_is_computed_after_it():
    builder, x = start()
    result = gw.cond(x.sum() > 0, lambda: op.Exp(x) + x, lambda: -op.Exp(x))
    assert optimized(builder, result + op.Exp(x))[1]["Exp"] == 3


def test_weights_that_both_branches_hold_are_stored_once():
    builder, x = start()
    result = gw.cond(x.sum() > 0, lambda: x @ WEIGHTS.copy(), lambda: -x @ WEIGHTS.copy())
    after, _ = optimized(builder, result)
    assert after.SerializeToString().count(WEIGHTS.tobytes()) == 1


def test_a_product_is_not_fused_into_a_loop():
    builder, x = start()
    product = x @ WEIGHTS
    (result,) = op.Loop(3, True, x, body=lambda _, go, state: (go, product + state))
    assert operators(optimized(builder, result)[0]) == ["MatMul", "Loop"]


def test_nested_loops_may_have_the_same_literals():
    builder, x = start()

    def twice(y, step):
        return op.Loop(2, True, y, body=lambda _, go, state: (go, step(state)))[0]

    after, _ = optimized(builder, twice(x, lambda y: twice(y, lambda z: z + 1)))
    (found,) = judge(after, {"x": np.zeros((1, 10), np.float32)}).values()
    assert (found == 4).all()


def test_a_name_that_a_body_reuses_may_become_an_initializer():
    before = parse("""g (float[N] x, bool c) => (float[N] y) <float k = {2}> {
        r = If(c) <then_branch = a () => (float[N] u) { t = Exp(x) u = Sin(t) },
                   else_branch = b () => (float[N] t) { t = Cos(x) }>
        t = Sqrt(k)
        y = Mul(r, t)
    }""")
    onnx.checker.check_model(before)
    builder = gw.GraphBuilder(before)
    assert "Sqrt" not in builder.optimize().after
    onnx.checker.check_model(builder.to_onnx(), full_check=True)


def test_a_branch_of_another_size_is_inlined_once_its_condition_folds():
    builder, x = start()
    condition = op.Sin(builder.create_const_float(1)) > 0
    result = gw.cond(condition, lambda: op.Concat(x, x, axis=0), lambda: -x)
    assert optimized(builder, op.Exp(result))[1] == {"Concat": 1, "Exp": 1}


@pytest.mark.parametrize("mark", ["edge", "attribute"])
def test_a_node_that_a_rule_absorbs_unmatched_keeps_its_marks(mark):
    builder, x = start()
    first, inner = op.Exp(x), op.Concat(x, x, axis=0)
    outer = op.Concat(inner, x, axis=0)
    if mark == "edge":
        inner.after(first)
    else:
        inner.set_node_attribute("stream", 1)
    left = optimized(builder, first, outer)[1]
    if mark == "edge":
        assert left["Concat"] == 2 and inner.runs_after == [first.name]
    else:
        assert left["Concat"] == 1 and outer.node_attributes == {"stream": 1}


def test_merged_clips_keep_an_infinite_bound():
    builder, x = start()
    after, left = optimized(builder, op.Clip(op.Relu(x), 1, np.inf))
    (found,) = judge(after, {"x": np.full((1, 10), np.inf, np.float32)}).values()
    assert left == {"Clip": 1} and np.isinf(found).all()
