import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._passes.targets.ranges import ValueRanges
from testkit.support import judge, open_text

POSITIONS = """g (float[n] x, float[9,2] table) => (float[n,2] y)
    <int64 zero = {0}, int64 one = {1}, int64 top = {8}> {
    s = Shape(x)  n = Gather(s, zero)  r = Range(zero, n, one)  a = Add(r, r)  m = Min(a, top)
    y = Gather(table, m) }"""
NARROW = {"opset": 21, "types": ["float32", "int32", "bool"]}


def wide(b):
    """The operators that compute in int64."""
    nodes = [node for node in b.nodes if node.op_type not in ("Cast", "Shape")]
    return [n.op_type for n in nodes if any(x.dtype == np.int64 for x in [*n.inputs, *n.outputs])]


def assert_narrows(b, feeds, left=(), **request):
    before = b.to_onnx()
    report = b.lower(**(request or {"without": "int64"}))
    assert wide(b) == list(left)
    for name, expected in judge(before, feeds).items():
        np.testing.assert_array_equal(judge(b.to_onnx(), feeds)[name], expected, strict=True)
    return report


@pytest.mark.parametrize("request_", [{"without": "int64"}, {"target": NARROW}])
def test_a_bound_on_a_size_narrows_a_whole_chain(request_):
    b = open_text(POSITIONS)
    b.declare_dim("n", max=512)
    feeds = {"x": np.ones(7, np.float32), "table": np.arange(18, dtype=np.float32).reshape(9, 2)}
    report = assert_narrows(b, feeds, **request_)
    assert [node.op_type for node in b.nodes].count("Cast") == 1
    assert report.narrowed == {"Gather": 2, "Range": 1, "Add": 1, "Min": 1} and not report.expanded
    assert str(b.outputs[0].shape) == "(n, 2)"


def test_without_a_bound_it_is_left_or_refused():
    b = open_text(POSITIONS)
    with pytest.raises(gw.LoweringError, match="nothing proves that its integers fit") as caught:
        b.lower(target=NARROW)
    assert [blocker.node for blocker in caught.value.blockers] == ["n", "r", "a", "m"]
    feeds = {"x": np.ones(7, np.float32), "table": np.ones((9, 2), np.float32)}
    report = assert_narrows(b, feeds, ["Gather", "Range", "Add", "Min"])
    assert "Still int64" in str(report)


def test_an_index_is_bounded_by_its_axis_and_the_input_keeps_its_type():
    b = open_text("g (float[5] t, int64[n] i) => (float[n] y) { y = Gather(t, i) }")
    assert_narrows(b, {"t": np.arange(5, dtype=np.float32), "i": np.array([-5, 4])})


def test_an_axis_that_a_caller_chooses_may_be_any():
    b = open_text("""<ir_version: 10, opset_import: ["" : 21, "own" : 1]>
        g (float[2,3] t, int64[2] i) => (float[2,2] y) { y = own.Pick<along=1>(t, i) }
        <domain: "own", opset_import: ["" : 21]>
        Pick <along> (t, i) => (y) {
            c = Constant<value = float[2,3] {1,2,3,4,5,6}>()  k = Cast<to=7>(i)
            p = Gather<axis: int = @along>(c, k)  q = Gather<axis: int = @along>(t, k)
            y = Add(p, q) }""")
    assert_narrows(b, {"t": np.ones((2, 3), np.float32), "i": np.array([2, -3])})


@pytest.mark.parametrize("key", [slice(1, None), slice(None, None, -1), slice(-2, None, -2)])
def test_the_open_ends_of_a_slice_are_clamped(key):
    b = gw.GraphBuilder()
    b.set_output(b.create_input(name="x", shape=[gw.dim("n", max=99)])[key], name="y")
    assert_narrows(b, {"x": np.arange(5, dtype=np.float32)})


@pytest.mark.parametrize("end", [2**31 - 1, 2**40, 2**63 - 1, -(2**40)])
def test_a_far_end_keeps_its_meaning_in_a_backward_slice(end):
    b = gw.GraphBuilder()
    b.set_output(op.Slice(b.create_input(name="x", shape=[5]), [3], [end], [0], [-1]), name="y")
    assert_narrows(b, {"x": np.arange(5, dtype=np.float32)})


@pytest.mark.parametrize(("added", "left"), [(2**31 - 256, []), (2**31 - 255, ["Add"])])
def test_a_result_that_may_overflow_stays(added, left):
    b = gw.GraphBuilder()
    x = b.create_input(name="x", data_type=np.uint8, shape=[2])
    b.set_output(x.astype(np.int64) + added, name="y")
    assert_narrows(b, {"x": np.uint8([0, 255])}, left)


@pytest.mark.parametrize("seed", range(3))
def test_random_arithmetic_stays_within_its_ranges_and_keeps_its_results(seed):
    random = np.random.default_rng(seed)
    steps = [
        *(op.Add, op.Sub, op.Mul, op.Max, op.Min),
        lambda a, c: op.Div(a, op.Where(op.Abs(c) > 1, c, 2)),
        lambda a, c: op.Mod(a, op.Max(c, 1)),
        lambda a, c: op.Mod(a, op.Min(c, -2)),
        lambda a, c: op.Clip(a, c[0], c[1]),
        lambda a, c: op.CumSum(a, 0) + op.ReduceSum(op.Sign(c)),
        lambda a, c: op.Concat(a[:2], -c[2:], axis=0) + op.ArgMax(c),
        lambda a, c: a.astype(np.int8).astype(np.int64),
        lambda a, c: a * int(random.integers(-99, 99)),
    ]
    b = gw.GraphBuilder(opset=21)
    kinds = {"a": np.int8, "c": np.uint8, "d": np.int16}
    values = [
        b.create_input(name=n, data_type=t, shape=[4]).astype(np.int64) for n, t in kinds.items()
    ]
    for index in range(40):
        a, c = (values[i] for i in random.integers(len(values), size=2))
        values.append(made := steps[random.integers(len(steps))](a, c))
        b.set_output(made, name=f"y{index}")
    ends = {n: [np.iinfo(t).min, np.iinfo(t).max, 0, 1] for n, t in kinds.items()}
    runs = [{n: random.choice(ends[n], 4).astype(t) for n, t in kinds.items()} for _ in range(8)]
    ranges = {y.value_name: ValueRanges().of(y._value) for y in b.outputs}
    before = b.runner()
    assert b.lower(without="int64").narrowed
    after = b.runner()
    for feeds in runs:
        found = after(feeds)
        for name, expected in before(feeds).items():
            assert ranges[name][0] <= expected.min() and expected.max() <= ranges[name][1]
            np.testing.assert_array_equal(found[name], expected, strict=True)
