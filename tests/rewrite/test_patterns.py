"""What a pattern matches: sub-patterns that are used twice, and attributes."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op, pattern as p
from testkit.rewriting import build

RELU, EITHER = p.Relu(), p.any_of(p.Neg("x"), "x")


def found(pattern, block, opset=21):
    return build([[2, 3]], block, opset).find(pattern)


@pytest.mark.parametrize("second", [RELU, RELU.shared(), RELU.named("relu")])
def test_a_node_pattern_that_is_used_twice_matches_one_node(second):
    assert len(found(p.Sub(RELU, second), lambda x: (y := op.Relu(x)) - y)) == 1
    assert not found(p.Sub(RELU, second), lambda x: op.Relu(x) - op.Relu(-x))


def test_patterns_that_are_only_written_alike_match_apart():
    assert found(p.Sub(p.Relu(), p.Relu()), lambda x: op.Relu(x) - op.Relu(-x))


def test_a_choice_that_is_used_twice_is_made_once():
    pattern = p.Sub(EITHER, p.Exp(EITHER))
    assert found(pattern, lambda x: (y := -x) - op.Exp(y))
    assert not found(pattern, lambda x: -x - op.Exp(x))

    seen, either = [], p.any_of(p.Neg("a"), "b")

    @gw.rewrite(p.Sub(either, either))
    def look(a, b):
        seen.append((a is None, b is None))

    build([[2]], lambda x: (y := -x) - y).optimize([look])
    assert seen == [(False, True), (True, False)]


def test_why_not_says_that_a_sub_pattern_matched_two_values():
    b = build([[2, 3]], lambda x: op.Exp(x - op.ReduceMax(x, [1])) / op.ReduceSum(op.Exp(x), [1]))
    assert "used twice" in b.why_not("fuse_softmax", b.outputs[0])


def filled(x):
    return op.ConstantOfShape(op.Shape(x), value=np.float32([2]))


@pytest.mark.parametrize(
    ("block", "name", "right", "wrong"),
    [
        (lambda x: op.Cast(x, to=np.int32), "to", np.int32, np.int64),
        (lambda x: op.Transpose(x, perm=[1, 0]), "perm", np.array([1, 0]), range(2)),
        (lambda x: op.CumSum(x, np.int64(1)), "axis", 1, 0),
        (lambda x: op.Clip(x, 0.1), "min", 0.1, 0.2),
        (lambda x: op.Pad(x, [0, 1, 0, 1], mode="edge"), "mode", b"edge", "reflect"),
        (filled, "value", np.float32([2]), np.int32([2])),
    ],
)
def test_an_attribute_is_given_as_in_a_call(block, name, right, wrong):
    op_type = build([[2, 3]], block).nodes[-1].op_type
    assert len(found(p.node(op_type, **{name: right}), block)) == 1
    assert not found(p.node(op_type, **{name: wrong}), block)


@pytest.mark.parametrize(
    "make",
    [
        lambda: p.Softmax("x", axis="axis"),
        lambda: p.Softmax("x", axis=p.any_of(1, -1)),
        lambda: p.Expand("x", ..., shape="shape"),
        lambda: p.Pad("x", ..., mode=1),
        lambda: p.Transpose("x", perm=1),
        lambda: p.any_node("x", axis=p.const("axis")),
    ],
)
def test_an_attribute_that_no_node_can_have_is_refused(make):
    with pytest.raises(gw.SchemaError, match=r"(?s)needs .* not .*named"):
        make()
