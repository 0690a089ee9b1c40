"""What is the same for every NumPy function: promotion, refusals, assignment and origins."""

import inspect
import operator
import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

import graphwright as gw
from testkit.support import ROOT

SOURCE = str(ROOT / "src")
DATA = np.array([[1, -2, 3], [4, 5, -6]], np.float32)


@pytest.fixture
def x(b):
    return b.create_input(name="x", shape=["n", 3])


def value_of(holder, **feeds):
    (result,) = holder.get_owner_builder().run(feeds or {"x": DATA}, [holder]).values()
    return result


def of_unknown_rank(b):
    return gw.op.Reshape(
        b.create_input(shape=["m"]), b.create_input(data_type=np.int64, shape=["r"])
    )


@pytest.mark.parametrize("left", [np.ones(3), np.float64(2), np.int64(2), np.ones(())])
def test_a_function_gives_float64_where_its_operator_does_not(x, left):
    for _ in range(2):
        for function in (np.add, operator.add, np.less, operator.lt, np.add):
            wanted = np.float32 if function is operator.add else function(left, DATA).dtype
            assert function(left, x).dtype == wanted


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda x: np.linalg.qr(x), TypeError, "linalg.qr does not take a holder"),
        (lambda x: np.emath.sqrt(x), TypeError, "scimath.*sqrt"),
        (lambda x: np.pad(x, 1, "median"), TypeError, "pad .* mode='median'"),
        (lambda x: np.unique(x, axis=1), TypeError, "unique .* items of n"),
        (lambda x: np.cov(x, fweights=[1, 2, 3]), TypeError, "cov .*fweights"),
        (lambda x: np.sum(x, axis=x), TypeError, "known while building"),
        (lambda x: np.squeeze(x), TypeError, "rank would depend"),
        (lambda x: np.unstack(x), TypeError, "number of results"),
        (lambda x: np.add(x, 1, where=True, order="F"), TypeError, "order"),
        (lambda x: np.add(x, 1, where=[True, False, True]), TypeError, "no out"),
        (lambda x: np.maximum(x, 1j), TypeError, "complex"),
        (lambda x: np.add(x, object()), TypeError, "not a holder"),
        (lambda x: np.linalg.norm(x, 2), TypeError, "ord=2"),
        (lambda x: np.sum(x, out=np.zeros((), np.float32)), TypeError, "cannot take in"),
        (lambda x: np.argmax(x, 2), np.exceptions.AxisError, "out of bounds"),
        (lambda x: np.hypot(x, np.ones(4)), gw.ShapeError, "3"),
        (lambda x: np.broadcast_to(x, (2, 1)), gw.ShapeError, "cannot be broadcast"),
        (lambda x: np.split(x, 2, 1), gw.ShapeError, "equal parts"),
        (lambda x: np.median(x == 0, 5), np.exceptions.AxisError, "out of bounds"),
        (lambda x: np.take(x, [3], 1), IndexError, "out of range"),
        (lambda x: x.__setitem__((0, 3), 1), IndexError, "out of range"),
        (lambda x: x.__setitem__(0, [1, 2]), gw.ShapeError, "cannot be broadcast"),
        (lambda x: x.__setitem__((0, 0, 0), 1), IndexError, "Too many"),
        (lambda x: x.__setitem__(0.5, 1), IndexError, "index"),
        (lambda x: x.__setitem__((..., np.ones(2, bool)), 1), gw.ShapeError, "mask"),
        (lambda x: len(x), TypeError, "x.shape"),
    ],
)
def test_a_refusal_names_its_cause_and_adds_nothing(b, x, refused, call, error, text):
    if "unstack" in call.__code__.co_names and not hasattr(np, "unstack"):
        pytest.skip("an older NumPy")
    with refused(b, error, text):
        call(x)


def test_what_the_types_or_the_opset_do_not_allow(refused):
    b = gw.GraphBuilder(opset=13)
    x = b.create_input(data_type=np.int32, shape=[4])
    with refused(b, gw.SchemaError, "(?s)bitwise_and .*18.*convert_opset"):
        np.bitwise_and(x, np.int64(1))
    unranked = of_unknown_rank(b)
    assert np.hypot(np.tanh(unranked), np.zeros_like(unranked)).dtype == np.float32
    with refused(b, gw.ShapeError, "rank"):
        np.sort(unranked)


def test_another_builders_holder_is_refused(b, x, refused):
    with refused(b, ValueError, "another builder"):
        np.concatenate([x, gw.GraphBuilder().create_input(shape=[1, 3])])


def test_an_error_names_the_users_line(x):
    y, line = np.cumsum(x, 1), sys._getframe().f_lineno
    with pytest.raises(gw.ShapeError, match=f"test_calls.py:{line}"):
        np.matmul(y, np.ones((4, 4), np.float32))


def test_assignment_changes_a_holder_and_its_views_and_can_be_taken_back(b, x):
    y = x + 0
    earlier, compared, view = y * 2, y == 1, y[:]
    y[y < 0] = 0
    y[:, 0] += 1
    with pytest.raises(KeyError), b.transaction():
        y[...] = 9
        raise KeyError
    np.testing.assert_array_equal(value_of(y), [[2, 0, 3], [5, 5, 0]])
    np.testing.assert_array_equal(value_of(earlier), DATA * 2)
    np.testing.assert_array_equal(value_of(compared), DATA == 1)
    np.testing.assert_array_equal(value_of(view), [[2, 0, 3], [5, 5, 0]])


