"""Operators whose output has the shape of their input, or of their inputs broadcast."""

from __future__ import annotations

from graphwright._errors import DTypeError
from graphwright._inference.axes import every_axis
from graphwright._inference.call import Call
from graphwright._inference.checks import element_type, require_broadcast_to
from graphwright._inference.descriptions import Trait, describe
from graphwright._inference.flops import per_input
from graphwright._inference.registry import shape_rule
from graphwright._ir import Shape, TensorType, Type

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


@describe(*UNARY, traits=Trait.ELEMENTWISE, axes=every_axis, flops=per_input(1))
@shape_rule("Clip", "PRelu", "RegexFullMatch")
@shape_rule(*BROADCASTING)  # before opset 7 only the second operand was broadcast
def same_shape(x: TensorType) -> Shape | None:
    return x.shape


@shape_rule(*BROADCASTING, "StringConcat", since=7)
def broadcasting(*operands: TensorType, call: Call) -> Shape:
    return call.broadcast([operand.dims for operand in operands])


@shape_rule("Identity")
def identity(x: Type) -> Type:
    return x


@shape_rule("Cast", since=6)
def cast(x: TensorType, *, to: int) -> TensorType:
    return TensorType(element_type(to, "to"), x.shape)


@shape_rule("CastLike")
def cast_like(x: TensorType, like: TensorType) -> TensorType:
    return TensorType(like.dtype, x.shape)


@shape_rule("BitCast")
def bit_cast(x: TensorType, *, to: int) -> TensorType:
    dtype = element_type(to, "to")
    if x.dtype and x.dtype.bits != dtype.bits:
        raise DTypeError(f"needs types of one width, but casts {x.dtype.label} to {dtype.label}.")
    return TensorType(dtype, x.shape)


@shape_rule("PRelu", since=7)
def prelu(x: TensorType, slope: TensorType) -> Shape | None:
    require_broadcast_to(slope, "slope", x.shape)
    return x.shape


@shape_rule("Clip", since=11)
def clip(x: TensorType, low: TensorType | None, high: TensorType | None) -> Shape | None:
    require_broadcast_to(low, "min", (1,))
    require_broadcast_to(high, "max", (1,))
    return x.shape


@shape_rule("GeGLU", "SwiGLU")
def gated(a: TensorType, b: TensorType, *, call: Call) -> Shape | None:
    if a.shape is None or b.shape is None:
        return b.shape if a.shape is None else a.shape
    call.unify(a.rank, b.rank, "ranks", ("A", "B"))
    pairs = enumerate(zip(a.shape, b.shape, strict=True))
    return tuple(call.unify(*pair, f"sizes on axis {axis}", ("A", "B")) for axis, pair in pairs)
