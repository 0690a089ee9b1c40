"""Each result is checked by onnx, and judged in onnxruntime on a feed that it was not tuned on."""

from collections import Counter

import numpy as np
import onnx
import onnxruntime
import pytest

import graphwright as gw
from graphwright import op
from graphwright._passes.precision.integers import grids
from graphwright._passes.precision.job import Job
from testkit.invariants import violations
from testkit.support import judge

WITHIN = {"int8": 0.03, "int4": 0.16}
BOTH = pytest.mark.parametrize("to", WITHIN)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def weight(seed=0, depth=64, width=64):
    return normal(depth, width, seed=100 + seed) / np.float32(np.sqrt(depth))


def rows(seed, count=12):
    return {"x": normal(count, 64, seed=seed)}


def tokens(seed, count=12):
    return {"x": np.random.default_rng(seed).integers(0, 96, (1, count))}


def images(seed):
    return {"x": normal(2, 3, 12, 12, seed=seed)}


def built(compute, shape=("n", 64), dtype=np.float32, opset=21):
    b = gw.GraphBuilder(opset=opset)
    b.set_output(compute(b.create_input(name="x", shape=shape, data_type=dtype), b), name="y")
    return b


def mlp(x, b):
    return op.MatMul(op.Relu(op.MatMul(x, weight(0), name="up") + 0.5), weight(1), name="down")


