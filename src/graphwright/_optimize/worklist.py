"""The nodes still to be looked at: producers first, none twice."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import count

from graphwright._ir import Graph, Node, sorted_nodes
from graphwright._optimize.index import RuleIndex


def nested_nodes(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes in running order, each after those of its bodies."""
    for node in nodes:
        if node.attributes:
            for body in node.subgraphs():
                yield from nested_nodes(sorted_nodes(body))
        yield node


class Worklist:
    """Numbers the nodes across bodies, so that `position` compares any two of them.

    A node that is queued behind the current one waits for the next sweep, so that many edits
    near it cost it one more visit, not one each.
    """

    def __init__(self, roots: Iterable[Graph], index: RuleIndex) -> None:
        self._index = index
        self._ties = count()
        self._sweep: list[tuple[int, int, Node]] = []
        self._next_sweep: list[tuple[int, int, Node]] = []
        for graph in roots:
            for node in list(nested_nodes(sorted_nodes(graph))):
                node.position = graph.model.positions
                graph.model.positions += 1
                self._sweep.append((node.position, next(self._ties), node))
        self._queued = {node for _, _, node in self._sweep}
        self.total = len(self._sweep)
        self._first = self._current = self._sweep[0][0] if self._sweep else 0
        self._frontier = self._first - 1  # no node past it has been visited yet

    @property
    def done(self) -> int:
        return self._frontier + 1 - self._first

    def pop(self) -> Node | None:
        while self._sweep or self._next_sweep:
            if not self._sweep:
                self._sweep, self._next_sweep = self._next_sweep, []
                heapify(self._sweep)
            self._current, _, node = heappop(self._sweep)
            self._frontier = max(self._frontier, self._current)
            self._queued.discard(node)
            if node.graph is not None:
                return node
        return None

    def push(self, node: Node) -> None:
        if node not in self._queued:
            self._queued.add(node)
            entry = (node.position, next(self._ties), node)
            if node.position < self._current:
                self._next_sweep.append(entry)
            else:
                heappush(self._sweep, entry)

    def push_downstream(self, nodes: Iterable[Node]) -> None:
        """Queues the nodes, their consumers, and those beyond whose patterns could reach them."""
        level = [node for node in nodes if node.position <= self._frontier]
        readers, frontier = self._index.readers, self._frontier
        for depth in range(max(self._index.depth, 2)):
            further: dict[Node, None] = {}
            for node in level:
                self.push(node)
                wanted = readers.get(node.op_type, ())
                for value in filter(None, node.outputs):
                    for user, _ in value.uses:
                        if user.position <= frontier and (not depth or user.op_type in wanted):
                            further[user] = None
            if not (level := list(further)):
                return
