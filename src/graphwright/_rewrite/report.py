"""What an optimisation did."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from graphwright._errors import printable
from graphwright._ir import Model


@dataclass
class RuleStatistics:
    count: int = 0  # how often it fired
    attempts: int = 0  # at how many nodes it was tried
    seconds: float = 0.0
    skipped: Counter[str] = field(default_factory=Counter)  # matches left alone, by reason


class NodeCounts:
    """What the reports of passes that run rules have in common."""

    before: Counter[str]
    after: Counter[str]
    seconds: float

    @property
    def nodes_before(self) -> int:
        """The total of `before`."""
        return self.before.total()

    @property
    def nodes_after(self) -> int:
        """The total of `after`."""
        return self.after.total()

    def _headline(self) -> str:
        counts = f"{self.nodes_before:,} nodes before, {self.nodes_after:,} after"
        return f"{counts} ({self.seconds:.2f} s)"


@dataclass
class OptimizationReport(NodeCounts):
    """From `optimize`. Nodes are counted by operator, in all graphs and functions, Constant aside.

    Attributes:
        before: The nodes that the model had.
        after: Those that it has now.
        rules: By a rule's name: how often it fired (`count`), at how many nodes it was tried
            (`attempts`), its `seconds`, and the matches that it left alone, by reason (`skipped`).
        seconds: The time taken.
        verification: The verdict, if it was asked for.
    """

    before: Counter[str]
    after: Counter[str] = field(default_factory=Counter)
    rules: dict[str, RuleStatistics] = field(default_factory=dict)
    seconds: float = 0.0
    verification: str = ""

    @property
    def edits(self) -> int:
        """How often any rule fired: 0 if the model is as it was."""
        return sum(rule.count for rule in self.rules.values())

    def __str__(self) -> str:
        operators = sorted(
            self.before | self.after, key=lambda n: (self.after[n] - self.before[n], n)
        )
        fired = sorted(self.rules.items(), key=lambda item: -item[1].count)
        tables = [
            table(
                ("operator", "before", "after"),
                [
                    (n, self.before[n], self.after[n])
                    for n in operators
                    if self.before[n] != self.after[n]
                ],
            ),
            table(
                ("rule", "fired", "ms"),
                [(name, r.count, f"{r.seconds * 1000:.1f}") for name, r in fired if r.count],
            ),
            table(
                ("skipped", "times"),
                [(f"{name}: {why}", n) for name, r in fired for why, n in r.skipped.most_common(3)],
            ),
        ]
        return "\n\n".join([self._headline(), *filter(None, [*tables, self.verification])])


def table(header: tuple[str, ...], rows: list[tuple[object, ...]]) -> str:
    cells = [[printable(str(cell)) for cell in row] for row in [header, *rows]]
    width = max(len(row[0]) for row in cells)
    lines = [row[0].ljust(width) + "".join(cell.rjust(9) for cell in row[1:]) for row in cells]
    return "\n".join(lines) if rows else ""


def count_operators(model: Model) -> Counter[str]:
    return Counter(
        f"{node.domain}.{node.op_type}" if node.domain else node.op_type
        for graph in model.graphs()
        for node in graph.nodes
        if node.op_type != "Constant" or node.domain
    )
