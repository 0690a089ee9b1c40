"""Each result is checked by onnx, and judged with real rounding on a feed it was not tuned on."""

from collections import Counter

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from graphwright._passes.precision.job import Job
from graphwright._runtime.trials import TrialRunner
from testkit.invariants import violations
from testkit.really_rounded import error_of, run_rounded
from testkit.support import judge, open_text, session_of


def normal(*shape, seed=0, scale=1.0):
    return (scale * np.random.default_rng(seed).standard_normal(shape)).astype(np.float32)


def feed(seed, scale=1.0):
    return {"x": normal(5, 16, seed=seed, scale=scale)}


def weight(seed, scale=0.25):
    return normal(16, 16, seed=100 + seed, scale=scale)


def built(compute, opset=21, **others):
    b = gw.GraphBuilder(opset=opset)
    x = b.create_input(name="x", shape=["n", 16])
    inputs = [b.create_input(name=k, shape=s, data_type=t) for k, (s, t) in others.items()]
    b.set_output(compute(x, *inputs), name="y")
    return b


def convert(b, tuning=None, judging=None, to="float16", within=0.005, **options):
    source, tuning, judging = b.to_onnx(), tuning or feed(0), judging or feed(1)
    report = b.convert_precision(to, feeds=[tuning], **options)
    result = b.to_onnx()
    onnx.checker.check_model(result, full_check=True)
    assert not violations(b._model)
    if to == "float16":
        session_of(result)
    expected, found = judge(source, tuning), run_rounded(result, tuning)
    measured = [error_of(expected, found), worst_row(expected, found)]
    assert report.error in [pytest.approx(each, rel=0.05, abs=1e-6) for each in measured]
    assert error_of(judge(source, judging), run_rounded(result, judging)) <= within
    return report


def worst_row(expected, found):
    """Where `y` has the batch's rows, each is a sample."""
    return max(
        error_of({"y": a}, {"y": b})
        for a, b in zip(*(next(iter(x.values())) for x in (expected, found)), strict=True)
    )


def operators(b):
    return Counter(node.op_type for node in b.walk())


def halves(b, op_type):
    return [node.output.dtype.itemsize == 2 for node in b.walk() if node.op_type == op_type]


def mlp(x):
    return op.Relu(x @ weight(0) + 0.5).reshape(-1, 4, 4).reshape(-1, 16) @ weight(1)


@pytest.mark.parametrize(("to", "within"), [("float16", 0.002), ("bfloat16", 0.02)])
def test_one_cast_at_each_end(to, within):
    b = built(mlp)
    y, names = b.outputs[0], {node.name for node in b.nodes}
    report = convert(b, to=to, within=within)
    assert operators(b)["Cast"] == 2 and halves(b, "MatMul") == [True, True]
    assert y.dtype == b.inputs[0].dtype == np.float32 and y.producer.op_type == "Cast"
    assert names < {node.name for node in b.nodes} and report.error > 0
    assert (report.trials, report.kept) == (1, {}) and report.bytes_after < 0.52 * 2100
    assert ("weights_only" in str(report)) == (to == "bfloat16")


def test_inputs_and_outputs_may_be_converted():
    b = built(mlp)
    expected = b.run(feed(1))
    b.convert_precision("float16", feeds=feed(0), keep_io=False)
    assert "Cast" not in operators(b) and b.inputs[0].dtype == b.outputs[0].dtype == np.float16
    assert error_of(expected, b.run({"x": feed(1)["x"].astype(np.float16)})) < 0.002


def test_an_output_that_would_overflow_stays_float32():
    b = built(lambda x: x @ weight(0) * 1e5)
    report = b.convert_precision("float16", feeds=feed(0), keep_io=False)
    assert (b.inputs[0].dtype, b.outputs[0].dtype) == (np.float16, np.float32)
    assert "have to stay float32: 'y'" in str(report)


@pytest.mark.parametrize("to", ["float16", "bfloat16"])
def test_weights_alone(to):
    b = built(mlp)
    expected = b.run(feed(1))
    report = convert(b, to=to, within=0.01, weights_only=True)
    assert halves(b, "MatMul") == [False, False] and report.bytes_after < 0.52 * 2100
    assert 0 < error_of(expected, b.run(feed(1))) < 0.01


