"""Made-up feeds fit the operators that read them, whatever the inputs are called."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._runtime import random_feeds
from testkit.support import open_text, parse

RNG = np.random.default_rng(0)


def weights(*shape):
    return RNG.standard_normal(shape).astype(np.float32)


def one_call(op_type, operands, outputs=1, domain="com.microsoft", opset=21, **attributes):
    """An operand that is a tuple of an element type and a shape is an input."""
    b = gw.GraphBuilder(opset=opset)
    operands = [
        b.create_input(name=f"in{slot}", data_type=x[0], shape=x[1]) if isinstance(x, tuple) else x
        for slot, x in enumerate(operands)
    ]
    made = b.make_node(op_type, operands, outputs=outputs, domain=domain, attributes=attributes)
    b.set_output(b.value(made[0]), name="y")
    return b


IDS, LENGTHS = (np.int32, ["b", "s"]), (np.int32, ["b"])
HIDDEN, CACHE = (np.float32, ["b", "s", 16]), (np.float32, ["b", 2, "p", 8])
TABLES = weights(50, 8), weights(3, 8), weights(2, 8), weights(8), weights(8)
CALLS = {
    "embedding": lambda: one_call("EmbedLayerNormalization", [IDS, IDS, *TABLES, IDS, IDS], 2),
    "rotary": lambda: one_call(
        "RotaryEmbedding", [HIDDEN, (np.int64, ["b", "s"]), weights(3, 4), weights(3, 4)]
    ),
    "standard rotary": lambda: one_call(
        "RotaryEmbedding",
        [HIDDEN, weights(2, 4), weights(2, 4), (np.int64, ["b", "s"])],
        domain="",
        opset=23,
        num_heads=2,
    ),
    "attention lengths": lambda: one_call(
        "Attention", [HIDDEN, weights(16, 48), weights(48), LENGTHS], num_heads=2
    ),
    "padding mask": lambda: one_call(
        "MultiHeadAttention", [HIDDEN, HIDDEN, HIDDEN, None, IDS], num_heads=2
    ),
    "group query": lambda: one_call(
        "GroupQueryAttention",
        [HIDDEN, HIDDEN, HIDDEN, CACHE, CACHE, LENGTHS, (np.int32, [])],
        3,
        num_heads=2,
        kv_num_heads=2,
    ),
    "quantised table": lambda: one_call(
        "GatherBlockQuantized",
        [np.ones((2, 16), np.uint8), (np.int64, [40]), weights(2, 1)],
        bits=8,
        block_size=16,
    ),
    "recurrent": lambda: one_call(
        "GRU",
        [(np.float32, [2, 9, 3]), weights(1, 6, 3), weights(1, 6, 2), None, (np.int32, [9])],
        domain="",
        hidden_size=2,
    ),
    "labels": lambda: one_call(
        "SoftmaxCrossEntropyLoss", [(np.float32, [40, 2]), (np.int64, [40])], domain=""
    ),
    "top": lambda: one_call("TopK", [(np.float32, [1]), (np.int64, [1])], 2, domain=""),
}


@pytest.mark.parametrize("kind", CALLS)
def test_they_fit_the_operator(kind):
    b = CALLS[kind]()
    for seed in range(3):
        assert np.isfinite(b.run(random_feeds(b._graph, seed=seed))["y"]).all()


def test_sound_is_long_enough_for_several_frames():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[1, 1, "samples"])
    for taps, stride in (10, 5), (8, 4), (4, 2):
        x = op.Conv(x, np.linspace(-1, 2, taps, dtype=np.float32)[None, None], strides=[stride])
    b.set_output(op.Identity(x), name="y")
    assert b.run(random_feeds(b._graph))["y"].shape[2] > 1
    assert b.run({"x": np.ones((1, 1, 105), np.float32)})["y"].shape == (1, 1, 1)
    b.optimize(verify=True)
    b.make_dynamic({"x": {0: "batch"}})


def test_an_image_fills_the_window_of_a_classifier():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", 3, "h", "w"])
    x = op.MaxPool(x, kernel_shape=[32, 32], strides=[32, 32])
    b.set_output(op.AveragePool(x, kernel_shape=[7, 7]), name="y")
    assert random_feeds(b._graph)["x"].shape == (2, 3, 224, 224)


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_a_pool_without_outputs_asks_for_no_size():
    model = parse("g (float[1,1,n] x) => (y) { y = Relu(x)  z = MaxPool<kernel_shape=[9]>(x) }")
    del model.graph.node[1].output[:]
    assert random_feeds(gw.GraphBuilder(model, strict=False)._graph)["x"].shape == (1, 1, 2)


def test_ids_fit_a_table_that_is_read_in_a_function():
    b = open_text("""<ir_version: 10, opset_import: ["": 21, "local": 1]>
        g (int64[40] ids) => (y) <float[2] w = {1, 2}> { y = local.Pick(w, ids) }
        <domain: "local", opset_import: ["": 21]> Pick (t, i) => (r) { r = Gather(t, i) }""")
    assert set(b.run(random_feeds(b._graph))["y"]) <= {1, 2}


def with_inputs(*shapes):
    b = gw.GraphBuilder()
    for shape in shapes:
        b.create_input(shape=shape)
    return b._graph


@pytest.mark.parametrize(
    ("shape", "size", "message"),
    [
        (["n"], 2**31, "past the limit of 4 GiB"),
        (["n", 0], 10**400, r"\[past 2\*\*63, 0\]"),
        (["n", *[1] * 64], 1, "rank 65"),
    ],
    ids=["large", "enormous and empty", "rank"],
)
def test_enormous_feeds_are_refused(shape, size, message):
    with pytest.raises(gw.GraphError, match=message):
        random_feeds(with_inputs(shape), {"n": size})


def test_the_limit_is_for_all_inputs_together(monkeypatch):
    monkeypatch.setitem(random_feeds.__globals__, "MOST_FEED_BYTES", 100)
    assert len(random_feeds(with_inputs([20]))) == 1
    with pytest.raises(gw.GraphError, match="past the limit"):
        random_feeds(with_inputs([20], [20]))


def test_a_lack_of_memory_names_the_input():
    def exhausting(blank, rng):
        raise MemoryError

    with pytest.raises(gw.GraphError, match=r"not enough memory for a feed of shape \[3\]"):
        random_feeds(with_inputs([3]), style=exhausting)
