"""Python gets from a comparison of holders, dims or shapes what it would of arrays, or an error."""

import copy
import math
import numbers
import pickle

import numpy as np
import pytest

import graphwright as gw
from graphwright import op, pattern as p
from graphwright._dims.public import PublicDim
from graphwright._ir.types import sizes_in


@pytest.fixture
def xy(b):
    return b.create_input(name="x", shape=["n", 3]), b.create_input(name="y", shape=["m", 3])


UNDECIDED = [
    lambda x, y: x.shape == (2, 3),
    lambda x, y: (2, 3) != x.shape,  # noqa: SIM300
    lambda x, y: x.shape == y.shape,
    lambda x, y: x.shape[:1] != y.shape[:-1],
    lambda x, y: x.shape[0] % 4 == 0,
    lambda x, y: -x.shape[0] // 2 + 1 != 0,
    lambda x, y: np.int64(2) == x.shape[0],
    lambda x, y: x.shape[0] == 2.0,
    lambda x, y: x.size == 0,
    lambda x, y: np.size(x, 0) == 0,
    lambda x, y: np.prod(x.shape) == 6,
    lambda x, y: np.shape(x)[0] == 1,
    lambda x, y: np.maximum(x.shape[0], 2) == 2,
    lambda x, y: math.ceil(x.shape[0] / 4) == 1,
    lambda x, y: abs(2 - x.shape[0]) ** 2 == 1,
    lambda x, y: (x.shape[0] == 1) | (y.shape[0] == 2),
    lambda x, y: x[x > 1].size == 0,
    lambda x, y: x.sum() == y.sum(),
    lambda x, y: x.sum() != y.sum(),
    lambda x, y: (total := x.sum()) != total,
    lambda x, y: (total := x.sum()) == total,
]


@pytest.mark.parametrize("test", UNDECIDED)
def test_what_depends_on_the_run_raises(xy, test):
    with pytest.raises(gw.UndecidedError, match=r"gw\.cond.*&, \|.*gw\.same"):
        bool(test(*xy))


def test_and_serves_as_a_condition(b, xy):
    results = [gw.cond(test(*xy), lambda: 1, lambda: 0, builder=b) for test in UNDECIDED]
    for n, m, element in [(2, 2, 1), (0, 1, 2), (4, 2, np.nan), (1, 3, 2)]:
        x, y = np.full((n, 3), element, np.float32), np.ones((m, 3), np.float32)
        got = b.run({"x": x, "y": y}, results)
        assert [int(got[r.value_name]) for r in results] == [test(x, y) for test in UNDECIDED]


@pytest.mark.parametrize(
    "test",
    [
        lambda x, y: x.shape == (2, 4),
        lambda x, y: x.shape != (2, 3, 1),
        lambda x, y: x.shape == [2, 3],
        lambda x, y: x.shape == (-x).shape,
        lambda x, y: x.T.shape[:2] == (4, y.shape[0]),
        lambda x, y: x.shape[0] + 1 == x.shape[0],
        lambda x, y: 2 * x.shape[0] != 7,
        lambda x, y: x.size % 3 == 0,
        lambda x, y: x.shape[0] in (-1, None, "n"),
        lambda x, y: 3 in x.shape,
        lambda x, y: -1 in x.shape,
        lambda x, y: (x.shape[0] == 1) & (x.shape[1] == 4),
        lambda x, y: (x.shape[1] == 3) | (x.shape[0] == 1),
        lambda x, y: (found := (x > 0).sum()) != found,
        lambda x, y: isinstance(x.shape[0], numbers.Integral),
        lambda x, y: np.isscalar(x.shape[0]) and np.isscalar(x.shape[0] / 2),
    ],
)
def test_what_is_proven_is_answered(xy, test):
    assert bool(test(*xy)) is bool(test(np.ones((2, 3)), np.ones((5, 3))))


@pytest.mark.parametrize(
    "program",
    [
        lambda x, y: x.shape[0] in (1, 2),
        lambda x, y: x.shape[0] in range(4),
        lambda x, y: 0 in x.shape,
        lambda x, y: x.shape.index(3),
        lambda x, y: x.shape.count(1),
        lambda x, y: list(x.shape) == [2, 3],
        lambda x, y: np.array_equal(x.shape, y.shape),
        lambda x, y: int(x.shape[0] == 1),
        lambda x, y: ["a", "b"][x.shape[0] == 1],
        lambda x, y: min(x.shape),
        lambda x, y: max(x.shape[0], y.shape[0]),
        lambda x, y: sorted(x.shape),
        lambda x, y: len(x),
        lambda x, y: range(x.shape[0]),
        lambda x, y: x in [y, x],
        lambda x, y: gw.while_loop(lambda i, t: t != y.sum() and i < 9, lambda *s: s, (0, x.sum())),
    ],
)
def test_python_decides_nothing_by_other_ways(xy, program):
    with pytest.raises(gw.UndecidedError):
        program(*xy)


