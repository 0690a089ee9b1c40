"""A match means that a difference would have been seen; and equal models are not told apart."""

import re

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op, pattern as p
from testkit.support import judge, parse

HEADER = '<ir_version: 10, opset_import: ["": 21, "local": 1, "ai.onnx.ml": 3]>\n'
FUNCTION = '<domain: "local", opset_import: ["": 21]>'


def models(text, *fillings):
    """The text with each filling in the place of its `@`."""
    return [parse(HEADER + text.replace("@", filling)) for filling in fillings]


def of_x(constants, body="@", x="float[4,8] x"):
    return f"g ({x}) => (y) {f'<{constants}>' * bool(constants)} {{ {body} }}"


def branching(condition):
    return of_x(
        "float far = {1e30}, float zero = {0}, int64 one = {1}",
        f"""{condition}  y = If(c) <then_branch = t () => (a) {{ @ }},
            else_branch = e () => (b) {{ b = Neg(x) }}>""",
        "float[n,8] x",
    )


NEVER = "m = ReduceMax<keepdims=0>(x)  s = Sin(m)  c = Greater(s, far)"
NOTHING = "t = Tanh(x)  c = Greater(t, k)  kept = Compress(x, c)  y = @(kept)"
MASKED = "float[2,6] x, {} attention_mask"
CAST = "m = Cast<to=1>(attention_mask)"
NOISE = "n = RandomNormalLike(x)"

