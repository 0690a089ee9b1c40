"""Only the part of a result that is used is computed."""

# ruff: noqa: E501  (a case to a line)
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._inference.axes import axes_of
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir.types import UnknownRank
from graphwright._rewrite.patterns import is_plain
from testkit.described_calls import node_cases
from testkit.rewriting import assert_same_results, build, optimized, weights
from testkit.single_calls import call_model
from testkit.support import judge, parse

TOKENS, IMAGES = [["b", "s", 4]], [[4, 2, "h", 5]]
W = weights(4, 4)


def split(x):
    return op.Reshape(x @ W, [0, 0, 2, 2]).transpose(0, 2, 1, 3)


def layer(x):
    scores = split(x) @ split(-x).mT + op.Unsqueeze(op.ReduceSum(x, [2], keepdims=0), [1, 2])
    mixed = op.Reshape(
        (op.Softmax(scores, axis=3) @ split(op.Tanh(x))).transpose(0, 2, 1, 3), [0, 0, 4]
    )
    y = mixed @ W + x
    centred = y - op.ReduceMean(y, [2])
    y = centred / op.Sqrt(op.ReduceMean(centred * centred, [2]) + 0.1)
    return op.Relu(y @ weights(4, 16) + weights(16)) @ weights(16, 4) + y


def attend(x, **settings):
    return op.Attention(x, -x, op.Sin(x), q_num_heads=2, kv_num_heads=2, **settings)


def quantized(x, zero=None):
    numbers = op.Cast(op.Abs(op.Tanh(x)) * 9, to=np.uint8)
    return op.MatMulInteger(numbers, np.ones((4, 4), np.uint8), zero)


MOVES = {
    "a last token as a slice": (TOKENS, lambda x: (op.LayerNormalization(x, weights(4)) @ W)[:, -1:]),
    "all but the first": (TOKENS, lambda x: op.Relu(x @ W)[:, 1:]),
    "a computed index": (TOKENS, lambda x: op.Gather(op.Relu(x @ W), x.shape[1] - 1, axis=1)),
    "computed bounds": (TOKENS, lambda x: op.Relu(x @ W)[:, x.shape[1] - 1 :]),
    "columns": (TOKENS, lambda x: (x @ W + weights(4))[..., [3, 1]]),
    "two axes": (TOKENS, lambda x: op.Slice(op.Relu(x @ W), [0, 1], [1, 3], [1, 2])),
    "backwards": (TOKENS, lambda x: op.Relu(x @ W)[:, :-3:-1]),
    "a transposed Gemm": ([[4, "n"]], lambda x: op.Gemm(x, W, weights(1, 4), transA=1, transB=1)[0]),
    "a square of one value": ([["n", "n"]], lambda x: (x @ x + x)[0]),
    "a reduction without its axis": (TOKENS, lambda x: op.ReduceSum(op.Exp(x), [0], keepdims=0)[-1]),
    "a search": (TOKENS, lambda x: op.ArgMax(x @ W, axis=2, keepdims=0)[:, 0]),
    "a lookup": (TOKENS, lambda x: op.Gather(W, (x > 0).astype(np.int64))[:, 0]),
    "a Concat": (TOKENS, lambda x: op.Concat(x @ W, op.Exp(x), axis=2)[:, 0]),
    "one image": (IMAGES, lambda x: op.Relu(op.Conv(x, weights(3, 2, 1, 2)))[1]),
    "one query": (TOKENS, lambda x: attend(x)[:, -1]),
    "a running sum": (TOKENS, lambda x: op.CumSum(x @ W, -1)[:, -1]),
    "an Einsum": (TOKENS, lambda x: op.Einsum(x, W, equation="bsd,de->bse")[:, -1]),
    "an axis that is not padded": (TOKENS, lambda x: op.Pad(x @ W, [0, 0, 1, 0, 0, 1])[:, -1]),
    "the first of two results": (TOKENS, lambda x: op.TopK(x @ W, [2])[0][:, -1]),
    "integer rows": (TOKENS, lambda x: quantized(x)[:, 0]),
}  # fmt: skip
STAYS = {
    "the normalised axis": (TOKENS, lambda x: op.LayerNormalization(x, weights(4))[..., 0]),
    "the axis of a Softmax": (TOKENS, lambda x: op.Softmax(x, axis=1)[:, 0]),
    "a size that may be broadcast": ([["n", 4], ["m", 4]], lambda x, y: (x + y)[0]),
    "a merged axis": (TOKENS, lambda x: op.Reshape(x @ W, [-1, 4])[0]),
    "indices that repeat": ([[2, 4]], lambda x: op.Gather(x @ W, [0, 1, 1, 0])),
    "most of two operands": (TOKENS * 2, lambda x, y: (x + y)[:, 1:]),
    "a causal query": (TOKENS, lambda x: attend(x, is_causal=1)[:, -1]),
    "a zero point for each row": ([[3, 4]], lambda x: quantized(x, np.uint8([1, 2, 3]))[0]),
    "a padded axis": (TOKENS, lambda x: op.Pad(x @ W, [0, 1, 0, 0, 0, 0])[:, 0]),
    "a size that is stated": ([[4, 4]], lambda x: op.Resize(x @ W, None, None, [4, 8])[0]),
    "a scale just above 1": ([[4, 4]], lambda x: op.Resize(x @ W, None, np.float32([1.2, 2]))[0]),
    "a shared scale": (TOKENS, lambda x: op.DynamicQuantizeLinear(x @ W)[0][:, 0]),
    "a draw": (TOKENS, lambda x: op.Bernoulli(op.Sigmoid(x))[:, 0]),
    "a Dropout in training": (TOKENS, lambda x: op.Dropout(x @ W, 0.5, np.array(True))[:, 0]),
    "a second result that is read": (TOKENS, lambda x: ((best := op.TopK(x @ W, [2]))[0][:, 0], best[1])),
    "a product between two pairs": (TOKENS, lambda x: op.QuantizeLinear(op.DequantizeLinear(x.astype(np.uint8), np.float32(0.1)) @ W, np.float32(0.1))[:, 0]),
    "a quantised product": (TOKENS, lambda x: (op.DequantizeLinear(op.QuantizeLinear(x, np.float32(0.1)), np.float32(0.1)) @ W)[:, 0]),
}  # fmt: skip


