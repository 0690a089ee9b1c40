import random

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit import models, replay
from testkit.support import judge, open_text

JUNK = 0xA5


def run_in_arena(model, plan, feeds):
    """Runs a node at a time, with every computed value at its offset in one buffer."""
    arena = np.full(plan.arena_bytes, JUNK, np.uint8)
    values = {t.name: onnx.numpy_helper.to_array(t) for t in model.graph.initializer} | feeds

    def space(name):
        assert plan.offsets[name] % plan.alignment == 0
        return arena[plan.offsets[name] :][: plan.value_bytes[name]]

    for node in model.graph.node:
        pairs = {node.output[out]: node.input[slot] for out, slot in replay.listed(node, "inplace")}
        for name in node.output:
            if name in pairs:
                assert plan.offsets[name] == plan.offsets[pairs[name]]
            elif node.op_type != "Constant":
                space(name)[:] = JUNK  # a kernel may write before it has read
        for name, array in run_node(model, node, values).items():
            if node.op_type == "Constant":
                values[name] = array
            else:
                values[name] = space(name).view(array.dtype).reshape(array.shape)
                values[name][...] = array
        for name in replay.listed(node, "release_after"):
            del values[name]
            if name not in pairs.values():
                space(name)[:] = JUNK
    return {output.name: values[output.name] for output in model.graph.output}


def run_node(model, node, values):
    bodies = [attribute.g for attribute in node.attribute if attribute.HasField("g")]
    read = [*node.input, *(name for body in bodies for inner in body.node for name in inner.input)]
    feeds = {name: values[name] for name in read if name in values}
    inputs = [
        onnx.helper.make_tensor_value_info(
            name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
        )
        for name, array in feeds.items()
    ]
    outputs = [onnx.ValueInfoProto(name=name) for name in node.output]
    graph = onnx.helper.make_graph([node], "step", inputs, outputs)
    step = onnx.helper.make_model(graph, opset_imports=model.opset_import, ir_version=10)
    return judge(step, feeds)


def assert_plan_holds(builder, feeds):
    model = builder.to_onnx()
    sizes = replay.sizes_of(model, feeds)
    plan = builder.plan_memory(sizes)
    profile = replay.replayed_profile(model.graph, replay.real_bytes(model, feeds))
    assert [step.live_bytes for step in plan.profile] == profile
    assert plan.peak_bytes == max(profile) == replay.written_peak(model.graph, sizes)
    assert plan.peak_bytes == sum(plan.alive_at_peak.values())
    assert not plan.unknown
    assert_same(run_in_arena(model, plan, feeds), judge(model, feeds))
    return plan


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_allclose(found[name], array, rtol=1e-4, atol=1e-4)


def random_graph(seed, steps=30):
    rng, b = random.Random(seed), gw.GraphBuilder(opset=21)
    values = [b.create_input(name=name, shape=[size, 4]) for name, size in ("xn", "ym")]
    for _ in range(steps):
        x, y = rng.choice(values[-6:]), rng.choice(values)
        choices = [
            lambda x, y: op.Tanh(x),
            lambda x, y: op.Identity(x),
            lambda x, y: x * y if gw.same(x.shape, y.shape) else op.Concat(x, y, axis=0),
            lambda x, y: op.ReduceSum(y, [0]) + x,
            lambda x, y: op.Tanh(x @ op.Transpose(y)) @ y,
            lambda x, y: op.Where(x > 0, x, 0.5),
            lambda x, y: op.Slice(x, [0], [2]),
        ]
        values.append(rng.choice(choices)(x, y))
    for value in dict.fromkeys([len(values) - 1, rng.randrange(2, len(values))]):
        b.set_output(values[value])
    return b


def random_feeds(n, m):
    rng = np.random.default_rng(0)
    return {name: rng.standard_normal((size, 4), np.float32) for name, size in (("x", n), ("y", m))}


@pytest.mark.parametrize("size", [0, 1])
@pytest.mark.models
def test_minilm_runs_by_its_plan(size):
    builder = gw.load(models.path("minilm"))
    plan = assert_plan_holds(builder, models.feeds("minilm", size))
    assert plan.arena_bytes <= 1.1 * plan.peak_bytes


@pytest.mark.parametrize("seed", range(8))
def test_random_graphs_run_by_their_plan(seed):
    builder = random_graph(seed)
    assert_plan_holds(builder, random_feeds(3, 17))
    builder.reorder_for_memory({"n": 9, "m": 1})
    assert_plan_holds(builder, random_feeds(9, 1))


