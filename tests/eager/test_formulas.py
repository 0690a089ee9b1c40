"""Dims compared, divided and mixed with floats give what Python gives for the sizes."""

import math
import random

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import judge

PROGRAMS = [
    lambda x, n, m: x * m**-0.5,
    lambda x, n, m: x / (n / 2),
    lambda x, n, m: x / np.sqrt(m) + np.ceil(n / 2) * np.floor(np.float32(1.5) * m),
    lambda x, n, m: x * (1 / n) + 0.5 * m,
    lambda x, n, m: x * (n == 3) - x * (m != n),
    lambda x, n, m: x * (2.0 * (n == 3) + 1),
    lambda x, n, m: x + np.float32(0.5) * n + abs(2.5 - m) + n**2,
    lambda x, n, m: x[:, : math.ceil(m / 2)],
    lambda x, n, m: x[math.floor(n * 0.7)],
    lambda x, n, m: x[:, : math.trunc(m * 0.7)],
    lambda x, n, m: x.reshape(math.floor(n * m * 1.0), -1),
    lambda x, n, m: x * ((n == 3) & (m != 2) | (n / m > 1.5)),
    lambda x, n, m: x[:, :1] * [n / 2, 1, m == 10],
    lambda x, n, m: x[None][[n == 3]],
]


@pytest.mark.parametrize("opset", [11, 23])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_symbolic_size_gives_what_a_static_one_would(opset, dtype):
    b = gw.GraphBuilder(opset=opset)
    x = b.create_input(name="x", data_type=dtype, shape=["n", "m"])
    for program in PROGRAMS:
        b.set_output(program(x, *x.shape))
    for shape in [(3, 10), (10, 2), (1, 1)]:
        data = np.random.default_rng(0).normal(size=shape).astype(dtype)
        for program, got in zip(PROGRAMS, judge(b.to_onnx(), {"x": data}).values(), strict=True):
            wanted = program(data, *shape)
            assert (got.dtype, got.shape) == (dtype, wanted.shape)
            np.testing.assert_allclose(got, wanted, rtol=16 * np.finfo(dtype).eps)


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["n", "m", "n", "3", "0.1", "-2.5"])
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    forms = [f"({a} {sign} {b})" for sign in ("+", "-", "*", "==", "!=")]
    forms += [f"({a} {sign} (abs({b}) + 1))" for sign in ("/", "//", "%")]
    forms += [f"{name}({a})" for name in ("math.floor", "math.ceil", "math.trunc", "round", "-")]
    return rng.choice([*forms, f"({a} / 2 <= {b})", f"(2 ** m + {a})"])


def test_random_formulas(b):
    rng = random.Random(0)
    n, m = b.create_input(name="x", shape=["n", "m"]).shape
    texts = [random_formula(rng, 3) for _ in range(150)]
    zero = b.create_const_double(0)
    for text in texts:
        b.set_output(zero + eval(text, {"math": math, "n": n, "m": m}))
    for shape in [(3, 3), (30, 0), (7, 5)]:
        got = judge(b.to_onnx(), {"x": np.zeros(shape, np.float32)})
        sizes = dict(zip("nm", shape, strict=True))
        for text, result in zip(texts, got.values(), strict=True):
            wanted = float(eval(text, {"math": math} | sizes))
            assert result == pytest.approx(wanted), (text, shape)


@pytest.mark.parametrize("opset", [9, 23])
def test_equality_of_sizes_as_a_condition(opset):
    b = gw.GraphBuilder(opset=opset)
    x = b.create_input(name="x", shape=["n"])
    (n,) = x.shape
    b.set_output(gw.cond(n == 3, lambda: x, lambda: -x), name="cond")
    b.set_output(op.Where(3 != n, x, -x), name="where")  # noqa: SIM300
    b.set_output(op.Where(~(np.int64(3) == n), x, -x), name="not")
    grown = gw.while_loop(lambda s: s.shape[0] != 12, lambda s: op.Concat(s, s, axis=0), x)
    b.set_output(grown, name="loop")
    for size, sign in [(3, 1), (6, -1), (12, -1)]:
        got = judge(b.to_onnx(), {"x": np.ones(size, np.float32)})
        assert (got["cond"][0], got["where"][0], got["not"][0]) == (sign, -sign, -sign)
        assert got["loop"].shape == (12,)


