"""Random index and arithmetic expressions give NumPy's values, types and shapes."""

import operator
import random

import numpy as np
import onnx
import pytest

import graphwright as gw
from testkit.numpy_differences import session_of
from testkit.support import judge


class Trial:
    """Many expressions in one graph, so that onnxruntime starts once."""

    def __init__(self, opset=23):
        self.builder = gw.GraphBuilder(opset=opset)
        self.feeds, self.sizes, self.cases = {}, {}, []

    def input(self, array, symbolic=False):
        array, name = np.asarray(array), f"in{len(self.feeds)}"
        shape = [f"n{size}" for size in array.shape] if symbolic else array.shape
        self.sizes |= {f"n{size}": size for size in array.shape}
        self.feeds[name] = array
        return self.builder.create_input(name=name, data_type=array.dtype, shape=shape)

    def expect(self, holder, wanted, note):
        self.builder.set_output(holder, name=f"out{len(self.cases)}")
        self.cases.append((holder, np.asarray(wanted), note))

    def check(self, rtol=0.0):
        model = self.builder.to_onnx(annotate=False)
        onnx.checker.check_model(model)
        results = judge(model, self.feeds)
        for number, (holder, wanted, note) in enumerate(self.cases):
            got = results[f"out{number}"]
            assert (holder.dtype, got.dtype, got.shape) == (wanted.dtype,) * 2 + (wanted.shape,), (
                note
            )
            np.testing.assert_allclose(got, wanted, rtol=rtol, err_msg=str(note))
            for size, actual in zip(holder.shape, wanted.shape, strict=True):
                if isinstance(size, int):
                    assert size == actual, note
                elif size.symbols <= set(self.sizes):
                    assert size.evaluate(self.sizes) == actual, (note, size)


def random_key(rng, shape, trial, computed):
    """The same key for NumPy and for a holder."""

    def both(value):
        return value, trial.input(value) if computed and rng.random() < 0.4 else value

    def integers(size, count_shape):
        values = [rng.randrange(-size, size) for _ in range(int(np.prod(count_shape)))]
        return np.array(values, rng.choice([np.int64, np.int32])).reshape(count_shape)

    def bound(choices):
        return (None, None) if rng.random() < 0.35 else both(rng.choice(choices))

    pairs, axis, has_ellipsis = [], 0, False
    while axis < len(shape) and (has_ellipsis or rng.random() < 0.85):
        size, kind = shape[axis], rng.random()
        if kind < 0.1:
            pairs.append((None, None) if rng.random() < 0.8 else both(True))
            continue
        if kind < 0.2 and not has_ellipsis:
            pairs.append((..., ...))
            axis, has_ellipsis = rng.randint(axis, len(shape)), True
            continue
        if kind < 0.55 or not size:
            bounds = [bound(range(-6, 7)), bound(range(-6, 7)), bound([-3, -2, -1, 1, 2, 3])]
            pairs.append(tuple(slice(*side) for side in zip(*bounds, strict=True)))
        elif kind < 0.7:
            pairs.append(both(rng.randrange(-size, size)))
        elif kind < 0.9:
            pairs.append(both(integers(size, rng.choice([(2,), (2,), (1,), (3, 1), (3, 2)]))))
        else:
            covered = shape[axis : axis + rng.randint(1, 2)]
            bits = [rng.random() < 0.6 for _ in range(int(np.prod(covered)))]
            pairs.append(both(np.array(bits, bool).reshape(covered)))
            axis += len(covered) - 1
        axis += 1
    return tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs)


@pytest.mark.parametrize("opset", [11, 13, 23])
@pytest.mark.parametrize("symbolic", [False, True])
@pytest.mark.parametrize("computed", [False, True])
def test_random_indices(opset, symbolic, computed):
    rng, trial = random.Random(f"{opset}{symbolic}{computed}"), Trial(opset)
    while len(trial.cases) < 100:
        shape = [rng.choice([0, 1, 2, 2, 3, 3, 4, 4, 5, 5]) for _ in range(rng.randint(0, 4))]
        data = np.arange(np.prod(shape, dtype=int), dtype=np.float32).reshape(shape)
        x = trial.input(data, symbolic)
        key, graph_key = random_key(rng, shape, trial, computed)
        try:
            wanted = data[key]
        except IndexError:
            if not computed:
                with pytest.raises(IndexError):
                    x[graph_key]
            continue
        trial.expect(x[graph_key], wanted, (shape, key))
    trial.check()


@pytest.mark.parametrize("opset", [7, 9, 10])
def test_basic_indices_at_old_opsets(opset):
    trial, data = Trial(opset), np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    fixed, free = trial.input(data), trial.input(data, symbolic=True)
    for key in (np.s_[-1], np.s_[1:, None, ..., -2], np.s_[:, [0, -1]], np.s_[..., :-1]):
        trial.expect(fixed[key], data[key], key)
        trial.expect(free[key], data[key], key)
    trial.expect(fixed[::-1, 1:, -2::-2], data[::-1, 1:, -2::-2], "steps")
    trial.check()


