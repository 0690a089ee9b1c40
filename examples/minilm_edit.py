"""Changes MiniLM with a plain loop over its nodes: squares become products, and roots powers."""

import numpy as np
from huggingface_hub import hf_hub_download

import graphwright as gw

b = gw.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
ids = np.array([[101, 7592, 2088, 102]], np.int64)
feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
before = b.run(feeds)["last_hidden_state"]

for node in b.nodes:
    x, y = [*node.inputs, None, None][:2]
    if node.op_type == "Pow" and x is not None and y is not None and y.constant == 2:
        b.replace_node(node, [x * x])
    elif node.op_type == "Sqrt" and x is not None:
        b.replace_node(node, [x**0.5])

assert not any(node.op_type == "Sqrt" for node in b.nodes)
np.testing.assert_allclose(b.run(feeds)["last_hidden_state"], before, atol=1e-5)
print(len(b.nodes), "nodes give the same results")
