"""Comparing two runtimes on one model, and reducing the model to what shows a fault."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from graphwright._builder.builder import GraphBuilder, builder_of
from graphwright._builder.comparison import Comparable, file_of, opened
from graphwright._builder.feeds import FeedsLike, feed_sets
from graphwright._debug.reduce.cases import RuntimePair
from graphwright._debug.reduce.comparison import RuntimeComparison, RuntimeDiff
from graphwright._debug.reduce.report import BugReport
from graphwright._errors import GraphError
from graphwright._inference import infer_model
from graphwright._ir.copies import copy_model
from graphwright._runtime.runtimes import TIMEOUT, Runtime
from graphwright._serde import PathLike
from graphwright._verify import Tolerance


class Reduction:
    """From `reduce`: the few nodes that show a runtime's fault.

    Attributes:
        model: A builder of those nodes.
        feeds: The feeds on which they show it.
        comparison: That of the whole model.
    """

    def __init__(self, report: BugReport, comparison: RuntimeComparison) -> None:
        self._report = report
        infer_model(model := copy_model(report.case.model))
        self.model: GraphBuilder = builder_of(model)
        self.feeds: dict[str, Any] = dict(report.case.feeds)
        self.comparison = comparison

    def save(self, folder: PathLike) -> None:
        """Writes a bug report to a new or empty folder: text, model, feeds and a script."""
        self._report.save(Path(folder))

    def __str__(self) -> str:
        return "\n".join([*self._report.findings(), "", *self._report.listing()])


def compare_runtimes(
    model: Comparable,
    runtime: PathLike,
    *,
    against: PathLike | None = None,
    feeds: FeedsLike = None,
    sizes: Mapping[str, int] | None = None,
    rtol: float = Tolerance.rtol,
    atol: float = Tolerance.atol,
    timeout: float = TIMEOUT,
    progress: Callable[[int], None] | None = None,
) -> RuntimeComparison:
    """Runs the model on two runtimes, and names the first node that differs or fails.

    A runtime is `NAME[:OPTION,...][@PYTHON]`, and has a process of its own. `against` is taken to
    be right: by default onnxruntime without its rewrites. `timeout` is for each load and each run.
    `progress` is told how many nodes each part has that is tried.
    """
    with _runtimes(runtime, against, Tolerance(rtol, atol), timeout, progress) as runtimes:
        return _runtime_diff(model, runtimes, feeds, sizes).compare()


def reduce(
    model: Comparable,
    runtime: PathLike = "onnxruntime",
    *,
    against: PathLike | None = None,
    feeds: FeedsLike = None,
    sizes: Mapping[str, int] | None = None,
    rtol: float = Tolerance.rtol,
    atol: float = Tolerance.atol,
    timeout: float = TIMEOUT,
    progress: Callable[[int], None] | None = None,
) -> Reduction:
    """The few nodes on which the runtime still fails, crashes, hangs or differs.

    It takes what `compare_runtimes` takes, and raises if nothing goes wrong. The model stays as is.
    """
    with _runtimes(runtime, against, Tolerance(rtol, atol), timeout, progress) as runtimes:
        diff = _runtime_diff(model, runtimes, feeds, sizes)
        comparison = diff.compare()
        if diff.least is None:
            raise GraphError(f"There is nothing to reduce. {comparison}")
        return Reduction(BugReport(diff.least, runtimes), comparison)


@contextmanager
def _runtimes(
    runtime: PathLike,
    against: PathLike | None,
    tolerance: Tolerance,
    timeout: float,
    progress: Callable[[int], None] | None,
) -> Iterator[RuntimePair]:
    if against is None:
        against = "onnxruntime:unoptimized" if find_spec("onnxruntime") else "reference"
    with (
        Runtime(runtime, timeout) as candidate,
        Runtime(against, max(timeout, TIMEOUT), lowers_ir=True) as baseline,
    ):
        yield RuntimePair(candidate, baseline, tolerance, progress)


def _runtime_diff(
    model: Comparable, runtimes: RuntimePair, feeds: FeedsLike, sizes: Mapping[str, int] | None
) -> RuntimeDiff:
    """A model with a faulty node is opened all the same: a runtime's failure on it is a result."""
    builder = opened(model, strict=False)
    return RuntimeDiff(
        builder._settled(), file_of(model), runtimes, feed_sets(builder, feeds), sizes
    )
