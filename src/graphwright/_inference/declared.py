"""How a type that a model or a user gives to a value meets the inferred one."""

from __future__ import annotations

from dataclasses import dataclass, field

from graphwright._dims import (
    VARIES,
    Dim,
    Facts,
    Kind,
    Size,
    Symbol,
    as_symbol,
    equal,
    lower,
    symbols_of,
    upper,
)
from graphwright._dims.facts import raised
from graphwright._errors import DTypeError, ShapeError
from graphwright._inference.merging import with_open_items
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
        value.type = with_open_items(declared) if inferred.constraint is None else inferred
        return
    if inferred is UNKNOWN:
        inferred = TensorType(declared.dtype, None)
    if not isinstance(inferred, TensorType):
        return
    shape, trust = inferred.shape, _trust(graph)
    varies = node is not None and node.op_type in _VARY_WITH_DATA
    if shape is None and declared.shape is not None and not varies:
        invent = graph.model.symbols.invent
        shape = tuple(invent("size") if s is VARIES else resolve(s) for s in declared.shape)
        trust.names.update(*map(symbols_of, shape))
        trust.is_given = True
    elif shape is not None and declared.shape is not None:
        for ours, theirs in zip(shape, declared.shape, strict=True):
            if isinstance(ours, Dim) and ours in new_symbols and _fill(graph, ours, theirs, varies):
                new_symbols.remove(ours)
        shape = tuple(map(resolve, shape))
    value.type = TensorType(inferred.dtype or declared.dtype, shape)


def _fill(graph: Graph, ours: Dim, theirs: Size, varies: bool) -> bool:
    """Puts a declared size in the place of a symbol that was just invented, if it may."""
    if theirs is VARIES:
        return False
    trust, name = _trust(graph), as_symbol(theirs)
    if isinstance(theirs, Dim) and name is not None and name.kind is Kind.INVENTED:
        if name in trust.names:
            return False  # it is only a name: never a claim that two sizes are equal
        bounded = graph.model.symbols.define(name.name, lower(ours), upper(ours), kind=name.kind)
        trust.names |= {name, *symbols_of(bounded)}
        if bounded is not theirs:
            graph.facts.replace(theirs, bounded)
        theirs = bounded
    elif not varies and all(s.kind is Kind.INPUT or s in trust.names for s in symbols_of(theirs)):
        trust.is_given = True
    else:
        return False
    graph.facts.replace(ours, theirs)
    return True


@dataclass(slots=True)
class _Trust:
    """What has been taken from a model's own declarations."""

    names: set[Symbol] = field(default_factory=set)
    is_given: bool = False  # a rank or a size, not only a name


def _trust(graph: Graph) -> _Trust:
    facts = graph.model.graph.facts
    trust: _Trust = facts.recall(_Trust) or facts.shared.setdefault(_Trust, _Trust())
    return trust


def rests_on_declarations(graph: Graph) -> bool:
    """Whether some inferred size is a model's own word, so that a conflict proves no fault."""
    return _trust(graph).is_given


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
