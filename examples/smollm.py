"""SmolLM2, a Llama-style chat model, written from its weights with a key-value cache.

Needs huggingface_hub and tokenizers, and downloads 270 MB once.
"""

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import graphwright as gw
from graphwright import TensorHolder, op

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
LAYERS, HEADS, KV_HEADS, HEAD = 30, 9, 3, 64
POSITIONS, THETA, END = 8192, 100_000, 2
QUESTION = "What is the capital of France?"


def download(name: str) -> str:
    return hf_hub_download(REPOSITORY, name, revision=REVISION)


def build() -> gw.Graph:
    b = gw.GraphBuilder("smollm")
    stored = b.load_safetensors(download("model.safetensors"))

    def weight(name: str) -> TensorHolder:
        return stored[f"model.{name}.weight"].astype(np.float32)  # stored as bfloat16

    def linear(x: TensorHolder, name: str) -> TensorHolder:
        return x @ weight(name).T

    def normalize(x: TensorHolder, name: str) -> TensorHolder:
        return op.RMSNormalization(x, weight(name), epsilon=1e-5)

    def cache_input(name: str) -> TensorHolder:
        return b.create_input(name=name, shape=["batch", KV_HEADS, "past", HEAD])

    ids = b.create_input(name="input_ids", data_type=np.int64, shape=["batch", "seq"])
    cache = [(cache_input(f"past.{i}.key"), cache_input(f"past.{i}.value")) for i in range(LAYERS)]
    batch, seq, past = gw.dim("batch"), gw.dim("seq"), gw.dim("past")

    positions = op.Expand(b.op.Range(past, past + seq, 1), [batch, seq])
    angles = np.outer(np.arange(POSITIONS), THETA ** -(np.arange(0, HEAD, 2) / HEAD))
    cos, sin = (b.create_const(wave(angles), np.float32) for wave in (np.cos, np.sin))

    def rotate(x: TensorHolder, heads: int) -> TensorHolder:
        return op.RotaryEmbedding(x, cos, sin, positions, num_heads=heads)

    embedding = weight("embed_tokens")
    x = embedding[ids]
    for i, (keys, values) in enumerate(cache):
        layer = f"layers.{i}"
        with b.scope(layer):
            h = normalize(x, f"{layer}.input_layernorm")
            q, k, v = (linear(h, f"{layer}.self_attn.{part}_proj") for part in "qkv")
            mixed, keys, values = op.Attention(
                rotate(q, HEADS),
                rotate(k, KV_HEADS),
                v,
                past_key=keys,
                past_value=values,
                is_causal=True,
                q_num_heads=HEADS,
                kv_num_heads=KV_HEADS,
                outputs=3,
            )
            x = x + linear(mixed, f"{layer}.self_attn.o_proj")
            h = normalize(x, f"{layer}.post_attention_layernorm")
            gate, up = (linear(h, f"{layer}.mlp.{part}_proj") for part in ("gate", "up"))
            x = x + linear(gate * op.Sigmoid(gate) * up, f"{layer}.mlp.down_proj")
        assert keys.shape == (batch, KV_HEADS, past + seq, HEAD)
        b.set_output(keys, name=f"present.{i}.key")
        b.set_output(values, name=f"present.{i}.value")
    b.set_output(op.Gemm(normalize(x[:, -1], "norm"), embedding, transB=1), name="logits")
    return b.build_and_reset()


def main() -> None:
    run = build().runner()
    tokenizer = Tokenizer.from_file(download("tokenizer.json")).compile()
    prompt = f"<|im_start|>user\n{QUESTION}<|im_end|>\n<|im_start|>assistant\n"
    empty = np.zeros((1, KV_HEADS, 0, HEAD), np.float32)
    cache = {f"past.{i}.{kind}": empty for i in range(LAYERS) for kind in ("key", "value")}
    new = list(tokenizer.encode(prompt).ids)
    answer: list[int] = []
    while len(answer) < 20 and new != [END]:
        results = run({"input_ids": np.array([new], np.int64), **cache})
        cache = {name: results[name.replace("past", "present")] for name in cache}
        new = [int(results["logits"][0].argmax())]
        answer += new
    text = tokenizer.decode(answer)
    print(QUESTION, text)
    assert text.startswith("The capital of France is Paris.")


if __name__ == "__main__":
    main()
