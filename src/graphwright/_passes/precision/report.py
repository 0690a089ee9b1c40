"""What a change of precision did, or why it was refused."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from graphwright._errors import GraphError, counted, printable, some_of
from graphwright._passes.report import PassReport, table
from graphwright._render.words import bytes_text, shortened
from graphwright._verify import Deviation

_MOST_OUTPUTS = 6  # rows; a decoder has dozens of caches
_NAME_WIDTH = 40


@dataclass(repr=False)
class PrecisionReport(PassReport):
    """From `convert_precision`.

    Attributes:
        to: The precision that was asked for.
        tolerance: The relative L2 error that was allowed.
        bytes_before: The size of the weights before.
        bytes_after: Their size now.
        converted: The number of nodes that were converted.
        kept: Why each node stays at higher precision, under a name that `node` takes.
        made_up_feeds: Whether the errors rest on made-up feeds.
        trials: How many conversions the search tried.
    """

    to: str
    tolerance: float
    bytes_before: int
    bytes_after: int
    converted: int = 0
    kept: dict[str, str] = field(default_factory=dict)
    made_up_feeds: bool = False
    trials: int = 0

    @property
    def errors(self) -> dict[str, Deviation]:
        """A `Deviation` for each output, at the worst feed."""
        return {} if self.comparison is None else dict(self.comparison.errors)

    @property
    def error(self) -> float:
        """The largest relative L2 error of any output; NaN if that was not measured."""
        unmeasured = math.nan if self.converted else 0.0
        return max((found.relative_l2 for found in self.errors.values()), default=unmeasured)

    def _sections(self) -> Iterator[str]:
        share = f" ({self.bytes_after / self.bytes_before:.2f})" if self.bytes_before else ""
        yield (
            f"{self.to}: {counted(self.converted, 'node')} converted, {len(self.kept):,} kept "
            f"({counted(self.trials, 'trial')}, {self.seconds:.1f} s)\n"
            f"Weights: {bytes_text(self.bytes_before)} before, "
            f"{bytes_text(self.bytes_after)} after{share}"
        )
        yield self._kept()

    def _verdict(self) -> str:
        if self.comparison is None:
            return "Not verified: no error was measured." * bool(self.converted)
        errors = self.errors
        ranked = sorted(errors, key=lambda name: -errors[name].relative_l2)
        shown = {*ranked[: _MOST_OUTPUTS - 1], next(iter(errors))}
        rows = (
            (shortened(name, _NAME_WIDTH), f"{found.relative_l2:.2g}", f"{found.max_abs:.2g}")
            for name, found in errors.items()
            if name in shown
        )
        lines = [table(("output", "relative L2", "largest error"), rows)]
        if others := [errors[name].relative_l2 for name in ranked if name not in shown]:
            lines.append(f"and {len(others):,} more, with at most {others[0]:.2g}")
        doubts = (printable(f"Not measured: {doubt}.") for doubt in self.comparison.untold)
        return "\n".join([*lines, f"The tolerance is {self.tolerance:g}.", *doubts])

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
