"""The factors of a monomial, symbols and opaque operations, and the text of a polynomial."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from graphwright._dims.dim import Size

_LARGEST_DECIMAL = 10**600


class Kind(IntEnum):
    """Where a symbol comes from. Of two equal symbols, the lower kind is the better name."""

    INPUT = 0  # a size of a graph input
    INVENTED = 1  # a size that depends on data, or that inference cannot tell
    DATA = 2  # an element of a small integer tensor: any sign, and never part of a shape


class Factor:
    """Bounds are ints or infinities. `text` is a Python expression, and orders factors."""

    __slots__ = ("__weakref__", "high", "low", "symbols", "text")
    text: str
    low: float
    high: float
    symbols: frozenset[Symbol]


class Symbol(Factor):
    """`name` is as a model spells it; `text` is an identifier, for use inside expressions."""

    __slots__ = ("kind", "name")

    def __init__(self, name: str, text: str, kind: Kind, low: float, high: float) -> None:
        self.name, self.text, self.kind, self.low, self.high = name, text, kind, low, high
        self.symbols = frozenset([self])

    def __repr__(self) -> str:
        return self.name


class Opaque(Factor):
    """`//`, `%`, `min` or `max` of sizes, where it does not simplify."""

    __slots__ = ("arguments", "operation")
    operation: str
    arguments: tuple[Size, ...]


Monomial: TypeAlias = tuple[Factor, ...]  # sorted by text; a power repeats its factor
Terms: TypeAlias = dict[Monomial, int]  # no zero coefficients; the constant is under ()


def term_order(monomial: Monomial) -> tuple[int, list[str]]:
    """Graded lexicographic order, leading term first."""
    return -len(monomial), [factor.text for factor in monomial]


def number_text(number: int) -> str:
    """Python refuses to write thousands of decimal digits."""
    return hex(number) if abs(number) > _LARGEST_DECIMAL else str(number)


def format_terms(terms: Terms) -> str:
    text = ""
    for monomial in sorted(terms, key=lambda m: (terms[m] < 0, term_order(m))):
        coefficient = terms[monomial]
        bare = len(monomial) == 1 and (coefficient == 1 or (coefficient == -1 and bool(text)))
        parts = [f.text if bare or not _is_division(f) else f"({f.text})" for f in monomial]
        if abs(coefficient) != 1 or not monomial:
            parts.insert(0, number_text(abs(coefficient)))
        if text:
            text += " - " if coefficient < 0 else " + "
        elif coefficient < 0:
            text = "-"
        text += " * ".join(parts)
    return text


def _is_division(factor: Factor) -> bool:
    if not isinstance(factor, Opaque) or factor.operation not in ("//", "%"):
        return False
    return bool(factor.arguments[1] != 1)  # a bracketed sum has its brackets
