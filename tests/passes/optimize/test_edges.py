"""Rewrites at the edges: signed zeros, numbers that are not finite, rare attributes and types."""

# ruff: noqa: E501  (a case to a line)
import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import judge, parse, session_of

HEADER = '<ir_version: 10, opset_import: ["" : 21, "l" : 1]>\n'
BODY = '<domain: "l", opset_import: ["" : 21]>\n'


def wave(*shape):
    return np.sin(np.arange(np.prod(shape), dtype=np.float32) + 1).reshape(shape)


def optimized(source, feeds):
    """The operators that are left, once the results are seen to be the same."""
    builder = gw.GraphBuilder(source)
    left = builder.optimize().after
    found = judge(builder.to_onnx(), feeds)
    for name, array in judge(source, feeds).items():
        np.testing.assert_allclose(found[name], array, 1e-6, 1e-6, strict=True)
    return left


def long_way(x):
    for _ in range(100):
        x = op.Sin(x)
    return x


def in_a_loop(x):
    return op.Loop(2, True, x * x + 1, x, body=lambda _, go, a, b: (go, b, 1 / a))[1]


@pytest.mark.parametrize(
    ("rest", "stays"),
    [
        *((lambda x, f=f: 1 / f(x), True) for f in (op.Floor, op.Round, op.Erf, long_way)),
        (lambda x: op.Pow(op.Ceil(x), -1.0), True),
        (lambda x: 1 / op.Pow(x, 3.0), True),
        (lambda x: 1 / gw.cond(op.Size(x) > 1, lambda: x, lambda: x * 2), True),
        (lambda x: 1 / op.SequenceAt(op.SplitToSequence(x), np.int64(0)), True),
        (gw.function(lambda x: 1 / x, name="inverse"), True),
        (in_a_loop, True),
        (long_way, False),
        (lambda x: x / op.Sqrt(op.Pow(x, 2.0) * 3 - 1e-5), False),
        (lambda x: x / op.Exp(x), False),
        (lambda x: 1 / (x > 0).astype(np.float32), False),
    ],
)  # fmt: skip
def test_an_added_zero_stays_where_its_sign_shows(rest, stays):
    builder = gw.GraphBuilder(opset=21)
    builder.set_output(rest(builder.create_input(name="x", shape=["n"]) + 0.0))
    optimized(builder.to_onnx(), {"x": np.float32([-0.0, 0.0, 2])})
    assert builder.optimize().rules["remove_added_zero"].count == (not stays)


def test_an_added_zero_stays_in_a_function_whose_caller_may_divide():
    text = "g (float[2] x) => (y) { t = l.F(x) y = Reciprocal(t) }"
    body = "F (x) => (y) { z = Constant<value_float = 0.0>() y = Add(x, z) }"
    assert optimized(parse(HEADER + text + BODY + body), {"x": np.float32([-0.0, 1])})["Add"] == 1


GUARDED = """g (float[1,1,2,2] q, float[1,1,2,2] k, float[1,1,2,2] v, float[2,2] m) => (y) <float z = {0}> {
    p = MatMul(q, k) s = %s w = Softmax(s) n = IsNaN(w) u = Where(n, z, w) y = MatMul(u, v) }"""


@pytest.mark.parametrize("scores", ["Identity(p)", "Add(p, m)"])
@pytest.mark.parametrize("spoilt", "qkvm")
@pytest.mark.parametrize("number", [np.inf, -np.inf, np.nan])
def test_attention_keeps_a_guard_against_nan(scores, spoilt, number):
    feeds = {name: wave(1, 1, 2, 2) for name in "qkv"} | {"m": wave(2, 2)}
    feeds[spoilt][..., 0, :] = number
    assert optimized(parse(GUARDED % scores, 23), feeds)["Attention"] == 1