def test_overflow_keeps_just_its_nodes_and_leaves_headroom():
    b = built(lambda x: op.Tanh((x @ weight(0, 3000)) @ weight(1, 1e-5 * 8)) @ weight(2))
    report = convert(b, judging=feed(1, scale=3))
    assert halves(b, "MatMul") == [False, False, True] and len(report.kept) == 2
    assert {w.dtype for w in b.initializers} == {np.dtype(np.float16)}


def test_a_norm_survives_outliers_and_zeros_that_no_feed_had():
    def norm(x):
        h = x @ weight(0)
        return h * op.Reciprocal(op.Sqrt((h**2).mean(-1, keepdims=True) + 1e-12)) @ weight(1)

    other = feed(1, scale=500)
    other["x"][0] = 0
    b = built(norm)
    convert(b, judging=other)
    assert operators(b)["Cast"] == 4


def test_underflow():
    b = built(lambda x: ((x @ weight(0)) * 1e-3 * 1e-4) @ weight(1, 1e3) * 1e3)
    assert "underflow" in str(convert(b))


def test_the_log_of_a_softmax_stays_finite():
    b = built(lambda x: op.Log(op.Softmax(x @ weight(0))))
    convert(b, feed(0, scale=0.1), feed(1, scale=10))


def test_cancellation():
    b = built(lambda x: ((x @ weight(0) + 900.0) * 2.0 - 1800.0) @ weight(1))
    report = convert(b)
    assert "cancel" in str(report) and report.trials == 1 and halves(b, "MatMul") == [True, True]


def test_the_search_finds_what_no_range_shows():
    b = built(lambda x: op.Sin(x * 300.0) @ weight(0) @ weight(1) @ weight(2))
    report = convert(b)
    assert {b.node(name).op_type for name in report.kept} == {"Mul", "Sin"}
    assert halves(b, "MatMul") == [True] * 3


def test_positions_stay_exact_beyond_those_of_the_feeds():
    def rotate(x, at):
        angles = op.Cast(at, to=np.float32)[:, None] * np.linspace(0.1, 1, 16, dtype=np.float32)
        return x @ weight(0) * op.Cos(angles)

    b = built(rotate, at=(["n"], np.int64))
    convert(b, feed(0) | {"at": np.arange(5)}, feed(1) | {"at": np.arange(5) + 70001})


def test_size_arithmetic_and_scales_stay_float32():
    b = open_text("""g (float[1,1,h,4] x) => (float[1,1,?,?] y, float[1,1,?,?] z, float[?] r)
        <float[4] s = {1,1,1.7,1}, float[4] f = {1,1,0.9999,1}, float a = {0}, float d = {0.3}> {
        e = Tanh(x)
        y = Resize(e, "", s)
        shape = Shape(e)
        wide = Cast<to=1>(shape)
        scaled = Mul(wide, f)
        sizes = Cast<to=7>(scaled)
        z = Resize(e, "", "", sizes)
        count = Size(e)
        end = Cast<to=1>(count)
        r = Range(a, end, d)
    }""")
    convert(b, {"x": normal(1, 1, 5, 4)}, {"x": normal(1, 1, 2051, 4)})
    assert halves(b, "Resize") == [True, True] and halves(b, "Mul") == [False]


def test_what_decides_a_size_keeps_its_weights_too():
    def spoken(x):
        frames = op.Cast(op.Ceil(abs(x @ weight(0)) * 20.0).sum(), to=np.int64)
        return op.Expand((x @ weight(1) @ weight(2))[:1], [frames, 16])

    b = built(spoken)
    report = convert(b, judging={"x": normal(100, 16)})
    assert halves(b, "MatMul") == [False, True, True] and report.trials == 1
    assert "decides a size" in str(report) and "Near a tie" not in str(report)


