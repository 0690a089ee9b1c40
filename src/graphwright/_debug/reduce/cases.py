"""A model with feeds on which a runtime goes wrong, and the two runtimes that judge it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from graphwright._ir import Model, Value, sorted_nodes
from graphwright._runtime import needed_part
from graphwright._runtime.runtimes import Runtime, RuntimeFailure
from graphwright._verify.deviation import Deviation, deviation
from graphwright._verify.difference import Tolerance, difference
from graphwright._verify.draws import is_random
from graphwright._verify.judge import Feeds, Results
from graphwright._verify.rounding import Noisy

_NEW_WORDS = 0.1  # the share that a message may have, and still be about the same failure


@dataclass(frozen=True)
class Mismatch:
    value: str
    detail: str
    relative_l2: float
    tolerance: Tolerance  # which it is beyond

    def __str__(self) -> str:
        return f"{self.value!r} {self.detail}"


@dataclass(frozen=True)
class Case:
    model: Model
    feeds: Feeds
    symptom: Mismatch | RuntimeFailure


class Noise:
    """A model with a little noise in all its values, which is loaded only if it is needed."""

    def __init__(self, model: Model, runtime: Runtime) -> None:
        self.model, self._runtime = model, runtime
        self._names: list[str] = []

    def explains(self, feeds: Feeds, expected: Results, errors: dict[str, Deviation]) -> set[str]:
        """The outputs that it moves about as far as these errors."""
        if list(errors) != self._names:
            self._names = list(errors)
            part = needed_part(self.model, [self.model.graph.values[name] for name in errors])
            shaken = [name for name, value in part.graph.values.items() if value.tensor is None]
            self._noisy = Noisy(part, shaken, self._runtime.prepare)
        return errors.keys() - self._noisy.unexplained(feeds, expected, errors)


@dataclass(frozen=True)
class Rivals:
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
        self, noise: Noise, feeds: Feeds, expected: Results, found: Results, tolerance: Tolerance
    ) -> list[Mismatch]:
        """The outputs of `noise.model` that are beyond the tolerance, and beyond rounding.

        If a tolerance below the usual one was asked for, the question is about rounding itself.
        """
        details = beyond(tolerance, noise.model, expected, found)
        errors = {name: deviation(expected[name], found[name]) for name in details}
        doubtful = {n: error for n, error in errors.items() if _are_alike(expected[n], found[n])}
        is_usual = self.tolerance.rtol >= Tolerance.rtol and self.tolerance.atol >= Tolerance.atol
        excused = noise.explains(feeds, expected, doubtful) if doubtful and is_usual else set()
        return [
            Mismatch(name, detail, errors[name].relative_l2, tolerance)
            for name, detail in details.items()
            if name not in excused
        ]

    def recurrence(
        self, case: Case, model: Model, feeds: Feeds, expected: Callable[[], Results] | None = None
    ) -> Mismatch | RuntimeFailure | None:
        """The symptom of a model that was made from the case's, if it is of the same kind.

        `expected` stands in for a run on the baseline.
        """
        symptom, found = case.symptom, self.attempt(model, feeds)
        if isinstance(symptom, RuntimeFailure):
            return None if isinstance(found, dict) or not _is_same(symptom, found, model) else found
        if isinstance(found, RuntimeFailure):
            return None
        try:
            right = expected() if expected else self.baseline.run(model, feeds)
        except RuntimeFailure:  # so there is nothing to differ from
            return None
        wrong = self.mismatches(Noise(model, self.baseline), feeds, right, found, symptom.tolerance)
        return wrong[0] if wrong else None


def beyond(tolerance: Tolerance, model: Model, expected: Results, found: Results) -> dict[str, str]:
    """How each output is beyond the tolerance. Those that are drawn at random are left out."""
    drawn = drawn_outputs(model)
    return {
        name: detail
        for name, result in expected.items()
        if name not in drawn
        if (detail := difference(result, found[name], tolerance.suited_to(result)))
    }


def drawn_outputs(model: Model) -> set[str]:
    """No two runtimes draw alike, whatever the seed."""
    drawn: set[Value] = set()
    for node in sorted_nodes(model.graph):
        if is_random(node) or (drawn and not drawn.isdisjoint(node.reads())):
            drawn.update(filter(None, node.outputs))
    return {value.name for value in drawn if value.is_output}


def _are_alike(expected: Any, found: Any) -> bool:
    return all(getattr(expected, a, None) == getattr(found, a, None) for a in ("dtype", "shape"))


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
