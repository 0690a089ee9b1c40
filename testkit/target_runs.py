"""Whole models on a target's runtime: the real ones, and those that no target is derived from."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import onnx

from graphwright._runtime.runner import RuntimeFailure
from graphwright._runtime.runtimes import Runtime
from testkit import models, trained
from testkit.probes import Probe, tolerance_for
from testkit.random_graphs import random_model
from testkit.support import judge
from testkit.target_calls import feeds_at

TOLERANCE = 1e-4  # relative L2 error, at every output and for every set of inputs
QUANTIZED_TOLERANCE = 0.05  # one rounding that goes the other way moves all that follows
OTHERS = ("minilm", "minilm-q", "llama", "bert", "gpt2", "vit", "whisper", "mobilenet")


@cache
def export(name: str) -> tuple[Path, list[tuple[dict, dict]]]:
    """With the installed onnxruntime's results: PyTorch's differ at padded positions."""
    if name in trained.NAMES:
        sets = [trained.feeds(name, i) for i in trained.cases(name)]
    else:
        sets = [models.feeds(name, 0)]
    with Runtime("onnxruntime:unoptimized", timeout=600) as oracle:
        file = oracle.prepare(path_of(name))
        return path_of(name), [(feeds, file.run(feeds)) for feeds in sets]


def path_of(name: str) -> Path:
    return (trained if name in trained.NAMES else models).path(name)


def fault(runtime: Runtime, path: Path, name: str) -> str:
    """Of a file that is to give that real model's results."""
    tolerance = QUANTIZED_TOLERANCE if name.endswith("-q") else TOLERANCE
    try:
        file = runtime.prepare(path)
        for feeds, expected in export(name)[1]:
            results = file.run(feeds)
            for output, right in expected.items():
                if results[output].shape != right.shape:
                    return f"wrong shape at {output}"
                if not np.linalg.norm(results[output] - right) <= tolerance * np.linalg.norm(right):
                    return f"wrong values at {output}"
    except RuntimeFailure as failure:
        return f"{failure.kind}: {failure.why}"
    finally:
        runtime.stop()
    return ""


def _judged(model: onnx.ModelProto, feeds: dict) -> Iterator[Probe]:
    """Nothing unless onnxruntime gives finite tensors, and the same ones twice."""
    with suppress(Exception):  # onnxruntime's errors share no other base class
        first, second = ([*judge(model, feeds).values()] for _ in range(2))
        if all(np.isfinite(x).all() and (x == y).all() for x, y in zip(first, second, strict=True)):
            yield Probe("", model, feeds, first, tolerance_for([*feeds.values(), *first]))


def random_probes(seeds: range) -> Iterator[Probe]:
    """Random graphs, every other one with fixed sizes."""
    sizes = {"n": 2, "m": 3, "k": 4}
    for seed in seeds:
        model = random_model(seed)
        model.graph.name = f"seed {seed}"
        stored = {tensor.name for tensor in model.graph.initializer}
        feeds = {name: x for name, x in feeds_at(model, sizes).items() if name not in stored}
        if any("Random" in node.op_type for node in model.graph.node):
            continue
        if seed % 2:
            for value in (x for x in model.graph.input if x.name in feeds):
                for dim, size in zip(
                    value.type.tensor_type.shape.dim, feeds[value.name].shape, strict=True
                ):
                    dim.dim_value = size
        yield from _judged(model, feeds)


def stored_probes(folder: Path) -> Iterator[Probe]:
    """The tests under a folder, laid out as onnx's: model.onnx beside test_data_set_0."""
    for path in sorted(folder.rglob("model.onnx")):
        model, data = onnx.load(path), path.with_name("test_data_set_0")
        model.graph.name = path.parent.name
        if not all(
            x.type.HasField("tensor_type") for x in (*model.graph.input, *model.graph.output)
        ):
            continue
        inputs, outputs = (
            [
                onnx.numpy_helper.to_array(onnx.load_tensor(f))
                for f in sorted(data.glob(f"{side}_*.pb"))
            ]
            for side in ("input", "output")
        )
        stored = {tensor.name for tensor in model.graph.initializer}
        names = [x.name for x in model.graph.input if x.name not in stored]
        yield Probe(
            "", model, dict(zip(names, inputs, strict=True)), outputs, tolerance_for(outputs)
        )
