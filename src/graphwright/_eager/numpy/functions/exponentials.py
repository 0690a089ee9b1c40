"""Exponents and logarithms"""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from graphwright._eager.numpy.basics import is_inf, is_nan, lesser, maximum, nonzero_or_one, where
from graphwright._eager.numpy.terms import Term
from graphwright._eager.numpy.ufuncs import plain, ufunc

LN2 = math.log(2)

plain(__name__, exp="Exp", log="Log")


def _raised(base: float, exponent: Term) -> Term:
    return exponent.of(base).astype(exponent.dtype).op("Pow", exponent)


@ufunc()
def exp2(x: Term) -> Term:
    return _raised(2, x)


@ufunc()
def expm1(x: Term) -> Term:
    """Near 0, the rounding error of `exp(x)` cancels against that of its logarithm."""
    grown = x.op("Exp")
    near = (grown - 1) * (x / nonzero_or_one(maximum(grown, 0.5).op("Log")))
    return where(abs(x) >= 0.5, grown - 1, where(abs(grown - 1) > 0, near, x))


@ufunc()
def log1p(x: Term) -> Term:
    """The factor undoes the rounding of `1 + x`."""
    whole = x + 1
    factor = x / nonzero_or_one(whole - 1)
    return where((abs(whole - 1) > 0) & (x < np.inf), whole.op("Log") * factor, x)


def _logarithm(base: float, x: Term) -> Term:
    """Whole for a power of the base, since it is often rounded next."""
    near = x.op("Log") / math.log(base)
    whole = near.op("Round")
    return where(_raised(base, whole) == x, whole, near)


ufunc("log2", family=__name__)(partial(_logarithm, 2))
ufunc("log10", family=__name__)(partial(_logarithm, 10))


@ufunc()
def logaddexp(a: Term, b: Term) -> Term:
    return where(a == b, a + LN2, maximum(a, b) + log1p((-abs(a - b)).op("Exp")))


@ufunc()
def logaddexp2(a: Term, b: Term) -> Term:
    return where(a == b, a + 1, maximum(a, b) + log1p(exp2(-abs(a - b))) / LN2)


@ufunc()
def cbrt(x: Term) -> Term:
    """A step of Newton's method makes up for the rounding of 1/3."""
    root = abs(x).op("Pow", x.of(1 / 3).astype(x.dtype)) * x.op("Sign")
    return where((x == 0) | is_inf(x), x, root - (root - x / nonzero_or_one(root * root)) / 3)


@ufunc()
def hypot(a: Term, b: Term) -> Term:
    a, b = abs(a), abs(b)
    long = maximum(a, b)
    ratio = lesser(a, b) / nonzero_or_one(long)
    return where((a == np.inf) | (b == np.inf), np.inf, long * (ratio * ratio + 1).op("Sqrt"))


def _binade(size: Term) -> Term:
    """The `e` for which `2**e <= size < 2**(e + 1)`. Of 0, that of the least normal float."""
    size = where(size == 0, np.finfo(size.dtype).tiny, size)
    near = (size.op("Log") / LN2).op("Round")
    return near - (exp2(near) > size).astype(size.dtype)


@ufunc()
def ldexp(x: Term, exponent: Term) -> Term:
    """In three factors, each of which is finite in float64. The last one does the rounding."""
    whole = lesser(maximum(exponent.astype(np.float64), -2200), 2200)
    last = lesser(maximum(whole, -1000), 1000)
    first = ((whole - last) / 2).op("Floor")
    return x.astype(np.float64) * exp2(first) * exp2(whole - last - first) * exp2(last)


@ufunc()
def frexp(x: Term) -> tuple[Term, Term]:
    exponent = where((x == 0) | is_inf(x) | is_nan(x), 0, _binade(abs(x)) + 1)
    return ldexp(x, -exponent), exponent


@ufunc(widens=False)
def nextafter(start: Term, goal: Term) -> Term:
    limits, x, goal = np.finfo(start.dtype), start.astype(np.float64), goal.astype(np.float64)
    way = (goal - x).op("Sign")
    binade = _binade(size := abs(x))
    # Below a power of two the floats are twice as dense.
    binade = binade - ((exp2(binade) == size) & (way * x < 0)).astype(np.float64)
    gap = exp2(maximum(binade, limits.minexp) - limits.nmant)
    stepped = where(is_inf(x), abs(way) * x.op("Sign") * float(limits.max), x + way * gap)
    return where(x == goal, goal, stepped)
