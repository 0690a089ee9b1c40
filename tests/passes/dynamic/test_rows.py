import re

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.freezing import assert_freed, refusal, traced, weights, zeros
from testkit.support import dims, judge, open_text

MODELS = {}


def model(*shape, **others):
    def register(fn):
        MODELS[fn.__name__] = fn, {"x": shape, **others}
        return fn

    return register


@model("n", 4, 1, 1)
def flattened(x):
    return op.Softmax(op.Reshape(x, [x.shape[0], -1]))


@model("n", 4, 4, 3)
def channels_last(x):
    n = x.shape[0]
    y = op.Conv(x.transpose(0, 3, 1, 2), weights(3, 3, 1, 1))
    gate = op.GlobalAveragePool(y).reshape(n, 1, 1, 3)
    y = op.Resize(y, None, None, [n, 3, 8, 8]).transpose(0, 2, 3, 1) * gate
    return op.Slice(y, [0, 1, 1, 0], [n, 7, 7, 3]).reshape(n * 36, 3) @ weights(3, 2)


@model("n", 6, 2, 2)
def detection_head(x):
    n = x.shape[0]
    boxes = x.reshape(n, 3, 2, 2, 2).transpose(0, 1, 3, 4, 2) + np.tile(
        weights(3, 2, 2, 2), (n, 1, 1, 1, 1)
    )
    boxes = op.Concat(boxes.reshape(n, -1, 2), x.reshape(n, -1, 2), axis=1)
    best = op.TopK(boxes[..., 0], [3])[1]
    return op.Gather(boxes.reshape(n * 24, 2), best + 24 * np.arange(n)[:, None])


@model("n", 3, 4)
def class_token(x):
    n = x.shape[0]
    token = x.get_owner_builder().op.Expand(weights(1, 1, 4), [n, 1, 4])
    tiled = x.get_owner_builder().op.Tile(weights(1, 2, 4), [n, 1, 1])
    return op.Concat(token, np.tile(weights(1, 4), (n, 1, 1)), tiled, x, axis=1)


@model(3, "n", 6, mask=("n", 3))
def heads_in_the_batch(x, mask):
    n = x.shape[1]
    q = (x.reshape(3 * n, 6) @ weights(6, 6)).reshape(3, n * 3, 2).transpose(1, 0, 2)
    mask = op.Expand(mask.reshape(n, 1, 1, 3), [n, 3, 1, 3]).reshape(n * 3, 1, 3)
    scores = q @ q.transpose(0, 2, 1) + mask + np.tile(weights(3, 3, 3), (n, 1, 1))
    return (op.Softmax(scores, axis=2) @ q).transpose(1, 0, 2).reshape(3, n, 6)


@model("n", 1, 2, state=("n", 3))
def recurrent_states(x, state):
    n = x.shape[0]
    steps, lengths = x.transpose(1, 0, 2), np.ones(n, np.int32)
    w, r, first = weights(1, 12, 2), weights(1, 12, 3), state.reshape(1, n, 3)
    y, h, c = op.LSTM(
        steps, w, r, None, lengths, first, zeros(1, n, 3) + 1, hidden_size=3, outputs=3
    )
    return y.reshape(n, 3), h.reshape(n, 3) + c.reshape(n, 3)


@model("n", 4, other=("n", 4))
def twins(x, other):
    n = x.shape[0]
    both = op.Tanh(op.Concat(x, other, axis=0) @ weights(4, 4))
    a, b = op.Split(both, [n, n], axis=0)
    return a * b + op.Slice(both, [n], [2 * n], [0])


@model("n", 3, 2)
def by_coordinates(x):
    n = x.shape[0]
    at = np.stack(np.meshgrid(range(n), [2, -3], indexing="ij"), -1)
    return op.ScatterND(x, at, op.GatherND(x, at) * 2), op.ScatterND(zeros(n, 3, 2), at, x[:, :2])