def test_what_stays_a_size(b):
    x = b.create_input(shape=["n"])
    (n,) = x.shape
    assert math.ceil(n / 4) is (n + 3) // 4 and math.floor(n / 4) is n // 4
    assert gw.same(np.int64(2) * n, n + n) and n**2 is n * n and abs(-n) is round(n) is n


def test_a_formula_is_computed_once_and_in_float32(b):
    x = b.create_input(data_type=np.float16, shape=["n"])
    first, second = (x * x.shape[0] ** -0.5 for _ in range(2))
    assert first.producer.inputs[1].value_name == second.producer.inputs[1].value_name
    assert np.dtype(np.float64) not in {node.output.dtype for node in b.nodes}


@pytest.mark.parametrize(
    ("call", "way"),
    [
        (lambda x, n: math.sqrt(n), r"n \*\* 0.5"),
        (lambda x, n: int(n / 2), "n // 2"),
        (lambda x, n: range(n), "op.Range"),
        (lambda x, n: np.zeros((n, 2)), "op.ConstantOfShape"),
        (lambda x, n: 1 if n / 2 == 3 else 0, "gw.cond"),
        (lambda x, n: 1 if n else 0, "gw.cond"),
        (lambda x, n: 1 if n > 3 else 0, "gw.cond"),
        (lambda x, n: min(n, 3), "np.minimum"),
        (lambda x, n: np.arange(n), "like=x"),
        (lambda x, n: np.arange(3) * n, "like=x"),
        (lambda x, n: np.arange(3) == n, "op.Equal"),
        (lambda x, n: np.where(n == 3, 1, 2), "op.Where"),
        (lambda x, n: np.maximum(n, 1.5), "op.Max"),
        (lambda x, n: x.reshape(n / 2, 2), "//"),
        (lambda x, n: x[: n / 2], "//"),
        (lambda x, n: x[n * 0.5], "//"),
        (lambda x, n: op.Expand(x, [n / 2, 1]), "//"),
    ],
)
def test_what_cannot_be_done_names_the_way(b, refused, call, way):
    x = b.create_input(shape=["n"])
    with refused(b, TypeError, way):
        call(x, x.shape[0])


def test_the_length_of_a_formula_is_limited(b):
    x = b.create_input(name="x", shape=["n"])
    scale = x.shape[0] / 1
    with pytest.raises(gw.GraphError, match="at most 200"):
        while True:
            scale += 1
    b.set_output(x * scale, name="y")
    assert b.run({"x": [1]})["y"] == 200


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float16, np.float32])
@pytest.mark.parametrize(
    "program",
    [
        lambda x, h, w: x * np.minimum(h, w),
        lambda x, h, w: np.prod(x.shape) * x,
        lambda x, h, w: x + (np.maximum(h, 2) * 100 // 2 - w),
        lambda x, h, w: x + np.int32(100) * h,
        lambda x, h, w: x + h * np.int64(100),
        lambda x, h, w: np.multiply(x, np.sqrt(h * h)),
        lambda x, h, w: np.multiply(x, np.ceil(h / 2)),
        lambda x, h, w: np.add(x, np.float32(0.5) * h + 1),
        lambda x, h, w: np.where(x > 99, x, np.minimum(h, 0)),
        lambda x, h, w: np.maximum(x, np.sum(x.shape) * 100),
        lambda x, h, w: x + math.ceil(np.minimum(h, w) / 2) + h,
        lambda x, h, w: x.reshape(np.prod(x.shape))[: np.minimum(h, w)],
    ],
)
def test_what_numpy_computes_of_sizes_has_numpy_s_type(dtype, program):
    def traced(shape):
        b = gw.GraphBuilder()
        x = b.create_input(name="x", data_type=dtype, shape=shape)
        b.set_output(program(x, *x.shape), name="y")
        return judge(b.to_onnx(), {"x": data})["y"]

    data = np.arange(12, dtype=dtype).reshape(3, 4) * 20
    np.testing.assert_array_equal(traced(["h", "w"]), traced([3, 4]), strict=True)
    np.testing.assert_allclose(traced(["h", "w"]), program(data, 3, 4), rtol=1e-6)


def test_a_set_of_numbers_is_searched_as_a_tuple_is(b):
    n, m = b.create_input(shape=["n", gw.dim("m", min=4)]).shape
    with pytest.raises(gw.UndecidedError, match="n == "):
        _ = n in {1, 3}
    assert m not in {1, 3} and n in {n, m} and {n: 1}[n] == 1
