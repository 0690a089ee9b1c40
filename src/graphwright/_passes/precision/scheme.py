"""What a conversion works on, and what it asks of each element type."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, TypeAlias

import numpy as np

from graphwright._ir import Array, Model, Node, Value
from graphwright._ir.dtypes import FLOATS
from graphwright._runtime import Session
from graphwright._runtime.needed import needed_part
from graphwright._verify.draws import is_random, share_draws

Feeds: TypeAlias = Mapping[str, Any]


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

    def run(
        self, feeds: Sequence[Feeds], values: Sequence[Value] | None = None, optimize: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Loads the model as it is now, and runs it on each feed as the results are asked for."""
        model, load = self.model, partial(Session, optimize=optimize, frugal=True)
        floats = {v.name: v.dtype.numpy for v in model.graph.inputs if v.dtype in FLOATS}
        if not any(map(is_random, model.graph.nodes)):
            session = load(model, values)
            return (session.run(_retyped(given, floats)) for given in feeds)
        with self.scratch():
            share_draws(model, model)
            seeded = needed_part(model, values or model.graph.outputs)
        # A session's generators move on, so a feed's draws would depend on the feeds before it.
        return (load(seeded).run(_retyped(given, floats)) for given in feeds)


def _retyped(feeds: Feeds, dtypes: Mapping[str, np.dtype[Any]]) -> Feeds:
    """For inputs that have been converted too."""
    with np.errstate(over="ignore"):
        return {
            name: feed.astype(dtypes[name], copy=False) if name in dtypes else feed
            for name, feed in feeds.items()
        }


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
