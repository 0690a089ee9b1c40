"""Attention, its cache and rotary embeddings, against their formulas in NumPy."""

import os

import numpy as np
import pytest

import graphwright as gw
from graphwright import nn
from testkit.decoding import attended, rotated
from testkit.support import judge

SEEDS = int(os.environ.get("GRAPHWRIGHT_SEEDS", "80"))
MASKS = [None, "bt", "bt", "st", "b11t", "b4st", "11st", "b1s1"]  # batch, seq, total


def joined(x):
    return x.swapaxes(1, 2).reshape(len(x), x.shape[2], -1)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_attention(seed):
    """Masks are random, so there is padding on the left, and rows that see no key."""
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    b, feeds = gw.GraphBuilder("g", opset=pick(23, 23, 24, 17)), {}

    def fed(array, *shape):
        feeds[name := f"x{len(feeds)}"] = array
        return b.create_input(name=name, data_type=array.dtype, shape=shape)

    def projected(array, length):
        _, heads, _, size = array.shape
        if is_packed:
            return fed(joined(array), "b", length, heads * size)
        return fed(array, "b", heads, length, size)

    dtype, is_packed, is_causal = pick("f4", "f4", "f2"), pick(False, True), pick(False, True)
    groups, seq, past, scale = pick(1, 2, 4), pick(1, 3), pick(None, "none", 0, 4), pick(None, 0.7)
    before, new = past if type(past) is int else 0, seq if is_causal else pick(1, 5)
    window, total = pick(None, 2) if is_causal else None, before + new
    q = rng.normal(size=(2, 4, seq, 8)).astype(dtype)
    k, v = (rng.normal(size=(2, groups, total, size)).astype(dtype) for size in (8, 6))
    ago, bias, mask = np.arange(before, before + seq)[:, None] - np.arange(total), 0.0, None
    if form := pick(*MASKS):
        sizes = {"b": 2, "s": seq, "t": total, "1": 1, "4": 4}
        bias = np.where(seen := rng.random([sizes[axis] for axis in form]) < 0.6, 0, -np.inf)
        given = pick(
            seen, seen.astype(np.int64), np.float32(bias + rng.integers(3, size=seen.shape))
        )
        mask = fed(given, *(int(axis) if axis.isdigit() else axis for axis in form))
        bias = given if given.dtype == np.float32 else bias
        bias = bias[:, None, None] if form == "bt" else bias
        mask = mask[:, None, None] if form == "bt" and given.dtype == np.float32 else mask
    bias = np.where((ago >= 0) & (ago < (window or total)) | (not is_causal), bias, -np.inf)

    cache = None if past is None else nn.KVCache()
    if type(past) is int:
        cache = nn.KVCache([[fed(x[:, :, :past], "b", groups, "p", x.shape[3]) for x in (k, v)]])
    y = nn.attention(
        projected(q, "s"),
        *(projected(x[:, :, before:], "s" if is_causal else "new") for x in (k, v)),
        heads=4 if is_packed else None,
        mask=mask,
        is_causal=is_causal,
        window=window,
        scale=scale,
        cache=cache,
    )
    for result in (y, *(cache.present[0] if cache else ())):
        b.set_output(result)
    found, *present = judge(b.to_onnx(), feeds).values()
    expected = attended(q, k, v, bias, scale)
    expected = (joined(expected) if is_packed else expected).astype(dtype)
    np.testing.assert_allclose(found, expected, atol=1e-2 if dtype == "f2" else 1e-5, strict=True)
    for kept, whole in zip(present, (k, v) if cache else (), strict=True):
        np.testing.assert_array_equal(kept, whole)