def optimized_run(model, feeds, saved=""):
    """With the runtime's own fusions, which bring in its integer kernels."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.optimized_model_filepath = str(saved)
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)[0]


def distance(found, expected):
    return np.linalg.norm(np.float64(found) - expected) / np.linalg.norm(np.float64(expected))


def convert(b, to="int8", feed=rows, within=None, **options):
    source = b.to_onnx()
    report = b.convert_precision(to, feeds=[feed(0)], **options)
    result = b.to_onnx()
    onnx.checker.check_model(result, full_check=True)
    assert not violations(b._model)
    tuned, other = ((optimized_run(result, f), judge(source, f)["y"]) for f in map(feed, (0, 1)))
    errors = list(map(distance, *tuned)) if report.samples > 1 else [distance(*tuned)]
    high = np.quantile(errors, 0.95, method="higher")
    assert report.error == pytest.approx(high, rel=0.01, abs=1e-6)
    assert distance(*other) <= (within or WITHIN[to])
    return report


def operators(b):
    return Counter(node.op_type for node in b.walk())


def kernels(b, feeds, folder):
    optimized_run(b.to_onnx(), feeds, folder / "fused.onnx")
    return Counter(node.op_type for node in onnx.load(folder / "fused.onnx").graph.node)


@BOTH
@pytest.mark.parametrize("opset", [9, 11, 13, 18, 23])
def test_products_at_each_opset(to, opset):
    b = built(mlp, opset=opset)
    report = convert(b, to)
    needed = {"int8": 13, "int4": 21}[to]
    assert report.converted == 2 and b.to_onnx().opset_import[0].version == max(opset, needed)
    assert ("opset was raised" in str(report)) == (opset < needed)


@pytest.mark.parametrize(
    ("to", "kernel"), [("int8", "MatMulIntegerToFloat"), ("int4", "MatMulNBits")]
)
@pytest.mark.parametrize(
    "settings", [{}, {"transB": 1}, {"alpha": 0.5, "beta": 2.0}, {"transA": 1}], ids=str
)
def test_gemm_runs_on_an_integer_kernel(to, kernel, settings, tmp_path):
    matrix = weight(0, 64, 48).T if settings.get("transB") else weight(0, 64, 48)

    def gemm(x, b):
        return op.Gemm(x.T if settings.get("transA") else x, matrix, normal(48), **settings)

    b = built(gemm)
    convert(b, to)
    assert kernels(b, rows(0), tmp_path)[kernel] == 1


@pytest.mark.parametrize("before", [op.Identity, op.Relu, lambda x: x.transpose(1, 0, 2)])
@pytest.mark.parametrize("shape", [("b", "n", 70), (None, None, 70), (3, 4, 70)], ids=str)
def test_rows_as_blocks_are_rounded_as_they_are_by_a_division(before, shape, tmp_path):
    def block(x, b):
        return op.Tanh(before(x) @ weight(0, 70, 70)) @ weight(1, 70)

    feeds = {"x": normal(3, 4, 70) * np.float32([[0], [1e-20], [1], [1e4]])}
    old, new = (built(block, shape, opset=opset) for opset in (21, 23))
    for b in old, new:
        b.convert_precision("int8", feeds=[{"x": normal(3, 4, 70, seed=1)}], verify=False)
    assert (
        "Div" not in operators(new) and kernels(new, feeds, tmp_path)["MatMulIntegerToFloat"] == 2
    )
    expected = optimized_run(old.to_onnx(), feeds)
    np.testing.assert_allclose(optimized_run(new.to_onnx(), feeds), expected, rtol=1e-4)
    if shape[0] != 3:
        assert not optimized_run(new.to_onnx(), {"x": normal(0, 4, 70)}).size
    new.convert_opset(17)
    np.testing.assert_allclose(optimized_run(new.to_onnx(), feeds), expected, rtol=1e-4)


@BOTH
@pytest.mark.parametrize("depth", [9, 48, 70])
def test_depths_that_fill_no_block(to, depth):
    b = built(lambda x, b: x @ weight(0, depth), shape=["n", depth])
    assert convert(b, to, lambda seed: {"x": normal(12, depth, seed=seed)}).converted == 1


@pytest.mark.parametrize("activations", ["dynamic", "static"])
def test_products_run_with_onnxruntimes_exact_sums(activations):
    b, options = built(lambda x, b: mlp(x, b) + x @ weight(2)), onnxruntime.SessionOptions()
    convert(b, activations=activations, within=0.05)
    options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(b.to_onnx().SerializeToString(), options)
    assert distance(session.run(None, rows(1))[0], optimized_run(b.to_onnx(), rows(1))) < 1e-3


def test_no_pair_of_products_can_pass_16_bits():
    for matrix in normal(64, 500), normal(63, 500) ** 5, np.ones((8, 2), np.float32):
        integers = grids.to_int8(matrix, grids.paired_steps(matrix)).astype(int)
        pairs = integers[: len(matrix) // 2 * 2].reshape(-1, 2, matrix.shape[1])
        assert 255 * max(pairs.clip(0).sum(1).max(), -pairs.clip(max=0).sum(1).min()) < 2**15


@pytest.mark.parametrize("count", [1, 12])
def test_products_that_would_saturate_without_vnni_are_exact(count):
    b = built(lambda x, b: x @ (1 + weight() / 8))
    convert(b, feed=lambda seed: {"x": 9 + rows(seed, count)["x"] / 9}, within=0.003)


@pytest.mark.parametrize("channels", [3, 4])
def test_convolutions_that_would_saturate_without_vnni_are_exact(channels):
    b = built(lambda x, b: op.Conv(x, 1 + normal(16, channels, 3, 3) / 50), [1, channels, 9, 9])
    convert(b, feed=lambda s: {"x": 9 + normal(1, channels, 9, 9, seed=s) / 50}, within=0.005)


def test_channels_that_are_always_large_are_scaled_into_the_weights():
    gains = np.where(np.arange(64) % 16, 1, 100).astype(np.float32)
    b = built(lambda x, b: (x * gains) @ (weight() / gains[:, None]))
    convert(b, feed=lambda seed: rows(seed, 40), within=0.05)  # plain rounding gives 0.5


def test_spikes_in_any_channel_are_spread_by_a_rotation():
    def spiky(seed):
        return {"x": rows(seed, 32)["x"] + 60 * np.eye(32, 64, 32 * seed, np.float32)}

    b = built(lambda x, b: x @ weight())
    convert(b, feed=spiky, within=0.015)
    assert operators(b)["Reshape"] == 2


@pytest.mark.parametrize("beside", [1e4, 0, np.nan, np.inf])
def test_a_row_does_not_depend_on_the_others(beside):
    b, feed = built(mlp), rows(1)
    convert(b, feed=lambda seed: rows(seed, 80))
    alone = optimized_run(b.to_onnx(), feed)
    feed["x"][0] *= beside
    assert operators(b)["QuantizeLinear"] == 2
    assert np.array_equal(optimized_run(b.to_onnx(), feed)[1:], alone[1:])


@BOTH
def test_an_empty_batch_runs_and_may_be_among_the_feeds(to):
    b = built(lambda x, b: op.Relu(x @ weight()) ** 4 @ weight(1), shape=["n", "m", 64])
    empty = {"x": np.zeros((2, 0, 64), np.float32)}
    b.convert_precision(to, feeds=[{"x": normal(2, 9, 64)}, empty], tolerance=0.5)
    assert optimized_run(b.to_onnx(), empty).shape == (2, 0, 64)


@BOTH
@pytest.mark.parametrize("count", [1, 12])
def test_a_tied_table_stays_one_tensor(to, count):
    def tied(x, b):
        table = b.create_const(normal(96, 64), name="table")
        return (op.Gather(table, x) ** 3 @ weight()) @ op.Transpose(table)

    b = built(tied, [1, "n"], np.int64)
    report = convert(b, to, lambda seed: tokens(seed, count), within=2 * WITHIN[to])
    assert sum(np.prod(t.dims) == 96 * 64 for t in b.to_onnx().graph.initializer) == 1
    assert report.converted == 3 and report.bytes_after < 0.5 * report.bytes_before


@pytest.mark.parametrize("width", [64, 40])
def test_a_spike_in_a_table_spoils_only_its_block(width):
    table = normal(96, width)
    table[:, 0] = 500 if width == 64 else 1
    b = built(lambda x, b: op.Gather(b.create_const(table), x)[..., 32:], [1, "n"], np.int64)
    assert convert(b, feed=tokens, within=0.01).converted == 1


@pytest.mark.parametrize("depth", [64, 70])
def test_shared_int4_weights_are_read_by_matmulnbits(depth):
    def twice(x, b):
        w = b.create_const(weight(0, depth, 33))
        return x @ w + op.Relu(x) @ w

    b = built(twice, ["n", depth])
    report = convert(b, "int4", lambda seed: {"x": normal(12, depth, seed=seed)}, within=0.1)
    assert operators(b)["MatMulNBits"] == 2 and "com.microsoft.MatMulNBits" in str(report)


def test_a_table_that_must_stay_float_is_not_stored_twice():
    def shared(x, b):
        table = b.create_const(normal(96, 64), name="table")
        return op.Gather(table, x) @ weight() + table.mean(0)

    report = convert(built(shared, [1, "n"], np.int64), feed=tokens)
    assert list(report.kept.values()) == ["another node needs its weights as floats"]


@BOTH
def test_weights_that_both_branches_read_are_stored_once(to):
    def branching(x, b):
        w = b.create_const(weight(), name="w")
        return gw.cond(x.sum() > 0, lambda: x @ w, lambda: op.Relu(x) @ w)

    b = built(branching)
    report = convert(b, to, lambda seed: {"x": rows(seed)["x"] + np.float32(seed - 0.5)})
    assert report.converted == 2 and "Converted in subgraphs: 2 nodes" in str(report)
    assert sum(t.name.startswith("w_quantized") for t in b.to_onnx().graph.initializer) == 1


@BOTH
def test_a_function_is_inlined(to):
    @gw.function
    def layer(x, w):
        return op.Relu(x @ w)

    report = convert(built(lambda x, b: layer(layer(x, weight(0)), weight(1))), to)
    assert report.converted == 2 and "inlined" in str(report)


def test_an_activation_of_unknown_rank():
    b = built(lambda x, b: x @ weight(), shape=None)
    feeds = [{"x": normal(3, 5, 64) ** 5}]
    assert b.convert_precision("int8", feeds=feeds).error < 0.02 and operators(b)["Shape"]
    assert distance(b.run({"x": normal(64)})["y"], normal(64) @ weight()) < 0.04


def lopsided(x, b):
    """Eight products side by side, of which one has most of the sum."""
    return sum(op.MatMul(x, weight(i) * (9 if i == 5 else 1), name=f"m{i}") for i in range(8))


def test_int4_gives_int8_to_just_what_the_tolerance_needs():
    assert not convert(built(lopsided), "int4", tolerance=0.2).kept
    report = convert(built(lopsided), "int4", tolerance=0.04, within=0.04)
    assert report.kept == {"m5": "needed to meet the tolerance"}


@BOTH
def test_a_tolerance_that_cannot_be_met_changes_nothing(to):
    b = built(mlp, opset=9)
    before = b.to_onnx()
    with pytest.raises(gw.PrecisionError, match="lowest error reached"):
        b.convert_precision(to, feeds=[rows(0)], tolerance=1e-5)
    assert b.to_onnx() == before


@BOTH
def test_a_kept_node_stays_float(to):
    b = built(mlp)
    assert convert(b, to, keep=["up"]).kept == {"up": "named in `keep`"}
    assert b.node("up").op_type == "MatMul"


@pytest.mark.parametrize("first", ["int8", "int4"])
@BOTH
def test_a_converted_model_is_left_as_it_is(first, to):
    b = built(mlp)
    b.convert_precision(first, feeds=[rows(0)])
    before = b.to_onnx()
    text = str(b.convert_precision(to, feeds=[rows(0)]))
    assert "nothing was changed" in text
    assert b.to_onnx() == before


@BOTH
def test_weights_that_are_zero_or_not_finite(to):
    def odd(x, b):
        infinite = np.where(np.eye(64), -np.inf, 0).astype(np.float32)
        return x @ weight() + x @ (0 * weight()) + op.Exp(op.MatMul(abs(x), infinite, name="inf"))

    assert convert(built(odd), to).kept["inf"] == "its weights are not finite"


def test_weights_that_have_no_integer_form_are_named():
    b = built(lambda x, b: (x @ weight(0))[:, None] + weight(1))
    assert "16.0 KiB of weights stay float32, in Add" in convert(b).remarks[0]


def residual_network(x, b):
    def conv(x, seed, inputs, **settings):
        filters = normal(8, inputs, 3, 3, seed=seed) / np.float32(np.sqrt(9 * inputs))
        return op.Conv(x, filters, normal(8, seed=seed), pads=[1] * 4, **settings)

    ones = np.ones(8, np.float32)
    x = op.Relu(op.BatchNormalization(conv(x, 1, 3), 2 * ones, ones, ones, ones))
    x = op.MaxPool(x, kernel_shape=[2, 2])
    return op.Relu(x + conv(op.Relu(conv(x, 2, 1, group=8)), 3, 8))


@pytest.mark.parametrize("opset", [11, 21])
def test_a_convolutional_network_runs_on_integers_throughout(opset, tmp_path):
    b = built(residual_network, ["n", 3, 12, 12], opset=opset)
    assert "will be clipped" in str(convert(b, feed=images, within=0.05))
    fused = kernels(b, images(0), tmp_path)
    assert (fused["QLinearConv"], fused["QLinearAdd"], fused["QuantizeLinear"]) == (3, 1, 1)


def test_the_runtime_does_not_round_a_kept_convolution_between_two_others(tmp_path):
    def chain(x, b):
        for i in range(3):
            x = op.Relu(op.Conv(x, normal(3, 3, 3, 3, seed=i), normal(3), name=f"conv{i}"))
        return x

    b = built(chain, ["n", 3, 12, 12])
    convert(b, feed=images, within=0.2, keep=["conv1"])
    assert kernels(b, images(0), tmp_path)["QLinearConv"] == 2
    assert b.node("conv1").op_type == "Conv"


def test_the_first_convolutions_stay_float_if_they_cause_most_of_the_error():
    def deep(x, b):
        edges = np.float32([1, -1, 0, 0, 1, -1, -1, 0, 1]).reshape(3, 3, 1, 1)
        x = op.Conv(x, edges, name="first")
        for _ in range(9):
            x = op.Conv(x, np.eye(3, dtype=np.float32)[..., None, None])
        return x

    def bright(seed):
        return {"x": 20 + images(seed)["x"].clip(-1, 1)}

    shape = ["n", 3, 12, 12]
    assert list(convert(built(deep, shape), feed=bright, within=0.01).kept) == ["first"]
    assert not convert(built(deep, shape), feed=bright, within=0.1, tolerance=0.1).kept


@pytest.mark.parametrize("shape", [(12, 64), (2, 6, 64)])
@pytest.mark.parametrize("has_bias", [False, True])
def test_int4_before_a_bias_or_a_relu_is_still_fused(shape, has_bias, tmp_path):
    b = built(lambda x, b: op.Relu(x @ weight() + normal(64) if has_bias else x @ weight()), shape)
    convert(b, "int4", lambda seed: {"x": normal(*shape, seed=seed)})
    assert "DequantizeLinear" not in kernels(b, {"x": normal(*shape)}, tmp_path)
    (weights,) = (node for node in b.nodes if node.op_type == "DequantizeLinear")
    assert len(weights.inputs) == 2  # no zero points


def test_int4_makes_up_for_rounding_where_channels_go_together():
    def correlated(seed):
        return {"x": normal(200, 6, seed=seed) @ normal(6, 64) + rows(seed, 200)["x"] / 4}

    convert(built(lambda x, b: x @ weight()), "int4", correlated, within=0.05)  # plainly, 0.085


STORED = {
    "LSTM": lambda x, b: op.LSTM(x[:, None], *normal(2, 1, 256, 64) / 8, hidden_size=64)[0],
    "GRU": lambda x, b: op.GRU(x[:, None], *normal(2, 1, 192, 64) / 8, hidden_size=64)[0],
    "ConvTranspose": lambda x, b: op.ConvTranspose(x[..., None], normal(64, 16, 4)),
    "Einsum": lambda x, b: op.Einsum([x, weight()], equation="ij,jk->ik"),
    "weights first": lambda x, b: op.MatMul(weight(), x.T).T,
    "stacked": lambda x, b: x[:, None, None] @ normal(3, 64, 40),
}


@pytest.mark.parametrize("name", STORED)
def test_weights_without_an_integer_kernel_are_stored_small(name, tmp_path):
    b = built(STORED[name])
    report = convert(b)
    assert report.converted == 1 and report.bytes_after < 0.3 * report.bytes_before
    assert not {"Cast", "Mul"} & kernels(b, rows(0), tmp_path).keys()  # expanded as it loads


@BOTH
def test_arithmetic_that_is_slower_stays_float(to, clock, tmp_path):
    clock.seconds = lambda operators: 2 if "DequantizeLinear" in operators else 1
    b = built(mlp)
    report = convert(b, to)
    assert report.converted == 2 and report.latency_after == report.latency_before
    assert report.bytes_after < {"int8": 0.3, "int4": 0.17}[to] * report.bytes_before
    assert kernels(b, rows(0), tmp_path) == kernels(built(mlp), rows(0), tmp_path)


def test_slow_convolutions_do_not_keep_products_from_integers(clock, tmp_path):
    def network(x, b):
        return op.MaxPool(residual_network(x, b), kernel_shape=[4, 4]).reshape(-1, 64) @ weight()

    seen = iter([0.9, 0.8])
    clock.seconds = lambda operators: next(seen)
    b = built(network, ["n", 3, 12, 12])
    assert convert(b, feed=images).latency_after == 0.8
    fused = kernels(b, images(0), tmp_path)
    assert (fused["QLinearConv"], fused["MatMulIntegerToFloat"]) == (0, 1)


def test_a_result_that_the_search_has_made_slower_is_given_up(clock):
    seen = iter([0.9, 1.2, 1.0])
    clock.seconds = lambda operators: next(seen)
    b = built(lopsided)
    report = convert(b, tolerance=0.012)
    assert report.latency_after == 1 and "QuantizeLinear" not in operators(b)


def test_the_real_clock_gives_both_latencies(clock, monkeypatch):
    monkeypatch.setattr(Job, "latencies", clock.real)
    report = built(mlp).convert_precision("int8", feeds=rows(0), activations="static")
    assert report.latency_before > 0 < report.latency_after and " ms after" in str(report)


@pytest.mark.parametrize(("tolerance", "most"), [(0.013, 0.3), (0.002, 0.51), (1e-4, 0.52)])
def test_what_the_tolerance_needs_is_still_stored_small(tolerance, most):
    report = convert(built(lopsided), tolerance=tolerance, within=tolerance)
    assert report.kept and report.bytes_after < most * report.bytes_before


@BOTH
def test_weights_alone(to):
    b = built(mlp)
    report = convert(b, to, weights_only=True)
    assert report.converted == 2 and "DequantizeLinear" not in operators(b)
    assert report.bytes_after < {"int8": 0.3, "int4": 0.17}[to] * report.bytes_before


@pytest.mark.parametrize("feeds", ["made up", "examples", "blank"])
def test_only_real_feeds_fix_a_range(feeds):
    b, blank = built(residual_network, ["n", 3, 12, 12]), {"x": 0 * images(0)["x"]}
    source, bright = b.to_onnx(), {"x": 255 * images(1)["x"]}
    if feeds == "examples":
        b.set_examples(images(0))
    given = blank if feeds == "blank" else None
    with pytest.raises(gw.GraphError, match="need real inputs"):
        b.convert_precision("int8", feeds=given, activations="static")
    assert b.convert_precision("int8", feeds=given).converted == 3
    assert distance(optimized_run(b.to_onnx(), bright), judge(source, bright)["y"]) < 0.02


def test_static_activations_are_symmetric_pairs_whatever_their_speed(clock, tmp_path):
    def network(x, b):
        return mlp(op.MaxPool(residual_network(x, b), kernel_shape=[4, 4]).reshape(-1, 64), b)

    clock.seconds = lambda operators: 2
    b = built(network, ["n", 3, 12, 12])
    assert convert(b, feed=images, within=0.05, activations="static").converted == 5
    for node in b.nodes:
        if node.op_type.endswith("uantizeLinear"):
            _, scale, *zero = (each.constant for each in node.inputs)
            integers = node.output if node.op_type == "QuantizeLinear" else node.inputs[0]
            assert (scale > 0).all() and integers.dtype == np.int8 and not np.any(zero)
    fused = kernels(b, images(0), tmp_path)
    # On x86, onnxruntime fuses no int8 pair that has two readers, as the residual has.
    assert (fused["QLinearConv"], fused["MatMulIntegerToFloat"], fused["ReduceMax"]) == (2, 2, 0)


@pytest.mark.parametrize("options", [{}, {"keep_io": False}, {"weights_only": True}], ids=str)
@pytest.mark.parametrize(
    ("network", "shape", "feed"),
    [(mlp, ["n", 64], rows), (residual_network, ["n", 3, 12, 12], images)],
)
def test_a_float16_model_is_quantized(network, shape, feed, options):
    b = built(network, shape)
    b.convert_precision("float16", feeds=feed(0), verify=False, **options)
    dtype = b.inputs[0].dtype
    report = convert(b, feed=lambda seed: {"x": feed(seed)["x"].astype(dtype)}, within=0.06)
    assert not report.kept and operators(b)["QuantizeLinear"] and b.outputs[0].dtype == dtype
