"""Whatever inference claims about a small tensor's elements, onnxruntime must compute."""

import random

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._dims import evaluate
from graphwright._inference.call import is_data
from testkit.support import dims, judge, open_text, trap

T = gw.TensorProto


def content(builder, holder):
    return builder._graph.values[holder.value_name].content


def assert_contents_hold(builder, holders, sizes):
    """Returns how many elements were known."""
    for holder in holders:
        builder.set_output(holder)
    model, known = builder.to_onnx(annotate=False), 0
    for n, m in sizes:
        real = judge(model, {"x": np.zeros((n, m), np.float32)})
        for holder, array in zip(holders, real.values(), strict=True):
            claims = content(builder, holder)
            for claim, element in zip(claims or (), array.ravel().tolist(), strict=bool(claims)):
                if not is_data(claim):
                    value = (
                        evaluate(claim, {"n": n, "m": m}) if isinstance(claim, gw.Dim) else claim
                    )
                    assert value == element, f"{holder.value_name} is {claim} at {n}, {m}"
                    known += 1
    return known


def start():
    builder = gw.GraphBuilder(opset=21)
    return builder, op.Shape(builder.create_input(name="x", shape=["n", "m"]))


def random_step(rng, b, x, y):
    divisor = b.create_const_int64([rng.choice([-3, -1, 2, 4]), rng.choice([-2, 1, 3, 8])])
    comparison = rng.choice([op.Equal, op.Less, op.Greater, op.LessOrEqual, op.GreaterOrEqual])
    through = rng.choice([T.INT8, T.UINT8, T.INT16, T.INT32, T.BOOL, T.FLOAT, T.DOUBLE])
    logic = rng.choice([op.And, op.Or, op.Xor])
    reduction = rng.choice([op.ReduceSum, op.ReduceProd, op.ReduceMin, op.ReduceMax])
    return rng.choice(
        [
            lambda: rng.choice([op.Add, op.Sub, op.Min, op.Max])(x, y),
            lambda: op.Mul(x, divisor),
            lambda: op.Div(x, divisor),
            lambda: op.Div(x, op.Add(op.Abs(y), 1)),
            lambda: op.Mod(x, divisor, fmod=rng.randrange(2)),
            lambda: rng.choice([op.Neg, op.Abs, op.Sign])(x),
            lambda: op.Clip(x, -2, 5),
            lambda: op.Where(comparison(x, y), x, divisor),
            lambda: op.Cast(logic(comparison(x, y), op.Not(comparison(y, divisor))), to=T.INT64),
            lambda: op.Cast(op.Cast(x, to=through), to=T.INT64),
            lambda: op.Expand(reduction(op.Clip(x, -50, 50)), [2]),
            lambda: op.CumSum(x, 0, exclusive=rng.randrange(2), reverse=rng.randrange(2)),
        ]
    )()


@pytest.mark.parametrize("seed", range(25))
def test_random_size_arithmetic_agrees_with_the_runtime(seed):
    rng = random.Random(seed)
    b, shape = start()
    pool = [shape, b.create_const_int64([-7, 300]), op.Sub(shape, [3, 1])]
    for _ in range(14):
        pool.append(random_step(rng, b, rng.choice(pool), rng.choice(pool)))
    holders = [op.Identity(holder) for holder in pool]
    assert assert_contents_hold(b, holders, [(0, 1), (1, 0), (2, 9), (7, 4), (300, 130)]) > 30


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_float_constants_are_computed_in_their_own_type(dtype):
    b, _ = start()
    x = b.create_const(np.array([0.1, 2.5, 64, 1000], dtype))
    y = b.create_const(np.array([3, 0.7, 0.5, 7], dtype))
    holders = [f(x, y) for f in (op.Add, op.Sub, op.Mul, op.Div, op.Pow, op.Min, op.Less)]
    holders += [f(x) for f in (op.Floor, op.Ceil, op.Round, op.Sqrt, op.Reciprocal)]
    holders += [op.Cast(op.Mul(op.Div(x, y), y), to=T.INT64), op.Mod(x, y, fmod=1)]
    assert assert_contents_hold(b, holders, [(1, 1)]) >= 20


def test_integers_wrap_round_in_their_own_type():
    b, _ = start()
    big = b.create_const_int32([2**31 - 1, -5])
    holders = [op.Add(big, 1), op.Cast(big, to=T.UINT8), op.Cast(big, to=T.FLOAT)]
    assert assert_contents_hold(b, holders, [(1, 1)]) == 6


def test_a_size_is_unknown_after_a_type_that_may_not_hold_it():
    b, shape = start()
    for to in (T.FLOAT, T.FLOAT16, T.INT8, T.UINT16):
        assert all(map(is_data, content(b, op.Cast(op.Cast(shape, to=to), to=T.INT64))))
    assert all(map(is_data, content(b, op.Add(shape, 2**63 - 2))))
    assert dims(op.ConstantOfShape(op.Cast(op.Cast(shape, to=T.INT32), to=T.INT64))) == ("n", "m")


def test_a_bounded_size_passes_through_a_float():
    _, shape = start()
    doubled = op.Mul(op.Cast(op.Min(shape, 512), to=T.FLOAT), 2.0)
    result = op.ConstantOfShape(op.Cast(op.Floor(doubled), to=T.INT64))
    assert dims(result) == ("2 * min(n, 512)", "2 * min(m, 512)")


def test_a_bounded_size_can_be_divided_as_a_float_and_rounded():
    b, shape = start()
    x = op.Cast(op.Sub(op.Min(shape, 4000), [0, 9]), to=T.FLOAT)
    fractions = [op.Div(x, 7.0), op.Mul(x, 0.75), op.Div(x, 2.5), op.Div(x, 3.0)]
    rounded = [f(fraction) for fraction in fractions for f in (op.Floor, op.Ceil)]
    holders = [op.Cast(holder, to=T.INT64) for holder in (*rounded, *fractions)]
    assert all(map(is_data, content(b, op.Cast(op.Mul(x, 0.1), to=T.INT64))))
    sizes = [(0, 1), (1, 0), (21, 30), (3999, 5)]
    assert assert_contents_hold(b, holders, sizes) == 2 * len(holders) * len(sizes)


def test_the_expand_idiom_of_pytorch():
    b = open_text("""g (float[n, 1, m] x, float[1, 1, 1] w) => (float[?, ?, ?] y)
        <int64[3] keep = {-1, -1, -1}, int64[3] ones = {1, 1, 1}> {
        s = Shape(x)
        same = Equal(s, keep)
        target = Where(same, ones, s)
        y = Expand(w, target)
    }""")
    assert dims(b.value("y")) == ("n", 1, "m")


def test_gathers_of_one_type_do_not_share_an_answer():
    b, shape = start()
    assert [str(content(b, op.Gather(shape, i))[0]) for i in (0, 1, -2)] == ["n", "m", "n"]
    first, second = (b.create_input(data_type=np.int64) for _ in range(2))
    assert content(b, op.Gather(shape, first)) != content(b, op.Gather(shape, second))
    with pytest.raises(gw.ShapeError, match="indices within"):
        op.Gather(shape, 2)


def test_integer_division_truncates():
    b = gw.GraphBuilder(trap("integer-div-truncates"))
    assert content(b, b.value("quotients")) == (-2, -2, 2, 0)
    (half,) = content(b, b.value("half"))
    assert [half.evaluate({"N": n}) for n in range(14)] == [int((n - 9) / 2) for n in range(14)]
