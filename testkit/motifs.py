"""Pieces of random graphs: what the rules look for, and what nearly looks like it.

A motif takes the dice and a value, and gives a value. It may raise `GraphError` or `Unfit` if the
value does not suit it.
"""

import math

import numpy as np

import graphwright as gw
from graphwright import op

END = 2**63 - 1
TYPES = ["f4"] * 4 + ["f8", "f2", "i8", "i4", "u1", "?"]
MOTIFS = []


class Unfit(Exception):
    pass


def motif(function):
    MOTIFS.append(function)
    return function


def need(condition):
    if not condition:
        raise Unfit


def ints(*numbers):
    return np.array(numbers, np.int64)


def floats(x):
    return x if x.dtype is not None and x.dtype.kind == "f" else op.Cast(x, to=np.float32)


def fixed_axis(d, x):
    axes = [axis for axis, size in enumerate(x.shape or ()) if isinstance(size, int) and size]
    need(axes)
    axis = d.choice(axes)
    return d.either_way(axis, x), x.shape[axis]


def size_of(d, x, axis):
    """A list of one size, in one of the ways in which exporters get it."""
    return d.choice(
        [
            lambda: op.Unsqueeze(op.Gather(op.Shape(x), np.int64(axis)), [0]),
            lambda: op.Gather(op.Shape(x), ints(axis)),
            lambda: op.Slice(op.Shape(x), [axis], [axis + 1 or END]),
            lambda: op.Cast(op.Cast(op.Gather(op.Shape(x), ints(axis)), to=np.int32), to=np.int64),
        ]
    )()


@motif
def unary(d, x):
    for _ in range(d.randint(1, 3)):
        x = getattr(op, d.choice(["Neg", "Neg", "Relu", "Abs", "Identity", "Tanh", "Dropout"]))(x)
    return x


@motif
def binary(d, x):
    other = d.like(x)
    other = d.choice([lambda: other, lambda: -other, lambda: op.Expand(other, op.Shape(x))])()
    function = getattr(op, d.choice(["Add", "Sub", "Mul", "Max", "Min", "Sum"]))
    return function(*d.shuffled([x, other]))


@motif
def constant_arithmetic(d, x):
    for _ in range(d.randint(1, 3)):
        name = d.choice(["Add", "Sub", "Mul", "Div"])
        numbers = [1, 1, 2, 3, 4, -1, -2] + [0, 0, -0.0, 0.5] * (name != "Div")
        constant = np.full(d.beside(x), d.choice(numbers)).astype(x.dtype)
        need(name != "Div" or constant.all())
        x = getattr(op, name)(*([x, constant] if name == "Div" else d.shuffled([x, constant])))
    return x


@motif
def reciprocal(d, x):
    divisor = op.Abs(floats(d.like(x))) + 1
    return floats(x) * (op.Reciprocal(divisor) if d.coin() else 1 / divisor)


@motif
def casts(d, x):
    first = x.dtype
    for dtype in [d.choice(TYPES), d.choice([first, first, d.choice(TYPES)])]:
        if x.dtype.kind == "f" and np.dtype(dtype).kind != "f":
            x = op.Abs(op.Tanh(x)) * 2.9371 + 0.0137  # in range, and away from whole numbers
        x = op.Cast(x, to=np.dtype(dtype)) if d.coin(0.8) else op.CastLike(x, np.ones(1, dtype))
    return x


@motif
def clips(d, x):
    for _ in range(2):
        bounds = [d.choice([None, -1, 0, 0.5, -math.inf]), d.choice([None, -0.5, 1, 6, math.inf])]
        x = op.Relu(x) if d.coin(0.3) else op.Clip(x, *bounds)
    return x


@motif
def where(d, x):
    shape = d.beside(x)
    known = np.full(shape, d.coin()) if d.coin(0.7) else d.numbers(shape, "?")
    condition = d.choice([lambda: known, lambda: x > 0.0137, lambda: x > 1])()
    for _ in range(d.randint(0, 2)):
        condition = op.Not(d.held(condition))
    if d.coin(0.3):
        logic = d.choice([op.And, op.Or, op.Xor])
        condition = logic(d.held(condition), np.full(d.beside(x), d.coin()))
    return op.Where(condition, *d.shuffled([x, d.choice([x, d.like(x)])]))