@model("n", "s", 4)
def beside_another_size(x):
    n, s, _ = x.shape
    heads = x.reshape(n, s, 2, 2).transpose(0, 2, 1, 3).reshape(n * 2, s, 2)
    first = x.get_owner_builder().op.ConstantOfShape([n, s, 1])
    return op.Concat(first, (heads @ heads.transpose(0, 2, 1)).reshape(n, s, 2 * s), axis=2)


@model("n", 2, 3)
def half_computed(x):
    rows = op.Shape(x)[:1]
    y = op.Reshape(x, op.Concat(rows, [6], axis=0))
    return y.reshape(x.shape[0], 3, 2) * op.Shape(y)[1].astype(np.float32)


@model("n", 3, 2)
def scanned(x):
    n = x.shape[0]

    def step(state, item):
        state = op.Tanh(state + item.reshape(n, 1, 2))
        return state, state.reshape(n, 2)

    return gw.scan(step, zeros(n, 1, 2), x.transpose(1, 0, 2))


@model("n", 4, flag=(1,))
def looped(x, flag):
    n = x.shape[0]

    def step(i, y):
        y = gw.cond(i < flag, lambda: zeros(n, 2, 2) + 1, lambda: y + x.reshape(n, 2, 2))
        return i + 1, y

    return gw.while_loop(lambda i, _: i < 3, step, (flag[0] * 0, zeros(n, 2, 2)))[1]


@model("n", 4)
def in_a_function(x):
    return gw.function(lambda v: v.reshape(x.shape[0], 2, 2))(x)


@model("n", 3, 2)
def through_a_sequence(x):
    items = op.SplitToSequence(x, axis=1, keepdims=0)
    return op.Einsum(op.SequenceAt(items, 1), x, equation="bi,bji->jb").reshape(3, x.shape[0], 1)


@pytest.mark.parametrize("old", [1, 2])
@pytest.mark.parametrize("name", MODELS)
def test_a_frozen_model_becomes_its_original(name, old):
    report = assert_freed(*MODELS[name], {"n": old}, {"n": 4, "s": 5})
    assert report.repairs and "each row equals" in str(report)


@pytest.mark.parametrize(
    ("fn", "opset"), [(flattened, 7), (class_token, 9), (detection_head, 10), (channels_last, 11)]
)
def test_old_opsets(fn, opset):
    assert_freed(*MODELS[fn.__name__], {"n": 1}, {"n": 3}, opset)


@pytest.mark.parametrize(
    "fn",
    [
        lambda x: op.Reshape(x, op.Concat([1], op.Shape(x), axis=0)),
        lambda x: op.Concat(x[:, :1], x[:, 1:2], axis=0),
        lambda x: op.Transpose(x[:, :1]),
    ],
)
def test_an_output_has_the_rows_where_its_nodes_say(fn):
    assert_freed(fn, {"x": ("n", 6)}, {"n": 1}, {"n": 3})


def test_a_slice_of_all_rows_of_a_computed_constant():
    def fn(x):
        rows = op.Slice(op.Expand(op.Shape(x)[1:], op.Shape(x)), [0], [2**63 - 1], [0])
        return x.reshape(x.shape[0], 6) + rows.astype(np.float32)

    assert_freed(fn, {"x": ("n", 6)}, {"n": 2}, {"n": 3})


def test_offsets_that_are_computed_from_the_batch_are_left_alone():
    def fn(x):
        offsets = op.Range(x.get_owner_builder().create_const(0), op.Shape(x)[0], 1) * 6
        return op.Gather(x.reshape(-1), op.ArgMax(x, axis=1, keepdims=0) + offsets)

    for old in 1, 2:
        assert not assert_freed(fn, {"x": ("n", 6)}, {"n": old}, {"n": 3}).repairs


def test_what_computes_its_shapes_is_left_alone():
    def fn(x):
        return gw.function(lambda v: op.Reshape(v, op.Concat(op.Shape(v)[:1], [-1], axis=0)))(x)

    report = assert_freed(fn, {"x": ("n", 2, 3)}, {"n": 1}, {"n": 3})
    assert not report.repairs and not report.notes


