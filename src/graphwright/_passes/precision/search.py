"""Finds the fewest nodes to leave at higher precision, by running trials.

Errors from different nodes are close to independent, so their squares add up. That guides the
search; what it returns has always been measured whole, and timed. It does not try to
convert single nodes again after all: among so many trials, some would pass by luck.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import accumulate

from graphwright._analysis.weights import weight_bytes
from graphwright._ir import Node
from graphwright._passes.precision.job import Feeds
from graphwright._passes.precision.report import PrecisionError
from graphwright._passes.precision.scheme import Choice, Form, Scheme
from graphwright._rewrite import Progress
from graphwright._verify.samples import METRIC, Outcome

# Trials are counted, not timed, so that the result does not depend on the machine's load.
_WORK = 20 << 30  # bytes of weights that all trials together load
_WORK_PER_NODE = 1 << 17
_FEWEST_TRIALS, _MOST_TRIALS = 20, 400
_RANKING_SHARE = 0.65  # of the trials
_LEAST_SHARE = 0.1  # of the nodes or of their weights: converting less of both is no result
_ROOM = 0.7  # of the tolerance: a form to fall back on should leave half of its square
_LIKELY = 0.7  # the margin for 99 samples in 100, to this power, is that for 95
_BLAMING_FEEDS, _TELLING_SAMPLES = 3, 8  # the spread of fewer samples is mostly chance
_HUGE = 1e6  # stands for an infinite error, in sums

_Key = frozenset[tuple[Node, Form]]


class Search:
    def __init__(self, scheme: Scheme, estimates: Mapping[Node, float], progress: Progress) -> None:
        self._scheme, self._job = scheme, scheme.job
        self._estimates, self._progress = estimates, progress
        self._outcomes: dict[_Key, Outcome] = {}
        self._times: dict[_Key, list[float]] = {}
        model = self._job.model
        work = weight_bytes(model) + _WORK_PER_NODE * sum(len(g.nodes) for g in model.graphs())
        self._allowance = min(max(_WORK // work, _FEWEST_TRIALS), _MOST_TRIALS)
        self._budget, self.trials, self.margin = self._allowance, 0, 1.0
        self.fallback: Form | None = None  # what the kept nodes get; None leaves them as they are

    def run(self) -> tuple[list[Node], Outcome]:
        """The nodes to keep, worst first, and the outcome for the report."""
        scheme, job = self._scheme, self._job
        self._drop_slow_arithmetic()
        while True:
            kept, wagers = self._fewest(), scheme.wagers()
            if wagers and self._slowness(kept) > 1:
                scheme.idle.update(wagers[0])
                continue
            outcome = self._outcome(kept)
            if job.held_out:
                outcome = self._trial(self.choice(kept), job.held_out, reports=True)
            likely = outcome.typical * self.margin**_LIKELY
            if not job.held_out or max(job.aim.excess(outcome.errors)[0], likely) <= 1:
                return kept, outcome
            job.feeds, job.held_out = job.feeds + job.held_out, []
            self._outcomes.clear()

    def choice(self, kept: Collection[Node] = ()) -> Choice:
        form, kept = self._scheme.form, set(kept)
        rungs = {n: self.fallback if n in kept else self._scheme.ladder[0] for n in self._estimates}
        return {node: form(node, rung) for node, rung in rungs.items() if rung}

    def latencies(self, choice: Choice) -> list[float]:
        """The source's and the result's, if both run."""
        if (key := frozenset(choice.items())) not in self._times:
            self._times[key] = self._job.latencies(partial(self._scheme.build, choice))
        return self._times[key]

    def _slowness(self, kept: Collection[Node] = ()) -> float:
        before, after = self.latencies(self.choice(kept)) or (1, 0)
        return after / before

    def _drop_slow_arithmetic(self) -> None:
        """Before the search, which would be in vain for it."""
        idle, wagers = self._scheme.idle, self._scheme.wagers()
        for nodes in wagers[1:]:
            whole = self._slowness()
            idle.update(nodes)
            if whole <= self._slowness():
                idle.difference_update(nodes)
        if wagers and self._slowness() > 1:
            idle.update(wagers[0])

    def _fewest(self) -> list[Node]:
        self._budget = self.trials + self._allowance
        whole = self._outcome([])
        self.margin = whole.margin
        if whole.excess <= 1:
            return []
        passing = None
        for rung in self._scheme.ladder[1:]:
            self.fallback = rung
            if (found := self._outcome(self._estimates)).excess <= 1:
                is_all_fitted = len(self._job.fitting) == len(self._job.feeds)
                most = whole.margin * (self._scheme.overfit if is_all_fitted else 1)
                is_telling = found.samples >= _TELLING_SAMPLES
                passing, margin = rung, found.margin if is_telling else min(found.margin, most)
                self.margin = max(self.margin, margin)
            if found.excess <= _ROOM:
                break
        self.fallback = passing
        wanted, others = self.choice(), self.choice(self._estimates)
        nodes = [node for node in wanted if wanted[node] is not others.get(node)]
        return self._shortest_prefix(self._blame(nodes, whole))

    def _trial(self, choice: Choice, feeds: Sequence[Feeds], **options: bool) -> Outcome:
        scheme = self._scheme
        outcome = self._job.trial(
            partial(scheme.simulate, choice), feeds, scheme.optimizes, **options
        )
        self.trials += 1
        self._progress(self.trials, max(self._budget, self.trials + 1))
        return outcome

    def _outcome(self, kept: Collection[Node]) -> Outcome:
        """Later trials begin with the feed that was worst, so that most failures take one run."""
        choice, job = self.choice(kept), self._job
        if (key := frozenset(choice.items())) not in self._outcomes:
            found = self._trial(choice, job.feeds, is_hasty=bool(kept), reports=not job.held_out)
            job.feeds = sorted(job.feeds, key=lambda feeds: feeds is not found.worst_feed)
            self._outcomes[key] = found
        return self._outcomes[key]

    def _passes(self, kept: Collection[Node], is_last_resort: bool = False) -> bool:
        """Among many trials some look narrow by luck, so each is also held to the first margin."""
        found = self._outcome(kept)
        return found.excess <= 1 and (is_last_resort or found.typical * self.margin <= 1)

    def _blame(self, nodes: Sequence[Node], whole: Outcome) -> dict[Node, float]:
        """Each node's squared excess, worst first: the worst group is halved, again and again."""
        wanted, feeds = self.choice(), self._job.feeds[:_BLAMING_FEEDS]

        def measured(group: Sequence[Node]) -> float:
            alone = self._trial({node: wanted[node] for node in group}, feeds)
            return min(max(self.margin * alone.typical, 1 / _HUGE), _HUGE) ** 2

        groups = {tuple(nodes): min(self.margin * whole.typical, _HUGE) ** 2}
        while self.trials < self._budget - (1 - _RANKING_SHARE) * self._allowance:
            unresolved = [group for group in groups if len(group) > 1]
            if sum(groups[group] for group in unresolved) <= 1 / 2:
                break
            group = max(unresolved, key=groups.__getitem__)
            total, middle = groups.pop(group), len(group) // 2
            first, second = group[:middle], group[middle:]
            part = groups[first] = measured(first)
            # A difference tells the rest only where it is most of the whole.
            is_told = part < total / 4 and len(second) > 1
            groups[second] = total - part if is_told else measured(second)
        blame: dict[Node, float] = {}
        for group, error in groups.items():
            weights = [min(max(self._estimates[node], 1 / _HUGE**2), _HUGE) ** 2 for node in group]
            total = sum(weights)
            blame.update({n: error * w / total for n, w in zip(group, weights, strict=True)})
        return dict(sorted(blame.items(), key=lambda item: -item[1]))

    def _shortest_prefix(self, blame: Mapping[Node, float]) -> list[Node]:
        """Of the nodes, worst first: outwards from where their errors say, and then by halving."""
        ranked = list(blame)
        most = len(ranked) if self.fallback else _most_kept(ranked)
        guess = sum(error > 1 for error in accumulate(reversed(list(blame.values()))))
        failing, passing = 0, min(max(guess, 1), most)
        step = max(passing // 4, 1)
        while not self._passes(ranked[:passing], is_last_resort=passing == most):
            if passing == most:
                raise self._refusal()
            failing, passing, step = passing, min(passing + step, most), step * 3
        while passing - failing > (1 if self.trials < self._budget else max(passing // 8, 1)):
            middle, step = max(passing - step, (failing + passing) // 2), step * 3
            if self._passes(ranked[:middle]):
                passing = middle
            else:
                failing = middle
        return ranked[:passing]

    def _refusal(self) -> PrecisionError:
        aim, choice = self._job.aim, dict(min(self._outcomes.items(), key=lambda x: x[1].excess)[0])
        best = self._trial(choice, self._job.feeds)  # in full, which it may not have been
        _, name = aim.excess(best.limits)
        place = "the metric" if name == METRIC else f"the output {name!r}"
        message = f"The tolerance {aim.tolerances[name]:g} cannot be met, so nothing was changed. "
        hint = ""
        if best.failure:
            message += f"No conversion ran: {best.failure.message}"
        elif math.isfinite(best.limits[name]):
            message += (
                f"The lowest error reached is {best.errors[name]:.3g} at {place}, or "
                f"{best.limits[name]:.3g} with the margin for other inputs, with {len(choice):,} "
                f"of {len(self._estimates):,} nodes converted."
            )
            hint = "allow a larger tolerance, or give more feeds, which narrows the margin."
        else:
            message += f"The error at {place} is infinite: another shape, a NaN or an infinity."
        if self._job.is_made_up:
            hint = "the feeds were made up; real ones may do better."
        error = PrecisionError(message, hint=hint)
        error.best = 1.001 * best.limits[name]
        return error


def _most_kept(ranked: Sequence[Node]) -> int:
    """How many of the first may be kept before next to nothing is converted."""
    sizes = [sum(v.tensor.nbytes for v in node.inputs if v and v.tensor) for node in ranked]
    least = _LEAST_SHARE * sum(sizes)
    by_size = sum(size >= least > 0 for size in accumulate(reversed(sizes))) - 1
    return max(len(ranked) - math.ceil(_LEAST_SHARE * len(ranked)), by_size)
