"""Graph matching: pairs the nodes of two graphs by their structural hashes.

Pairs spread from the inputs forward and from the outputs back. There are several sources of them,
in order of trust, and a source is asked only while all before it have none. So a changed node is
paired by its place, and what follows is then paired as if nothing had changed. Each source looks
at a node or an edge once.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import repeat
from typing import TypeAlias

from graphwright._debug.diff.hashes import ByNode, GraphHashes
from graphwright._ir import Node, Value

Pair: TypeAlias = tuple[Node, Node]
Trait: TypeAlias = Callable[[Node], Hashable]
Source: TypeAlias = Iterator[Pair | None]  # it never ends: None is "none for now"


class Matching:
    """Of a model's graphs, outer ones first. Both maps go both ways."""

    def __init__(self) -> None:
        self.nodes: dict[Node, Node] = {}
        self.values: dict[Value, Value] = {}
        self.twins: dict[Value, Value] = {}

    def pair_values(self, old: Value, new: Value) -> None:
        self.values[old], self.values[new] = new, old

    def twin(self, value: Value) -> Value:
        return self.twins.get(value, value)

    def correspond(self, old: Value, new: Value) -> bool:
        """Of two equal computations, either will do."""
        return any(
            a in self.values and self.twin(self.values[a]) is self.twin(b)
            for a, b in ((old, new), (new, old))
        )


class Spread:
    """Adds the pairs of two graphs, whose inputs are paired already."""

    def __init__(self, matching: Matching, old: GraphHashes, new: GraphHashes) -> None:
        self._matching, self._paired, self._sides = matching, matching.nodes, (old, new)
        matching.twins |= old.twins | new.twins
        self._fed: list[tuple[int, Node, Hashable]] = []  # those whose operands are all paired
        self._feeding: list[Pair] = []  # what makes the operands of a pair
        self._waits: dict[Node, int] = {}

    def run(self, outputs: list[tuple[Value, Value]]) -> None:
        for side, hashes in enumerate(self._sides):
            for node in hashes.canonical:
                unpaired = [v for v in hashes.operands[node] if v not in self._matching.values]
                self._wait(side, node, len(unpaired))
        self._note_makers(outputs)
        old, new = self._sides

        @cache
        def futures(depth: int | None) -> ByNode:
            later = None if depth is None else futures(depth - 1) if depth > 1 else {}
            ours, theirs = ([pair[side] for pair in outputs] for side in (0, 1))
            return old.futures(ours, later) | new.futures(theirs, later)

        def future(depth: int | None = None) -> Trait:
            return lambda node: futures(depth)[node]

        label, kind = (old.label | new.label).get, (old.kind | new.kind).get
        sources = [
            self._forward(label, future()),
            self._forward(label, future(2)),
            self._forward(label),
            self._forward(kind, future()),
            self._backward(label, future(1)),
            self._anywhere(label, most=1),
            self._backward(kind, future(1)),
            self._anywhere(label, future(3)),
            self._forward(kind),
            self._backward(kind),
            self._forward(future(1)),
            self._backward(shares_operand=True),
            self._anywhere(label),
        ]
        while pair := next(filter(None, map(next, sources)), None):
            self._pair(*pair)

    def _wait(self, side: int, node: Node, count: int) -> None:
        self._waits[node] = count
        if not count and node not in self._paired:
            matching, operands = self._matching, self._sides[side].operands[node]
            in_old = [matching.values[value] for value in operands] if side else operands
            self._fed.append((side, node, tuple(map(matching.twin, in_old))))

    def _pair(self, old: Node, new: Node) -> None:
        self._paired[old], self._paired[new] = new, old
        for values in zip(old.outputs, new.outputs, strict=False):
            if values[0] is not None and values[1] is not None:
                self._matching.pair_values(values[0], values[1])
                for side, value in enumerate(filter(None, values)):
                    for reader, _ in self._sides[side].readers.get(value, ()):
                        self._wait(side, reader, self._waits[reader] - 1)
        if self._sides[0].label[old] == self._sides[1].label[new]:
            self._note_makers(zip(*self._operands((old, new)), strict=False))
        else:
            self._note_makers(zip(old.inputs, new.inputs, strict=False))

    def _operands(self, pair: Pair) -> tuple[list[Value], list[Value]]:
        return self._sides[0].operands[pair[0]], self._sides[1].operands[pair[1]]

    def _note_makers(self, values: Iterable[tuple[Value | None, Value | None]]) -> None:
        for old, new in values:
            a, b = old and old.producer, new and new.producer
            if a in self._sides[0].kind and b in self._sides[1].kind and a and b:
                self._feeding.append((a, b))

    def _forward(self, *traits: Trait) -> Source:
        """Nodes with the same operands and these traits."""
        groups: dict[Hashable, tuple[deque[Node], ...]] = defaultdict(lambda: (deque(), deque()))
        full: deque[tuple[deque[Node], ...]] = deque()
        seen = 0
        while True:
            for side, node, operands in self._fed[seen:]:
                if node not in self._paired:
                    group = groups[operands, *(trait(node) for trait in traits)]
                    group[side].append(node)
                    if all(group):
                        full.append(group)
            seen = len(self._fed)
            while full and not all(map(self._drop_paired, full[0])):
                full.popleft()
            yield (full[0][0][0], full[0][1][0]) if full else None

    def _drop_paired(self, nodes: deque[Node]) -> bool:
        while nodes and nodes[0] in self._paired:
            nodes.popleft()
        return bool(nodes)

    def _backward(self, *traits: Trait, shares_operand: bool = False) -> Source:
        """Nodes with these traits that feed a pair in the same place."""
        seen = 0
        while True:
            while seen < len(self._feeding):
                old, new = pair = self._feeding[seen]
                seen += 1
                if old in self._paired or new in self._paired:
                    continue
                is_near = not shares_operand or self._share_an_operand(pair)
                if is_near and all(trait(old) == trait(new) for trait in traits):
                    yield pair
            yield None

    def _share_an_operand(self, pair: Pair) -> bool:
        old, new = self._operands(pair)
        return any(map(self._matching.correspond, old[:2], new[:2]))

    def _anywhere(self, *traits: Trait, most: int | None = None) -> Source:
        """Where both graphs have as many such nodes left, these pair up in order."""
        groups: dict[Hashable, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
        for side, hashes in enumerate(self._sides):
            for node in hashes.canonical:
                if node not in self._paired:
                    groups[tuple(trait(node) for trait in traits)][side].append(node)
        for group in groups.values():
            old, new = ([node for node in nodes if node not in self._paired] for nodes in group)
            if len(old) == len(new) <= (most or len(old)):
                yield from filter(self._paired.keys().isdisjoint, zip(old, new, strict=True))
        yield from repeat(None)
