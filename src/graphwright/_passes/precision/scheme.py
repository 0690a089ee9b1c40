"""What a conversion works on, and what it asks of each element type."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, ClassVar

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Model, Node, Value
from graphwright._ir.dtypes import FLOATS
from graphwright._passes.lowering import convert_model
from graphwright._runtime.runner import Feeds as Feeds, Recorded, Results, Runner
from graphwright._runtime.trials import TrialRunner
from graphwright._verify import Comparison, Tolerance
from graphwright._verify.deviation import worst
from graphwright._verify.draws import share_draws
from graphwright._verify.judge import Judge


@dataclass(frozen=True)
class Outcome:
    """Of a trial."""

    comparison: Comparison  # with the source
    worst_feed: Feeds
    failure: GraphError | None  # rounding may have reached a size

    @property
    def error(self) -> float:
        return worst(self.comparison.errors.values()).relative_l2


@dataclass
class Job:
    """The model is the user's own: the whole conversion is one transaction."""

    model: Model
    feeds: list[Feeds]
    is_made_up: bool
    tolerance: float
    is_tolerance_given: bool  # by the user, and not the scheme's default
    keep_io: bool
    weights_only: bool
    keep: set[Node]  # the nodes that the user has named
    expected: list[Results] = field(default_factory=list)  # from the source, on each feed

    def load(self, values: Sequence[Value] | None = None, optimize: bool = False) -> Runner:
        """The model as it is now. Its random nodes draw alike in every trial."""
        with self.model.journal.scratch():
            share_draws(self.model, self.model)
            return _Retyping(self.model, values, optimize=optimize, frugal=True)

    def trial(self, change: Callable[[], None], feeds: Sequence[Feeds], optimize: bool) -> Outcome:
        """Judges the model as a change would leave it, on some of the feeds."""
        with self.model.journal.scratch():
            change()
            try:
                candidate = self.load(optimize=optimize)
            except GraphError as error:
                candidate = Recorded(feeds, repeat(error))
        source = Recorded(self.feeds, self.expected)
        tolerance = Tolerance(relative_l2=self.tolerance)
        judge, errors = Judge(self.model, source, candidate, tolerance, not self.is_made_up), []
        for feed in feeds:
            errors.append(worst(judge.run(feed).values()).relative_l2)
            if failure := judge.difference.failure if judge.difference else None:
                break
        return Outcome(judge.verdict(), feeds[errors.index(max(errors))], failure)


class _Retyping(TrialRunner):
    """Maps the source's feeds to inputs that have been converted too."""

    def __init__(self, model: Model, values: Sequence[Value] | None, **options: Any) -> None:
        super().__init__(model, values, **options)
        self._floats = {v.name: v.dtype.numpy for v in model.graph.inputs if v.dtype in FLOATS}

    def run(self, feeds: Feeds) -> Results:
        with np.errstate(over="ignore"):
            floats = {
                n: feeds[n].astype(t, copy=False) for n, t in self._floats.items() if n in feeds
            }
        return super().run({**feeds, **floats})


class Scheme(ABC):
    """One way to lower precision. The search chooses the nodes, and the scheme converts them."""

    tolerance: ClassVar[float]  # the default
    optimizes: ClassVar[bool] = True  # whether trials run with the runtime's own rewrites
    inlines: ClassVar[bool] = True  # whether local functions are inlined first
    has_weights_only: ClassVar[bool] = False  # whether it heeds `Job.weights_only`

    def __init__(self, job: Job) -> None:
        self.job = job
        self.kept: dict[Node, str] = {}  # at higher precision, with the reason for the report
        self.remarks: list[str] = []

    def prepare(self) -> None:  # noqa: B027
        """Lasting changes that come before all else."""

    def require_opset(self, least: int, demand: str) -> None:
        """Raises an older one. `demand` says who needs it, if that fails."""
        model = self.job.model
        if any(graph.opsets.get("", least) < least for graph in model.graphs()):
            try:
                convert_model(model, max(least, model.opsets.get("", least)))
            except GraphError as error:
                message = f"{demand} opset {least}. {error.message}"
                raise GraphError(message, hint=error.hint) from None

    @abstractmethod
    def candidates(self) -> list[Node]:
        """The nodes that it could convert, of any graph, in running order."""

    @abstractmethod
    def study(self, nodes: Sequence[Node]) -> dict[Node, float]:
        """Gathers what it needs from runs of the source, and estimates each node's error.

        Only the ratios of the estimates matter. A node that has none is not converted.
        """

    @abstractmethod
    def apply(self, nodes: Sequence[Node]) -> None:
        """Converts just these, in place. Each trial is undone, so nodes stay valid keys."""

    def simulate(self, nodes: Sequence[Node]) -> None:
        """What a trial runs in place of the result of `apply`."""
        self.apply(nodes)

    def isolate(self, nodes: Sequence[Node]) -> None:
        """As `simulate`, to measure the error of these nodes alone."""
        self.simulate(nodes)

    def conclude(self, nodes: Sequence[Node]) -> int:
        """After the last `apply`, which stays. Gives how many nodes that has converted."""
        return len(nodes)
