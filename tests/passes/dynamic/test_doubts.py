"""Constants that may have been worked out from a length are refused, with their nodes."""

import re

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.freezing import assert_freed, refusal, weights, zeros
from testkit.support import open_text

END = 2**63 - 1
SHAPES, OLD, NEW = {"x": (1, "seq", 4)}, {"seq": 10}, {"seq": 13}


def const(x, array):
    return x.get_owner_builder().create_const(array)


def conv(x, size, **settings):
    return op.Conv(x.transpose(0, 2, 1), weights(2, 4, size), **settings)


def pool(x, size):
    return op.MaxPool(x.transpose(0, 2, 1), kernel_shape=[size], strides=[size])


def loop(x, count):
    def step(i, total):
        return i + 1, total + op.Gather(x, i, axis=1)

    return gw.while_loop(
        lambda i, _: i < count, step, (0, zeros(1, 4)), builder=x.get_owner_builder()
    )[1]


DOUBTED = [
    (lambda x, s: op.Slice(x, [s - 2], [END], [1]), r"Slice .* \[8\] for its starts"),
    (lambda x, s: op.Slice(x, [0], [s - 1], [1]), r"Slice .* \[9\] for its ends"),
    (lambda x, s: op.Slice(x, [0], [s], [1]), r"Slice .* \[10\] for its ends"),
    (lambda x, s: op.Slice(x, [-(s // 3)], [END], [1]), r"Slice .* \[-3\] for its starts"),
    (lambda x, s: sum(x[:, i] for i in range(s)), r"9 nodes(.|\n)*Gather .* \[9\] for its indices"),
    (lambda x, s: op.TopK(x, [s // 2], axis=1)[0], r"TopK .* \[5\]"),
    (lambda x, s: op.Split(x, axis=1, num_outputs=s // 5), "Split .* number of parts"),
    (lambda x, s: op.Pad(x, [0, 0, 0, 0, -s % 4, 0]), "Pad .* for its pads"),
    (lambda x, s: op.Pad(x, [0, 0, 0, 0, -s % 5, 0]), "Pad .* pads nothing"),
    (lambda x, s: op.Concat(x, zeros(1, 16 - s, 4), axis=1), "Concat .* chosen for seq = 10"),
    (lambda x, s: op.Resize(x, None, None, [1, 2 * s, 4]), "Resize .* for its sizes"),
    (lambda x, s: op.Resize(x, None, None, [1, s, 8]), "Resize .* for its sizes"),
    (lambda x, s: op.SequenceAt(op.SplitToSequence(x, axis=1), s - 1), "SequenceAt .* position"),
    (lambda x, s: x.sum(1) / s, r"Div .* \[10.0\], which may stand for seq"),
    (lambda x, s: x * s**-0.5, r"Mul .* may stand for 1 / sqrt\(seq\)"),
    (lambda x, s: op.Clip(x, 0, s - 1), "Clip .* may stand for seq - 1"),
    (lambda x, s: op.Gemm(x[0], weights(4, 2), alpha=1 / s), "Gemm .* fixed alpha"),
    (lambda x, s: x.sum(1) @ (weights(4, 2) / s), "ReduceSum .* may hold a mean's divisor"),
    (lambda x, s: (x @ (weights(4, 2) / s)).sum(1), "ReduceSum .* may hold a mean's divisor"),
    (lambda x, s: loop(x, s), "Less .* may stand for seq"),
    (lambda x, s: loop(x, s - 3), "Gather .* for its indices"),
    (lambda x, s: x + np.minimum(np.arange(s), 16)[:, None].astype("f"), "Add .* a table"),
    (lambda x, s: op.Concat(x, np.float32(np.arange(s) < 16).reshape(1, s, 1), axis=2), "a table"),
    (lambda x, s: x.max(1) + weights(s, 4), "Add .* 10 positions may stand for seq"),
    (lambda x, s: op.Expand(x.max(1), [s, 4]), "Expand .* 10 positions may stand for seq"),
    (lambda x, s: (x, const(x, np.int64(3 * s))), "output .* is a constant"),
    (lambda x, s: x.reshape(1, s // 2, -1, 4), "Reshape .* which part grows"),
    (lambda x, s: x.transpose(0, 2, 1).reshape(1, -1, s).reshape(s, -1), "Reshape"),
    (lambda x, s: conv(x, 3, strides=[2], pads=[s % 2, 1]), "Conv .* pads"),
    (lambda x, s: conv(x, 3, pads=[0, -s % 4]), "Conv .* pads"),
    (lambda x, s: conv(op.Pad(x, [0, 16 - s, 0, 0, 0, 0]), 3), "Pad .* for its pads"),
    (lambda x, s: pool(x, s // 2), "MaxPool .* share of seq"),
]


@pytest.mark.parametrize(("fn", "words"), DOUBTED)
def test_what_may_follow_from_the_length_is_listed(fn, words):
    assert re.search(words, refusal(lambda x: fn(x, x.shape[1]), SHAPES, OLD))


def test_a_trip_count():
    b = open_text("""g (float[1,8] x) => (float[1,8] y) <int64 n = {8}> {
        y = Loop(n, , x) <body = step (int64 i, bool go, float[1,8] v) => (bool on, float[1,8] w) {
            on = Identity(go)  w = Add(v, x) }> }""")
    with pytest.raises(gw.ShapeError, match=r"Loop node .* reads 'n' = \[8\], .* stand for seq"):
        b.make_dynamic({"x": {1: "seq"}})


def test_a_target_that_runs_as_it_is_forces_nothing():
    """It is `reshape(-1, w)`, or frames of 4."""
    message = refusal(lambda x: x.reshape(-1, 4), {"x": (2, 4, "w")}, {"w": 4})
    assert "runs at any size, but its 4 may stand for w" in message


def test_two_orders_of_one_product_are_kept_apart():
    def fn(x):
        n, c, h, w = x.shape
        rows, columns = op.Softmax(x.reshape(n, c, -1)), x.transpose(0, 1, 3, 2).reshape(n, c, -1)
        return rows.reshape(n, c, h, w), op.Softmax(columns).reshape(n, c, w, h)

    assert_freed(fn, {"x": (1, 2, "h", "w")}, {"h": 5, "w": 5}, {"h": 3, "w": 4})


@pytest.mark.parametrize(
    "fn",
    [
        lambda x: (x[:, 0], x[:, -1], x[:, :-1], x[:, ::-1], x[:, :, 1:3]),
        lambda x: op.ReduceMean(x, [1]) @ weights(4, 3) * 0.3,
        lambda x: x.sum(1),
        lambda x: conv(op.Pad(x, [0, 2, 0, 0, 0, 0]), 3),
        lambda x: (op.Softmax(x, axis=1) * x).sum(1) @ weights(4, 3),
        lambda x: (x * (x > 0).astype("f")).sum(1) / op.Clip((x > 0).astype("f").sum(1), 1e-9) * 7,
        lambda x: x.sum(1) / op.Shape(x)[1].astype("f"),
        lambda x: (conv(x, 3, pads=[2, 0]), conv(x, 3, strides=[2], pads=[1, 1]), pool(x, 2)),
        lambda x: x * op.Expand(op.ReduceMax(x, [1]), list(x.shape)),
        lambda x: x + op.Range(const(x, 0), x.shape[1], 1).astype("f")[:, None],
    ],
)
def test_what_is_forced_or_has_no_length_in_it_is_freed(fn):
    assert_freed(fn, SHAPES, OLD, NEW)


def test_a_user_says_what_was_meant():
    def fn(x):
        tenth = x.get_owner_builder().create_const(np.float32(0.1), name="tenth")
        return op.Slice(x * tenth, [-2], [END], [1], name="last")

    assert "Slice node 'last'" in (message := refusal(fn, SHAPES, OLD, keep="tenth"))
    assert "tenth" not in message
    assert_freed(fn, SHAPES, OLD, NEW, keep=["tenth", "last"])
