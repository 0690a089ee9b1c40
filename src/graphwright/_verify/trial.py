"""Runs two models on feeds until they differ, and keeps what the runs have shown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._verify.constants import Altered, altered_constants
from graphwright._verify.deviation import BOUNDLESS, Deviation, deviation, tensors_of, worst
from graphwright._verify.difference import Tolerance, difference, is_inexact, widened
from graphwright._verify.evidence import Evidence
from graphwright._verify.feed_plan import FeedSets, Variation, Variations
from graphwright._verify.judge import Difference, Feeds, Finding, Judge, Results

AMPLIFIES = (
    "The model amplifies rounding, so its outputs were not held to the tolerance; every step "
    "agrees when it is given the same inputs."
)
_GIVE_FEEDS = "these feeds were made up: give `sizes` (--dim) or `feeds` (--feed) that it takes."
_OVERFLOWS = "The second model alone gives NaN or infinity"
_REFUSES_SIZES = "The first model refuses some of the sizes that were tried."
_NEAR = 30  # an error within this factor of the tolerance calls for further feeds
_USUAL_ROUNDING = 1e-5  # relative L2, at the end of a deep model


class Trial:
    def __init__(self, first: Model, second: Model, sets: FeedSets, tolerance: Tolerance) -> None:
        self.judge, self.sets = Judge(first, second, tolerance), sets
        self.pairing, self.tolerance = self.judge.pairing, tolerance
        self.errors = {value.name: Deviation() for value in first.graph.outputs}
        self.evidence = {name: Evidence(tolerance) for name in self.errors}
        self.runs = 0
        self.tried: list[Feeds] = []  # the sets, then the variations, on which both models ran
        self.difference: Difference | None = None
        self.shown_by: Feeds | None = None
        self.remarks: dict[str, None] = {}
        self.unsteady: dict[str, None] = {}
        self.is_near = False

    @cached_property
    def altered(self) -> list[Altered]:
        pairing = self.pairing
        ours, theirs = pairing.numbers(pairing.first), pairing.numbers(pairing.second)
        return list(altered_constants(ours, theirs, pairing.shared, self.tolerance))

    @cached_property
    def variations(self) -> Variations:
        return Variations(self.sets, self.pairing, self.altered)

    @cached_property
    def _further(self) -> Iterator[Variation]:
        return self.variations.further()

    def run_sets(self) -> None:
        """All of them, for the figures, also after a difference."""
        for number, given in enumerate(self.sets.sets):
            feeds, expected = self._accepted(given, is_second=number == 1)
            found = self._candidate(feeds)
            self._measure(expected, found)
            if self.difference is None:
                self.runs += 1
                finding = self._examine(Variation("", feeds), expected, found)
                self.unsteady |= dict.fromkeys(finding.unsteady)
                if finding.is_waived and not finding.unsteady:
                    self.remarks[AMPLIFIES] = None

    def _accepted(self, feeds: Feeds, is_second: bool) -> tuple[Feeds, Results]:
        try:
            return feeds, self.judge.reference.run(feeds)
        except GraphError as error:
            if self.sets.are_given:
                raise
            for other in self.sets.stand_ins() if is_second else ():
                if (expected := self.expected(other)) is not None:
                    self.remarks[_REFUSES_SIZES] = None
                    return other, expected
            raise GraphError(error.message, hint=error.hint or _GIVE_FEEDS) from error

    def expected(self, feeds: Feeds) -> Results | None:
        """None if the first model refuses the feeds."""
        try:
            return self.judge.reference.run(feeds)
        except GraphError:
            return None

    def _candidate(self, feeds: Feeds) -> Results | GraphError:
        try:
            return self.judge.candidate.run(feeds)
        except GraphError as error:
            return error

    def _measure(self, expected: Results, found: Results | GraphError) -> None:
        for name, result in expected.items():
            error = BOUNDLESS if isinstance(found, GraphError) else deviation(result, found[name])
            self.errors[name] = worst([self.errors[name], error])

    def run_variations(self, variations: Iterable[Variation]) -> None:
        for variation in variations:
            if self.difference is not None:
                return
            if (expected := self.expected(variation.feeds)) is None:
                continue
            found = self._candidate(variation.feeds)
            if isinstance(found, dict) and self._overflows(variation, expected, found):
                continue
            if self._examine(variation, expected, found).difference is not None:
                self._measure(expected, found)
                self.remarks[f"That is with {variation.label}."] = None
                return

    def run_further(self) -> None:
        """Does nothing the second time."""
        self.run_variations(self._further)

    def _overflows(self, variation: Variation, expected: Results, found: Results) -> bool:
        """Whether one model alone leaves the finite numbers, on feeds that invite it."""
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
        feeds = variation.feeds
        self.tried.append(feeds)
        if isinstance(found, GraphError):
            finding = Finding(Difference(next(iter(expected)), f"is not computed: {found.message}"))
        else:
            finding = self.judge.examine(feeds, expected, found, variation.is_extreme)
            for name, result in expected.items():
                self.evidence[name].note(result)
                if not (self.is_near or variation.is_extreme or finding.is_waived):
                    self.is_near = self._is_near(result, found[name])
        if finding.difference is not None:
            self.difference, self.shown_by = finding.difference, feeds
            self.remarks.pop(AMPLIFIES, None)
        return finding

    def _is_near(self, expected: Any, found: Any) -> bool:
        """Whether the error is more than rounding, and may pass the tolerance on other feeds."""
        near = Tolerance(self.tolerance.rtol / _NEAR, self.tolerance.atol / _NEAR)
        is_beyond = difference(expected, found, near) is not None
        return is_beyond and deviation(expected, found).relative_l2 > _USUAL_ROUNDING


def _is_finite_alone(results: Results, others: Results) -> bool:
    return any(
        (np.isfinite(widened(a)) & ~np.isfinite(widened(b))).any()
        for name in results
        for a, b in zip(tensors_of(results[name]), tensors_of(others[name]), strict=False)
        if is_inexact(a) and (a.dtype, a.shape) == (b.dtype, b.shape)
    )
