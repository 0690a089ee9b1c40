"""examples/gpt2.py against plain NumPy, which keeps no cache."""

import numpy as np
import onnx
import pytest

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
    path, feeds = tmp_path / "gpt2.onnx", gpt2.feeds()
    gpt2.build().save(path, external_data=True)
    model = onnx.load(path, load_external_data=False)
    assert [function.name for function in model.functions] == ["block"]
    assert model.graph.output[1].type.tensor_type.shape.dim[2].dim_param == "past + seq"

    ids, weights = feeds["input_ids"][0].tolist(), gpt2.load_weights()
    for _ in range(20):
        ids.append(next_token(ids, weights))
    whole = judge(path, feeds)
    assert whole["tokens"].tolist() == [ids[-20:]]

    cache = {name.replace("present", "past"): whole[name] for name in list(whole)[1:]}
    resumed = judge(
        path, {"input_ids": np.array([ids[-20:-18]]), "new_tokens": np.array(3)} | cache
    )
    assert resumed["tokens"].tolist() == [ids[-18:-15]]
