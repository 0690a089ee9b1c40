import numpy as np
import pytest

import graphwright as gw
from graphwright import op, pattern as p
from testkit.support import open_text


@gw.rewrite(p.Abs("x"))
def forget_abs(x):
    return op.Relu(x)


CHAIN = """g (float[N,4] x) => (float[N,4] y) {
    a = Identity(x)  b = Sin(a)  c = Abs(b)  d = Identity(c)  e = Exp(d)  y = Neg(e) }"""


def test_a_wrong_rule_is_named_and_nothing_changes():
    builder = open_text(CHAIN)
    before = builder.to_onnx()
    with pytest.raises(gw.GraphError, match=r"'c' differs .* rule behind it is forget_abs"):
        builder.optimize(extra=[forget_abs], verify=True)
    assert builder.to_onnx() == before


def test_a_right_optimisation_is_verified_at_two_sizes():
    report = open_text(CHAIN).optimize(verify=True)
    assert report.nodes_after == 4
    assert "match on 2 sets" in str(report)


def test_a_difference_at_the_second_size_only_is_found():
    whole = open_text("g (float[N] x) => (float y) { y = ReduceSum<keepdims=0>(x) }")
    head = open_text("""g (float[N] x) => (float y) <int64[1] a = {0}, int64[1] b = {2}> {
        t = Slice(x, a, b)  y = ReduceSum<keepdims=0>(t) }""")
    assert gw.compare(whole, head, sizes={"N": 2})
    assert gw.compare(whole, head).runs == 2
    assert not gw.compare(whole, head)


def chaotic(first_step):
    builder = gw.GraphBuilder()
    x = builder.create_input(name="x", shape=[64])
    phase = op.Identity(first_step(x), name="phase")
    builder.set_output(op.Sin(phase * 1e6), name="y")
    return builder


def test_amplified_rounding_is_told_from_a_real_difference():
    reference = chaotic(lambda x: x / 3)
    rounded = gw.compare(reference, chaotic(lambda x: x * (1 / 3)))
    assert rounded.matches and "amplifies rounding" in str(rounded)
    wrong = gw.compare(reference, chaotic(lambda x: x * 0.333))
    assert (wrong.matches, wrong.value) == (False, "phase")


def test_a_lost_epsilon_is_no_rounding():
    text = """g (float[9] x) => (float[9] y) <float e = {%s}> {
        r = Relu(x)  s = Add(r, e)  y = Log(s) }"""
    assert not gw.compare(open_text(text % "1e-9"), open_text(text % "1e-7"))


def test_a_random_model_is_compared_between_its_draws():
    text = "g (float[N] x) => (float[N] y) { r = RandomNormalLike<seed=%d.0>(x)  y = %s(x, r) }"
    same = gw.compare(open_text(text % (1, "Add")), open_text(text % (2, "Add")))
    assert same.matches and "random" in str(same)
    assert not gw.compare(open_text(text % (1, "Add")), open_text(text % (2, "Mul")))


def test_given_feeds_are_used():
    relu, absolute = (
        open_text(f"g (float[N] x) => (float[N] y) {{ y = {f}(x) }}") for f in ("Relu", "Abs")
    )
    assert gw.compare(relu, absolute, feeds={"x": np.ones(3, np.float32)})
    assert not gw.compare(relu, absolute, feeds=[{"x": [1]}, {"x": [-1]}])


def test_other_interfaces_are_an_error():
    other = open_text("g (float[N,4] z) => (float[N,4] y) { y = Neg(z) }")
    with pytest.raises(gw.GraphError, match="different inputs"):
        gw.compare(open_text(CHAIN), other)
