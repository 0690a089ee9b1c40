"""Operators whose output has the shape of their input, or of their inputs broadcast."""

from __future__ import annotations

from functools import partial

from graphwright._dims import Size
from graphwright._errors import DTypeError, SchemaError, tolerated
from graphwright._inference.call import Call
from graphwright._inference.checks import element_type, require_broadcast_to
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.flops import output_size, per_output
from graphwright._ir import Node, Shape, TensorType, Type
from graphwright._ir.dtypes import FLOATS

_UNARY = (
    *("Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "BitwiseNot", "Ceil", "Celu"),
    *("Cos", "Cosh", "Elu", "Erf", "Exp", "Expm1", "Floor", "Gelu", "HardSigmoid", "HardSwish"),
    *("IsInf", "IsNaN", "LeakyRelu", "Log", "Log1p", "Mish", "Neg", "Not", "Reciprocal"),
    *("Round", "Selu", "Shrink", "Sigmoid", "Sin", "Sinh", "Softplus", "Softsign"),
    *("Sqrt", "Swish", "Tan", "Tanh", "ThresholdedRelu"),
)
_BROADCASTS = Trait.ELEMENTWISE | Trait.BROADCASTS


@describe(*_UNARY, traits=Trait.ELEMENTWISE, flops=1)
@describe("Relu", "Sign", traits=Trait.ELEMENTWISE | Trait.COMPARES, flops=1)
@describe("Clip", traits=Trait.ELEMENTWISE | Trait.COMPARES, roles={"min max": Role.LIMIT}, flops=1)
@describe("RegexFullMatch", traits=Trait.ELEMENTWISE)
def same_shape(x: TensorType) -> Shape | None:
    return x.shape


def _combining(node: Node) -> Size:
    """A step for each operand after the first, and one to divide a mean."""
    return output_size(node) * (len(node.inputs) - (node.op_type != "Mean"))


_binary = partial(describe, traits=_BROADCASTS, flops=_combining)
_commutative = partial(_binary, traits=_BROADCASTS | Trait.COMMUTATIVE)


@_binary("BitShift", "Div", "Pow", "Sub")
@_binary("Mean", "Sum")  # which round otherwise in another order
@_commutative("Add", "And", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Mul", "Or", "Xor")
@_binary("Equal", traits=_BROADCASTS | Trait.COMPARES | Trait.COMMUTATIVE)
@_binary("Greater", "GreaterOrEqual", "Less", "LessOrEqual", traits=_BROADCASTS | Trait.COMPARES)
@_binary("Max", "Min", traits=_BROADCASTS | Trait.COMPARES)  # their order decides between 0 and -0
@describe(
    "Where",
    traits=_BROADCASTS | Trait.MOVES,
    roles={"condition": Role.CONDITION},
    flops=per_output(1),
)
@describe("StringConcat", traits=_BROADCASTS)
def broadcasting(*operands: TensorType, call: Call) -> Shape | None:
    if call.opset < 7:  # only the second operand was broadcast
        return operands[0].shape
    return call.broadcast([operand.dims for operand in operands])


@_binary("Mod")
def remainder(a: TensorType, b: TensorType, *, fmod: int, call: Call) -> Shape | None:
    if a.dtype in FLOATS and not fmod and call.version < 28:
        hint = "`%` gives Python's remainder at any opset."
        raise SchemaError(f"needs fmod=1 for {a.dtype.label} before opset 28.", hint=hint)
    return broadcasting(a, b, call=call)


@describe("Identity", traits=Trait.ELEMENTWISE | Trait.MOVES | Trait.VIEW, flops=0)
def identity(x: Type) -> Type:
    return x


@describe("Cast", since=6, traits=Trait.ELEMENTWISE, flops=0)
def cast(x: TensorType, *, to: int) -> TensorType:
    return TensorType(element_type(to, "to"), x.shape)


@describe("CastLike", traits=Trait.ELEMENTWISE, roles={"target_type": Role.TYPE}, flops=0)
def cast_like(x: TensorType, like: TensorType) -> TensorType:
    return TensorType(like.dtype, x.shape)


@describe("BitCast", traits=Trait.ELEMENTWISE, flops=0)
def bit_cast(x: TensorType, *, to: int) -> TensorType:
    dtype = element_type(to, "to")
    if x.dtype and x.dtype.bits != dtype.bits:
        raise DTypeError(f"needs types of one width, but casts {x.dtype.label} to {dtype.label}.")
    return TensorType(dtype, x.shape)


@describe("PRelu", traits=Trait.ELEMENTWISE, axes="...,*...->...", flops=1)
def prelu(x: TensorType, slope: TensorType, *, call: Call) -> Shape | None:
    if call.opset >= 7:
        with tolerated():
            require_broadcast_to(slope, "slope", x.shape)
    return x.shape


@describe("GeGLU", "SwiGLU", traits=Trait.ELEMENTWISE, flops=2)
def gated(a: TensorType, b: TensorType, *, call: Call) -> Shape | None:
    if a.shape is None or b.shape is None:
        return b.shape if a.shape is None else a.shape
    call.unify(a.rank, b.rank, "ranks", ("A", "B"))
    pairs = enumerate(zip(a.shape, b.shape, strict=True))
    return tuple(call.unify(*pair, f"sizes on axis {axis}", ("A", "B")) for axis, pair in pairs)
