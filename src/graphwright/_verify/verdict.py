"""What a comparison has found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from graphwright._errors import counted, printable
from graphwright._verify.deviation import Deviation


@dataclass(frozen=True)
class Comparison:
    """From `compare`. It is true if the models match: no difference was seen, and one would be.

    Attributes:
        matches: The same truth.
        runs: The sets of feeds that were tried, up to one on which the models differ.
        value: The first value that differs.
        detail: How it differs.
        remark: That the model is random or amplifies rounding, for example.
        untold: Where a difference would not have been seen.
        variations: How many variations of the made-up feeds were tried beyond the sets.
        errors: A `Deviation` for each output, at its worst over the sets of feeds and the feeds on
            which the models differ.
        feeds: The feeds on which the models differ.
    """

    matches: bool
    runs: int
    value: str | None = None
    detail: str = ""
    remark: str = ""
    untold: tuple[str, ...] = ()
    variations: int = 0
    errors: Mapping[str, Deviation] = field(default_factory=dict, compare=False)
    feeds: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)

    def __bool__(self) -> bool:
        return self.matches

    def __str__(self) -> str:
        figures = [printable(f"  {name}: {error}") for name, error in self.errors.items()]
        return "\n".join([summary(self), *figures])


def summary(comparison: Comparison) -> str:
    """One line, without the figures."""
    runs, variations = comparison.runs, comparison.variations
    if comparison.untold:
        verdict = f"Whether the results match cannot be told: {'; '.join(comparison.untold)}."
    elif comparison.matches:
        more = f" and {counted(variations, 'variation')}" * bool(variations)
        verdict = f"The results match on {counted(runs, 'set')} of feeds{more}."
    else:
        verdict = f"The results differ: {comparison.value!r} {comparison.detail}."
    return printable(f"{verdict} {comparison.remark}".rstrip())
