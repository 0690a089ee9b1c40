"""`free_dim` names the nodes that would go on as if the size were the old one."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op


def pins(shape, axis, block):
    builder = gw.GraphBuilder(opset=18)
    builder.set_output(block(builder.create_input(name="x", shape=shape)), name="y")
    return builder.free_dim("x", axis, "n")


@pytest.mark.parametrize(
    ("shape", "axis", "target", "is_tied"),
    [
        ([1, 8, 1, 1], 0, [1, -1], True),
        ([2, 8], 0, [2, -1], True),
        ([1, 4, 6], 0, [4, -1], True),
        ([1, 4, 6], 0, [1, -1, 3], True),
        ([2, 3, 4], 1, [6, -1], True),
        ([2, 3, 4], 1, [-1, 12], True),
        ([1, 8, 1, 1], 0, [-1, 8], False),
        ([1, 8], 0, [-1, 1, 2, 4], False),
        ([1, 4, 6], 0, [-1, 6], False),
        ([2, 3, 4], 1, [2, -1], False),
        ([1, 1, 8], 1, [1, -1, 2, 4], False),
        ([2, 12], 1, [2, 3, -1], True),
        ([2, 4, 6], 0, [0, -1], False),
    ],
)
def test_a_reshape_that_would_mix_rows(shape, axis, target, is_tied):
    assert bool(pins(shape, axis, lambda x: op.Reshape(x, target))) is is_tied


@pytest.mark.parametrize(
    ("block", "is_tied"),
    [
        (lambda x: op.Slice(x, [0], [4], [0]), True),
        (lambda x: op.Gather(x, np.arange(4)[::-1]), True),
        (lambda x: op.Resize(x, None, None, [4, 12]), True),
        (lambda x: op.TopK(x, [4], axis=0)[0], True),
        (lambda x: gw.cond(x.sum() > 0, lambda: op.Reshape(x, [4, -1]), lambda: -x), True),
        (lambda x: op.Slice(x, [0], [2], [0]), True),
        (lambda x: op.Slice(x, [0], [2**63 - 1], [0]), False),
        (lambda x: op.Gather(x, [0, 1]), True),
        (lambda x: op.Gather(x, [0, -1]), False),
        (lambda x: op.ReduceSum(x, [0]), False),
    ],
)
def test_a_node_that_has_the_old_size_for_all_of_an_axis(block, is_tied):
    assert bool(pins([4, 6], 0, block)) is is_tied


def test_a_target_that_is_computed_from_the_size_pins_nothing():
    def split_heads(x):
        return op.Reshape(op.Reshape(x, [-1, 3]), op.Shape(x))

    assert pins([1, 4, 3], 0, split_heads) == []


def test_a_name_that_another_input_has_already():
    builder = gw.GraphBuilder()
    x, y, z = (builder.create_input(name=name, shape=[2, 3]) for name in "xyz")
    builder.set_output(op.Concat(op.Add(x, y), z, axis=1, name="join"))
    assert builder.free_dim("x", 0, "n")
    assert builder.free_dim("y", 0, "n") == ["Concat node 'join'"]
    assert builder.free_dim("z", 0, "n") == []
