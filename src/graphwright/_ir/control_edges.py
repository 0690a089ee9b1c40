"""Control edges: an order between nodes that share no data."""

from __future__ import annotations

from collections.abc import Iterable

from graphwright._errors import GraphError
from graphwright._ir.graph import Graph
from graphwright._ir.nodes import Node


def add_control_edges(later: Node, earlier: Iterable[Node]) -> None:
    """Adds all the edges, or raises and adds none. Across bodies they act on the owning nodes."""
    assert later.graph is not None
    with later.graph.journal.transaction() as journal:
        for waiting, first in [_edge(later, node) for node in earlier]:
            if isinstance(waiting, Graph):
                journal.put(waiting.waits_for, first, None)
            else:
                waiting.run_after(first)


def _edge(later: Node, earlier: Node) -> tuple[Node | Graph, Node]:
    """The two ends within one graph. A body that has no owner yet waits in its owner's place."""
    graph = later.graph
    assert graph is not None
    first: Node | None = earlier
    while first is not None and not graph.sees(first.graph):
        first = first.graph.owner if first.graph else None
    if first is None:
        raise GraphError(f"The {earlier.label} is in no graph that the {later.label} can reach.")
    waiting = later
    while graph is not first.graph:
        if graph.owner is None and graph.parent is first.graph:
            return graph, first
        waiting, graph = graph.owner or waiting, graph.parent
        assert graph is not None
    return waiting, first
