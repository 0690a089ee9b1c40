"""A pre-norm transformer block with symbolic batch and sequence sizes."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw
from graphwright import op

HEADS, HEAD = 4, 4
WIDTH = HEADS * HEAD
WEIGHTS = {
    "gain": [WIDTH],
    "qkv": [WIDTH, 3 * WIDTH],
    "out": [WIDTH, WIDTH],
    "up": [WIDTH, 4 * WIDTH],
    "down": [4 * WIDTH, WIDTH],
}


def attention(x: gw.TensorHolder, qkv: gw.TensorHolder) -> gw.TensorHolder:
    assert x.shape is not None
    batch, seq, _ = x.shape
    q, k, v = (
        part.reshape(batch, seq, HEADS, HEAD).transpose(0, 2, 1, 3)
        for part in op.Split(x @ qkv, axis=-1, num_outputs=3)
    )
    weights = op.Softmax(q @ k.transpose(0, 1, 3, 2) / HEAD**0.5, axis=-1)
    return (weights @ v).transpose(0, 2, 1, 3).reshape(batch, seq, WIDTH)


def build() -> gw.Graph:
    b = gw.GraphBuilder("transformer_block")
    x = b.create_input(name="x", shape=["batch", "seq", WIDTH])
    w = {name: b.create_input(name=name, shape=shape) for name, shape in WEIGHTS.items()}
    with b.scope("attention"):
        x = x + attention(op.LayerNormalization(x, w["gain"]), w["qkv"]) @ w["out"]
    with b.scope("mlp"):
        x = x + op.Relu(op.LayerNormalization(x, w["gain"]) @ w["up"]) @ w["down"]
    assert str(x.shape) == f"(batch, seq, {WIDTH})"
    b.set_output(x, name="y")
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    rng = np.random.default_rng(0)
    shapes = {"x": [2, 5, WIDTH], **WEIGHTS}
    return {name: rng.normal(0, 0.3, shape).astype(np.float32) for name, shape in shapes.items()}


def in_numpy(given: dict[str, npt.NDArray[Any]]) -> Any:
    def norm(x: Any) -> Any:
        centred = x - x.mean(-1, keepdims=True)
        return centred / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * given["gain"]

    x = given["x"]
    q, k, v = (
        part.reshape(*x.shape[:2], HEADS, -1) for part in np.split(norm(x) @ given["qkv"], 3, -1)
    )
    scores = np.exp(np.einsum("bqhd,bkhd->bhqk", q, k) / HEAD**0.5)
    mixed = np.einsum("bhqk,bkhd->bqhd", scores / scores.sum(-1, keepdims=True), v)
    x = x + mixed.reshape(x.shape) @ given["out"]
    return x + np.maximum(norm(x) @ given["up"], 0) @ given["down"]


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    results = graph.run(given)
    np.testing.assert_allclose(results["y"], in_numpy(given), atol=1e-5)


if __name__ == "__main__":
    main()
