"""A model with feeds on which a runtime goes wrong, and the two runtimes that judge it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from graphwright._ir import Model
from graphwright._runtime.runner import Feeds, Results, RuntimeFailure
from graphwright._runtime.runtimes import Runtime
from graphwright._verify.deviation import deviation
from graphwright._verify.difference import Tolerance, difference
from graphwright._verify.draws import drawn_outputs
from graphwright._verify.judge import Difference, beyond
from graphwright._verify.rounding import Rounding

# Gives the right values of some results, in place of a run on the baseline.
Known: TypeAlias = Callable[[Results], Results]

_NEW_WORDS = 0.1  # the share that a message may have, and still be about the same failure


@dataclass(frozen=True)
class Mismatch(Difference):
    relative_l2: float
    tolerance: Tolerance  # which it is beyond


@dataclass(frozen=True)
class Case:
    model: Model
    feeds: Feeds
    symptom: Mismatch | RuntimeFailure


@dataclass(frozen=True)
class RuntimePair:
    """The candidate is the runtime in question. The baseline is taken to be right."""

    candidate: Runtime
    baseline: Runtime
    tolerance: Tolerance
    progress: Callable[[int], None] | None = None  # is told the nodes of each model that is tried

    def attempt(self, model: Model, feeds: Feeds) -> Results | RuntimeFailure:
        if self.progress is not None:
            self.progress(len(model.graph.nodes))
        try:
            return self.candidate.run(model, feeds)
        except RuntimeFailure as failure:
            return failure.with_traceback(None)

    def mismatches(
        self, model: Model, feeds: Feeds, expected: Results, found: Results, tolerance: Tolerance
    ) -> list[Mismatch]:
        """The outputs that are beyond the tolerance, and beyond rounding."""
        drawn = drawn_outputs(model)
        apart = beyond(tolerance, {n: x for n, x in expected.items() if n not in drawn}, found)
        wrong = list(apart)
        if self.tolerance.excuses_rounding:
            wrong = Rounding(model, self.baseline.prepare).faults(feeds, expected, found, apart)
        pairs = {name: (expected[name], found[name]) for name in wrong}
        return [
            Mismatch(n, str(difference(*pair, apart[n])), deviation(*pair).relative_l2, tolerance)
            for n, pair in pairs.items()
        ]

    def recurrence(
        self, case: Case, model: Model, feeds: Feeds, known: Known | None = None
    ) -> Mismatch | RuntimeFailure | None:
        """The symptom of a model that was made from the case's, if it is of the same kind."""
        symptom, found = case.symptom, self.attempt(model, feeds)
        if isinstance(symptom, RuntimeFailure):
            return None if isinstance(found, dict) or not _is_same(symptom, found, model) else found
        if isinstance(found, RuntimeFailure):
            return None
        try:
            right = known(found) if known else self.baseline.run(model, feeds)
        except RuntimeFailure:  # so there is nothing to differ from
            return None
        wrong = self.mismatches(model, feeds, right, found, symptom.tolerance)
        return wrong[0] if wrong else None


def _is_same(first: RuntimeFailure, second: RuntimeFailure, model: Model) -> bool:
    """Cutting may bring on another error. The same one has no new words but the model's names."""
    if first.kind != second.kind or first.kind != "error":
        return first.kind == second.kind
    if first.stage != second.stage:
        return False
    graphs = list(model.graphs())
    names = [name for graph in graphs for name in (*graph.values, *(n.name for n in graph.nodes))]
    words = _words(second.why) - _words(" ".join(names))
    return len(words - _words(first.why)) <= _NEW_WORDS * len(words)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text))
