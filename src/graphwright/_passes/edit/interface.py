"""Changes what a model takes and gives: its ends, their names and their sizes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from graphwright._dims import VARIES, Dim, Size, as_symbol, lower, substitute, symbols_of, upper
from graphwright._errors import GraphError, ShapeError, did_you_mean
from graphwright._inference.declared import declare
from graphwright._inference.inputs import retype_input
from graphwright._ir import UNKNOWN, Graph, Model, TensorType, Type, Value
from graphwright._ir.rewiring import Rewirer, detach


def cut(graph: Graph, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
    """Keeps what the outputs need. Inputs of the model that are still read follow the given."""
    if not outputs:
        raise GraphError("A part needs at least one output.")
    earlier = graph.inputs
    for value in inputs:
        if value not in earlier:
            _make_input(graph, value)
    graph.set_outputs(outputs)
    # An annotation keeps its parameters for as long as its value is needed.
    while True:
        pinned = {*inputs, *graph.trained.values()}
        pinned.update(v for parameters in graph.quantization.values() for v in parameters.values())
        pinned.update(v for inner in list(graph.walk())[1:] for v in inner.pinned_values())
        removed = Rewirer(pinned).erase(graph.nodes)
        for value in list(graph.values.values()):
            if not (value.producer or value.uses or value.is_output or value in pinned):
                graph.remove_value(value)
        stale = [value for value in graph.quantization if value.graph is None]
        for value in stale:
            graph.annotate(value, None)
        if not stale and not (removed and graph.model.annotated):
            break
    graph.set_inputs(list(dict.fromkeys([*inputs, *(v for v in earlier if v.graph is graph)])))


def _make_input(graph: Graph, value: Value) -> None:
    if value.type is UNKNOWN or (isinstance(value.type, TensorType) and not value.type.dtype):
        raise GraphError(
            f"{value.name!r} cannot be an input: its type is not known.",
            hint="declare it with set_data_type and set_shape.",
        )
    detach(value)
    graph.set_default(value, None)
    value.set_tensor(None)
    declare(value, None)


def rename_values(graph: Graph, names: Mapping[Value, str]) -> None:
    """All at once, so names can be swapped. An input or output may take up a former name."""
    model = graph.model
    freed, given = {value.name for value in names}, set()

    def is_free(name: str, taker: Value) -> bool:
        if not model.names.get(name) or name in freed:
            return True
        is_interface = taker.is_output or taker in graph.inputs
        return is_interface and all(name not in inner.values for inner in graph.root.walk())

    for value, name in names.items():
        if not isinstance(name, str) or not name:
            raise GraphError(f"A name must be a string that is not empty, not {name!r}.")
        if name in given or not is_free(name, value):
            raise GraphError(f"Cannot rename {value.name!r}: the name {name!r} is already used.")
        given.add(name)
    for value, name in names.items():
        assert value.graph is not None
        value.graph.rename(value, name)


def replace_symbols(model: Model, sizes: Mapping[str, int | str]) -> None:
    """Renames symbols, or fixes them, in every type that is stated."""
    graph = model.graph
    known: set[str] = set()

    def note(size: Size) -> Size:
        known.update(symbol.name for symbol in symbols_of(size) if size is not VARIES)
        return size

    for value in (*graph.inputs, *graph.outputs):
        value.type.map_sizes(note)
        ((value.notes and value.notes.declared) or UNKNOWN).map_sizes(note)
    changes: dict[Dim, Size] = {}
    for name, size in sizes.items():
        if name not in known:
            offer = did_you_mean(name, sorted(known))
            raise ShapeError(f"No input or output has a size named {name!r}.{offer}")
        old = model.symbols.named(name)
        if isinstance(size, str) and size.isidentifier() and model.symbols.get(size) is None:
            model.symbols.define(size, lower(old), upper(old))
        new = changes[old] = read_size(model, size)
        if isinstance(new, int) and not lower(old) <= new <= upper(old):
            raise ShapeError(
                f"{name} runs from {lower(old)} to {upper(old)}, so it cannot be {new}."
            )

    def changed(type_: Type) -> Type:
        try:
            return type_.map_sizes(lambda size: substitute(size, changes))
        except ZeroDivisionError:
            raise ShapeError(f"With {dict(sizes)}, a size of {type_} divides by 0.") from None

    for value in graph.inputs:
        if (type_ := changed(value.type)) is not value.type:
            set_input_type(value, type_)
    for value in (v for inner in model.graphs() for v in inner.values.values()):
        notes = value.notes
        if notes is not None and notes.asserted is not None:
            value.noted().asserted = changed(notes.asserted)
        is_input = value.graph is graph and value.producer is None
        if notes is not None and notes.declared is not None and not is_input:
            declare(value, changed(notes.declared))


def declare_fixed(output: Value, was: Type) -> None:
    """An output may have a name of its own for a size. Once that size is fixed, it says so."""
    types = was, output.type, output.notes and output.notes.declared
    shapes = [t.shape for t in types if isinstance(t, TensorType) and t.shape is not None]
    if len(shapes) == len(types) and len(set(map(len, shapes))) == 1:
        sizes = (
            now if isinstance(now, int) and now != old else stated
            for old, now, stated in zip(*shapes, strict=True)
        )
        declare(output, TensorType(output.dtype, tuple(sizes)))


def read_size(model: Model, size: int | str) -> Size:
    if isinstance(size, str) and size:
        return model.symbols.read(size)
    if isinstance(size, bool | str) or not hasattr(size, "__index__") or not 0 <= size < 2**63:
        raise ShapeError(f"A size is a name or a whole number from 0 up, not {size!r}.")
    return int(size)


def set_input_type(value: Value, type_: Type) -> None:
    declare(value, type_)
    retype_input(value, type_)


def free_size(graph: Graph, value: Value, axis: int, name: str) -> None:
    type_ = value.type
    if value not in graph.inputs or not isinstance(type_, TensorType) or type_.shape is None:
        raise GraphError(f"{value.name!r} is not an input tensor of known rank.")
    if not -type_.rank <= axis < type_.rank:
        raise ShapeError(f"{value.name!r} is {type_}, which has no axis {axis}.")
    shape, old = list(type_.shape), type_.shape[axis]
    size = shape[axis] = read_size(graph.model, name)
    if size is VARIES or not isinstance(size, Dim) or as_symbol(size) is None:
        raise ShapeError(f"A free size needs a name, not {name!r}.")
    for made in (v for inner in graph.walk() for v in inner.values.values() if v.producer):
        if asserted := made.notes and made.notes.asserted:  # it may have followed from this size
            made.noted().asserted = asserted.map_sizes(lambda s: VARIES if s == old else s)
    set_input_type(value, TensorType(type_.dtype, tuple(shape)))
