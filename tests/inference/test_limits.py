"""Models in which something runs away are answered soon: by less precision, or by a refusal.

Without its limit, each would take hours or all memory.
"""

import contextlib
import math

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._inference import effort, graphs
from testkit.runaway_models import MODELS, doubling_graph_attributes, node
from testkit.support import dims

pytestmark = pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")

IMPOSSIBLE = {
    "squared_number": r"2\*\*63 - 1 elements",
    "enormous_constant": r"2\*\*63 - 1 elements",
    "doubling_graph_attributes": "10,000,000 nodes",
}


@pytest.fixture(autouse=True)
def _less_patience(monkeypatch):
    monkeypatch.setattr(effort, "_SHARED_NODES", 0)
    monkeypatch.setattr(effort, "_PER_NODE", 10)
    monkeypatch.setattr(effort, "_FEWEST_NODES", 50)
    monkeypatch.setattr(graphs, "MOST_NODES", 1000)


def opened(name):
    return gw.GraphBuilder(MODELS[name]())


def last(name):
    return opened(name).outputs[0]


@pytest.mark.parametrize("name", [name for name in MODELS if name not in IMPOSSIBLE])
def test_a_model_is_shown_measured_optimised_and_written(name):
    b = opened(name)
    b.costs()
    b.weight_statistics()
    with contextlib.suppress(gw.GraphError):
        b.peak_memory()
    assert len(b.listing()) < 1_000_000
    b.optimize()
    assert b.to_onnx().ByteSize() < 1_000_000


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_what_no_runtime_could_hold_is_refused(name):
    with pytest.raises(gw.GraphError, match=IMPOSSIBLE[name]):
        opened(name)


def test_a_product_of_sums_is_a_symbol_in_a_shape_and_exact_in_costs():
    b = opened("flattened_sums")
    assert dims(b.value("y")) == (1, "flatten_0")
    sizes = {f"{stem}{i}": 1 for stem in "abc" for i in range(16)}
    assert b.costs().flops.evaluate(sizes) == b.costs(sizes).flops == 3**16
    assert b.plan_memory(sizes).value_bytes["t"] == 4 * 3**16


def test_the_peak_of_a_product_of_sums_is_exact():
    b = gw.GraphBuilder()
    b.set_output(-b.create_input(shape=[f"a{i} + b{i}" for i in range(20)]))
    sizes = {f"{stem}{i}": i % 3 + 1 for stem in "ab" for i in range(20)}
    assert b.peak_memory().evaluate(sizes) == 4 * math.prod(2 * (i % 3 + 1) for i in range(20))


def test_a_rank_is_followed_up_to_64():
    b = opened("doubled_rank")
    assert [b.value(f"x_{i}").rank for i in (4, 5, 6)] == [17, 33, None]
    x = gw.GraphBuilder().create_input(shape=[1] * 63)
    assert op.Unsqueeze(x, [0]).rank == 64
    assert op.Unsqueeze(x, [0, 1]).shape is None


def test_an_empty_tensor_keeps_its_enormous_shape():
    assert last("enormous_and_empty").shape == (2**40, 0, 2**40)


def test_a_sequence_keeps_its_length_while_that_is_a_size():
    b = opened("squared_sequence")
    lengths = [b.value(f"l{i}")._value.content[0] for i in range(20)]
    assert lengths[:4] == [2, 6, 42, 1806]
    assert isinstance(lengths[-1], gw.Dim)


def test_trips_beyond_counting_are_named():
    costs = opened("nested_loops_of_many_trips").costs()
    assert costs.uncounted
    assert costs.flops <= 2**256


def test_a_small_call_is_inferred_after_others_have_taken_all_effort():
    proto = MODELS["many_calls_of_doubling_functions"]()
    proto.graph.node.append(node("f2", ["x0"], ["z"], domain="l"))
    proto.graph.output.add(name="z")
    b = gw.GraphBuilder(proto)
    assert (b.value("y19").shape, dims(b.value("z"))) == (None, ("n0 + 4",))


def test_a_graph_that_is_passed_on_keeps_its_callers_references(monkeypatch):
    monkeypatch.undo()
    assert gw.GraphBuilder(doubling_graph_attributes(2)).outputs[0].shape == (1,)


@pytest.mark.parametrize("name", ["expanded_string", "padded_image", "summed_outer_product"])
def test_a_fold_out_of_all_proportion_is_left_to_the_runtime(name):
    b = opened(name)
    b.optimize()
    assert len(b.nodes) == 1


def test_a_vast_sparse_weight_is_not_made_dense():
    b = opened("sparse_filters")
    b.optimize()
    assert len(b.to_onnx().graph.sparse_initializer) == 1
    with pytest.raises(gw.GraphError, match=r"making one dense is 2\*\*28"):
        _ = opened("sparse_operands").value("s").constant


def test_sizes_beyond_any_memory_are_refused_by_the_plan():
    b = gw.GraphBuilder()
    b.set_output(-b.create_input(shape=["n", "n", "n"]))
    with pytest.raises(gw.ShapeError, match=r"2\*\*63 - 1"):
        b.plan_memory({"n": 10**400})
    with pytest.raises(gw.ShapeError, match=r"2\*\*80 bytes at n=1099511627776"):
        b.plan_memory({"n": 2**40})
    assert b.largest_size("n", 1e300, peak_only=True) == 2**26


def test_many_operands_cost_no_more_each():
    b = gw.GraphBuilder()
    parts = [b.create_input(shape=[f"n{i}"]) for i in range(2000)]
    assert op.Concat(*parts, axis=0).rank == 1
    sizes = np.ones(5000, np.int64)
    assert op.Split(b.create_input(shape=[5000]), sizes)[-1].shape == (1,)
