"""A new node is in the scope of the node that it stands for."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op, pattern as p
from testkit.rewriting import weights


def scopes(shape, *layers, **options):
    """After optimising layers that each have a scope, unless it is empty."""
    b = gw.GraphBuilder()
    x = b.create_input(shape=shape)
    for name, layer in layers:
        if name:
            with b.scope(name):
                x = layer(x)
        else:
            x = layer(x)
    b.set_output(x)
    with b.scope("open"):
        b.optimize(**options)
    return [(node.op_type, node.name.rpartition("/")[0]) for node in b.nodes]


def dense(x):
    return x @ weights(8, 8)


@pytest.mark.parametrize("last", ["", "head"])
def test_a_slice_leaves_the_nodes_that_it_passes_in_their_scopes(last):
    layers = ("a", dense), ("b", lambda x: op.Relu(dense(x))), ("", op.Tanh)
    found = scopes(["n", "seq", 8], *layers, (last, lambda x: x[:, -1]))
    assert found == [
        ("Gather", last),
        ("MatMul", "a"),
        ("MatMul", "b"),
        ("Relu", "b"),
        ("Tanh", ""),
    ]


def test_so_do_transposes_that_cancel():
    layers = ("a", op.Relu), ("b", lambda x: op.Pad(x, [1, 0, 0, 0]))
    found = scopes([2, 3], ("in", op.Transpose), *layers, ("out", op.Transpose))
    assert found == [("Relu", "a"), ("Pad", "b")]


def test_a_product_that_takes_in_what_follows_stays_in_its_scope():
    assert scopes(["n", 8], ("a", dense), ("b", lambda x: x + weights(8))) == [("Gemm", "a")]
    assert scopes(["n", 8], ("a", dense), ("b", lambda x: x * weights(8))) == [("MatMul", "a")]
    conv = ("conv", lambda x: op.Conv(x, weights(2, 2, 1)))
    norm = ("norm", lambda x: op.BatchNormalization(x, *[np.float32([2, 3])] * 4))
    assert scopes(["n", 2, 4], conv, norm) == [("Conv", "conv")]


def test_a_rule_of_ones_own_keeps_scopes():
    @gw.rewrite(p.Neg(p.Sin("x")))
    def negate_first(x):
        return op.Sin(-x)

    found = scopes([2], ("a", op.Sin), ("b", op.Neg), extra=[negate_first])
    assert found == [("Neg", "b"), ("Sin", "a")]
