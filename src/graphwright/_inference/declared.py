"""How a type that a model or a user gives to a value meets the inferred one."""

from __future__ import annotations

from collections.abc import Callable

from onnx import TypeProto

from graphwright._dims import (
    VARIES,
    Dim,
    Facts,
    Kind,
    Size,
    as_symbol,
    equal,
    lower,
    symbols_of,
    upper,
)
from graphwright._dims.facts import raised
from graphwright._errors import DTypeError, ShapeError
from graphwright._inference.merging import shapeless, with_open_items
from graphwright._inference.operators import operator_if_known
from graphwright._ir import UNKNOWN, Graph, Model, TensorType, Type, Value
from graphwright._ir.type_protos import write_size

# An exporter that traced one run declares that run's size here, which holds for no other.
_VARY_WITH_DATA = frozenset(["NonZero", "Unique", "Compress", "NonMaxSuppression", "If", "Loop"])


def disproves(inferred: Type, declared: Type) -> bool:
    if inferred.constraint and declared.constraint and inferred.constraint != declared.constraint:
        return True
    if not isinstance(inferred, TensorType) or not isinstance(declared, TensorType):
        return False
    if inferred.shape is None or declared.shape is None:
        return False
    if len(inferred.shape) != len(declared.shape):
        return True
    return any(map(disproves_size, inferred.shape, declared.shape))


def disproves_size(inferred: Size, declared: Size) -> bool:
    """Exporters take sizes to be 2 or more, so a difference at 0 or 1 alone is none."""
    if declared is VARIES or inferred is VARIES or inferred == declared:
        return False
    symbols = symbols_of(inferred) | symbols_of(declared)
    if any(symbol.kind is not Kind.INPUT for symbol in symbols):
        return equal(inferred, declared) is False
    floors = {symbol: 2 for symbol in symbols if symbol.high >= 2}
    same = equal(raised(inferred, floors), raised(declared, floors))
    # A fixed size is also disproved by one that plainly follows the inputs' free sizes.
    return same is False or (same is None and isinstance(declared, int))


def credible(graph: Graph, value: Value, stated: Type) -> Type:
    """As much of a stated type as a rewrite may rest on, while the model doubts such types.

    Runtimes enforce element types, but not shapes: an exporter writes those of the run that it
    traced, and in a function those of one call. Only an unknown operator's rank is taken on trust.
    """
    if not graph.model.doubts_declared:
        return stated
    if graph.root is not graph.model.graph:
        return UNKNOWN
    node = value.producer
    is_opaque = node is not None and node.domain and operator_if_known(node).rule is None
    return stated.map_sizes(lambda _: VARIES) if is_opaque else shapeless(stated)


def leans_on_declarations(model: Model) -> bool:
    """Whether any type may depend on whether the model doubts what is declared or asserted."""
    for graph in model.graphs():
        in_function = graph.root is not model.graph
        for value in graph.values.values():
            if value.notes and (value.notes.asserted or (in_function and value.notes.declared)):
                return True
    return rests_on_declarations(model.graph)


def with_declared(graph: Graph, value: Value, inferred: Type, new_symbols: set[Size]) -> Type:
    """Fills in what inference left open; `new_symbols` are those that it invented for this node."""
    declared, node = value.notes and value.notes.declared, value.producer
    if graph.corrections:
        graph.journal.drop(graph.corrections, value)
    if declared is None or declared is inferred:
        return inferred
    resolve = graph.facts.resolve
    if disproves(inferred.map_sizes(resolve), declared.map_sizes(resolve)):
        correction = f"{value.name!r} is declared {declared} but is {inferred}"
        graph.journal.put(graph.corrections, value, correction)
        return inferred
    proofs = graph.root.proofs
    if graph.model.doubts_declared and graph.root is not graph.model.graph:
        return inferred
    if not isinstance(declared, TensorType):
        if inferred.constraint is not None:
            return inferred
        if declared != shapeless(declared):
            _trust(graph, value)
        return with_open_items(credible(graph, value, declared))
    if inferred is UNKNOWN:
        inferred = TensorType(declared.dtype, None)
    if not isinstance(inferred, TensorType):
        return inferred
    shape = inferred.shape
    varies = node is not None and node.op_type in _VARY_WITH_DATA
    if shape is None and declared.shape is not None and not varies:
        invent, taken = graph.model.symbols.invent, credible(graph, value, declared)
        if isinstance(taken, TensorType) and taken.shape is not None:
            shape = tuple(invent("size") if s is VARIES else resolve(s) for s in taken.shape)
        for symbol in {symbol for size in shape or () for symbol in symbols_of(size)}:
            graph.journal.put(proofs.names, symbol, None)
        _trust(graph, value)
    elif shape is not None and declared.shape is not None:
        for ours, theirs in zip(shape, declared.shape, strict=True):
            if isinstance(ours, Dim) and ours in new_symbols and _fill(value, ours, theirs, varies):
                new_symbols.remove(ours)
        shape = tuple(map(resolve, shape))
    return TensorType(inferred.dtype or declared.dtype, shape)


