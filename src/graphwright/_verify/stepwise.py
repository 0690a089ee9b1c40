"""Compares two models one step at a time, so that rounding has no way to add up.

Every value that the two have in common is computed by the second from the first's own values.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from graphwright._inference.randomness import Chance, chance_in
from graphwright._ir import Graph, Model, Node, TensorType, Value, sorted_nodes
from graphwright._ir.copies import copy_model
from graphwright._ir.rewiring import Rewirer
from graphwright._runtime import Session


def is_random(node: Node) -> bool:
    return chance_in(node) is Chance.RANDOM


def _computed(graph: Graph) -> dict[str, Value]:
    return {
        value.name: value
        for node in sorted_nodes(graph)
        for value in filter(None, node.outputs)
        if value.tensor is None and isinstance(value.type, TensorType) and value.type.dtype
    }


def _drawn(graph: Graph, common: Mapping[str, Value]) -> set[str]:
    """The values that a random node reaches without passing one that is in common."""
    drawn: set[str] = set()
    for node in sorted_nodes(graph):
        if is_random(node) or any(v.name in drawn and v.name not in common for v in node.reads()):
            drawn.update(value.name for value in filter(None, node.outputs))
    return drawn


def steps(first: Model, second: Model, feeds: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """Each common value's name and its two results, in running order; a random draw has None."""
    forced = copy_model(second)
    graph, ours, theirs = forced.graph, _computed(first.graph), _computed(forced.graph)
    common = {name: value for name, value in theirs.items() if name in ours}
    if not common:
        return
    expected = Session(first, [ours[name] for name in common], optimize=False).run(feeds)
    drawn = _drawn(first.graph, common) | _drawn(graph, common)
    given = dict(feeds)
    for name, value in common.items():
        type_, array = value.type, expected[name]
        assert isinstance(type_, TensorType)
        # One of another type stays as the second model makes it, and shows as a difference.
        if (
            type_.dtype.numpy == array.dtype
            and type_.shape is not None
            and type_.rank == array.ndim
        ):
            stand_in = graph.add_input(Value(forced.unique_name("given"), type_))
            Rewirer(()).redirect(value, stand_in)
            given[stand_in.name] = array
    found = Session(forced, list(common.values()), optimize=False).run(given)
    yield from ((name, expected[name], None if name in drawn else found[name]) for name in common)
