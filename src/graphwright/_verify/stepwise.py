"""Compares two models one step at a time, so that rounding has no way to add up.

Each value that the second computes otherwise is computed from the first's own values.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from graphwright._eager.subgraphs.loop_types import without_symbols
from graphwright._ir import Model
from graphwright._runtime.needed import cut_apart
from graphwright._runtime.runner import Feeds
from graphwright._runtime.trials import ComparedRunner
from graphwright._verify.deviation import deviation
from graphwright._verify.difference import (
    Tolerance,
    apart,
    difference,
    is_inexact,
    rounding_tolerance,
)
from graphwright._verify.judge import Difference, Finding
from graphwright._verify.pairing import Pairing
from graphwright._verify.rounding import Rounding, has_float_error

_SAME_CONSTANT = Tolerance(1e-4, 0)


def _cut(pairing: Pairing, model: Model) -> tuple[Model, dict[str, str]]:
    """A copy whose changed steps stand apart, and the first model's values that it is to be fed."""
    counterparts, values = pairing.counterparts(model), model.graph.values
    types = {value: without_symbols(value.type) for value in counterparts}
    cut, fed = cut_apart(model, types, [values[name] for name in pairing.changed])
    return cut, {name: counterparts[value].name for name, value in fed.items()}


class Stepper:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing, first = pairing, pairing.first
        self._cuts = _cut(pairing, first), _cut(pairing, pairing.second)
        names = [*pairing.changed, *(name for _, fed in self._cuts for name in fed.values())]
        self._reference = ComparedRunner(first, [first.graph.values[name] for name in names])
        self._candidate = ComparedRunner(self._cuts[1][0])
        self._roundings = [Rounding(cut) for cut, _ in self._cuts]

    def judge(self, feeds: Feeds, names: Sequence[str]) -> Finding:
        """The first of these steps that differs by more than noise within it, in either model."""
        expected = self._reference.run(feeds)
        given = [{**feeds, **{n: expected[fed[n]] for n in fed}} for _, fed in self._cuts]
        found = self._candidate.run(given[1])
        doubtful: dict[str, Tolerance] = {}
        differences: dict[str, Difference] = {}
        certain: Difference | None = None
        for name in names:
            is_retuned = _is_retuned(self._pairing, name)
            tolerance = Tolerance(0, 0) if is_retuned else rounding_tolerance(expected[name])
            if (detail := difference(expected[name], found[name], tolerance)) is None:
                continue
            if is_retuned or not has_float_error(expected[name], found[name]):
                certain = Difference(name, detail)
                break
            doubtful[name], differences[name] = tolerance, Difference(name, detail)
        wrong, sides = doubtful, [(expected, found), (found, expected)]
        for rounding, fed, results in zip(self._roundings, given, sides, strict=True):
            wrong = {name: wrong[name] for name in rounding.faults(fed, *results, wrong)}
        if wrong:
            return Finding(differences[next(iter(wrong))])
        errors = {name: deviation(expected[name], found[name]).relative_l2 for name in doubtful}
        return Finding(certain, errors)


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
