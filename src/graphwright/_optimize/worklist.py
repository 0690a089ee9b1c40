"""The nodes still to be looked at: producers first, none twice."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count

from graphwright._ir import Graph, Node, sorted_nodes


def nested_nodes(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes in running order, each after those of its bodies."""
    for node in nodes:
        if node.attributes:
            for body in node.subgraphs():
                yield from nested_nodes(sorted_nodes(body))
        yield node


class Worklist:
    """Numbers the nodes across bodies, so that `position` compares any two of them."""

    def __init__(self, roots: Iterable[Graph], reach: int) -> None:
        self._reach = reach  # how far downstream an edit can complete a pattern
        self._ties = count()
        self._heap: list[tuple[int, int, Node]] = []
        for graph in roots:
            for node in list(nested_nodes(sorted_nodes(graph))):
                node.position = graph.model.positions
                graph.model.positions += 1
                self._heap.append((node.position, next(self._ties), node))
        self._queued = {node for _, _, node in self._heap}
        self.total = len(self._heap)
        self._first = self._heap[0][0] if self._heap else 0
        self._frontier = self._first  # all nodes past it are still queued

    @property
    def done(self) -> int:
        return self._frontier - self._first

    def pop(self) -> Node | None:
        while self._heap:
            position, _, node = heappop(self._heap)
            self._queued.discard(node)
            if node.graph is not None:
                self._frontier = max(self._frontier, position)
                return node
        return None

    def push(self, node: Node) -> None:
        if node not in self._queued:
            self._queued.add(node)
            heappush(self._heap, (node.position, next(self._ties), node))

    def push_downstream(self, nodes: Iterable[Node]) -> None:
        """Queues the nodes, and each consumer whose pattern could reach one of them."""
        level = list(nodes)
        for _ in range(self._reach):
            # A queued node's consumers were queued with it.
            level = [node for node in dict.fromkeys(level) if node not in self._queued]
            for node in level:
                self.push(node)
            level = [user for n in level for v in n.outputs if v is not None for user, _ in v.uses]
            if not level:
                return
