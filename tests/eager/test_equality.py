"""`==` and `!=` compare elements where a tensor is wanted, and tell Python what is proven."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op, pattern as p
from testkit.support import dims, judge

A = np.array([[0, 1, np.nan], [3, 4, np.inf]], np.float32)
B = np.array([0, 4, np.nan], np.float32)


@pytest.fixture
def xy(b):
    return b.create_input(name="x", shape=["n", 3]), b.create_input(name="y", shape=[3])


@pytest.mark.parametrize("opset", [9, 11, 23])
def test_elements_are_compared_as_in_numpy(opset):
    b = gw.GraphBuilder(opset=opset)
    x, y = b.create_input(name="x", shape=["n", 3]), b.create_input(name="y", shape=[3])
    programs = [
        lambda x, y: x == y,
        lambda x, y: x != y,
        lambda x, y: x != x,
        lambda x, y: x == 0,
        lambda x, y: 4 != x,  # noqa: SIM300
        lambda x, y: B == x,  # noqa: SIM300
        lambda x, y: np.float32(3) != x,
        lambda x, y: x == [0, 1, 2],
        lambda x, y: x.shape[0] + 1 == x,
        lambda x, y: x == x.shape[0] / 2,
        lambda x, y: ~(x == y) & (x != 1),
        lambda x, y: (x == y) == (x == 0),
        lambda x, y: (x == y).astype(np.float32).sum(axis=1),
        lambda x, y: (x != 0)[:, None].T,
        lambda x, y: x[:, y != 0],
        lambda x, y: y[:2].astype(np.uint8) == 4,
    ]
    for program in programs:
        b.set_output(program(x, y))
    for program, got in zip(programs, judge(b.to_onnx(), {"x": A, "y": B}).values(), strict=True):
        np.testing.assert_array_equal(got, program(A, B), strict=True)


def test_wherever_a_tensor_goes(b, xy):
    x, y = xy
    choose = gw.function(lambda mask, a: op.Where(mask, a, -1))
    edited = op.Where(x > y, x, -1)
    edited.producer.set_input(0, x == y)
    named = b.value(*b.make_node("Where", [x == y, "x", -1]))
    branch = gw.cond(y[0] == 0, lambda: x == y, lambda: x != y)
    stacked = op.Identity([x != y, x == y])[1]
    wheres = [op.Where(mask, x, -1) for mask in (x == y, branch, stacked)]
    results = [*wheres, edited, named, choose(x == y, x)]
    for got in b.run({"x": A, "y": B}, results).values():
        np.testing.assert_array_equal(got, np.where(A == B, A, -1))
    steps, _ = gw.while_loop(lambda i, v: v != 4, lambda i, v: (i + 1, v + 1), (0, y[0]))
    got = b.run({"x": A, "y": B}, [steps, y == 4])
    assert [array.tolist() for array in got.values()] == [4, [False, True, False]]


def test_strings(b):
    words = b.create_input(name="words", data_type=gw.DataType.DT_STRING, shape=[2])
    b.set_output(words == "a", name="y")
    assert b.run({"words": ["b", "a"]})["y"].tolist() == [False, True]


def test_a_look_up_adds_no_node(b, xy):
    x, y = xy
    before = b.to_onnx()
    assert x == b.value("x") and x != "causal"
    assert [None, "x", np.dtype(np.int8), x].index(b.value("x")) == 3
    assert {x: 1, y: 2}[b.value("y")] == 2 and len({x, y, b.value("x")}) == 2
    same = x == y
    assert isinstance(same, gw.TensorHolder) and repr(same) == "<TensorHolder x == y>"
    assert (same.dtype, dims(same), same.format) == (np.bool_, ("n", 3), x.format)
    assert b.to_onnx() == before
    b.build_and_reset()
    assert gw.same(x, x) and not gw.same(x, y)
    with pytest.raises(RuntimeError, match="reset"):
        op.Not(same)


@pytest.mark.parametrize("other", [0, 1.5, True, B, [0, 1, 2], (), np.float32(1)])
def test_python_cannot_ask_about_elements(xy, other):
    with pytest.raises(TypeError, match=r"gw\.cond"):
        bool(xy[0] == other)


def test_a_refused_use_leaves_nothing(b, xy, refused):
    x, y = xy
    whole, same = b.create_input(data_type=np.int64), x == y
    for error, call in [
        (gw.DTypeError, lambda: op.Where(same, x, whole)),
        (gw.DTypeError, lambda: op.Not(whole == np.array("a"))),
        (gw.ShapeError, lambda: op.Not(x == [1, 2])),
        (gw.ShapeError, lambda: gw.cond(same, lambda: x, lambda: x)),
        (gw.ShapeError, lambda: same.reshape(-1, -1)),
        (gw.GraphError, lambda: b.set_output(same, name="x")),
        (ValueError, lambda: op.Not(x == gw.GraphBuilder().create_input())),
    ]:
        with refused(b, error):
            call()


def test_it_is_made_once_and_again_where_that_is_out_of_sight(b, xy):
    x, y = xy
    same = x == y
    inside = gw.cond(y[0] > 0, lambda: op.Not(same), lambda: op.Not(same))
    outside, again = op.Not(same), op.Not(same)
    assert [node.op_type for node in b.nodes].count("Equal") == 1
    for got in b.run({"x": A, "y": B}, [inside, outside, again]).values():
        np.testing.assert_array_equal(got, A != B)


def test_as_the_new_input_of_a_node_in_a_body(b, xy):
    x, y = xy
    b.set_output(chosen := gw.cond(y[0] == 0, lambda: op.Not(x > y), lambda: x < y), name="out")
    later = x * 1
    chosen.producer.subgraphs["then_branch"].nodes[-1].set_input(0, later == y)
    np.testing.assert_array_equal(b.run({"x": A, "y": B})["out"], A != B)


def test_it_keeps_the_elements_that_it_was_given(b, xy):
    array, numbers = B.copy(), [0, 4, 9]
    by_array, by_list = xy[0] == array, xy[0] == numbers
    array[:], numbers[:] = 3, [3, 3, 3]
    for got in b.run({"x": A, "y": B}, [by_array, by_list]).values():
        np.testing.assert_array_equal(got, A == B)


def test_in_a_rule(b, xy):
    @gw.rewrite(p.IsNaN("x"))
    def spelt_out(x):
        return x != x

    b.set_output(op.IsNaN(xy[0]), name="out")
    b.optimize(extra=[spelt_out])
    assert [node.op_type for node in b.nodes] == ["Equal", "Not"]
    np.testing.assert_array_equal(b.run({"x": A, "y": B})["out"], np.isnan(A))
