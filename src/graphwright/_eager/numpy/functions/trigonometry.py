"""Trigonometry"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import wraps

import numpy as np

from graphwright._eager.numpy.basics import is_nan, lesser, maximum, nonzero_or_one, where
from graphwright._eager.numpy.functions.algebra import copysign, signbit
from graphwright._eager.numpy.functions.exponentials import LN2, expm1, log1p
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term
from graphwright._eager.numpy.ufuncs import plain, ufunc

_Unary = Callable[[Term], Term]
_HUGE = 1e8  # from here on, 1 is lost beside a square
_STEEP = 1e30  # a tangent whose angle rounds to a right one

plain(__name__, sin="Sin", cos="Cos", tanh="Tanh")


def _in_float64(op_type: str, is_odd: bool = False) -> Callable[[_Unary], _Unary]:
    """onnxruntime has this operator only for float32. The formula serves for float64."""

    def register(formula: _Unary) -> _Unary:
        @wraps(formula)
        def kernel(x: Term) -> Term:
            if x.dtype != np.float64:
                return x.op(op_type)
            # onnxruntime's Where keeps the sign of a zero only in its last operand.
            return where(abs(x) > 0, formula(x), x) if is_odd else formula(x)

        return ufunc(widens=False)(kernel)

    return register


@_in_float64("Tan")
def tan(x: Term) -> Term:
    return x.op("Sin") / x.op("Cos")


@_in_float64("Atan", is_odd=True)
def arctan(x: Term) -> Term:
    """The angle in float32, plus the tangent of what is missing."""
    x = lesser(maximum(x, -_STEEP), _STEEP)
    rough = x.astype(np.float32).op("Atan").astype(np.float64)
    sine, cosine = rough.op("Sin"), rough.op("Cos")
    return rough + (x * cosine - sine) / (cosine + x * sine)


@_in_float64("Asin", is_odd=True)
def arcsin(x: Term) -> Term:
    return arctan(x / maximum(((1 - x) * (1 + x)).op("Sqrt"), 1 / _STEEP))


@_in_float64("Acos")
def arccos(x: Term) -> Term:
    return 2 * arctan(((1 - x) / where(x == -1, _STEEP**-2, 1 + x)).op("Sqrt"))


@_in_float64("Sinh", is_odd=True)
def sinh(x: Term) -> Term:
    size = abs(x)
    grown, root = expm1(size), (size / 2).op("Exp")
    return where(size < 20, (grown + grown / (grown + 1)) / 2, root / 2 * root) * x.op("Sign")


@_in_float64("Cosh")
def cosh(x: Term) -> Term:
    root = (abs(x) / 2).op("Exp")  # exp(x) itself overflows too early
    return root / 2 * root + 0.5 / (root * root)


@_in_float64("Asinh", is_odd=True)
def arcsinh(x: Term) -> Term:
    size, square = abs(x), x * x
    near = log1p(size + square / (1 + (1 + square).op("Sqrt")))
    return where(size < _HUGE, near, size.op("Log") + LN2) * x.op("Sign")


@_in_float64("Acosh")
def arccosh(x: Term) -> Term:
    near = log1p((above := x - 1) + above.op("Sqrt") * (x + 1).op("Sqrt"))
    return where(x < _HUGE, near, x.op("Log") + LN2)


@_in_float64("Atanh", is_odd=True)
def arctanh(x: Term) -> Term:
    return (log1p(x) - log1p(-x)) / 2


@ufunc()
def arctan2(y: Term, x: Term) -> Term:
    rise, run = abs(y), abs(x)
    slope = where(run == 0, maximum(rise, _STEEP), rise / nonzero_or_one(run))
    angle = arctan(where(rise == run, rise.op("Sign"), slope))
    return copysign(where(signbit(x), math.pi - angle, angle), y)


@covers()
def angle(z: Term, deg: bool = False) -> Term:
    dtype = np.angle(np.zeros(1, z.dtype)).dtype
    turn = signbit(x := z.astype(dtype).widened()).astype(dtype) * (180 if deg else math.pi)
    return where(is_nan(x), np.nan, turn)


@ufunc("radians")
@ufunc()
def deg2rad(x: Term) -> Term:
    return x * (math.pi / 180)


@ufunc("degrees")
@ufunc()
def rad2deg(x: Term) -> Term:
    return x * (180 / math.pi)


@covers()
def sinc(x: Term) -> Term:
    angle = x * math.pi
    return where(angle == 0, 1, angle.op("Sin") / nonzero_or_one(angle))
