"""NumPy's arrays have up to 64 axes, but some of its iterators take only 32."""

import numpy as np

import graphwright as gw
from graphwright import op

ONES = [1] * 38


def test_such_a_model_is_built_optimized_and_compared():
    b = gw.GraphBuilder()
    ids = b.create_input(name="ids", data_type=np.int64, shape=[*ONES, 3])
    mask = b.create_input(name="attention_mask", data_type=np.int64, shape=[*ONES, 3])
    turned = np.arange(6, dtype=np.float32).reshape(2, 3, *ONES).T
    b.set_output(op.Gather(np.arange(5, dtype=np.float32), ids) * mask.astype(np.float32))
    b.set_output(b.op.Identity(b.create_const(turned)), name="turned")
    b.set_output(b.op.Identity(np.array(["a", "b"], object).reshape(*ONES, 2)), name="words")
    source = b.copy()
    b.optimize()
    assert gw.compare(source, b)
    results = b.run({name: np.ones([*ONES, 3], np.int64) for name in ("ids", "attention_mask")})
    assert results["turned"].tolist() == turned.tolist()
    assert results["words"].ravel().tolist() == ["a", "b"]