# The text, and two fillings that give other results on some feeds.
DIFFERENT = {
    "noise against none": (of_x(""), f"{NOISE}  y = Add(x, n)", "y = Identity(x)"),
    "scale of the noise": (
        of_x("", "n = RandomNormalLike<scale=@>(x)  y = Add(x, n)"),
        *("1.0", "1.1"),
    ),
    "kind of noise": (of_x("", "n = @(x)  y = Add(x, n)"), "RandomNormalLike", "RandomUniformLike"),
    "two draws merged": (
        of_x("", f"{NOISE}  @  y = Sub(n, m)"),
        *("m = RandomNormalLike(x)", "m = Identity(n)"),
    ),
    "two calls that draw": (
        of_x("", "n = local.Draw(x)  @  y = Sub(n, m)")
        + f"{FUNCTION} Draw (a) => (r) {{ r = RandomNormalLike(a) }}",
        *("m = local.Draw(x)", "m = Identity(n)"),
    ),
    "ratio of a dropout": (
        of_x("float r = {@}, bool on = {1}", "y = Dropout(x, r, on)"),
        *("0.2", "0.5"),
    ),
    "beside a large element": (
        """g (float[4] x) => (y) <float[4] m = {0, -1e9, -1e9, 0}, float k = {1e7}> {
            t = @  s = Softmax(t)  b = Mul(s, k)  y = Sin(b) }""",
        *("Add(x, m)", "Sub(m, x)"),
    ),
    "an epsilon before chaos": (
        of_x("float e = {@}, float k = {1e6}", "s = Add(x, e)  b = Mul(s, k)  y = Sin(b)"),
        *("1e-7", "1e-6"),
    ),
    "behind a NaN": (of_x("", "l = Log(x)  y = @(l)"), "ReduceSum", "ReduceMean"),
    "behind a NaN above 1": (of_x("", "l = Acosh(x)  y = @(l)"), "ReduceSum", "ReduceMean"),
    "far below atol": (of_x("float k = {@}", "s = Sin(x)  y = Mul(s, k)"), "1e-7", "2e-7"),
    "saturated": (of_x("float k = {@}", "s = Mul(x, k)  y = Tanh(s)"), "1e6", "2e6"),
    "constant": (of_x("float k = {@}", "s = Abs(x)  y = Greater(s, k)"), "300", "900"),
    "empty": (
        of_x("float k = {@}", "s = Abs(x)  c = Greater(s, k)  y = NonZero(c)"),
        *("300", "900"),
    ),
    "a bound far out": (
        of_x("float k = {200}", "s = Neg(x)  @"),
        *("y = Identity(s)", "y = Min(s, k)"),
    ),
    "a tie": (of_x("float k = {0.25}", "y = @(x, k)"), "Greater", "GreaterOrEqual"),
    "an epsilon at zero": (
        of_x("float e = {1e-20}", "a = Abs(x)  @  y = Div(x, d)"),
        *("d = Add(a, e)", "d = Identity(a)"),
    ),
    **{
        f"a mask of {kind}": (
            of_x("", x=MASKED.format(f"{kind}[2,6]")),
            *(f"{CAST}  y = Mul(x, m)", "y = Identity(x)"),
        )
        for kind in ("int64", "bool", "float")
    },
    "a mask without the name": (
        of_x("", x="float[6] x, int64[6] keep"),
        *("b = Cast<to=9>(keep)  m = Cast<to=1>(b)  y = Mul(x, m)", "y = Identity(x)"),
    ),
    "padding on the left": (
        of_x("int64 axis = {0}", x="int64[6] mask"),
        *(
            "c = CumSum(mask, axis)  y = Mul(c, mask)",
            "o = Constant<value_ints=[1,2,3,4,5,6]>()  y = Mul(o, mask)",
        ),
    ),
    "lengths": (
        of_x("", x="float[5,2] x, int64[2] n"),
        *(
            "y = ReverseSequence(x, n)",
            "f = Constant<value_ints=[5,5]>()  y = ReverseSequence(x, f)",
        ),
    ),
    "three flags": (
        of_x(
            "",
            "ab = And(a, b)  all = And(ab, c)  n = Neg(x)  @",
            "float[4] x, bool a, bool b, bool c",
        ),
        *("y = Where(all, n, x)", "y = Identity(x)"),
    ),
    "a mode": (
        of_x(
            "int64 k = {7}",
            "c = Equal(mode, k)  o = @(x)  y = Where(c, o, x)",
            "float[4] x, int64 mode",
        ),
        *("Neg", "Abs"),
    ),
    "bytes": (
        of_x("", x="uint8[16] x"),
        *("y = Cast<to=1>(x)", "s = Cast<to=3>(x)  y = Cast<to=1>(s)"),
    ),
    "negative integers": (of_x("", x="int32[16] x"), "y = Abs(x)", "y = Identity(x)"),
    "a label": (
        of_x(
            "",
            'y = ai.onnx.ml.LabelEncoder<keys_strings=["cat"], values_int64s=[@]>(x)',
            "string[1] x",
        ),
        *("1", "2"),
    ),
    "a default": (
        of_x("float[1] k = {2}, float two = {2}", "y = Mul(x, @)", "float[4] x, float[1] k"),
        *("k", "two"),
    ),
    "a default of zero": (
        of_x("float[1] k = {0}", x="float[4] x, float[1] k"),
        *("y = Add(x, k)", "y = Identity(x)"),
    ),
    "a default end": (
        of_x("int64[1] a = {0}, int64[1] end = {4}", x="float[4] x, int64[1] end"),
        *("y = Slice(x, a, end)", "y = Identity(x)"),
    ),
    "a default shape": (
        of_x(
            "int64[2] s = {2, 3}, int64[2] t = {2, 3}",
            "y = Reshape(x, @)",
            "float[6] x, int64[2] s",
        ),
        *("s", "t"),
    ),
    "an optional left out": (
        of_x("", "@  y = Not(h)", "optional(float[2]) x"),
        *("h = OptionalHasElement(x)", "h = Constant<value = bool {1}>()"),
    ),
    "a branch for large feeds": (
        branching("m = ReduceMin<keepdims=0>(x)  c = Greater(m, zero)"),
        *("a = Sin(x)", "a = Cos(x)"),
    ),
    "a branch for one row": (
        branching("s = Shape<end=1>(x)  c = Equal(s, one)"),
        *("a = Sin(x)", "a = Cos(x)"),
    ),
    "a long sequence": (
        of_x("int64[1] a = {0}, int64[1] end = {512}", x="float[n] x"),
        *("y = Identity(x)", "y = Slice(x, a, end)"),
    ),
}


