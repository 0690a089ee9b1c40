"""The symbol table of one model: a name means one symbol, with one pair of bounds."""

from __future__ import annotations

import keyword
import math
import re

from graphwright._dims.dim import Dim, Size, from_factor, symbol, symbols_of
from graphwright._dims.factors import Kind, Symbol
from graphwright._dims.parse import parse
from graphwright._dims.public import inner
from graphwright._dims.substitution import substitute
from graphwright._errors import ShapeError
from graphwright._journal import Journal

LARGEST_SIZE = 2**63 - 1

# Stands for "some size" where a symbol would claim too much: in a declared type, or in the element
# type of a sequence whose items differ. It is never part of a tensor value's shape.
VARIES = symbol("?", identifier="unknown", kind=Kind.INVENTED)

# Exporters write one of these for any number of different sizes.
_PLACEHOLDERS = frozenset(["", "?", "*", "-1", "_", "none", "unk", "unknown", "dyn", "dynamic"])
_MOST_UNDERSCORES = 32  # that tell apart names which differ only in their punctuation
_HYPHENATED = re.compile(r"[A-Za-z_]\w*(-[A-Za-z_]\w*)+")


def is_placeholder(text: str) -> bool:
    return text.strip().lower() in _PLACEHOLDERS


class SymbolTable:
    def __init__(self, journal: Journal | None = None) -> None:
        self._journal = journal or Journal()
        self.by_name: dict[str, Dim] = {}
        self._by_identifier: dict[str, Dim] = {}
        self.invented = 0
        self.data = 0

    def get(self, name: str) -> Dim | None:
        found = self.by_name.get(name)
        return self._by_identifier.get(name) if found is None else found

    def of_inputs(self) -> list[Symbol]:
        found = (symbol for size in self.by_name.values() for symbol in symbols_of(size))
        return [symbol for symbol in found if symbol.kind is Kind.INPUT]

    def named(self, name: str, kind: Kind = Kind.INPUT) -> Dim:
        """The symbol of that name, made if it is new."""
        found = self.get(name)
        return self.define(name, kind=kind) if found is None else found

    def define(
        self, name: str, low: float = 0, high: float = math.inf, *, kind: Kind = Kind.INPUT
    ) -> Dim:
        """Makes the name mean a symbol with these bounds from now on."""
        # Bounds beyond any size say nothing, and would grow with each product.
        low, high = min(low, LARGEST_SIZE), high if high <= LARGEST_SIZE else math.inf
        identifier = re.sub(r"\W", "_", name, flags=re.ASCII)
        if identifier[0].isdigit():
            identifier = f"_{identifier}"
        if (earlier := self.by_name.get(name)) is not None:
            (identifier,) = (known.text for known in symbols_of(earlier))
        elif identifier + "_" * _MOST_UNDERSCORES in self._by_identifier:
            identifier = f"{identifier}{len(self.by_name)}"
        while (
            keyword.iskeyword(identifier)
            or identifier in ("min", "max")
            or (identifier in self._by_identifier and str(self._by_identifier[identifier]) != name)
        ):
            identifier += "_"
        made = symbol(name, low, high, kind=kind, identifier=identifier)
        self._journal.put(self.by_name, name, made)
        self._journal.put(self._by_identifier, identifier, made)
        return made

    def invent(self, hint: str, low: float = 0, high: float = math.inf) -> Dim:
        """A symbol that no size has had before."""
        self._journal.record(setattr, self, "invented", self.invented)
        while self.get(name := f"{hint}_{self.invented}") is not None:
            self.invented += 1
        self.invented += 1
        return self.define(name, low, high, kind=Kind.INVENTED)

    def datum(self) -> Dim:
        """A symbol for one integer of data. It is never shown, so it takes no name."""
        self.data += 1
        return symbol(f"?{self.data}", -math.inf, math.inf, kind=Kind.DATA)

    def read(self, text: str, kind: Kind = Kind.INPUT) -> Size:
        """A dim's text as a size: a known name, a placeholder, an expression or a new name."""
        if (found := self.get(text)) is not None:
            return found
        if is_placeholder(text):
            return VARIES
        if _HYPHENATED.fullmatch(text) and None in map(self.get, text.split("-")):
            return self.define(text, kind=kind)  # `batch-size` is no subtraction
        # A trial first, so that a name like `batch size?` leaves no symbols behind.
        if text.isidentifier() or parse(text, symbol) is None:
            return self.define(text, kind=kind)
        size = parse(text, lambda name: self.named(name, kind))
        return VARIES if size is None or (isinstance(size, int) and size < 0) else size

    def adopt(self, size: Size) -> Size:
        """A size made elsewhere, in this table's symbols. Bounds that it carries are taken over."""
        ordered = sorted(symbols_of(size), key=lambda s: s.name)
        return substitute(inner(size), {from_factor(s): self._adopt(s) for s in ordered})

    def _adopt(self, given: Symbol) -> Dim:
        found = self.get(given.name)
        if found is None:
            return self.define(given.name, given.low, given.high)
        (known,) = symbols_of(found)
        if (given.low, given.high) not in ((0, math.inf), (known.low, known.high)):
            raise ShapeError(
                f"The symbol {given.name} already runs from {known.low} to {known.high} here, "
                f"not from {given.low} to {given.high}.",
                hint="declare_dim changes a symbol's bounds.",
            )
        return found

    def copy(self, journal: Journal) -> SymbolTable:
        made = SymbolTable(journal)
        made.by_name, made._by_identifier = dict(self.by_name), dict(self._by_identifier)
        made.invented, made.data = self.invented, self.data
        return made


def is_invented(size: Size) -> bool:
    """Whether it has a symbol that is not one of the inputs'."""
    return any(symbol.kind is not Kind.INPUT for symbol in symbols_of(size))
