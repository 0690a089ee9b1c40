"""distilgpt2, written from its weights, with the greedy generation loop inside the graph.

Needs huggingface_hub, safetensors and tokenizers, and downloads 350 MB once.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import CompiledTokenizer, Tokenizer

import graphwright as gw
from graphwright import TensorHolder, op

REPOSITORY = "distilbert/distilgpt2"
REVISION = "2290a62682d06624634c1f46a6ad5be0f47f38aa"
LAYERS, HEADS, HEAD = 6, 12, 64
PROMPT = "She opened the door and saw a"

Arrays = dict[str, npt.NDArray[Any]]
Weights = Mapping[str, TensorHolder]
Cache = tuple[TensorHolder, TensorHolder]  # a layer's keys and values


def download(name: str) -> str:
    return hf_hub_download(REPOSITORY, name, revision=REVISION)


def load_weights() -> Arrays:
    stored = load_file(download("model.safetensors"))
    return {
        name.removeprefix("transformer."): array
        for name, array in stored.items()
        if not name.endswith(".attn.bias")  # a stored causal mask, not a weight
    }


def linear(x: TensorHolder, w: Weights, name: str) -> TensorHolder:
    return x @ w[f"{name}.weight"] + w[f"{name}.bias"]


def normalize(x: TensorHolder, w: Weights, name: str) -> TensorHolder:
    return op.LayerNormalization(x, w[f"{name}.weight"], w[f"{name}.bias"])


@gw.function
def block(
    x: TensorHolder, past: Cache, visible: TensorHolder, w: Weights
) -> tuple[TensorHolder, Cache]:
    """One ONNX function serves every layer, both for the prompt and in the loop."""
    q, k, v = (
        op.Reshape(part, [0, 0, HEADS, HEAD]).transpose(0, 2, 1, 3)
        for part in op.Split(
            linear(normalize(x, w, "ln_1"), w, "attn.c_attn"), axis=-1, num_outputs=3
        )
    )
    keys, values = op.Concat(past[0], k, axis=2), op.Concat(past[1], v, axis=2)
    scores = op.Where(visible, q @ keys.transpose(0, 1, 3, 2) / HEAD**0.5, -np.inf)
    heads = (op.Softmax(scores, axis=-1) @ values).transpose(0, 2, 1, 3)
    x = x + linear(op.Reshape(heads, [0, 0, HEADS * HEAD]), w, "attn.c_proj")
    hidden = op.Gelu(linear(normalize(x, w, "ln_2"), w, "mlp.c_fc"), approximate="tanh")
    return x + linear(hidden, w, "mlp.c_proj"), (keys, values)


def predict(ids: TensorHolder, past: list[Cache], w: Weights) -> tuple[TensorHolder, list[Cache]]:
    """The likeliest next token of each row, and the cache with `ids` added."""
    b, cached = ids.get_owner_builder(), past[0][0]
    assert ids.shape is not None and cached.shape is not None
    start, end = cached.shape[2], cached.shape[2] + ids.shape[1]
    positions = b.op.Range(start, end, 1)
    visible = b.op.Range(0, end, 1) <= positions[:, None]
    x = op.Gather(w["wte.weight"], ids) + op.Gather(w["wpe.weight"], positions)
    present = []
    for layer, cache in enumerate(past):
        prefix = f"h.{layer}."
        own = {name.removeprefix(prefix): w[name] for name in w if name.startswith(prefix)}
        x, cache = block(x, cache, visible, own)
        present.append(cache)
    logits = op.Gemm(normalize(x[:, -1], w, "ln_f"), w["wte.weight"], transB=1)
    return op.ArgMax(logits, axis=1), present


def build() -> gw.Graph:
    b = gw.GraphBuilder("distilgpt2")
    w = {name: b.create_const(array, name=name) for name, array in load_weights().items()}
    ids = b.create_input(name="input_ids", data_type=np.int64, shape=["batch", "seq"])
    wanted = b.create_input(name="new_tokens", data_type=np.int64)

    def cache_input(name: str) -> TensorHolder:
        return b.create_input(name=name, shape=["batch", HEADS, "past", HEAD])

    past = [(cache_input(f"past.{i}.key"), cache_input(f"past.{i}.value")) for i in range(LAYERS)]
    first, present = predict(ids, past, w)
    assert str(present[0][0].shape) == f"(batch, {HEADS}, past + seq, {HEAD})"

    def unfinished(tokens: TensorHolder, cache: list[Cache]) -> TensorHolder:
        assert tokens.shape is not None
        return wanted > tokens.shape[1]

    def extend(tokens: TensorHolder, cache: list[Cache]) -> tuple[TensorHolder, list[Cache]]:
        token, cache = predict(tokens[:, [-1]], cache, w)
        return op.Concat(tokens, token, axis=1), cache

    tokens, _ = gw.while_loop(unfinished, extend, (first, present))
    b.set_output(tokens, name="tokens")
    for layer, (keys, values) in enumerate(present):  # the cache as it is after the prompt
        b.set_output(keys, name=f"present.{layer}.key")
        b.set_output(values, name=f"present.{layer}.value")
    return b.build_and_reset()


def tokenizer() -> CompiledTokenizer:
    return Tokenizer.from_file(download("tokenizer.json")).compile()


def feeds() -> Arrays:
    empty = np.zeros((1, HEADS, 0, HEAD), np.float32)
    past = {f"past.{i}.{kind}": empty for i in range(LAYERS) for kind in ("key", "value")}
    ids = np.array([tokenizer().encode(PROMPT).ids], np.int64)
    return {"input_ids": ids, "new_tokens": np.array(20, np.int64), **past}


def main() -> None:
    (tokens,) = build().run(feeds())["tokens"]
    text = tokenizer().decode(tokens.tolist())
    print(PROMPT + text)
    assert len(tokens) == 20 and text.startswith(" man standing in the doorway.")


if __name__ == "__main__":
    main()
