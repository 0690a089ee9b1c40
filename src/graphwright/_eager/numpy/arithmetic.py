"""Python's operators where no one ONNX operator gives NumPy's result at every opset and type."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from graphwright._eager.ops.emitter import Emitter
from graphwright._ir import DataType, Value
from graphwright._ir.dtypes import BOOL, FLOATS, INT32, INT64, INTEGERS

FLOATING = frozenset(t for t in FLOATS if t.numpy.itemsize > 1)  # not those for storage
_WHOLE = frozenset([BOOL, *(t for t in INTEGERS if t.numpy.kind in "iu")])
WIDE = FLOATING | {INT32, INT64}


def node(op_type: str) -> Callable[..., Value]:
    """For those of Python's operators that are one node."""
    return lambda emit, *operands, **attributes: emit(op_type, *operands, **attributes)


def negative(emit: Emitter, x: Value) -> Value:
    return emit("Sub", 0, x) if _is_unsigned(x) else emit("Neg", x)


def invert(emit: Emitter, x: Value) -> Value:
    return emit("BitwiseNot" if x.dtype in INTEGERS else "Not", x)


def bitwise(name: str, emit: Emitter, a: Value, b: Value) -> Value:
    """`name` is And, Or or Xor."""
    return emit(f"Bitwise{name}" if a.dtype in INTEGERS else name, a, b)


def equal(emit: Emitter, a: Value, b: Value) -> Value:
    if emit.opset < 11 and a.dtype in FLOATS:
        return emit("And", or_equal("Less", emit, a, b), emit("Not", emit("Less", a, b)))
    if emit.opset < 11 and a.dtype is b.dtype and a.dtype in INTEGERS:
        a, b = (x if x.dtype is INT32 else emit.cast(x, INT64) for x in (a, b))
    return emit("Equal", a, b)


def not_equal(emit: Emitter, a: Value, b: Value) -> Value:
    return emit("Not", equal(emit, a, b))


def or_equal(name: str, emit: Emitter, a: Value, b: Value) -> Value:
    """`name` is Less or Greater."""
    if emit.opset >= 12:
        return emit(f"{name}OrEqual", a, b)
    result = emit("Not", emit(name, b, a))
    if a.dtype not in INTEGERS:
        for x in (a, b):  # only NaN is neither below 1 nor above 0
            result = emit("And", result, emit("Or", emit("Less", x, 1), emit("Greater", x, 0)))
    return result


def remainder(emit: Emitter, a: Value, b: Value) -> Value:
    """Has the divisor's sign."""
    if a.dtype in FLOATS:
        rest = emit("Mod", a, b, fmod=1)
        return emit("Where", _signs_differ(emit, rest, b), emit("Add", rest, b), rest)
    if emit.opset >= 10:
        return emit("Mod", a, b)
    return emit("Sub", a, emit("Mul", floor_divide(emit, a, b), b))


def floor_divide(emit: Emitter, a: Value, b: Value) -> Value:
    if a.dtype in FLOATS:
        return _floor_divide_floats(emit, a, b)
    truncated = emit("Div", a, b)
    if _is_unsigned(a) or (emit.is_non_negative(a) and emit.is_non_negative(b)):
        return truncated
    rest = emit("Sub", a, emit("Mul", truncated, b))
    return emit("Sub", truncated, emit.cast(_signs_differ(emit, rest, b), a.dtype))


def _floor_divide_floats(emit: Emitter, a: Value, b: Value) -> Value:
    """Floor(a / b) is one too high where the quotient rounds up: 1.0 // 0.1 is 9."""
    rest = emit("Mod", a, b, fmod=1)
    exact = emit("Div", emit("Sub", a, rest), b)
    near = emit("Sub", exact, emit.cast(_signs_differ(emit, rest, b), a.dtype))
    whole = emit("Floor", near)
    fell_short = emit("Greater", emit("Sub", near, whole), 0.5)
    result = emit("Add", whole, emit.cast(fell_short, a.dtype))
    if b.tensor is not None and b.tensor.numpy().all():
        return result
    return emit("Where", emit("Greater", emit("Abs", b), 0), result, emit("Div", a, b))


def _signs_differ(emit: Emitter, rest: Value, divisor: Value) -> Value:
    signed = rest
    if not emit.is_non_negative(divisor):
        signed = emit("Mul", rest, emit("Sign", divisor))
    return emit("Less", signed, 0)


def _is_unsigned(x: Value) -> bool:
    return "UINT" in x.dtype.name


# By the name of the ufunc: ONNX's operator; the function on two values of one element type, unless
# that operator is all; and the types for which this gives NumPy's result, or refuses as NumPy does.
_Row = tuple[str, Callable[..., Value] | None, frozenset[DataType]]
COMPARISONS: dict[str, _Row] = {
    "less": ("Less", None, WIDE),
    "greater": ("Greater", None, WIDE),
    "less_equal": ("Less", partial(or_equal, "Less"), WIDE),
    "greater_equal": ("Greater", partial(or_equal, "Greater"), WIDE),
    "equal": ("Equal", equal, WIDE),
    "not_equal": ("Equal", not_equal, WIDE),
}
OPERATORS: dict[str, _Row] = {
    **COMPARISONS,
    "add": ("Add", None, WIDE),
    "subtract": ("Sub", None, WIDE),
    "multiply": ("Mul", None, WIDE),
    "divide": ("Div", None, FLOATING),
    "matmul": ("MatMul", None, WIDE),
    "power": ("Pow", None, FLOATING),
    "floor_divide": ("Div", floor_divide, FLOATING),
    "remainder": ("Div", remainder, FLOATING),
    "bitwise_and": ("And", partial(bitwise, "And"), _WHOLE | FLOATING),
    "bitwise_or": ("Or", partial(bitwise, "Or"), _WHOLE | FLOATING),
    "bitwise_xor": ("Xor", partial(bitwise, "Xor"), _WHOLE | FLOATING),
    "left_shift": ("BitShift", partial(node("BitShift"), direction="LEFT"), frozenset()),
    "right_shift": ("BitShift", partial(node("BitShift"), direction="RIGHT"), frozenset()),
}
