"""Which rules are worth trying at a node, and along which edges a pattern can reach."""

from __future__ import annotations

from collections.abc import Container, Iterable

from graphwright._ir import Node
from graphwright._rewrite.patterns import ANY, NodePattern, Pattern, maker_of
from graphwright._rewrite.rule import Rule

_NONE: set[str] = set()


class RuleIndex:
    """Screens rules by a node's operator and the operators that make its inputs."""

    def __init__(self, rules: Iterable[Rule], heeds_opsets: bool = True) -> None:
        self._heeds_opsets = heeds_opsets
        self._roots: list[tuple[Rule, NodePattern]] = []
        self._by_root: dict[str, list[tuple[Rule, NodePattern]]] = {}
        self._screened: dict[tuple[object, ...], list[Rule]] = {}
        # For each operator, those that read it in some pattern.
        self._readers: dict[str, set[str]] = {}
        self.depth = 0
        for rule in rules:
            for pattern in rule._patterns:
                self._roots.append((rule, pattern))
                self._trace(pattern, "", 0)

    def _trace(self, pattern: Pattern, reader: str, depth: int) -> None:
        if isinstance(pattern, NodePattern):
            self._readers.setdefault(pattern._op_type, set()).add(reader)
            reader, depth = pattern._op_type, depth + 1
            self.depth = max(self.depth, depth)
        for part in pattern._parts():
            self._trace(part, reader, depth)

    def readers(self, op_type: str) -> Container[str] | None:
        """The operators through which a pattern reaches this one; None if all may."""
        found = self._readers.get(op_type, _NONE)
        if ANY in self._readers:
            found = found | self._readers[ANY]
        return None if ANY in found else found

    def candidates(self, node: Node) -> list[Rule]:
        assert node.graph is not None
        opset, makers = node.graph.opsets.get("", 0), frozenset(map(maker_of, node.inputs))
        key = (node.op_type, opset, makers)
        if key not in self._screened:
            if node.op_type not in self._by_root:
                kinds = (node.op_type, ANY)
                self._by_root[node.op_type] = [r for r in self._roots if r[1]._op_type in kinds]
            fitting = [
                rule
                for rule, pattern in self._by_root[node.op_type]
                if (opset >= rule.since or not self._heeds_opsets)
                and all((m := part._makers()) is None or m & makers for part in pattern._inputs)
            ]
            self._screened[key] = list(dict.fromkeys(fitting))
        return self._screened[key]
