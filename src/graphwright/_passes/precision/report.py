"""What a change of precision did, or why it was refused."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from textwrap import fill

from graphwright._errors import GraphError, printable
from graphwright._render.words import bytes_text, shortened, some_of
from graphwright._verify import Deviation

_MOST_OUTPUTS = 6  # rows; a decoder has dozens of caches
_NAME_WIDTH = 40


@dataclass
class PrecisionReport:
    """From `convert_precision`.

    Attributes:
        to: The precision that was asked for.
        tolerance: The relative L2 error that was allowed.
        bytes_before: The size of the weights before.
        bytes_after: Their size now.
        errors: A `Deviation` for each output, at the worst feed.
        converted: The number of nodes that were converted.
        kept: Why each node stays at higher precision, under a name that `node` takes.
        remarks: What else there is to know, such as that the model was already converted.
        made_up_feeds: Whether the errors rest on made-up feeds.
        trials: How many conversions the search tried.
        seconds: The time taken.
    """

    to: str
    tolerance: float
    bytes_before: int
    bytes_after: int
    errors: dict[str, Deviation] = field(default_factory=dict)
    converted: int = 0
    kept: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    made_up_feeds: bool = False
    trials: int = 0
    seconds: float = 0.0

    @property
    def error(self) -> float:
        """The largest relative L2 error of any output."""
        return max((found.relative_l2 for found in self.errors.values()), default=0.0)

    def __str__(self) -> str:
        share = f" ({self.bytes_after / self.bytes_before:.2f})" if self.bytes_before else ""
        headline = (
            f"{self.to}: {counted(self.converted, 'node')} converted, {len(self.kept):,} kept "
            f"({counted(self.trials, 'trial')}, {self.seconds:.1f} s)\n"
            f"Weights: {bytes_text(self.bytes_before)} before, "
            f"{bytes_text(self.bytes_after)} after{share}"
        )
        remarks = "\n".join(fill(printable(remark), 100) for remark in self.remarks)
        return "\n\n".join(filter(None, [headline, self._errors(), self._kept(), remarks]))

    def _errors(self) -> str:
        if not self.errors:
            return ""
        ranked = sorted(self.errors, key=lambda name: -self.errors[name].relative_l2)
        shown = {*ranked[: _MOST_OUTPUTS - 1], next(iter(self.errors))}
        rows = [
            (shortened(name, _NAME_WIDTH), f"{found.relative_l2:.2g}", f"{found.max_abs:.2g}")
            for name, found in self.errors.items()
            if name in shown
        ]
        rows.insert(0, ("output", "relative L2", "largest error"))
        width = max(len(row[0]) for row in rows)
        lines = [f"{name:{width}}{relative:>13}{largest:>15}" for name, relative, largest in rows]
        if others := [name for name in ranked if name not in shown]:
            most = self.errors[others[0]].relative_l2
            lines.append(f"and {len(others):,} more, with at most {most:.2g}")
        return "\n".join([*lines, f"The tolerance is {self.tolerance:g}."])

    def _kept(self) -> str:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.kept.items():
            by_reason.setdefault(reason, []).append(shortened(name, 2 * _NAME_WIDTH))
        lines = [
            f"{len(names):6,}  {printable(reason)}\n        {some_of(names, 3)}"
            for reason, names in by_reason.items()
        ]
        return "\n".join(["Kept at higher precision:", *lines]) if lines else ""


class PrecisionError(GraphError):
    """A tolerance that cannot be met.

    Attributes:
        best: The lowest error that any conversion reached.
    """

    best: float = math.inf


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
