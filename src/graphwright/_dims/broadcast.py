"""The size that two sizes broadcast to, given that they do."""

from __future__ import annotations

from functools import lru_cache

from graphwright._dims.dim import (
    Dim,
    Size,
    as_factor,
    equal,
    from_factor,
    lower,
    maximum,
    minimum,
    terms_of,
)
from graphwright._dims.factors import Factor, Opaque
from graphwright._dims.substitution import substitute

_MOST_CASES = 16
_MOST_TRIED = 1024  # in the search for them, which branches at each division, min and max


@lru_cache(1 << 12)
def broadcast(a: Size, b: Size) -> Size:
    """Either may be 1, so in general this is an expression over both. 0 against 1 gives 0."""
    if a == b or b == 1:
        return a
    if a == 1:
        return b
    if isinstance(a, int) or isinstance(b, int):
        return a if isinstance(a, int) else b
    ordered = sorted((a, b), key=lambda size: len(str(size)))
    for size, other in (ordered, ordered[::-1]):
        if one_only_with(size, other):
            return size
    return _joined([*_members(a), *_members(b)])


def _joined(sizes: list[Size]) -> Size:
    return maximum(*sizes) * minimum(*sizes, 1)


def _members(size: Dim) -> list[Size]:
    """The sizes that this one is the broadcast of, so that repeated broadcasts stay flat."""
    (monomial, _), *others = terms_of(size).items()
    if not others and all(isinstance(factor, Opaque) for factor in monomial):
        members = [a for factor in monomial for a in factor.arguments if a != 1]  # type: ignore[attr-defined]
        if all(lower(member) >= 0 for member in members) and _joined(members) == size:
            return members
    return [size]


@lru_cache(1 << 12)
def one_only_with(size: Size, other: Size) -> bool:
    """Whether `size` provably cannot be 1 unless `other` is too."""
    cases = _cases(size, 1, _MOST_TRIED)
    try:
        return cases is not None and all(
            substitute(other, case) == 1 or equal(substitute(size, case), 1) is False
            for case in cases
        )
    except ZeroDivisionError:
        return False  # the case makes a divisor zero, so it proves nothing


def _cases(size: Size, target: int, room: int) -> list[dict[Dim, Size]] | None:
    """Assignments, one of which holds whenever `size == target`; None if they cannot be listed."""
    if equal(size, target) is False:
        return []
    if isinstance(size, int):
        return [{}]
    if (factor := as_factor(size)) is not None:
        return _factor_cases(factor, target, room)
    terms = {m: c for m, c in terms_of(size).items() if m}
    target -= terms_of(size).get((), 0)
    if len(terms) != 1:
        return None
    ((monomial, coefficient),) = terms.items()
    if len(monomial) == 1:
        return _factor_cases(monomial[0], target // coefficient, room)
    if target == coefficient and all(factor.low >= 0 for factor in monomial):
        return [{from_factor(factor): 1 for factor in monomial}]
    return None


def _factor_cases(factor: Factor, target: int, room: int) -> list[dict[Dim, Size]] | None:
    itself: list[dict[Dim, Size]] = [{from_factor(factor): target}]
    if not isinstance(factor, Opaque):
        return itself
    top, bottom = factor.arguments[:2]
    if factor.operation in ("min", "max"):
        branches = [(argument, target) for argument in factor.arguments]
    elif factor.operation == "//" and isinstance(bottom, int) and bottom <= _MOST_CASES:
        branches = [(top, target * bottom + rest) for rest in range(bottom)]
    else:
        return itself
    if len(branches) > room:
        return itself
    options = [_cases(*branch, room // len(branches)) for branch in branches]
    cases = [case for option in options for case in option or ()]
    return itself if None in options or len(cases) > _MOST_CASES else cases
