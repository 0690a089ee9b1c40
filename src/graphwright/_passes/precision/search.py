"""Finds the fewest nodes to leave at higher precision, by running trials.

Errors from different nodes are close to independent, so their squares add up. That guides the
search; what it returns has always been measured whole, on every feed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import accumulate

from graphwright._analysis.weights import weight_bytes
from graphwright._ir import Node
from graphwright._passes.precision.report import PrecisionError
from graphwright._passes.precision.scheme import Feeds, Outcome, Scheme
from graphwright._rewrite import Progress

# Trials are counted, not timed, so that the result does not depend on the machine's load.
_WORK = 20 << 30  # bytes of weights that all trials together load
_WORK_PER_NODE = 1 << 17
_FEWEST_TRIALS, _MOST_TRIALS = 20, 400
_RANKING_SHARE = 0.65  # of the trials
_LEAST_SHARE = 0.1  # of the nodes or of their weights: converting less of both is no result
_HUGE = 1e6  # stands for an infinite error, in sums


class Search:
    def __init__(self, scheme: Scheme, estimates: Mapping[Node, float], progress: Progress) -> None:
        self._scheme, self._job = scheme, scheme.job
        self._estimates, self._progress = estimates, progress
        self._nodes = list(estimates)
        self._outcomes: dict[frozenset[Node], Outcome] = {}  # by the nodes that are kept
        model = self._job.model
        work = weight_bytes(model) + _WORK_PER_NODE * sum(len(g.nodes) for g in model.graphs())
        self._budget = min(max(_WORK // work, _FEWEST_TRIALS), _MOST_TRIALS)
        self.trials = 0

    def run(self) -> tuple[list[Node], Outcome]:
        """The nodes to keep, worst first, and the errors with the others converted."""
        kept: list[Node] = []
        if not self._passes(kept):
            blame = self._blame(self._outcomes[frozenset()])
            kept = self._give_back(self._shortest_prefix(blame))
        return kept, self._outcomes[frozenset(kept)]

    def _trial(self, change: Callable[[], None], feeds: Sequence[Feeds]) -> Outcome:
        outcome = self._job.trial(change, feeds, self._scheme.optimizes)
        self.trials += 1
        self._progress(self.trials, max(self._budget, self.trials + 1))
        return outcome

    def _passes(self, kept: Collection[Node]) -> bool:
        key = frozenset(kept)
        if key not in self._outcomes:
            converted = [node for node in self._nodes if node not in key]
            self._outcomes[key] = self._trial(
                partial(self._scheme.simulate, converted), self._job.feeds
            )
        return self._outcomes[key].error <= self._job.tolerance

    def _blame(self, whole: Outcome) -> dict[Node, float]:
        """Each node's squared error, worst first: the worst group is halved, again and again."""

        def measured(group: Sequence[Node]) -> float:
            alone = self._trial(partial(self._scheme.isolate, group), [whole.worst_feed])
            return min(alone.error, _HUGE) ** 2

        groups = {tuple(self._nodes): min(whole.error, _HUGE) ** 2}
        while self.trials < _RANKING_SHARE * self._budget:
            unresolved = [group for group in groups if len(group) > 1]
            if sum(groups[group] for group in unresolved) <= self._job.tolerance**2 / 2:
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
        ranked, most = list(blame), _most_kept(list(blame))
        remaining = list(accumulate(reversed(list(blame.values()))))
        guess = sum(error > self._job.tolerance**2 for error in remaining)
        failing, passing = 0, min(max(guess, 1), most)
        step = max(passing // 4, 1)
        while not self._passes(ranked[:passing]):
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

    def _give_back(self, kept: list[Node]) -> list[Node]:
        """Converts those that are not needed after all, many at a time and then fewer."""
        size = len(kept)
        while size := size // 2:
            for end in range(len(kept), 0, -size):
                if self.trials >= self._budget:
                    return kept
                fewer = kept[: max(end - size, 0)] + kept[end:]
                if self._passes(fewer):
                    kept = fewer
        return kept

    def _refusal(self) -> PrecisionError:
        kept, best = min(self._outcomes.items(), key=lambda item: item[1].error)
        errors = best.comparison.errors
        name = max(errors, key=lambda name: errors[name].relative_l2)
        total = len(self._nodes)
        message = f"The tolerance {self._job.tolerance:g} cannot be met, so nothing was changed. "
        hint = ""
        if math.isfinite(best.error):
            message += (
                f"The lowest error reached is {best.error:.3g}, at the output {name!r}, with "
                f"{total - len(kept):,} of {total:,} nodes converted."
            )
            if kept:
                message += f" With all of them it is {self._outcomes[frozenset()].error:.3g}."
            hint = "allow a larger tolerance."
        elif best.failure:
            message += f"No conversion ran: {best.failure.message}"
        else:
            message += f"The error at {name!r} is infinite: another shape, a NaN or an infinity."
        if self._job.is_made_up:
            hint = "the feeds were made up; real ones may do better."
        error = PrecisionError(message, hint=hint)
        error.best = best.error
        return error


def _most_kept(ranked: Sequence[Node]) -> int:
    """How many of the first may be kept before next to nothing is converted."""
    sizes = [sum(v.tensor.nbytes for v in node.inputs if v and v.tensor) for node in ranked]
    least = _LEAST_SHARE * sum(sizes)
    by_size = sum(size >= least > 0 for size in accumulate(reversed(sizes))) - 1
    return max(len(ranked) - math.ceil(_LEAST_SHARE * len(ranked)), by_size)
