"""Elementwise operators that a target may lack, in commoner ones."""

from __future__ import annotations

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import cast, constant, dtype_of, is_float
from graphwright._passes.lowering.registry import lowering

_HIGHEST_POWER = 16
# Abramowitz and Stegun's 7.1.26, whose error is below 1.5e-7. Highest power first.
_ERF_STRETCH = 0.3275911
_ERF_TERMS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)
# Nearer to 0 than this, that error is large beside the result, and the series is used.
_ERF_NEAR = 0.5
_ERF_SERIES = tuple(2 / np.pi**0.5 / n for n in (-1320, 216, -42, 10, -3, 1))


@lowering("Reciprocal")
def reciprocal(x: TensorHolder) -> TensorHolder:
    return op.Div(1, x)


@lowering("Neg")
def negative(x: TensorHolder) -> TensorHolder:
    return op.Mul(x, -1)


@lowering("Sub")
def subtract(a: TensorHolder, b: TensorHolder) -> TensorHolder:
    return op.Add(a, b * constant(b, -1))


@lowering("Abs")
def absolute(x: TensorHolder) -> TensorHolder:
    return x if dtype_of(x).kind == "u" else op.Max(x, op.Neg(x))


@lowering("Sign")
def sign(x: TensorHolder) -> TensorHolder:
    return op.Where(x > 0, constant(x, 1), op.Where(x < 0, constant(x, -1), x))


@lowering("Less", "Greater")
def mirrored(node: Node, a: TensorHolder, b: TensorHolder) -> TensorHolder:
    return op.Greater(b, a) if node.op_type == "Less" else op.Less(b, a)


@lowering("Not", "And", "Or", "Xor")
def logic(node: Node, *operands: TensorHolder) -> TensorHolder:
    """In float32, which every target has."""
    a, *others = (cast(x, np.float32) for x in operands)
    b = others[0] if others else constant(a, 1)
    combine = {"And": op.Mul, "Or": op.Add}.get(node.op_type, op.Sub)
    return cast(combine(a, b), np.bool_)


@lowering("Pow")
def power(x: TensorHolder, exponent: TensorHolder) -> TensorHolder:
    tensor = exponent._value.tensor
    if tensor is None or tensor.size != 1 or len(tensor.shape) > (x.rank or 0):
        raise Refusal("its exponent is not one constant")
    n = float(tensor.numpy().item())
    if abs(n) == 0.5 and is_float(x):
        result = op.Sqrt(x)
    elif n.is_integer() and 0 < abs(n) <= _HIGHEST_POWER and (n > 0 or is_float(x)):
        result = x
        for bit in f"{int(abs(n)):b}"[1:]:
            result = result * result * x if bit == "1" else result * result
    else:
        raise Refusal(f"its exponent {n:g} is neither a half nor a small whole number")
    return result if n > 0 else op.Div(1, result)


@lowering("Ceil", "Floor")
def other_rounding(node: Node, x: TensorHolder) -> TensorHolder:
    other = op.Floor if node.op_type == "Ceil" else op.Ceil
    return op.Neg(other(op.Neg(x)))


@lowering("Sigmoid")
def sigmoid(x: TensorHolder) -> TensorHolder:
    return op.Div(1, op.Exp(op.Neg(x)) + 1)


@lowering("Tanh")
def tanh(x: TensorHolder) -> TensorHolder:
    return op.Sigmoid(x * 2) * 2 - 1


@lowering("Tan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh")
def by_definition(node: Node, x: TensorHolder) -> TensorHolder:
    match node.op_type:
        case "Tan":
            return op.Sin(x) / op.Cos(x)
        case "Sinh" | "Cosh":
            root = op.Exp(op.Abs(x) * 0.5)  # its square may overflow where half of that does not
            y = root * 0.5 * root + op.Div(0.5, root) / root
            return y * op.Tanh(x) if node.op_type == "Sinh" else y
        case "Asinh":  # scaled so that no square overflows
            scale = op.Max(op.Abs(x), 1)
            part, unit = op.Min(op.Abs(x), 1), op.Div(1, scale)
            return op.Sign(x) * (op.Log(scale) + op.Log(part + op.Sqrt(part * part + unit * unit)))
        case "Acosh":
            return op.Log(op.Sqrt((x + 1) * 0.5) + op.Sqrt((x - 1) * 0.5)) * 2
    return op.Log((x + 1) / (1 - x)) * 0.5


@lowering("Erf")
def erf(x: TensorHolder) -> TensorHolder:
    if not is_float(x) or dtype_of(x).itemsize > 4:
        raise Refusal("its approximation is only as exact as float32")
    size, square = op.Abs(x), x * x
    t = op.Div(1, size * _ERF_STRETCH + 1)
    far = 1 - _polynomial(t, _ERF_TERMS) * t * op.Exp(op.Neg(square))
    near = _polynomial(square, _ERF_SERIES) * x
    return op.Where(size < _ERF_NEAR, near, op.Sign(x) * far)


def _polynomial(x: TensorHolder, terms: tuple[float, ...]) -> TensorHolder:
    y = x * terms[0] + terms[1]
    for term in terms[2:]:
        y = y * x + term
    return y
