from collections import namedtuple

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import dims, judge

X = np.array([1, 2, 3], np.float32)


def start(shape=("n",), dtype=np.float32, **options):
    b = gw.GraphBuilder("g", **options)
    return b, b.create_input(name="x", shape=shape, data_type=dtype)


def results(b, *values, x=X):
    for value in values:
        b.set_output(value)
    model = b.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    first, reopened = (
        [array.tolist() for array in judge(proto, {"x": x}).values()]
        for proto in (model, gw.GraphBuilder(model).to_onnx())
    )
    assert first == reopened
    return first


def test_cond_puts_nodes_on_outer_values_in_the_branch():
    b, x = start()
    y = gw.cond(x.sum() > 0, lambda: x * 2, lambda: x[[10]])  # the other branch would fail
    assert results(b, y) == [[2, 4, 6]]
    assert results(b, x=-np.arange(11, dtype=np.float32)) == [[-10]]


def test_literals_take_the_type_of_the_other_branch():
    b, x = start(dtype=np.float64)
    out = gw.cond(x.sum() > 9, lambda: {"a": x.sum(), "b": 1}, lambda: {"b": x.sum(), "a": 0})
    assert out["a"].dtype == out["b"].dtype == np.float64
    assert results(b, out["a"], out["b"], x=X.astype(np.float64)) == [0, 6]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: gw.cond(x.sum(), lambda: x, lambda: x), gw.DTypeError, "must be a bool"),
        (lambda x: gw.cond(x > 0, lambda: x, lambda: x), gw.ShapeError, "one element"),
        (lambda x: gw.cond(x.sum() > 0, lambda: x, lambda: (x, x)), gw.GraphError, "else_fn"),
        (lambda x: gw.cond(x.sum() > 0, lambda: x, lambda: x > 0), gw.DTypeError, "both branches"),
        (lambda x: gw.cond(x.sum() > 0, lambda: x + 1, lambda: 1 / 0), ZeroDivisionError, "zero"),
        (lambda x: gw.while_loop(lambda s: True, lambda s: s > 0, x), gw.DTypeError, "keeps its"),
        (
            lambda x: gw.while_loop(lambda i, s: i < 1, lambda i, s: s, (0, x)),
            gw.GraphError,
            "init",
        ),
        (lambda x: gw.scan(lambda s, item: s, x, x), gw.GraphError, r"\(state, y\)"),
        (lambda x: gw.scan(lambda s, item: (s, s), x, (x, x[:2])), gw.ShapeError, "one length"),
        (
            lambda x: gw.scan(lambda s, item: (op.Concat(s, x, axis=0), s), x, x),
            gw.ShapeError,
            "changes",
        ),
    ],
)
def test_a_faulty_call_leaves_nothing_behind(call, error, message):
    b, x = start([3])
    with pytest.raises(error, match=message):
        call(x)
    b.set_output(op.Abs(x))
    b.optimize()
    assert [node.op_type for node in b.to_onnx().graph.node] == ["Abs"]


def test_a_leaked_value_is_an_error_at_its_use():
    b, x = start()
    leaked = []
    gw.cond(x.sum() > 0, lambda: leaked.append(x + 1) or x, lambda: x)
    for use in (op.Relu, b.set_output, lambda v: gw.cond(True, lambda: x, lambda: v)):
        with pytest.raises(gw.GraphError, match="belongs to the body"):
            use(leaked[0])
    with pytest.raises(gw.GraphError, match="inside a body"):
        gw.cond(x.sum() > 0, lambda: b.set_output(x), lambda: x)


def test_a_size_that_grows_is_never_baked_in():
    b, x = start([3])

    def body(count, s):
        total = op.Identity(s * 0 + s.shape[0], name="named")[:1]
        return count + 1, op.Concat(s, total, axis=0)

    count, s = gw.while_loop(lambda count, s: count < 3, body, (0, x))
    assert not isinstance(s.shape[0], int)
    assert results(b, count, s) == [3, [1, 2, 3, 3, 4, 5]]


def test_a_size_that_changes_only_in_the_second_round_is_found():
    b, x = start([3])
    body = lambda i, a, c: (i + 1, op.Concat(a, x, axis=0), a * 0 + c.shape[0])  # noqa: E731
    _, _, c = gw.while_loop(lambda s: s[0] < 3, body, (0, x, x))
    assert results(b, c) == [[6] * 9]


