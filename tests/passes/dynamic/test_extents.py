import re

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.freezing import assert_freed, refusal, weights, zeros

END = 2**63 - 1
IMAGE, TOKENS = {"x": ("n", 4, "h", "w")}, {"x": ("n", "seq", 4)}


def pyramid(x):
    n = x.shape[0]
    low = op.Conv(x, weights(4, 4, 3, 3), strides=[2, 2], pads=[1] * 4)
    pooled = op.Resize(op.GlobalAveragePool(low), None, None, x.shape)
    y = op.Concat(x + op.Resize(low, None, None, x.shape), op.Relu(pooled), axis=1)
    return op.Concat(y.reshape(n, 4, -1), low.reshape(n, 4, low.shape[2] * low.shape[3]), axis=2)


def tokens_and_back(x):
    n, c, h, w = x.shape
    t = x.reshape(n, c, h * w).transpose(0, 2, 1)
    t = op.Softmax(t @ t.transpose(0, 2, 1)) @ t
    return op.Resize(t.reshape(n, h, w, c).transpose(0, 3, 1, 2), None, np.float32([1, 1, 2, 2]))


def pixel_shuffle(x):
    n, _, h, w = x.shape
    y = x.reshape(n, 1, 2, 2, h, w).transpose(0, 1, 4, 2, 5, 3).reshape(n, 1, 2 * h, 2 * w)
    cropped = op.Slice(y, [1, 0], [END, END], [2, 3], name="meant")
    return cropped, op.Resize(x, None, None, [n, 4, 3, 3], name="small")


@pytest.mark.parametrize("fn", [pyramid, tokens_and_back, pixel_shuffle])
def test_height_and_width_that_equal_other_sizes(fn):
    report = assert_freed(
        fn, IMAGE, {"n": 1, "h": 4, "w": 4}, {"n": 2, "h": 7, "w": 10}, keep=["meant", "small"]
    )
    assert "runs at h = 5, and at w = 5" in str(report)


def named(x, array, name):
    return x.get_owner_builder().create_const(array, name=name)


def attention(x, mask):
    n, s, _ = x.shape
    q = x.reshape(n, s, 2, 2).transpose(0, 2, 1, 3)
    hidden = (1 - op.Expand(mask.reshape(n, 1, 1, s), [n, 1, s, s])) * -30
    y = op.Softmax(q @ q.transpose(0, 1, 3, 2) + hidden) @ q
    y = y.transpose(0, 2, 1, 3).reshape(n * s, 4) @ weights(4, 4)
    return y.reshape(n, s, 4) + named(x, zeros(n, s, 4), "zeros"), op.Gather(x, 0, axis=1)


def positions(x, mask):
    n, s, _ = x.shape
    table = x.get_owner_builder().create_const(weights(16, 4))
    placed = x + op.Gather(table, named(x, np.arange(s)[None] + 2, "places"))
    return op.Concat(placed, named(x, zeros(n, s, 1), "zeros"), mask[..., None], axis=2)


def picked(x, mask):
    """Each of the batch's repairs here has the length in it."""
    n, s, _ = x.shape
    at = op.ArgMax(mask, axis=1, keepdims=0)
    if n > 1:
        at += s * np.arange(n)
    return op.Gather(x.reshape(n * s, 4), at) / op.Shape(x)[1].astype(np.float32)


@pytest.mark.parametrize("fn", [attention, positions, picked])
@pytest.mark.parametrize("old", [4, 6])
def test_sequences(fn, old):
    assert_freed(
        fn,
        TOKENS | {"mask": ("n", "seq")},
        {"n": 1, "seq": old},
        {"n": 3, "seq": 7},
        keep=["zeros", "places"],
    )


def test_time_comes_first_in_a_recurrent_network():
    def fn(x):
        lengths = np.array([x.shape[0]], np.int32)
        y = op.GRU(x, weights(1, 6, 4), weights(1, 6, 2), None, lengths, hidden_size=2)
        return y.reshape(x.shape[0], 1, 2)

    assert_freed(fn, {"x": ("k", 1, 4)}, {"k": 3}, {"k": 5})


def test_a_first_axis_that_is_no_batch():
    def fn(x):
        return op.Softmax(x.reshape(x.shape[0], 2, 2), axis=0)

    assert_freed(fn, {"x": ("n", 4)}, {"n": 3}, {"n": 5}, batch=False)


def test_a_function_is_inlined_only_if_it_must_be():
    shapes, old, new = {"x": (1, "seq", 4)}, {"seq": 3}, {"seq": 5}
    assert not assert_freed(gw.function(lambda x: -x), shapes, old, new).notes
    report = assert_freed(gw.function(lambda x: x.reshape(x.shape[1], 4)), shapes, old, new)
    assert "inlined" in str(report)


def test_each_node_that_depends_on_the_size_is_listed():
    def fn(x):
        x = op.Add(x, weights(6, 4), name="placed")
        windows = op.Reshape(x, [1, 2, 3, 4], name="windows")
        head = op.MatMul(x.reshape(1, 24), weights(24, 2), name="head")
        return windows, head, op.Gather(x, [5, 0], axis=1, name="ends"), x.reshape(6, 4)

    message = refusal(fn, {"x": (1, "seq", 4)}, {"seq": 6})
    assert re.findall(r"The \w+ node '(\w+)'", message) == ["placed", "windows", "head", "ends"]


def test_a_length_of_one_says_too_little():
    """A simplifier drops a Transpose, a reversal or a mean there."""
    assert "leaves no trace" in refusal(op.Relu, {"x": (1, "seq", 4)}, {"seq": 1})
    assert_freed(
        lambda x: op.Relu(x, name="a"), {"x": (1, "seq", 4)}, {"seq": 1}, {"seq": 3}, keep="a"
    )


def test_a_size_that_had_shrunk_to_one():
    def fn(x):
        low = op.Conv(x, weights(4, 4, 5, 5))
        return op.Reshape(op.Relu(low, name="first"), [1, 4], name="flat")

    message = refusal(fn, {"x": (1, 4, "h", "w")}, {"h": 5, "w": 5})
    assert re.findall(r"The \w+ node '(\w+)'", message) == ["first", "flat"]
