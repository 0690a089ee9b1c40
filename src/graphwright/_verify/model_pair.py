"""The judge of two models, who knows what they share and can compare them step by step."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._runtime.runner import Feeds, Results, Runner
from graphwright._runtime.trials import ComparedRunner
from graphwright._verify.constants import Altered, altered_constants
from graphwright._verify.deviation import deviation
from graphwright._verify.difference import Tolerance, difference
from graphwright._verify.feed_plan import FeedSets, Variation, Variations
from graphwright._verify.judge import Finding, Judge
from graphwright._verify.pairing import Pairing
from graphwright._verify.rounding import Rounding
from graphwright._verify.sources import Sources
from graphwright._verify.stepwise import Stepper

_NEAR = 30  # an error within this factor of the tolerance calls for further feeds
_USUAL_ROUNDING = 1e-5  # relative L2, at the end of a deep model


class ModelPair(Judge):
    """`runners` stand for the two models, as their files do."""

    def __init__(
        self,
        first: Model,
        second: Model,
        sets: FeedSets,
        tolerance: Tolerance,
        runners: tuple[Runner, Runner] | None = None,
    ) -> None:
        reference, candidate = runners or (ComparedRunner(first), ComparedRunner(second))
        super().__init__(first, reference, candidate, tolerance, sets.are_given)
        self.sets, self.pairing = sets, Pairing(first, second)
        inner = (value.name for value in self.pairing.unshared(first) if value.producer)
        self.rounding = Rounding(first, shaken={*self.pairing.changed, *inner})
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

    @cached_property
    def _stepper(self) -> Stepper:
        return Stepper(self.pairing)

    @cached_property
    def second_sources(self) -> Sources:
        return Sources(self.pairing.second)

    def run_further(self) -> None:
        """Does nothing the second time."""
        self.run_variations(self._further)

    def should_vary(self, name: str) -> bool:
        is_fed = self.pairing.second.graph.values[name] in self.second_sources.fed
        return super().should_vary(name) or (is_fed and not self.are_given)

    def weigh(self, variation: Variation, expected: Results, found: Results) -> Finding:
        """Notes an error that is more than rounding, and may pass the tolerance on other feeds."""
        finding = super().weigh(variation, expected, found)
        if not (self.is_near or variation.is_extreme or finding.amplified):
            near = Tolerance(self.tolerance.rtol / _NEAR, self.tolerance.atol / _NEAR)
            self.is_near = any(
                deviation(result, found[name]).relative_l2 > _USUAL_ROUNDING
                for name, result in expected.items()
                if difference(result, found[name], near)
            )
        return finding

    def by_steps(self, feeds: Feeds, outputs: list[str]) -> Finding | None:
        """Where the steps agree, what is amplified after them hides nothing."""
        values = self.pairing.second.graph.values
        if not (names := self.pairing.changed_before(values[name] for name in outputs)):
            return None
        try:
            finding = self._stepper.judge(feeds, names)
        except GraphError:  # the second's steps do not take the first's values
            return None
        return Finding(finding.difference, dict.fromkeys(outputs, 0.0) | finding.amplified)
