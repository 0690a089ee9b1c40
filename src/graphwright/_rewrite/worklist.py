"""The nodes still to be looked at: producers first, none twice."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import count

from graphwright._ir import Graph, Model, Node, sorted_nodes
from graphwright._ir.order import STRIDE, renumber


def in_running_order(graph: Graph) -> Iterator[Node]:
    """Each node after those of its bodies."""
    for node in sorted_nodes(graph):
        for body in node.bodies:
            yield from in_running_order(body)
        yield node


def roots_in(model: Model) -> list[Graph]:
    return [model.graph, *(function.body for function in model.functions.values())]


def nodes_in(model: Model) -> list[Node]:
    return [node for graph in model.graphs() for node in graph.nodes]


def nested_nodes(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes and all in their bodies."""
    for node in nodes:
        if node.bodies:
            yield from (n for body in node.bodies for g in body.walk() for n in g.nodes)
        yield node


class Worklist:
    """Numbers the nodes across bodies, so that `position` compares any two of them.

    A node that is queued behind the current one waits for the next sweep, so that many edits
    near it cost it one more visit, not one each.
    """

    def __init__(self, roots: Iterable[Graph]) -> None:
        self._roots, self._ties = list(roots), count()
        self._next_sweep: list[tuple[int, int, Node]] = []
        self.restart()
        self.total, self._first = len(self._sweep), self._current

    def restart(self) -> None:
        """Numbers and queues every node."""
        self._sweep: list[tuple[int, int, Node]] = []  # a heap
        for graph in self._roots:
            renumber(graph, nodes := list(in_running_order(graph)))
            self._sweep += [(node.position, next(self._ties), node) for node in nodes]
        heapify(self._sweep)
        self._queued = {node for _, _, node in self._sweep}
        self._current = self._sweep[0][0] if self._sweep else 0
        self._frontier = self._current - STRIDE  # no node past it has been visited yet

    def put_off(self, may_wait: Callable[[Node], bool]) -> None:
        """Moves queued nodes to the next sweep, by when edits further on may have removed them."""
        entries, self._sweep = self._sweep, []
        for entry in entries:
            (self._next_sweep if may_wait(entry[2]) else self._sweep).append(entry)
        heapify(self._sweep)

    @property
    def done(self) -> int:
        return min((self._frontier - self._first) // STRIDE + 1, self.total)

    def pop(self) -> Node | None:
        while self._sweep or self._next_sweep:
            if not self._sweep:
                self._sweep, self._next_sweep = sorted(self._next_sweep), []
            self._current, _, node = heappop(self._sweep)
            if self._current > self._frontier:
                self._frontier = self._current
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
        """Queues the nodes and their readers. A match further on waits for the next round."""
        for node in nodes:
            if node.position <= self._frontier:
                self.push(node)
                for value in filter(None, node.outputs):
                    for user, _ in value.uses:
                        self.push(user)
