"""The judge of two runners: whether their results differ, by more than rounding, and would have.

Two models, two runtimes, rows against a batch and a lower precision all come here. The candidate
answers the reference's feeds under the reference's names: a caller maps them in its runner.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._runtime.runner import Feeds, Results, Runner
from graphwright._verify.deviation import BOUNDLESS, Deviation, deviation, tensors_of, worst
from graphwright._verify.difference import Tolerance, difference, is_inexact, widened
from graphwright._verify.evidence import Evidence, is_always_empty
from graphwright._verify.feed_plan import FeedSets, Variation
from graphwright._verify.rounding import Rounding
from graphwright._verify.sources import Sources
from graphwright._verify.verdict import Comparison

_LOST_IN_NOISE = 1e-2  # relative L2: rounding that moves a result further could hide a fault
_AMPLIFIES = (
    "The model amplifies rounding, so its outputs were not held to the tolerance: a little noise "
    "moves them as far."
)
_GIVE_FEEDS = "these feeds were made up: give `sizes` (--dim) or `feeds` (--feed) that it takes."
_OVERFLOWS = "The second model alone gives NaN or infinity"
_REFUSES_SIZES = "The first model refuses some of the sizes that were tried."


@dataclass(frozen=True)
class Difference:
    value: str
    detail: str  # goes on from its name
    failure: GraphError | None = field(default=None, kw_only=True)  # in place of results

    def __str__(self) -> str:
        return f"{self.value!r} {self.detail}"


@dataclass
class Finding:
    difference: Difference | None = None
    # The relative L2 error of what is beyond the tolerance by amplified rounding alone.
    amplified: dict[str, float] = field(default_factory=dict)


class Judge:
    """Runs both on feeds until they differ, and keeps what the runs have shown.

    `model` is the reference's. Unless the feeds `are_given`, outputs have to vary with them.
    """

    def __init__(
        self,
        model: Model,
        reference: Runner,
        candidate: Runner,
        tolerance: Tolerance = Tolerance(),  # noqa: B008
        are_given: bool = False,
    ) -> None:
        self.model, self.reference, self.candidate = model, reference, candidate
        self.tolerance, self.are_given = tolerance, are_given
        self.rounding = Rounding(model)
        self.errors = {value.name: Deviation() for value in model.graph.outputs}
        self.evidence = {name: Evidence(tolerance) for name in self.errors}
        self.unjudged: dict[str, str] = {}  # outputs that cannot be compared, and why
        self.runs = 0
        self.tried: list[Feeds] = []  # the sets, then the variations, on which both have run
        self.difference: Difference | None = None
        self.shown_by: Feeds | None = None
        self.amplified: dict[str, tuple[float, Feeds]] = {}  # each value at its worst
        self.remarks: dict[str, None] = {}

    def run(self, feeds: Feeds, expected: Results | None = None) -> dict[str, Deviation]:
        """A set of feeds, which the reference has to take. Gives the errors on it."""
        expected = self.reference.run(feeds) if expected is None else expected
        found = self._found(feeds)
        errors = self._measure(expected, found)
        if self.difference is None:
            self.runs += 1
            finding = self._examine(Variation("", feeds), expected, found)
            for name, error in finding.amplified.items():
                if error >= self.amplified.get(name, (0, feeds))[0]:
                    self.amplified[name] = error, feeds
        return errors

    def run_sets(self, sets: FeedSets) -> None:
        """All of them, for the figures, also after a difference."""
        for number, feeds in enumerate(sets.sets):
            if self.difference is not None and self.difference.failure is not None:
                return
            try:
                expected = self.reference.run(feeds)
            except GraphError as refusal:
                if not number or sets.are_given:
                    self.refused(feeds, refusal)
                    return
                self.remarks[_REFUSES_SIZES] = None
                others = ((other, self.expected(other)) for other in sets.stand_ins())
                if taken := next((pair for pair in others if pair[1] is not None), None):
                    self.run(*taken)
            else:
                self.run(feeds, expected)

    def refused(self, feeds: Feeds, refusal: GraphError) -> None:
        """The reference does not take a set, so that there is nothing to compare with."""
        hint = refusal.hint or _GIVE_FEEDS * (not self.are_given)
        raise GraphError(refusal.message, hint=hint) from None

    def run_variations(self, variations: Iterable[Variation]) -> None:
        """Those that the reference refuses are passed over."""
        for variation in variations if self.difference is None else ():
            if (expected := self.expected(variation.feeds)) is None:
                continue
            found = self._found(variation.feeds)
            if isinstance(found, dict) and self._overflows(variation, expected, found):
                continue
            if self._examine(variation, expected, found).difference is not None:
                self._measure(expected, found)
                self.remarks[f"That is with {variation.label}."] = None
                return

    def expected(self, feeds: Feeds) -> Results | None:
        """None if the reference refuses the feeds."""
        try:
            return self.reference.run(feeds)
        except GraphError:
            return None

    def _found(self, feeds: Feeds) -> Results | GraphError:
        try:
            return self.candidate.run(feeds)
        except GraphError as error:
            return error.with_traceback(None)

    def _measure(self, expected: Results, found: Results | GraphError) -> dict[str, Deviation]:
        errors = {
            name: BOUNDLESS if isinstance(found, GraphError) else deviation(result, found[name])
            for name, result in expected.items()
        }
        self.errors = {name: worst([self.errors[name], error]) for name, error in errors.items()}
        return errors

    def _overflows(self, variation: Variation, expected: Results, found: Results) -> bool:
        """Whether one alone leaves the finite numbers, on feeds that invite it."""
        if variation.is_extreme and _is_finite_alone(found, expected):
            return True
        if variation.may_overflow and _is_finite_alone(expected, found):
            if not any(remark.startswith(_OVERFLOWS) for remark in self.remarks):
                self.remarks[f"{_OVERFLOWS} with {variation.label}."] = None
            return True
        return False

    def _examine(
        self, variation: Variation, expected: Results, found: Results | GraphError
    ) -> Finding:
        self.tried.append(feeds := variation.feeds)
        for name, result in expected.items():
            self.evidence[name].note(result)
        if isinstance(found, GraphError):
            detail = f"is not computed: {found.message}"
            finding = Finding(Difference(next(iter(expected)), detail, failure=found))
        else:
            finding = self.weigh(variation, expected, found)
        if finding.difference is not None:
            self.difference, self.shown_by = finding.difference, feeds
        return finding

    def weigh(self, variation: Variation, expected: Results, found: Results) -> Finding:
        """Outputs beyond the tolerance pass if noise moves them as far, and their steps agree.

        On extreme feeds, and for results that are small throughout, the noise is enough.
        """
        judged = {name: result for name, result in expected.items() if name not in self.unjudged}
        if not (apart := beyond(self.tolerance, judged, found)):
            return Finding()
        plainly = [n for n in apart if difference(expected[n], found[n], self.tolerance)]
        plainly *= not variation.is_extreme
        # Steps first: a fault shows in one run there, and only after every draw of noise here.
        finding = self.by_steps(variation.feeds, list(apart)) if plainly else None
        if finding and finding.difference:
            return finding
        wrong = plainly * (not self.tolerance.excuses_rounding)
        if wrong := wrong or self.rounding.faults(variation.feeds, expected, found, apart):
            finding = finding if plainly else self.by_steps(variation.feeds, wrong)
            detail = difference(expected[wrong[0]], found[wrong[0]], apart[wrong[0]])
            return Finding((finding and finding.difference) or Difference(wrong[0], str(detail)))
        errors = {name: deviation(expected[name], found[name]).relative_l2 for name in plainly}
        return finding or Finding(amplified=errors)

    def by_steps(self, feeds: Feeds, outputs: list[str]) -> Finding | None:
        """What the steps before these outputs show, each on the reference's own operands.

        None where the two cannot be taken apart, and their outputs are all there is to go by.
        """
        return None

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.model)

    def should_vary(self, name: str) -> bool:
        return not self.are_given and self.model.graph.values[name] in self.sources.fed

    def flaw(self, name: str) -> str | None:
        """Why a difference would not have shown in this output."""
        if name in self.unjudged:
            return f"{name!r} {self.unjudged[name]}"
        if is_always_empty(self.model.graph.values[name]):
            return None
        flaw = self.evidence[name].flaw(self.should_vary(name))
        return flaw and f"{name!r} {flaw} on all the feeds"

    def lost_in_noise(self, names: Collection[str] | None = None) -> Iterator[str]:
        for name, (error, _) in self.amplified.items():
            if error > _LOST_IN_NOISE and (names is None or name in names):
                yield f"rounding alone moves {name!r} so far that it could hide a fault"

    def doubts(self, names: Collection[str] | None = None) -> list[str]:
        """Where a difference would not have been seen, in these outputs or in any."""
        return [*filter(None, map(self.flaw, names or self.errors)), *self.lost_in_noise(names)]

    def verdict(self, doubts: Iterable[str] | None = None) -> Comparison:
        """`doubts` take the place of its own."""
        found = self.difference
        untold = () if found else tuple(dict.fromkeys(self.doubts() if doubts is None else doubts))
        is_amplified = bool(self.amplified) and not (found or untold)
        return Comparison(
            matches=not (found or untold),
            runs=self.runs,
            value=found.value if found else None,
            detail=found.detail if found else "",
            remark=" ".join([*[_AMPLIFIES] * is_amplified, *self.remarks]),
            untold=untold,
            variations=len(self.tried) - self.runs,
            errors=self.errors,
            feeds=self.shown_by,
        )


def beyond(tolerance: Tolerance, expected: Results, found: Results) -> dict[str, Tolerance]:
    """The expected results that are beyond the tolerance, each with that as it suits them."""
    suited = {name: tolerance.suited_to(result) for name, result in expected.items()}
    return {
        name: own for name, own in suited.items() if difference(expected[name], found[name], own)
    }


def _is_finite_alone(results: Results, others: Results) -> bool:
    return any(
        (np.isfinite(widened(a)) & ~np.isfinite(widened(b))).any()
        for name in results
        for a, b in zip(tensors_of(results[name]), tensors_of(others[name]), strict=False)
        if is_inexact(a) and (a.dtype, a.shape) == (b.dtype, b.shape)
    )
