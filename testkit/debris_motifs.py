"""Motifs for what exporters leave behind, and for results of which only a part is used."""

import numpy as np

from graphwright import op
from testkit.motifs import (
    END,
    binary,
    constant_arithmetic,
    floats,
    ints,
    joins,
    need,
    normalization,
    reduce,
    size_of,
    unary,
    views,
)


def fixed_width(d, x):
    """Floats whose last axis has a known size."""
    x = floats(x)
    need(x.rank)
    return x if isinstance(x.shape[-1], int) and x.shape[-1] else op.Unsqueeze(x, [x.rank])


def tokens(d, x):
    """[batch, length, width]."""
    x = fixed_width(d, x)
    need(x.rank <= 3)
    return x if x.rank == 3 else op.Unsqueeze(x, d.choice([[0, 1], [1, 0]])[: 3 - x.rank])


def dense(d, x, columns=4):
    x = fixed_width(d, x)
    y = x @ d.numbers([x.shape[-1], columns], x.dtype)
    return y + d.numbers([columns], x.dtype) if d.coin() else y


def along_axis(d, x):
    return d.choice([op.Softmax, op.LogSoftmax])(floats(x), axis=d.axis(x))


def layer_norm(d, x):
    x = fixed_width(d, x)
    return op.LayerNormalization(x, d.numbers(x.shape[-1:], x.dtype), epsilon=0.1)


def own_product(d, x):
    need(x.rank and x.rank > 1)
    return floats(x) @ floats(d.like(x)).mT


def selection(d, x):
    steps = [unary, binary, constant_arithmetic, views, reduce, joins, normalization]
    for _ in range(d.randint(1, 4)):
        x = d.choice([*steps, dense, dense, along_axis, layer_norm, own_product, heads])(d, x)
        d.pool.append(x)
    axis, other = d.axis(x), d.axis(x)
    start, end = d.choice([(0, 1), (-1, END), (1, END), (0, -1), (1, 3), (0, 0)])
    return d.choice(
        [
            lambda: op.Gather(x, np.int64(d.choice([0, 0, -1, 1])), axis=axis),
            lambda: op.Gather(x, d.choice([ints(-1), ints(0, 0), ints(1, 0)]), axis=axis),
            lambda: op.Gather(x, op.Squeeze(size_of(d, x, axis), [0]) - 1, axis=axis),
            lambda: op.Slice(x, [start], [end], [axis], d.choice([None, None, [2]])),
            lambda: op.Slice(x, [start, 0], [end, 1], [axis, other]),
            lambda: op.Slice(x, [-1], [-3], [axis], [-1]),
            lambda: op.Slice(x, size_of(d, x, other) - 1, ints(END), [axis]),
        ]
    )()


def heads(d, x):
    need(d.opset >= 23)
    x = tokens(d, x)
    if d.coin(0.3):
        stack = op.Reshape(dense(d, x, 12), [0, 0, 3, 2, 2]).transpose(2, 0, 3, 1, 4)
        by_split = d.coin() and [op.Squeeze(y, [0]) for y in op.Split(stack, [1, 1, 1])]
        q, k, v = d.shuffled(by_split or [stack[place] for place in (0, -2, 2)])
    else:
        counts = [2, *[d.choice([1, 2])] * 2]
        split = (op.Reshape(dense(d, x, 2 * count), [0, 0, count, 2]) for count in counts)
        q, k, v = (y.transpose(0, 2, 1, 3) for y in split)
    if d.coin(0.3):
        angles = op.ReduceSum(x, [2])
        interleaved = d.randint(0, 1)
        q = op.RotaryEmbedding(q, op.Cos(angles), op.Sin(angles), interleaved=interleaved)
    mask = op.Unsqueeze(op.Sin(own_product(d, x)), [1]) if d.coin() else None
    if mask is None and d.coin(0.3):
        y, keys, _ = op.Attention(q, k, v, None, op.Sin(k), op.Cos(v), outputs=3)
        d.pool.append(keys)
    else:
        y = op.Attention(q, k, v, mask, is_causal=int(d.coin(0.2)))
    return op.Reshape(y.transpose(d.near([0, 2, 1, 3], [0, 2, 3, 1])), [0, 0, 4])


def counting(d, x, axis, unit_axes):
    end = op.Squeeze(size_of(d, x, axis), [0])
    return op.Unsqueeze(op.Range(np.int64(d.near(0, 1)), end, np.int64(d.near(1, 2))), unit_axes)


