import tracemalloc
from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._inference.descriptions import DESCRIPTIONS
from graphwright._schemas.onnxruntime import MICROSOFT
from testkit.single_calls import call_model
from testkit.support import open_text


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
        (["n", 3], lambda x: op.Einsum(x, x, equation="ij,ij->i"), 6 * gw.dim("n")),
        ([2, 3], op.Transpose, 0),
    ],
)
def test_flops(shape, call, flops):
    b = gw.GraphBuilder()
    call(b.create_input(shape=shape))
    assert (b.costs().flops, b.costs().uncounted) == (flops, [])


def flops_of(text, opset=23):
    costs = gw.GraphBuilder(call_model(text.replace("ms.", "com.microsoft."), opset)).costs()
    assert costs.uncounted == []
    return costs.flops


HIDDEN = "float[n,h,8] x"
Q = "float s, uint8 z"
HEADS = "q_num_heads=2, kv_num_heads=2"


@pytest.mark.parametrize(
    ("inputs", "fused", "plain"),
    [
        (
            "float[n,32] a, uint8[5,1,16] p, float[5] s, float[32,5] k",
            'y = ms.MatMulNBits<K=32, N=5, bits=4, block_size=32>(a, p, s, "", "", s)',
            "y = Gemm(a, k, s)",
        ),
        (
            "float[n,32] a, uint8[80] p, float[5] s, float[32,5] k",
            "y = ms.MatMulBnb4<K=32, N=5>(a, p, s)",
            "y = MatMul(a, k)",
        ),
        (
            "float[w,n,h] a, float[n,w,3] k",
            "y = ms.FusedMatMul<transA=1, transBatchA=1>(a, k)",
            "t = Transpose<perm=[1,2,0]>(a) y = MatMul(t, k)",
        ),
        (
            "float[n,h] a, float[w,h] k",
            'y = ms.FusedGemm<transB=1, activation="Relu">(a, k)',
            "t = Gemm<transB=1>(a, k) y = Relu(t)",
        ),
        (
            "float[n,2,4,4] x, float[2,2,1,1] k, float[2] b",
            'y = ms.FusedConv<activation="Relu">(x, k, b, x)',
            "t = Conv(x, k, b) u = Add(t, x) y = Relu(u)",
        ),
        (
            f"{HIDDEN}, uint8[8,3] k, float s",
            "y = ms.DynamicQuantizeMatMul(x, k, s)",
            "q, t, z = DynamicQuantizeLinear(x) y = MatMulInteger(q, k)",
        ),
        (
            f"uint8[h,n] a, uint8[h,w] k, {Q}, float[h,n] f, float[h,w] g",
            "y = ms.QGemm<transA=1>(a, s, z, k, s, z)",
            "y = Gemm<transA=1>(f, g)",
        ),
        (
            f"uint8[n,5,5,2] a, uint8[3,2,2,2] k, {Q}, uint8[n,2,5,5] f",
            "y = ms.QLinearConv<channels_last=1>(a, s, z, k, s, z, s, z)",
            "y = ConvInteger(f, k)",
        ),
        (
            f"{HIDDEN}, float[8] g",
            "y = ms.SkipLayerNormalization(x, x, g, g, g)",
            "t = Add(x, x) u = Add(t, g) y = LayerNormalization(u, g, g)",
        ),
        (
            f"{HIDDEN}, float[8,24] k, float[24] b",
            "y = ms.Attention<num_heads=2>(x, k, b)",
            f"t = MatMul(x, k) u = Add(t, b) y = Attention<{HEADS}>(x, x, x)",
        ),
        (
            f"{HIDDEN}, float[n,w,8] k, float[n,w,6] v, float[n,2,p,4] c, float[n,2,p,3] d",
            'y = ms.MultiHeadAttention<num_heads=2>(x, k, v, "", "", "", c, d)',
            f'y = Attention<{HEADS}>(x, k, v, "", c, d)',
        ),
        (
            f"{HIDDEN}, float[n,h,4] k, float[n,1,p,4] c, int32[n] l, int32 t",
            "y, a, b = ms.GroupQueryAttention<num_heads=2, kv_num_heads=1>(x, k, k, c, c, l, t)",
            'y = Attention<q_num_heads=2, kv_num_heads=1>(x, k, k, "", c, c)',
        ),
        (
            f"{HIDDEN}, float[n,4] r, uint8[4,6,4] p, uint8[4,8,3] q, float s, float[8,12] k",
            'y = ms.QMoE<k=2>(x, r, p, s, "", q, s)',
            "t = MatMul(x, k) u = Transpose(k) y = MatMul(t, u)",
        ),
    ],
)
def test_a_fused_operator_counts_as_its_parts(inputs, fused, plain):
    assert flops_of(f"{inputs} | {fused}") == flops_of(f"{inputs} | {plain}")


def test_every_operator_of_onnxruntime_with_a_shape_rule_has_flops():
    assert [
        key for key, it in DESCRIPTIONS.items() if key[0] == MICROSOFT and it.flops is None
    ] == []


@pytest.mark.parametrize(
    ("op_type", "weights", "attributes", "parameters"),
    [
        ("MatMulNBits", [(8, 2, 16), 16, (8, 1)], {"K": 40, "N": 8}, 320 + 16 + 16),
        ("MatMulBnb4", [160, 10], {"K": 40, "N": 8}, 320 + 10),
    ],
)
def test_a_packed_weight_counts_as_the_numbers_in_it(op_type, weights, attributes, parameters):
    b = gw.GraphBuilder()
    arrays = [np.ones(shape, "BfB"[slot]) for slot, shape in enumerate(weights)]
    b.make_node(
        op_type, [b.create_input(shape=[1, 40]), *arrays], domain=MICROSOFT, attributes=attributes
    )
    assert b.costs().by_operator[op_type] == (1, parameters, 2 * 320)
    assert b.costs().parameters == parameters


def test_a_packed_table_counts_as_the_numbers_in_it():
    b = gw.GraphBuilder()
    ids = b.create_input(shape=[3], data_type=np.int64)
    operands = [np.ones((30, 16), np.uint8), ids, ones(30, 1)]
    b.make_node("GatherBlockQuantized", operands, domain=MICROSOFT, attributes={"block_size": 32})
    assert b.costs().parameters == 30 * 32 + 30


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
    array.flags.writeable = False  # so that create_const does not copy it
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


@pytest.mark.parametrize("values", [[-3, 0, 5, np.nan], [2, 7, np.inf, 1], [-1] * 4, [4] * 6])
def test_a_sparse_weight_has_the_statistics_of_its_dense_form(values):
    b = gw.GraphBuilder()
    sparse = b.create_sparse_const(np.float32(values), np.arange(len(values)), [2, 3])
    (found,), dense = b.weight_statistics(), statistics(sparse.constant)
    assert (found.mean, found.std) == pytest.approx((dense.mean, dense.std))
    assert replace(found, name="w", mean=dense.mean, std=dense.std) == dense


def test_statistics_of_a_sparse_weight_read_only_what_is_stored():
    b = gw.GraphBuilder()
    b.create_sparse_const(np.float32([8]), [5], [2**20, 2**19])
    (found,) = b.weight_statistics(bins=2)
    assert (found.max, found.mean, found.histogram) == (8, 2.0**-36, (2**39 - 1, 1))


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
