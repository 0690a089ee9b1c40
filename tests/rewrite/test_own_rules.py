"""A user's rules have a builder, a wildcard and a file on the command line."""

import subprocess
import sys

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import pattern as p
from testkit.rewriting import assert_rewrites, operators
from testkit.support import judge, open_text, parse

SQUARE = "g (float[N] x) => (float[N] y) { y = Mul(x, x) }"
IN_A_BRANCH = """g (float[N] x, bool c) => (float[N] y) { y = If(c) <
    then_branch = t () => (float[N] u) { u = Mul(x, x) },
    else_branch = e () => (float[N] v) { v = Neg(x) }> }"""
square = gw.define_operator("Square", domain="tests.rules", inputs=["x"], body=lambda x: x**2)


@gw.rewrite(p.Mul("x", "x"))
def by_name(x):
    b = x.get_owner_builder()
    return b.value(b.make_node("Pow", [x, b.create_const_float(2)])[0])


@gw.rewrite(p.Mul("x", "x"))
def by_own_operator(x):
    return square(x)


@pytest.mark.parametrize("rule", [by_name, by_own_operator])
def test_a_rule_builds_with_a_builder_in_the_graph_of_its_match(rule):
    assert_rewrites(rule, SQUARE, ["Pow" if rule is by_name else "Square"])
    assert_rewrites(rule, IN_A_BRANCH, ["If"])


def test_a_rule_declares_the_type_of_an_unknown_operator():
    @gw.rewrite(p.Mul("x", "x"))
    def to_kernel(x):
        b = x.get_owner_builder()
        (name,) = b.make_node("Fast", [x], domain="vendor")
        return b.value(name).set_data_type(gw.DataType.DT_FLOAT)

    b = open_text('<ir_version: 10, opset_import: ["" : 21, "vendor" : 1]>' + SQUARE)
    assert b.optimize([to_kernel, "remove_dead"]).after == {"vendor.Fast": 1}
    assert b.node("y").inputs == b.inputs


def test_a_rule_that_declines_imports_nothing():
    @gw.rewrite(p.Mul("x", "x"))
    def undecided(x):
        square(x)

    b = open_text(SQUARE)
    b.optimize([undecided])
    assert b.to_onnx() == open_text(SQUARE).to_onnx()


@pytest.mark.parametrize(
    "edit",
    [
        lambda b, root: root.set_input(1, 2),
        lambda b, root: b.remove_node(root),
        lambda b, root: b.create_input(),
        lambda b, root: b.optimize(),
    ],
)
def test_a_rule_does_not_edit(edit):
    @gw.rewrite(p.Mul("x", "x"))
    def meddling(x, root):
        edit(x.get_owner_builder(), root)

    with pytest.raises(RuntimeError, match="rule"):
        open_text(SQUARE).optimize([meddling])


@gw.rewrite(p.any_node(p.Neg("x")))
def even(x, root):
    return root.copy_with([x])[0] if root.op_type in ("Abs", "Cos") else None


@gw.rewrite(p.Abs(p.any_node().named("inner")))
def never_negative(inner):
    return inner.output if inner.op_type in ("Exp", "Relu") else None


def test_a_wildcard_stands_for_any_operator():
    text = "g (float[N] x) => (float[N] y) {{ a = {}(x) y = {}(a) }}".format
    assert_rewrites(even, text("Neg", "Cos"), ["Cos"])
    assert_rewrites(never_negative, text("Exp", "Abs"), ["Exp"])
    b = open_text(text("Neg", "Sin"))
    assert b.optimize([even]).edits == 0
    assert "returned None" in b.why_not(even, b.node("y"))
    assert "must read a Neg" in b.why_not(even, "a")


RULES = """
import graphwright as gw
from graphwright import pattern as p

@gw.rewrite(p.Mul("x", "x"))
def to_power(x):
    return {}

@gw.rewrite(p.Mul("x", "x"), default=False)
def to_root(x):
    return gw.op.Sqrt(x**4)
"""


def optimize(folder, source, *options):
    onnx.save(parse(SQUARE), folder / "m.onnx")
    (folder / "rules.py").write_text(source, encoding="utf-8")
    command = ["optimize", "m.onnx", "-o", "out.onnx", "--rules", "rules.py", *options]
    return subprocess.run(
        [sys.executable, "-m", "graphwright", *command], cwd=folder, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--verify"], ["Pow"]),
        (["--exclude", "to_power"], ["Mul"]),
        (["--only", "to_root"], ["Pow", "Sqrt"]),
    ],
)
def test_rules_come_from_a_file(options, expected, tmp_path):
    done = optimize(tmp_path, RULES.format("x**2"), *options)
    assert done.returncode == 0, done.stderr
    model = onnx.load(tmp_path / "out.onnx")
    assert operators(model) == expected
    assert judge(model, {"x": np.float32([3])})["y"].tolist() == [9]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (RULES.format("x.square()"), "rules.py:7: AttributeError"),
        ("1 / 0", "rules.py:1: Zero"),
        ("", "has no rules"),
    ],
)
def test_a_faulty_file_is_named_with_its_line(source, words, tmp_path):
    done = optimize(tmp_path, source)
    assert done.returncode == 1 and words in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "out.onnx").exists()
