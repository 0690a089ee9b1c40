"""Algebra on the terms of polynomials, in which every factor is just a variable."""

from __future__ import annotations

import math
import operator
from collections import Counter
from functools import reduce

from graphwright._dims.factors import Monomial, Terms, term_order

_by_text = operator.attrgetter("text")
_MOST_STEPS = 128  # of a long division, whose remainder may grow for ever before it fails
# Bounds are cut off here, since Python cannot add a much larger int to an infinity.
_FARTHEST = 2**256


def multiplied(a: Terms, b: Terms) -> Terms:
    """Some coefficients of the result may be zero."""
    terms: Terms = {}
    for left, c in a.items():
        for right, d in b.items():
            monomial = tuple(sorted(left + right, key=_by_text))
            terms[monomial] = terms.get(monomial, 0) + c * d
    return terms


def without(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for factor in divisor:
        if factor not in rest:
            return None
        rest.remove(factor)
    return tuple(rest)


def divided(a: Terms, b: Terms) -> Terms | None:
    """The quotient, if it is exact and is found soon. The leading term of `b` comes first."""
    (lead, scale), *others = b.items()
    left = dict(a)
    quotient: Terms = {}
    while left:
        monomial = min(left, key=term_order) if others else next(reversed(left))
        coefficient, rest = left.pop(monomial), without(monomial, lead)
        if rest is None or coefficient % scale or (others and len(quotient) == _MOST_STEPS):
            return None
        quotient[rest] = coefficient // scale
        for monomial, c in multiplied({rest: quotient[rest]}, dict(others)).items():
            if remainder := left.pop(monomial, 0) - c:
                left[monomial] = remainder
    return quotient


def common_factor(a: Terms, b: Terms) -> Terms:
    shared = reduce(operator.and_, map(Counter, [*a, *b]))
    return {tuple(shared.elements()): math.gcd(*a.values(), *b.values())}


def interval_low(terms: Terms) -> float:
    """A lower bound, from the bounds of each factor alone."""
    total: float = 0
    for monomial, coefficient in terms.items():
        low, high = near(coefficient, coefficient)
        for factor in monomial:
            ends = [x * y if x and y else 0 for x in (low, high) for y in (factor.low, factor.high)]
            low, high = near(min(ends), max(ends))
        total += low
    return total


def near(low: float, high: float) -> tuple[float, float]:
    """An interval around the given one whose ends are infinite or not far out."""
    if low >= -_FARTHEST and high <= _FARTHEST:
        return low, high
    return (
        -math.inf if low < -_FARTHEST else min(low, _FARTHEST),
        math.inf if high > _FARTHEST else max(high, -_FARTHEST),
    )
