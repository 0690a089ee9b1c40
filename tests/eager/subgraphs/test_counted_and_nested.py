"""`fori_loop`, `switch`, `scan`'s options, and classes as state, against plain Python."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import dims, judge

X = np.arange(1, 13, dtype=np.float32).reshape(4, 3)


@dataclass(frozen=True, slots=True)
class State:
    steps: object
    total: object
    unused: object = field(default=None, kw_only=True)


class Pair(NamedTuple):
    low: object
    high: object


class Swapped(NamedTuple):
    high: object
    low: object


@pytest.fixture
def x(b):
    return b.create_input(name="x", shape=["n", 3])


def results(b, holders, **feeds):
    """From onnxruntime, for a model that onnx's checker takes."""
    if not b.outputs:
        for holder in holders:
            b.set_output(holder)
    onnx.checker.check_model(model := b.to_onnx(), full_check=True)
    return [array.tolist() for array in judge(model, feeds).values()]


@pytest.mark.parametrize("opset", [11, 23])
@pytest.mark.parametrize("dtype", [np.int64, np.int32, np.uint8])
def test_fori_loop_counts_as_range_does(opset, dtype):
    b = gw.GraphBuilder(opset=opset)
    low, high = (b.create_input(name=name, data_type=dtype, shape=[]) for name in ("low", "high"))
    seen = []

    def body(i, total):
        seen.append(i.dtype)
        return total * 10 + i.astype(np.int64)

    sums = [gw.fori_loop(*bounds, body, 9) for bounds in [(low, high), (0, high), (low, 3)]]
    assert set(seen) == {np.dtype(dtype)}
    for a, c in [(1, 4), (2, 2), (5, 0)]:
        wanted = [int("9" + "".join(map(str, r))) for r in (range(a, c), range(c), range(a, 3))]
        assert results(b, sums, low=np.array(a, dtype), high=np.array(c, dtype)) == wanted


def test_the_counter_does_not_wrap_round(b):
    bound = b.create_input(name="bound", data_type=np.uint8, shape=[])
    sums = [gw.fori_loop(*ends, lambda i, s: s + i, 0) for ends in [(-3, bound), (bound, 300)]]
    assert results(b, sums, bound=np.array(2, np.uint8)) == [-5, sum(range(2, 300))]


def test_fori_loop_over_a_size_with_a_state_that_grows(b, x):
    n = x.shape[0]
    rows = gw.fori_loop(0, n, lambda i, rows: op.Concat(x[i][None], rows, axis=0), x[:0])
    count, last = gw.fori_loop(-1, n - 2, lambda i, count, _: (count + 1, i), (0, 7), builder=b)
    assert dims(rows) == ("n", 3)
    for size, wanted in [(4, [3, 1]), (1, [0, 7]), (0, [0, 7])]:
        assert results(b, [rows, count, last], x=X[:size]) == [X[:size][::-1].tolist(), *wanted]


def test_bodies_have_the_examples_of_their_first_step(b, x):
    b.set_examples({"x": X})
    seen = []
    gw.fori_loop(2, 4, lambda i, s: seen.append(x[i].example[0]) or s, x)
    gw.scan(lambda s, row: (seen.append(row.example[0]), row), None, x, reverse=True)
    assert seen == [7, 10]


@pytest.mark.parametrize("count", [1, 2, 5, 40])
def test_switch_takes_the_branch_of_the_clamped_index(b, x, count):
    index = b.create_input(name="index", data_type=np.int32, shape=[1])
    branches = [lambda v, by, k=k: {"y": v * by + k, "k": k} for k in range(count)]
    found = gw.switch(index, branches, x, 2)
    for i in {-3, *range(min(count, 6)), count - 1, count + 5}:
        k = min(max(i, 0), count - 1)
        got = results(b, found.values(), x=X, index=np.int32([i]))
        assert got == [(X * 2 + k).tolist(), k]


def test_a_write_to_a_state_or_a_result_stays_there(b, x):
    def body(i, state):
        state += 1
        return state

    found = [gw.fori_loop(0, 2, body, x), *(gw.switch(0, [lambda: x] * n) for n in (1, 3))]
    for holder in found:
        holder *= 2
    wanted = [X, 2 * X + 4, 2 * X, 2 * X]
    assert results(b, [x + 0, *found], x=X) == [array.tolist() for array in wanted]


@pytest.mark.parametrize("place", range(5))
def test_literals_take_the_type_of_any_other_branch(b, x, place):
    branches = [lambda: 0.1, lambda: 1, lambda: 2, lambda: 3]
    branches.insert(place, lambda: x.astype(np.float64).sum())
    found = gw.switch(x.shape[0], branches)
    for n in range(5):
        wanted = X[:n].sum() if n == place else branches[n]()
        assert results(b, [found], x=X[:n]) == [wanted]


@pytest.mark.parametrize("opset", [11, 23])
@pytest.mark.parametrize("grows", [False, True])
def test_scan_in_reverse_keeps_each_y_at_its_x(opset, grows):
    b = gw.GraphBuilder(opset=opset)
    x = b.create_input(name="x", shape=["n", 3])

    def body(state, row):
        state = op.Concat(state, row, axis=0) if grows else state * 2 + row
        return state, state.sum()

    last, sums = gw.scan(body, np.zeros(3, np.float32), x, x.shape[0], True)
    state, wanted = np.zeros(3), []
    for row in X[::-1]:
        state = np.concatenate([state, row]) if grows else state * 2 + row
        wanted.insert(0, state.sum())
    assert dims(sums) == ("n",)
    assert results(b, [last, sums], x=X) == [state.tolist(), wanted]


