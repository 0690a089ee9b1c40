"""The judge of a change that is meant to cost some error: how much, on inputs like the samples."""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Array, Model
from graphwright._runtime.runner import Feeds, Results, Runner
from graphwright._verify.caches import Caches
from graphwright._verify.deviation import Deviation, deviation, worst
from graphwright._verify.feed_plan import Variation
from graphwright._verify.judge import Finding, Judge
from graphwright._verify.measures import Measures, agreement
from graphwright._verify.verdict import Comparison

Metric: TypeAlias = Callable[[Results, Results, Results], float]

METRIC = ""  # in place of an output's name
_NEXT = "\0next"  # among the source's results: those of the next step
_USUAL_SPREAD, _ITS_WEIGHT = 0.15, 2  # of log errors: what is assumed, as if from so many samples
_WIDEST_MARGIN = 2


@dataclass
class Aim:
    """`tolerances` are by output, or else there is one for the metric."""

    tolerances: Mapping[str, float]
    metric: Metric | None
    measures: Measures
    caches: Caches

    def expected(self, source: Runner, feeds: Feeds) -> Results:
        """What a `SampleJudge`'s reference has to answer."""
        results = source.run(feeds)
        if self.caches.inputs and self.metric is None:
            with suppress(GraphError):  # it takes no such step: its caches count as numbers
                later = source.run(self.caches.next_feeds(feeds, results))
                results[_NEXT] = {n: x for n, x in later.items() if n not in self.caches.inputs}
        return results

    def excess(self, errors: Mapping[str, float]) -> tuple[float, str]:
        """The largest as a multiple of its tolerance, and whose that is."""
        return max(
            (errors[name] / max(allowed, sys.float_info.min) if allowed < math.inf else 0, name)
            for name, allowed in self.tolerances.items()
        )


@dataclass(frozen=True)
class Outcome:
    comparison: Comparison
    failure: GraphError | None  # rounding may have reached a size
    errors: dict[str, float]  # on its samples
    samples: int
    agreements: dict[str, list[tuple[float, float]]]
    limits: dict[str, float]  # what may be promised of the errors on other inputs
    excess: float  # the largest of those, as a multiple of its tolerance
    typical: float  # the same of the mean errors, which are far steadier
    worst_feed: Feeds

    @property
    def margin(self) -> float:
        """How far the limits are above the means: more a trait of the model than of the trial."""
        return self.excess / self.typical if 0 < self.typical < math.inf else 1


