"""Operators whose output has the shape of their input, or of their inputs broadcast."""

from __future__ import annotations

from graphwright._errors import DTypeError
from graphwright._inference.call import Call
from graphwright._inference.registry import shape_rule
from graphwright._ir import DataType, Shape, TensorType, Type, as_data_type

UNARY = (
    *("Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "BitwiseNot", "Ceil", "Celu"),
    *("Cos", "Cosh", "Elu", "Erf", "Exp", "Expm1", "Floor", "Gelu", "HardSigmoid", "HardSwish"),
    *("IsInf", "IsNaN", "LeakyRelu", "Log", "Log1p", "Mish", "Neg", "Not", "Reciprocal", "Relu"),
    *("Round", "Selu", "Shrink", "Sigmoid", "Sign", "Sin", "Sinh", "Softplus", "Softsign"),
    *("Sqrt", "Swish", "Tan", "Tanh", "ThresholdedRelu"),
)
BROADCASTING = (
    *("Add", "And", "BitShift", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Div", "Equal"),
    *("Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Mean", "Min", "Mod", "Mul"),
    *("Or", "Pow", "Sub", "Sum", "Where", "Xor"),
)


@shape_rule(*UNARY, "Clip", "PRelu", "RegexFullMatch")
@shape_rule(*BROADCASTING)  # before opset 7 only the second operand was broadcast
def same_shape(x: TensorType) -> Shape | None:
    return x.shape


@shape_rule(*BROADCASTING, "StringConcat", since=7)
def broadcasting(*operands: TensorType, call: Call) -> Shape:
    return call.broadcast([operand.dims for operand in operands])


@shape_rule("Identity")
def identity(x: Type) -> Type:
    return x


def element_type(number: int, attribute: str) -> DataType:
    """The element type that an attribute names."""
    if number not in range(1, max(DataType) + 1):
        raise DTypeError(f"needs an element type for {attribute!r}, but it is {number!r}.")
    return as_data_type(number)


@shape_rule("Cast", since=6)
def cast(x: TensorType, *, to: int) -> TensorType:
    return TensorType(element_type(to, "to"), x.shape)


@shape_rule("CastLike")
def cast_like(x: TensorType, like: TensorType) -> TensorType:
    return TensorType(like.dtype, x.shape)
