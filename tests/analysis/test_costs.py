import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from support import open_text

import graphwright as gw
from graphwright import op


def ones(*shape):
    return np.ones(shape, np.float32)


def test_costs_by_node_operator_and_scope():
    b = gw.GraphBuilder()
    x = b.create_input(shape=["n", 8])
    shared = b.create_const(ones(8, 8))
    with b.scope("block"):
        with b.scope("first"):
            h = op.MatMul(x, shared, name="project")
        y = op.Relu(h @ shared).reshape(-1)
    b.set_output(y)
    costs, n = b.costs(), x.shape[0]
    assert (costs.parameters, costs.flops, costs.uncounted) == (64, 264 * n, [])
    assert costs.by_node[h.name] == costs.by_scope["block/first"] == (1, 64, 128 * n)
    assert costs.by_operator["MatMul"] == (2, 64, 256 * n)
    assert costs.by_scope["block"].flops == costs.flops
    assert b.costs({"n": 2}).flops == 528


@pytest.mark.parametrize(
    ("shape", "call", "flops"),
    [
        ([2, 3], lambda x: op.Gemm(x, ones(2, 5), ones(5), transA=1), 15 * 5),
        ([1, 4, 5, 5], lambda x: op.Conv(x, ones(6, 2, 3, 3), group=2), 54 * 18 * 2),
        ([1, 4, 5], lambda x: op.ConvTranspose(x, ones(4, 2, 3)), 20 * 6 * 2),
        ([1, 1, 4], lambda x: op.MaxPool(x, kernel_shape=[2]), 6),
        ([7, 2, 3], lambda x: op.Einsum(x, ones(3, 5), equation="...ij,jk->...ik"), 7 * 30 * 2),
        ([1, 2, 5, 4], lambda x: op.Attention(x, x, x), 2 * 2 * 5 * 5 * 4 * 2),
        ([5, 2, 3], lambda x: op.RNN(x, ones(1, 4, 3), ones(1, 4, 4), hidden_size=4), 10 * 28 * 2),
        ([2, 3], op.Transpose, 0),
    ],
)
def test_flops(shape, call, flops):
    b = gw.GraphBuilder()
    call(b.create_input(shape=shape))
    assert (b.costs().flops, b.costs().uncounted) == (flops, [])


def test_bodies_count_as_often_as_they_run_and_the_rest_is_named():
    costs = open_text("""g (float[n,4] x, float[2,2] m) => (float[n,4] y, float d) {
        y = Scan(x) <num_scan_inputs = 1, body = b (float[4] row) => (float[4] r) { r = Neg(row) }>
        d = Det(m)
    }""").costs()
    assert (str(costs.flops), costs.uncounted) == ("4 * n", ["d"])


def statistics(array, **options):
    b = gw.GraphBuilder()
    b.create_const(array, name="w")
    (found,) = b.weight_statistics(**options)
    return found


def test_statistics_agree_with_numpy_in_little_memory():
    array = np.random.default_rng(0).standard_normal(12_000_000, np.float32) + 1000
    array[:4] = 0, np.nan, np.inf, -np.inf
    tracemalloc.start()
    found = statistics(array, bins=4)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < array.nbytes
    finite = array[np.isfinite(array)].astype(np.float64)
    assert (found.min, found.max, found.nan_count, found.inf_count) == (0, finite.max(), 1, 2)
    assert (found.mean, found.std) == pytest.approx((finite.mean(), finite.std()), rel=1e-9)
    assert found.histogram == (1, 0, 0, finite.size - 1)
    assert found.zero_share == 1 / array.size


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (np.array([-8, 0, 5], ml_dtypes.int4), (2, -8, 5, -1)),
        (np.array([1, 3], ml_dtypes.bfloat16), (4, 1, 3, 2)),
        (np.array([-1.7e308, 1.7e308]), (16, -1.7e308, 1.7e308, 0)),
        (np.array([True, True]), (2, 1, 1, 1)),
        (np.array([3 + 4j], np.complex64), (8, 5, 5, 5)),
        (np.array([np.nan], np.float16), (2, None, None, None)),
        (np.zeros((0, 3), np.float32), (0, None, None, None)),
        (np.array(["ab", "c"]), (3, None, None, None)),
    ],
)
def test_statistics_of_odd_weights(array, expected):
    found = statistics(array)
    assert (found.bytes, found.min, found.max, found.mean) == pytest.approx(expected)
