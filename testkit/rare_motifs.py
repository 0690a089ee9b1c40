"""More motifs: shapes that depend on what is fed, and settings that a rule might overlook."""

import numpy as np

from graphwright import op
from testkit.motifs import END, as_heads, by_channel, floats, ints, need


def fed_shape(d, x):
    """A motif in which a size, a bound or an axis is an input."""
    need(x.rank)
    knob, axis = d.choice(d.knobs), d.randrange(x.rank)

    def among(numbers, place):
        parts = [knob if i == place else d.held(ints(n)) for i, n in enumerate(numbers)]
        return op.Concat(*parts, axis=0)

    y = d.choice(
        [
            lambda: op.Slice(x, ints(0), knob, [axis]),
            lambda: op.Slice(x, knob, ints(END), [axis]),
            lambda: op.Slice(x, ints(0), ints(END), [axis], knob + 1),
            lambda: op.Reshape(x, among([1, -1], 0)),
            lambda: op.Reshape(x, op.Shape(op.Unsqueeze(x, knob))),
            lambda: op.Expand(op.Unsqueeze(x, [0]), among([1] * (x.rank + 1), 0)),
            lambda: op.Tile(x, among([1] * x.rank, axis)),
            lambda: op.Pad(x, among([0] * 2 * x.rank, axis)),
            lambda: op.Unsqueeze(x, knob),
            lambda: op.ReduceSum(x, knob, keepdims=d.randint(0, 1)),
            lambda: op.Gather(x, op.Range(np.int64(0), op.Squeeze(knob, [0]), 1), axis=axis),
        ]
    )()
    if y.shape and d.coin(0.15):
        y.set_shape([size if isinstance(size, int) else d.randint(1, 4) for size in y.shape])
    return y


def padded_window(d, x):
    x = as_heads(d, x)
    need(x.rank == 4 and isinstance(channels := x.shape[1], int) and channels)
    amounts = d.choices([0, 1, 2], k=4)
    if d.opset >= 18 and d.coin():
        x = op.Pad(x, amounts, d.choice([None, -0.0]), d.shuffled([2, -1]))
    else:
        x = op.Pad(x, [0, 0, *amounts[:2], 0, 0, *amounts[2:]])
    settings = d.choice([{"auto_pad": "VALID"}, {"auto_pad": "SAME_LOWER"}, {"pads": [0, 1, 1, 0]}])
    if "auto_pad" not in settings or d.coin():
        settings |= d.choice([{"strides": [2, 1]}, {"dilations": [1, 2]}])
    if d.coin():
        need("dilations" not in settings or "auto_pad" not in settings)  # runtimes differ on that
        return op.AveragePool(x, kernel_shape=[2, 3], count_include_pad=d.randint(0, 1), **settings)
    w = d.numbers([channels, channels, 2, 2], x.dtype)
    if d.coin(0.7):
        return by_channel(d, op.Conv(x, w, **settings))
    return by_channel(d, op.ConvTranspose(x, w, strides=[2, 2], output_padding=[1, 0]))


def turned_gemm(d, x):
    need(x.rank == 2 and isinstance(inner := x.shape[0], int))
    x = floats(x)
    w, c = d.numbers([inner, 3], x.dtype), d.choice([None, d.numbers([1], x.dtype)])
    y = op.Gemm(op.Transpose(op.Transpose(x)), w, c, transA=1, alpha=-0.5, beta=2.0)
    return by_channel(d, y) if d.coin() else y + op.ReduceSum(y, [1])


def given_normalization(d, x):
    x = floats(x)
    need(x.rank and all(isinstance(size, int) and size for size in x.shape[-2:]))
    axis = d.randint(-min(x.rank, 2), -1)
    shape = d.choice([x.shape[axis:], x.shape[-1:]])
    ones, scale = np.ones(shape, x.dtype), d.numbers(d.near(shape, d.beside(x)), x.dtype)
    if d.coin():
        return op.RMSNormalization(x, ones, axis=axis, epsilon=0.1) * scale + scale
    bias = d.choice([None, None, d.numbers(shape, x.dtype)])
    return op.LayerNormalization(x, ones, bias, axis=axis, epsilon=0.1) * scale + scale


def given_attention(d, x):
    part = as_heads(d, x)
    need(part.rank == 4 and isinstance(heads := part.shape[1], int) and heads)
    q, k = op.Concat(part, -part, axis=1), op.Sin(part)
    if d.coin(0.3):
        weights = op.Softmax(part @ op.Transpose(k, perm=[0, 1, 3, 2]), axis=-1)
        return op.Where(op.IsNaN(weights), 0, weights) @ k
    has_cache = d.coin(0.7)
    k, v = (op.Concat(y, part, axis=2) if has_cache else y for y in (k, op.Cos(part)))
    if is_repeated := d.coin():
        merged = [k.shape[0], 2 * heads, *k.shape[2:]]
        copies = (op.Expand(op.Unsqueeze(y, [2]), [1, 1, 2, 1, 1]) for y in (k, v))
        k, v = (op.Reshape(y, merged, allowzero=1) for y in copies)
    counts = {"q_num_heads": 2 * heads, "kv_num_heads": heads * (1 + is_repeated)}
    settings = d.choice([{}, counts, {"is_causal": 1}, {"softcap": 0.5}, {"scale": 2.0}])
    return op.Attention(q, k, v, **settings)


RARE = [*[fed_shape] * 12, *[padded_window, turned_gemm, given_normalization, given_attention] * 2]