def test_a_loop_may_not_run_and_keeps_the_sizes_that_stay():
    b, x = start()
    y = gw.while_loop(lambda s: s.sum() < 0, lambda s: s * 2, x)
    assert dims(y) == ("n",)
    assert results(b, y) == [[1, 2, 3]]


def test_nested_loops_with_a_named_tuple_and_literal_state():
    b, x = start()
    State = namedtuple("State", "i total")

    def outer(s):
        inner = gw.while_loop(lambda j, t: j < s.i, lambda j, t: (j + 1, t + x), (0, s.total))[1]
        return State(s.i + 1, gw.cond(s.i > 2, lambda: -inner, lambda: inner))

    last = gw.while_loop(lambda s: s.i < 4, outer, State(0, x))
    power = gw.while_loop(lambda v: v < x.sum(), lambda v: v * 2, 1.0)
    assert results(b, last.total, power) == [[-7, -14, -21], 8]


def test_a_sequence_as_state():
    b, x = start()
    body = lambda i, seq: (i + 1, op.SequenceInsert(seq, x))  # noqa: E731
    _, seq = gw.while_loop(lambda i, _: i < 2, body, (0, op.SequenceConstruct(x)))
    assert results(b, op.ConcatFromSequence(seq, axis=0)) == [[1, 2, 3] * 3]


@pytest.mark.parametrize("opset", [11, 23])
def test_scan(opset):
    b, x = start(opset=opset)
    total, (sums, ones) = gw.scan(lambda s, item: (s + item, (s + item, 1)), 0.0, x)
    _, products = gw.scan(lambda _, pair: (None, pair[0] * pair[1]), None, (x, x))
    assert dims(sums) == ("n",)
    assert results(b, total, sums, ones, products) == [6, [1, 3, 6], [1, 1, 1], [1, 4, 9]]


def test_scan_with_a_state_that_grows():
    b, x = start()
    grown, sizes = gw.scan(lambda s, item: (op.Concat(s, item[None], axis=0), s.shape[0]), [0.0], x)
    assert dims(grown) == ("n + 1",)
    assert results(b, grown, sizes) == [[0, 1, 2, 3], [1, 2, 3]]


def test_scan_over_nothing():
    b, x = start([0, 2])
    total, sums = gw.scan(lambda s, row: (s + row, s), np.ones(2, np.float32), x)
    assert results(b, total, sums, x=np.zeros((0, 2), np.float32)) == [[1, 1], []]


def test_the_deepest_nesting_is_saved_and_one_more_is_refused():
    b, x = start()
    p = x.sum() > 0

    def nest(depth):
        return gw.cond(p, lambda: nest(depth - 1), lambda: x) if depth else -x

    with pytest.raises(gw.GraphError, match="nested 30 deep"):
        nest(31)
    b.set_output(nest(30))
    assert onnx.load_from_string(b.to_onnx().SerializeToString()).graph.node[-1].op_type == "If"


def test_a_branch_may_read_a_state_that_starts_empty():
    b, x = start()

    def body(i, s):
        item = gw.cond(i > 0, lambda: s[-1] + 1, lambda: x[0])
        return i + 1, op.Concat(s, item[None], axis=0)

    _, s = gw.while_loop(lambda i, s: b.op.Less(s.shape[0], 3), body, (0, np.zeros(0, np.float32)))
    assert results(b, s, gw.cond(x.sum() > 0, lambda: 1, lambda: 0.5)) == [[1, 2, 3], 1]


def test_formats_pass_through_bodies():
    b, x = start()
    image = b.create_input(shape=[1, 4, 4, 4], format=gw.Format.FORMAT_NHWC)
    assert gw.cond(x.sum() > 0, lambda: image + 1, lambda: image).format is image.format
    assert gw.while_loop(lambda s: s.sum() < 1, gw.function(op.Exp), image).format is image.format
    with pytest.raises(gw.ShapeError, match="to_format"):
        gw.while_loop(lambda s: s.sum() < 1, op.GlobalMaxPool, image)
    with pytest.raises(gw.ShapeError, match="keeps its format"):
        gw.scan(lambda s, _: (s.to_format(gw.Format.FORMAT_NCHW), None), image, x)


def test_a_loops_condition_may_name_its_nodes_and_constants():
    b = gw.GraphBuilder()
    x = b.create_input(name="x")

    def is_small(v):
        return op.Less(v, b.create_const_float(9, name="limit"), name="test")

    b.set_output(gw.while_loop(is_small, lambda v: v * 2, x), name="y")
    assert b.run({"x": 1.0})["y"] == 16
