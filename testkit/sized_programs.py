"""Seeded programs that use their batch, length, height and width as model code does.

A program is a chain of steps. Each reads its sizes from `x.shape`, so a trace at fixed sizes is a
frozen export. No step is chosen for being easy to free.
"""

from dataclasses import dataclass, replace

import numpy as np

import graphwright as gw
from graphwright import op
from testkit.freezing import weights
from testkit.random_graphs import Dice

WIDTH = 4  # of features and channels, which is also one of the frozen lengths
LENGTHS = [1, 2, 3, 4, 4, 5, 6, 7, 8, 8, 8, 9, 12, 12, 16, 16, 20, 24]
END = 2**63 - 1
TOKENS, IMAGES, ROWS, HEADS = [], [], [], []  # the steps, by what they work on


def among(*families):
    def register(step):
        for family in families:
            family.append(step)
        return step

    return register


class Context(Dice):
    """What a step gets. A `stiff` step keeps the numbers that it has at the frozen sizes."""

    def __init__(self, seed, mask, stiff):
        super().__init__(seed)
        self.mask, self.stiff, self.numbers = mask, stiff, []

    def number(self, size, kind="count"):
        """A size that becomes a plain number: a count, or in a listed or an unlisted formula."""
        self.numbers.append((size, kind))
        return self.stiff[len(self.numbers) - 1][0] if self.stiff else size

    def const(self, array):
        return self.mask.get_owner_builder().create_const(np.asarray(array))

    def tensor(self, size):
        return self.mask.get_owner_builder().op.Identity(op.Add(self.const(np.int64(0)), size))

    def real(self, size, kind="listed"):
        return self.tensor(self.number(size, kind)).astype(np.float32)

    def positions(self, size):
        return op.Range(self.const(np.int64(0)), size, 1)

    def filled(self, number, *shape):
        return op.Expand(self.const(np.float32(number)), list(shape))


def cut(x, start, end, step=1, axis=1):
    return op.Slice(x, [start], [end], [axis], [step])


# Steps on [batch, length, WIDTH].


@among(TOKENS, TOKENS, ROWS)
def dense(d, x):
    n, s, c = x.shape
    if d.coin():
        return op.Tanh(x @ weights(c, c) + weights(c))
    return op.Gemm(x.reshape(d.choice([n * s, -1]), c), weights(c, c), weights(c)).reshape(n, s, c)


@among(TOKENS, TOKENS, IMAGES, ROWS)
def activation(d, x):
    return d.choice([op.Relu, op.Sigmoid, op.Softmax, lambda v: v * op.Sigmoid(v * 1.702)])(x) - 0.3


@among(TOKENS, IMAGES)
def fixed_factor(d, x):
    return x * d.choice([0.5, 0.125, 0.25, 2.0, 0.3, 8.0]) + d.choice([0.1, 1.0, 4.0])


@among(TOKENS, ROWS)
def normalized(d, x):
    centred = x - op.ReduceMean(x, [axis := d.choice([1, 2, 2])])
    return centred / op.Sqrt(op.ReduceMean(centred * centred, [axis]) + 0.01)