def test_every_dim_that_is_handed_out_is_strict(b, xy):
    b.set_output(op.Relu(xy[0]))
    n, costs = xy[0].shape[0], b.costs()
    copies = [copy.deepcopy(n), pickle.loads(pickle.dumps(xy[0].shape))[0], (xy[0] == 0).shape[0]]
    figures = [b.peak_memory(), costs.flops, costs.by_operator["Relu"].flops]
    for size in [*copies, *figures, gw.dim("k"), gw.dim("2 * k"), b.declare_dim("m", max=20)]:
        assert isinstance(size, gw.Dim)
        with pytest.raises(gw.UndecidedError):
            bool(size == 12)


def test_and_none_of_them_gets_into_the_graph(b, xy):
    x, y = xy
    n, m = x.shape[0], y.shape[0]
    b.create_input(shape=[n, 2 * m])
    results = [x.reshape(x.shape[::-1]), x[: m + 1], op.Expand(x[0], x.shape), x * (n / m)]
    results += [np.ones((n, m), like=x), np.pad(x, ((0, n), (0, 0))), np.tile(x, (m, 1))]
    results += gw.cond(n == m, lambda: x.shape, lambda: y.shape, builder=b)
    b.set_output(b.op.Identity(math.ceil(n / 2)))
    for value in b._graph.values.values():
        assert PublicDim not in map(type, [*sizes_in(value.type), *(value.content or ())])


def test_same(b, xy):
    x, y = xy
    n, mask = x.shape[0], x == y
    for pair in [(x, b.value("x")), (n + n, 2 * n), (x.shape, [n, np.int64(3)]), (mask, mask)]:
        assert gw.same(*pair) is True
    unknown = b.create_input(shape=None).shape
    for pair in [(x, y), (n, 2), (x.shape, y.shape), (x.shape, (n,)), (unknown, unknown)]:
        assert gw.same(*pair) is False
    for other in [n, None, np.ones(3), "x", mask, x.shape]:
        assert gw.same(x, other) is False and gw.same(other, y.shape[0]) is False
    assert not b.nodes


def test_holders_and_dims_are_found_by_identity(b, xy):
    x, y = xy
    n, m = x.shape[0], y.shape[0]
    assert {n: 1, m: 2, 3: 4}[(-y).shape[0]] == 2 and len({n, m, n + 0, 1}) == 3
    assert {x.shape: 1, y.shape: 2}[m, 3] == 2
    assert x.T.shape.index(n) == 1 and n in x.shape and m not in x.shape
    node = op.Clip(y, None, x.max()).producer
    assert y in b.inputs and node.output not in b.inputs and b.inputs.index(y) == 1
    assert x not in node.inputs and node.inputs.index(None) == 1 and node.inputs.count(y) == 1
    state = gw.fori_loop(0, 2, lambda i, s: s, (x, y))
    assert state.index(state[1]) == 1 and x not in state
    first, second = made = b.create_inputs(2)
    made.remove(second)
    assert gw.same(made, [first])
    with pytest.raises(ValueError, match="not among"):
        b.outputs.index(x)


@pytest.mark.parametrize(("rows", "left"), [(1, "Abs"), (2, "Relu"), ("n", "Relu")])
@pytest.mark.parametrize("is_negated", [False, True])
def test_an_undecided_test_declines_a_match(b, rows, left, is_negated):
    @gw.rewrite(p.Relu("x"))
    def one_row(x):
        is_wanted = x.shape[0] != 2 if is_negated else (-x).shape == (1, 3)
        return op.Abs(x) if is_wanted else None

    b.set_output(op.Relu(b.create_input(shape=[rows, 3])))
    report = b.optimize(extra=[one_row])
    assert [node.op_type for node in b.nodes] == [left]
    assert ("undecided" in str(report)) is (rows == "n")


def test_a_shape_rule_of_a_user_decides_nothing_either(b, xy):
    def shape(x, y):
        assert x.shape[1:] == (3,) and gw.same(x.size, 3 * x.shape[0])
        return x if x.shape == y.shape else gw.TensorType(x.dtype, (x.shape[0] + y.shape[0], 3))

    union = gw.define_operator(
        "Union", domain="test.truth", inputs=["x", "y"], outputs=["z"], shape=shape
    )
    x, y = xy
    assert union(x, x).shape == x.shape
    assert union(x, op.Concat(x, np.ones((1, 3), "f"), axis=0))._value.shape == (
        2 * x._value.shape[0] + 1,
        3,
    )
    with pytest.raises(gw.UndecidedError):
        union(x, y)