def test_the_expression_is_exact_at_every_size():
    for seed in range(25):
        builder = random_graph(seed, 60)
        graph = builder.to_onnx("graph")
        for sizes in ({"n": n, "m": m} for n in (0, 1, 2, 40) for m in (0, 1, 7, 300)):
            plan = builder.plan_memory(sizes, alignment=4)
            assert replay.written_peak(graph, sizes) == plan.peak_bytes
            assert plan.peak_bytes <= plan.arena_bytes <= 1.2 * plan.peak_bytes


def test_control_flow_runs_by_its_plan():
    b = gw.GraphBuilder(opset=21)
    x = b.create_input(name="x", shape=["n", 4])
    captured = op.Exp(x)
    other = op.Tanh(op.Neg(x)) @ np.ones((4, 4), np.float32)
    chosen = gw.cond(x.sum() > 0, lambda: captured * other + 1, lambda: captured - 2)
    b.set_output(chosen + x)
    model, plan = b.to_onnx(), b.plan_memory({"n": 3})
    for sign in (1, -1):
        feeds = {"x": np.full((3, 4), sign, np.float32)}
        assert_same(run_in_arena(model, plan, feeds), judge(model, feeds))


def test_weights_and_inputs_are_beside_the_peak():
    graph = open_text("""g (float[n,2] x) => (float[n,2] y) <float[2] w = {1, 2}> {
        k = Constant <value = float {3}> ()  a = Mul(x, w)  y = Add(a, k)
    }""").build_and_reset()
    plan = graph.plan_memory({"n": 10})
    assert (plan.peak_bytes, plan.weight_bytes, plan.input_bytes) == (80, 12, 80)
    assert plan.offsets == {"a": 0, "y": 0}
    assert str(graph.peak_memory()) == "8 * n"
    assert graph.largest_size("n", 172) == 10
    assert graph.largest_size("n", 171) == 9
    assert graph.largest_size("n", 172, peak_only=True) == 21
    assert graph.largest_size("n", 11) is None


def test_an_empty_graph_needs_nothing():
    plan = gw.GraphBuilder().plan_memory({})
    assert (plan.peak_bytes, plan.arena_bytes, plan.peak_step) == (0, 0, None)


@pytest.mark.parametrize(
    ("sizes", "error", "words"),
    [
        ({"n": 4}, gw.GraphError, "needed for h"),
        ({"n": -1, "h": 9}, gw.ShapeError, "from 0 up"),
        ({"n": 1.5, "h": 9}, TypeError, "must be an int"),
        ({"n": 1, "h": 2}, gw.ShapeError, "cannot run"),
        ([1, 2], TypeError, "maps symbols"),
    ],
)
def test_bad_sizes_are_refused(sizes, error, words):
    with pytest.raises(error, match=words):
        convolution().plan_memory(sizes)


def convolution():
    b = gw.GraphBuilder()
    b.set_output(op.Conv(b.create_input(shape=["n", 1, "h"]), np.ones((1, 1, 5), np.float32)))
    return b


def test_a_budget_passes_over_sizes_that_cannot_run():
    assert convolution().largest_size("h", 400, {"n": 2}, peak_only=True) == 54
    with pytest.raises(gw.GraphError, match="does not grow"):
        convolution().largest_size("h", 400, {"n": 0})
    with pytest.raises(gw.GraphError, match="no symbol 'w'"):
        convolution().largest_size("w", 400, {"n": 2})


def test_sizes_that_the_model_ties_together():
    b = open_text("g (float[2,n] x, float[m,2] w) => (float[2,2] y) { y = MatMul(x, w) }")
    assert b.plan_memory({"n": 3}).input_bytes == b.plan_memory({"m": 3}).input_bytes == 48
    with pytest.raises(gw.ShapeError, match="needs"):
        b.plan_memory({"n": 3, "m": 4})


def test_reordering_lowers_the_peak_as_far_as_control_edges_allow():
    def reordered(tied):
        b = gw.GraphBuilder()
        x = b.create_input(shape=["n"])
        large = [op.Relu(x) for _ in range(4)]
        with b.after(*large[:tied]):
            small = [value.sum() for value in large]
        b.set_output(op.Sum(*small))
        result = b.reorder_for_memory({"n": 1000})
        assert result.after == b.plan_memory({"n": 1000}).peak_bytes
        return [peak // 4000 for peak in result]

    assert [reordered(tied) for tied in (0, 3, 4)] == [[4, 1], [4, 3], [4, 4]]


def test_reordering_never_raises_the_peak():
    results = [random_graph(seed).reorder_for_memory({"n": 5, "m": 9}) for seed in range(30)]
    assert all(after <= before for before, after in results)
    assert any(after < before for before, after in results)
