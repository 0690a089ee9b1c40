"""A call that differs from an earlier one in sizes alone gets what it would get by itself."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._inference.engine import _CheckedCall
from testkit.random_graphs import random_builder, random_model


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_random_graphs_get_the_same_types(monkeypatch):
    def protos():
        built = [random_builder(seed) for seed in range(30)]
        built += [gw.GraphBuilder(random_model(seed), strict=False) for seed in range(30, 60)]
        return [b.to_onnx() for b in built]

    def alone(call, graph, inputs, types):
        calls.append(call)
        fresh = _CheckedCall(graph, call.operator, inputs, call.attributes, call.output_count)
        result = infer(fresh, graph, inputs, types)
        call.read_contents, call.read_constants = fresh.read_contents, fresh.read_constants
        return result

    shared, calls, infer = protos(), [], _CheckedCall.infer
    monkeypatch.setattr(_CheckedCall, "infer", alone)
    assert protos() == shared and len(set(calls)) < len(calls)


def test_a_later_call_still_proves_sizes_and_finds_faults():
    b = gw.GraphBuilder()
    w = np.ones((4, 2), np.float32)
    assert (b.create_input(shape=[30, 4]) @ w).shape == (30, 2)
    assert (b.create_input(shape=[50, 4]) @ w).shape == (50, 2)
    with pytest.raises(gw.ShapeError, match="A has 5 and B has 4"):
        b.create_input(shape=[50, 5]) @ w
    x = b.create_input(shape=[50, "k"])
    x @ w
    assert op.Relu(x).shape == (50, 4)


def test_a_later_call_still_follows_small_contents():
    b = gw.GraphBuilder()
    large = b.create_input(data_type=np.int64, shape=[100])
    large + large
    x = b.create_input(shape=["n", 3])
    doubled = op.Shape(x) + op.Shape(x)
    assert op.ConstantOfShape(doubled).shape == (2 * x.shape[0], 6)
