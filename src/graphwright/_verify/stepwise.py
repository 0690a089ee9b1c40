"""Compares two models one step at a time, so that rounding has no way to add up.

Each value that the second computes otherwise is computed from the first's own values.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphwright._eager.subgraphs.loop_types import without_symbols
from graphwright._ir import Model, Value
from graphwright._ir.copies import copy_model
from graphwright._ir.rewiring import Rewirer
from graphwright._runtime import needed_part
from graphwright._runtime.needed import prune
from graphwright._runtime.trials import TrialRunner
from graphwright._verify.difference import (
    Tolerance,
    apart,
    difference,
    is_inexact,
    rounding_tolerance,
    widened,
)
from graphwright._verify.pairing import Pairing
from graphwright._verify.rounding import Noisy

_NOISY_RUNS = 8
_NOISE_MARGIN = 8
_SAME_CONSTANT = Tolerance(1e-4, 0)


@dataclass(frozen=True)
class Step:
    """A changed value, as each model computes it from the same operands."""

    name: str
    expected: Any
    found: Any


def _cut(pairing: Pairing, model: Model) -> tuple[Model, dict[str, str]]:
    """A copy whose changed steps stand apart, and the first model's values that it is to be fed."""
    cut, sources = copy_model(model), {}
    graph = cut.graph
    for value, counterpart in pairing.counterparts(model).items():
        stand_in = graph.add_input(Value(cut.unique_name("given"), without_symbols(value.type)))
        Rewirer(()).redirect(graph.values[value.name], stand_in)
        sources[stand_in.name] = counterpart.name
    graph.set_outputs([graph.values[name] for name in pairing.changed])
    prune(cut)
    return cut, {name: source for name, source in sources.items() if name in graph.values}


class Stepper:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing, first = pairing, pairing.first
        self._cuts = _cut(pairing, first), _cut(pairing, pairing.second)
        names = [*pairing.changed, *(name for _, fed in self._cuts for name in fed.values())]
        self._reference = TrialRunner(first, [first.graph.values[name] for name in names])
        self._candidate = TrialRunner(self._cuts[1][0])

    def run(self, feeds: Mapping[str, Any]) -> Steps:
        known = self._reference.run(feeds)
        given = [(cut, {**feeds, **{n: known[fed[n]] for n in fed}}) for cut, fed in self._cuts]
        found = self._candidate.run(given[1][1])
        steps = {name: Step(name, known[name], found[name]) for name in self._pairing.changed}
        return Steps(self._pairing, steps, given)


@dataclass(frozen=True)
class Steps:
    """The changed steps of one run, in running order."""

    pairing: Pairing
    by_name: dict[str, Step]
    cuts: list[tuple[Model, dict[str, Any]]]  # each model's steps, with their feeds

    def judge(self, names: Sequence[str]) -> Iterator[tuple[Step, str | None]]:
        """Those that are not plainly equal, each with how it differs; None if noise explains it."""
        doubtful: list[Step] = []
        certain: list[tuple[Step, str | None]] = []
        for step in (self.by_name[name] for name in names):
            is_retuned = _is_retuned(self.pairing, step.name)
            tolerance = Tolerance(0, 0) if is_retuned else rounding_tolerance(step.expected)
            if (detail := difference(step.expected, step.found, tolerance)) is None:
                continue
            if is_retuned or not _has_leeway(step.expected, step.found):
                certain.append((step, detail))
                break
            doubtful.append(step)
        # The first one is most often a true difference, and then the others need no measuring.
        for group in filter(None, [doubtful[:1], doubtful[1:]]):
            leeway = self._leeway(group)
            for step in group:
                tolerance = rounding_tolerance(step.expected)
                yield step, difference(step.expected, step.found, tolerance, leeway[step.name])
        yield from certain

    def _leeway(self, steps: list[Step]) -> dict[str, Any]:
        """By element: how far noise within the step moves it, in either model."""
        leeway: dict[str, Any] = dict.fromkeys([step.name for step in steps], 0)

        def unexplained() -> int:
            return sum(
                apart(s.expected, s.found, rounding_tolerance(s.expected), leeway[s.name]).sum()
                for s in steps
            )

        left = unexplained()
        for side, (model, feeds) in enumerate(self.cuts):
            part = needed_part(model, [model.graph.values[name] for name in leeway])
            inner = [name for name, value in part.graph.values.items() if value.tensor is None]
            for results in Noisy(part, inner).runs(feeds, _NOISY_RUNS):
                for step in steps:
                    plain, noisy = (step.expected, step.found)[side], results[step.name]
                    if noisy.shape == plain.shape:
                        with np.errstate(all="ignore"):
                            moved = _NOISE_MARGIN * np.abs(widened(noisy) - widened(plain))
                        leeway[step.name] = np.fmax(leeway[step.name], moved)
                before, left = left, unexplained()
                if not left:
                    return leeway
                if left > max(before // 2, _NOISY_RUNS):  # more runs would not explain the rest
                    break
        return leeway


def _has_leeway(expected: Any, found: Any) -> bool:
    if not (isinstance(expected, np.ndarray) and isinstance(found, np.ndarray)):
        return False
    return is_inexact(expected) and (expected.dtype, expected.shape) == (found.dtype, found.shape)


def _is_retuned(pairing: Pairing, name: str) -> bool:
    """Whether it is one operation on the same operands, with another constant or attribute.

    Then no difference in its result is rounding, however small: an epsilon, for example.
    """
    ours, theirs = (model.graph.values[name].producer for model in (pairing.first, pairing.second))
    if ours is None or theirs is None or ours.op_type != theirs.op_type:
        return False
    if len(ours.inputs) != len(theirs.inputs) or ours.attributes.keys() != theirs.attributes.keys():
        return False
    settings = [(setting, theirs.attributes[key]) for key, setting in ours.attributes.items()]
    if any(a != b for a, b in settings if not isinstance(a, float)):
        return False
    pairs = [(np.array(a), np.array(b)) for a, b in settings if isinstance(a, float)]
    for a, b in zip(ours.inputs, theirs.inputs, strict=True):
        if (a and pairing.number[a]) == (b and pairing.number[b]):
            continue
        if not (a and b and a.tensor and b.tensor and a.type == b.type and a.tensor.size == 1):
            return False
        pairs.append((a.tensor.numpy(), b.tensor.numpy()))
    return any(is_inexact(a) and apart(a, b, _SAME_CONSTANT).any() for a, b in pairs)
