"""Patterns written as code."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op


def matched(pattern, build, opset=21, dtype=np.float32):
    b = gw.GraphBuilder(opset=opset)
    x, y = (b.create_input(name=name, shape=[2, 3], data_type=dtype) for name in "xy")
    build(x, y)
    return len(b.find(pattern))


@pytest.mark.parametrize("opset", [11, 13, 18, 23])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize(
    "code",
    [
        lambda x, y: x * op.Sigmoid(x),
        lambda x, y: 0.1 * x + 1,
        lambda x, y: x / op.Sqrt(op.ReduceMean(x * x, [-1]) + 1e-3),
        lambda x, y: op.Clip(x, 0, 6),
        lambda x, y: op.Softmax(x - y, axis=1),
        lambda x, y: op.Where(x > y, x, y),
        lambda x, y: x[0],
        lambda x, y: op.ms.QuickGelu(x, alpha=1.0),
    ],
)
def test_code_matches_what_it_builds(code, dtype, opset):
    assert matched(code, code, opset, dtype) == 1


@pytest.mark.parametrize(
    ("pattern", "other"),
    [
        (lambda x: x * op.Sigmoid(x), lambda x, y: y * op.Sigmoid(x)),
        (lambda x: op.LeakyRelu(x), lambda x, y: op.LeakyRelu(x, alpha=0.2)),
        (lambda x: op.Softmax(x), lambda x, y: op.Softmax(x, axis=0)),
        (lambda x: op.Transpose(x), lambda x, y: op.Transpose(x, perm=[0, 1])),
        (lambda x: op.ReduceSum(x), lambda x, y: op.ReduceSum(x, [0])),
        (lambda x: op.Clip(x, 0), lambda x, y: op.Clip(x, 0, 6)),
        (lambda x: x[0], lambda x, y: op.Gather(x, [0])),
        (lambda x: x - 1, lambda x, y: 1 - x),
        (lambda x: x * 0.1, lambda x, y: x * 0.1001),
    ],
)
@pytest.mark.parametrize("opset", [11, 21])
def test_a_near_miss_does_not_match(pattern, other, opset):
    assert matched(pattern, other, opset) == 0


def test_a_default_may_be_spelt_out_and_operands_swapped():
    assert matched(lambda x: op.LeakyRelu(x), lambda x, y: op.LeakyRelu(x, alpha=0.01)) == 1
    assert matched(lambda x: x * np.tanh(x), lambda x, y: op.Tanh(y) * y) == 1


def test_parameters_may_be_conditions_and_indices():
    found = matched(
        lambda c, table, ids: op.Where(c, op.Gather(table, ids), 0.0),
        lambda x, y: op.Where(x > y, op.Gather(x, [1, 0]), 0.0),
    )
    assert found == 1


def test_a_rule_fires_in_optimize_and_says_why_not():
    @gw.rewrite(lambda x: op.Sin(x) / op.Cos(x))
    def tangent(x):
        return op.Tan(x)

    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n"])
    b.set_output(op.Sin(x) / op.Cos(x), name="hit")
    b.set_output(op.Sin(x + 1) / op.Cos(x + 2), name="miss")
    assert b.optimize(extra=[tangent]).rules["tangent"].count == 1
    assert "'x' must be the same" in b.why_not(tangent, "miss")


@pytest.mark.parametrize(
    ("code", "kind", "words"),
    [
        (lambda x: x, TypeError, "first result of an operator"),
        (lambda x: -op.TopK(x, [1]).Indices, TypeError, "first result of TopK"),
        (lambda x: op.Sigmod(x), gw.SchemaError, "Sigmoid"),
        (lambda x: op.Not(op.Exp(x)), gw.DTypeError, "bool"),
    ],
)
def test_code_that_is_no_pattern_is_refused(code, kind, words):
    with pytest.raises(kind, match=words):
        gw.rewrite(code)