@among(TOKENS, TOKENS, ROWS)
def attention(d, x):
    n, s, c = x.shape
    q = (x @ weights(c, c)).reshape(n, s, 2, c // 2).transpose(0, 2, 1, 3)
    scores = q @ q.transpose(0, 1, 3, 2) * 0.7
    if d.coin(0.25):
        scores = scores + op.Trilu(d.filled(-9, s, s), 1)
    elif d.coin(0.25):
        scores = op.Where(d.positions(s)[:, None] >= d.positions(s), scores, -9.0)
    if d.coin():
        scores = scores.reshape(n * 2, s, s)
        q = q.reshape(n * 2, s, c // 2)
    y = (op.Softmax(scores) @ q).reshape(n, 2, s, c // 2)
    return y.transpose(0, 2, 1, 3).reshape(n, d.choice([s, -1]), c)


@among(TOKENS, ROWS)
def convolution(d, x):
    pads, stride = d.choice([([1, 1], 1), ([1, 1], 1), ([2, 0], 1), ([1, 1], 2), ([0, 0], 1)])
    kernel = weights(WIDTH, WIDTH, 3)
    return op.Conv(x.transpose(0, 2, 1), kernel, pads=pads, strides=[stride]).transpose(0, 2, 1)


@among(TOKENS, ROWS)
def recurrent(d, x):
    n, s, c = x.shape
    first = d.filled(0.5, 1, n, c) if d.coin() else None
    y = op.GRU(
        x.transpose(1, 0, 2),
        weights(1, 3 * c, c),
        weights(1, 3 * c, c),
        None,
        None,
        first,
        hidden_size=c,
    )
    return (op.Squeeze(y, [1]) if d.coin() else y.reshape(s, n, c)).transpose(1, 0, 2)


@among(TOKENS, ROWS)
def scanned(d, x):
    def step(state, item):
        return (state := op.Tanh(state + item)), state

    start = d.filled(0.1, x.shape[0], WIDTH)
    return gw.scan(step, start, x.transpose(1, 0, 2))[1].transpose(1, 0, 2)


@among(TOKENS, ROWS)
def looped(d, x):
    """Over the positions, over all but some, or a fixed number of times."""
    if d.coin(0.3):
        return gw.while_loop(lambda i, _: i < 3, lambda i, v: (i + 1, op.Tanh(v + x)), (0, x))[1]
    count = d.tensor(x.shape[1] - d.choice([0, 0, 1, 3]))
    start = 0, d.filled(0, x.shape[0], WIDTH)
    _, total = gw.while_loop(
        lambda i, _: i < count, lambda i, t: (i + 1, op.Tanh(t + op.Gather(x, i, axis=1))), start
    )
    return x + total[:, None]


@among(TOKENS, TOKENS, ROWS)
def sliced(d, x):
    s, k = x.shape[1], d.choice([1, 2, 2, 3])
    bounds = [(-k, END), (0, -k), (k, END), (0, k), (0, s - k), (s - k, s), (k, s), (0, s)]
    bounds += [(0, s // 2), (s // 2, END), (-d.number(s // 3), END), (0, 8), (-8, END), (0, END, 2)]
    return cut(x, *d.choice([*bounds, (-1, -END, -1), (s - 1, -END, -1)]))


@among(TOKENS, ROWS)
def picked(d, x):
    s = x.shape[1]
    at = d.choice([0, -1, 1, s - 1, s // 2, None])
    return x + op.Gather(x, [d.number(s - 2) if at is None else at], axis=1)


@among(TOKENS, ROWS)
def reordered(d, x):
    s = x.shape[1]
    at = d.positions(s)
    return op.Gather(
        x,
        d.choice(
            [lambda: s - 1 - at, lambda: op.Mod(at + 1, d.tensor(s)), lambda: op.Div(at, 2)]
        )(),
        axis=1,
    )


@among(TOKENS, ROWS)
def shifted(d, x):
    s = x.shape[1]
    first = d.choice([lambda: cut(x, -1, END), lambda: d.filled(0, x.shape[0], 1, WIDTH)])()
    return op.Concat(first, cut(x, 0, d.choice([-1, s - 1])), axis=1)


@among(TOKENS, ROWS)
def padded(d, x):
    s = x.shape[1]
    pads = [(1, 1), (2, 0), (0, -s % 4), (0, 40 - s), ((40 - s) // 2, (41 - s) // 2), (0, s)]
    before, after = d.choice(pads)
    if d.coin(0.3):
        return op.Concat(x, d.filled(0, x.shape[0], after, WIDTH), axis=1)
    return op.Pad(x, [0, before, 0, 0, after, 0])


@among(TOKENS, ROWS)
def placed(d, x):
    s, table = x.shape[1], d.const(weights(200, WIDTH))
    if d.coin(0.1):
        return x * op.Cos((d.number(s, "unlisted") - d.positions(s)).astype(np.float32)[:, None])
    first = d.number(s, "unlisted") - s  # 0, but a stiff step keeps its last position
    at = d.positions(s) + first
    if d.coin():
        return x + (
            cut(table, 40 + first, 40 + first + s, axis=0) if d.coin() else op.Gather(table, at + 2)
        )
    forms = [
        lambda: at,
        lambda: s - at,
        lambda: op.Min(at, 9),
        lambda: op.Div(at, 8),
        lambda: at < 10,
    ]
    column = d.choice(forms)().astype(np.float32)[:, None]
    return x + column if d.coin() else x * op.Cos(column)


@among(TOKENS, TOKENS, ROWS)
def averaged(d, x):
    n, s, c = x.shape
    means = [
        lambda: op.ReduceMean(x, [1]),
        lambda: op.ReduceMax(x, [1]),
        lambda: op.ReduceSum(x, [1]) / d.tensor(s).astype(np.float32),
        lambda: op.ReduceSum(x, [1, 2]) / d.tensor(s * c).astype(np.float32),
        lambda: op.ReduceSum(x * x, [1]) / d.tensor(s + 1).astype(np.float32) @ weights(c, c),
        lambda: op.ReduceSum(x, [1]) * 0.3 / d.tensor(s).astype(np.float32),
        lambda: (d.filled(1, 1, s) / d.tensor(s).astype(np.float32)) @ x,
        lambda: op.ReduceSum(op.Softmax(x, axis=1) * x, [1]),
        lambda: op.CumSum(x, 1) / (d.positions(s) + 1).astype(np.float32)[:, None],
    ]
    mean = d.choice(means)()
    return d.choice(
        [
            lambda: x - mean,
            lambda: op.Expand(mean, [n, s, c]) * x,
            lambda: op.Expand(mean, [n, s, c]),
        ]
    )()


@among(TOKENS, IMAGES)
def scaled(d, x):
    s = x.shape[1 if x.rank == 3 else 3]
    forms = [
        lambda: x / d.real(s),
        lambda: x / op.Sqrt(d.real(s)),
        lambda: x * op.Log(d.real(s + 1)),
        lambda: op.Min(x * 9, d.real(s - 1)) * 0.11,
        lambda: x + d.real(s),
        lambda: x * (3 / d.real(s, "unlisted")),
    ]
    return op.Sin(d.choice(forms)())


@among(TOKENS, ROWS)
def windows(d, x):
    n, s, c = x.shape
    size = d.choice([2, 4])
    count = d.number(s // size)
    parts = x.reshape(*d.choice([(n, count, -1, c), (n, -1, count, c)]))
    return op.Softmax(parts, axis=2).reshape(n, s, c)


@among(TOKENS, ROWS)
def flattened(d, x):
    n, s, c = x.shape
    if d.coin():
        return op.Softmax(x.reshape(n, d.choice([s * c, -1]))).reshape(n, s, c)
    flat = op.Softmax(op.Flatten(x.transpose(0, 2, 1)))
    return flat.reshape(n, c, d.choice([s, -1])).transpose(0, 2, 1)


@among(TOKENS, ROWS)
def repeated(d, x):
    n, s, c = x.shape
    forms = [
        lambda: op.Concat(x, -x, axis=1),
        lambda: op.Expand(x[:, :, None], [n, s, 2, c]).reshape(n, 2 * s, c),
        lambda: op.Tile(x, [1, 2, 1]),
        lambda: op.Tile(op.ReduceMax(x, [1]), [1, s, 1]),
        lambda: op.Concat(op.Expand(d.const(weights(1, 1, c)), [n, 1, c]), x, axis=1),
    ]
    return d.choice(forms)()


@among(TOKENS, ROWS)
def ranked(d, x):
    s = x.shape[1]
    if d.coin():
        return op.TopK(x, [d.choice([s, s // 2, 2])], axis=1)[0]
    best = op.ArgMax(x @ weights(WIDTH), axis=1, keepdims=0)
    rows = op.Gather(x.reshape(-1, WIDTH), best + d.positions(x.shape[0]) * s)
    return x + rows[:, None]


@among(TOKENS, ROWS)
def halves(d, x):
    s = x.shape[1]
    a, b = (
        op.Split(x, [s // 2, s - s // 2], axis=1)
        if d.coin()
        else op.Split(x, axis=1, num_outputs=2)
    )
    return op.Concat(b, a, axis=1)


@among(TOKENS, ROWS)
def masked(d, x):
    """It starts again from the mask's length."""
    kept = (d.mask > -0.5).astype(np.float32)[:, :, None]
    x = op.ReduceMean(x, [1]) + d.mask[:, :, None]
    if d.coin():
        return op.Softmax(x + (1 - kept) * -30, axis=1)
    return x - op.ReduceSum(x * kept, [1]) / op.Clip(op.ReduceSum(kept, [1]), 1e-9)


@among(ROWS, ROWS, ROWS)
def across_rows(d, x):
    n, s, c = x.shape
    forms = [
        lambda: op.ReduceMean(x, [0]),
        lambda: op.Softmax(x, axis=0),
        lambda: op.CumSum(x, 0),
        lambda: cut(x, -1, -END, -1, axis=0),
        lambda: cut(x, 0, n + 1 - d.number(n), axis=0),  # the first row
        lambda: op.Gather(x, op.ArgMax(op.ReduceSum(x, [1, 2], keepdims=0), axis=0)),
        lambda: op.DequantizeLinear(*op.DynamicQuantizeLinear(x)),
        lambda: op.Shape(op.NonZero(x > 2))[1].astype(np.float32) + x,
        lambda: op.ReduceSum(op.Compress(x.reshape(-1), x.reshape(-1) > 3)) + x,
        lambda: (x.reshape(n, -1) @ x.reshape(n, -1).T @ x.reshape(n, -1)).reshape(n, s, c),
        lambda: x / d.real(n, "unlisted"),
    ]
    return d.choice(forms)()


@among(ROWS)
def doubled_batch(d, x):
    n = x.shape[0]
    both = op.Tanh(op.Concat(x, -x, axis=0) @ weights(WIDTH, WIDTH) + 0.2)
    return cut(both, 0, n, axis=0) * cut(both, n, 2 * n, axis=0)


# Steps on [batch, WIDTH, height, width].


@among(IMAGES, IMAGES, IMAGES)
def convolved(d, x):
    size, stride = d.choice([(1, 1), (3, 1), (3, 1), (3, 2)])
    return op.Conv(
        x, weights(WIDTH, WIDTH, size, size) / size, pads=[size // 2] * 4, strides=[stride] * 2
    )


@among(IMAGES)
def same_padding(d, x):
    size = d.choice([3, 4])
    totals = [size - 2 + s % 2 for s in x.shape[2:]]
    pads = [0, 0, *(t // 2 for t in totals), 0, 0, *(t - t // 2 for t in totals)]
    return op.Conv(op.Pad(x, pads), weights(WIDTH, WIDTH, size, size) / size, strides=[2, 2])


@among(IMAGES)
def pooled(d, x):
    return d.choice([op.MaxPool, op.AveragePool])(x, kernel_shape=[2, 2], strides=[2, 2])


@among(IMAGES)
def gated(d, x):
    n, c, h, w = x.shape
    mean = (
        op.GlobalAveragePool(x)
        if d.coin(0.7)
        else op.ReduceSum(x, [2, 3]) / d.tensor(h * w).astype(np.float32)
    )
    return x * op.Sigmoid(mean.reshape(n, c) @ weights(c, c)).reshape(n, c, 1, 1)


@among(IMAGES)
def pyramid(d, x):
    low = op.Conv(x, weights(WIDTH, WIDTH, 3, 3) / 3, strides=[2, 2], pads=[1] * 4)
    return x + op.Resize(d.choice([low, op.GlobalAveragePool(low)]), None, None, list(x.shape))


@among(IMAGES)
def resized(d, x):
    n, c, h, w = x.shape
    if d.coin(0.4):
        return op.Resize(x, None, np.float32([1, 1, 2, 2]))
    return op.Resize(x, None, None, [n, c, *d.choice([(2 * h, 2 * w), (8, 8), (h + 1, w)])])


@among(IMAGES)
def as_tokens(d, x):
    n, c, h, w = x.shape
    if d.coin():
        t = op.Softmax(x.reshape(n, c, h * w).transpose(0, 2, 1) @ weights(c, c), axis=1)
        return t.reshape(n, h, w, c).transpose(0, 3, 1, 2)
    t = op.CumSum(x.transpose(0, 1, 3, 2).reshape(n, c, -1), 2)
    return op.Sin(t.reshape(n, c, w, h).transpose(0, 1, 3, 2))


@among(IMAGES)
def pixel_shuffle(d, x):
    n, c, h, w = x.shape
    y = x.reshape(n, 1, 2, 2, h, w).transpose(0, 1, 4, 2, 5, 3).reshape(n, 1, 2 * h, 2 * w)
    return op.Conv(y, weights(c, 1, 1, 1))


@among(IMAGES)
def cropped(d, x):
    h, w = x.shape[2:]
    starts, ends = d.choice([([1, 1], [-1, -1]), ([1, 0], [h, w]), ([h // 4, 0], [h - h // 4, w])])
    return op.Slice(x, starts, ends, [2, 3])


@among(IMAGES)
def with_grid(d, x):
    w = x.shape[3]
    return x + d.positions(w).astype(np.float32) / d.tensor(w).astype(np.float32)


# Last steps, which may change the rank.


@among(HEADS, HEADS, HEADS)
def whole(d, x):
    return op.Identity(x)


@among(HEADS)
def summary(d, x):
    axes = [1] if x.rank == 3 else [2, 3]
    return d.choice([op.ReduceMean, op.ReduceMax, op.ReduceSum])(x, axes, keepdims=0) @ weights(
        WIDTH, 3
    )


@among(HEADS)
def flat(d, x):
    return x.reshape(*d.choice([(x.shape[0], -1), (-1, WIDTH)]))


@among(HEADS)
def one_position(d, x):
    return op.Gather(x, d.choice([0, -1]), axis=1)


@dataclass(frozen=True)
class Program:
    seed: int
    steps: tuple
    shapes: dict  # of the inputs, with names
    frozen: dict  # the size of each name
    freed: tuple  # the names that are dynamic
    stiff: dict  # by a step's place: the numbers that it keeps, or None if it is left out

    def __call__(self, x, mask, numbers=None):
        for place, step in enumerate(self.steps):
            if (stiff := self.stiff.get(place, ())) is not None:
                x = step(d := Context(f"{self.seed} {place}", mask, stiff), x)
                if numbers is not None:
                    numbers[place] = d.numbers
        return {"y": x}

    def with_stiff(self, stiff):
        return replace(self, stiff=stiff)


def random_program(seed, is_batch):
    """If not `is_batch`, its lengths are dynamic, and now and then its batch as well."""
    d = Dice(seed)
    is_image = d.coin(0.3)
    family = IMAGES if is_image else ROWS if is_batch else TOKENS
    steps = (*d.choices(family, k=d.choice([1, 1, 2, 2, 3, 4])), d.choice(HEADS))
    lengths = ("h", "w") if is_image else ("seq",)
    shapes = {
        "x": ("n", WIDTH, "h", "w") if is_image else ("n", "seq", WIDTH),
        "mask": ("n", lengths[0]),
    }
    frozen = {"n": d.choice([1, 1, 1, 2, 2, 4]), **dict.fromkeys(lengths, d.choice(LENGTHS))}
    frozen[lengths[-1]] = d.choice([frozen[lengths[-1]], d.choice(LENGTHS)])
    freed = ("n",) if is_batch else (*lengths, *["n"] * d.coin(0.3))
    return Program(seed, steps, shapes, frozen, freed, {})
