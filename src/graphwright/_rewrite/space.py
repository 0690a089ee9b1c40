"""Where a rule builds its replacement."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cache

from graphwright._eager import Workspace
from graphwright._ir import Graph, Node, Value


class RuleSpace(Workspace):
    """Follows the driver: whatever a rule builds goes to the graph of the node that it matched."""

    __slots__ = ("findings", "heirs", "made", "max_growth", "originals", "position", "remember")

    is_for_rules = True

    def __init__(self, graph: Graph, max_growth: int = 0) -> None:
        super().__init__(graph)
        self.max_growth = max_growth
        self.originals: dict[Node, Node] = {}  # the node that a new one stands for, if a rule says
        self.findings: dict[Value, bool] = {}  # for a rule that looks far ahead
        self.position = 0  # of the node that a rule has matched
        self.made: dict[Hashable, Value] = {}  # by the call of `shared` that built it
        self.heirs: dict[Value, Value] = {}  # what has taken a value's place
        # For one that surveys a whole graph: once a round, so the answer may be stale.
        self.remember = cache(lambda survey, graph: survey(graph))

    def begin_round(self) -> None:
        self.findings.clear()
        self.made.clear()
        self.remember.cache_clear()

    def of(self, graph: Graph) -> Workspace:
        return self
