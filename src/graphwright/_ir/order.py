"""The order in which a graph's nodes can run."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter

from graphwright._errors import GraphError
from graphwright._ir.graph import Graph, Node


def predecessors(node: Node) -> list[Node]:
    """The nodes of its own graph that must run first: by data, capture or control edge."""
    graph = node.graph
    found = [v.producer for v in node.reads() if v.producer is not None and v.graph is graph]
    found.extend(node.after)
    return found


def sorted_nodes(graph: Graph) -> Iterable[Node]:
    """Sorts the graph if an edit has made that necessary, moving as few nodes as it can."""
    if not graph.is_sorted:
        set_order(graph, _topological(graph))
    return graph.nodes


def set_order(graph: Graph, nodes: Iterable[Node]) -> None:
    """Takes all the graph's nodes, in an order in which they can run."""
    graph.nodes = dict.fromkeys(nodes)
    first = graph.model.positions
    graph.model.positions += len(graph.nodes)
    for position, node in enumerate(graph.nodes, first):
        node.position = position
    graph.is_sorted = True


def _topological(graph: Graph) -> dict[Node, None]:
    done: dict[Node, None] = {}
    for root in sorted(graph.nodes, key=attrgetter("position")):
        if root in done:
            continue
        path = {root: iter(predecessors(root))}
        while path:
            node = next(reversed(path))
            earlier = next((p for p in path[node] if p not in done), None)
            if earlier is None:
                path.popitem()
                done[node] = None
            elif earlier in path:
                cycle = list(path)[list(path).index(earlier) :]
                names = ", ".join(member.label for member in cycle[:4])
                more = f" and {len(cycle) - 4} more" if len(cycle) > 4 else ""
                raise GraphError(f"The graph has a cycle, through the {names}{more}.")
            else:
                path[earlier] = iter(predecessors(earlier))
    return done
