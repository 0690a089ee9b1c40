"""Temperature and top-p sampling after distilgpt2, inside the model.

`sample` is plain NumPy, and runs on arrays and on holders alike. The random numbers are an input,
so that a run can be repeated. The decoder is that of gpt2.py, which says what it needs.
"""

from typing import Any

import gpt2
import numpy as np
from tokenizers import Tokenizer

import graphwright as gw


def sample(logits: Any, temperature: Any, top_p: Any, draws: Any) -> Any:
    """For each row of logits, a token for each of its draws, which are from 0 up to 1."""
    scaled = logits / temperature
    grown = np.exp(scaled - np.max(scaled, axis=-1, keepdims=True))
    chances = grown / np.sum(grown, axis=-1, keepdims=True)
    order = np.argsort(-chances, axis=-1, kind="stable")
    ranked = np.take_along_axis(chances, order, axis=-1)
    ranked[np.cumsum(ranked, axis=-1) - ranked >= top_p] = 0
    running = np.cumsum(ranked, axis=-1)
    places = np.sum(running[:, None, :] < (draws * running[:, -1:])[..., None], axis=-1)
    return np.take_along_axis(order, places, axis=-1)


b = gw.GraphBuilder("sampler")
weights = b.load_safetensors(gpt2.download("model.safetensors"))["transformer"]
ids = b.create_input(name="input_ids", data_type=np.int64, shape=[1, "seq"])
logits, _ = gpt2.predict(ids, weights)

temperature, top_p = b.create_input(name="temperature"), b.create_input(name="top_p")
draws = b.create_input(name="draws", shape=[1, "samples"])
b.set_output(logits, name="logits")
b.set_output(sample(logits, temperature, top_p, draws), name="tokens")

tokenizer = Tokenizer.from_file(gpt2.download("tokenizer.json")).compile()
settings = {
    "temperature": np.array(0.8, np.float32),
    "top_p": np.array(0.9, np.float32),
    "draws": np.random.default_rng(0).random((1, 16), np.float32),
}
found = b.run({"input_ids": np.array([tokenizer.encode(gpt2.PROMPT).ids], np.int64), **settings})
print(gpt2.PROMPT, [tokenizer.decode([token]) for token in found["tokens"][0].tolist()])
np.testing.assert_array_equal(found["tokens"], sample(found["logits"], **settings), strict=True)
assert len(set(found["tokens"][0])) > 1
