"""Activations, comparisons and other functions of each element."""

from __future__ import annotations

import math
from functools import reduce
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.lowering.operands import cast, constant, dtype_of, is_float
from graphwright._passes.lowering.registry import lowering


@lowering("Gelu")
def gelu(node: Node, x: TensorHolder) -> Any:
    """In the forms that runtimes fuse again."""
    if node.attribute("approximate") == "tanh":
        cubic = x + op.Pow(x, constant(x, 3)) * 0.044715
        return x * 0.5 * (op.Tanh(cubic * math.sqrt(2 / math.pi)) + 1)
    return x * 0.5 * (op.Erf(x / math.sqrt(2)) + 1)


@lowering("Celu")
def celu(x: TensorHolder, *, alpha: float) -> Any:
    return op.Relu(x) + op.Min((op.Exp(x / alpha) - 1) * alpha, 0)


@lowering("Softplus")
def softplus(x: TensorHolder) -> Any:
    return op.Relu(x) + op.Log1p(op.Exp(-op.Abs(x)))


@lowering("Log1p")
def log1p(x: TensorHolder) -> Any:
    """The quotient undoes the rounding of 1 + x."""
    rounded = x + 1
    step, plain = rounded - 1, op.Log(rounded)
    near = op.Where(op.Abs(step) > 0, plain * (x / step), x)
    return op.Where(op.Abs(x) < 1, near, plain)


@lowering("Expm1")
def expm1(x: TensorHolder) -> Any:
    """The quotient undoes the rounding of exp(x)."""
    rounded = op.Exp(x)
    plain = rounded - 1
    near = op.Where(op.Abs(plain) > 0, plain * (x / op.Log(rounded)), x)
    return op.Where(op.Abs(x) < 1, near, plain)


@lowering("Clip")
def clip(x: TensorHolder, low: Any, high: Any) -> Any:
    if dtype_of(x) in (np.float16, np.float32, np.float64):  # a missing bound is finite
        most = np.finfo(dtype_of(x)).max
        low, high = -most if low is None else low, most if high is None else high
    x = x if low is None else op.Max(x, low)
    return x if high is None else op.Min(x, high)


@lowering("Max", "Min")
def extreme_of_integers(node: Node, *operands: TensorHolder) -> Any:
    if is_float(operands[0]):
        return None  # a comparison would lose a NaN
    wins = op.Greater if node.op_type == "Max" else op.Less
    return reduce(lambda a, b: op.Where(wins(a, b), a, b), operands)


@lowering("ReduceMax", "ReduceMin")
def extreme_of_flags(node: Node, x: TensorHolder, axes: TensorHolder) -> Any:
    if dtype_of(x) != np.bool_:
        return None
    return getattr(op, node.op_type)(cast(x, np.float32), axes, **node.attributes) > 0


@lowering("Sum", "Mean")
def sum_in_turn(node: Node, *operands: TensorHolder) -> Any:
    total = reduce(op.Add, operands)
    return total if node.op_type == "Sum" else total / len(operands)


@lowering("Equal")
def equal_floats(a: TensorHolder, b: TensorHolder) -> Any:
    return ~((a < b) | (a > b) | op.IsNaN(a) | op.IsNaN(b)) if is_float(a) else None


@lowering("GreaterOrEqual", "LessOrEqual")
def ordered_integers(node: Node, a: TensorHolder, b: TensorHolder) -> Any:
    if is_float(a):
        return None
    return ~(a < b) if node.op_type == "GreaterOrEqual" else ~(a > b)


@lowering("IsNaN")
def is_nan(x: TensorHolder) -> Any:
    return ~((x > 0) | (x < 1))


@lowering("IsInf")
def is_infinite(x: TensorHolder, *, detect_negative: int, detect_positive: int) -> Any:
    largest = constant(x, np.finfo(dtype_of(x)).max)
    if detect_negative:
        return (op.Abs(x) if detect_positive else -x) > largest
    return x > (largest if detect_positive else constant(x, np.inf))


@lowering("Round")
def round_half_to_even(x: TensorHolder) -> Any:
    low = op.Floor(x)
    rest, is_odd = x - low, low > op.Floor(low * 0.5) * 2
    return low + cast((rest > 0.5) | (is_odd & ~(rest < 0.5)), dtype_of(x))


@lowering("Mod")
def remainder_of_integers(node: Node, a: TensorHolder, b: TensorHolder) -> Any:
    if is_float(a):
        return None
    if dtype_of(b).kind == "i":  # the least integer over -1 traps, and 1 leaves the same rest
        b = b + cast(op.Equal(b, -1), dtype_of(b)) * 2
    rest = a - op.Div(a, b) * b
    if node.attribute("fmod") or dtype_of(a).kind == "u":
        return rest
    return rest + b * cast(((rest < 0) & (b > 0)) | ((rest > 0) & (b < 0)), dtype_of(a))