@motif
def transposes(d, x):
    need(x.rank)
    perm = d.shuffled(range(x.rank))
    y = op.Transpose(x, perm=perm if d.coin(0.9) else None)
    for _ in range(d.randint(0, 3)):
        y = d.choice([unary, constant_arithmetic, clips, binary, reduce, pads, joins])(d, y)
        d.pool.append(y)
    need(y.rank == x.rank)
    inverse = np.argsort(perm).tolist()
    return op.Transpose(y, perm=inverse if d.coin(0.7) else d.shuffled(perm))


@motif
def reduce(d, x):
    function = d.choice([op.ReduceSum, op.ReduceSum, op.ReduceL1])
    return function(x, [d.axis(x)], keepdims=int(d.coin(0.7)))


@motif
def views(d, x):
    for _ in range(d.randint(1, 3)):
        rank = x.rank or 0
        units = [axis for axis, size in enumerate(x.shape or ()) if gw.same(size, 1)]
        x = d.choice(
            [
                lambda x=x, rank=rank: op.Unsqueeze(x, [d.randint(-rank - 1, rank)]),
                lambda x=x, units=units: op.Squeeze(x, units[:1] if units and d.coin() else None),
                lambda x=x, rank=rank: op.Flatten(x, axis=d.randint(0, rank)),
                lambda x=x: op.Reshape(x, d.choice([[-1], [0, -1], [-1, 2], [1, -1], [0, 0, -1]])),
                lambda x=x, rank=rank: op.Reshape(x, ints(*[0] * rank, *[1] * d.randint(0, 1))),
                lambda x=x, rank=rank: op.Transpose(x, perm=d.shuffled(range(rank)) or None),
                lambda x=x, rank=rank: op.Tile(x, ints(*d.choices([1, 1, 2], k=rank))),
            ]
        )()
    return x


@motif
def computed_reshape(d, x):
    need(x.rank)
    source = d.like(x) if d.coin(0.3) else x
    parts = [size_of(d, source, axis) for axis in range(x.rank)]
    if len(parts) > 1 and d.coin():
        place = d.randrange(len(parts) - 1)
        parts[place : place + 2] = [parts[place] * parts[place + 1]]
    if d.coin(0.4):
        parts = d.shuffled(parts)
    if has_free_size := d.coin(0.4):
        need(0 not in x._value.shape)  # -1 beside a 0 is undefined
        parts[d.randrange(len(parts))] = ints(-1)
    if d.coin(0.3):
        parts.insert(d.randint(0, len(parts)), ints(1))
    target = op.Concat(*map(d.held, parts), axis=0)
    return op.Reshape(x, target, allowzero=1 if d.coin(0.4) and not has_free_size else None)


@motif
def expands(d, x):
    need(x.rank is not None)
    for _ in range(d.randint(1, 2)):
        other = d.choice(d.pool)
        parts = [ints(d.choice([1, 2]))] * d.coin() + [
            size_of(d, other, d.axis(other))
            if gw.same(size, 1) and d.coin(0.3)
            else ints(d.choice([1, 3 if gw.same(size, 1) else 1]))
            if d.coin()
            else size_of(d, x, axis)
            for axis, size in enumerate(x.shape)
        ]
        need(parts)
        target = op.Concat(*map(d.held, parts), axis=0)
        if d.coin(0.3):  # as torch spells -1
            ones = op.ConstantOfShape(op.Shape(target), value=ints(1))
            target = op.Where(op.Equal(target, ones * -1), ones, target)
        x = op.Expand(x, target)
    return x


