"""Runs two models on one set of feeds, and tells a true difference from rounding."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._verify.deviation import deviation
from graphwright._verify.difference import Tolerance, difference
from graphwright._verify.draws import Repeatable
from graphwright._verify.pairing import Pairing
from graphwright._verify.rounding import Noisy
from graphwright._verify.stepwise import Stepper

Feeds: TypeAlias = Mapping[str, Any]
Results: TypeAlias = dict[str, Any]

_LOST_IN_NOISE = 1e-2  # relative L2


@dataclass(frozen=True)
class Difference:
    value: str
    detail: str


@dataclass
class Finding:
    difference: Difference | None = None
    is_waived: bool = False  # outputs are beyond the tolerance, by amplified rounding alone
    unsteady: list[str] = field(default_factory=list)  # steps whose noise could hide anything


class Judge:
    def __init__(self, first: Model, second: Model, tolerance: Tolerance) -> None:
        self.reference, self.candidate = Repeatable(first), Repeatable(second)
        self.pairing, self.tolerance = Pairing(first, second), tolerance

    @cached_property
    def _stepper(self) -> Stepper:
        return Stepper(self.pairing)

    @cached_property
    def _noisy(self) -> Noisy:
        first = self.pairing.first
        inner = [v.name for v in self.pairing.unshared(first) if v.producer and not v.tensor]
        return Noisy(first, [*self.pairing.changed, *inner])

    def examine(
        self, feeds: Feeds, expected: Results, found: Results, is_extreme: bool = False
    ) -> Finding:
        """Outputs beyond the tolerance pass if every step agrees and noise moves them as far.

        On extreme feeds, and for results that are small throughout, the noise is enough.
        """
        apart = {
            name: detail
            for name, result in expected.items()
            if (detail := difference(result, found[name], self.tolerance.suited_to(result)))
        }

        def beyond(tolerance: Tolerance) -> list[str]:
            return [name for name in apart if difference(expected[name], found[name], tolerance)]

        def beyond_noise() -> list[str]:
            errors = {name: deviation(expected[name], found[name]) for name in apart}
            return self._noisy.unexplained(feeds, expected, errors)

        if not apart:
            return Finding()
        if is_extreme or not (plainly := beyond(self.tolerance)):
            if not (wrong := beyond_noise()):
                return Finding()
            finding = self._by_steps(feeds, wrong, apart)
        else:
            finding = self._by_steps(feeds, list(apart), apart)
            if finding.difference is not None:
                return finding
            # A tolerance below the usual one asks about rounding itself, so noise excuses nothing.
            wrong = beyond_noise() or ([] if beyond(Tolerance()) else plainly)
        if finding.difference is None and wrong:
            return Finding(Difference(wrong[0], apart[wrong[0]]))
        return finding

    def _by_steps(self, feeds: Feeds, outputs: list[str], apart: Mapping[str, str]) -> Finding:
        values = self.pairing.second.graph.values
        names = self.pairing.changed_before(values[name] for name in outputs)
        finding = Finding(is_waived=True)
        if not names:
            return finding
        try:
            for step, detail in self._stepper.run(feeds).judge(names):
                if detail is not None:
                    return Finding(Difference(step.name, detail))
                if deviation(step.expected, step.found).relative_l2 > _LOST_IN_NOISE:
                    finding.unsteady.append(step.name)
        except GraphError:  # the second's steps do not take the first's values: they differ
            return Finding(Difference(outputs[0], apart[outputs[0]]))
        return finding