def test_attention_absorbs_the_guard_that_an_exporter_puts_behind_a_mask():
    source = parse("""g (float[1,1,2,2] x, bool[2,2] seen) => (y) <float z = {0}, float low = {-inf}, float[2,2] w = {1,2,3,4}> {
        q = MatMul(x, w) p = MatMul(q, x) m = Where(seen, z, low) s = Add(p, m)
        a = Softmax(s) n = IsNaN(a) u = Where(n, z, a) y = MatMul(u, x) }""", 23)  # fmt: skip
    left = optimized(source, {"x": wave(1, 1, 2, 2), "seen": np.tri(2, k=-1, dtype=bool)})
    assert left["Attention"] == 1 and "IsNaN" not in left


def test_attention_is_not_fused_over_an_axis_that_is_empty():
    text = "g (float[1,1,0,2] q, float[1,1,2,2] k) => (y) { s = MatMul(q, k) w = Softmax(s) y = MatMul(w, k) }"
    assert "Attention" not in optimized(parse(text, 23), {"q": wave(1, 1, 0, 2), "k": wave(1, 1, 2, 2)})  # fmt: skip


@pytest.mark.parametrize("settings", ["q_num_heads = 4, kv_num_heads = 4", "is_causal = 1, softcap = 2.0"])  # fmt: skip
def test_grouped_heads_keep_the_attributes_true(settings):
    source = parse("""g (float[1,4,3,8] q, float[1,2,3,8] k) => (y) <int64[1] two = {2}, int64[5] e = {1,2,2,3,8}, int64[4] r = {1,4,3,8}> {
        a = Unsqueeze(k, two) b = Expand(a, e) kr = Reshape(b, r) y = Attention<%s>(q, kr, kr) }""" % settings, 23)  # noqa: UP031  # fmt: skip
    assert optimized(source, {"q": wave(1, 4, 3, 8), "k": wave(1, 2, 3, 8)}) == {"Attention": 1}


@pytest.mark.parametrize(("split", "rank"), [("int64 s = {1}", None), ("int64[2] s = {1, 3}", 2)])
def test_keepdims_beside_a_split(split, rank):
    source = parse(f"g (float[4,3] x) => (y) <{split}, int64 i = {{0}}> {{ q = SplitToSequence<keepdims = 0>(x, s) y = SequenceAt(q, i) }}")  # fmt: skip
    assert gw.GraphBuilder(source).value("y").rank == rank
    assert ("Slice" in optimized(source, {"x": wave(4, 3)})) is (rank is not None)


@pytest.mark.parametrize(
    "nodes",
    [
        "n = Cast<to = 17>(x) a = Reshape(n, flat) b = Reshape(a, tall) y = Cast<to = 1>(b)",
        "n = Cast<to = 22>(x) a = Transpose(n) b = Transpose<perm = [0, 1]>(a) y = Cast<to = 1>(b)",
        "n = Cast<to = 22>(x) y = Transpose<perm = [0, 1]>(n) z = Cast<to = 22>(x)",
    ],
)
def test_narrow_types_get_no_operator_that_has_no_kernel_for_them(nodes):
    outputs = "y, z, n" if "z =" in nodes else "y"
    source = parse(f"g (float[1,4] x) => ({outputs}) <int64[1] flat = {{4}}, int64[3] tall = {{1,4,1}}> {{ {nodes} }}")  # fmt: skip
    builder = gw.GraphBuilder(source)
    builder.optimize()
    assert len(session_of(builder.to_onnx()).get_outputs()) == len(session_of(source).get_outputs())


def test_equal_outputs_stay_apart_where_no_identity_can_copy_them():
    text = "g (float[2] x) => (y, z) { y = SequenceConstruct(x) z = SequenceConstruct(x) }"
    assert gw.GraphBuilder(parse(text, 13)).optimize().after == {"SequenceConstruct": 2}


