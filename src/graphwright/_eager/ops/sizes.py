"""Symbolic dims, and lists that hold dims or values, as tensors that the graph computes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import groupby
from typing import Any

from graphwright._dims import Dim, Formula, Size, Symbolic
from graphwright._dims.dim import as_factor, from_factor, from_terms, terms_of
from graphwright._dims.factors import Opaque
from graphwright._dims.formulas import kind_of
from graphwright._dims.linear import as_linear
from graphwright._dims.public import PublicShape, inner
from graphwright._eager.handle import Handle
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.formulas import OPERATIONS, emit_formula, formula_key
from graphwright._eager.ops.literals import hold_exactly, is_array, read_literal
from graphwright._eager.ops.operands import constant_value, literal_dtype, takes_vector
from graphwright._eager.ops.versions import newest
from graphwright._errors import DTypeError, ShapeError
from graphwright._inference import Operator
from graphwright._ir import DataType, Graph, Value
from graphwright._ir.dtypes import BOOL, INT64, STRING


class _NoSource(ShapeError):
    """No value has this size."""


def leaves(given: Any) -> Iterator[Any]:
    if isinstance(given, (list, tuple)):
        for item in given:
            yield from leaves(item)
    else:
        yield given


def map_nested(change: Callable[[Any], Any], given: Any) -> Any:
    """With each item of its lists and tuples changed, and each bound of its slices.

    Operands come in through here, so a user's dims become the interned ones.
    """
    if type(given) is slice:
        return slice(*(change(inner(bound)) for bound in (given.start, given.stop, given.step)))
    if not isinstance(given, (list, tuple)):
        return change(inner(given))
    if type(given) is PublicShape:
        given = tuple(given)
    items = [map_nested(change, item) for item in given]
    return type(given)(*items) if hasattr(given, "_fields") else type(given)(items)


def is_computed(given: Any) -> bool:
    """Whether it takes nodes to make a tensor of this operand."""
    if isinstance(given, (list, tuple)):
        return any(isinstance(x, Value) or is_computed(x) for x in given if type(x) is not int)
    return isinstance(given, (Symbolic, Handle))


def undeferred(given: Any) -> Any:
    """With a value for each holder that `gather` has left closed. This adds their nodes."""
    return map_nested(lambda x: x._value if isinstance(x, Handle) else x, given)


def emit_operands(emit: Emitter, operator: Operator, operands: Sequence[Any]) -> list[Any]:
    """Makes values of the operands that are computed. A dim takes its type as a number would."""
    signature = operator.signature
    if len(newest(signature).inputs) != len(signature.inputs):
        signature = newest(signature)
    operands = [undeferred(given) if is_computed(given) else given for given in operands]
    typed: list[Value | None] = []
    literals = {}
    for slot, given in enumerate(operands):
        if is_array(given):
            given = constant_value(emit.space, given)
        value = next((leaf for leaf in leaves(given) if isinstance(leaf, Value)), None)
        if value is None and given is not None:
            numbers = [kind_of(x)() if isinstance(x, Symbolic) else x for x in leaves(given)]
            literals[slot] = read_literal(numbers)
        typed.append(value)
    made = list(operands)
    for slot, given in enumerate(operands):
        if is_computed(given):
            like = typed[slot]
            dtype = like.dtype if like else literal_dtype(signature, slot, typed, literals)
            is_short = isinstance(given, Symbolic) and takes_vector(signature, slot)
            made[slot] = tensor_of(emit, [given] if is_short else given, dtype)
    return made


def tensor_of(emit: Emitter, given: Any, dtype: DataType = INT64) -> Value:
    """A dim, or a list of dims, numbers and values, stacked as NumPy would stack it."""
    given = inner(given)  # a formula keeps its operands as it was given them
    if isinstance(given, Value):
        return given
    if not is_computed(given):
        return constant_value(emit.space, hold_exactly(read_literal(given), dtype))
    if isinstance(given, Formula):
        make = partial(emit_formula, emit, given, dtype, partial(tensor_of, emit))
        return once(emit, (formula_key(given), dtype), make)
    if dtype is not INT64 and isinstance(given, Dim):
        if dtype in (BOOL, STRING):
            raise DTypeError(f"The size {given} cannot stand for a {dtype.label}.")
        return once(emit, (given, dtype), lambda: emit.cast(_scalar(emit, given), dtype))
    if isinstance(given, Dim):
        return _scalar(emit, given)
    if all(type(item) in (int, Dim) for item in given):
        return once(emit, (tuple(given), dtype), lambda: _stack(emit, given, dtype))
    return _stack(emit, given, dtype)


def _stack(emit: Emitter, items: Sequence[Any], dtype: DataType) -> Value:
    parts = []
    for computed, run in groupby(items, lambda item: is_computed([item])):
        if computed:
            parts += [_row(emit, item, dtype) for item in run]
        else:
            parts.append(tensor_of(emit, list(run), dtype))
    if len({len(shape) for part in parts if (shape := part.shape) is not None}) > 1:
        raise ShapeError(
            f"The items of a list must have one shape, but this is {list(items)!r:.160}.",
            hint="op.Concat joins vectors end to end.",
        )
    return parts[0] if len(parts) == 1 else emit("Concat", *parts, axis=0)


def _row(emit: Emitter, item: Any, dtype: DataType) -> Value:
    def unsqueezed() -> Value:
        return emit("Unsqueeze", tensor_of(emit, item, dtype), [0])

    def read() -> Value:
        source = _source(emit, item, _inputs) if dtype is INT64 else None
        return unsqueezed() if source is None else emit("Gather", source[0], [source[1]])

    return once(emit, ("row", item, dtype), read) if isinstance(item, Dim) else unsqueezed()


def once(emit: Emitter, key: object, make: Callable[[], Value]) -> Value:
    """Kept with the graph's facts until the next edit, which may change what the nodes compute."""
    facts, key = emit.space.graph.facts, ("emitted", emit.space.model.edits, key)
    value: Value | None = facts.recall(key)
    if value is None or value.graph is None:
        value = facts.share(key, make())
    return value


