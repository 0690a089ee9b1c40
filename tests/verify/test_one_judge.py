"""Two models, two runtimes and rows against a batch get the same verdicts from the one judge."""

import warnings

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import open_text

BATCH = {"x": {0: "batch"}}


def traced(function, *shape):
    b = gw.GraphBuilder(opset=18)
    b.set_output(function(b.create_input(name="x", shape=shape)), name="y")
    return b


def never_a_number(x):
    return op.Reshape(op.Sqrt(-op.Abs(x) - 1), [1, 2, 4])


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_nothing_is_proven_of_an_output_that_is_always_nan():
    b, doubt = traced(never_a_number, 1, 8), "'y' is NaN or infinite on all the feeds"
    other = traced(lambda x: never_a_number(x + 1), 1, 8)
    assert gw.compare(b, other).untold == gw.compare_runtimes(b, "onnxruntime").untold == (doubt,)
    (proof,) = b.make_dynamic(BATCH).proofs
    assert proof.startswith("Not proven") and doubt in proof


def test_rounding_that_a_batch_changes_and_a_variance_amplifies_is_no_fault():
    def normalized(x):
        h = x * 0.01 + np.random.default_rng(0).uniform(1, 3, 256).astype(np.float32)
        mean = op.ReduceSum(h, [1]) / 512
        variance = op.Relu(op.ReduceSum(h * h, [1]) / 512 - mean * mean)
        peaks = op.ReduceMax((h - mean) / op.Sqrt(variance + 1e-6), [1])
        return op.Softmax(op.Reshape(peaks, [1, 256]) * 1e-3)

    b = traced(normalized, 1, 512, 256)
    with warnings.catch_warnings(action="ignore"):
        b.make_dynamic(BATCH)
    assert str(b.value("y").shape[0]) == "batch"


@pytest.mark.parametrize(
    "draw",
    [
        op.Bernoulli,
        lambda p: op.Multinomial(p, sample_size=8),
        lambda p: op.Dropout(p, 0.5, True),
        lambda p: p + op.RandomNormalLike(p, mean=2.0),
        lambda p: p * op.RandomUniformLike(p),
    ],
)
def test_rows_with_random_nodes_are_proven(draw):
    b = traced(lambda x: draw(op.Sigmoid(op.Reshape(x, [1, 64]))), 1, 8, 8)
    assert b.make_dynamic(BATCH).proofs[0].startswith("Proven")
    assert b.run({"x": np.ones((5, 8, 8), np.float32)})["y"].shape[0] == 5


def test_a_node_that_mixes_rows_is_named_when_no_float_shows_it():
    b = open_text(
        """g (float[1,5,4] x, float[1,1,5] scores) => (int64[n,3] y) <int64[1] k = {5}> {
            y = NonMaxSuppression(x, scores, k)
        }"""
    )
    with pytest.raises(gw.ShapeError, match="NonMaxSuppression node"):
        b.make_dynamic(BATCH | {"scores": {0: "batch"}})


def test_one_given_feed_does_not_hide_that_rows_are_mixed(monkeypatch):
    from graphwright._passes.dynamic import proof

    def swapping(*arguments, real=proof.batched):
        return real(*arguments)[::-1]

    monkeypatch.setattr(proof, "batched", swapping)
    with pytest.raises(gw.ShapeError, match="first to go wrong"):
        traced(op.Relu, 1, 4).make_dynamic(BATCH, feeds={"x": [[1, 2, 3, 4]]})


def test_rounding_in_large_elements_excuses_no_small_one(tmp_path):
    (runtime := tmp_path / "thirds.py").write_text(
        "import onnxruntime\n"
        "def load(path):\n"
        "    run = onnxruntime.InferenceSession(path).run\n"
        "    return lambda feeds: [y / ((y < 2) * 2 + 1).astype(y.dtype) for y in run(None, feeds)]"
    )

    def boxes_and_scores(x):
        return op.Concat(op.Sigmoid(x) * 640 + 2, op.Sigmoid(x), axis=1).astype(np.float16)

    assert gw.compare_runtimes(traced(boxes_and_scores, 1, 8), runtime).value == "y"


def test_every_given_set_is_tried():
    b = traced(lambda x: x + op.Relu(x - 100) / op.Cast(op.Shape(x)[0], to=1), 1, 4)
    rows = np.float32([0, 1, 2, 3]) * np.float32([[1], [2], [3], [1000]])
    frozen = np.concatenate([b.run({"x": row[None]})["y"] for row in rows])
    b.make_dynamic(BATCH, feeds=[{"x": row[None]} for row in rows])
    np.testing.assert_array_equal(b.run({"x": rows})["y"], frozen)


def test_rounding_within_a_branch_is_no_fault():
    def model(mean):
        def variance(h):
            return 1 / (op.Abs(mean(h * h) - mean(h) * mean(h)) + 1e-6)

        def either(x):
            return gw.cond(x.max() > 0, lambda: variance(x * 0.01 + 2), lambda: mean(x))

        return traced(either, "n", 256)

    plain, turned = model(lambda h: h.mean(0)), model(lambda h: op.Transpose(h).mean(1))
    assert gw.compare(plain, turned, sizes={"n": 64}).value is None


@pytest.mark.parametrize("wrap", [lambda function: function, gw.function])
def test_rounding_within_a_function_is_no_fault(wrap):
    def peaks(x):
        h = x * 0.05 + np.random.default_rng(0).uniform(1, 3, 256).astype(np.float32)
        mean = op.ReduceSum(h, [1]) / 512
        variance = op.Relu(op.ReduceSum(h * h, [1]) / 512 - mean * mean)
        return op.Reshape(op.ReduceMax((h - mean) / op.Sqrt(variance + 1e-6), [1]), [1, 256])

    assert traced(wrap(peaks), 1, 512, 256).make_dynamic(BATCH).comparison
