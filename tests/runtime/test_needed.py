"""What the outputs do not need is neither run nor fed."""

import numpy as np
import pytest

import graphwright as gw
from graphwright._runtime import needed_part
from testkit.links import broken_links
from testkit.support import open_text

HEADER = '<ir_version: 10, opset_import: ["": 21, "local": 1, "nobody": 1]>\n'
X = {"x": np.float32([1, 2])}
FAR = "far = Constant<value_ints = [99]>()"
FUNCTION = '<domain: "local", opset_import: ["": 21]>'

# Each gives y = -x, beside something that cannot run.
MODELS = {
    "node": f"g (float[n] x) => (float[n] y) {{ {FAR}  bad = Gather(x, far)  y = Neg(x) }}",
    "unknown operator": "g (float[n] x) => (float[n] y) { bad = nobody.Knows(x)  y = Neg(x) }",
    "no kernel": """g (float[n] x) => (float[n] y) {
        b = Cast<to = 16>(x)  bad = Exp(b)  y = Neg(x) }""",
    "input": "g (float[n] x, float[] other) => (float[n] y) { bad = Add(x, other)  y = Neg(x) }",
    "in a branch": f"""g (float[n] x) => (float[n] y) <bool c = {{1}}> {{ y = If(c) <
        then_branch = t () => (a) {{ {FAR}  bad = Gather(x, far)  a = Neg(x) }},
        else_branch = e () => (b) {{ b = Abs(x) }}> }}""",
    "output of an If": f"""g (float[n] x, int64[1] i) => (float[n] y) <bool c = {{1}}> {{
        unread, y = If(c) <
            then_branch = t () => (bad, a) {{ {FAR}  bad = Gather(x, far)  a = Neg(x) }},
            else_branch = e () => (picked, b) {{ picked = Gather(x, i)  b = Abs(x) }}> }}""",
    "outputs of a Loop": f"""g (float[n] x) => (float[n] y) <int64 trips = {{2}}> {{
        unread, y, helper, scanned = Loop(trips, "", x, x, x) <body = b (int64 i, bool c,
            float[] p, float[n] q, float[n] r) => (bool go, p2, q2, r2, s) {{
            go = Identity(c)  {FAR}  p2 = Gather(p, far)  q2 = Identity(r)  r2 = Neg(r)
            s = Gather(q, far) }}> }}""",
    "outputs of a Scan": f"""g (float[n] x) => (float[n] y) {{
        unread, first, y = Scan(x, x) <num_scan_inputs = 1, scan_output_directions = [1, 0],
            body = b (float[] p, float item) => (p2, s, t) {{
            {FAR}  p2 = Gather(p, far)  s = Gather(x, far)  t = Neg(item) }}> }}""",
    "output of a function": f"""g (float[n] x, float[n] other) => (float[n] y) {{
        unread, y = local.Both(x, other) }}
        {FUNCTION} Both (a, b) => (bad, good) {{ {FAR}  bad = Gather(b, far)  good = Neg(a) }}""",
}


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
@pytest.mark.parametrize("kind", MODELS)
def test_what_no_output_needs_does_not_fail(kind):
    b = open_text(HEADER + MODELS[kind])
    before = b.to_onnx()
    assert b.run(X)["y"].tolist() == [-1, -2]
    assert b.runner()(X)["y"].tolist() == [-1, -2]
    assert b.to_onnx() == before


def test_calls_of_one_function_keep_what_each_needs():
    b = open_text(f"""{HEADER} g (float[n] x) => (y, z) {{
        y, unread = local.Both(x)  other, z = local.Both(x) }}
        {FUNCTION} Both (a) => (p, q) {{ p = Neg(a)  q = Add(a, a) }}""")
    assert {k: v.tolist() for k, v in b.run(X).items()} == {"y": [-1, -2], "z": [2, 4]}


TWO = """g (float[n] x, int64[1] i) => (float[n] y, float[1] picked) {
    y = Neg(x)  picked = Gather(x, i) }"""


@pytest.mark.parametrize("providers", [None, ["reference"]])
@pytest.mark.parametrize("more", [{}, {"i": [99]}])
def test_only_the_requested_outputs_count(more, providers):
    assert open_text(TWO).run(X | more, ["y"], providers=providers)["y"].tolist() == [-1, -2]


def test_an_unneeded_feed_is_still_checked_and_a_needed_one_missed():
    with pytest.raises(gw.ShapeError, match="'i'"):
        open_text(TWO).run(X | {"i": [1, 2]}, ["y"])
    with pytest.raises(gw.GraphError, match="missing for i"):
        open_text(TWO).runner(["picked"])(X)


def test_a_size_that_only_another_output_proves_is_free():
    b = open_text("""g (float[n] x) => (z, y) <float[3] w = {1, 2, 3}> {
        z = MatMul(x, w)  r = Neg(x)  y = Shape(r) }""")
    assert b.run(X, ["y"])["y"].tolist() == [2]


def test_an_input_or_a_constant_can_be_asked_for():
    b = open_text("g (float[n] x) => (y) <float w = {3}> { y = Mul(x, w) }")
    assert b.run(X, ["x"])["x"].tolist() == [1, 2]
    assert b.run({}, ["w"])["w"] == 3


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
@pytest.mark.parametrize("kind", MODELS)
def test_the_part_is_a_sound_model(kind):
    assert not list(broken_links(needed_part(open_text(HEADER + MODELS[kind])._model)))


def test_a_scan_whose_directions_a_call_gives_keeps_them():
    b = open_text(f"""{HEADER} g (float[n] x) => (float[n] y) {{ y = local.F<ways = [0, 1]>(x) }}
        {FUNCTION} F <ways> (a) => (b) {{
            unread, b = Scan(a) <num_scan_inputs = 1, scan_output_directions: ints = @ways,
                body = s (float item) => (p, q) {{ p = Abs(item)  q = Neg(item) }}> }}""")
    assert b.run(X)["y"].tolist() == [-2, -1]
