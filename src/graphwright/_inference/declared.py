"""How a type that a model or a user gives to a value meets the inferred one."""

from __future__ import annotations

from graphwright._dims import VARIES, Dim, Facts, Kind, Size, as_symbol, equal, symbols_of
from graphwright._errors import DTypeError, ShapeError
from graphwright._ir import UNKNOWN, Graph, Node, TensorType, Type, Value

# An exporter that traced one run declares that run's size here, which holds for no other.
_VARY_WITH_DATA = frozenset(["NonZero", "Unique", "Compress", "NonMaxSuppression", "If", "Loop"])


def disproves(inferred: Type, declared: Type) -> bool:
    if not isinstance(inferred, TensorType) or not isinstance(declared, TensorType):
        constraints = {inferred.constraint, declared.constraint}
        return None not in constraints and len(constraints) > 1
    if inferred.dtype and declared.dtype and inferred.dtype is not declared.dtype:
        return True
    if inferred.shape is None or declared.shape is None:
        return False
    if len(inferred.shape) != len(declared.shape):
        return True
    return any(map(disproves_size, inferred.shape, declared.shape))


def disproves_size(inferred: Size, declared: Size) -> bool:
    """A fixed size is also disproved by one that plainly follows the inputs' free sizes."""
    if declared is VARIES:
        return False
    follows_inputs = isinstance(inferred, Dim) and all(
        symbol.kind is Kind.INPUT for symbol in symbols_of(inferred)
    )
    return equal(inferred, declared) is False or (follows_inputs and isinstance(declared, int))


def apply_declared(graph: Graph, node: Node | None, value: Value, new_symbols: set[Size]) -> None:
    """Fills in what inference left open; `new_symbols` are those that it invented for this node."""
    assert value.notes is not None
    declared, inferred = value.notes.declared, value.type
    if declared is None or declared is inferred:
        return
    resolve = graph.facts.resolve
    if disproves(inferred.map_sizes(resolve), declared.map_sizes(resolve)):
        graph.corrections[value] = f"{value.name!r} is declared {declared} but is {inferred}"
        return
    if not isinstance(declared, TensorType):
        value.type = declared if inferred.constraint is None else inferred
        return
    if inferred is UNKNOWN:
        inferred = TensorType(declared.dtype, None)
    if not isinstance(inferred, TensorType):
        return
    shape = inferred.shape
    varies = node is not None and node.op_type in _VARY_WITH_DATA
    if shape is None and declared.shape is not None and not varies:
        invent = graph.model.symbols.invent
        shape = tuple(invent("size") if size is VARIES else size for size in declared.shape)
        _take_on_trust(graph, shape)
    elif shape is not None and declared.shape is not None:
        for ours, theirs in zip(shape, declared.shape, strict=True):
            if isinstance(ours, Dim) and ours in new_symbols and _fills(graph, theirs, varies):
                graph.facts.replace(ours, theirs)
                new_symbols.remove(ours)
                _take_on_trust(graph, (theirs,))
        shape = tuple(map(resolve, shape))
    value.type = TensorType(inferred.dtype or declared.dtype, shape)


def _fills(graph: Graph, declared: Size, varies: bool) -> bool:
    if declared is VARIES:
        return False
    taken = _trusted(graph)
    name = as_symbol(declared)
    if name is not None and name.kind is Kind.INVENTED:
        return name not in taken  # only a name: never a claim that two sizes are equal
    return not varies and all(s.kind is Kind.INPUT or s in taken for s in symbols_of(declared))


def _trusted(graph: Graph) -> set[object]:
    trusted: set[object] = graph.model.graph.facts.shared.setdefault("trusted", set())
    return trusted


def _take_on_trust(graph: Graph, sizes: tuple[Size, ...]) -> None:
    _trusted(graph).update(sizes, *map(symbols_of, sizes))


def rests_on_declarations(graph: Graph) -> bool:
    """Whether some inferred size is a model's own word, so that a conflict proves no fault."""
    return bool(_trusted(graph))


def sharpen(facts: Facts, value: Value, asserted: Type) -> Type:
    """The value's type with what the user asserts, which must not contradict it."""
    inferred = value.type
    if inferred is UNKNOWN:
        return asserted
    message = f"{value.name!r} is {inferred}, so it cannot be declared {asserted}."
    if not isinstance(inferred, TensorType) or not isinstance(asserted, TensorType):
        if disproves(inferred, asserted):
            raise DTypeError(message)
        return inferred
    if inferred.dtype and asserted.dtype and inferred.dtype is not asserted.dtype:
        raise DTypeError(message)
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