def test_far_bounds_and_dims_as_bounds():
    trial, data = Trial(), np.arange(15, dtype=np.float32).reshape(3, 5)
    x = trial.input(data, symbolic=True)
    for key in (
        np.s_[: 10**30],
        np.s_[-(10**30) :: -1],
        np.s_[: 2**31 - 1 : -1],
        np.s_[:: -(10**30)],
    ):
        trial.expect(x[key], data[key], key)
    for make in (
        lambda n: np.s_[:, :n],
        lambda n: np.s_[:, -n:],
        lambda n: np.s_[:, n - 9 :: -1],
        lambda n: np.s_[:, ::n],
        lambda n: np.s_[:, ::-n],
        lambda n: np.s_[n - 1, [0, n]],
    ):
        trial.expect(x[make(x.shape[0])], data[make(3)], make(3))
    trial.check()


def test_indexing_without_a_rank():
    b, data = gw.GraphBuilder(), np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5)
    x = b.create_input(name="x", shape=None)
    for key in (np.s_[0, ..., None, 1, ::-1], np.s_[..., 1, 2], np.s_[:, [2, 0]], np.s_[None, 1]):
        (got,) = b.run({"x": data}, [x[key]]).values()
        np.testing.assert_array_equal(got, data[key], strict=True)
    with pytest.raises(gw.ShapeError, match="need the rank of 'x'"):
        x[[0], :, [1]]


ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge]
BITWISE = [operator.and_, operator.or_, operator.xor]


def random_array(rng, dtype, shape):
    choices = [-7, -3, -2, -1, 1, 2, 3, 5, 9]
    if np.dtype(dtype).kind == "f":
        choices += [0.1, -0.1, 2.5, -1.75]
    values = [rng.choice(choices) for _ in range(int(np.prod(shape)))]
    return np.array(values).astype(dtype).reshape(shape)


def random_step(rng, trial, opset, wanted, holder):
    """One more operation on both sides."""
    kind = wanted.dtype.kind
    if rng.random() < 0.3:
        axis = rng.choice([None, *range(-wanted.ndim, wanted.ndim)])
        keepdims = rng.random() < 0.5
        unary = [
            lambda a: a.T,
            lambda a: a.reshape(-1),
            lambda a: a.reshape(a.shape[::-1]),
            lambda a: a.astype(np.float64),
            lambda a: a.sum(axis, keepdims=keepdims),
            lambda a: a.mean(axis=axis, keepdims=keepdims),
            *([operator.neg, abs] if kind != "b" else []),
            *([operator.invert] if kind == "b" or (kind != "f" and opset >= 18) else []),
            *([lambda a: a**2] if kind == "f" else []),
        ]
        function = rng.choice(unary)
        return np.asarray(function(wanted)), function(holder)
    functions = BITWISE if kind == "b" else ARITHMETIC + COMPARISONS
    functions = (
        functions + [operator.truediv] * (kind == "f") + BITWISE * (kind in "iu" and opset >= 18)
    )
    function = rng.choice(functions)
    other = random_array(rng, wanted.dtype, wanted.shape[rng.randint(0, wanted.ndim) :])
    form = rng.choice(["holder", "array", "literal"])
    if form == "literal":
        other = other.flat[0].item()
    operand = trial.input(other) if form == "holder" else other
    if rng.random() < 0.5 and (kind == "f" or wanted.all()):
        return np.asarray(function(other, wanted)), function(operand, holder)
    return np.asarray(function(wanted, other)), function(holder, operand)


@pytest.mark.parametrize(
    ("opset", "dtype"),
    [(opset, t) for opset in (11, 13, 23) for t in (np.float32, np.float64, np.int32, np.int64)],
)
def test_random_arithmetic(opset, dtype):
    rng, trial = random.Random(f"{opset}{dtype}"), Trial(opset)
    for case in range(40):
        wanted = random_array(rng, dtype, [rng.randint(1, 4) for _ in range(rng.randint(0, 3))])
        holder = trial.input(wanted, symbolic=rng.random() < 0.5)
        for step in range(3):
            with np.errstate(all="ignore"):
                wanted, holder = random_step(rng, trial, opset, wanted, holder)
            trial.expect(holder, wanted, (case, step, holder))
            if holder.name.startswith("Reduce"):  # its last bit depends on the order of the sum
                holder = trial.input(wanted)
    trial.check(rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.int32, np.uint32, np.int64])