@motif
def size_arithmetic(d, x):
    other = d.choice(d.pool)
    size = size_of(d, x, d.axis(x))
    for _ in range(d.randint(0, 3)):
        name = d.choice(["Add", "Sub", "Mul", "Div", "Mod", "Min", "Max"])
        is_number = name in ("Div", "Mod") or d.coin()
        operand = ints(d.choice([1, 2, 3, -2])) if is_number else size_of(d, other, d.axis(other))
        size = getattr(op, name)(size, operand)
    return d.choice(
        [
            lambda: x + op.Cast(size, to=x.dtype),
            lambda: op.Slice(x, ints(0), size, [d.axis(x)]),
            lambda: op.Slice(x, size, ints(END), [d.axis(x)]),
            lambda: op.Range(np.int64(0), op.Squeeze(size, [0]), np.int64(d.choice([1, 2, -1]))),
            lambda: op.Where(d.choice([op.Equal, op.Less])(size, ints(d.randint(0, 2))), x, -x),
            lambda: op.ConstantOfShape(op.Concat(op.Abs(size), ints(2), axis=0)),
            lambda: op.Concat(size, op.Shape(other), op.Unsqueeze(op.Size(x), [0]), axis=0)[::-1],
        ]
    )()


@motif
def shuffled_pad_sizes(d, x):
    need(x.rank == 2)
    sizes = op.Concat(size_of(d, x, d.axis(x)), ints(1, 0, 2), axis=0)
    return op.Pad(x, op.Reshape(op.Transpose(op.Reshape(sizes, [-1, 2])[::-1]), [-1]))


@motif
def slices(d, x):
    axis = d.axis(x)
    for _ in range(d.randint(1, 2)):
        step = d.choice([None, None, [1], [2], [-1]])
        start, end = d.choice([0, 0, 1, 2, -1, -2]), d.choice([END, END, 9, 3, 2, -1, -END])
        x = op.Slice(x, [start], [end], [d.choice([axis, d.axis(x)])], step)
    return x


@motif
def siblings(d, x):
    axis, size = fixed_axis(d, x)
    if d.coin(0.3):
        indices = d.shuffled(d.near(index, 0) for index in range(size))
        index = d.choice([np.int64, ints, ints])
        parts = [op.Gather(x, index(d.choice([i, i - size])), axis=axis) for i in indices]
        return sum(parts[1:], parts[0] * 2)
    cuts = sorted({0, size, d.randint(0, size), d.randint(0, size)})
    spans = d.shuffled(zip(cuts, cuts[1:], strict=False))  # noqa: RUF007
    parts = [op.Slice(x, [d.near(a, 0)], [b], [axis]) for a, b in spans]
    return op.Concat(*parts, axis=axis)


@motif
def split_and_join(d, x):
    axis, size = fixed_axis(d, x)
    cut = d.randint(0, size)
    parts = list(op.Split(x, [cut, size - cut], axis=axis))
    return op.Concat(*parts[:: d.near(1, -1)], axis=d.near(axis, 0))


@motif
def joins(d, x):
    axis, first = d.axis(x), x
    for _ in range(d.randint(1, 2)):
        other = op.Slice(x, [0], [0], [axis]) if d.coin(0.2) else d.like(x)
        x = op.Concat(*d.shuffled([x, other][: d.near(2, 1)]), axis=axis)
        axis = d.near(axis, 0)
    if isinstance(size := first.shape[axis], int) and d.coin():
        start = d.choice([0, size, 1])
        return op.Slice(x, [start], [start + size], [axis])
    return x


@motif
def gathers(d, x):
    axis, size = fixed_axis(d, x)
    first = ints(*range(size)) if d.coin(0.3) else ints(*d.choices(range(-size, size), k=3))
    x = op.Gather(x, first, axis=axis)
    second = d.choice([np.int64(0), np.int64(-1), ints(0, -1), ints(0).reshape(1, 1)])
    x = op.Gather(x, second, axis=d.near(axis, 0))
    return op.Unsqueeze(x, [d.near(axis, 0)]) if d.coin() else x