def flops(builder):
    names = {
        name for x in builder.inputs for size in x.shape for name in getattr(size, "symbols", ())
    }
    return builder.costs(dict.fromkeys(names, 8)).flops


@pytest.mark.parametrize("name", MOVES)
def test_moves_up(name):
    builder = build(*MOVES[name])
    whole = flops(builder)
    report, _ = optimized(builder)
    assert report.rules["select_early"].count
    assert flops(builder) < whole or name == "a lookup"


@pytest.mark.parametrize("name", STAYS)
def test_stays(name):
    assert build(*STAYS[name]).optimize().rules["select_early"].count == 0


@pytest.mark.parametrize("opset", [9, 11, 13, 18, 23])
def test_a_first_token_needs_only_the_keys_and_values_of_the_last_layer(opset):
    builder = build(TOKENS, lambda x: layer(x)[:, 0], opset)
    whole = flops(builder)
    optimized(builder, never_empty="bs" if opset == 23 else "")
    assert flops(builder) < 0.3 * whole


def test_an_old_softmax_mixes_all_axes_from_its_own():
    for opset, count in ((11, 0), (13, 1)):
        report, _ = optimized(build(TOKENS, lambda x: op.Softmax(x, axis=1)[..., 0], opset))
        assert report.rules["select_early"].count == count


def test_a_chain_longer_than_one_edit_takes():
    def chain(x):
        for _ in range(600):
            x = op.Sin(x)
        return x[:, 0]

    builder = build(TOKENS, chain)
    builder.optimize()
    assert builder.nodes[0].op_type == "Gather"


def test_a_cut_passes_a_chain_of_onnxruntimes_operators():
    builder = gw.GraphBuilder(
        call_model(
            """float[b,s,4] x, float[4] g, float[4,4] w, int64 last = {-1} |
            p = com.microsoft.FusedMatMul<alpha=0.5>(x, w)  q = com.microsoft.BiasGelu(p, g)
            r = Add(q, g)  t, "", "", u = com.microsoft.SkipLayerNormalization(r, x, g)
            y = Gather<axis=1>(t, last)"""
        )
    )
    before = builder.to_onnx()
    builder.optimize()
    assert_same_results(before, builder.to_onnx(), 1e-4, 1e-4)
    assert [node.op_type for node in builder.nodes][:2] == ["Gather", "FusedMatMul"]


