"""The IR version of a model: what its content needs, and what it is saved with.

Metadata, and the types that a function declares for its values, need none: older readers skip them.
"""

from __future__ import annotations

from collections.abc import Iterator

import onnx
from onnx import helper

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._serde.opsets import ir_version_of_opsets

OLDEST_IR = 3  # the first with opset imports
IR_WITH_CONSTANTS = 4  # before it, every initializer is listed as an input


def opset_needs(model: Model) -> Iterator[tuple[int, str]]:
    """For each import, the IR version of the ONNX release that brought it, and its name."""
    for graph in [model.graph, *(function.body for function in model.functions.values())]:
        for domain, version in graph.opsets.items():
            needed = ir_version_of_opsets([helper.make_opsetid(domain, version)])
            yield needed, f"opset {version} of {domain or 'ai.onnx'}"


def newest_opset(ir_version: int | None) -> int:
    """Of the standard domain, among the ONNX releases that had at most that IR version."""
    releases = (row for row in helper.VERSION_TABLE if row[1] <= (ir_version or row[1]))
    return max(row[2] for row in releases)


def follow_opsets(model: Model, may_fall: bool) -> None:
    """After a change of opsets. The writer raises the version again for content that needs it."""
    if not model.ir_version:  # built here, so it is saved with the lowest that will do
        return
    needed = max((version for version, _ in opset_needs(model)), default=OLDEST_IR)
    if model.ir_version < needed:
        if model.ir_version < IR_WITH_CONSTANTS:  # one that stayed listed would become a default
            for layout in filter(None, (graph.layout for graph in model.graphs())):
                model.journal.set(layout, "inputs", [])
        model.journal.set(model, "ir_version", needed)
    elif may_fall:
        if any(graph.initializers for graph in model.graphs()):
            needed = max(needed, IR_WITH_CONSTANTS)
        model.journal.set(model, "ir_version", min(needed, model.ir_version))


def require_ir_version(version: object) -> None:
    if type(version) is not int or not OLDEST_IR <= version <= onnx.IR_VERSION:
        raise GraphError(
            f"ir_version is a whole number from {OLDEST_IR} to {onnx.IR_VERSION}, "
            f"not {version!r:.80}."
        )


def require_content_fits(model: Model, content: dict[str, tuple[int, str]], version: int) -> None:
    """`content` has, for each kind, the version that it needs and its first instance."""
    # A file that came with a version too low for its opset may keep it.
    is_kept = 0 < model.ir_version <= version
    opsets = [] if is_kept else [need for need in opset_needs(model) if need[0] > version]
    needs = {*opsets, *(need for need in content.values() if need[0] > version)}
    if needs:
        lines = [f"  {what} needs {needed}" for needed, what in sorted(needs, reverse=True)]
        raise GraphError(
            "\n".join([f"The model cannot have IR version {version}:", *lines]),
            hint="convert_opset moves it to an older opset." if len(opsets) == len(needs) else "",
        )