def test_scan_for_a_length(b, x):
    def body(state, nothing):
        assert nothing is None
        return state * 2, state

    found = [gw.scan(body, 1, length=n, builder=b)[1] for n in (3, x.shape[0], (x > 9).sum())]
    last, backwards = gw.scan(body, 1, None, 2, reverse=True, builder=b)
    assert [dims(y) for y in found[:2]] == [(3,), ("n",)]
    got = results(b, [*found, last, backwards], x=X)
    assert got == [[1, 2, 4], [1, 2, 4, 8], [1, 2, 4], 4, [2, 1]]
    assert results(b, [], x=X[:0])[1:3] == [[], []]


def test_dataclasses_and_named_tuples_as_state(b, x):
    def doubled(s):
        return State(s.steps + 1, Pair(s.total.low * 2, s.total.high + 1))

    first = State(0, Pair(x, x.sum()))
    found = [
        gw.while_loop(lambda s: s.steps < 4, doubled, first),
        gw.fori_loop(0, 4, lambda i, s: doubled(s), first),
        gw.scan(lambda s, item: (doubled(s), None), first, State(x, x))[0],
        gw.cond(x.sum() > 0, lambda: State(4, Pair(x * 16, 82.0)), lambda: first),
        gw.function(doubled)(State(x.argmin() + 3, Pair(x * 8, x.sum() + 3))),
    ]
    assert all(type(s) is State and type(s.total) is Pair and s.unused is None for s in found)
    holders = [holder for s in found for holder in (s.steps, *s.total)]
    assert results(b, holders, x=X) == [4, (X * 16).tolist(), 82] * len(found)


def test_a_body_may_change_the_dataclass_that_it_gets(b, x):
    @dataclass
    class Scaled:
        value: object

        def __post_init__(self):
            self.value = self.value * 10

    def body(i, state):
        state.value = state.value + 1
        return state

    first = Scaled(x.sum())
    assert results(b, [gw.fori_loop(0, 3, body, first).value, first.value], x=X) == [783, 780]


def test_fields_are_matched_by_name(b, x):
    found = gw.fori_loop(0, 1, lambda i, s: Swapped(high=s.high, low=-s.low), Pair(x, x.sum()))
    assert results(b, found, x=X) == [(-X).tolist(), 78]


def test_a_state_that_would_change_its_rank_is_refused(b, x, refused):
    for loop in [
        lambda: gw.scan(lambda s, row: (s + row, None), 0.0, x),
        lambda: gw.fori_loop(0, 2, lambda i, s: s + x[i], 0.0),
        lambda: gw.while_loop(lambda s: s.sum() < 9, lambda s: s + x[0], 0.0),
    ]:
        with refused(b, gw.ShapeError, r"(?s)starts as float32\[\].*float32\[3\].*np\.zeros"):
            loop()
    total, _ = gw.scan(lambda s, row: (s + row, None), np.zeros(x.shape[1:], x.dtype, like=x), x)
    assert results(b, [total], x=X) == [X.sum(axis=0).tolist()]


def test_bad_calls_name_their_fault(b, x, refused):
    def same(i, s):
        return s

    def step(s, item):
        return s, None

    whole = x.astype(np.int64)
    for error, message, call in [
        (gw.DTypeError, "upper must be an integer", lambda: gw.fori_loop(0, 2.5, same, x)),
        (gw.ShapeError, "lower must have one element", lambda: gw.fori_loop(whole, 2, same, x)),
        (gw.GraphError, "needs a state", lambda: gw.fori_loop(0, 2, same, (), builder=b)),
        (
            gw.GraphError,
            r"State\(steps=",
            lambda: gw.fori_loop(0, 2, lambda i, s: (x, x), State(x, x)),
        ),
        (TypeError, "list of functions", lambda: gw.switch(0, [], x)),
        (TypeError, "list of functions", lambda: gw.switch(0, [x], x)),
        (gw.DTypeError, "index must be an integer", lambda: gw.switch(0.5, [op.Abs], x)),
        (gw.GraphError, "branch 2 gives", lambda: gw.switch(0, [abs, abs, lambda v: [v]], x)),
        (gw.DTypeError, "element type", lambda: gw.switch(0, [abs, abs, lambda v: whole], x)),
        (gw.GraphError, "or a length", lambda: gw.scan(step, x)),
        (gw.ShapeError, "from 0 up", lambda: gw.scan(step, x, length=-1)),
        (gw.ShapeError, "one length, not 2 and 4", lambda: gw.scan(step, x, X, length=2)),
    ]:
        with refused(b, error, message):
            call()


def test_trace_takes_nested_inputs():
    def model(x, layers, state):
        for layer in layers:
            x = x @ layer["w"] if layer["bias"] is None else x @ layer["w"] + layer["bias"]
        return State(state.steps + 1, Pair(x, state.total.low + state.total.high))

    w, bias = np.eye(3, dtype=np.float32) * 2, np.ones(3, np.float32)
    layers = [{"w": w, "bias": None}, {"w": (np.float32, [3, 3]), "bias": bias}]
    state = State(np.int64(0), Pair((np.float32, []), [np.float32, ()]))
    b = gw.trace(model, {"x": (np.float32, ["n", 3]), "layers": layers, "state": state})
    feeds = {"x": X, "layers.0.w": w, "layers.1.w": w, "layers.1.bias": bias}
    feeds |= {"state.steps": 4, "state.total.low": 1.0, "state.total.high": 2.0}
    assert [holder.name for holder in b.inputs] == list(feeds)
    got = {name: array.tolist() for name, array in b.run(feeds).items()}
    assert got == {"steps": 5, "total.low": (X * 4 + 1).tolist(), "total.high": 3}
    with pytest.raises(TypeError, match=r"'layers\.0\.w' needs \(dtype, shape\)"):
        gw.trace(model, {"layers": [{"w": 3}]})
