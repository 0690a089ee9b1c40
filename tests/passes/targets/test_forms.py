import numpy as np
import pytest

import graphwright as gw
from graphwright._passes.targets.forms import form_of
from testkit.rewriting import operators
from testkit.support import open_text
from tools.conditions import Finding, rules_for


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            """(float[n,2,5,5] x, float[4,2,3,1] w) => (y) {
            y = Conv<pads=[1,0,1,0], strides=[2,2], auto_pad="">(x, w) }""",
            {
                "version": "11",
                "X.sizes": "symbolic",
                "X.rank": "4",
                "X.batch": "more",
                "W.source": "variable",
                "B.type": "absent",
                "Y.type": "float32",
                "pads": "symmetric",
                "pads.least": "0",
                "strides": "2",
                "auto_pad": "empty",
                "group": "absent",
            },
        ),
        (
            """(float[2,5,6] x) => (y) <int64[2,1,1] i = {0,-3}> {
            y = GatherElements<axis=-2>(x, i) }""",
            {
                "axis": "second",
                "axis.sign": "negative",
                "indices.source": "constant",
                "indices.least": "negative",
                "indices.differs": "late",
            },
        ),
        (
            "(float[1,3] x) => (y) <float[0,1] c = {}> { d = Neg(c)  y = Add(x, d) }",
            {"B.source": "folded", "B.from": "Neg", "B.sizes": "empty", "B.shape": "ones wider"},
        ),
        (
            '(float[3,3] x) => (y) { y = Einsum<equation="ii">(x) }',
            {"equation": "implicit diagonal"},
        ),
        ("(float[3] x) => (y) { y = LeakyRelu<alpha=0.01>(x) }", {"alpha": "default"}),
        ("(float[3] x, float z) => (y) { y = Sum(x, x, z, z) }", {"data_02.rank": "0"}),
    ],
)
def test_the_form_of_a_node(text, expected):
    assert form_of(open_text(f"g {text}").nodes[-1]._node).items() >= expected.items()


def limited(never):
    return {"opset": 21, "operators": {"Neg": {"never": never}, "Mul": True}}


@pytest.mark.parametrize(
    ("never", "left"),
    [
        ([{"X.rank": ["2"]}], ["Mul", "Neg"]),
        ([{"X": {"rank": {"not": ["2"]}}}], ["Neg", "Mul"]),  # as TOML reads X.rank.not
        ([{"X.rank": ["2"], "X.sizes": ["symbolic"]}], ["Neg", "Neg"]),
        ([{"X.rank": ["2"]}, {"X.sizes": ["symbolic"]}], ["Mul", "Mul"]),
        ([{"X.from": ["input"]}], ["Mul", "Mul"]),
        ([{"X": {"not": ["1"]}}], ["Neg", "Neg"]),  # an input's elements are not known
    ],
)
def test_a_form_that_fails_is_written_out(never, left):
    b = open_text("g (float[2,2] x, float[n] z) => (y, w) { y = Neg(x)  w = Neg(z) }")
    b.lower(target=limited(never))
    assert operators(b.to_onnx()) == left


def test_a_refusal_names_the_form():
    b = open_text("g (float[2,2] x) => (y) { y = Det(x) }")
    target = {"name": "npu", "opset": 21, "operators": {"Det": {"never": [{"X.rank": ["2"]}]}}}
    assert b.check(target) == ["  Det: npu fails on it where X.rank is 2.", "    at 'y'"]
    with pytest.raises(gw.LoweringError, match=r"where X\.rank is 2"):
        b.lower(target=target)


@pytest.mark.parametrize(
    ("never", "message"),
    [
        ({"X.rank": ["2"]}, "a list of tables"),
        (["X.rank"], "holds tables"),
        ([{"X.size": ["2"]}], "no feature 'X.size'"),
        ([{"A.rank": ["2"]}], "no feature 'A.rank'"),
        ([{"X.rank": [2]}], "a list of names"),
    ],
)
def test_a_mistaken_form(never, message):
    with pytest.raises(gw.GraphError, match=message):
        gw.GraphBuilder().check(limited(never))


def test_a_form_counts_also_where_only_a_declared_size_shows_it():
    b = open_text("g (int32 n) => (float[1] y) { y = HannWindow<periodic=1>(n) }")
    never = [{"output.sizes": ["single"]}, {"periodic": ["0"]}]
    with pytest.raises(gw.LoweringError, match="sizes is single"):
        b.lower(target={"opset": 21, "operators": {"HannWindow": {"never": never}}})


def test_a_type_that_cannot_be_fed_is_refused():
    b = open_text("g (double[2] x) => (y) { y = Cast<to=1>(x) }")
    assert not b.check({"opset": 21, "interface": ["float", "double", "seq"]})
    with pytest.raises(gw.LoweringError, match="'x' is float64, which the target cannot take in"):
        b.lower(target={"opset": 21, "interface": ["float32"]})


@pytest.mark.parametrize(
    ("mul", "opset"), [({"until": 13}, 13), ({"never": [{"version": ["14"]}]}, 13), (True, 18)]
)
def test_the_opset_suits_what_is_written_out(mul, opset):
    b = open_text("g (float[2] x) => (y) { y = Neg(x) }", 18)
    b.lower(target={"opset": 21, "operators": {"Mul": mul}})
    assert b.opsets[""] == opset and b.run({"x": np.float32([1, -2])})["y"].tolist() == [-1, 2]


def test_the_cause_of_failures_is_found():
    forms = [
        {"X.rank": rank, "mode": mode, "X.type": dtype}
        for rank in "1234"
        for mode in ("a", "b")
        for dtype in ("int8", "int16", "int32")
    ]
    findings = [Finding(f, "wrong" * ((f["X.rank"], f["mode"]) == ("3", "b"))) for f in forms]
    (rule,), unexplained = rules_for(findings, 0.5)
    assert {c.feature: {*c.values} for c in rule} == {"X.rank": {"3"}, "mode": {"b"}}
    assert not unexplained
    needed = Finding({"X.rank": "3", "mode": "b", "X.type": "int8"}, "", True)
    rules, _ = rules_for([*findings, needed], 0.5)
    assert rules and not any(all(c.holds(needed.form) for c in rule) for rule in rules)
