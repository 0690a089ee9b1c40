"""Makes an edit all or nothing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

from graphwright._errors import GraphError, UnknownOperatorError
from graphwright._inference import infer_model
from graphwright._ir import Model, Node, Notes, Value


@contextmanager
def transaction(model: Model, action: str, *, tolerant: bool = False) -> Iterator[None]:
    """Infers the model after the block. An error or, unless `tolerant`, a new fault undoes all."""
    graphs = list(model.graphs())
    parts: list[Any] = [model, model.symbols, *model.functions.values(), *graphs]
    for graph in graphs:
        parts += [*graph.nodes, *graph.values.values(), *filter(None, [graph.layout])]
    saved = [(part, _state(part)) for part in parts]
    opsets = [(graph.opsets, dict(graph.opsets)) for graph in graphs]
    known = {node for graph in graphs for node in graph.faults}
    try:
        yield
        infer_model(model)
        for node, error in [] if tolerant else faults(model):
            if node not in known and not (node.domain and type(error) is UnknownOperatorError):
                raise type(error)(f"Cannot {action}: at the {node.label}: {error.message}")
    except BaseException:
        for part, state in saved:
            for field, value in state.items():
                setattr(part, field, value)
        for shared, versions in opsets:
            shared.clear()
            shared.update(versions)
        raise


def faults(model: Model) -> list[tuple[Node, GraphError]]:
    return [fault for graph in model.graphs() if graph.may_run for fault in graph.faults.items()]


def _state(part: Any) -> dict[str, Any]:
    fields = [*getattr(part, "__slots__", ()), *getattr(part, "__dict__", ())]
    if isinstance(part, Model | Node | Value) or hasattr(part, "notes"):
        fields.append("notes")
    # Graphs share their opsets by identity, so those are put back in place.
    return {field: _copied(getattr(part, field)) for field in fields if field != "opsets"}


def _copied(value: Any) -> Any:
    if isinstance(value, Notes):
        return value.copy()
    return copy(value) if isinstance(value, list | dict | set) else value