@pytest.mark.parametrize(
    "body",
    [
        "s = Squeeze(x, zero)  t = Softmax(s)  y = Unsqueeze(t, zero)",
        "s = Gather(x, first)  t = Softmax(s)  y = Unsqueeze(t, zero)",
        "s = Squeeze(x)  t = Softmax(s)  y = Unsqueeze(t, zero)",
        # A simplifier has dropped what only moved or repeated axes of size 1.
        "a = ReduceMax <keepdims = 1> (x, last)  s = Squeeze(x, zero)  m = Squeeze(a, zero)"
        "  k = Reshape(x, column)  j = Transpose <perm = [1, 0, 2]> (k)  u = Sub(s, m)"
        "  p = Reshape(j, whole)  y = Add(u, p)",
        "a = ReduceMax <keepdims = 0> (x, both)  s = Reshape(x, flat)  t = Sub(s, a)"
        "  y = Reshape(t, whole)",
    ],
)
def test_graphs_that_work_for_one_row_only(body):
    b = open_text(f"""g (float[1,2,3] x) => (float[1,2,3] y)
        <int64[1] zero = {{0}}, int64 first = {{0}}, int64[1] last = {{2}}, int64[1] flat = {{6}},
         int64[2] both = {{1,2}}, int64[3] whole = {{1,2,3}}, int64[3] column = {{6,1,1}}>
        {{ {body} }}""")
    frozen, x = b.to_onnx(), weights(3, 2, 3)
    b.make_dynamic({"x": {0: "n"}})
    rows = [judge(frozen, {"x": row[None]})["y"] for row in x]
    np.testing.assert_allclose(judge(b.to_onnx(), {"x": x})["y"], np.concatenate(rows), 1e-6)


def test_each_node_that_mixes_rows_is_listed():
    def fn(x):
        y = op.CumSum(op.Softmax(x.reshape(x.shape[0], 6), axis=0, name="soft"), 0, name="sum")
        return y - op.ReduceMean(y, name="mean"), op.NonZero(x, name="where")

    for old in (1, 2):
        message = refusal(fn, {"x": ("n", 2, 3)}, {"n": old})
        assert "4 nodes" in message and "batch=False" in message
        assert all(f"'{name}'" in message for name in ("soft", "sum", "mean", "where"))


@pytest.mark.parametrize(
    ("fn", "old", "words"),
    [
        (lambda x: x + weights(2, 4), 2, "differs along the 2 positions"),
        (lambda x: op.Squeeze(x), 1, "drops the axis"),
        (lambda x: x.reshape(1, 8).reshape(8, 1).reshape(1, 2, 4)[:, :1], 2, "Slice node"),
        (lambda x: op.Gather(x, [1, 0]), 2, "Gather node .* differs along the 2 positions"),
        (lambda x: op.Slice(x, [-1], [2**63 - 1], [0]), 1, "Slice node .* across the rows"),
        (lambda x: (-x, op.Shape(x)), 1, "output .* is a constant"),
        (lambda x: (-x, x.get_owner_builder().create_const([1])), 1, "output .* is a constant"),
        (lambda x: op.Gather(x, [0, 0]), 2, "Gather node .* may address any row"),
        (lambda x: op.Gather(x, (x[:, 0] > 99).astype(np.int64)), 2, "may address any row"),
        (lambda x: x + op.Shape(op.NonZero(x > 99))[1].astype(np.float32), 1, "NonZero node"),
        (lambda x: x + op.Compress(x, (x > 99).reshape(-1)).sum(), 1, "Compress node"),
        (lambda x: op.DynamicQuantizeLinear(x)[0], 1, "DynamicQuantizeLinear node .* one scale"),
        (
            lambda x: x + op.RandomNormalLike(x.get_owner_builder().create_const(zeros(4))),
            2,
            "Add node",
        ),
        (lambda x: gw.cond(x.sum(1) > 0, lambda: x, lambda: -x), 1, "If node .* row to row"),
        (lambda x: op.Concat(x, zeros(1, 4), axis=0), 1, "Concat node"),
    ],
)
def test_refusals(fn, old, words):
    assert re.search(words, refusal(fn, {"x": ("n", 4)}, {"n": old}))


