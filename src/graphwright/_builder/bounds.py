"""Declarations: bounds on the sizes of inputs, types of results, and names to be left free."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from onnx import TypeProto, helper

from graphwright._builder.state import Named, State
from graphwright._dims import Dim, Kind, Size, SymbolTable, as_symbol, is_invented, substitute
from graphwright._dims.bounds import checked_bounds
from graphwright._dims.public import public
from graphwright._errors import GraphError, ShapeError, did_you_mean
from graphwright._inference.declared import with_declared
from graphwright._inference.editing import editing
from graphwright._ir import DTypeLike, Model, as_data_type
from graphwright._ir.type_protos import type_from_proto


class Bounds(State):
    def declare_dim(
        self, name: str, *, min: int = 0, max: int | None = None, is_label: bool = False
    ) -> Dim:
        """Sets the bounds of an input's size, and retypes all that follows from it.

        If a node cannot take them, it raises and changes nothing. In a new graph the name may be
        declared before the input that has it; with `is_label`, also one that reads like a formula.
        """
        low, high = checked_bounds(name, min, max)
        model, symbols = self._model, self._model.symbols
        old = symbols.get(name)
        if old is None and not model.ir_version and (is_label or _is_name(name)):
            return public(symbols.define(name, low, high))
        symbol = None if old is None else as_symbol(old)
        if old is None or symbol is None or symbol.kind is not Kind.INPUT:
            offer = did_you_mean(name, [s.name for s in symbols.of_inputs()])
            raise ShapeError(f"No input has a size named {name!r}.{offer}")
        with editing(model, f"change the bounds of {symbol.name!r}", keeps_meaning=True):
            new = symbols.define(symbol.name, low, high)
            _replace_size(model, old, new)
        return public(new)

    def declare_type(
        self, value: Named, dtype: DTypeLike | TypeProto, shape: list[Any] | None = None
    ) -> None:
        """Gives a new node's result a type as a file does: it fills in what inference left open.

        An output is saved with these names for its sizes. What inference disproves is corrected.
        """
        found, symbols = self._value_of(value), self._model.symbols
        if found.producer is None or found.graph is None or found.uses:
            raise GraphError(f"{found.name!r} is no result of a node that nothing reads yet.")
        if not isinstance(dtype, TypeProto):
            dtype = helper.make_tensor_type_proto(as_data_type(dtype), shape)
        declared = type_from_proto(dtype, lambda text: symbols.read(text, Kind.INVENTED))
        notes = found.noted()
        notes.declared, notes.declared_proto = declared, dtype.SerializeToString()
        older = {size for read in found.producer.reads() for size in read.shape or ()}
        fresh = set(filter(is_invented, found.shape or ())) - older
        found.set_type(with_declared(found.graph, found, found.type, fresh), found.content)
        for other in filter(None, found.producer.outputs):  # which may share a size with it
            other.set_type(other.type.map_sizes(found.graph.facts.resolve), other.content)

    def reserve_names(self, *, values: Iterable[str] = (), sizes: Iterable[str] = ()) -> None:
        """Keeps the builder from choosing these names itself, for values or for inner sizes."""
        for name in values:
            self._model.journal.put(self._model.names, name, self._model.names.get(name, False))
        for name in sizes:
            self._model.symbols.named(name, Kind.INVENTED)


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
