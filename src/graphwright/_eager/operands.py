"""Turns the operands of an eager call into values, giving each literal the type that fits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphwright._eager.literals import hold_exactly, is_array, natural_dtype, read_literal
from graphwright._eager.workspace import Workspace
from graphwright._errors import DTypeError
from graphwright._inference import Operator, explain
from graphwright._ir import Array, ArrayTensor, DataType, TensorType, Value
from graphwright._ir.dtypes import FLOAT, FLOATS, INT64
from graphwright._schemas import Signature

_LARGEST_COPIED = 256  # bytes; a larger array is borrowed


def operand_values(
    space: Workspace, operator: Operator, operands: Sequence[Any]
) -> list[Value | None]:
    """Operands are values, None, arrays or literals. New constants belong to no graph yet."""
    values: list[Value | None] = []
    literals: dict[int, Array] = {}
    for slot, given in enumerate(operands):
        if is_array(given):
            given = constant_value(space, np.asarray(given))
        elif given is not None and not isinstance(given, Value):
            literals[slot], given = read_literal(given), None
        values.append(given)
    if literals and not operator.signature.inputs:
        raise explain(DTypeError("takes no inputs."), operator, [])
    dtypes = {slot: _dtype_for(operator.signature, slot, values, literals) for slot in literals}
    for slot, literal in literals.items():
        try:
            values[slot] = constant_value(space, hold_exactly(literal, dtypes[slot]))
        except DTypeError as error:
            name = operator.signature.input_name(slot)
            raise explain(
                DTypeError(f"{error.message[:-1]}, for {name}."), operator, values
            ) from None
    return values


def constant_value(space: Workspace, array: Array) -> Value:
    is_small = array.nbytes <= _LARGEST_COPIED and not array.dtype.hasobject
    # The value keeps a borrowed array alive, so its id stays its own.
    key = (array.dtype, array.shape, array.tobytes() if is_small else id(array))
    value = space.literals.get(key)
    if value is None or not (space.graph.sees(value.graph) if value.name else is_small):
        value = Value.constant(ArrayTensor(array.copy() if is_small else array))
        if is_small or (value.tensor is not None and value.tensor.numpy() is array):
            space.literals[key] = value
    return value


def _dtype_for(
    signature: Signature, slot: int, values: list[Value | None], literals: dict[int, Array]
) -> DataType:
    formal = signature.input(slot)
    typed = {
        i: value.type.dtype
        for i, value in enumerate(values)
        if value is not None and isinstance(value.type, TensorType) and value.type.dtype
    }
    twins = [
        i
        for i in range(len(values))
        if i == slot or (formal.variable and signature.input(i).variable == formal.variable)
    ]
    for i in twins:
        if i in typed:
            return typed[i]
    allowed = formal.dtypes
    naturals = [natural_dtype(literals[i]) for i in twins if i in literals and literals[i].size]
    natural = (
        FLOAT if FLOAT in naturals else INT64 if INT64 in naturals or not naturals else naturals[0]
    )
    first = typed.get(0)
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
