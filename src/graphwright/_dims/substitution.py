"""Sizes with other sizes in the place of their parts."""

from __future__ import annotations

from collections.abc import Mapping

from graphwright._dims.dim import OPERATIONS, Dim, Size, from_factor, product, terms_of, total
from graphwright._dims.factors import Factor, Opaque


def substitute(size: Size, replacements: Mapping[Dim, Size]) -> Size:
    """Replaces symbols, opaque factors and whole arguments, all at once."""
    if not isinstance(size, Dim):
        return size
    if size in replacements:
        return replacements[size]
    terms = terms_of(size)
    factors = dict.fromkeys(factor for monomial in terms for factor in monomial)
    replaced = {factor: _replaced(factor, replacements) for factor in factors}
    if all(new is from_factor(factor) for factor, new in replaced.items()):
        return size
    return total([product(map(replaced.__getitem__, m)) * c for m, c in terms.items()])


def _replaced(factor: Factor, replacements: Mapping[Dim, Size]) -> Size:
    whole = from_factor(factor)
    if isinstance(factor, Opaque) and whole not in replacements:
        arguments = tuple(substitute(a, replacements) for a in factor.arguments)
        if arguments != factor.arguments:
            return OPERATIONS[factor.operation](*arguments)
    return replacements.get(whole, whole)
