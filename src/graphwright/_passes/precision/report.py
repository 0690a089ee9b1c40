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
_NOT_HELD_OUT = "it was tuned on, so those of other inputs are not known. Give more feeds."


@dataclass(repr=False)
class PrecisionReport(PassReport):
    """From `convert_precision`.

    Attributes:
        to: The precision that was asked for.
        tolerance: The error that was allowed: a number, or one for each output.
        bytes_before: The size of the weights before.
        bytes_after: Their size now.
        converted: The number of nodes that were converted.
        kept: Why each node stays at higher precision, under a name that `node` takes.
        made_up_feeds: Whether the errors rest on made-up feeds.
        trials: How many conversions the search tried.
        samples: How many samples the errors were measured on.
        held_out: Whether those took no part in fitting or choosing.
        metric: The mean of the user's metric on them, if there is one.
        top1: For each output of scores, the share whose top class is the same.
        kl: For the same outputs, the mean KL divergence from the source's.
        latency_before: The CPU seconds of a run of the source in onnxruntime, if it was timed.
        latency_after: Those of the result.
    """

    to: str
    tolerance: float | dict[str, float]
    bytes_before: int
    bytes_after: int
    converted: int = 0
    kept: dict[str, str] = field(default_factory=dict)
    made_up_feeds: bool = False
    trials: int = 0
    samples: int = 0
    held_out: bool = False
    metric: float | None = None
    top1: dict[str, float] = field(default_factory=dict)
    kl: dict[str, float] = field(default_factory=dict)
    latency_before: float | None = None
    latency_after: float | None = None

    @property
    def errors(self) -> dict[str, Deviation]:
        """A `Deviation` for each output, with the output's own error as `relative_l2`."""
        return {} if self.comparison is None else dict(self.comparison.errors)

    @property
    def error(self) -> float:
        """The metric's mean, or the largest error of any output; NaN if none was measured."""
        if self.metric is not None:
            return self.metric
        unmeasured = math.nan if self.converted else 0.0
        return max((found.relative_l2 for found in self.errors.values()), default=unmeasured)

    def _sections(self) -> Iterator[str]:
        share = f" ({self.bytes_after / self.bytes_before:.2f})" if self.bytes_before else ""
        before, after, latency = self.latency_before, self.latency_after, ""
        if before and after:
            latency = f"\nLatency in onnxruntime on this CPU: {1e3 * before:.3g} ms before, "
            latency += f"{1e3 * after:.3g} ms after ({after / before:.2f})"
        yield (
            f"{self.to}: {counted(self.converted, 'node')} converted, {len(self.kept):,} kept "
            f"({counted(self.trials, 'trial')}, {self.seconds:.1f} s)\n"
            f"Weights: {bytes_text(self.bytes_before)} before, "
            f"{bytes_text(self.bytes_after)} after{share}{latency}"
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
        lines = [table(("output", "error", "largest difference"), rows)]
        if others := [errors[name].relative_l2 for name in ranked if name not in shown]:
            lines.append(f"and {len(others):,} more, with at most {others[0]:.2g}")
        for name, share in self.top1.items():
            lines.append(f"{name!r}: top-1 agreement {share:.1%}, KL {self.kl[name]:.2g}.")
        lines += [f"The metric's mean is {self.metric:.3g}."] if self.metric is not None else []
        samples = f"The errors are of {counted(self.samples, 'sample')} that "
        samples += "took no part in tuning." if self.held_out else _NOT_HELD_OUT
        doubts = (printable(f"Not measured: {doubt}.") for doubt in self.comparison.untold)
        return "\n".join([*lines, f"The tolerance is {self.tolerance}.", samples, *doubts])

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
        best: The lowest tolerance that a conversion would have met.
    """

    best: float = math.inf
