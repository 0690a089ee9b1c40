"""Which rules are worth trying at a node."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from graphwright._ir import Node
from graphwright._rewrite.patterns import ANY, NodePattern, maker_of
from graphwright._rewrite.rule import Rule

_SCREENED_INPUTS = 6

Candidate: TypeAlias = tuple[Rule, Sequence[NodePattern]]  # with those of its patterns that may fit


class RuleIndex:
    """Screens rules by a node's operator and the operators that make its inputs."""

    def __init__(self, rules: Iterable[Rule], heeds_opsets: bool = True) -> None:
        self._heeds_opsets = heeds_opsets
        self._roots = [(rule, pattern) for rule in rules for pattern in rule._patterns]
        self._by_operator: dict[str, list[tuple[Rule, NodePattern]]] = {}
        self._screened: dict[tuple[object, ...], list[Candidate]] = {}

    def candidates(self, node: Node) -> list[Candidate]:
        assert node.graph is not None
        opset = node.graph.opsets.get("", 0)
        key = (node.op_type, node.domain, opset, *map(maker_of, node.inputs[:_SCREENED_INPUTS]))
        if (found := self._screened.get(key)) is None:
            found = self._screened[key] = self._screen(node, opset)
        return found

    def _screen(self, node: Node, opset: int) -> list[Candidate]:
        if (op_type := node.op_type) not in self._by_operator:
            self._by_operator[op_type] = [r for r in self._roots if r[1]._op_type in (op_type, ANY)]
        fitting: dict[Rule, list[NodePattern]] = defaultdict(list)
        for rule, pattern in self._by_operator[op_type]:
            if (opset >= rule.since or not self._heeds_opsets) and _may_match(pattern, node):
                fitting[rule].append(pattern)
        return list(fitting.items())


def _may_match(pattern: NodePattern, node: Node) -> bool:
    parts = pattern._inputs[:_SCREENED_INPUTS]
    if not pattern._has_more_inputs and any(node.inputs[len(parts) : _SCREENED_INPUTS]):
        return False
    return any(
        all(part._admits(maker_of(value)) for part, value in zip(parts, inputs, strict=False))
        for inputs in pattern._orders(node)
    )
