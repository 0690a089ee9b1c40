"""Where a rule builds its replacement."""

from __future__ import annotations

from functools import cache

from graphwright._dims import Kind, Size, as_symbol, lower
from graphwright._dims.facts import raised
from graphwright._eager import Workspace
from graphwright._ir import Graph, Node, Value


class RuleSpace(Workspace):
    """Follows the driver: whatever a rule builds goes to the graph of the node that it matched."""

    __slots__ = ("_assumes_nonempty", "_nonzero", "findings", "max_growth", "originals", "remember")

    is_for_rules = True

    def __init__(self, graph: Graph, max_growth: int = 0, assume_nonempty: bool = False) -> None:
        super().__init__(graph)
        self.max_growth, self._assumes_nonempty = max_growth, assume_nonempty
        self._nonzero: set[Size] = set()  # sizes that are 0 in no run of the source
        self.originals: dict[Node, Node] = {}  # the node that a new one stands for, if a rule says
        self.findings: dict[Value, bool] = {}  # for a rule that looks far ahead
        # For one that surveys a whole graph: once a round, so the answer may be stale.
        self.remember = cache(lambda survey, graph: survey(graph))

    def begin_round(self) -> None:
        self.findings.clear()
        self.remember.cache_clear()
        self._nonzero.update(*map(_beside_minus_one, self.model.graph.nodes))

    def may_be_zero(self, size: Size) -> bool:
        size = self.graph.facts.resolve(size)
        if self._assumes_nonempty:
            return size == 0
        known = filter(None, map(as_symbol, self._nonzero))
        return lower(raised(size, {s: 1 for s in known if s.kind is Kind.INPUT})) < 1

    def of(self, graph: Graph) -> Workspace:
        return self


def _beside_minus_one(node: Node) -> list[Size]:
    """The sizes that a Reshape keeps while it works out a -1, which it cannot if one is 0.

    With `allowzero` onnxruntime can, although ONNX forbids it.
    """
    if node.op_type != "Reshape" or node.domain or node.attributes.get("allowzero"):
        return []
    x, target = node.input(0), node.input(1)
    if x is None or target is None or -1 not in (wanted := target.content or ()):
        return []
    pairs = zip(x.shape or (), wanted, strict=False)
    return [size for size, stated in pairs if stated in (0, size)]
