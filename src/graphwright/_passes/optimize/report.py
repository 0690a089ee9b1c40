"""What an optimisation did."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from graphwright._passes.report import PassReport, table
from graphwright._rewrite.driver import RuleStatistics


@dataclass(repr=False)
class OptimizationReport(PassReport):
    """From `optimize`.

    Attributes:
        rules: By a rule's name: how often it fired (`count`), at how many nodes it was tried
            (`attempts`), its `seconds`, and the matches that it left alone, by reason (`skipped`).
    """

    rules: dict[str, RuleStatistics]

    @property
    def edits(self) -> int:
        """How often any rule fired: 0 if the model is as it was."""
        return sum(rule.count for rule in self.rules.values())

    def _sections(self) -> Iterator[str]:
        yield from super()._sections()
        counts = [(name, self.before[name], self.after[name]) for name in self.before | self.after]
        counts.sort(key=lambda row: (row[2] - row[1], row[0]))
        yield table(("operator", "before", "after"), (row for row in counts if row[1] != row[2]))
        rules = sorted(self.rules.items(), key=lambda item: -item[1].count)
        fired = ((name, r.count, f"{r.seconds * 1000:.1f}") for name, r in rules if r.count)
        yield table(("rule", "fired", "ms"), fired)
        skips = ((f"{name}: {why}", n) for name, r in rules for why, n in r.skipped.most_common(3))
        yield table(("skipped", "times"), skips)
