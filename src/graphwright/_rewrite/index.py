"""Which rules are worth trying at a node, and along which edges a pattern can reach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import TypeAlias

from graphwright._ir import Node
from graphwright._rewrite.patterns import ANY, LEFT_OUT, NodePattern, Pattern, admits, maker_of
from graphwright._rewrite.rule import Rule

_NONE: set[str] = set()
_SCREENED_INPUTS = 6

Candidate: TypeAlias = tuple[Rule, Sequence[NodePattern]]  # with those of its patterns that may fit


class RuleIndex:
    """Screens rules by a node's operator and the operators that make its inputs."""

    def __init__(self, rules: Iterable[Rule], heeds_opsets: bool = True) -> None:
        self._heeds_opsets = heeds_opsets
        self._by_root: dict[str, list[_Root]] = {}
        self._screened: dict[tuple[object, ...], list[Candidate]] = {}
        # For each operator, those that read it in some pattern.
        self._readers: dict[str, set[str]] = defaultdict(set)
        self._depths: dict[int, int] = {}  # by identity: patterns share their parts
        self._roots = [(rule, pattern) for rule in rules for pattern in rule._patterns]
        self.depth = max((self._trace(pattern, "") for _, pattern in self._roots), default=0)

    def _trace(self, pattern: Pattern, reader: str) -> int:
        """Notes who reads whom, and returns how many nodes deep the pattern is."""
        if not isinstance(pattern, NodePattern):
            parts = pattern._parts()
            return max([self._trace(part, reader) for part in parts]) if parts else 0
        self._readers[pattern._op_type].add(reader)
        if id(pattern) not in self._depths:
            below = [self._trace(part, pattern._op_type) for part in pattern._inputs]
            self._depths[id(pattern)] = 1 + max(below, default=0)
        return self._depths[id(pattern)]

    def readers(self, op_type: str) -> Container[str] | None:
        """The operators through which a pattern reaches this one; None if all may."""
        found = self._readers.get(op_type, _NONE)
        if ANY in self._readers:
            found = found | self._readers[ANY]
        return None if ANY in found else found

    def candidates(self, node: Node) -> list[Candidate]:
        assert node.graph is not None
        opset = node.graph.opsets.get("", 0)
        key = (node.op_type, node.domain, opset, *map(maker_of, node.inputs[:_SCREENED_INPUTS]))
        if (found := self._screened.get(key)) is None:
            found = self._screened[key] = self._screen(node, opset)
        return found

    def _screen(self, node: Node, opset: int) -> list[Candidate]:
        if node.op_type not in self._by_root:
            kinds = (node.op_type, ANY)
            self._by_root[node.op_type] = [_Root(*r) for r in self._roots if r[1]._op_type in kinds]
        makers = [*map(maker_of, node.inputs), *[LEFT_OUT] * _SCREENED_INPUTS][:_SCREENED_INPUTS]
        swapped = [makers[1], makers[0], *makers[2:]]
        fitting: dict[Rule, list[NodePattern]] = defaultdict(list)
        for root in self._by_root[node.op_type]:
            if opset < root.rule.since and self._heeds_opsets:
                continue
            if root.fits(makers) or (root.pattern._swaps(node) and root.fits(swapped)):
                fitting[root.rule].append(root.pattern)
        return list(fitting.items())


class _Root:
    """A rule's pattern, and what must make the inputs of a node that it matches."""

    def __init__(self, rule: Rule, pattern: NodePattern) -> None:
        self.rule, self.pattern = rule, pattern
        self._makers = [part._makers() for part in pattern._inputs]
        if not pattern._has_more_inputs:
            self._makers.append(frozenset([LEFT_OUT]))

    def fits(self, makers: Sequence[str]) -> bool:
        return all(map(admits, self._makers, makers))
