"""Faults that real feeds show are caught with made-up ones. benchmarks/verifying.py has more."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.planted_faults import campaign, outcomes


def encoder():
    rng, b = np.random.default_rng(0), gw.GraphBuilder(opset=18)

    def weights(*shape):
        return rng.normal(0, 0.3, shape).astype(np.float32)

    ids = b.create_input(name="input_ids", shape=["batch", "seq"], data_type=np.int64)
    mask = b.create_input(name="attention_mask", shape=["batch", "seq"], data_type=np.int64)
    x = op.Gather(weights(500, 16), ids) + b.create_const(weights(200, 16))[: ids.shape[1]]
    q, k, v = (x @ weights(16, 16) + weights(16) for _ in range(3))
    hidden = (1 - mask.astype(np.float32))[:, None] * -1e9
    x = x + op.Softmax(q @ k.transpose(0, 2, 1) / 4 + hidden, axis=-1) @ v
    x = op.LayerNormalization(x, weights(16) + 1, weights(16))
    b.set_output(op.Tanh(x @ weights(16, 8)), name="y")
    return b


@pytest.mark.parametrize("seed", [0, 1])
def test_planted_faults_are_caught(seed):
    ids = np.random.default_rng(1).integers(0, 500, (2, 9))
    feeds = {"input_ids": ids, "attention_mask": np.int64(np.arange(9) < [[9], [5]])}
    counts = outcomes(campaign("encoder", encoder(), [feeds], 12, seed))
    assert +counts == {"differ": 36}