@pytest.mark.parametrize("is_inside", [True, False])
@pytest.mark.parametrize(
    ("size", "rest"),
    [
        ("z = Sub(a, a)", "u = Div(i, z)"),
        ("z = Sub(a, a)", "u = Mod(i, z)"),
        ("z = Sub(a, a)", "u = Slice(i, z, a, z, z)"),
        ("z = Add(a, a)", "u = Squeeze(i, z)"),
        ("z = Add(a, a)", "e = Tile(i, z) u = Add(e, i)"),
    ],
)
@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_a_model_still_loads_whose_other_branch_would_fail(size, rest, is_inside):
    outside, inside = ("", size) if is_inside else (size, "")
    source = parse(f"""g (int64[2] i, bool c) => (y) <int64[1] a = {{3}}> {{ {outside}
        y = If(c) <then_branch = t () => (u) {{ {inside} {rest} }}, else_branch = e () => (v) {{ v = Neg(i) }}> }}""")  # fmt: skip
    assert optimized(source, {"i": np.array([1, 2]), "c": np.array(False)})["If"] == 1


@pytest.mark.parametrize("keepdims", [7, -1])
def test_a_keepdims_that_runtimes_read_differently_is_not_folded(keepdims):
    body = f"s = ReduceSum<keepdims={keepdims}>(c) y = Add(x, s)"
    source = parse(HEADER + f"g (float[3] x) => (y) <float[1,2] c = {{1, 2}}> {{ {body} }}")
    assert "ReduceSum" in optimized(source, {"x": wave(3)})


def test_padding_stays_before_a_window_that_is_larger_than_all():
    body = "t = Pad(x, p) y = AveragePool<kernel_shape=[3], strides=[2]>(t)"
    source = parse(
        HEADER + f"g (float[1,1,1] x) => (y) <int64[6] p = {{0,0,0,0,0,1}}> {{ {body} }}"
    )
    assert "Pad" in optimized(source, {"x": wave(1, 1, 1)})


def test_two_sides_that_are_shifted_differently_are_no_softmax():
    text = """g (float[2,4] x) => (float[2,4] y, float[2,4] z) <int64[1] a = {1}> {
        m = ReduceMax(x, a)  d = Sub(x, m)  e = Exp(d)  f = Exp(x)  s = ReduceSum(f, a)
        y = Div(e, s)  n = Sin(x)  k = ReduceMax(n, a)  c = Sub(n, k)  g = Exp(c)
        t = ReduceSum(g, a)  l = Log(t)  z = Sub(n, l) }"""
    assert not {"Softmax", "LogSoftmax"} & set(optimized(parse(text), {"x": wave(2, 4)}))


def test_a_cache_stays_outside_an_attention_that_may_get_no_new_keys():
    text = """g (float[1,2,2,4] q, float[1,2,s,4] k, float[1,2,p,4] past) => (float[1,2,2,4] y) {
        n = Neg(k)  a = Concat<axis=2>(past, k)  b = Concat<axis=2>(past, n)  y = Attention(q, a, b) }"""
    feeds = {"q": wave(1, 2, 2, 4), "k": wave(1, 2, 0, 4), "past": wave(1, 2, 3, 4)}
    assert optimized(parse(text, 23), feeds)["Concat"] == 2


def test_non_zero_of_a_scalar_is_left_to_the_runtime():
    text = "g () => (int64[a,b] y) <float c = {2}> { y = NonZero(c) }"
    assert optimized(parse(text), {}) == {"NonZero": 1}


@pytest.mark.parametrize(
    "mask",
    [
        "m = Identity(fed)",
        "m = Where(seen, zero, low)",
        "f = Cast<to=1>(seen)  m = Log(f)",
        "f = Where(seen, zero, far)  h = Cast<to=10>(f)  m = Cast<to=1>(h)",
        "n = Shape(seen)  f = ConstantOfShape<value = float[1] {-inf}>(n)  m = Where(seen, zero, f)",
    ],
)
def test_attention_over_a_row_that_is_masked_whole_is_still_nan(mask):
    source = parse(f"""g (float[1,1,n,2] q, bool[n,n] seen, float[n,n] fed) => (y) <float zero = {{0}}, float low = {{-inf}}, float far = {{-1e9}}> {{
        {mask}  k = Transpose<perm=[0,1,3,2]>(q)  p = MatMul(q, k)  s = Add(p, m)  w = Softmax(s)  y = MatMul(w, q) }}""", 23)  # fmt: skip
    seen = np.tri(3, k=-1, dtype=bool)
    feeds = {"q": wave(1, 1, 3, 2), "seen": seen, "fed": np.where(seen, 0, -np.inf).astype("f")}
    assert np.isnan(judge(source, feeds)["y"][0, 0, :, 0]).tolist() == [True, False, False]
    assert optimized(source, feeds)["Attention"] == 1


