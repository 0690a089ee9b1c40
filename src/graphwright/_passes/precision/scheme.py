"""What a conversion works on, and what it asks of each element type."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from graphwright._ir import Array, Model, Node, Value
from graphwright._ir.dtypes import FLOATS
from graphwright._runtime.runner import Feeds as Feeds, Results, Runner
from graphwright._runtime.trials import TrialRunner
from graphwright._verify import Tolerance
from graphwright._verify.draws import share_draws
from graphwright._verify.judge import Judge


@dataclass
class Job:
    """The model is the user's own: the whole conversion is one transaction."""

    model: Model
    feeds: list[Feeds]
    is_made_up: bool
    tolerance: float
    keep_io: bool = True
    weights_only: bool = False
    keep: set[Node] = field(default_factory=set)  # the nodes that the user has named
    is_tolerance_given: bool = True  # by the user, and not the scheme's default

    @contextmanager
    def scratch(self) -> Iterator[None]:
        """Whatever the block changes in the model is undone at its end."""
        with self.model.journal.transaction() as journal:
            yield
            journal.undo()

    def observe(self, values: Sequence[Value]) -> Iterator[dict[Value, Array]]:
        """For each feed, these values of the main graph as it is now."""
        names = {value: value.name for value in values}
        runs = self.run(self.feeds, values)
        return ({value: results[name] for value, name in names.items()} for results in runs)

    def load(self, values: Sequence[Value] | None = None, optimize: bool = False) -> Runner:
        """The model as it is now. Its random nodes draw alike in every trial."""
        with self.scratch():
            share_draws(self.model, self.model)
            return _Retyping(self.model, values, optimize=optimize, frugal=True)

    def judge(self, source: Runner, candidate: Runner) -> Judge:
        tolerance = Tolerance(relative_l2=self.tolerance)
        return Judge(self.model, source, candidate, tolerance, not self.is_made_up)

    def run(
        self, feeds: Sequence[Feeds], values: Sequence[Value] | None = None, optimize: bool = False
    ) -> Iterator[Results]:
        """Loads it at once, and runs it on each feed as the results are asked for."""
        return map(self.load(values, optimize).run, feeds)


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

    def conclude(self, nodes: Sequence[Node]) -> None:  # noqa: B027
        """After the last `apply`, which stays."""

    def count(self, nodes: Sequence[Node]) -> int:
        """How many nodes the last `apply` has converted, for the report."""
        return len(nodes)
