"""Turns a failed requirement into the message that a user sees."""

from __future__ import annotations

from collections.abc import Sequence

from graphwright._errors import GraphError, ShapeError, printable
from graphwright._inference.operators import Operator
from graphwright._ir import DataType, Value

_MOST_OPERANDS = 12
_NUMPY_FLOAT = "np.sqrt(2) and the like are float64: float(...) of one fits any float type."


def explain(error: GraphError, operator: Operator, inputs: Sequence[Value | None]) -> GraphError:
    """The same error, with the operator before it and its operands and their origins after."""
    rows = [
        (f"{operator.signature.input_name(slot)} = {value.name or 'literal'}:", value)
        for slot, value in enumerate(inputs[:_MOST_OPERANDS])
        if value is not None
    ]
    names = max((len(name) for name, _ in rows), default=0)
    types = max((len(str(value.type)) for _, value in rows), default=0)
    lines = [f"{operator.title} {error.message}"]
    lines += [
        printable(f"  {name:{names}} {value.type!s:{types}}    {origin(value)}")
        for name, value in rows
    ]
    if len(inputs) > _MOST_OPERANDS:
        lines.append(f"  and {len(inputs) - _MOST_OPERANDS} more")
    hint = error.hint
    if hint and "one element type" in error.message and any(map(_is_numpy_float, inputs)):
        hint += f" {_NUMPY_FLOAT}"
    explained = type(error)("\n".join(lines), hint=hint)
    explained._is_tolerated = error._is_tolerated
    if isinstance(error, ShapeError) and isinstance(explained, ShapeError):
        explained._rests_on_symbols = error._rests_on_symbols
    return explained


def _is_numpy_float(value: Value | None) -> bool:
    tensor = value and value.graph is None and value.tensor
    return bool(tensor and not tensor.shape and tensor.dtype is DataType.DT_DOUBLE)


def origin(value: Value) -> str:
    node = value.producer
    if node is not None:
        return f"from {node.op_type}, {node.location}" if node.location else f"from {node.label}"
    if value.graph is None:
        return "given in this call"
    return "initializer" if value.tensor is not None else "input"
