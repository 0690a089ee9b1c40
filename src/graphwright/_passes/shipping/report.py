"""What `ship` has made."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from graphwright._errors import printable
from graphwright._passes.precision import PrecisionReport
from graphwright._passes.report import PassReport, table
from graphwright._render.words import bytes_text
from graphwright._verify import summary


@dataclass(repr=False)
class ShipReport(PassReport):
    """From `ship`. Its `comparison` is of the steps that keep the results.

    Attributes:
        target: What the model is for.
        out: The file or folder that was written.
        steps: The report of each pass that ran, under the name of its method.
        bytes_before: The size of the source's weights.
        bytes_after: Their size now.
        latency_before: The CPU seconds of a run of the source in onnxruntime, on one thread.
        latency_after: Those of the result.
    """

    target: str
    out: Path
    steps: dict[str, PassReport] = field(default_factory=dict)
    bytes_before: int = 0
    bytes_after: int = 0
    latency_before: float = 0.0
    latency_after: float = 0.0

    @property
    def error(self) -> float:
        """That of the lower precision, or else the largest relative L2 error of any output."""
        if isinstance(precision := self.steps.get("convert_precision"), PrecisionReport):
            return precision.error
        errors = self.comparison.errors.values() if self.comparison is not None else ()
        return max((found.relative_l2 for found in errors), default=0.0)

    def _sections(self) -> Iterator[str]:
        steps = ", ".join(self.steps)
        yield printable(f"{self.out} is for {self.target}: {steps} ({self.seconds:.1f} s)")
        latencies = (f"{1e3 * s:.4g} ms" for s in (self.latency_before, self.latency_after))
        rows = [
            ("nodes", f"{self.nodes_before:,}", f"{self.nodes_after:,}"),
            ("weights", bytes_text(self.bytes_before), bytes_text(self.bytes_after)),
            ("latency in onnxruntime", *latencies),
            ("error", "", f"{self.error:.2g}"),
        ]
        yield table(("", "source", "shipped"), rows)

    def _verdict(self) -> str:
        verdict = "" if self.comparison is None else summary(self.comparison)
        if (precision := self.steps.get("convert_precision")) is None:
            return verdict
        return f"Before the precision is lowered: {verdict}\n\n{precision._verdict()}"
