"""Where a rule builds its replacement."""

from __future__ import annotations

from functools import cache

from graphwright._eager import Workspace
from graphwright._ir import Graph, Node, Value


class RuleSpace(Workspace):
    """Follows the driver: whatever a rule builds goes to the graph of the node that it matched."""

    __slots__ = ("findings", "max_growth", "originals", "remember")

    is_for_rules = True

    def __init__(self, graph: Graph, max_growth: int = 0) -> None:
        super().__init__(graph)
        self.max_growth = max_growth
        self.originals: dict[Node, Node] = {}  # the node that a new one stands for, if a rule says
        self.findings: dict[Value, bool] = {}  # for a rule that looks far ahead
        # For one that surveys a whole graph: once a round, so the answer may be stale.
        self.remember = cache(lambda survey, graph: survey(graph))

    def begin_round(self) -> None:
        self.findings.clear()
        self.remember.cache_clear()

    def of(self, graph: Graph) -> Workspace:
        return self
