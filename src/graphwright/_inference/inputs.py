"""The sizes of the main graph's inputs, which all other sizes are expressed in."""

from __future__ import annotations

from graphwright._dims import VARIES, Size
from graphwright._inference.merging import with_open_items
from graphwright._ir import TensorType, Value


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
    assert value.graph is not None
    symbols = value.graph.model.symbols
    value.noted().declared = type_

    def named(axis: int) -> Size:
        name = f"{value.name}_dim{axis}"
        while symbols.get(name) is not None:
            name += "_"
        return symbols.define(name)

    shape = tuple(named(i) if size is VARIES else size for i, size in enumerate(type_.shape))
    value.type = TensorType(type_.dtype, shape)