def test_integer_division_at_the_ends_of_the_range(dtype):
    trial, info = Trial(), np.iinfo(dtype)
    a = np.array([info.min, info.min + 1, 0, 7, info.max], dtype)[:, None]
    b = np.array([1, 3, info.max, *([-3, info.min] if info.min else [])], dtype)
    x, y = trial.input(a), trial.input(b)
    trial.expect(x // y, a // b, "//")
    trial.expect(x % y, a % b, "%")
    trial.expect(-x, -a, "-")
    trial.expect(y[:2].sum(), b[:2].sum(), "sum")
    trial.check()


@pytest.mark.parametrize("opset", [10, 23])
def test_special_floats(opset):
    trial = Trial(opset)
    b = np.array([0, 1, -1, 0.1, -0.1, 3e38, 2**23 + 1, np.inf, -np.inf, np.nan], np.float32)
    a = b[:, None]
    x, y = trial.input(a), trial.input(b)
    with np.errstate(all="ignore"):
        for function in (operator.floordiv, operator.mod, *COMPARISONS):
            trial.expect(function(x, y), function(a, b), function)
    trial.check()


def test_powers():
    trial, whole, real = Trial(), np.array([-3, 0, 2]), np.array([0.5, 2, 3], np.float32)
    i, f = trial.input(whole), trial.input(real)
    for holder, wanted in [
        (i**3, whole**3),
        (2**f, 2**real),
        (f**-1, real**-1),
        (f**f, real**real),
    ]:
        trial.expect(holder, wanted, holder)
    trial.check(rtol=1e-6)
    with pytest.raises(ValueError, match="negative integer powers"):
        i**-1


def test_integers_do_not_go_through_floats():
    trial, whole = Trial(), np.array([3, 2**53 + 2])
    i = trial.input(whole, symbolic=True)
    for program in (lambda a: a**39, lambda a: a.sum(), lambda a: a @ a, lambda a: a // (a - 3)):
        with np.errstate(all="ignore"):
            trial.expect(program(i), program(whole), program)
    trial.check()


DTYPES = list(map(np.dtype, "?bBhiIlLefd"))
SHIFTS = [operator.lshift, operator.rshift]


@pytest.mark.parametrize(
    "function",
    [*ARITHMETIC, *COMPARISONS, *BITWISE, *SHIFTS, operator.truediv, operator.pow, operator.eq],
)
def test_operators_promote(function):
    """As NumPy's do, but to float64 only beside a holder of that type."""
    rng, trial = random.Random(function.__name__), Trial()
    arrays = [np.array([0, 1, 3]).astype(dtype) for dtype in DTYPES]
    holders = [(array, trial.input(array)) for array in arrays]
    plain = [True, 2, 0.5, [1, 2, 3], [0.5, 1, 2], np.float64(2), np.int16(2), *arrays]
    for _ in range(40):
        pairs = [rng.choice(holders), rng.choice([*holders, *((x, x) for x in plain)])]
        rng.shuffle(pairs)
        try:
            with np.errstate(all="ignore"):
                wanted = function(*(array for array, _ in pairs))
        except TypeError:
            with pytest.raises((TypeError, gw.DTypeError)):
                function(*(holder for _, holder in pairs))
            continue
        is_wide = any(given is not array and array.dtype == np.float64 for array, given in pairs)
        wanted = wanted.astype(np.float32) if wanted.dtype == np.float64 and not is_wide else wanted
        trial.expect(function(*(holder for _, holder in pairs)), wanted, pairs)
    trial.check(rtol=1e-3)


@pytest.mark.parametrize(
    "program",
    [
        lambda a, v: a.T @ v,
        lambda a, v: np.dot(a.T.copy(), v),
        lambda a, v: a.astype(np.int8).T @ np.float32([1, 0, 2]),
        lambda a, v: (np.stack([a, a]).mT * 2) @ v,
    ],
)
def test_products_that_onnxruntime_would_fuse_wrongly(program):
    feeds = {"a": np.arange(9, dtype=np.float32).reshape(3, 3), "v": np.float32([1, 0, 2])}
    (got,) = session_of(gw.trace(program, feeds)).run(None, feeds)
    np.testing.assert_array_equal(got, program(**feeds))


def test_nothing_to_promote_is_one_node(b):
    x, w = b.create_input(shape=["n", 3]), np.ones((3, 3), np.float32)
    for call in (lambda: x + x, lambda: x * 0.5, lambda: 1 - x, lambda: x @ w, lambda: x @ w[0]):
        before = len(b.nodes)
        call()
        assert len(b.nodes) == before + 1


@pytest.mark.parametrize("shape", [["n", 3], None])
def test_the_mean_of_nothing_is_nan(b, shape):
    b.set_output(b.create_input(name="x", shape=shape).mean(0), name="y")
    assert np.isnan(b.run({"x": np.ones((0, 3), np.float32)})["y"]).tolist() == [True] * 3
    assert b.run({"x": np.ones((2, 3), np.float32)})["y"].tolist() == [1] * 3


def test_reshape_takes_zero_for_zero():
    trial, data = Trial(), np.zeros((3, 0, 2), np.float32)
    x, free = trial.input(data), trial.input(data, symbolic=True)
    trial.expect(x.reshape(0, 7), data.reshape(0, 7), "static")
    trial.expect(free.reshape(free.shape[1], free.shape[0], 2), data.reshape(0, 3, 2), "symbolic")
    trial.expect(free.reshape(trial.input(np.array([0, 5]))), data.reshape(0, 5), "computed")
    trial.expect(trial.input([4.0]).reshape(()), 4.0, "scalar")
    trial.expect(x.sum(axis=()), data, "no axes")
    trial.expect(x.sum((0, -2)), data.sum((0, -2)), "empty")
    trial.check()
    with pytest.raises(gw.SchemaError, match="first opset that has it is 14"):
        gw.GraphBuilder(opset=13).create_input(shape=[3, 0]).reshape(0, 7)
