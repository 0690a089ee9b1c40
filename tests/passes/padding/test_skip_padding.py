"""`skip_padding` keeps every result at real positions and in pooled outputs, or refuses."""

import os

import numpy as np
import onnxruntime
import pytest

import graphwright as gw
from graphwright import op
from testkit import models
from testkit.invariants import violations

WIDTH, LENGTH, LOWEST = 8, 6, np.finfo(np.float32).min
SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "30").split(":")))
MASKS = {
    "right": ["111100", "100000", "111111"],
    "left": ["001111", "000001", "111110"],
    "holes": ["101101", "010010", "110001"],
    "an empty row": ["111000", "000000", "110000"],
    "all rows empty": ["000000", "000000", "000000"],
    "full": ["111111", "111111", "111111"],
    "other numbers": ["121000", "311100", "110000"],
}


def feeds(rows):
    mask = np.array([list(map(int, row)) for row in rows], np.int64)
    return {"ids": np.random.default_rng(1).integers(0, 20, mask.shape), "attention_mask": mask}


def floats(mask, *axes):
    return op.Unsqueeze(op.Cast(mask, to=1), list(axes))


def heads(x):
    return op.Transpose(op.Reshape(x, [0, 0, 2, WIDTH // 2]), perm=[0, 2, 1, 3])


def spelt_out(masking):
    def attend(q, k, v, mask):
        scores = heads(q) @ op.Transpose(heads(k), perm=[0, 1, 3, 2])
        y = op.Softmax(masking(scores, mask), axis=-1) @ heads(v)
        return op.Reshape(op.Transpose(y, perm=[0, 2, 1, 3]), [0, 0, WIDTH])

    return attend


def fused(masking, **settings):
    def attend(q, k, v, mask):
        square = op.Expand(masking(mask), op.Gather(op.Shape(q), [1, 1]))
        return op.Attention(q, k, v, square, q_num_heads=2, kv_num_heads=2, **settings)

    return attend


def offsets(mask):
    places = op.Range(0, op.Gather(op.Shape(mask), 1), 1)
    return op.Unsqueeze(places, [1]) - places


def added(size):
    return lambda scores, mask: scores + (1 - floats(mask, 1, 2)) * size


def is_real(mask):
    return op.Cast(floats(mask, 1, 2), to=9)


ATTENTIONS = {
    "-10000": spelt_out(added(-1e4)),
    "lowest": spelt_out(added(LOWEST)),
    "filled": spelt_out(lambda s, m: op.Where(op.Not(is_real(m)), LOWEST, s)),
    "scaled after": spelt_out(lambda s, m: added(-1e9)(s, m) / 2),
    "causal": spelt_out(lambda s, m: added(-1e4)(op.Where(offsets(m) >= 0, s, -1e4), m)),
    "boolean": fused(is_real),
    "fused": fused(lambda m: (1 - floats(m, 1, 2)) * -1e9),
}
HEADS = {
    "tokens": lambda x, m: x,
    "first": lambda x, m: op.Gather(x, 0, axis=1),
    "last": lambda x, m: op.Slice(x, [-1], [99], [1]),
    "mean": lambda x, m: (
        op.ReduceSum(x * floats(m, 2), [1]) / (op.ReduceSum(floats(m, 2), [1]) + 1)
    ),
    "max": lambda x, m: op.ReduceMax(op.Where(op.Cast(floats(m, 2), to=9), x, -9.0), [1]),
    "product": lambda x, m: floats(m, 1) @ x,
    "channels first": lambda x, m: op.Transpose(x, perm=[2, 1, 0]),
    "truth": lambda x, m: x > 0,
}


def encoder(attend=ATTENTIONS["-10000"], ends=HEADS, middle=None, shape=("batch", "seq")):
    rng, b = np.random.default_rng(0), gw.GraphBuilder(opset=23)
    ids = b.create_input(name="ids", data_type=np.int64, shape=list(shape))
    mask = b.create_input(name="attention_mask", data_type=np.int64, shape=list(shape))

    def weights(rows=WIDTH):
        return rng.standard_normal((rows, WIDTH), np.float32) / 3

    x = op.Gather(weights(20), ids) + op.Gather(weights(), op.Gather(offsets(mask), 0, axis=1))
    for layer in range(2):
        with b.scope(f"layer{layer}"):
            x = x + attend(x @ weights(), x @ weights(), x @ weights(), mask)
            x = middle(x, mask) if middle and not layer else x
            x = op.LayerNormalization(op.Gelu(x @ weights()) + x, weights()[0])
    for name, end in ends.items():
        b.set_output(op.Identity(end(x, mask)), name=name)
    return b


def session(b, *more):
    proto = b.to_onnx()
    proto.ir_version = 11
    for name in more:
        proto.graph.output.add().name = name
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(proto.SerializeToString(), settings)


def skipped(b, masks=MASKS, **options):
    source = session(b)
    report = b.skip_padding("attention_mask", **options)
    assert not violations(b._model)
    result = session(b)
    assert list(map(str, source.get_outputs())) == list(map(str, result.get_outputs()))
    for label, rows in masks.items():
        given = feeds(rows)
        real = given["attention_mask"][..., None] != 0
        for output, expected, found in zip(
            source.get_outputs(), source.run(None, given), result.run(None, given), strict=True
        ):
            if output.name in report.zeroed:
                is_real = real.T if output.name == "channels first" else real
                expected = np.where(is_real, expected, np.zeros_like(expected))
            np.testing.assert_allclose(
                found, expected, atol=2e-5, err_msg=f"{output.name}, {label}"
            )
    return report


def tokens_computed(b, rows):
    product = next(n.output[0] for n in b.to_onnx().graph.node if n.op_type == "Gelu")
    return session(b, product).run([product], feeds(rows))[0].size // WIDTH


@pytest.mark.parametrize("name", ATTENTIONS)
def test_any_mask_gives_the_sources_results(name):
    report = skipped(b := encoder(ATTENTIONS[name]))
    assert report.zeroed == ["tokens", "channels first", "truth"] and not report.remarks
    assert sum(name.startswith("layer0/MatMul") for name in report.packed) == 4
    assert tokens_computed(b, ["100001", "110001"]) == 5


@pytest.mark.parametrize("end", HEADS)
def test_each_kind_of_output_alone(end):
    report = skipped(b := encoder(ends={end: HEADS[end]}))
    assert bool(report.zeroed) == (end in ("tokens", "channels first", "truth"))
    # A row is computed whole if a padded position of it is read.
    assert tokens_computed(b, ["110000", "000111"]) == {"first": 8, "last": 9}.get(end, 5)


def test_a_row_in_which_a_token_sees_only_padding_is_kept_whole():
    def masking(scores, mask):
        return added(-1e4)(op.Where(op.Abs(offsets(mask)) == 2, -1e4, scores), mask)

    def but_itself(scores, mask):
        is_own = op.And(op.Equal(offsets(mask), 0), op.Equal(op.Gather(offsets(mask), 0), -2))
        return masking(op.Where(is_own, -1e4, scores), mask)

    b = encoder(spelt_out(but_itself), {"tokens": HEADS["tokens"]})
    skipped(b, {**MASKS, "alone": ["001000", "101000", "011000"]})
    assert tokens_computed(b, ["001000", "011000"]) == 6 + 2


@pytest.mark.parametrize("shape", [(3, LENGTH), ("batch", LENGTH), (1, LENGTH)])
def test_fixed_sizes(shape):
    count = 1 if shape[0] == 1 else 3
    by_chance = {"six": lambda x, m: op.Tanh(x[:, 0] @ np.ones((WIDTH, LENGTH), np.float32))}
    b = encoder(ends=HEADS | by_chance, shape=shape)
    report = skipped(b, {label: rows[:count] for label, rows in MASKS.items()})
    assert "six" not in report.zeroed and not report.remarks


def quantized(x, _):
    return op.DequantizeLinear(*op.DynamicQuantizeLinear(x))


def convolved(x, _):
    kernel = np.full((WIDTH, WIDTH, 3), 0.1, np.float32)
    y = op.Conv(op.Transpose(x, perm=[0, 2, 1]), kernel, pads=[1, 1])
    return op.Transpose(y, perm=[0, 2, 1])


MIXERS = {
    "Conv": convolved,
    "ReduceMean": lambda x, m: x - op.ReduceMean(x, [1]),
    "ReduceMax": lambda x, m: x - op.ReduceMax(x, [0]),
    "CumSum": lambda x, m: op.CumSum(x, 1),
    "Softmax": lambda x, m: op.Softmax(x, axis=1),
    "DynamicQuantizeLinear": quantized,
    "If": lambda x, m: gw.cond(op.ReduceSum(m, keepdims=0) > 2, lambda: op.CumSum(x, 1), lambda: x),
}


@pytest.mark.parametrize("name", MIXERS)
def test_what_a_padded_token_can_influence_stays_padded(name):
    report = skipped(encoder(middle=MIXERS[name]))
    assert f"the {name} node" in report.remarks[0]
    assert sum(name.startswith("layer0/MatMul") for name in report.packed) == 1


@pytest.mark.parametrize(
    ("cause", "b"),
    [
        ("ReduceMean node", lambda: encoder(ends={"y": lambda x, m: op.ReduceMean(x, [1])})),
        ("MatMul node", lambda: encoder(spelt_out(added(-5.0)))),
        ("MatMul node", lambda: encoder(spelt_out(lambda s, m: added(-1e4)(s, 1 - m)))),
        ("Mul node", lambda: encoder(ends={"y": lambda x, m: HEADS["mean"](x, m + 1)})),
    ],
)
def test_a_refusal_names_the_node_and_changes_nothing(cause, b):
    before = (b := b()).to_onnx()
    with pytest.raises(gw.GraphError, match=f"Cannot skip the padding: the {cause}"):
        b.skip_padding()
    assert b.to_onnx() == before


@pytest.mark.parametrize("attend", [spelt_out(lambda s, m: s), fused(is_real, is_causal=1)])
def test_attention_that_may_read_padding_gets_all_of_it(attend):
    report = skipped(encoder(attend))
    assert report.remarks and not any(name.startswith("layer0") for name in report.packed)


def test_exact_leaves_no_output_changed():
    assert not skipped(encoder(ends={"y": HEADS["mean"]}), exact=True).zeroed
    with pytest.raises(gw.GraphError, match="the output 'y' shows padded positions"):
        encoder(ends={"y": HEADS["tokens"]}).skip_padding(exact=True)


def test_a_nan_stays_in_its_row():
    def spoilt(x, mask):
        return x + op.Log(op.ReduceSum(floats(mask, 2), [1]) - 2.5)

    skipped(encoder(middle=spoilt), {"nan first": ["110000", "001111", "000111"]})


def test_one_token_and_none():
    skipped(b := encoder(ends={"y": HEADS["tokens"]}), {"one": ["1"], "padded": ["0", "1"]})
    no_rows = dict.fromkeys(["ids", "attention_mask"], np.zeros((0, 4), np.int64))
    assert b.run(no_rows)["y"].shape == (0, 4, WIDTH)


def test_packed_residuals_are_not_joined_into_a_slower_kernel():
    (b := encoder(ends={"y": HEADS["mean"]})).skip_padding()
    assert "LayerNormalization" in (kernels := b.profile(feeds(MASKS["right"])).by_operator)
    assert "SkipLayerNormalization" not in kernels


def test_it_is_verified_and_then_takes_int8():
    b, given = encoder(ends={"y": HEADS["mean"]}), [feeds(rows) for rows in MASKS.values()]
    b.optimize()
    report = b.skip_padding(feeds=given)
    assert report.comparison and "Padding shows in no output" in str(report)
    assert b.convert_precision("int8", feeds=given).error < 0.1
    assert tokens_computed(b, ["100001", "110001"]) == 5


def test_a_result_that_differs_is_refused(monkeypatch):
    monkeypatch.setattr("graphwright._passes.padding.tokens._GAP", 0.0)
    with pytest.raises(gw.GraphError, match="The results differ"):
        encoder(spelt_out(added(-1.0))).skip_padding(feeds=feeds(["100001", "110001"]))


def test_bad_masks():
    with pytest.raises(gw.GraphError, match=r"must be an input of \[batch, sequence\]"):
        encoder().skip_padding("first")
    with pytest.raises(gw.GraphError, match="no value named 'atention_mask'"):
        encoder().skip_padding("atention_mask")


@pytest.mark.models
@pytest.mark.parametrize("opset", [None, 23])
def test_minilm(opset):
    b = gw.load(models.path("minilm"))
    if opset:
        b.optimize(opset=opset)
    report = b.skip_padding(verify=True)
    assert report.comparison and not report.remarks and report.zeroed == ["last_hidden_state"]


STEPS = [
    lambda x, y, m, axis: x @ np.linspace(-1, 1, 16, dtype=np.float32).reshape(4, 4) ** 2,
    lambda x, y, m, axis: op.Tanh(x) + y,
    lambda x, y, m, axis: x @ y,
    lambda x, y, m, axis: x * floats(m, axis),
    lambda x, y, m, axis: op.Where(op.Cast(floats(m, axis), to=9), x, y),
    lambda x, y, m, axis: op.Softmax(x + (floats(m, axis) - 1) * 1e4, axis=-1),
    lambda x, y, m, axis: op.Softmax(x, axis=axis),
    lambda x, y, m, axis: y + op.ReduceMean(x, [axis]),
    lambda x, y, m, axis: y + op.Gather(x, [1], axis=axis),
    lambda x, y, m, axis: op.Transpose(x, perm=[[1, 0, 2], [0, 2, 1], [2, 1, 0]][axis]),
    lambda x, y, m, axis: op.Reshape(op.Tanh(op.Flatten(x, axis=axis)), op.Shape(y)),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_programs_in_which_all_sizes_are_alike(seed):
    rng, b = np.random.default_rng(seed), gw.GraphBuilder()
    shape = [[4, 4], ["batch", "seq"], ["batch", 4]][seed % 3]
    values = [b.create_input(name="x", shape=[*shape, 4]) @ np.eye(4, dtype=np.float32)]
    mask = b.create_input(name="attention_mask", data_type=np.int32, shape=shape)
    for step in [*rng.choice(STEPS, 4), STEPS[0]]:
        other = values[rng.integers(len(values))]
        values.append(step(values[-1], other, mask, int(rng.choice([0, 1, 1, 2, 2]))))
    b.set_output(op.ReduceSum(values[-1] * floats(mask, 2), [1]), name="y")
    source = session(b)
    try:
        b.skip_padding(exact=True, sizes={name: 4 for name in shape if name != 4})
    except gw.GraphError as refusal:
        assert refusal.message.startswith("Cannot skip the padding")
    result = session(b)
    for _ in range(4):
        given = {"x": rng.standard_normal((4, 4, 4), np.float32)}
        given["attention_mask"] = rng.integers(0, 2, (4, 4), np.int32)
        np.testing.assert_allclose(*result.run(None, given), *source.run(None, given), 1e-4, 1e-4)