class SampleJudge(Judge):
    """Keeps each sample's errors. One that `reports` also keeps the figures that decide nothing."""

    def __init__(
        self, model: Model, runners: tuple[Runner, Runner], aim: Aim, are_given: bool, reports: bool
    ) -> None:
        super().__init__(model, *runners, are_given=are_given)
        self._aim, self._reports = aim, reports
        self._samples: list[dict[str, Array]] = []  # for each set of feeds
        self._agreements: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def run(self, feeds: Feeds, expected: Results | None = None) -> dict[str, Deviation]:
        aim, expected, found = self._aim, self.reference.run(feeds), self._found(feeds)
        later = expected.pop(_NEXT, None)
        self.runs += 1
        if isinstance(found, GraphError) or (self._reports and self.doubts()):
            self._examine(Variation("", feeds), expected, found)
        if isinstance(found, GraphError):
            self._samples.append(dict.fromkeys([*aim.tolerances, *expected], np.array([math.inf])))
            return self.errors
        caches = aim.caches.inputs if later else {}
        errors = aim.measures.errors({n: x for n, x in expected.items() if n not in caches}, found)
        if later:
            errors |= dict.fromkeys(caches, self._of_next_step(feeds, found, later))
        for name, result in expected.items() if self._reports else ():
            self.errors[name] = worst([self.errors[name], deviation(result, found[name])])
            if name in aim.measures.scores and result.size and result.shape == found[name].shape:
                self._agreements[name].append(agreement(result, found[name]))
        if aim.metric:
            errors[METRIC] = np.array([_checked(aim.metric(expected, found, dict(feeds)))])
        self._samples.append(errors)
        return self.errors

    def weigh(self, variation: Variation, expected: Results, found: Results) -> Finding:
        return Finding()  # the samples' errors decide

    def _of_next_step(self, feeds: Feeds, found: Results, expected: Results) -> Array:
        later = self._found(self._aim.caches.next_feeds(feeds, found))
        if isinstance(later, GraphError):
            return np.array([math.inf])
        each = self._aim.measures.errors(expected, later).values()
        return max(each, key=lambda errors: errors.max(initial=0))

    def outcome(self, sets: Sequence[Feeds], fitted: Iterable[Feeds], is_hasty: bool) -> Outcome:
        """Runs the sets; if it is hasty, only until they cannot be within the tolerance."""
        aim, excesses = self._aim, list[float]()
        for feeds in sets:
            self.run(feeds)
            excesses.append(aim.excess(_measured(self._samples[-1:]))[0])
            may_end = is_hasty and not aim.metric and excesses[-1] > 1
            is_lost = may_end and sum(excess > 1 for excess in excesses) > len(sets) / 20
            if self.difference or (is_lost and aim.excess(_measured(self._samples))[0] > 1):
                break
        errors, known = _measured(self._samples), set(map(id, fitted))
        pairs = zip(sets, self._samples, strict=False)
        unseen = [sample for feeds, sample in pairs if id(feeds) not in known]
        every, others = _joined(self._samples), _joined(unseen or self._samples)
        means = {n: max(_mean(every[n]), _mean(others[n])) for n in aim.tolerances}
        limits = {n: _limit(every[n], others[n]) for n in aim.tolerances if n != METRIC}
        if aim.metric:  # two standard errors above its mean
            spread = every[METRIC].std() if means[METRIC] < math.inf else 0
            limits[METRIC] = float(means[METRIC] + 2 * spread / math.sqrt(max(self.runs - 1, 1)))
        self.errors = {n: replace(x, relative_l2=errors[n]) for n, x in self.errors.items()}
        return Outcome(
            replace(self.verdict(), variations=0),
            self.difference.failure if self.difference else None,
            errors,
            max(map(len, every.values())),
            self._agreements,
            limits,
            aim.excess(limits)[0],
            aim.excess(means)[0],
            sets[int(np.argmax(excesses))],
        )


def _joined(samples: Sequence[dict[str, Array]]) -> dict[str, Array]:
    return {name: np.concatenate([each[name] for each in samples]) for name in samples[0]}


def _measured(samples: Sequence[dict[str, Array]]) -> dict[str, float]:
    """The metric's mean, and the errors that nineteen samples in twenty are within."""
    return {name: (_mean if name == METRIC else _high)(x) for name, x in _joined(samples).items()}


def _mean(errors: Array) -> float:
    return float(errors.sum()) / max(len(errors), 1)


def _checked(error: Any) -> float:
    if np.ndim(error) or not isinstance(np.asarray(error).item(), Real):
        raise GraphError(f"A metric returns one number, not {error!r:.80}.")
    return math.inf if math.isnan(error) else float(error)


def _high(errors: Array) -> float:
    """Also no less than the mean: a label that changes is a whole error in few samples."""
    if not errors.size or np.isinf(errors).any():
        return float(errors.max(initial=0))
    return float(max(np.quantile(errors, 0.95, method="higher"), errors.clip(max=1).mean()))


def _limit(errors: Array, unseen: Array) -> float:
    """A prediction limit for 99 samples in 100, with the errors above the median as log-normal."""
    if not 0 < (high := _high(errors)) < math.inf:
        return high
    logs, others = (np.log(x.clip(high / 1000)) for x in (errors, unseen))
    count, centre = len(logs), np.median(logs)
    squares = 2 * np.square((logs - centre).clip(0)).sum() + _ITS_WEIGHT * _USUAL_SPREAD**2
    spread = math.sqrt(squares / (count - 1 + _ITS_WEIGHT))
    # The normal quantile, widened for a centre and a spread that are estimates.
    factor = 2.33 * math.sqrt(1 + 1 / count) * (1 + 2 / (count + 8))
    if others.size:  # what fitting hides: as far as their median is higher than by chance
        centre = max(centre, np.median(others) - spread / math.sqrt(others.size))
    limit = math.exp(centre + factor * spread)
    return min(max(limit, high), _WIDEST_MARGIN * high)