def test_a_comparison_can_be_assigned_to(b, x):
    mask = x == 1
    earlier = mask != (x > 3)
    mask[:, -1] = True
    np.testing.assert_array_equal(value_of(mask), [[1, 0, 1], [0, 0, 1]])
    np.testing.assert_array_equal(value_of(earlier), (DATA == 1) != (DATA > 3))
    b.set_output(-x)
    b.optimize()
    with pytest.raises(gw.GraphError, match="removed"):
        np.any(mask)


def test_a_body_assigns_only_to_its_own_values(b, x, refused):
    def step(i, state, target=None):
        (state if target is None else target)[:, i] = np.max(state, 1)
        return i + 1, state

    _, y = gw.while_loop(lambda i, state: i < 2, step, (0, x))
    np.testing.assert_array_equal(value_of(y), [[3, 3, 3], [5, 5, -6]])
    with refused(b, gw.GraphError, "copy"):
        gw.while_loop(lambda i, state: i < 2, lambda i, state: step(i, state, x), (0, x))


def test_in_a_branch_a_function_and_a_rule(b, x):
    running = gw.function(lambda a: np.cumprod(np.sort(a), 1))
    y = gw.cond(np.any(x > 0), lambda: running(np.roll(x, 1)), lambda: np.zeros_like(x))
    b.set_output(gw.op.Relu(y))
    b.optimize(extra=[gw.rewrite(gw.pattern.Relu("x"))(lambda x: np.maximum(x, 0))])
    wanted = np.maximum(np.cumprod(np.sort(np.roll(DATA, 1)), 1), 0)
    np.testing.assert_array_equal(value_of(b.outputs[0]), wanted)


def test_an_array_is_taken_as_it_is_at_the_call(x):
    table = np.arange(3000, dtype=np.float32).reshape(3, 1000)
    y, wanted = np.dot(x, table), DATA @ table
    z = np.moveaxis(np.asarray(table, like=x), 0, 1)
    table[:] = 0
    np.testing.assert_array_equal(value_of(y), wanted)
    assert value_of(z)[1, 0] == 1


def test_bfloat16_is_computed_in_float32(x):
    def program(a):
        a = a.astype(ml_dtypes.bfloat16)
        return np.sort(np.hypot(np.tanh(a), np.abs(a))).astype(np.float32)

    np.testing.assert_allclose(value_of(program(x)), program(DATA), rtol=1e-2)


def test_the_members_of_an_array(b, x):
    assert (x.ndim, str(x.size), x.device, len(x.mT)) == (2, "3 * n", "cpu", 3)
    assert (np.ndim(x), np.size(x, 1)) == (2, 3) and x.to_device("cpu") is x
    unranked = of_unknown_rank(b)
    assert unranked.ndim is None and unranked.size is None


def test_the_functions_load_at_the_first_call():
    program = (
        "import sys, numpy, graphwright; x = graphwright.GraphBuilder().create_input();"
        "numpy.ones(1, 'f') + x; assert 'graphwright._eager.numpy.terms' not in sys.modules"
    )
    subprocess.run(
        [sys.executable, "-c", program], check=True, env=os.environ | {"PYTHONPATH": SOURCE}
    )


@pytest.mark.parametrize(
    "program",
    [
        lambda a: np.pad(a, (0, np.maximum(0, 5 - a.shape[0]))),
        lambda a: a[: np.minimum(a.shape[0], np.int64(4))],
        lambda a: a.astype(np.int32, copy=False).reshape(-1, 1, order="C"),
        lambda a: a.mean(0, np.float64, keepdims=True),
    ],
)
def test_spellings_of_code_that_was_written_for_arrays(program):
    b = gw.trace(program, {"a": (np.float32, ["n"])})
    for size in (3, 8):
        a = np.arange(size, dtype=np.float32)
        np.testing.assert_array_equal(b.run({"a": a})["output_0"], program(a), strict=True)


@pytest.mark.parametrize("function", [np.cumsum, np.cumprod, np.nancumsum, np.sum])
def test_strings_are_not_summed(b, refused, function):
    text = b.create_input(data_type=str, shape=["n"])
    with refused(b, TypeError, "of strings"):
        function(text)


@pytest.mark.parametrize(
    "call", [gw.op.Relu, gw.function(lambda z: z * 2), lambda z: gw.fori_loop(0, 2, max, z)]
)
def test_a_complex_holder_alone_is_named(b, refused, x, call):
    z = x * 1j
    with refused(b, TypeError, "complex holder"):
        call(z)


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies_take_a_dtype(x, name):
    function = getattr(x.__array_namespace__().fft, name)
    assert "dtype" in inspect.signature(function).parameters
    got = value_of(function(x.shape[0], d=0.5, dtype=np.float32))
    np.testing.assert_array_equal(got, np.float32(getattr(np.fft, name)(2, 0.5)), strict=True)


def test_a_loop_runs_while_a_size_is_positive(x):
    steps, _ = gw.while_loop(lambda i, v: v.size > 0, lambda i, v: (i + 1, v[1:]), (0, x))
    assert value_of(steps) == len(DATA)
    assert value_of(gw.cond(x.shape[0] <= 1, lambda: x, lambda: -x)).tolist() == (-DATA).tolist()


def test_a_shuffle_raises_before_it_repeats_rows():
    """In a process of its own, since pytest resets the filters of warnings."""
    program = (
        "import numpy, graphwright; x = graphwright.GraphBuilder().create_input(shape=[4, 2]);"
        "numpy.random.default_rng().shuffle(x)"
    )
    settings = {"env": os.environ | {"PYTHONPATH": SOURCE}, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", program], **settings)
    assert done.returncode and "may contain duplicates" in done.stderr