LOWEST = float(np.finfo(np.float32).min)
MASKS = {
    "where": lambda s, keep: op.Where(keep, s, LOWEST),
    "product": lambda s, keep: s + (1.0 - op.Cast(keep, to=np.float32)) * LOWEST,
    "subtracted": lambda s, keep: s - (1.0 - op.Cast(keep, to=np.float32)) * 1e30,
    "two terms": lambda s, keep: s + (hiding(keep, -1e30) + hiding(keep[::-1], -1e30)),
    "filled": lambda s, keep: op.Where(
        keep, s, op.ConstantOfShape(op.Shape(s), value=np.array([LOWEST], np.float32))
    ),
}


def hiding(keep, number):
    return op.Where(keep, np.float32(0), np.float32(number))


@pytest.mark.parametrize("to", ["float16", "bfloat16"])
@pytest.mark.parametrize("mask", MASKS)
def test_masks_are_clamped_and_hidden_rows_stay_uniform(mask, to):
    b = built(
        lambda x, keep: op.Softmax(MASKS[mask](x @ weight(0, 2), keep)) @ weight(1),
        keep=(["n", 16], np.bool_),
    )
    keep = normal(5, 16) > 0
    keep[0] = keep[2] = False
    everything = {"keep": np.ones((5, 16), bool)}
    within = 0.01 if to == "float16" else 0.08
    report = convert(
        b, feed(0) | everything, feed(1) | {"keep": keep}, to, within, tolerance=within
    )
    assert not report.kept and halves(b, "Softmax") == [True]
    assert to == "bfloat16" or "Clamped" in str(report)


@pytest.mark.parametrize("make", [hiding, lambda keep, x: (1.0 - keep.astype(np.float32)) * x])
def test_a_hidden_row_stays_uniform_where_only_some_sums_with_a_mask_are_kept(make):
    def attend(x, keep):
        mask = make(keep, LOWEST)
        kept = op.Add(x @ weight(0, 2), mask, name="kept")
        return op.Softmax(kept) @ weight(1) * op.Softmax(x @ weight(2) + mask)

    b, shown = built(attend, keep=(["n", 16], np.bool_)), np.ones((5, 16), bool)
    convert(b, feed(0) | {"keep": shown}, feed(1) | {"keep": ~shown}, keep=["kept"])
    assert True in halves(b, "Softmax")


def test_a_huge_constant_that_is_no_mask_is_not_clamped():
    b = built(lambda x, keep: op.Where(keep, x @ weight(0), 1e9), keep=([], np.bool_))
    convert(b, feed(0) | {"keep": np.array(True)}, feed(1) | {"keep": np.array(False)})
    assert halves(b, "MatMul") == [True]


def test_a_sentinel_that_data_is_matched_with_is_not_clamped():
    b, other = built(lambda x: op.Where(op.Equal(x, -99999.0), 0.0, x) @ weight(0)), feed(1)
    other["x"][0, 0] = -99999
    convert(b, judging=other)
    assert halves(b, "MatMul") == [True]


def test_a_mask_that_is_matched_with_itself_is_clamped():
    def unmasking(x, keep):
        mask = (1.0 - op.Cast(keep, to=np.float32)) * LOWEST
        return op.Softmax(op.Where(op.Equal(mask, LOWEST), mask, x @ weight(0)))

    keep = {"keep": normal(5, 16) > 0}
    b = built(unmasking, keep=(["n", 16], np.bool_))
    assert not convert(b, feed(0) | keep, feed(1) | keep).kept


def test_an_opset_that_has_no_cast_kernel_is_raised():
    b = built(lambda x: op.MatMul(x, weight(0)), opset=4)
    assert "from 4 to 7" in str(convert(b))


def test_a_bound_that_nothing_reaches_is_clamped():
    b = built(lambda x: op.Clip(x @ weight(0), 0.0, -LOWEST))
    assert not convert(b).kept and halves(b, "Clip") == [True]


def branching():
    def branch(x, flag):
        h = x @ weight(0)
        big = lambda: op.Tanh(h @ weight(1, 1e4) * 1e-4)  # noqa: E731
        return gw.cond(flag, big, lambda: h @ weight(2)) @ weight(3)

    feeds = [feed(i) | {"flag": np.array(bool(i))} for i in (0, 1)]
    return built(branch, flag=([], np.bool_)), feeds