@pytest.mark.parametrize(
    "nodes",
    [
        "e = Exp(x)  s = ReduceSum<keepdims=2>(e, one)  y = Div(e, s)",
        "u = Unsqueeze(x, one)  y = Reshape<allowzero=-1>(u, copied)",
        "s = ReduceSum<noop_with_empty_axes=-1>(copied)  f = Cast<to=1>(s)  y = Add(x, f)",
    ],
)
def test_a_node_stays_whose_flag_is_neither_0_nor_1(nodes):
    text = f"g (float[n,n] x) => (y) <int64[1] one = {{1}}, int64[4] copied = {{0,0,0,1}}> {{ {nodes} }}"
    assert optimized(parse(text), {"x": wave(3, 3)}).total() == len(parse(text).graph.node)


def test_heads_of_doubles_are_not_grouped():
    source = parse("""g (double[1,2,2,2] q, double[1,1,2,2] k) => (y) <int64[1] two = {2}, int64[5] e = {1,1,2,2,2}, int64[4] r = {1,2,2,2}> {
        a = Unsqueeze(k, two) b = Expand(a, e) kr = Reshape(b, r) y = Attention<q_num_heads=2, kv_num_heads=2>(q, kr, kr) }""", 24)  # fmt: skip
    feeds = {"q": wave(1, 2, 2, 2).astype("d"), "k": wave(1, 1, 2, 2).astype("d")}
    assert "Expand" in optimized(source, feeds)


@pytest.mark.parametrize(
    "node", ["r = Reshape<allowzero=3>(x, zeros)", "r = ReduceSum<noop_with_empty_axes=-1>(x)"]
)
def test_no_size_is_folded_that_rests_on_such_a_flag(node):
    text = f"g (float[2,3] x) => (y) <int64[2] zeros = {{0,0}}> {{ {node}  y = Size(r) }}"
    assert "Size" in optimized(parse(text), {"x": wave(2, 3)})


def test_heads_are_not_packed_beside_a_mask_of_integers():
    source = parse("""g (float[n,3,2,2] x, int64[3,3] m) => (y) { q = Transpose<perm=[0,2,1,3]>(x)
        a = Attention(q, q, q, m)  y = Transpose<perm=[0,2,1,3]>(a) }""", 24)  # fmt: skip
    feeds = {"x": wave(0, 3, 2, 2), "m": np.eye(3, dtype=np.int64)}
    assert optimized(source, feeds)["Transpose"] == 2


def test_nor_one_that_rests_on_such_a_ceil_mode():
    text = "g (float[1,1,5] x) => (y) { p = MaxPool<kernel_shape=[2], strides=[2], ceil_mode=2>(x)  y = Size(p) }"
    assert "Size" in optimized(parse(text), {"x": wave(1, 1, 5)})


@pytest.mark.parametrize("dtype", ["int64", "float"])
@pytest.mark.parametrize(("start", "limit"), [("", "[1]"), ("[1]", "")])
@pytest.mark.parametrize(("count", "left"), [(3, {}), (1000, {"Range": 1})])
def test_a_range_still_loads_once_its_vectors_of_one_are_constants(
    dtype, start, limit, count, left
):
    constants = f"{dtype}{start} a = {{0}}, {dtype}{limit} n = {{-{count}}}, {dtype} d = {{1}}"
    assert (
        optimized(parse(f"g () => (y) <{constants}> {{ b = Neg(n)  y = Range(a, b, d) }}"), {})
        == left
    )
