"""SciPy's special functions

They arrive as ufuncs, or through the array API's `special`: either way the caller has SciPy,
which says what type the result has.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TypeVar

import numpy as np

from graphwright._dims.formulas import kind_of
from graphwright._eager.numpy.basics import is_nan, lesser, maximum, where
from graphwright._eager.numpy.functions.algebra import polyval
from graphwright._eager.numpy.functions.exponentials import log1p
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term

_F = TypeVar("_F", bound=Callable[..., Term])
_ROOT_2 = math.sqrt(2)
_SQUARES = np.arange(0.25, 6.5, 0.5) ** 2
_BERNOULLI = {14: 7 / 6, 12: -691 / 2730, 10: 5 / 66, 8: -1 / 30, 6: 1 / 42, 4: -1 / 30, 2: 1 / 6}


def _special(kernel: _F, in_float64: bool = False) -> _F:
    def call(*operands: Term) -> Term:
        original = getattr(import_module("scipy.special"), kernel.__name__)
        samples = (kind_of(x.source)(1) if x.is_weak else np.ones(1, x.dtype) for x in operands)
        dtype = original(*samples).dtype
        working = np.float64 if in_float64 else dtype
        return kernel(*(x.astype(working) for x in operands)).astype(dtype)

    covers(f"scipy.special.{kernel.__name__}", family=__name__)(call)
    return kernel


@_special
def expit(x: Term) -> Term:
    """onnxruntime's Sigmoid has no correct digit from -17 down."""
    return 1 / (1 + (-x).op("Exp"))


@_special
def logit(p: Term) -> Term:
    return where(p < 0.25, (p / (1 - p)).op("Log"), log1p((2 * p - 1) / (1 - p)))


@_special
def xlogy(x: Term, y: Term) -> Term:
    return x * where((x == 0) & ~is_nan(y), 1, y).op("Log")


def _trapezoids(x: Term) -> Term:
    """The midpoint rule, with a step of 1/2, for erfcx's integral of exp(-t²) / (x² + t²)."""
    weights, squares = (x.of(c).astype(x.dtype) for c in (np.exp(-_SQUARES) / np.pi, _SQUARES))
    x = lesser(maximum(x, -1e18), 1e18)  # whose square is finite
    terms = weights / ((x * x).op("Unsqueeze", [-1]) + squares)
    return x * terms.op("ReduceSum", [-1], keepdims=0)


def _scaled_erfc(x: Term) -> Term:
    """exp(x²) erfc(x), for x >= 0. The second term is the rule's error, from the poles at ±ix."""
    near = lesser(x, 2 * math.pi)
    poles = 2 * (near * near).op("Exp") / (1 + (4 * math.pi * near).op("Exp"))
    return _trapezoids(x) + where(x < 2 * math.pi, poles, 0)


@_special
def erf(x: Term) -> Term:
    if x.dtype != np.float64:  # for which onnxruntime has no Erf
        return x.op("Erf")
    return (2 * math.pi * x).op("Tanh") - (-x * x).op("Exp") * _trapezoids(x)


@_special
def erfc(x: Term) -> Term:
    tail = (-x * x).op("Exp") * _scaled_erfc(abs(x))
    return where(x < 0, 2 - tail, tail)


@_special
def ndtr(x: Term) -> Term:
    return erfc(x / -_ROOT_2) / 2


def _inverse(y: Term, rest: Term) -> Term:
    """Where erf is `y`, and erfc of the magnitude is `rest`: Winitzki's guess, then Newton."""
    size, log = abs(y), rest.op("Log")
    spread = log + (1 + size).op("Log")
    middle = 2 / (math.pi * 0.147) + spread / 2
    x = maximum((middle * middle - spread / 0.147).op("Sqrt") - middle, 0).op("Sqrt")
    for _ in range(3):
        scaled, square = _scaled_erfc(x), x * x
        near = (size - erf(x)) * square.op("Exp")
        step = where(size < 0.5, near, scaled * (scaled.op("Log") - square - log))
        x = x + step * (math.sqrt(math.pi) / 2)
    return where(rest == 0, np.inf, x) * y.op("Sign")


@partial(_special, in_float64=True)
def erfinv(y: Term) -> Term:
    return _inverse(y, 1 - abs(y))


@partial(_special, in_float64=True)
def ndtri(p: Term) -> Term:
    return _inverse(2 * p - 1, 2 * lesser(p, 1 - p)) * _ROOT_2


@partial(_special, in_float64=True)
def gammaln(x: Term) -> Term:
    """Stirling's series, ten steps further up. A negative x is reflected."""
    start = where(x < 0, 1 - x, x)
    z, steps = start + 10, start.op("Unsqueeze", [-1]) + np.arange(10.0)
    series = polyval([x.of(b / (k * (k - 1))) for k, b in _BERNOULLI.items()], 1 / (z * z)) / z
    log = (z - 0.5) * (z.op("Log") - 1) + (math.log(math.tau) - 1) / 2 + series
    log = log - steps.op("Log").op("ReduceSum", [-1], keepdims=0)
    sine = abs(((x - x.op("Round")) * math.pi).op("Sin"))
    log = where(x < 0, math.log(math.pi) - sine.op("Log") - log, log)
    return where(abs(x) == np.inf, x, where((x == 1) | (x == 2), 0, log))
