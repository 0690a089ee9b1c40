"""How many bytes a value takes: as an expression, and at given sizes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from numbers import Integral
from typing import TypeAlias, TypeVar

from graphwright._dims import (
    LARGEST_SIZE,
    VARIES,
    Dim,
    Kind,
    Size,
    as_symbol,
    evaluate,
    product,
    symbols_of,
    total,
)
from graphwright._dims.factors import number_text
from graphwright._errors import GraphError, ShapeError
from graphwright._ir import Graph, Model, SequenceType, TensorType, Type
from graphwright._ir.types import sizes_in

ALIGNMENT = 64  # a cache line, and the widest vector register
_MOST_BYTES = 2**80  # of one value

_T = TypeVar("_T")
Sizes: TypeAlias = Mapping[str, int] | Mapping[Dim, int]

# A unit that is never negative (1, or a product of a shape's dims), and how many of it.
Footprint: TypeAlias = tuple[Size, int]


class ImpossibleSizes(ShapeError):
    """At these sizes some value would have a negative extent, so the model cannot run."""


class EnormousSizes(ShapeError):
    """At these sizes some value would take more bytes than can be addressed."""


class ByType(dict[Type, _T]):
    """A function's results. Saving asks for every value's, and `functools.cache` is slower."""

    def __init__(self, function: Callable[[Type], _T]) -> None:
        self._function = function

    def __missing__(self, type_: Type) -> _T:
        return self.setdefault(type_, self._function(type_))


def footprints_in(graph: Graph) -> ByType[Footprint | None]:
    """The bytes of each type in that graph; None where they are not known."""
    return ByType(lambda type_: _footprint(type_.map_sizes(graph.facts.resolve)))


def _footprint(type_: Type) -> Footprint | None:
    if isinstance(type_, SequenceType):
        items = [_footprint(item) for item in type_.items or [type_.element]]
        repeats = 1 if type_.items else type_.length
        if repeats == 0:
            return 1, 0
        if repeats is None or repeats is VARIES or None in items:
            return None
        size = total(unit * count for unit, count in filter(None, items)) * repeats
        return (1, size) if isinstance(size, int) else (size, 1)
    if not isinstance(type_, TensorType) or type_.shape is None or VARIES in set(type_.shape):
        return None
    bits = type_.dtype.bits
    if not bits:
        return None
    for extent in type_.shape:
        bits *= extent if isinstance(extent, int) else 1
    symbolic = [extent for extent in type_.shape if isinstance(extent, Dim)]
    if not bits or not symbolic:
        return 1, (bits + 7) // 8
    if bits % 8:
        return (product(symbolic) * bits + 7) // 8, 1
    return product(symbolic), bits // 8


def input_symbols(model: Model) -> list[str]:
    """The symbols that need a size: those of the inputs, less the ones that follow from others."""
    graph = model.graph
    sizes = (graph.facts.resolve(size) for value in graph.inputs for size in sizes_in(value.type))
    names = (sorted(s.name for s in symbols_of(size) if s.kind is Kind.INPUT) for size in sizes)
    return list(dict.fromkeys(chain.from_iterable(names)))


class Binding:
    """Sizes for a model's symbols, checked against what the model says of them.

    With `lenient`, what cannot be at these sizes is no error, but of unknown size.
    """

    def __init__(self, model: Model, sizes: Sizes | None, lenient: bool = False) -> None:
        if sizes is not None and not isinstance(sizes, Mapping):
            raise TypeError(f"sizes maps symbols to ints, as {{'batch': 8}} does: {sizes!r:.80}.")
        self.sizes: dict[str, int] = {}
        self._lenient = lenient
        self._model = model
        for name, size in (sizes or {}).items():
            self._bind(str(name), size)
        self._follow_equalities()
        if missing := [name for name in input_symbols(model) if name not in self.sizes]:
            raise GraphError(f"A size is needed for {', '.join(missing)}.")

    def _bind(self, name: str, size: object) -> None:
        if not isinstance(size, Integral) or isinstance(size, bool):
            raise TypeError(f"The size of {name} must be an int, not {size!r:.80}.")
        if not 0 <= int(size) <= LARGEST_SIZE:
            raise ShapeError(f"A size is from 0 up to 2**63 - 1, but that of {name} is not.")
        known = self._model.symbols.get(name)
        symbol = None if known is None else as_symbol(known)
        if symbol is None:
            return  # so that one mapping serves several models
        if not symbol.low <= int(size) <= symbol.high:
            raise ShapeError(f"{name} runs from {symbol.low} to {symbol.high}, but is {size}.")
        self.sizes[symbol.name] = int(size)

    def _follow_equalities(self) -> None:
        facts = self._model.graph.facts
        for name, size in list(self.sizes.items()):
            same = facts.resolve(self._model.symbols.by_name[name])
            if (other := as_symbol(same)) is not None:
                self.sizes.setdefault(other.name, size)
            if (needed := self.evaluate(same)) not in (None, size) and not self._lenient:
                assert needed is not None
                shown = same if isinstance(same, int) else f"{same}, which is {number_text(needed)}"
                raise ShapeError(f"The model needs {name} to be {shown}, but it is {size}.")

    def evaluate(self, size: Size) -> int | None:
        """None if it has a symbol without a size, such as one that depends on data."""
        if any(symbol.name not in self.sizes for symbol in symbols_of(size)):
            return None
        try:
            return evaluate(size, self.sizes)
        except ZeroDivisionError:
            if self._lenient:
                return None
            raise self.impossible(f"{size} divides by zero") from None

    def impossible(self, reason: str) -> ImpossibleSizes:
        return ImpossibleSizes(f"The model cannot run{self.where}: {reason}.")

    @property
    def where(self) -> str:
        given = ", ".join(f"{name}={size}" for name, size in self.sizes.items())
        return given and f" at {given}"

    def bytes_in(self, graph: Graph) -> ByType[int | None]:
        """The bytes of each type in that graph; None where they are not known."""
        return ByType(partial(self._bytes, graph))

    def _bytes(self, graph: Graph, type_: Type) -> int | None:
        try:
            found = _footprint(type_.map_sizes(lambda s: self._extent(graph.facts.resolve(s))))
        except ImpossibleSizes:
            if graph.parent is None:
                raise
            return 0  # a body that cannot run at these sizes is one that does not
        if found is not None and found[1] > _MOST_BYTES:
            if self._lenient:
                return None
            raise EnormousSizes(f"{type_!s:.200} is past the limit of 2**80 bytes{self.where}.")
        return found and found[1]

    def _extent(self, size: Size) -> Size:
        if (number := self.evaluate(size)) is None or (number < 0 and self._lenient):
            return VARIES
        if number < 0:
            raise self.impossible(f"the size {size} would be {number_text(number)}")
        return number
