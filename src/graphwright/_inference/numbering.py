"""Tells when two values hold the same data: equal computations get equal numbers."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from graphwright._ir import Graph, Value
from graphwright._schemas import signature_at


def data_key(graph: Graph, values: Sequence[Value | None]) -> tuple[Hashable, ...]:
    """Equal for two lists of values only if they hold the same data on every run."""
    facts = graph.model.graph.facts
    numbers: dict[Hashable, Hashable] = facts.recall("numbers") or facts.shared.setdefault(
        "numbers", {}
    )
    pending = [value for value in values if value is not None]
    while pending:
        value = pending[-1]
        node = value.producer
        if value in numbers:
            pending.pop()
        elif value.content is not None and value.tensor is not None:
            numbers[value] = (value.type, value.content)
        elif node is None or node.subgraphs() or not _is_deterministic(value):
            numbers[value] = value
        elif unnumbered := [v for v in node.inputs if v is not None and v not in numbers]:
            pending.extend(unnumbered)
        else:
            inputs = [v and numbers[v] for v in node.inputs]
            place = node.outputs.index(value), len(node.outputs)
            key = (node.domain, node.op_type, repr(place), _settings(value), *inputs)
            numbers[value] = numbers.setdefault(key, value)
    return tuple(value and numbers[value] for value in values)


def _is_deterministic(value: Value) -> bool:
    node, graph = value.producer, value.graph
    if node is None or graph is None:
        return False
    signature = signature_at(node.domain, node.op_type, graph.opsets.get(node.domain, 0))
    return signature is not None and signature.deterministic


def _settings(value: Value) -> Hashable:
    assert value.producer is not None
    items = sorted(value.producer.attributes.items())
    return tuple(items), repr(items)  # the text tells -0.0 from 0.0
