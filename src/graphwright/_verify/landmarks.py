"""Elements and sizes at which a model's behaviour may turn: what it compares them with."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphwright._ir import Node
from graphwright._runtime.input_roles import readers
from graphwright._verify.constants import COMPARISONS
from graphwright._verify.pairing import Pairing

_MOST_ELEMENTS = 64  # of a constant that is a threshold, and no weight
# The attributes that list what an operator looks for.
_SOUGHT = (
    *("cats_int64s", "cats_strings", "keys_floats", "keys_int64s", "keys_strings", "nodes_values"),
    *("pool_int64s", "pool_strings", "stopwords"),
)


def landmarks(pairing: Pairing, name: str) -> list[Any]:
    """What either model compares the elements of that input with."""
    graphs = [g for g in (pairing.first.graph, pairing.second.graph) if name in g.values]
    nodes = [node for graph in graphs for node, _ in readers(graph.values[name])]
    return list(dict.fromkeys(sought for node in nodes for sought in _sought_by(node)))


def _sought_by(node: Node) -> Iterator[Any]:
    if node.op_type in COMPARISONS:
        yield from _constants(node)
        yield from (node.attributes[key] for key in ("min", "max") if key in node.attributes)
    elif node.op_type in ("Round", "Floor", "Ceil"):
        yield from (-1.5, 0.5, 2.5)
    for key in _SOUGHT:
        yield from node.attributes.get(key, ())


def _constants(node: Node) -> Iterator[Any]:
    for value in node.inputs:
        if value is not None and value.tensor is not None and value.tensor.size <= _MOST_ELEMENTS:
            array = value.tensor.numpy()
            yield from (array if array.dtype.kind != "V" else array.astype(float)).ravel().tolist()


def size_landmarks(pairing: Pairing) -> list[int]:
    """The whole numbers with which one model alone cuts or compares, in ascending order."""
    found: set[int] = set()
    for model in pairing.first, pairing.second:
        changed = [model.graph.values[name] for name in pairing.changed]
        lone = [value for value in pairing.numbers(model) if not pairing.is_shared(value)]
        for node in filter(None, (value.producer for value in changed + lone)):
            if node.op_type in (*COMPARISONS, "Mod", "Slice", "Trilu"):
                found.update(abs(x) for x in _constants(node) if type(x) is int)
    return sorted(found)