def test_branches_are_measured_and_converted():
    b, feeds = branching()
    report = b.convert_precision("float16", feeds=feeds)
    assert sorted(halves(b, "MatMul")) == [False, True, True, True] and report.trials == 1
    assert halves(b, "If") == [True]


def test_a_branch_that_no_feed_takes_computes_in_float32():
    b, (small, big) = branching()
    report = convert(b, small, big | feed(2, scale=10))
    assert {b.node(name).op_type for name in report.kept} == {"MatMul", "Mul", "Tanh"}
    assert "no feed reaches it" in str(report) and report.bytes_after < 0.52 * report.bytes_before


def test_durations_add_up_exactly_beyond_those_of_the_feeds():
    def ends(x):
        durations = op.Ceil(op.Sigmoid(x @ weight(0)) * 0.5 + 2.2).reshape(-1)
        return op.Cast(op.CumSum(durations, 0), to=np.int64)

    report = convert(built(ends), judging={"x": normal(100, 16)}, within=0)
    assert "Near a tie" in str(report)


LOOPS = {
    "Loop": """y, all = Loop(n, "", x) <body = b (int64 i, bool c, float[?,16] s)
        => (bool d, float[?,16] t, float[?,16] u) {
        d = Identity(c)  m = MatMul(s, w)  t = Tanh(m)  u = Neg(m) }>""",
    "Scan": """y, all = Scan(x, steps) <num_scan_inputs = 1, body = b (float[?,16] s, float k)
        => (float[?,16] t, float[?,16] u) {
        m = MatMul(s, w)  a = Add(m, k)  t = Tanh(a)  u = Neg(m) }>""",
}


@pytest.mark.parametrize("loop", LOOPS)
def test_no_cast_is_left_in_a_loop(loop):
    numbers = ", ".join(map(str, weight(0).ravel()))
    b = open_text(f"""g (float[r,16] x) => (float[r,16] y, float[3,r,16] all)
        <int64 n = {{3}}, float[3] steps = {{0.1, 0.2, 0.3}}, float[16,16] w = {{{numbers}}}>
        {{ {LOOPS[loop]} }}""")
    convert(b)
    (body,) = next(node for node in b.nodes if node.op_type == loop).subgraphs.values()
    assert "Cast" not in operators(body) and halves(b, "MatMul") == [True]


def test_functions_are_converted_in_place():
    @gw.function
    def layer(x, w):
        h = x @ w
        return h / op.Sqrt((h * h).mean(-1, keepdims=True) + 1e-6)

    @gw.function
    def block(x, w):
        return op.Relu(layer(x, w))

    b = built(lambda x: layer(block(block(x, weight(0)), weight(1)), weight(2)))
    names = set(b.functions)
    report = convert(b, judging=feed(1, scale=300))
    assert set(b.functions) == names and report.bytes_after < 0.52 * report.bytes_before
    assert halves(b, "layer") == [False] and halves(b, "block") == [True, True]


@pytest.mark.parametrize("to", ["float16", "bfloat16"])
def test_weights_that_16_bit_floats_would_spoil_still_get_16_bits(to):
    @gw.function
    def layer(x, w):
        return x @ w @ weight(1)

    b = built(lambda x: layer(x @ weight(0), weight(2)) @ weight(3))
    report = convert(b, to=to, tolerance=2e-4, within=2e-4)
    assert report.bytes_after < 0.53 * report.bytes_before and "int16 weights" in str(report)


def test_a_function_with_calls_of_two_types_stays():
    b = open_text("""<ir_version: 10, opset_import: ["" : 21, "f" : 1]>
    g (float[n,16] x) => (float[n,16] y, int64[2] z) {
        t = Tanh(x)  y = f.Twice(t)  s = Shape(x)  z = f.Twice(s) }
    <domain: "f", opset_import: ["" : 21]> Twice (p) => (r) { r = Add(p, p) }""")
    assert "differ in type: Twice" in str(convert(b)) and halves(b, "Tanh") == [True]


