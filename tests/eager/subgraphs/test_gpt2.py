"""examples/gpt2.py against plain NumPy, which keeps no cache."""

import os

import numpy as np
import pytest
from safetensors.numpy import load_file

from examples import gpt2
from testkit.support import judge


def next_token(ids, w):
    def normalize(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * w[f"{name}.weight"] + w[f"{name}.bias"]

    def linear(x, name):
        return x @ w[f"{name}.weight"] + w[f"{name}.bias"]

    count = len(ids)
    x = w["wte.weight"][ids] + w["wpe.weight"][:count]
    for layer in (f"h.{i}" for i in range(6)):
        mixed = linear(normalize(x, f"{layer}.ln_1"), f"{layer}.attn.c_attn")
        q, k, v = mixed.reshape(count, 3, 12, 64).transpose(1, 2, 0, 3)
        scores = np.where(np.tri(count, dtype=bool), q @ k.transpose(0, 2, 1) / 8, -np.inf)
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        heads = scores / scores.sum(-1, keepdims=True) @ v
        x = x + linear(heads.transpose(1, 0, 2).reshape(count, 768), f"{layer}.attn.c_proj")
        h = linear(normalize(x, f"{layer}.ln_2"), f"{layer}.mlp.c_fc")
        h = h * (1 + np.tanh((2 / np.pi) ** 0.5 * (h + 0.044715 * h * h * h))) / 2
        x = x + linear(h, f"{layer}.mlp.c_proj")
    return int((w["wte.weight"] @ normalize(x[-1], "ln_f")).argmax())


@pytest.mark.models
def test_one_call_continues_a_prompt_as_numpy_does(tmp_path):
    path, ids = tmp_path / "gpt2.onnx", [3347, 4721, 262, 3420, 290, 2497, 257]
    gpt2.build().save(path, external_data=True)
    stored = gpt2.download("model.safetensors")
    assert path.with_suffix(".onnx.data").stat().st_size < os.stat(stored).st_size  # wte once

    weights = {name.removeprefix("transformer."): x for name, x in load_file(stored).items()}
    for _ in range(20):
        ids.append(next_token(ids, weights))
    whole = judge(path, {"input_ids": np.array([ids[:-20]]), "new_tokens": np.array(20)})
    assert whole["tokens"].tolist() == [ids[-20:]]
    resumed = judge(path, {"input_ids": np.array([ids[:-18]] * 2), "new_tokens": np.array(3)})
    assert resumed["tokens"].tolist() == [ids[-18:-15]] * 2