@pytest.mark.parametrize("kind", DIFFERENT)
def test_a_difference_is_seen(kind):
    text, *fillings = DIFFERENT[kind]
    first, second = models(text, *fillings)
    verdict = gw.compare(first, second)
    assert not verdict.matches and not verdict.untold, verdict
    assert verdict.value and verdict.errors["y"].max_abs > 0
    assert gw.compare(first, second, feeds=verdict.feeds).value == verdict.value


# The same, with what the verdict says.
UNTOLD = {
    "NaN": (
        of_x("", "e = Exp(x)  n = Neg(e)  m = Sub(n, one)  l = Sqrt(m)  y = @(l)").replace(
            "(y) ", "(y) <float one = {1}>"
        ),
        *("Sin", "Cos", "'y' is NaN or infinite on all the feeds"),
    ),
    "empty": (of_x("float k = {2}", NOTHING, "float[4] x"), "Sin", "Cos", "'y' is empty"),
    "constant": (
        of_x("float k = {2}", "s = @(x)  y = Greater(s, k)"),
        *("Sin", "Cos", "'y' is the same on all the feeds, but 's' differs"),
    ),
    "a label that stays": (
        of_x("float k = {@}", "s = Mul(x, k)  y = ArgMax(s)"),
        *("1", "2", "'y' takes few values, but 's' differs"),
    ),
    "a branch": (
        branching(NEVER),
        *("a = Sin(x)", "a = Cos(x)", "no feed takes the then branch .* when it is forced"),
    ),
    "a branch in a loop in a function": (
        of_x("", "y = local.F(x)")
        + f"""{FUNCTION} F (x) => (y) {{ far = Constant<value_float=2.0>()
            trips = Constant<value_int=2>()  y = Loop(trips, "", x) <body = l (int64 i, bool go,
            float[4,8] v) => (bool on, w) {{ on = Identity(go)  {NEVER}
                w = If(c) <then_branch = t () => (a) {{ a = @(v) }},
                    else_branch = e () => (b) {{ b = Neg(v) }}> }}> }}""",
        *("Sin", "Cos", "no feed takes the then branch"),
    ),
    "what only a branch reads": (
        branching(f"h = @(x)  {NEVER}").replace("{ @ }", "{ a = Neg(h) }"),
        *("Sin", "Cos", "no feed takes the then branch"),
    ),
    "a side of a Where": (
        of_x("float k = {2}", "s = Sin(x)  c = Greater(s, k)  o = @(x)  y = Where(c, o, x)"),
        *("Neg", "Abs", "no feed takes the then branch of the Where"),
    ),
    "a loop without a trip": (
        of_x(
            "float far = {2}",
            f"""{NEVER}  y = Loop("", c, x) <body = l (int64 i, bool go, float[4,8] v) =>
                (bool on, w) {{ on = Not(go)  w = @(v) }}>""",
        ),
        *("Sin", "Cos", "no feed takes the body of the Loop"),
    ),
    "a row out of reach": (
        of_x(
            "float[3] w = {1, 2, @}, int64 two = {2}",
            "i = Mod(x, two)  y = Gather(w, i)",
            "int64[8] x",
        ),
        *("3", "4", r"the constant 'w' differs at \[2\]"),
    ),
    "a step that is all noise": (
        of_x("float k = {1e6}, float three = {3}, float third = {0.33333334}"),
        "a = Div(x, three)  b = Mul(a, k)  y = Sin(b)",
        "c = Mul(x, third)  d = Mul(c, k)  y = Sin(d)",
        "rounding alone moves 'y'",
    ),
}


@pytest.mark.parametrize("kind", UNTOLD)
def test_the_verdict_says_what_cannot_be_told(kind):
    text, *fillings, words = UNTOLD[kind]
    verdict = gw.compare(*models(text, *fillings))
    assert not verdict.matches and verdict.untold
    assert re.search(f"cannot be told: .*{words}", str(verdict)), verdict


