"""The sizes of the main graph's inputs, which all other sizes are expressed in."""

from __future__ import annotations

from graphwright._dims import VARIES, Dim, Kind, Size, Symbol, symbols_of
from graphwright._inference.merging import with_open_items
from graphwright._ir import Graph, TensorType, Value


def name_open_sizes(value: Value) -> None:
    """Gives each unnamed size of an input a symbol of its own, such as `x_dim0`.

    The input is still saved as it was declared, and gets the same symbols when opened again.
    """
    type_ = value.type
    value.type = with_open_items(type_)
    if value.type != type_:
        value.noted().declared = type_
    if not isinstance(type_, TensorType) or type_.shape is None or VARIES not in type_.shape:
        return
    graph = value.graph
    assert graph is not None
    symbols = graph.model.symbols
    value.noted().declared = type_

    def named(axis: int) -> Size:
        name = f"{value.name}_dim{axis}"
        while (found := symbols.get(name)) is not None and not _is_free(found, graph):
            name += "_"
        return symbols.named(name)

    shape = tuple(named(i) if size is VARIES else size for i, size in enumerate(type_.shape))
    value.type = TensorType(type_.dtype, shape)


def _is_free(alone: Dim, graph: Graph) -> bool:
    """Whether the symbol has only been declared, with its bounds, and no input has it yet."""
    (symbol,) = symbols_of(alone)
    used: set[Symbol] = set()
    for value in graph.inputs:
        for type_ in (value.type, value.notes and value.notes.declared):
            if isinstance(type_, TensorType):
                used.update(*map(symbols_of, type_.shape or ()))
    return symbol.kind is Kind.INPUT and symbol not in used
