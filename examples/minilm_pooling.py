"""Extends the published MiniLM (opset 11) with mean pooling and normalisation."""

import numpy as np
from huggingface_hub import hf_hub_download

import graphwright as gw
from graphwright import op

b = gw.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
tokens = b.value("last_hidden_state")
mask = b.value("attention_mask").astype(np.float32)[:, :, None]
mean = (tokens * mask).sum(axis=1) / mask.sum(axis=1)
b.set_output(mean / op.Sqrt((mean * mean).sum(axis=1, keepdims=True)), name="embedding")
b.save("minilm_pooled.onnx")

ids = np.array([[101, 7592, 2088, 102], [101, 7592, 102, 0]], np.int64)
present = (ids > 0).astype(np.int64)
results = b.run({"input_ids": ids, "attention_mask": present, "token_type_ids": 0 * ids})
expected = (results["last_hidden_state"] * present[..., None]).sum(1) / present.sum(1)[:, None]
expected /= np.linalg.norm(expected, axis=1, keepdims=True)
np.testing.assert_allclose(results["embedding"], expected, atol=1e-6)
print("largest difference from NumPy:", np.abs(results["embedding"] - expected).max())