@pytest.mark.parametrize(
    "across", [lambda v: op.ReduceMean(v, [0]), lambda v: op.Slice(v, [-1], [-9], [0], [-1])]
)
@pytest.mark.parametrize("shape", [(3, "n", 4), ("n", 4)])
def test_a_reshape_hides_no_work_across_rows(across, shape):
    message = refusal(lambda x: across(x.reshape(1, -1, 4)), {"x": shape}, {"n": 1})
    assert "works across the rows" in message


def test_an_operator_that_names_no_axes_may_mix_rows():
    b = open_text("""<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>
        g (float[1,4] x) => (int64[1,1] y) <float[1,4] t> {
            t = com.microsoft.Trilu(x)  y = ArgMax <axis = 1> (t) }""")
    for verify in True, False:
        with pytest.raises(gw.ShapeError, match=r"Trilu node .* not known to keep the rows apart"):
            b.make_dynamic({"x": {0: "n"}}, verify=verify)


def test_the_proof_finds_what_the_rules_do_not_know():
    b = traced(lambda x: (x * 9).astype(np.int64) + np.arange(2)[:, None], {"x": (2, 4)}, {})
    with pytest.raises(gw.ShapeError, match=r"Add node .* first to go wrong: for row \d of 3"):
        b.make_dynamic({"x": {0: "n"}})
    assert "Not proven" in str(b.make_dynamic({"x": {0: "n"}}, verify=False))


def test_one_two_the_old_and_a_larger_batch_are_run():
    assert "at n = 1, 2, 4 and 5," in str(
        assert_freed(op.Relu, {"x": ("n", 3)}, {"n": 4}, {"n": 7})
    )


def test_a_bound_beyond_the_batch_does_not_cut_a_larger_one():
    def fn(x):
        first = op.Slice(x, [0], [4], [0])
        return {"y": op.Reshape(first, op.Shape(first))}

    (b := traced(fn, {"x": (1, 5)}, {})).make_dynamic({"x": {0: "n"}})
    np.testing.assert_array_equal(judge(b.to_onnx(), {"x": weights(6, 5)})["y"], weights(6, 5))


def test_the_number_of_rows_does_not_get_into_a_row():
    def fn(x):
        return {"y": x + op.Relu(x - 100) / op.Shape(x)[0].astype(np.float32)}

    (b := traced(fn, {"x": (1, 1)}, {})).make_dynamic({"x": {0: "n"}})
    assert judge(b.to_onnx(), {"x": np.float32([[1], [200]])})["y"].tolist() == [[1], [300]]


@pytest.mark.parametrize("old", [1, 2])
@pytest.mark.parametrize(
    "draw",
    [
        "r = RandomNormal <shape = [N, 4]> ()",
        "r = RandomUniform <shape = [N, 4], seed = 1.0> ()",
        "s = Shape(x)  z = ConstantOfShape(s)  r = RandomNormalLike(z)",
    ],
)
def test_each_row_has_draws_of_its_own(draw, old):
    text = f"g (float[N,4] x) => (float[N,4] y) {{ {draw}  y = Add(x, r) }}"
    (b := open_text(re.sub(r"\bN\b", str(old), text))).make_dynamic({"x": {0: "n"}})
    assert len(np.unique(judge(b.to_onnx(), {"x": zeros(5, 4)})["y"])) == 20


def test_inputs_that_are_not_freed():
    def fn(x, y):
        return op.Concat(x, y, axis=1)

    b = traced(fn, {"x": (1, 2), "y": (1, 2)}, {})
    assert "not freed: y" in str(b.make_dynamic({"x": {0: "n"}}))
    assert "the input 'y' to be freed" in refusal(fn, {"x": ("n", 2), "y": (2, 2)}, {"n": 2})


def test_a_random_node_is_not_changed_by_the_proof():
    def fn(x):
        return (x + op.RandomNormalLike(x)).reshape(1, 2, 8)

    (b := traced(fn, {"x": (1, 16)}, {})).make_dynamic({"x": {0: "n"}})
    assert dims(b.outputs[0]) == ("n", 2, 8) and b.nodes[0].op_type == "RandomNormalLike"
