"""Formulas of dims, such as `n == 3` and `n ** -0.5`, as nodes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from graphwright._dims.formulas import LOGICAL, Formula, kind_of
from graphwright._dims.public import inner
from graphwright._eager.numpy import arithmetic
from graphwright._eager.ops.emitter import Emitter
from graphwright._errors import DTypeError, OperandTypeError
from graphwright._ir import DataType, Value
from graphwright._ir.dtypes import BOOL, FLOAT, FLOATS, INT64, STRING

_DOUBLE = DataType.DT_DOUBLE


def formula_key(given: Any) -> object:
    """Equal for formulas that are written alike. `==` on themselves gives another formula."""
    if isinstance(given, Formula):
        return given.operation, *map(formula_key, given.operands)
    return repr(given) if isinstance(given, float | bool) else inner(given)


def emit_formula(
    emit: Emitter, given: Formula, dtype: DataType, scalar: Callable[[Any, DataType], Value]
) -> Value:
    """`scalar` makes a value of a dim or a number."""
    if kind_of(given) is float and dtype not in FLOATS:
        raise OperandTypeError(
            f"{given!r} is a float, and cannot stand for {dtype.label}.",
            hint="`//`, math.floor and math.ceil give an integer; x.astype(np.float32) makes a "
            "float of a holder.",
        )
    if dtype is STRING or (dtype is BOOL and kind_of(given) is not bool):
        raise DTypeError(f"{given!r} cannot stand for a {dtype.label}.")

    def compute(part: Any, wanted: DataType) -> Value:
        if not isinstance(part, Formula):
            return scalar(part, wanted)
        working = _operand_type(part, wanted)
        operands = [compute(operand, working) for operand in part.operands]
        return emit.cast(OPERATIONS[part.operation](emit, *operands), wanted)

    return compute(given, dtype)


def _operand_type(part: Formula, wanted: DataType) -> DataType:
    if part.operation in LOGICAL:
        return BOOL
    if kind_of(part) is not float and float not in map(kind_of, part.operands):
        return INT64
    # Not every runtime has float64. Python's precision is needed where a rounding decides a step.
    is_smooth = kind_of(part) is float and part.operation not in ("//", "%")
    return FLOAT if is_smooth and wanted is not _DOUBLE else _DOUBLE


def _extreme(op_type: str, emit: Emitter, a: Value, b: Value) -> Value:
    if emit.opset >= 12:  # earlier versions take only floats
        return emit(op_type, a, b)
    return emit("Where", emit("Less" if op_type == "Min" else "Greater", a, b), a, b)


def _rounded(op_type: str, emit: Emitter, x: Value) -> Value:
    return emit.cast(emit(op_type, emit.cast(x, _DOUBLE)), INT64)


OPERATIONS: dict[str, Callable[..., Value]] = {
    "+": arithmetic.node("Add"),
    "-": arithmetic.node("Sub"),
    "*": arithmetic.node("Mul"),
    "/": arithmetic.node("Div"),
    "//": arithmetic.floor_divide,
    "%": arithmetic.remainder,
    "**": arithmetic.node("Pow"),
    "==": arithmetic.equal,
    "!=": arithmetic.not_equal,
    "<": arithmetic.node("Less"),
    "<=": partial(arithmetic.or_equal, "Less"),
    ">": arithmetic.node("Greater"),
    ">=": partial(arithmetic.or_equal, "Greater"),
    "&": arithmetic.node("And"),
    "|": arithmetic.node("Or"),
    "^": arithmetic.node("Xor"),
    "~": arithmetic.node("Not"),
    "abs": arithmetic.node("Abs"),
    "min": partial(_extreme, "Min"),
    "max": partial(_extreme, "Max"),
    "floor": partial(_rounded, "Floor"),
    "ceil": partial(_rounded, "Ceil"),
    "round": partial(_rounded, "Round"),
    "trunc": lambda emit, x: emit.cast(x, INT64),
}