@pytest.mark.parametrize("opset", [23, 17])
@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize("pairs", [4, 2])
def test_rotary(opset, interleaved, pairs):
    b, x = gw.GraphBuilder("g", opset=opset), np.random.default_rng(0).random((2, 3, 5, 8), "f4")
    frequencies = 100 ** -(np.arange(pairs) / pairs)
    positions = np.arange(10).reshape(2, 5) if pairs == 4 else np.arange(3, 8)
    fed = b.create_input(name="at", data_type=np.int64, shape=["b", "s"][-positions.ndim :])
    options = {"theta": 100 if pairs == 4 else frequencies, "interleaved": interleaved}
    b.set_output(nn.rotary(b.create_input(name="x", shape=["b", 3, "s", 8]), fed, **options))
    b.set_output(nn.rotary(b.create_input(name="y", shape=["b", "s", 24]), fed, heads=3, **options))
    order = (
        np.arange(2 * pairs).reshape(pairs, 2).T.ravel() if interleaved else np.arange(2 * pairs)
    )
    expected = x.copy()
    expected[..., order] = rotated(x[..., order], positions, frequencies)
    split, packed = judge(b.to_onnx(), {"x": x, "y": joined(x), "at": positions}).values()
    np.testing.assert_allclose(split, expected, atol=1e-5)
    np.testing.assert_allclose(packed, joined(expected), atol=1e-5)


@pytest.mark.parametrize("window", [None, 4])
def test_layers_share_masks_and_angles_and_leave_optimize_nothing(window):
    b = gw.GraphBuilder("g")
    x = b.create_input(name="x", shape=["batch", "seq", 8])
    mask = b.create_input(name="mask", data_type=np.int64, shape=["batch", "past + seq"])
    positions = b.create_input(name="positions", data_type=np.int64, shape=["batch", "seq"])
    cache = nn.KVCache.from_inputs(b, 3, ["batch", 2, "past", 4])
    for _ in range(3):
        q = nn.rotary(x, positions, heads=2)
        x = nn.attention(q, q, x, heads=2, mask=mask, is_causal=True, window=window, cache=cache)
    b.set_output(x, name="y")
    cache.set_outputs()
    assert b.inputs[-1].name == "past_key_values.2.value" and str(cache.length) == "past"
    assert str(b.value("present.2.key").shape) == "(batch, 2, past + seq, 4)"
    assert b.optimize(verify=False).edits == 0
    with pytest.raises(gw.GraphError, match="3 pairs has had its attention"):
        nn.attention(x, x, x, heads=2, cache=cache)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, m, c: nn.attention(x, x, x), "heads=None"),
        (lambda x, m, c: nn.attention(x, x, x, heads=3), "heads=3"),
        (lambda x, m, c: nn.attention(x, x, x, heads=2, mask=m, cache=c), r"past \+ seq keys"),
        (lambda x, m, c: nn.attention(x, x, x, heads=2, mask=x), r"\[batch, heads, seq, keys\]"),
        (lambda x, m, c: nn.attention(x[:, -1:], x, x, heads=2, is_causal=True), "key for each"),
        (
            lambda x, m, c: nn.attention(x, x, x, heads=2, window=0, cache=c),
            "must each be positive",
        ),
        (
            lambda x, m, c: nn.attention(*[x.reshape(3, 3, 8)] * 3, heads=2, mask=np.tri(3) > 0),
            "four axes",
        ),
        (lambda x, m, c: nn.rotary(x, 3, heads=2), "Positions are"),
        (lambda x, m, c: nn.rotary(x[..., :6], m, heads=2), "no 2 pairs to rotate"),
        (lambda x, m, c: nn.attention(x, x, x, heads=2, mask=m * 1.0), "ones and zeros"),
        (lambda x, m, c: nn.layer_norm(x, {"gamma": x}), "no weight 'weight' among .'gamma'"),
    ],
)
def test_what_could_be_misread_is_refused(call, message):
    b = gw.GraphBuilder("g")
    x = b.create_input(name="x", shape=["batch", "seq", 8])
    mask = b.create_input(name="mask", data_type=np.int64, shape=["batch", "seq"])
    cache = nn.KVCache.from_inputs(b, 1, ["batch", 2, "past", 4])
    with pytest.raises(gw.GraphError, match=message):
        call(x, mask, cache)
    assert cache.present == []
