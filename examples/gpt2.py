"""distilgpt2 from its checkpoint, with the greedy generation loop inside the graph.

Needs huggingface_hub and tokenizers, and downloads 350 MB once.
"""

from functools import partial

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import graphwright as gw
from graphwright import nn, op

PROMPT = "She opened the door and saw a"
REVISION = "2290a62682d06624634c1f46a6ad5be0f47f38aa"
download = partial(hf_hub_download, "distilbert/distilgpt2", revision=REVISION)


def dense(x, w):
    """GPT-2 stores its matrices as [inputs, outputs], the other way round from `nn.linear`."""
    return x @ w["weight"] + w["bias"]


def predict(ids, w, past=None):
    """The logits of each row's next token, and the keys and values with those of `ids` added."""
    cache = nn.KVCache(past)
    positions = np.arange(cache.length, cache.length + ids.shape[1], like=ids)
    x = nn.embedding(ids, w["wte"]) + nn.embedding(positions, w["wpe"])
    for layer in w.layers("h"):
        h = dense(nn.layer_norm(x, layer["ln_1"]), layer["attn.c_attn"])
        h = nn.attention(*op.Split(h, axis=2, num_outputs=3), heads=12, is_causal=True, cache=cache)
        x = x + dense(h, layer["attn.c_proj"])
        h = dense(nn.layer_norm(x, layer["ln_2"]), layer["mlp.c_fc"])
        x = x + dense(op.Gelu(h, approximate="tanh"), layer["mlp.c_proj"])
    return nn.linear(nn.layer_norm(x[:, -1], w["ln_f"]), w["wte"]), cache.present


def build() -> gw.GraphBuilder:
    b = gw.GraphBuilder("distilgpt2")
    w = b.load_safetensors(download("model.safetensors"))["transformer"]
    ids = b.create_input(name="input_ids", data_type=np.int64, shape=["batch", "seq"])
    wanted = b.create_input(name="new_tokens", data_type=np.int64)

    def extend(tokens, past):
        logits, present = predict(tokens[:, [-1]], w, past)
        return op.Concat(tokens, op.ArgMax(logits, axis=1), axis=1), present

    logits, present = predict(ids, w)
    first = op.ArgMax(logits, axis=1), present
    tokens, _ = gw.while_loop(lambda tokens, _: wanted > tokens.shape[1], extend, first)
    b.set_output(tokens, name="tokens")
    return b


if __name__ == "__main__":
    tokenizer = Tokenizer.from_file(download("tokenizer.json")).compile()
    ids = np.array([tokenizer.encode(PROMPT).ids], np.int64)
    (tokens,) = build().run({"input_ids": ids, "new_tokens": np.array(20)})["tokens"]
    print(PROMPT + (text := tokenizer.decode(tokens.tolist())))
    assert len(tokens) == 20 and text.startswith(" man standing in the doorway.")
