"""Constraints on sizes: the equalities and lower bounds that hold on every run that succeeds."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from graphwright._dims.dim import (
    Dim,
    Size,
    as_factor,
    as_symbol,
    evaluate,
    exact_quotient,
    expression_text,
    from_factor,
    from_terms,
    length,
    lower,
    symbols_of,
    terms_of,
)
from graphwright._dims.factors import Kind, Symbol
from graphwright._dims.substitution import substitute
from graphwright._journal import Journal

_MOST_SUBSTITUTIONS = 16
_LONGEST_RESOLVED = 1024  # characters; each substitution may multiply them
_HIGHEST_FLOOR = 64


class Facts:
    """A subgraph may not run, so it has facts of its own, on top of its parent's."""

    __slots__ = (
        "_floors",
        "_journal",
        "_resolved",
        "count",
        "equalities",
        "memo",
        "non_negative",
        "parent",
        "shared",
    )

    def __init__(self, parent: Facts | None = None, journal: Journal | None = None) -> None:
        self._journal = journal or Journal()
        self.count = 0  # of the facts that have been proven
        self.parent = parent
        self.equalities: dict[Dim, Size] = {}
        self.non_negative: dict[Dim, None] = {}
        self.memo: dict[Any, Any] = {}  # results that a new equality could sharpen
        self.shared: dict[Any, Any] = {}  # results with invented symbols, which must stay the same
        self._resolved: dict[Dim, Size] = {}
        self._floors: dict[Symbol, int] = {}  # what `non_negative` implies for single symbols

    def resolve(self, size: Size) -> Size:
        """The plainest size that is known to equal this one."""
        if self.parent is not None:
            size = self.parent.resolve(size)
        if not self.equalities or not isinstance(size, Dim):
            return size
        if size not in self._resolved:
            result: Size = size
            for _ in range(_MOST_SUBSTITUTIONS):
                following = _substituted(result, self.equalities)
                if following == result or length(following) > max(length(size), _LONGEST_RESOLVED):
                    break
                result = following
            self._resolved[size] = result
        return self._resolved[size]

    def is_non_negative(self, size: Size) -> bool:
        """`h - 2` may be negative, but not once it is known to be the size of a tensor."""
        if lower(size) >= 0:
            return True
        floors: dict[Symbol, int] = {}
        facts: Facts | None = self
        while facts is not None:
            if size in facts.non_negative:
                return True
            for symbol in symbols_of(size) & facts._floors.keys():
                floors[symbol] = max(floors.get(symbol, 0), facts._floors[symbol])
            facts = facts.parent
        return bool(floors) and lower(raised(size, floors)) >= 0

    def note_non_negative(self, size: Size) -> None:
        if isinstance(size, Dim) and size not in self.non_negative:
            self._put(self.non_negative, size, None)
            self.count += 1
            self._raise_floor(size)

    def _raise_floor(self, size: Dim) -> None:
        """From `2 * n - 1 >= 0` follows `n >= 1`."""
        symbol, *others = symbols_of(size)
        if others or symbol.low < 0:
            return
        floor = self._floors.get(symbol, int(symbol.low))
        with suppress(ZeroDivisionError):
            while floor < _HIGHEST_FLOOR and evaluate(size, {symbol.text: floor}) < 0:
                self._put(self._floors, symbol, floor := floor + 1)

    def equate(self, a: Size, b: Size) -> None:
        """Records that two sizes are equal. Of two that are as plain, `a` is the one kept."""
        a, b = self.resolve(a), self.resolve(b)
        if a == b:
            return
        difference = terms_of(a - b)
        sides = (
            from_terms({m: c for m, c in difference.items() if c > 0}),
            from_terms({m: -c for m, c in difference.items() if c < 0}),
        )
        for pair in (sides, (a, b)):
            kept, replaced = sorted(pair, key=plainness)
            for old, new in ((replaced, kept), (kept, replaced)):
                if (solved := _solve(old, new)) is not None:
                    self.replace(*solved)
                    return

    def replace(self, old: Dim, new: Size) -> None:
        self._put(self.equalities, old, new)
        self.count += 1
        self._resolved.clear()
        self.memo.clear()

    def recall(self, key: object) -> Any:
        """What is shared under the key, here or further out; None if nothing is."""
        facts: Facts | None = self
        while facts is not None and key not in facts.shared:
            facts = facts.parent
        return facts and facts.shared[key]

    @property
    def has_equalities(self) -> bool:
        return bool(self.equalities) or (self.parent is not None and self.parent.has_equalities)

    def share(self, key: object, result: Any) -> Any:
        self._put(self.shared, key, result)
        return result

    def _put(self, entries: dict[Any, Any], key: object, value: object) -> None:
        self._journal.record(self._go_back, self.count)
        self._journal.put(entries, key, value)

    def _go_back(self, count: int) -> None:
        self.count = count
        self._resolved.clear()
        self.memo.clear()

    def copy(self, parent: Facts | None, journal: Journal) -> Facts:
        """What is proven, less the results that are shared."""
        made = Facts(parent, journal)
        made.equalities, made.non_negative = dict(self.equalities), dict(self.non_negative)
        made._floors, made.count = dict(self._floors), self.count
        return made


def raised(size: Size, floors: Mapping[Symbol, int]) -> Size:
    """Takes every value that the size takes while no symbol is below its floor."""
    shifts = {from_factor(s): max(floor - int(s.low), 0) for s, floor in floors.items()}
    return _substituted(size, {alone: alone + shift for alone, shift in shifts.items()})


def _substituted(size: Size, replacements: Mapping[Dim, Size]) -> Size:
    try:
        return substitute(size, replacements)
    except ZeroDivisionError:
        return size  # no run gets as far as this size, so anything holds of it


def plainness(size: Size) -> tuple[int, int]:
    """Lower is better: ints, then polynomials in the inputs' symbols, then the rest."""
    if isinstance(size, int):
        return -1, 0
    kind = max(s.kind for s in symbols_of(size))
    text = expression_text(size)
    if any(mark in text for mark in "(/%"):
        return kind, 2 + len(text)
    # A sum says more than the lone symbol that equals it: `past + seq` rather than `total`.
    return kind, int(as_symbol(size) is not None)


def _occurs(factor: Dim, size: Size) -> bool:
    try:
        return bool(substitute(size, {factor: 0 if lower(factor) < 0 else 1}) != size)
    except ZeroDivisionError:
        return True


def _solve(old: Size, new: Size) -> tuple[Dim, Size] | None:
    """`old == new` as a replacement that ends, and that makes no size less known."""
    if not isinstance(old, Dim) or plainness(new) > plainness(old):
        return None
    if len(terms_of(old)) == 1:
        ((monomial, coefficient),) = terms_of(old).items()
        if (quotient := exact_quotient(new, coefficient)) is not None:
            old, new = from_terms({monomial: 1}), quotient
    assert isinstance(old, Dim)
    if as_factor(old) is not None and _occurs(old, new):
        return None
    is_data = any(s.kind is Kind.DATA for s in symbols_of(new))
    return None if is_data else (old, new)
