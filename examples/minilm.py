"""The all-MiniLM-L6-v2 sentence encoder, written with the eager API from its safetensors.

It needs huggingface_hub and tokenizers, and checks itself against the published ONNX file.
"""

import math

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import graphwright as gw
from graphwright import TensorHolder, op

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS, HEADS, HEAD_SIZE, POSITIONS = 6, 12, 32, 512


def build() -> gw.Graph:
    b = gw.GraphBuilder("minilm")
    weights = b.load_safetensors(hf_hub_download(REPOSITORY, "model.safetensors"))
    shape = [gw.dim("batch"), gw.dim("seq", max=POSITIONS)]
    ids = b.create_input(name="input_ids", data_type=np.int64, shape=shape)
    mask = b.create_input(name="attention_mask", data_type=np.int64, shape=shape)
    segments = b.create_input(name="token_type_ids", data_type=np.int64, shape=shape)
    batch, seq = shape

    def linear(x: TensorHolder, name: str) -> TensorHolder:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalize(x: TensorHolder, name: str) -> TensorHolder:
        scale, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return op.LayerNormalization(x, scale, bias, epsilon=1e-12)

    def heads(x: TensorHolder) -> TensorHolder:
        """[batch, seq, 384] as [batch, 12, seq, 32]."""
        return x.reshape(batch, seq, HEADS, HEAD_SIZE).transpose(0, 2, 1, 3)

    def attend(x: TensorHolder, penalty: TensorHolder, name: str) -> TensorHolder:
        q, k, v = (heads(linear(x, f"{name}.self.{part}")) for part in ("query", "key", "value"))
        scores = q @ k.transpose(0, 1, 3, 2) / math.sqrt(HEAD_SIZE) + penalty
        mixed = (op.Softmax(scores, axis=-1) @ v).transpose(0, 2, 1, 3)
        return linear(mixed.reshape(batch, seq, HEADS * HEAD_SIZE), f"{name}.output.dense")

    with b.scope("embeddings"):
        x = (
            weights["embeddings.word_embeddings.weight"][ids]
            + weights["embeddings.token_type_embeddings.weight"][segments]
            + weights["embeddings.position_embeddings.weight"][:seq]
        )
        x = normalize(x, "embeddings")
        # No token attends to padding.
        penalty = (1 - mask[:, None, None, :].astype(np.float32)) * -1e30

    for layer in range(LAYERS):
        name = f"encoder.layer.{layer}"
        with b.scope(f"layer{layer}"):
            x = normalize(x + attend(x, penalty, f"{name}.attention"), f"{name}.attention.output")
            inner = op.Gelu(linear(x, f"{name}.intermediate.dense"))
            x = normalize(x + linear(inner, f"{name}.output.dense"), f"{name}.output")

    assert x.shape == (batch, seq, HEADS * HEAD_SIZE)  # known now, before any run
    b.set_output(x, name="last_hidden_state")
    b.optimize()  # transposes the weights once, here
    return b.build_and_reset()


def tokenize(sentences: list[str]) -> dict[str, np.typing.NDArray[np.int64]]:
    """Feeds for the sentences, padded to the longest."""
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json")).compile()
    encoded = tokenizer.encode_batch(sentences)  # its own settings pad to 128
    longest = max(sum(e.attention_mask) for e in encoded)
    return {
        "input_ids": np.array([e.ids[:longest] for e in encoded], np.int64),
        "attention_mask": np.array([e.attention_mask[:longest] for e in encoded], np.int64),
        "token_type_ids": np.array([e.type_ids[:longest] for e in encoded], np.int64),
    }


def main() -> None:
    ours = build()
    published = gw.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    for sentences in (
        ["The cat sat on the mat."],
        ["Hello!", "A longer sentence, so that the others in its batch are padded.", "Rain again."],
    ):
        feeds = tokenize(sentences)
        found, expected = (model.run(feeds)["last_hidden_state"] for model in (ours, published))
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4)
        print(f"{found.shape}: within {np.abs(found - expected).max():.1e} of the published model")


if __name__ == "__main__":
    main()
