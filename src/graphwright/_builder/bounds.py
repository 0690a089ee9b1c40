"""Bounds on the sizes of inputs."""

from __future__ import annotations

from graphwright._builder.state import State
from graphwright._dims import Dim, Kind, Size, SymbolTable, as_symbol, substitute
from graphwright._dims.bounds import checked_bounds
from graphwright._dims.public import public
from graphwright._errors import ShapeError, did_you_mean
from graphwright._inference.editing import editing
from graphwright._ir import Model


class Bounds(State):
    def declare_dim(self, name: str, *, min: int = 0, max: int | None = None) -> Dim:
        """Sets the bounds of an input's size, and retypes all that follows from it.

        If a node cannot take them, it raises and changes nothing. In a new graph the name may be
        declared before the input that has it.
        """
        low, high = checked_bounds(name, min, max)
        model, symbols = self._model, self._model.symbols
        old = symbols.get(name)
        if old is None and not model.ir_version and _is_name(name):
            return public(symbols.define(name, low, high))
        symbol = None if old is None else as_symbol(old)
        if old is None or symbol is None or symbol.kind is not Kind.INPUT:
            offer = did_you_mean(name, [s.name for s in symbols.of_inputs()])
            raise ShapeError(f"No input has a size named {name!r}.{offer}")
        with editing(model, f"change the bounds of {symbol.name!r}", keeps_meaning=True):
            new = symbols.define(symbol.name, low, high)
            _replace_size(model, old, new)
        return public(new)


def _is_name(text: str) -> bool:
    table = SymbolTable()
    table.read(text)
    return table.get(text) is not None


def _replace_size(model: Model, old: Dim, new: Dim) -> None:
    """In the types that are stated; inference does the others."""

    def replaced(size: Size) -> Size:
        return substitute(size, {old: new})

    for value in model.graph.inputs:
        value.set_type(value.type.map_sizes(replaced), value.content)
    for graph in model.graphs():
        for notes in (value.noted() for value in graph.values.values() if value.notes):
            notes.declared = notes.declared and notes.declared.map_sizes(replaced)
            notes.asserted = notes.asserted and notes.asserted.map_sizes(replaced)
