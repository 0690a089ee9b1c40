"""Resolves name shadowing between a body and the graphs around it, where edits have caused it."""

from __future__ import annotations

from graphwright._ir import Graph, Value


def rename_clashes(body: Graph) -> None:
    """An opened model may use a name in a body and again, later, outside it.

    The graphs around the body must be sorted.
    """
    assert body.parent is not None
    shared = [value for name, value in body.values.items() if body.parent.find(name)]
    captured = {value.name for value in body.captures()} if shared else set()
    for value in shared:
        if value.name in captured or (value.producer and _comes_second(value, body)):
            body.rename(value, body.model.unique_name(value.name))


def _comes_second(value: Value, inner: Graph) -> bool:
    while (outer := inner.parent) is not None and inner.owner is not None:
        other = outer.values.get(value.name)
        if other and (not other.producer or outer.nodes[other.producer] < outer.nodes[inner.owner]):
            return True
        inner = outer
    return False
