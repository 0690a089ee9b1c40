"""Changes what a model takes and gives: its ends, their names and their sizes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from onnx import TypeProto

from graphwright._dims import VARIES, Dim, Size, as_symbol, lower, substitute, symbols_of, upper
from graphwright._eager.ops.emitter import dtype_of
from graphwright._errors import GraphError, ShapeError, did_you_mean
from graphwright._inference.inputs import name_open_sizes
from graphwright._ir import UNKNOWN, Graph, Model, Node, TensorType, Type, Value, sorted_nodes
from graphwright._ir.type_protos import write_size
from graphwright._passes.edit.rewiring import detach, forget_declared, outermost
from graphwright._passes.edit.transaction import faults

# A free size that goes into one of these comes out again, unless a fixed one stands against it.
_KEEP_SIZES = frozenset(["Reshape", "Expand", "Add", "Sub", "Mul", "Div", "Pow", "Where"])


def cut(graph: Graph, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
    """Keeps what the outputs need. Inputs of the model that are still read follow the given."""
    if not outputs:
        raise GraphError("A part needs at least one output.")
    for value in inputs:
        if value not in graph.inputs:
            _make_input(graph, value)
    needed: set[Value] = set()
    kept: set[Node] = set()
    pending = [*outputs, *inputs, *graph.trained.values()]
    while pending:
        if (value := pending.pop()) not in needed:
            needed.add(value)
            pending += graph.quantization.get(value, {}).values()
            if value.producer is not None and value.producer not in kept:
                kept.add(value.producer)
                pending += value.producer.reads()
                for inner in (g for body in value.producer.subgraphs() for g in body.walk()):
                    pending += [v for v in inner.pinned_values() if v.graph is graph]
    graph.set_outputs(outputs)
    for node in reversed(list(sorted_nodes(graph))):
        if node not in kept:
            graph.remove(node)
    for value in [v for v in graph.values.values() if v.producer is None and v not in needed]:
        graph.initializers.pop(value, None)
        del graph.values[value.name]
        value.graph = None
    graph.inputs = list(dict.fromkeys([*inputs, *(v for v in graph.inputs if v in needed)]))
    graph.quantization = {v: p for v, p in graph.quantization.items() if v in needed}


def _make_input(graph: Graph, value: Value) -> None:
    if value.type is UNKNOWN or (isinstance(value.type, TensorType) and not value.type.dtype):
        raise GraphError(
            f"{value.name!r} cannot be an input: its type is not known.",
            hint="declare it with set_data_type and set_shape.",
        )
    if value.producer is not None:
        detach(value)
    graph.initializers.pop(value, None)
    value.tensor = None
    if value.notes is not None:
        value.notes.declared = value.notes.declared_proto = None


def rename_values(graph: Graph, names: Mapping[Value, str]) -> None:
    """All at once, so names can be swapped. An input or output may take up a former name."""
    model = graph.model
    held = {v.name for inner in graph.walk() for v in inner.values.values() if v not in names}
    freed = {value.name for value in names}
    for value, name in names.items():
        if not isinstance(name, str) or not name:
            raise GraphError(f"A name must be a string that is not empty, not {name!r}.")
        may_restore = name in freed or value.is_output or value in graph.inputs
        if name in held or (model.names.get(name) and not may_restore):
            raise GraphError(f"Cannot rename {value.name!r}: the name {name!r} is already used.")
        held.add(name)
    for value in names:
        del graph.values[value.name]
    for value, name in names.items():
        value.name = name
        graph.define(value)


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
        return type_.map_sizes(lambda size: substitute(size, changes))

    for value in graph.inputs:
        if (type_ := changed(value.type)) is not value.type:
            set_input_type(value, type_)
    for value in (v for inner in model.graphs() for v in inner.values.values()):
        notes = value.notes
        if notes is not None and notes.asserted is not None:
            notes.asserted = changed(notes.asserted)
        is_input = value.graph is graph and value.producer is None
        if notes is not None and notes.declared is not None and not is_input:
            _declare(value, changed(notes.declared))


def declare_fixed(output: Value, was: Type) -> None:
    """An output may have a name of its own for a size. Once that size is fixed, it says so."""
    types = was, output.type, output.notes and output.notes.declared
    shapes = [t.shape for t in types if isinstance(t, TensorType) and t.shape is not None]
    if len(shapes) == len(types) and len(set(map(len, shapes))) == 1:
        sizes = (
            now if isinstance(now, int) and now != old else stated
            for old, now, stated in zip(*shapes, strict=True)
        )
        _declare(output, TensorType(dtype_of(output), tuple(sizes)))


def read_size(model: Model, size: int | str) -> Size:
    if isinstance(size, str) and size:
        return model.symbols.read(size)
    if isinstance(size, bool | str) or not hasattr(size, "__index__") or not 0 <= size < 2**63:
        raise ShapeError(f"A size is a name or a whole number from 0 up, not {size!r}.")
    return int(size)


def _declare(value: Value, type_: Type) -> None:
    """Keeps the rest of the stated proto, such as denotations."""
    notes = value.noted()
    old, serialised = notes.declared, notes.declared_proto
    if type_ is old:
        return
    notes.declared, notes.declared_proto = type_, None
    if serialised and isinstance(old, TensorType) and isinstance(type_, TensorType):
        proto = TypeProto.FromString(serialised)
        if len(old.shape or ()) == len(type_.shape or ()) > 0:
            for dim, was, now in zip(
                proto.tensor_type.shape.dim, old.dims, type_.dims, strict=True
            ):
                if was != now:
                    dim.ClearField("value")
                    write_size(dim, now)
            notes.declared_proto = proto.SerializeToString()


def set_input_type(value: Value, type_: Type) -> None:
    assert value.graph is not None
    default = value.graph.initializers.get(value)
    if default is not None and isinstance(type_, TensorType) and type_.shape is not None:
        pairs = zip(type_.shape, default.shape, strict=False)
        if len(type_.shape) != len(default.shape) or any(
            type(a) is int and a != b for a, b in pairs
        ):
            raise ShapeError(f"{value.name!r} cannot be {type_}: its default is {default.type}.")
    _declare(value, type_)
    value.type = type_
    name_open_sizes(value)


def free_size(graph: Graph, value: Value, axis: int, name: str) -> Size:
    type_ = value.type
    if value not in graph.inputs or not isinstance(type_, TensorType) or type_.shape is None:
        raise GraphError(f"{value.name!r} is not an input tensor of known rank.")
    if not -type_.rank <= axis < type_.rank:
        raise ShapeError(f"{value.name!r} is {type_}, which has no axis {axis}.")
    shape, old = list(type_.shape), type_.shape[axis]
    size = shape[axis] = read_size(graph.model, name)
    if size is VARIES or as_symbol(size) is None:
        raise ShapeError(f"A free size needs a name, not {name!r}.")
    forget_declared(graph)
    for notes in (v.notes for inner in graph.walk() for v in inner.values.values() if v.producer):
        if notes is not None and notes.asserted is not None:  # it may have followed from this size
            notes.asserted = notes.asserted.map_sizes(lambda s: VARIES if s == old else s)
    set_input_type(value, TensorType(type_.dtype, tuple(shape)))
    return size


def pinning_nodes(graph: Graph, size: Size) -> list[str]:
    """The nodes that work, or keep their meaning, for only one value of the symbol."""
    symbols = symbols_of(size)

    def follows(value: Value | None) -> bool:
        shape = value.type.shape if value and isinstance(value.type, TensorType) else None
        return any(symbols & symbols_of(dim) for dim in shape or ())

    pins = {outermost(node, graph) for node, _ in faults(graph.model)}
    is_pinned = isinstance(graph.facts.resolve(size), int)
    for node in graph.nodes:
        loses_it = any(map(follows, node.inputs)) and not any(map(follows, node.outputs))
        may_lose_it = node.op_type in ("Shape", "Size") or node.op_type.startswith("Reduce")
        if loses_it and (node.op_type in _KEEP_SIZES or (is_pinned and not may_lose_it)):
            pins.add(node)
    return [node.label for node in graph.nodes if node in pins]