def _scalar(emit: Emitter, size: Size) -> Value:
    if not isinstance(size, Dim):
        return tensor_of(emit, size)

    def make() -> Value:
        source = _source(emit, size, _inputs)
        if source is None:
            try:
                with emit.space.transaction():
                    value = _compute(emit, size)
                value.set_type(value.type, (size,))
                return value
            except _NoSource:
                if (source := _source(emit, size, _newest_first)) is None:
                    raise
        return emit("Gather", *source)

    return once(emit, size, make)


def _compute(emit: Emitter, size: Dim) -> Value:
    factor = as_factor(size)
    if isinstance(factor, Opaque):
        operation = OPERATIONS[factor.operation]
        return reduce(partial(operation, emit), [_scalar(emit, a) for a in factor.arguments])
    if factor is not None:
        source = _source(emit, size, _newest_first)
        return _solved(emit, size) if source is None else emit("Gather", *source)
    terms = terms_of(size)
    parts: list[Size]
    if len(terms) > 1:
        op_type, parts = "Add", [from_terms({monomial: c}) for monomial, c in terms.items()]
    else:
        ((monomial, coefficient),) = terms.items()
        scaled = [from_terms({monomial: 1}), coefficient]
        op_type, parts = "Mul", scaled if coefficient != 1 else [*map(from_factor, monomial)]
    return reduce(partial(emit, op_type), [_scalar(emit, part) for part in parts])


def _solved(emit: Emitter, alone: Dim) -> Value:
    """A symbol that inputs have only within a size such as `2 * s0`."""
    for value in emit.space.model.graph.inputs:
        for size in value.shape or ():
            linear = as_linear(size)
            if isinstance(size, Dim) and linear is not None and linear[0] is as_factor(alone):
                _, scale, offset = linear
                if (source := _source(emit, size, _inputs)) is not None:
                    shifted = emit("Sub", emit("Gather", *source), tensor_of(emit, offset))
                    return emit("Div", shifted, tensor_of(emit, scale))
    raise _NoSource(f"No value here has the size {alone}, so it cannot be computed.")


def _inputs(graph: Graph) -> Iterator[Value]:
    return iter(graph.inputs)


def _newest_first(graph: Graph) -> Iterator[Value]:
    return reversed(graph.values.values())


def _source(
    emit: Emitter, size: Dim, candidates: Callable[[Graph], Iterator[Value]]
) -> tuple[Value, int] | None:
    """The Shape of a value that has this size, and the axis."""
    for graph in emit.space.graph.lineage():
        found = next((v for v in candidates(graph) if size in (v.shape or ())), None)
        if found is not None:
            axis = (found.shape or ()).index(size)
            return once(emit, found, partial(emit, "Shape", found)), axis
    return None