@pytest.mark.parametrize("kind", UNTOLD)
def test_a_model_matches_itself_whatever_it_hides(kind):
    text, filling, *_ = UNTOLD[kind]
    verdict = gw.compare(*models(text, filling, filling))
    assert verdict.matches and not verdict.remark


TWICE = ("h = Add(x, x)", "two = Constant<value_float=2.0>()  h = Mul(x, two)")
EQUAL = {
    "a draw of a known shape": (
        of_x("", "@  y = Add(x, n)"),
        *(NOISE, "n = RandomNormal<shape=[4,8]>()"),
    ),
    "a draw that is inlined": (
        of_x("", "@  y = Sub(n, m)") + f"{FUNCTION} Draw (a) => (r) {{ r = RandomNormalLike(a) }}",
        *("n = local.Draw(x)  m = local.Draw(x)", f"{NOISE}  m = RandomNormalLike(x)"),
    ),
    "in a branch never taken": (branching(NEVER).replace("@", "@  a = Sin(h)"), *TWICE),
    "before a branch never taken": (
        branching(f"@  {NEVER}").replace("{ @ }", "{ a = Sin(h) }"),
        *TWICE,
    ),
    "before a constant output": (of_x("float k = {2}", "@  s = Sin(h)  y = Greater(s, k)"), *TWICE),
    "before a label": (of_x("", "@  y = ArgMax(h)"), *TWICE),
    "sizes alone": (of_x(""), "y = Shape(x)", "y = Constant<value_ints=[4,8]>()"),
    "small results": (
        of_x("float k = {1e-9}, float three = {3}, float third = {0.33333334}", "@  y = Mul(t, k)"),
        *("t = Div(x, three)", "t = Mul(x, third)"),
    ),
    "cancellation": (
        of_x("float k = {0.1}, float[8] w = {1, -1, 1, -1, 1, -1, 1, -1}"),
        *("a = Mul(x, k)  y = MatMul(a, w)", "a = MatMul(x, w)  y = Mul(a, k)"),
    ),
    "a softmax that overflows": (
        of_x("int64[1] last = {-1}"),
        *("e = Exp(x)  s = ReduceSum(e, last)  y = Div(e, s)", "y = Softmax(x)"),
    ),
    "a mask's stand-in for infinity": (
        of_x("float[8] m = {0, 0, 0, 0, 0, 0, 0, @}", "s = Sin(x)  t = Add(s, m)  y = Softmax(t)"),
        *("-1e9", "-1e30"),
    ),
    "constants that make up for each other": (
        of_x("float k = {@}", "a = Mul(x, k)  y = Div(a, k)"),
        *("2", "4"),
    ),
    "a shape spelt otherwise": (of_x("int64[2] s = {@}", "y = Reshape(x, s)"), "2, 16", "2, -1"),
    "a default that both read": (
        of_x("int64[2] s = {16, 2}", "@  y = Reshape(h, s)", "float[4,8] x, int64[2] s"),
        *TWICE,
    ),
    "dead nodes": (
        of_x("int64 far = {99}", "@  y = Neg(x)", "float[4,8] x, float[] unread"),
        *("bad = Gather(x, far)", "bad = Add(x, unread)"),
    ),
}


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
@pytest.mark.parametrize("kind", EQUAL)
def test_equal_models_match(kind):
    text, *fillings = EQUAL[kind]
    verdict = gw.compare(*models(text, *fillings))
    assert verdict.matches, verdict
    assert not verdict.remark or "draw" in kind


def test_an_overflow_of_the_second_alone_is_a_difference():
    text, naive, stable = EQUAL["a softmax that overflows"]
    verdict = gw.compare(*models(text, stable, naive))
    assert not verdict.matches and verdict.value == "y"


def test_float16_is_not_held_to_numbers_beyond_its_range():
    source = gw.trace(lambda x: x * x + 1, {"x": (np.float32, ["n"])})
    half = gw.trace(lambda x: (x * x + 1).astype("f2").astype("f4"), {"x": (np.float32, ["n"])})
    verdict = gw.compare(source, half, rtol=1e-2)
    assert verdict.matches and "second model alone gives NaN or infinity" in verdict.remark


