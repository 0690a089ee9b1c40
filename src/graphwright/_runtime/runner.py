"""A runner is a model that is loaded on a runtime: feeds in, results out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Graph, Model
from graphwright._serde import Skeleton, wire
from graphwright._serde.opsets import ir_version_of_opsets

Feeds: TypeAlias = Mapping[str, Any]
Results: TypeAlias = dict[str, Any]
FailureKind: TypeAlias = Literal["error", "crash", "hang"]

REFERENCE = "reference"  # onnx's reference evaluator, as a runtime or in place of a provider
_LONGEST_MESSAGE = 2000


class Runner(Protocol):
    def run(self, feeds: Feeds) -> Results:
        """The outputs by name. Feeds for no input are left out."""


class RuntimeFailure(GraphError):
    """What a runtime did with a model, in place of giving results."""

    kind: FailureKind = "error"
    stage = why = ""

    @classmethod
    def of(cls, runtime: str, kind: FailureKind, stage: str, why: str) -> RuntimeFailure:
        why = " ".join(why.split())
        if len(why) > _LONGEST_MESSAGE:  # the cause may be at either end
            why = f"{why[: _LONGEST_MESSAGE // 2]} ... {why[-_LONGEST_MESSAGE // 2 :]}"
        what = {
            "error": f"cannot {stage} the model",
            "crash": f"crashes when it {stage}s the model",
            "hang": f"hangs when it {stage}s the model",
        }
        hint = "an operator of your own runs if `define_operator` is given a body."
        is_unknown = "is not a registered function/op" in why
        failure = cls(f"{runtime} {what[kind]}: {why}", hint=hint * is_unknown)
        failure.kind, failure.stage, failure.why = kind, stage, why
        return failure


class DriverRunner(ABC):
    """Around the function that a driver gives, in whichever process that is."""

    def __init__(self, graph: Graph, runtime: str) -> None:
        self._runtime_name = runtime
        self.inputs = [value.name for value in graph.inputs]
        self.outputs = [value.name for value in graph.outputs]

    @abstractmethod
    def _call(self, feeds: Feeds) -> Any: ...

    def taken(self, feeds: Feeds) -> Results:
        """What the model is given of them."""
        return {name: feeds[name] for name in self.inputs if name in feeds}

    def run(self, feeds: Feeds) -> Results:
        results = self._call(self.taken(feeds))
        if isinstance(results, list) and len(results) == len(self.outputs):
            results = dict(zip(self.outputs, results, strict=True))
        if not isinstance(results, dict):
            given = f"{len(results)} results" if isinstance(results, list) else "no list or dict"
            why = f"it gives {given} for the outputs {self.outputs!s:.200}"
            raise RuntimeFailure.of(self._runtime_name, "error", "run", why)
        if missing := [name for name in self.outputs if name not in results]:
            raise RuntimeFailure.of(
                self._runtime_name, "error", "run", f"it gives no {missing[0]!r}"
            )
        return {
            name: np.asarray(result) if isinstance(result, int | float | np.generic) else result
            for name, result in ((name, results[name]) for name in self.outputs)
        }


class Recorded:
    """A runner whose answers are known: the results on each of these feeds, or a failure."""

    def __init__(self, feeds: Iterable[Feeds], answers: Iterable[Feeds | GraphError]) -> None:
        self._answers = {id(key): (key, x) for key, x in zip(feeds, answers, strict=False)}

    def run(self, feeds: Feeds) -> Results:
        if isinstance(answer := self._answers[id(feeds)][1], GraphError):
            raise answer
        return dict(answer)


def skeleton_for(model: Model, all_types: bool = True, lowers_ir: bool = True) -> Skeleton:
    """onnx stamps a model with its newest IR version, which a runtime may not accept yet."""
    skeleton = Skeleton(model, all_types=all_types)
    if skeleton.unloaded is not None:
        raise skeleton.unloaded
    if lowers_ir:
        proto = skeleton.proto
        needed = max(4, skeleton.needed_ir_version, ir_version_of_opsets(proto.opset_import))
        proto.ir_version = min(proto.ir_version, needed)
    return skeleton


def write_into(
    folder: Path, skeleton: Skeleton, is_external: bool, is_rooted: bool = False
) -> Path:
    """If it `is_rooted`, locations start at the root, and weights in files are not copied."""
    files: dict[str, list[wire.Part]] = {}
    if is_external:
        root = folder.anchor * is_rooted
        location = str((folder / "weights").relative_to(root or folder))
        serialised, files["weights"] = skeleton.external(location, root)
    files["model.onnx"] = [serialised] if is_external else skeleton.inline()
    for name, parts in files.items():
        with (folder / name).open("wb") as file:
            file.writelines(wire.stream(parts))
    return folder / "model.onnx"