def _fill(value: Value, ours: Dim, theirs: Size, varies: bool) -> bool:
    """Puts a declared size in the place of a symbol that was just invented, if it may."""
    if theirs is VARIES:
        return False
    graph = value.graph
    assert graph is not None
    proofs, name = graph.root.proofs, as_symbol(theirs)
    if isinstance(theirs, Dim) and name is not None and name.kind is Kind.INVENTED:
        if name in proofs.names:
            return False  # it is only a name: never a claim that two sizes are equal
        bounded = graph.model.symbols.define(name.name, lower(ours), upper(ours), kind=name.kind)
        for symbol in (name, *symbols_of(bounded)):
            graph.journal.put(proofs.names, symbol, None)
        if bounded is not theirs:
            graph.facts.replace(theirs, bounded)
        theirs = bounded
    elif not varies and all(s.kind is Kind.INPUT or s in proofs.names for s in symbols_of(theirs)):
        _trust(graph, value)
        if graph.model.doubts_declared:
            return False
    else:
        return False
    graph.facts.replace(ours, theirs)
    return True


def _trust(graph: Graph, value: Value) -> None:
    graph.journal.set(proofs := graph.root.proofs, "trusts_declared", True)
    if value.producer is not None and not value.producer.domain:
        graph.journal.put(proofs.by_data, value, None)


def rests_on_declarations(graph: Graph) -> bool:
    """Whether some inferred size is a model's own word, so that a conflict proves no fault."""
    return graph.root.proofs.trusts_declared


def declare(value: Value, type_: Type | None) -> None:
    """Changes a declared type. The rest of the stated proto, such as denotations, is kept."""
    old = value.notes and value.notes.declared
    if type_ == old:
        return
    notes = value.noted()
    serialised = notes.declared_proto
    notes.declared, notes.declared_proto = type_, None
    if not serialised or not isinstance(old, TensorType) or not isinstance(type_, TensorType):
        return
    if old.dtype is type_.dtype and len(old.shape or ()) == len(type_.shape or ()) > 0:
        proto = TypeProto.FromString(serialised)
        for dim, was, now in zip(proto.tensor_type.shape.dim, old.dims, type_.dims, strict=True):
            if was != now:
                dim.ClearField("value")
                write_size(dim, now)
        notes.declared_proto = proto.SerializeToString()


def restate(value: Value, change: Callable[[Type], Type]) -> None:
    """Changes the types that the model has declared and the user has asserted."""
    if (notes := value.notes) is not None:
        declare(value, notes.declared and change(notes.declared))
        if notes.asserted is not None:
            value.noted().asserted = change(notes.asserted)


def sharpen(facts: Facts, value: Value, inferred: Type, asserted: Type) -> Type:
    """The inferred type with what the user asserts, which must not contradict it."""
    if inferred is UNKNOWN and isinstance(asserted, TensorType):
        inferred = TensorType(asserted.dtype, None)
    message = f"{value.name!r} is {inferred}, so it cannot be declared {asserted}."
    if disproves(shapeless(inferred), shapeless(asserted)):
        raise DTypeError(message)
    if not isinstance(inferred, TensorType) or not isinstance(asserted, TensorType):
        return asserted if inferred is UNKNOWN else inferred
    shape = inferred.shape if asserted.shape is None else asserted.shape
    if inferred.shape is not None and asserted.shape is not None:
        pairs = list(zip(map(facts.resolve, inferred.shape), asserted.shape, strict=False))
        if len(inferred.shape) != len(asserted.shape) or False in [equal(*p) for p in pairs]:
            raise ShapeError(message)
        shape = tuple(a if b is VARIES or isinstance(a, int) else b for a, b in pairs)
    elif shape is not None and value.graph is not None:
        invent = value.graph.model.symbols.invent
        shape = tuple(invent("size") if size is VARIES else size for size in shape)
    return TensorType(inferred.dtype or asserted.dtype, shape)
