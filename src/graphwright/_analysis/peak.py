"""The peak as an expression: a `max` over the steps that no others provably cover."""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple, TypeAlias, TypeVar

from graphwright._analysis.lifetimes import Lifetimes
from graphwright._analysis.sizes import Footprint
from graphwright._dims import Size
from graphwright._dims.dim import from_terms, terms_of, unpruned_maximum
from graphwright._dims.factors import Terms
from graphwright._ir import Graph, Value

# What is alive during a step: how many of each unit. No unit is ever negative.
Load: TypeAlias = dict[Size, int]
_L = TypeVar("_L", Load, Terms)

# Past these limits there is no expression that anyone could read, so none is given.
MOST_CASES = 500
MOST_UNITS = 500


class Peak(NamedTuple):
    bytes: Size | None  # None if the expression would pass the limits
    unknown: list[Value]  # values of unknown size, which it leaves out


def symbolic_peaks(lifetimes: Lifetimes) -> dict[Graph, Peak]:
    """The peak of the graph and of each body in it."""
    peaks: dict[Graph, Peak] = {}
    for inner in reversed(list(lifetimes.walk())):
        peaks[inner.graph] = _peak(inner, peaks)
    return peaks


def _peak(lifetimes: Lifetimes, peaks: dict[Graph, Peak]) -> Peak:
    footprints, reused, bodies = lifetimes.footprints, lifetimes.reused, lifetimes.bodies
    held: dict[object, Footprint] = {}  # by value; a body's peak is held by its node
    unknown: list[Value] = []
    load: Load = {}
    seen: set[frozenset[Footprint]] = set()
    # Steps that follow a like allocation tend to lie on a line, of which only the ends matter.
    runs: dict[Footprint, list[Load]] = {}
    newest: Footprint | None = None  # None while the load has not grown since it was last noted
    is_too_long = False

    def note(run: Footprint) -> None:
        nonlocal is_too_long
        is_too_long |= len(load) > MOST_UNITS
        if not is_too_long and (key := frozenset(load.items())) not in seen:
            seen.add(key)
            _extend(runs.setdefault(run, []), dict(load))

    for node, released in zip(lifetimes.nodes, lifetimes.released, strict=True):
        if node in reused:
            held[node.outputs[0]] = held.pop(node.inputs[reused[node]])
        else:
            for value in node.outputs:
                if value is None or value.tensor is not None:
                    continue
                if (footprint := footprints[value.type]) is None:
                    unknown.append(value)
                else:
                    unit, count = newest = held[value] = footprint
                    load[unit] = load.get(unit, 0) + count
        leaving: list[object] = released  # type: ignore[assignment]
        if node in bodies:
            inner = [peaks[body.graph] for body in bodies[node]]
            unknown += [value for peak in inner for value in peak.unknown]
            is_too_long |= any(peak.bytes is None for peak in inner)
            size = unpruned_maximum(0 if peak.bytes is None else peak.bytes for peak in inner)
            unit, count = newest = held[node] = (1, size) if isinstance(size, int) else (size, 1)
            load[unit] = load.get(unit, 0) + count
            leaving = [*released, node]
        for holder in leaving:
            if holder in held:
                if newest is not None:
                    note(newest)
                    newest = None
                unit, count = held.pop(holder)
                if left := load.get(unit, 0) - count:
                    load[unit] = left
                else:
                    load.pop(unit, None)
    if newest is not None:
        note(newest)
    return Peak(None if is_too_long else _largest([*chain(*runs.values())]), unknown)


def _extend(run: list[_L], load: _L) -> None:
    """Appends a load, and drops those that can no longer be the largest."""
    if run and _covers(run[-1], load):
        return
    while run and (_covers(load, run[-1]) or (len(run) > 1 and _between(run[-2], run[-1], load))):
        run.pop()
    run.append(load)


def _covers(load: _L, other: _L) -> bool:
    return all(load.get(unit, 0) >= count for unit, count in other.items())


def _between(first: _L, middle: _L, last: _L) -> bool:
    """Whether some weighted mean of the outer two covers the middle one."""
    low, high = (0, 1), (1, 1)  # bounds on the weight of `first`, as fractions
    for unit, count in middle.items():
        base = last.get(unit, 0)
        need, slope = count - base, first.get(unit, 0) - base
        if need > max(slope, 0):
            return False
        if slope > 0 and need * low[1] > low[0] * slope:
            low = need, slope
        elif slope < 0 and -need * high[1] < high[0] * -slope:
            high = -need, -slope
    return low[0] * high[1] <= high[0] * low[1]


def _uncovered(loads: list[_L]) -> list[_L]:
    kept: list[_L] = []
    for load in sorted(loads, key=lambda load: -sum(load.values())):
        if not any(_covers(other, load) for other in kept):
            _extend(kept, load)
            if len(kept) > MOST_CASES:
                break
    return kept


def _largest(loads: list[Load]) -> Size | None:
    if len(kept := _uncovered(loads)) > MOST_CASES:
        return None
    # Multiplied out, `past + seq` is seen to cover `seq`.
    expanded = [_multiplied_out(load) for load in kept]
    if all(
        count >= 0 and all(factor.low >= 0 for factor in monomial)
        for terms in expanded
        for monomial, count in terms.items()
    ):
        expanded = _uncovered(expanded)
    return unpruned_maximum([from_terms(terms) for terms in expanded] or [0])


def _multiplied_out(load: Load) -> Terms:
    terms: Terms = {}
    for unit, count in load.items():
        for monomial, coefficient in terms_of(unit).items():
            terms[monomial] = terms.get(monomial, 0) + coefficient * count
    return terms