@motif
def pads(d, x):
    need(x.rank)
    for _ in range(d.randint(1, 2)):
        amounts = [0] * 2 * x.rank if d.coin(0.2) else d.choices([0, 0, 0, 1, 2], k=2 * x.rank)
        amounts[-1] = d.near(amounts[-1], -1)
        x = op.Pad(x, amounts, d.choice([None, None, 0, 1]), mode=d.near("constant", "edge"))
    return x


@motif
def sequences(d, x):
    if d.coin():
        return op.SequenceAt(op.SequenceConstruct(x, d.like(x)), np.int64(d.randint(-2, 1)))
    axis, size = fixed_axis(d, x)
    split = d.choice([np.int64(1), np.int64(2), ints(1, size - 1), None])
    return op.SequenceAt(op.SplitToSequence(x, split, axis=axis), np.int64(d.randint(-1, 1)))


def by_channel(d, y):
    """Normalises, scales or shifts along axis 1."""
    need(isinstance(channels := y.shape[1], int))
    for _ in range(d.randint(1, 3)):
        if d.coin(0.4):
            scale, bias, mean, spread = (d.numbers([channels], y.dtype) for _ in range(4))
            y = op.BatchNormalization(y, scale, bias, mean, abs(spread) + 1, epsilon=0.01)
        else:
            shape = d.near([channels] + [1] * (y.rank - 2), d.beside(y))
            constant = abs(d.numbers(shape, y.dtype)) + 0.5
            y = d.choice([op.Add, op.Sub, op.Mul, op.Div])(y, constant)
    return y


