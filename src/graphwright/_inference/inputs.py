"""The sizes of the main graph's inputs, which all other sizes are expressed in."""

from __future__ import annotations

from graphwright._dims import VARIES, Dim, Kind, Size, Symbol, lower, symbols_of
from graphwright._errors import DTypeError, ShapeError
from graphwright._inference.graphs import type_input
from graphwright._inference.merging import with_open_items
from graphwright._ir import Graph, Tensor, TensorType, Type, Value


def name_open_sizes(value: Value, type_: Type) -> Type:
    """An input's type, in which each unnamed size has a symbol of its own, such as `x_dim0`.

    The input is still saved as it was declared, and gets the same symbols when opened again.
    """
    if (opened := with_open_items(type_)) != type_:
        value.noted().declared = type_
    if not isinstance(type_, TensorType) or type_.shape is None or VARIES not in set(type_.shape):
        return opened
    graph = value.graph
    assert graph is not None
    symbols = graph.model.symbols
    value.noted().declared = type_

    def named(axis: int) -> Size:
        name = f"{value.name}_dim{axis}"
        while (found := symbols.get(name)) is not None and not _is_free(found, graph, value):
            name += "_"
        return symbols.named(name)

    shape = tuple(named(i) if size is VARIES else size for i, size in enumerate(type_.shape))
    return TensorType(type_.dtype, shape)


def _is_free(alone: Dim, graph: Graph, taker: Value) -> bool:
    """Whether the symbol has only been declared, with its bounds, and no input has it yet."""
    (symbol,) = symbols_of(alone)
    used: set[Symbol] = set()
    for value in graph.inputs:
        for type_ in (value is not taker and value.type, value.notes and value.notes.declared):
            if isinstance(type_, TensorType):
                used.update(*map(symbols_of, type_.shape or ()))
    return symbol.kind is Kind.INPUT and symbol not in used


def retype_input(value: Value, type_: Type) -> None:
    """Gives an input of the main graph another type. Its default must fit."""
    graph = value.graph
    assert graph is not None
    default = graph.initializers.get(value)
    if default is not None:
        require_default_fits(value.name, type_, default)
    graph.model.edits += 1  # its example may no longer fit
    old = value.type
    if isinstance(old, TensorType) and any(lower(size) < 0 for size in old.shape or ()):
        graph.doubt_proofs()  # such a size has been taken not to be negative
    type_input(graph, value, name_open_sizes(value, type_))


def require_default_fits(name: str, type_: Type, default: Tensor) -> None:
    message = f"The input {name!r} is {type_}, but its default is {default.type}."
    if not isinstance(type_, TensorType) or type_.dtype is not default.dtype:
        raise DTypeError(message)
    if type_.shape is not None:
        pairs = zip(type_.shape, default.shape, strict=False)
        if type_.rank != len(default.shape) or any(type(a) is int and a != b for a, b in pairs):
            raise ShapeError(message)
