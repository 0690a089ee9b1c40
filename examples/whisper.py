"""Whisper, from 16 kHz sound to tokens. For English, `prompt` is 50258, 50259, 50359, 50363."""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download

import graphwright as gw
from graphwright import nn, op


def log_mel(audio, filters):
    """[1, mels, 3000] of the first 30 seconds."""
    audio = np.pad(np.pad(audio, (0, 480_000))[:480_000], 200, mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(audio, 400)[:480_000:160]
    power = np.abs(np.fft.rfft(frames * np.float32(np.hanning(401)[:-1]))) ** 2
    mel = np.log10(np.maximum(np.float32(filters) @ power.T, 1e-10))
    return (np.maximum(mel, mel.max() - 8)[None] + 4) / 4


def stack(x, w, heads, memory=None, cache=None):
    """The encoder's layers; or with each one's keys and values of the sound, the decoder's."""
    for n, layer in enumerate(w.layers("layers")):
        h = nn.layer_norm(x, layer["self_attn_layer_norm"])
        q, k, v = (nn.linear(h, layer[f"self_attn.{part}_proj"]) for part in "qkv")
        h = nn.attention(q, k, v, heads=heads, is_causal=bool(memory), cache=cache)
        x = x + nn.linear(h, layer["self_attn.out_proj"])
        if memory:
            h = nn.layer_norm(x, layer["encoder_attn_layer_norm"])
            h = nn.attention(nn.linear(h, layer["encoder_attn.q_proj"]), *memory[n], heads=heads)
            x = x + nn.linear(h, layer["encoder_attn.out_proj"])
        h = nn.linear(nn.layer_norm(x, layer["final_layer_norm"]), layer["fc1"])
        x = x + nn.linear(op.Gelu(h), layer["fc2"])
    return nn.layer_norm(x, w["layer_norm"])


def build(folder: str | Path) -> gw.GraphBuilder:
    c = json.loads(Path(folder, "config.json").read_bytes())
    filters = json.loads(Path(folder, "preprocessor_config.json").read_bytes())["mel_filters"]
    b = gw.GraphBuilder("whisper")
    w = b.load_safetensors(folder, dtype=np.float32)["model"]
    x = log_mel(b.create_input(name="audio", shape=["samples"]), filters)
    prompt = b.create_input(name="prompt", data_type=np.int64, shape=[1, "seq"])
    x = op.Gelu(nn.conv(x, w["encoder.conv1"], padding=1))
    x = op.Gelu(nn.conv(x, w["encoder.conv2"], stride=2, padding=1)).mT
    x = stack(x + w["encoder.embed_positions.weight"], w["encoder"], c["encoder_attention_heads"])
    w, layers = w["decoder"], w.layers("decoder.layers")
    memory = [[nn.linear(x, each[f"encoder_attn.{p}_proj"]) for p in "kv"] for each in layers]

    def extend(tokens, past):
        cache = nn.KVCache(past)
        x = nn.embedding(tokens[:, [-1]] if past else tokens, w["embed_tokens"])
        x = x + nn.embedding(np.arange(x.shape[1], like=x) + cache.length, w["embed_positions"])
        x = stack(x, w, c["decoder_attention_heads"], memory, cache)
        logits = nn.linear(x[:, -1], w["embed_tokens"])
        logits[:, c["suppress_tokens"] + c["begin_suppress_tokens"] * (not past)] = -np.inf
        return op.Concat(tokens, op.ArgMax(logits, axis=1), axis=1), cache.present

    def unfinished(tokens, _):
        return (tokens[0, -1] != c["eos_token_id"]) & (tokens.shape[1] < c["max_target_positions"])

    b.set_output(gw.while_loop(unfinished, extend, extend(prompt, None))[0], name="tokens")
    return b


if __name__ == "__main__":
    folder = snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "*.safetensors"])
    build(folder).save("whisper.onnx")
