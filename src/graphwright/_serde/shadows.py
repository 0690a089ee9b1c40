"""Keeps the names in a body apart from those around it, where edits have brought them together."""

from __future__ import annotations

from graphwright._ir import Graph, Node, Value


class Shadows:
    """An opened model may use a name in a body and again, later, outside it."""

    def __init__(self) -> None:
        self._orders: dict[Graph, dict[Node, int]] = {}

    def rename_clashes(self, body: Graph) -> None:
        """The graphs around the body must be sorted."""
        assert body.parent is not None
        shared = [value for name, value in body.values.items() if body.parent.find(name)]
        captured = {value.name for value in body.captures()} if shared else set()
        for value in shared:
            if value.name in captured or (value.producer and self._comes_second(value, body)):
                body.rename(value, body.model.unique_name(value.name))

    def _comes_second(self, value: Value, inner: Graph) -> bool:
        while (outer := inner.parent) is not None and inner.owner is not None:
            if (other := outer.values.get(value.name)) is not None:
                if outer not in self._orders:
                    self._orders[outer] = {node: index for index, node in enumerate(outer.nodes)}
                order = self._orders[outer]
                if other.producer is None or order[other.producer] < order[inner.owner]:
                    return True
            inner = outer
        return False
