"""The all-MiniLM-L6-v2 sentence encoder, written from its checkpoint.

It needs huggingface_hub and tokenizers, and checks itself against the published ONNX file.
"""

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import graphwright as gw
from graphwright import nn, op

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"


def build() -> gw.GraphBuilder:
    b = gw.GraphBuilder("minilm")
    w = b.load_safetensors(hf_hub_download(REPOSITORY, "model.safetensors"))
    batch, seq = gw.dim("batch"), gw.dim("seq", max=512)
    ids, mask, segments = (
        b.create_input(name=name, data_type=np.int64, shape=[batch, seq])
        for name in ("input_ids", "attention_mask", "token_type_ids")
    )
    x = nn.embedding(ids, w["embeddings.word_embeddings"])
    x = x + nn.embedding(segments, w["embeddings.token_type_embeddings"])
    x = x + w["embeddings.position_embeddings.weight"][:seq]
    x = nn.layer_norm(x, w["embeddings.LayerNorm"], eps=1e-12)
    for layer in w.layers("encoder.layer"):
        q, k, v = (
            nn.linear(x, layer["attention.self"][part]) for part in ("query", "key", "value")
        )
        x = x + nn.linear(
            nn.attention(q, k, v, heads=12, mask=mask), layer["attention.output.dense"]
        )
        x = nn.layer_norm(x, layer["attention.output.LayerNorm"], eps=1e-12)
        x = x + nn.linear(op.Gelu(nn.linear(x, layer["intermediate.dense"])), layer["output.dense"])
        x = nn.layer_norm(x, layer["output.LayerNorm"], eps=1e-12)
    assert x.shape == (batch, seq, 384)  # known now, before any run
    b.set_output(x, name="last_hidden_state")
    return b


def tokenize(sentences: list[str]) -> dict[str, np.ndarray]:
    """Feeds for the sentences, padded to the longest."""
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json")).compile()
    encoded = tokenizer.encode_batch(sentences)  # its own settings pad to 128
    longest = max(sum(e.attention_mask) for e in encoded)
    return {
        "input_ids": np.array([e.ids[:longest] for e in encoded], np.int64),
        "attention_mask": np.array([e.attention_mask[:longest] for e in encoded], np.int64),
        "token_type_ids": np.array([e.type_ids[:longest] for e in encoded], np.int64),
    }


if __name__ == "__main__":
    published = gw.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    feeds = tokenize(["Hello!", "A longer sentence, so that the others are padded.", "Rain again."])
    found, expected = (model.run(feeds)["last_hidden_state"] for model in (build(), published))
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4)
    print(f"{found.shape}: within {np.abs(found - expected).max():.1e} of the published model")
