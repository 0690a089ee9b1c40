"""Turns the operands of an eager call into values, giving each literal the type that fits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphwright._eager.ops.literals import hold_exactly, is_array, natural_dtype, read_literal
from graphwright._eager.workspace import Workspace
from graphwright._errors import DTypeError, warn
from graphwright._inference import Operator, explain
from graphwright._inference.descriptions import Trait
from graphwright._ir import Array, ArrayTensor, DataType, SequenceType, TensorType, Value
from graphwright._ir.dtypes import FLOAT, FLOATS, INT64, INTEGERS
from graphwright._ir.snapshots import snapshot
from graphwright._schemas import Signature

_LARGEST_SHARED = 256  # bytes; equal arrays up to this size are one initializer
_ARITHMETIC = frozenset(["Add", "Sub", "Mul", "Div", "Mod", "Sum"])
_TO_FLOAT = "x.astype(np.float32) makes a float of a holder."
_VECTORS = frozenset(["K", "axes", "ends", "starts", "steps"])


def operand_values(
    space: Workspace, operator: Operator, operands: Sequence[Any]
) -> list[Value | None]:
    """Operands are values, None, arrays or literals. New constants belong to no graph yet."""
    values: list[Value | None] = []
    for given in operands:
        if type(given) is np.ndarray:
            given = constant_value(space, given)
        elif given is not None and type(given) is not Value:
            return _with_literals(space, operator, [*values, *operands[len(values) :]])
        values.append(given)
    return values


def _with_literals(
    space: Workspace, operator: Operator, operands: Sequence[Any]
) -> list[Value | None]:
    memo, key = space.graph.facts.memo, _literals_key(operator, operands)
    known: dict[int, Array] | None = memo.get(key)
    if known is not None:
        return [
            constant_value(space, known[i]) if i in known else x for i, x in enumerate(operands)
        ]
    values: list[Value | None] = []
    literals: dict[int, Array] = {}
    for slot, given in enumerate(operands):
        if is_array(given):
            given = constant_value(space, given)
        elif given is not None and not isinstance(given, Value):
            literals[slot], given = read_literal(given), None
        values.append(given)
    if literals and not operator.signature.inputs:
        raise explain(DTypeError("takes no inputs."), operator, [])
    dtypes = {slot: literal_dtype(operator.signature, slot, values, literals) for slot in literals}
    for slot, literal in literals.items():
        if not literal.ndim and takes_vector(operator.signature, slot):
            literal = literal.reshape(1)
        is_lost = dtypes[slot] in INTEGERS and literal.size and natural_dtype(literal) is FLOAT
        try:
            literals[slot] = hold_exactly(literal, dtypes[slot])
        except DTypeError as error:
            name = operator.signature.input_name(slot)
            hint = _TO_FLOAT if is_lost and Trait.ELEMENTWISE in operator.description.traits else ""
            fault = type(error)(f"{error.message[:-1]}, for {name}.", hint=hint)
            raise explain(fault, operator, values) from None
        if slot == 1 and operator.signature.op_type == "Pow" and dtypes[1] in FLOATS:
            base = values[0] and _elements(values[0])
            if base in INTEGERS and not space.is_for_rules:
                key = None
                warn(f"Pow gives its base's element type, and so cuts off fractions. {_TO_FLOAT}")
        if is_lost:
            key = None  # so that each such call is looked at
            _warn_of_lost_float(space, operator.signature, literal, dtypes[slot])
        values[slot] = constant_value(space, literals[slot])
    if key is not None and literals:
        memo[key] = literals
    return values


def _warn_of_lost_float(
    space: Workspace, signature: Signature, literal: Array, dtype: DataType
) -> None:
    """Who writes `op.Sub(image, 128.0)` expects a float, not a result that wraps round."""
    if signature.op_type in _ARITHMETIC and not signature.domain and not space.is_for_rules:
        warn(
            f"The float {literal.tolist()!r:.40} is taken as {dtype.label}, like the other "
            "operand, and so is the result. Write x.astype(np.float32) to get a float, or an int "
            "to keep the type."
        )


def _literals_key(operator: Operator, operands: Sequence[Any]) -> tuple[object, ...] | None:
    """Equal for calls whose literals become the same arrays. None unless they are all plain."""
    key: list[object] = ["literals", operator]
    for given in operands:
        kind = type(given)
        if kind is Value:
            key.append(given.type.constraint or given.type)  # its shape does not matter
        elif kind is float:
            key.append(repr(given))  # tells -0.0 from 0.0
        elif given is None or kind is int:
            key.append(given)
        elif kind in (list, tuple) and len(given) <= 8 and set(map(type, given)) == {int}:
            key.append(tuple(given))
        else:
            return None
    return tuple(key)


def takes_vector(signature: Signature, slot: int) -> bool:
    """Whether a lone number in this place means a list of one."""
    return not signature.domain and signature.input(slot).name in _VECTORS


def constant_value(space: Workspace, given: Array | np.generic, borrows: bool = False) -> Value:
    """Has the elements that the array has now, unless it `borrows`."""
    is_small = given.nbytes <= _LARGEST_SHARED and not given.dtype.hasobject
    array = np.asarray(given) if is_small or borrows else snapshot(given)
    # The entry keeps a large array alive, so its id stays its own.
    key = (array.dtype, array.shape, array.tobytes() if is_small else id(array))
    value, tensor = space.literals.get(key, (None, None))
    if value is not None and value.tensor is tensor:
        graph = value.graph
        if graph is space.graph or (space.graph.sees(graph) if value.name else is_small):
            return value
    value = Value.constant(ArrayTensor(array.copy() if is_small else array))
    if is_small or (value.tensor is not None and value.tensor.numpy() is array):
        space.literals[key] = value, value.tensor
    return value


def _elements(value: Value) -> DataType | None:
    type_ = value.type.element if isinstance(value.type, SequenceType) else value.type
    return type_.dtype if isinstance(type_, TensorType) else None


def literal_dtype(
    signature: Signature, slot: int, values: list[Value | None], literals: dict[int, Array]
) -> DataType:
    formal = signature.input(slot)
    typed = {i: dtype for i, value in enumerate(values) if value and (dtype := _elements(value))}
    twins = [
        i
        for i in range(len(values))
        if i == slot or (formal.variable and signature.input(i).variable == formal.variable)
    ]
    for i in twins:
        if i in typed:
            return typed[i]
    if signature.op_type == "SequenceInsert" and slot == 1 and 0 in typed:
        return typed[0]
    if signature.op_type == "QuantizeLinear" and slot == 2:
        return DataType.DT_UINT8  # the zero point sets the result's type, and this is its default
    allowed = formal.dtypes
    naturals = [natural_dtype(literals[i]) for i in twins if i in literals and literals[i].size]
    natural = (
        FLOAT if FLOAT in naturals else INT64 if INT64 in naturals or not naturals else naturals[0]
    )
    untyped = next((value for i in twins if (value := values[i]) is not None), None)
    if untyped is not None and natural is INT64 and FLOAT in allowed:
        raise DTypeError(
            f"{signature.op_type} cannot give an int literal the element type of "
            f"{untyped.name!r}, which is not known.",
            hint="declare it with set_data_type, or write a float or a NumPy scalar.",
        )
    first = typed.get(1 - slot if signature.op_type == "Pow" else 0)
    # An exponent or a scale has a type of its own, but the data's is the one that users mean.
    if first in FLOATS and first in allowed and (natural is FLOAT or signature.op_type == "Pow"):
        assert first is not None
        return first
    choices = [
        natural,
        *(t for t in allowed if t.numpy.kind == natural.numpy.kind),
        FLOAT,
        *allowed,
    ]
    return next((dtype for dtype in choices if dtype in allowed), natural)
