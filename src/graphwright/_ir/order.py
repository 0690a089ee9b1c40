"""Topological order, kept incrementally.

No node has a lower position than one that it waits for. A new edge keeps it so by moving only the
nodes that are in its way, which also finds a cycle; the list itself is sorted when it is next read.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count, pairwise
from typing import TYPE_CHECKING

from graphwright._errors import GraphError, some_of
from graphwright._ir.reachability import Item, reachable

if TYPE_CHECKING:
    from graphwright._ir.graph import Graph
    from graphwright._ir.nodes import Node
    from graphwright._ir.values import Value

STRIDE = 1024  # between the positions of neighbours, which leaves room for what is moved there


def predecessors(node: Node) -> list[Node]:
    """The nodes of its own graph that must run first: by data, capture or control edge."""
    graph = node.graph
    found = [v.producer for v in node.reads() if v.producer is not None and v.graph is graph]
    found.extend(node.after)
    return found


def successors(node: Node) -> list[Node]:
    """The nodes of its own graph that wait for it."""
    users = (user for value in node.outputs if value is not None for user, _ in value.uses)
    return [*filter(None, (user.within(node.graph) for user in users)), *(node.before or ())]


def ancestors(nodes: Iterable[Node], lowest: float = -math.inf) -> set[Node]:
    """The nodes and all that they wait for, as far back as that position."""
    found = reachable(nodes, lambda node: predecessors(node) if node.position >= lowest else ())
    return {node for node in found if node.position >= lowest}


def pull_producer(value: Value, reader: Node) -> None:
    if value.producer is not None and (waiting := reader.within(value.graph)) is not None:
        pull_before(value.producer, waiting)


def pull_before(first: Node, last: Node) -> None:
    """Moves a node, and what it needs, in front of another. Raises if it needs that one too."""
    graph = last.graph
    assert graph is not None
    if first.position < last.position:
        return
    graph.is_sorted = False
    if not graph.has_positions:
        return
    moved: dict[Node, int] = {}
    ties, position = count(), last.position
    pending, queued = [(0, 0, 0, first)], {first}
    while pending:
        node = heappop(pending)[-1]
        queued.remove(node)
        if node is last:
            source = "its own result" if first is last else f"the {first.label}, which waits for it"
            raise GraphError(f"The {last.label} cannot wait for {source}: that would be a cycle.")
        moved[node] = position = position - 1
        # An older node may share it, or a chain that grows here would move each time.
        limit = position, -1 if graph.model.is_rewriting else graph.nodes[node]
        for earlier in predecessors(node):
            place = moved.get(earlier, earlier.position), graph.nodes[earlier]
            if earlier not in queued and place >= limit:
                queued.add(earlier)
                heappush(pending, (-earlier.position, -graph.nodes[earlier], next(ties), earlier))
    if (edit := graph.model.edit) is not None:
        edit.note_moves(moved)
    elif graph.facts.count and not graph.model.is_rewriting:
        graph.doubt_proofs()  # the nodes may now come before a proof that their types rest on
    set_positions(graph, moved)


def set_positions(graph: Graph, positions: dict[Node, int]) -> None:
    if graph.journal.log is not None:
        graph.journal.record(_put_positions, {node: node.position for node in positions})
    _put_positions(positions)


def _put_positions(positions: dict[Node, int]) -> None:
    for node, position in positions.items():
        node.position = position


def renumber(graph: Graph, nodes: Iterable[Node]) -> None:
    """Spaces the nodes out again in the given order. They may be of the graph's bodies too."""
    model = graph.model
    positions = dict(zip(nodes, count(model.positions, STRIDE), strict=False))
    model.positions += STRIDE * len(positions)
    set_positions(graph, positions)


def take_place(old: Node, nodes: Iterable[Node]) -> None:
    """Gives new nodes the position of the one that they stand for."""
    for node in nodes:
        assert node.graph is not None
        node.graph.journal.set(node, "position", old.position)
        node.graph.is_sorted = False


def sorted_nodes(graph: Graph) -> Iterable[Node]:
    """Sorts the graph if an edit has made that necessary, moving as few nodes as it can."""
    if not graph.is_sorted:
        ties = graph.nodes
        nodes = sorted(ties, key=lambda node: (node.position, ties[node]))
        is_plain = graph.has_positions and all(a.position < b.position for a, b in pairwise(nodes))
        set_order(graph, nodes if is_plain else topological(nodes, predecessors))
    return graph.nodes


def set_order(graph: Graph, nodes: Iterable[Node]) -> None:
    """Takes all the graph's nodes, in an order in which they can run."""
    journal = graph.journal
    journal.set(graph, "nodes", dict(zip(nodes, count(), strict=False)))
    journal.record(setattr, graph, "is_sorted", False)
    graph.is_sorted = True
    journal.set(graph, "has_positions", True)
    if not graph.model.is_rewriting:  # the worklist has numbered the nodes across bodies
        renumber(graph, graph.nodes)


def walk_nodes(graph: Graph) -> Iterator[Node]:
    """In running order, each node followed by those of its bodies."""
    for node in sorted_nodes(graph):
        yield node
        for body in node.bodies:
            yield from walk_nodes(body)


def running_key(node: Node) -> tuple[int, ...]:
    """Orders any two nodes under one root, those of a body ahead of its owner."""
    key: tuple[int, ...] = (1,)
    inner: Node | None = node
    while inner is not None and inner.graph is not None:
        key = (0, inner.position, inner.graph.nodes[inner], *key)
        inner = inner.graph.owner
    return key


def topological(
    items: Iterable[Item], sources: Callable[[Item], Iterable[Item]]
) -> dict[Item, None]:
    """The nodes or values, each after its sources, depth first."""
    done: dict[Item, None] = {}
    for root in items:
        path = {} if root in done else {root: iter(sources(root))}
        while path:
            item = next(reversed(path))
            earlier = next((p for p in path[item] if p not in done), None)
            if earlier is None:
                path.popitem()
                done[item] = None
            elif earlier in path:
                cycle = [repr(member).strip("<>") for member in path][list(path).index(earlier) :]
                raise GraphError(f"The graph has a cycle, through the {some_of(cycle, 4)}.")
            else:
                path[earlier] = iter(sources(earlier))
    return done
