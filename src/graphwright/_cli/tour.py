"""What `graphwright demo` shows."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import typer

import graphwright.op as op
from graphwright._builder import GraphBuilder, load
from graphwright._errors import GraphError
from graphwright._ir import Array

HEADS, HEAD_SIZE = 2, 8
WIDTH = HEADS * HEAD_SIZE


def attention(weights: Array) -> GraphBuilder:
    b = GraphBuilder("attention")
    x = b.create_input(name="x", shape=["batch", "seq", WIDTH])
    past = b.create_input(name="past", shape=["batch", "past", WIDTH])
    context = op.Concat(past, x, axis=1)
    q, k, v = (
        op.Reshape(source @ b.create_const(matrix, name=name), [0, 0, HEADS, HEAD_SIZE]).transpose(
            0, 2, 1, 3
        )
        for source, matrix, name in zip(
            (x, context, context), weights, ("wq", "wk", "wv"), strict=True
        )
    )
    scores = q @ k.transpose(0, 1, 3, 2) / HEAD_SIZE**0.5
    mixed = (op.Softmax(scores, axis=-1) @ v).transpose(0, 2, 1, 3)
    b.set_output(op.Reshape(mixed, [0, 0, WIDTH]), name="y")
    return b


def attention_in_numpy(weights: Array, x: Array, past: Array) -> Array:
    context = np.concatenate([past, x], axis=1)
    q, k, v = (
        (source @ matrix).reshape(len(x), -1, HEADS, HEAD_SIZE)
        for source, matrix in zip((x, context, context), weights, strict=True)
    )
    odds = np.exp(np.einsum("bshd,bthd->bhst", q, k) / HEAD_SIZE**0.5)
    mixed: Array = np.einsum("bhst,bthd->bshd", odds / odds.sum(-1, keepdims=True), v)
    return mixed.reshape(x.shape)


def tour(path: Path) -> None:
    def section(title: str, text: object) -> None:
        typer.secho(f"\n{title}", bold=True)
        typer.echo(text)

    rng = np.random.default_rng(0)
    weights = rng.standard_normal((3, WIDTH, WIDTH), np.float32) / WIDTH**0.5
    b = attention(weights)
    section("Built, with every shape known at the call", b)
    section("Optimised", b.optimize())

    plan = b.plan_memory({"batch": 8, "seq": 128, "past": 1024})
    section("Memory", f"peak in bytes: {b.peak_memory()}")
    typer.echo(f"at {plan.sizes}: {plan.peak_bytes:,}, in an arena of {plan.arena_bytes:,}")

    b.save(path)
    x, past = (rng.standard_normal((2, length, WIDTH), np.float32) for length in (3, 5))
    y = load(path).run({"x": x, "past": past})["y"]
    error = np.abs(y - attention_in_numpy(weights, x, past)).max()
    if not error < 1e-5:
        raise GraphError(f"The result is {error:.1e} away from NumPy's.")
    section(
        f"Saved as {path}, and run", f"y has shape {y.shape} and matches NumPy within {error:.1e}"
    )
