"""Graph matching: pairs the nodes of two graphs by their structural hashes.

Pairs spread from the inputs forward and from the outputs back. There are several sources of them,
in order of trust, and a source is asked only while all before it have none. So a changed node is
paired by its place, and what follows is then paired as if nothing had changed. Each source looks
at a node or an edge once.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias

from graphwright._debug.diff.hashes import GraphHashes
from graphwright._ir import Node, Value

Pair: TypeAlias = tuple[Node, Node]
Trait: TypeAlias = Callable[[GraphHashes, Node], Hashable]
Source: TypeAlias = Iterator[Pair | None]  # it never ends: None is "none for now"


def _label(hashes: GraphHashes, node: Node) -> Hashable:
    return hashes.label[node]


def _kind(hashes: GraphHashes, node: Node) -> Hashable:
    return hashes.kind[node]


def _future(depth: int | None = None, is_exact: bool = False) -> Trait:
    return lambda hashes, node: hashes.future(is_exact, depth)[node]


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

    def match(self, old: GraphHashes, new: GraphHashes, outputs: list[tuple[Value, Value]]) -> None:
        """The inputs are paired already."""
        old.place_outputs([value for value, _ in outputs])
        new.place_outputs([value for _, value in outputs])
        self.twins |= old.twins
        self.twins |= new.twins
        _Spread(self, old, new).run(outputs)


class _Spread:
    def __init__(self, matching: Matching, old: GraphHashes, new: GraphHashes) -> None:
        self._matching, self._paired, self._sides = matching, matching.nodes, (old, new)
        self._fed: list[tuple[int, Node, Hashable]] = []  # those whose operands are all paired
        self._feeding: list[Pair] = []  # what makes the operands of a pair
        self._waits: dict[Node, int] = {}

    def run(self, outputs: list[tuple[Value, Value]]) -> None:
        for side, hashes in enumerate(self._sides):
            for node in hashes.canonical:
                self._wait(
                    side, node, sum(v not in self._matching.values for v in hashes.operands[node])
                )
        self._note_makers(outputs)
        whole, exact = _future(), _future(is_exact=True)
        sources = [
            self._forward(_label, exact),
            self._forward(_label, whole),
            self._forward(_label, _future(3, is_exact=True)),
            self._forward(exact),
            self._forward(_label, _future(2)),
            self._forward(_label),
            self._forward(_kind, whole),
            self._backward(_label, _future(1)),
            self._anywhere(_label, most=1),
            self._forward(_kind, _future(3)),
            self._backward(_kind, _future(1)),
            self._forward(_future(3)),
            self._anywhere(_label, _future(3)),
            self._backward(_label),
            self._forward(_kind),
            self._backward(_kind),
            self._forward(_future(1)),
            self._backward(shares_operand=True),
            self._anywhere(_label),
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

    def _traits(self, traits: Iterable[Trait], side: int, node: Node) -> Hashable:
        return tuple([trait(self._sides[side], node) for trait in traits])

    def _forward(self, *traits: Trait) -> Source:
        """Nodes with the same operands and these traits."""
        groups: dict[Hashable, tuple[deque[Node], ...]] = defaultdict(lambda: (deque(), deque()))
        full: deque[tuple[deque[Node], ...]] = deque()
        seen = 0
        while True:
            for side, node, operands in self._fed[seen:]:
                if node not in self._paired:
                    group = groups[operands, self._traits(traits, side, node)]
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
                if self._traits(traits, 0, old) != self._traits(traits, 1, new):
                    continue
                if not shares_operand or self._share_an_operand(pair):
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
                    groups[self._traits(traits, side, node)][side].append(node)
        for group in groups.values():
            old, new = ([node for node in nodes if node not in self._paired] for nodes in group)
            if len(old) == len(new) <= (most or len(old)):
                for pair in zip(old, new, strict=True):
                    if pair[0] not in self._paired and pair[1] not in self._paired:
                        yield pair
        while True:
            yield None