def embedding(rows, altered=None):
    table = np.random.default_rng(0).standard_normal((2, rows, 4)).astype(np.float32)
    if altered:
        table[altered] *= 2
    b = gw.GraphBuilder()
    ids = b.create_input(name="ids", data_type=np.int64, shape=["batch", "seq"])
    words, places = (b.create_const(t, name=n) for t, n in zip(table, "wp", strict=True))
    b.set_output(op.Gather(words, ids) + places[: ids.shape[1]], name="y")
    return b


@pytest.mark.parametrize("altered", [(0, 777), (1, 700)], ids=["word", "position"])
def test_feeds_are_aimed_at_the_row_that_differs(altered):
    first, second = embedding(1000), embedding(1000, altered)
    verdict = gw.compare(first, second)
    assert not verdict.matches and not verdict.untold
    one, other = (judge(b.to_onnx(), verdict.feeds)["y"] for b in (first, second))
    assert not np.allclose(one, other)


def test_a_tight_tolerance_is_not_waived_as_rounding():
    text = of_x("float three = {3}, float third = {0.33333334}")
    pair = models(text, "y = Div(x, three)", "y = Mul(x, third)")
    assert gw.compare(*pair)
    assert not gw.compare(*pair, rtol=0, atol=0)


def test_a_loose_atol_is_taken_at_its_word():
    text, *fillings = DIFFERENT["far below atol"]
    assert gw.compare(*models(text, *fillings), atol=1e-3, feeds={"x": np.ones((4, 8), "f")})


def test_given_feeds_are_the_question():
    pair = models(branching(NEVER), "a = Sin(x)", "a = Cos(x)")
    verdict = gw.compare(*pair, feeds={"x": np.ones((1, 8), "f")})
    assert verdict.matches and "no feed takes the then branch" in verdict.remark
    assert verdict.variations == 0
    pair = models(of_x("", "y = @(x)"), "Log", "Sqrt")
    assert gw.compare(*pair, feeds={"x": -np.ones((4, 8), "f")}).untold


def test_an_input_that_neither_needs_may_be_missing():
    (first,) = models(of_x("", "dead = Abs(z)  y = Neg(x)", "float[2] x, float[2] z"), "")
    (second,) = models(of_x("", "y = Neg(x)", "float[2] x"), "")
    assert gw.compare(first, second) and gw.compare(second, first)


def test_a_size_that_the_first_refuses_is_passed_over():
    text = of_x("int64[2] s = {-1, 2}", "@  y = Reshape(h, s)", "float[n] x")
    verdict = gw.compare(*models(text, *TWICE))
    assert verdict.matches and "refuses some of the sizes" in verdict.remark


def test_protos_paths_and_graphs_are_taken(tmp_path):
    sine, cosine = models(of_x("", "y = @(x)"), "Sin", "Cos")
    onnx.save(sine, path := tmp_path / "sine.onnx")
    assert gw.compare(path, sine) and gw.compare(str(path), gw.load(path).build_and_reset())
    assert not gw.compare(path, cosine)
    with pytest.raises(TypeError, match="builders, ModelProtos or paths"):
        gw.compare(sine, sine.graph)


@gw.rewrite(p.Sin("x"))
def sine_for_cosine(x):
    return op.Cos(x)


def test_a_wrong_rule_is_named_in_a_branch_never_taken():
    text = branching(NEVER.replace("Sin", "Tanh"))
    builder = gw.GraphBuilder(*models(text, "a = Sin(x)"))
    with pytest.raises(gw.GraphError, match=r"when it is forced.* sine_for_cosine"):
        builder.optimize(extra=[sine_for_cosine], verify=True)


def test_optimising_warns_of_what_it_cannot_tell():
    builder = gw.GraphBuilder(*models(UNTOLD["empty"][0], "Sin"))
    with pytest.warns(gw.GraphWarning, match="'y' is empty"):
        report = builder.optimize([sine_for_cosine], verify=True)
    assert "cannot be told" in report.verification