def mask_prologue(d, x):
    """As transformers reads its mask. The keys may be counted on another value."""
    need(x.rank and x.rank > 1)
    x = x if x.rank == 2 else op.ReduceSum(floats(x), list(range(2, x.rank)), keepdims=0)
    mask, keyed = floats(x) > 0.0137, d.choice([x, x, d.choice(d.pool)])
    rows = counting(d, x, 0, [1, 2, 3])
    columns = counting(d, keyed, 1 if keyed is x else d.axis(keyed), [0, 1, 2])
    if d.coin():
        at = columns + rows * size_of(d, x, d.near(1, 0))
        picked = op.Squeeze(op.Gather(op.Flatten(mask, axis=2), at), [4])
    else:
        shape = op.Shape(rows + columns)
        parts = [op.Unsqueeze(op.Expand(y, shape), [4]) for y in (rows, columns)]
        picked = op.GatherND(mask, op.Concat(*parts[:: d.near(1, -1)], axis=4))
    compare = d.choice([op.GreaterOrEqual, op.GreaterOrEqual, op.Greater, op.Less, op.LessOrEqual])
    bound = d.choice([np.int64(0), np.int64(0), np.int64(-1), size_of(d, x, 1), columns])
    return op.Where(compare(counting(d, x, 1, [0, 1, 3]), bound) & picked, 0.5, np.float32(-2))


def ranged_gather(d, x):
    axis = d.axis(x)
    end = op.Squeeze(size_of(d, x, d.near(axis, 0)), [0])
    return op.Gather(x, op.Range(np.int64(0), end, np.int64(d.near(1, 2))), axis=axis)


def filled(d, x):
    fill = np.full(1, d.choice([0, 1, 2]), x.dtype)
    wide = op.ConstantOfShape(op.Shape(d.choice([x, d.choice(d.pool)])), value=fill)
    return d.choice([op.Add, op.Mul, op.Sub])(*d.shuffled([d.choice([unary, binary])(d, wide), x]))


def flat_product(d, x):
    x = tokens(d, x)
    rows, turned = op.Reshape(x, [-1, x.shape[2]]), d.randint(0, 1)
    w = d.numbers([x.shape[2], 3][:: 1 - 2 * turned], x.dtype)
    bias = d.choice([None, d.numbers([3], x.dtype), d.numbers([1, 1], x.dtype)])
    y = op.Gemm(rows, w, bias, transB=turned, alpha=d.near(1.0, 2.0), beta=d.near(1.0, 0.5))
    leading = [size_of(d, x, axis) for axis in d.near([0, 1], [1, 0])]
    return op.Reshape(y, op.Concat(*leading, ints(3), axis=0))


def column_scales(d, x):
    y = dense(d, x)
    need(y.rank)
    for _ in range(d.randint(1, 3)):
        constant = abs(d.numbers(d.near([4], d.beside(y)), y.dtype)) + 0.5
        y = d.choice([op.Add, op.Sub, op.Mul, op.Div])(y, constant)
    if y.rank < 2 or d.coin(0.7):
        return y
    return (y * 0.3) @ (op.Tanh(y).mT * d.near(0.7, y[..., :1, :1]))


def tied_weights(d, x):
    need(x.rank is not None)
    table = d.numbers([100, 4], "f4")
    found = op.Gather(table, op.Cast(floats(x) > 0.0137, to=np.int64))
    weights = table.T.copy()
    weights[-1, -1] = d.near(weights[-1, -1], 7)
    return op.ReduceMax(found @ weights, [found.rank - 1], keepdims=0)


def measured(d, x):
    """A value that is computed only for its sizes."""
    y = d.choice([dense, views, joins, reduce])(d, op.Tanh(floats(x)))
    return op.Shape(y) if d.coin(0.3) else x + op.Cast(size_of(d, y, d.axis(y)), to=x.dtype)


def resized(d, x):
    need(x.rank == 2)
    x = op.Unsqueeze(op.Cast(x, to=np.float32), [0, 1])
    sizes = [size_of(d, x, axis) * d.randint(1, 3) + d.near(0, 1) for axis in (2, 3)]
    return op.Resize(
        x,
        None,
        None,
        op.Concat(ints(1, 1), *sizes, axis=0),
        mode=d.choice(["nearest", "linear"]),
        coordinate_transformation_mode=d.choice(["half_pixel", "asymmetric", "align_corners"]),
    )


def widened_norm(d, x):
    x = fixed_width(d, x)
    wide = op.Cast(op.Cast(op.Tanh(x), to=np.float16), to=np.float32)
    y = op.LayerNormalization(wide, np.ones(x.shape[-1], np.float32), epsilon=0.1)
    return op.Cast(y, to=d.near(np.float16, np.float64))


def residual(d, x):
    x = tokens(d, x)
    return layer_norm(d, x + op.Tanh(x))


DEBRIS = [
    *[selection] * 6,
    *[heads, mask_prologue] * 2,
    *[ranged_gather, filled, flat_product, column_scales, tied_weights, measured, resized],
    *[widened_norm, residual],
]
