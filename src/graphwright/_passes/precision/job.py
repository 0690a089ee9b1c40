"""What a conversion works on: the model, its feeds, and runs of it beside the source."""

from __future__ import annotations

import gc
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Model, Node, Value
from graphwright._ir.dtypes import FLOATS
from graphwright._runtime import needed_inputs
from graphwright._runtime.feed_sizes import SMALL_SIZES
from graphwright._runtime.runner import Feeds as Feeds, Recorded, Results
from graphwright._runtime.trials import TrialRunner, latencies
from graphwright._verify.caches import Caches
from graphwright._verify.deviation import tensors_of
from graphwright._verify.draws import share_draws
from graphwright._verify.feed_plan import FeedSets
from graphwright._verify.samples import Aim, Outcome, SampleJudge
from graphwright._verify.styles import whole_tables

LENGTH = 32  # of a made-up sequence: a few tokens would show little of a model's range
_FEWEST_TO_SHARE = 4  # sets of feeds


@dataclass
class Job:
    """The model is the user's own: the whole conversion is one transaction."""

    model: Model
    source: Model  # a copy of it as it was
    aim: Aim
    is_tolerance_given: bool  # by the user, and not the scheme's default
    keep_io: bool
    weights_only: bool
    is_static: bool
    keep: set[Node]  # the nodes that the user has named
    is_made_up: bool
    is_real: bool = False  # whether the feeds can be trusted for a fixed range
    expected: Recorded = field(default_factory=lambda: Recorded((), ()))  # from the source
    feeds: list[Feeds] = field(default_factory=list)  # the sets that choices are made on
    fitting: list[Feeds] = field(default_factory=list)  # those of them that scales are fitted to
    held_out: list[Feeds] = field(default_factory=list)  # the others

    def share_out(self, sets: Sequence[Feeds]) -> None:
        """A half to fit to, a quarter to show what fitting hides, and a quarter for the report."""
        part = len(sets) // _FEWEST_TO_SHARE
        order = np.random.default_rng(0).permutation(len(sets)) if part else range(len(sets))
        shuffled = [sets[index] for index in order]
        self.held_out, self.feeds = shuffled[:part], shuffled[part:]
        self.fitting = self.feeds[part:]

    def load(
        self, values: Sequence[Value] | None = None, model: Model | None = None, **options: bool
    ) -> TrialRunner:
        """The model as it is now. Its random nodes draw alike in every trial."""
        gc.collect(0)  # the last trial's copy: the collector is paused, as it would walk all else
        with (model := model or self.model).journal.scratch():
            share_draws(model, model)
            return _Retyping(model, values, **{"frugal": True} | options)

    def trial(
        self,
        change: Callable[[], None],
        feeds: Sequence[Feeds],
        optimize: bool,
        *,
        is_hasty: bool = False,
        reports: bool = False,
    ) -> Outcome:
        """Judges the model as a change would leave it. A hasty one ends once it has failed."""
        candidate: TrialRunner | Recorded
        with self.model.journal.scratch():
            change()
            try:
                candidate = self.load(optimize=optimize)
            except GraphError as error:
                candidate = Recorded(feeds, repeat(error))
        runners = self.expected, candidate
        judge = SampleJudge(self.model, runners, self.aim, not self.is_made_up, reports)
        return judge.outcome(feeds, self.fitting, is_hasty)

    def latencies(self, change: Callable[[], None]) -> list[float]:
        """Of the source, and of the model as a change would leave it; none if either fails."""
        some = sorted(self.feeds, key=_size)
        load = partial(self.load, None, optimize=True, frugal=False)
        with self.model.journal.scratch():
            change()
            with suppress(GraphError):  # a trial says why
                return latencies([load(self.source), load(self.model)], some[len(some) // 2])
        return []


def made_up_feeds(model: Model, sizes: Mapping[str, int] | None = None) -> list[Feeds]:
    """A small set, which the model is most likely to take, and a longer one."""
    sets = FeedSets(model.graph, None, sizes, needed_inputs(model))
    longer = {name: max(size, LENGTH) for name, size in sets.free if size > SMALL_SIZES[0]}
    least = dict.fromkeys(Caches(model.graph).lengths, 0)  # a random cache makes a decoder chaotic
    return [sets.make(0, least, whole_tables), sets.make(1, longer | least, whole_tables)]


def _size(feeds: Feeds) -> int:
    return sum(tensor.size for feed in feeds.values() for tensor in tensors_of(feed))


class _Retyping(TrialRunner):
    """Maps the source's feeds to inputs that have been converted too."""

    def __init__(self, model: Model, values: Sequence[Value] | None, **options: Any) -> None:
        super().__init__(model, values, **options)
        self._floats = {v.name: v.dtype.numpy for v in model.graph.inputs if v.dtype in FLOATS}

    @np.errstate(over="ignore")
    def taken(self, feeds: Feeds) -> Results:
        return {
            name: feed.astype(self._floats[name], copy=False) if name in self._floats else feed
            for name, feed in super().taken(feeds).items()
        }