def test_a_weight_that_a_kept_node_shares_is_stored_once():
    b = gw.GraphBuilder()
    x, w = b.create_input(name="x", shape=["n", 16]), b.create_const(weight(0), name="w")
    b.set_output(op.MatMul(x @ w, w.T, name="head"))
    report = convert(b, keep=b.node("head"))
    assert report.bytes_after == report.bytes_before and halves(b, "MatMul") == [True, False]
    assert np.array_equal(w.constant, weight(0))


def test_sequences_and_random_nodes_keep_their_types():
    def mixed(x):
        items = op.SequenceConstruct([x @ weight(0), op.RandomNormalLike(x, seed=3.0) * 0.0])
        return op.ConcatFromSequence(items, axis=0) @ weight(1)

    b = built(mixed)
    convert(b)
    assert halves(b, "MatMul") == [True, True]


def test_noise_is_not_taken_for_an_error():
    b = built(lambda x: (x + op.RandomNormalLike(x)) @ weight(0))
    assert b.convert_precision("float16").error < 0.002


def test_each_feed_has_the_same_noise_in_every_trial():
    b = built(lambda x: op.Sin(x * 300.0) @ weight(0) @ weight(1) + op.RandomNormalLike(x))
    report = b.convert_precision("float16", feeds=[feed(0, scale=0.01), feed(1)])
    assert {b.node(name).op_type for name in report.kept} == {"Mul", "Sin"} and report.trials < 12


def test_bfloat16_stores_the_weights_of_operators_that_lack_it():
    kernel = normal(16, 16, 1, scale=0.25)
    b = built(lambda x: op.Conv(op.Relu(op.Conv(x[..., None], kernel)), -kernel), opset=17)
    report = convert(b, to="bfloat16", within=0.02)
    assert halves(b, "Relu") == [False] and report.bytes_after < 0.52 * report.bytes_before


def test_bfloat16_raises_an_old_opset():
    b = built(mlp, opset=11)
    assert "from 11 to 13" in str(convert(b, to="bfloat16", within=0.02)) and b.opsets[""] == 13


def test_bfloat16_weights_need_no_kernel_but_cast():
    def tiled(x):
        return x @ op.Tile(x.get_owner_builder().create_const(weight(0)), [1, 2])

    b = built(tiled)
    report = convert(b, to="bfloat16", within=0.01, weights_only=True)
    assert report.bytes_after < 0.52 * report.bytes_before and b.run(feed(1))["y"].shape == (5, 32)


def test_a_result_that_does_not_run_is_refused(monkeypatch):
    def run(session, feeds, real=TrialRunner.run):
        if session.taken(feeds)["x"].dtype == np.float16 and not trials.pop():
            raise gw.GraphError("no kernel")
        return real(session, feeds)

    trials, b = [False, True], built(mlp)
    before = b.to_onnx()
    monkeypatch.setattr(TrialRunner, "run", run)
    monkeypatch.setattr(Job, "latencies", lambda *_: [])
    with pytest.raises(gw.PrecisionError, match=r"does not run.*no kernel"):
        b.convert_precision("float16", feeds=feed(0), keep_io=False)
    assert b.to_onnx() == before


def test_examples_serve_as_feeds():
    b = built(mlp)
    b.set_examples(feed(0, scale=2e4))
    report = b.convert_precision("float16")
    assert not report.made_up_feeds and "overflow" in str(report)
    assert np.isfinite(b.outputs[0].example).all()


@pytest.mark.parametrize("to", ["float16", "bfloat16"])
def test_a_converted_model_gets_a_remark(to):
    b = built(lambda x: op.Sin(x * 300.0) @ weight(0))
    b.convert_precision("float16")
    before = b.to_onnx()
    assert "already converted" in str(b.convert_precision(to)) and b.to_onnx() == before


def test_a_refusal_and_a_transaction_change_nothing():
    b = built(mlp)
    before = b.to_onnx()
    with pytest.raises(gw.PrecisionError, match="lowest error reached"):
        b.convert_precision("float16", tolerance=1e-7)
    with pytest.raises(KeyError), b.transaction():
        b.convert_precision("float16")
        raise KeyError
    with pytest.raises(gw.GraphError, match="is one of float16, bfloat16"):
        b.convert_precision("fp16")
    assert b.to_onnx() == before and not violations(b._model)
