"""Llama, SmolLM2, Mistral, Qwen2 or Qwen3 from its checkpoint: `python llama.py [FOLDER]`."""

import json
import sys
from pathlib import Path

import numpy as np

import graphwright as gw
from graphwright import nn, op


def build(folder: str | Path) -> gw.GraphBuilder:
    c = json.loads(Path(folder, "config.json").read_bytes())
    c |= c.get("rope_scaling") or c.get("rope_parameters") or {}
    family, rope = c["model_type"], c.get("rope_type", c.get("type", "default"))
    if family not in ("llama", "mistral", "qwen2", "qwen3") or c["hidden_act"] != "silu":
        raise ValueError(f"A {family} model with {c['hidden_act']} is not covered.")
    if rope not in ("default", "linear", "llama3") or c.get("partial_rotary_factor", 1) != 1:
        raise ValueError(f"Its rotary embedding ({rope}, or a partial one) is not covered.")
    if "quantization_config" in c:
        raise ValueError("A quantized checkpoint is not covered.")
    heads, eps, depth = c["num_attention_heads"], c["rms_norm_eps"], c["num_hidden_layers"]
    kv = c.get("num_key_value_heads", heads)
    size = c.get("head_dim") or c["hidden_size"] // heads
    theta = c.get("rope_theta", 10000) ** -(np.arange(0, size, 2) / size)
    if rope == "llama3":  # only the long waves are stretched
        turns = theta * c["original_max_position_embeddings"] / (2 * np.pi)
        theta *= np.interp(turns, [c["low_freq_factor"], c["high_freq_factor"]], [1, c["factor"]])
    theta /= 1 if rope == "default" else c["factor"]
    slides = c.get("use_sliding_window", family == "mistral")
    first = c.get("max_window_layers", 0)  # that slides
    kinds = c.get("layer_types") or ["full" if n < first else "sliding" for n in range(depth)]

    b = gw.GraphBuilder(family)
    w = b.load_safetensors(folder, dtype=np.float32)
    ids = b.create_input(name="input_ids", data_type=np.int64, shape=["batch", "seq"])
    mask = b.create_input(name="attention_mask", data_type=np.int64, shape=["batch", "past + seq"])
    positions = b.create_input(name="position_ids", data_type=np.int64, shape=ids.shape)
    cache = nn.KVCache.from_inputs(b, depth, ["batch", kv, "past", size])
    x = nn.embedding(ids, w["model.embed_tokens"])
    for layer, kind in zip(w.layers("model.layers"), kinds, strict=True):
        h, own = nn.rms_norm(x, layer["input_layernorm"], eps), layer["self_attn"]
        q, k, v = (nn.linear(h, own[f"{part}_proj"]) for part in "qkv")
        if family == "qwen3":  # which normalizes each head
            q = nn.rms_norm(q.reshape(*ids.shape, heads, size), own["q_norm"], eps).reshape(q.shape)
            k = nn.rms_norm(k.reshape(*ids.shape, kv, size), own["k_norm"], eps).reshape(k.shape)
        q = nn.rotary(q, positions, heads=heads, theta=theta)
        k = nn.rotary(k, positions, heads=kv, theta=theta)
        span = c.get("sliding_window", 4096) if slides and "sliding" in kind else None
        h = nn.attention(q, k, v, heads=heads, mask=mask, is_causal=True, window=span, cache=cache)
        x = x + nn.linear(h, own["o_proj"])
        h = nn.rms_norm(x, layer["post_attention_layernorm"], eps)
        gate, up = (nn.linear(h, layer["mlp"][part]) for part in ("gate_proj", "up_proj"))
        x = x + nn.linear(gate * op.Sigmoid(gate) * up, layer["mlp.down_proj"])
    head = w["model.embed_tokens" if c.get("tie_word_embeddings") else "lm_head"]
    b.set_output(nn.linear(nn.rms_norm(x, w["model.norm"], eps), head), name="logits")
    cache.set_outputs()
    return b


if __name__ == "__main__":
    if not sys.argv[1:]:
        from huggingface_hub import snapshot_download

        files = ["*.json", "model.safetensors"]
        sys.argv += [snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=files)]
    build(sys.argv[1]).save("llama.onnx")
