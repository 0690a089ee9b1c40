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


def _along(d, x):
    """An operator with an axis signature, on floats of a known rank."""
    axis, rank, last = d.axis(x), x.rank, x.shape[-1]
    size, knob = x.shape[axis], d.choice(d.knobs)
    amounts = [d.choice([0, 0, 0, 1]) for _ in range(2 * rank)]
    factors = [d.choice([1, 1, 2]) for _ in range(rank)]
    letters, single = "abcde"[:rank], op.Cast(x, to=np.float32)

    def fixed(size):
        need(isinstance(size, int) and size)
        return size

    def per_axis():
        scale = np.float32(0.05) * np.arange(1, fixed(size) + 1, dtype=np.float32)
        return op.QuantizeLinear(single, scale, np.full(size, 9, np.uint8), axis=axis)

    def both_read():
        best, places = op.TopK(x, [1], axis=axis)
        return best + op.Cast(places, to=x.dtype)

    return d.choice(
        [
            lambda: op.Hardmax(x, axis=axis),
            lambda: op.CumSum(x, d.choice([np.int64(axis), np.int32([axis]), knob])),
            lambda: op.Einsum(x, d.numbers([fixed(last), 3], x.dtype), equation="...i,ij->...j"),
            lambda: op.Einsum(x, d.like(x), equation=f"{letters},{letters}->{letters[:0:-1]}"),
            lambda: op.QuantizeLinear(single, np.float32(0.05)),
            per_axis,
            lambda: op.DynamicQuantizeLinear(single)[0],
            lambda: op.Pad(x, amounts, mode=d.choice(["constant", "edge"])),
            lambda: op.Pad(x, [1, 0], None, [axis]),
            lambda: op.Tile(x, factors),
            lambda: op.Expand(x, [s if isinstance(s, int) and d.coin() else 1 for s in x.shape]),
            lambda: op.Expand(op.ReduceMax(x, [axis]), op.Shape(x)),
            lambda: op.Resize(single, None, np.float32(d.near(factors, [1.25] * rank))),
            lambda: op.Resize(single, None, None, op.Shape(x) * ints(*factors)),
            lambda: op.Trilu(x, upper=d.randint(0, 1)),
            lambda: op.TopK(x, [1], axis=axis)[d.randint(0, 1)],
            both_read,
            lambda: op.Split(x, [1, fixed(size) - 1], axis=axis)[0],
            lambda: op.GatherElements(x, op.ArgMax(x, axis=axis), axis=axis),
            lambda: op.OneHot(
                op.ArgMax(x, axis=axis, keepdims=0), 3, np.float32([0, 2]), axis=axis
            ),
            lambda: op.Dropout(x),
            lambda: op.Concat(x, op.Sin(x), axis=axis),
            lambda: op.Gather(x, ints(0, 0), axis=axis),
            lambda: op.Slice(x, [0], [END], [axis], [2]),
            lambda: op.ReduceSum(x, [axis], keepdims=d.randint(0, 1)),
            lambda: op.LayerNormalization(
                x, d.numbers(d.beside(x), x.dtype), axis=axis, epsilon=0.1
            ),
            lambda: op.Clip(x, np.full(1, -1, x.dtype), np.ones((), x.dtype)),
            lambda: op.MatMul(
                x, d.choice([op.Tanh(x).mT if rank > 1 else x, d.numbers([fixed(last)], x.dtype)])
            ),
            lambda: op.GlobalAveragePool(single),
        ]
    )()


def part_of_result(d, x):
    """A cut that may be hoisted above a few operators."""
    x = op.Tanh(floats(x))
    for _ in range(d.randint(1, 3)):
        need(x.rank)
        x = _along(d, floats(x))
    axis, knob = d.axis(x), d.choice(d.knobs)
    return d.choice(
        [
            lambda: op.Gather(x, np.int64(d.choice([0, -1])), axis=axis),
            lambda: op.Gather(x, op.Squeeze(knob, [0]), axis=axis),
            lambda: op.Gather(x, d.choice([ints(-1, 0), ints(0), ints()]), axis=axis),
            lambda: op.Slice(
                x, *d.choice([([0], [1]), ([1], [END]), ([1], [2]), ([0], [0])]), [axis]
            ),
            lambda: op.Slice(x, ints(0), knob, [axis]),
        ]
    )()


RARE = [
    *[fed_shape, part_of_result] * 12,
    *[padded_window, turned_gemm, given_normalization, given_attention] * 2,
]