@motif
def convolution(d, x):
    x = floats(x)
    x = x if x.rank in (3, 4) and isinstance(x.shape[1], int) else op.Unsqueeze(x, [1])
    need(x.rank in (3, 4) and isinstance(channels := x.shape[1], int) and channels)
    spatial, groups = x.rank - 2, d.choice([1, 1, channels])
    if d.coin():
        before, after = ([0, 0, *d.choices([0, 1, 2], k=spatial)] for _ in range(2))
        x = op.Pad(x, before + after, d.near(None, 1), mode=d.near("constant", "edge"))
    kernel = d.choices([1, 2], k=spatial)
    settings = d.choice(
        [{}, {"pads": [1] * 2 * spatial}, {"strides": [2] * spatial}, {"auto_pad": "SAME_UPPER"}]
    )
    if d.coin(0.3):
        pool = d.choice([op.AveragePool, op.AveragePool, op.MaxPool])
        more = {"count_include_pad": d.randint(0, 1)} if pool is op.AveragePool else {}
        more |= {"ceil_mode": 1} if d.coin(0.2) else {}
        return pool(x, kernel_shape=[d.randint(2, 3)] * spatial, **settings, **more)
    bias = d.choice([None, d.numbers([2 * groups], x.dtype), np.zeros(2 * groups, x.dtype)])
    if d.coin(0.7):
        w = d.numbers([2 * groups, channels // groups, *kernel], x.dtype)
        return by_channel(d, op.Conv(x, w, bias, group=groups, **settings))
    w = d.numbers([channels, 2, *kernel], x.dtype)
    return by_channel(d, op.ConvTranspose(x, w, bias, group=groups))


@motif
def product(d, x):
    need(x.rank)
    if x.rank > 2 and d.coin(0.7):
        x = op.Flatten(x, axis=x.rank - 1)
    x = op.Transpose(x) if d.coin(0.3) else x
    if not isinstance(inner := x.shape[-1], int):
        y = op.MatMul(x, op.Transpose(d.like(x)))
        return y + d.numbers(d.beside(y), y.dtype)
    w = d.held(d.numbers([inner, 3], x.dtype))
    if d.coin():
        return by_channel(d, op.MatMul(x, w)) if x.rank > 1 and d.coin() else binary(d, x @ w)
    bias = d.choice([None, *(d.numbers(shape, x.dtype) for shape in ([], [3], [1, 3]))])
    turned = d.coin()
    settings = {"alpha": d.choice([1.0, 2.0]), "beta": d.choice([1.0, 0.5, 0.0])}
    y = op.Gemm(x, op.Transpose(w) if turned else w, bias, transB=int(turned), **settings)
    return d.choice([by_channel, binary])(d, y)


@motif
def normalization(d, x):
    x = floats(x)
    need(x.rank)
    axes = d.choice([[-1], [-1], [x.rank - 1], list(range(2, x.rank)) or [0], [d.axis(x)]])
    mean = op.ReduceMean(x, axes)
    epsilon = np.full(d.near([], d.beside(x)), 0.1, x.dtype)
    if d.coin(0.25):  # as TensorFlow spells it
        gap = x - mean
        spread = op.ReduceMean(gap * gap, d.near(axes, [0])) + epsilon
        factor = op.Reciprocal(op.Sqrt(spread)) * d.numbers(d.beside(x), x.dtype)
        return x * factor + (d.numbers(d.beside(x), x.dtype) - d.near(mean, x) * factor)
    y = x - mean if d.coin(0.6) else x
    square = d.choice([lambda: y * y, lambda: op.Pow(y, d.near(2, 4))])()
    spread = op.ReduceMean(square, d.near(axes, [0])) + epsilon
    y = y / op.Sqrt(spread) if d.coin(0.7) else y * op.Pow(spread, -0.5)
    if d.coin(0.15) and y.rank in (3, 4) and isinstance(y.shape[1], int):
        return op.Conv(y, d.numbers([2, y.shape[1], *[1] * (y.rank - 2)], y.dtype))
    for function in (op.Mul, op.Add):
        if d.coin(0.8):
            last = [size if isinstance(size, int) else 1 for size in x.shape[-len(axes) :]]
            y = function(*d.shuffled([y, d.numbers(d.near(last, d.beside(x)), x.dtype)]))
    return y


@motif
def activation(d, x):
    x = floats(x)
    twin = d.near(x, d.like(x))
    half = np.full(d.near([], d.beside(x)), d.near(0.5, 0.6), x.dtype)
    inner = math.sqrt(2 / math.pi)
    return d.choice(
        [
            lambda: x * (op.Erf(twin / math.sqrt(d.near(2, 3))) + 1) * half,
            lambda: half * x * (1 + op.Tanh((x + 0.044715 * op.Pow(twin, 3)) * inner)),
            lambda: op.Clip(x + 3, 0, d.near(6, 5)) / 6,
            lambda: x * op.Clip(twin + 3, 0, 6) / 6,
            lambda: x * op.Sigmoid(twin),
            lambda: x * op.Tanh(op.Softplus(twin)),
            lambda: op.Where(x > 0, x, twin * half),
        ]
    )()


def as_heads(d, x):
    x = floats(x)
    need(x.rank is not None and x.rank <= 4)
    return x if x.rank == 4 else op.Unsqueeze(x, [1, 0, 2, 3][: 4 - x.rank] if x.rank else [0])


@motif
def rotary(d, x):
    x = as_heads(d, x)
    need(x.rank == 4 and x._value.shape[3] in (2, 4, 6))
    half = x.shape[3] // 2
    steps = op.Range(np.int64(0), op.Squeeze(size_of(d, x, 2), [0]), np.int64(1))
    angles = op.Unsqueeze(op.Cast(steps, to=x.dtype), [1]) * d.numbers([half], x.dtype)
    angles = op.Concat(angles, d.near(angles, -angles), axis=-1)
    angles = op.Unsqueeze(angles, d.choice([[0], [0, 1]])) if d.coin() else angles
    first, second = [x[..., :half], x[..., half:]][:: d.near(1, -1)]
    return x * op.Cos(angles) + op.Concat(-second, first, axis=-1) * op.Sin(angles)


@motif
def attention(d, x):
    q = as_heads(d, x)
    need(q.rank == 4)
    k, v = d.like(q), op.Tanh(d.like(q))
    if d.coin(0.4):
        k, v = (op.Concat(op.Sin(part), part, axis=d.near(2, -2)) for part in (k, v))
    if d.coin(0.4):
        q, axis = op.Concat(q, -q, axis=1), d.near(2, 1)
        repeats = [2 if place == axis else 1 for place in range(5)]
        merged = [k.shape[0], 2 * k.shape[1], *k.shape[2:]]
        copies = (op.Expand(op.Unsqueeze(part, [axis]), repeats) for part in (k, v))
        k, v = (op.Reshape(part, merged, allowzero=1) for part in copies)
    scores = (q * 0.5 if d.coin() else q) @ op.Transpose(k, perm=[0, 1, 3, 2])
    scores = d.choice([lambda: scores / 2, lambda: scores * -0.5, lambda: scores])()
    if d.coin(0.7):
        mask = op.ReduceSum(op.Sin(scores), d.sample(range(4), d.randint(1, 3)))
        mask = op.Squeeze(mask, [0]) if gw.same(mask.shape[0], 1) and d.coin() else mask
        mask = d.choice([mask, d.held(d.numbers(d.beside(scores), q.dtype))])
        if d.coin(0.4):
            # onnxruntime adds half floats as floats, so their lowest would not swamp a score.
            lowest = np.float16(-20) if q.dtype == np.float16 else np.finfo(q.dtype).min
            mask = op.Where(mask > 0.0137, lowest, np.zeros((), q.dtype))
        scores = scores + mask
    return op.Softmax(scores, axis=d.near(-1, 2)) @ v


@motif
def constants(d, x):
    """A computation on constants alone, which folds."""
    value = d.held(d.numbers(d.choice([[4], [2, 3], [1, 2, 2, 4]]), x.dtype))
    with d.only(value):
        value = d.grow(value)
    return x + op.Cast(op.ReduceSum(op.Tanh(floats(value)), keepdims=0), to=x.dtype)


@motif
def twice(d, x):
    state, function = d.getstate(), d.choice([unary, views, slices, constant_arithmetic, gathers])
    results = []
    for _ in range(2):
        d.setstate(state)
        results.append(function(d, x))
    return op.Add(*results)


@motif
def data_dependent(d, x):
    flat = op.Reshape(x, [-1])
    return op.Compress(flat, flat > 0.0137) if d.coin() else op.NonZero(flat > 0.0137)


def fitted(d, x, like):
    """A few motifs on from `x`, in a type that a branch or a loop's state can have."""
    with d.only(*d.pool):
        for _ in range(d.randint(0, 2)):
            x = d.grow(x)
    need(x.rank == like.rank)
    return x if x.dtype == like.dtype else op.Cast(op.Abs(op.Tanh(floats(x))), to=like.dtype)


@motif
def branch(d, x):
    condition = d.choice(
        [
            lambda: np.array(d.coin()),
            lambda: op.Less(op.Sin(d.held(d.numbers([], "f4"))), 0),
            lambda: op.Equal(size_of(d, x, d.axis(x)), ints(d.randint(0, 3))),
            lambda: op.ReduceSum(floats(x), keepdims=0) > 0.0137,
        ]
    )()
    count = d.randint(1, 2)

    def side():
        results = [fitted(d, d.like(x), x) for _ in range(count)]
        return results if d.coin(0.8) else results[:1] * count

    return d.choice(op.If(d.held(condition), then_branch=side, else_branch=side))


@motif
def loop(d, x):
    need(x.rank is not None)

    def body(_, condition, state):
        with d.only(state, *d.pool):
            return condition, fitted(d, state, x)

    return op.Loop(np.int64(d.randint(0, 2)), np.array(True), x, body=body)[0]


@motif
def call(d, x):
    seed = d.random()

    @gw.function
    def block(inner):
        d.seed(seed)
        with d.only(inner):
            return op.Identity(d.grow(d.grow(inner)))

    result = block(x)
    return block(d.like(x)) if d.coin(0.3) else result


@gw.function(domain="unknown")
def opaque(x):
    return op.Concat(op.Unsqueeze(x, [0]), op.Unsqueeze(x, [0]), axis=0)


@motif
def unknown_operator(d, x):
    """The optimiser is not shown this function's definition."""
    return opaque(x)