def axes_to_cut(case):
    """Those of the first result that run through, if onnxruntime runs the case on tensors."""
    tensors = [*case.operands.values(), case.results.get(0, [])]
    are_tensors = all(isinstance(x, np.ndarray) for x in tensors) and case.node.output.shape
    if are_tensors and case.is_for_onnxruntime and is_plain(case.node):
        if tensors[-1].ndim == 1 and tensors[-1].dtype.kind in "iu":  # which may be sizes
            return []
        with suppress(UnknownRank):
            through = [axis.outputs[0] for axis in axes_of(case.node) if not axis.sized_by]
            return [axis for axis in through if tensors[-1].shape[axis] > 1]
    return []


def hoists(case, axis, cut):
    """Whether the node is left with less to do. Asserts that the results stay."""
    builder = gw.GraphBuilder(case.typed_model)
    (node,), y = builder.nodes, builder.outputs[0]
    if (x := node.inputs[0]).dtype == np.float32:  # work for a cut to pass, also above a move
        node.set_input(0, op.Max(x, np.float32(-np.inf)))
    builder = builder.extract(outputs=[cut(y, axis)])
    feeds = {x.value_name: case.operands[int(x.value_name[1:])] for x in builder.inputs}
    (expected,) = judge(builder.to_onnx(), feeds).values()
    builder.optimize(["select_early", "remove_dead"])
    (found,) = judge(builder.to_onnx(), feeds).values()
    if found.dtype.kind == "f":
        np.testing.assert_allclose(found, expected, 0.01, 1e-4, err_msg=case.name, strict=True)
    else:
        np.testing.assert_array_equal(found, expected, err_msg=case.name, strict=True)
    return builder.outputs[0].producer.op_type not in ("Gather", "Slice") or node.op_type in (
        "Gather",
        "Slice",
    )


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_a_cut_passes_every_operator_on_the_axes_of_its_description():
    cuts = [
        lambda y, axis: op.Gather(y, np.int64(-1), axis=axis),
        lambda y, axis: op.Slice(y, [1], [2], [axis]),
        lambda y, axis: op.Slice(y, [1], [1], [axis]),
    ]
    tried, passed = Counter(), set()
    for case in node_cases():
        key = case.node.domain, case.node.op_type
        if tried[key] < 2 and not has_trait(case.node, Trait.RANDOM):
            for axis in (axes := axes_to_cut(case)):
                passed.update(key for cut in cuts if hoists(case, axis, cut))
            tried += Counter([key] * bool(axes))
    assert len(passed) > 150
    assert {op_type for _, op_type in tried.keys() - passed} <= {
        "DequantizeLinear",  # which runtimes fuse with what reads it
        *("LabelEncoder", "RegexFullMatch", "StringConcat"),  # on strings
        *("QEmbedLayerNormalization", "TensorScatter", "Trilu", "Where"),  # more cuts than work
    }


@pytest.mark.parametrize("op_type", ["SimplifiedLayerNormalization", "LayerNormalization"])
def test_a_cut_passes_what_onnxruntime_writes_into_the_standard_domain(op_type):
    text = f"""g (float[2,N,2] x) => (float[2,2] y)
        <float[2] s = {{1,2}}, float[2,2] w = {{1,2,3,4}}, int64 i = {{-1}}> {{
        n = {op_type}<axis=-1>(x, s)  m = MatMul(n, w)  y = Gather<axis=1>(m, i) }}"""
    builder = gw.GraphBuilder(model := parse(text, 14))
    builder.optimize()
    assert builder.nodes[0].op_type == "Gather"
    feeds = {"x": np.arange(12, dtype=np.float32).reshape(2, 3, 2) ** 2}
    np.testing.assert_allclose(judge(builder.to_onnx(), feeds)["y"], judge(model, feeds)["y"], 1e-5)
