"""Whatever fails leaves nothing behind."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import DataType, op, pattern as p
from testkit.support import dims, open_text

MODEL = """g (float[n,4] x, float[n,4] z) => (float[rows,4] y) <float[4] w = {1, 2, 3, 4}> {
    a = Identity(x)  [act] r = LeakyRelu(a)  [sum] s = Add(r, z)  c = Cast <to = 1> (s)
    k = Neg(w)  y = Mul(c, k) }"""


class Stop(Exception):
    pass


def saved(b):
    return b.to_onnx().SerializeToString()


CHANGES = {
    "attribute": lambda b: b.node("act").set_attribute("alpha", 0.0),
    "constant": lambda b: b.value("w").set_constant([4, 3, 2, 1]),
    "optimize": lambda b: b.optimize(),
    "interface": lambda b: b.set_output(b.create_input(shape=["new"]) + 1, name="more"),
    "gap": lambda b: b.create_input(5),
    "cut": lambda b: b.cut("r", "s"),
    "rename": lambda b: b.rename({"x": "z", "z": "x"}),
    "sizes": lambda b: (b.declare_dim("n", max=9), b.fix_dims({"n": 2})),
    "opset": lambda b: b.convert_opset(23),
    "call": lambda b: b.call_model(open_text(MODEL, 17), ["x", "y"], inline=True),
    "function": lambda b: gw.function(lambda v: -v)(b.value("y")),
    "domain": lambda b: op.ml.Binarizer(b.value("y")),
    "notes": lambda b: (
        b.describe_model(doc="a"),
        b.describe_graph(name="b"),
        b.describe_node("act", doc="c"),
    ),
    "marks": lambda b: b.value("k").set_private_attribute("a", 1).after(b.value("s")),
    "quantisation": lambda b: b.set_quantization("r", "w"),
    "default": lambda b: b.set_default("z", np.ones((1, 4), np.float32)),
    "order": lambda b: b.reorder_for_memory({"n": 2}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_an_exception_undoes_any_change(change):
    b, untouched = open_text(MODEL), open_text(MODEL)
    with pytest.raises(Stop), b.transaction():
        CHANGES[change](b)
        raise Stop
    assert saved(b) == saved(untouched)
    for builder in (b, untouched):  # not even a name has been used up
        builder.set_output(op.NonZero(builder.value("r") + 1))
        builder.optimize()
    assert saved(b) == saved(untouched)


def test_an_inner_transaction_fails_alone():
    b = open_text(MODEL)
    with b.transaction():
        b.node("act").set_attribute("alpha", 0.5)
        with pytest.raises(gw.DTypeError), b.transaction():
            b.node("act").set_attribute("alpha", 0.25)
            b.value("x").set_data_type(DataType.DT_DOUBLE)
        assert b.value("x").dtype == np.float32
    assert b.node("act").attribute("alpha") == 0.5


def test_conflicts_are_judged_at_the_end_and_lose_no_declaration():
    b = open_text(MODEL)
    with b.transaction():
        b.value("x").set_data_type(DataType.DT_DOUBLE)
        assert b.value("s").dtype is None
        b.value("z").set_data_type(DataType.DT_DOUBLE)
    assert (b.value("s").dtype, dims(b.value("y"))) == (np.float64, ("n", 4))
    assert b.to_onnx().graph.output == open_text(MODEL).to_onnx().graph.output


def test_a_conflict_that_is_left_names_the_line_of_its_edit():
    b = open_text(MODEL)
    before, words = (
        saved(b),
        r"'sum' cannot take this edit \(retype 'x', at test_transactions.py:\d+\)",
    )
    with pytest.raises(gw.DTypeError, match=words), b.transaction():
        b.value("x").set_data_type(DataType.DT_DOUBLE)
    assert saved(b) == before


def test_views_and_holders_follow_an_undoing():
    b = open_text(MODEL)
    act = b.node("act")
    with pytest.raises(Stop), b.transaction():
        b.replace_node(act, made := op.Tanh(act.inputs[0]))
        raise Stop
    assert act.successors == [b.node("sum")]
    with pytest.raises(gw.GraphError, match="removed"):
        op.Relu(made)


def test_a_failed_cond_leaves_nothing_of_what_its_branches_did():
    b = open_text(MODEL)
    before, x = saved(b), b.value("x")

    def then():
        x.set_private_attribute("seen", 1)
        b.value("k").after(b.value("s"))
        b.value("z").set_shape([3, 4])
        return x

    with pytest.raises(gw.DTypeError):
        gw.cond(x.sum() > 0, then, lambda: x.astype(np.int64))
    b.remove_node(b.nodes[-1])  # the condition, which was built before the call
    assert saved(b) == before


def test_a_rule_that_raises_undoes_the_edits_before_it():
    @gw.rewrite(p.Mul("a", "b"))
    def broken():
        raise Stop

    b = open_text(MODEL)
    before, folded = saved(b), b.value("k")
    with pytest.raises(Stop):
        b.optimize(extra=[broken])
    assert saved(b) == before and folded.constant is None


def test_a_graph_is_not_handed_over_in_a_transaction():
    b = open_text(MODEL)
    with pytest.raises(gw.GraphError, match="transaction"), b.transaction():
        b.build_and_reset()
    assert len(b.nodes) == 6
