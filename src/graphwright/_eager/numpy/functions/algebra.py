"""Arithmetic and rounding"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from graphwright._eager.numpy import arithmetic, basics
from graphwright._eager.numpy.basics import is_inf, is_nan, lesser, maximum, repeated, where
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, promoted
from graphwright._eager.numpy.ufuncs import plain, ufunc

plain(__name__, subtract="Sub", multiply=operator.mul, divide="Div")
plain(__name__, negative=operator.neg, positive=lambda x: x, conjugate=lambda x: x)
plain(__name__, absolute=abs, fabs=abs, sign="Sign", maximum=maximum, minimum=lesser)
plain(__name__, square=lambda x: x * x, sqrt="Sqrt", rint="Round")


@ufunc(widens=False)
def add(a: Term, b: Term) -> Term:
    return a.op("StringConcat", b) if a.dtype == object else a + b


@ufunc(widens=False)
def reciprocal(x: Term) -> Term:
    return x.op("Reciprocal") if x.is_float else where(abs(x) == 1, x, 0)


@ufunc(widens=False)
def fmax(a: Term, b: Term) -> Term:
    return where((a < b) | is_nan(a), b, a) if a.is_float else maximum(a, b)


@ufunc(widens=False)
def fmin(a: Term, b: Term) -> Term:
    return where((a > b) | is_nan(a), b, a) if a.is_float else lesser(a, b)


def _safe(divisor: Term) -> Term:
    """With 1 for 0, on which onnxruntime fails, and for -1, on which the processor may trap."""
    is_zero = divisor == 0
    return where(is_zero | (divisor == -1) if divisor.dtype.kind == "i" else is_zero, 1, divisor)


@ufunc()
def floor_divide(a: Term, b: Term) -> Term:
    if a.is_float:
        return a.of(arithmetic.floor_divide(a.emit, a.value, b.value))
    safe = _safe(b)
    quotient = a.op("Div", safe)
    if a.dtype.kind == "i":
        quotient = quotient - (a - quotient * safe != a.op("Mod", safe)).astype(a.dtype)
    if b.array is not None and np.array_equal(b.array, safe.source):
        return quotient
    return where(safe == b, quotient, a * b)


@ufunc()
def remainder(a: Term, b: Term) -> Term:
    if a.is_float:
        return a.of(arithmetic.remainder(a.emit, a.value, b.value))
    return a.op("Mod", _safe(b))


@ufunc()
def fmod(a: Term, b: Term) -> Term:
    if a.is_float:
        return a.op("Mod", b, fmod=1)
    return a - a.op("Div", safe := _safe(b)) * safe


@ufunc("divmod")
def quotient_and_remainder(a: Term, b: Term) -> tuple[Term, Term]:
    return floor_divide(a, b), remainder(a, b)


@ufunc("float_power")
@ufunc()
def power(base: Term, exponent: Term) -> Term:
    """Integers by squaring, since onnxruntime's Pow takes them through float64."""
    if base.is_float:
        return base.op("Pow", exponent)
    if exponent.array is not None and (exponent.array < 0).any():
        raise ValueError("Integers to negative integer powers are not allowed.")
    if exponent.array is not None and not exponent.ndim and (count := int(exponent.array)):
        return basics.by_squaring(operator.mul, base, count)

    def step(result: Term, square: Term, rest: Term) -> list[Term]:
        return [where(rest % 2 == 1, result * square, result), square * square, rest // 2]

    zeros = base * 0 + exponent * 0
    state = zeros + 1, zeros + base, zeros + exponent
    return repeated(lambda _, __, rest: rest > 0, step, *state)[0]


@ufunc()
def gcd(a: Term, b: Term) -> Term:
    def step(high: Term, low: Term) -> list[Term]:
        return [where(low == 0, high, low), high % maximum(low, 1)]

    first, second = (abs(x.astype(np.int64)) if x.dtype.kind == "i" else x for x in (a, b))
    first, second = first.astype(np.uint64), second.astype(np.uint64)
    return repeated(lambda _, low: low > 0, step, first + second * 0, second + first * 0)[0]


@ufunc()
def lcm(a: Term, b: Term) -> Term:
    return abs(a).op("Div", _safe(gcd(a, b).astype(a.dtype))) * abs(b)


@ufunc(widens=False)
def floor(x: Term) -> Term:
    return x.op("Floor") if x.is_float else x


@ufunc(widens=False)
def ceil(x: Term) -> Term:
    return x.op("Ceil") if x.is_float else x


@ufunc(widens=False)
def trunc(x: Term) -> Term:
    return where(x > 0, floor(x), ceil(x)) if x.is_float else x


@covers()
def fix(x: Term, out: Any = None) -> Term:
    return trunc(x).astype(np.trunc(np.zeros(1, x.dtype)).dtype)


@ufunc()
def modf(x: Term) -> tuple[Term, Term]:
    return where(is_inf(x), 0, x - (whole := trunc(x))), whole


@covers("round", "around")
def rounded(a: Term, decimals: int = 0, out: Any = None) -> Term:
    dtype = np.round(np.zeros(1, a.dtype), decimals).dtype
    if not a.is_float and decimals >= 0:
        return a.astype(dtype)
    x, scale = a if a.is_float else a.astype(np.float64), 10.0 ** abs(decimals)
    if decimals > 0:
        return (x * scale).op("Round") / scale
    return ((x / scale).op("Round") * scale).astype(dtype) if decimals else x.op("Round")


@covers()
def clip(
    a: Term,
    a_min: Term | None = None,
    a_max: Term | None = None,
    out: Any = None,
    *,
    min: Term | None = None,
    max: Term | None = None,
) -> Term:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    a = a.astype(a.dtype)
    if a.dtype.kind in "iu":  # a Python int beyond the type's range bounds nothing
        limits = np.iinfo(a.dtype)
        low = None if low is not None and _is_int(low) and low.source <= limits.min else low
        high = None if high is not None and _is_int(high) and high.source >= limits.max else high
    a, *bounds = promoted(a, *(bound for bound in (low, high) if bound is not None))
    numbers = [x.array.item() for x in bounds if x.array is not None and not x.ndim]
    if a.dtype == np.float32 and len(numbers) == 2 and all(map(math.isfinite, numbers)):
        return a.op("Clip", *bounds)  # which takes no NaN for a bound, and cuts off infinity
    a = a if low is None else maximum(a, bounds[0])
    return a if high is None else lesser(a, bounds[-1])


def _is_int(x: Term) -> bool:
    return type(x.source) is int


@ufunc()
def heaviside(x: Term, at_zero: Term) -> Term:
    return where(x == 0, at_zero, maximum(x.op("Sign"), 0))


@ufunc()
def signbit(x: Term) -> Term:
    return (x < 0) | (1 / x < 0)


@ufunc()
def copysign(x: Term, sign: Term) -> Term:
    return abs(x) * where(signbit(sign), x.dtype.type(-1), 1)


@covers()
def nan_to_num(
    x: Term, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Term:
    basics.choice("copy", copy, True)
    if not x.is_float:
        return x
    largest = np.finfo(x.dtype).max
    cases = [
        (is_nan(x), nan),
        (x == np.inf, largest if posinf is None else posinf),
        (x == -np.inf, -largest if neginf is None else neginf),
    ]
    return reduce(lambda y, case: where(case[0], x.of(case[1]).astype(x.dtype), y), cases, x)


@covers()
def real(val: Term) -> Term:
    return val


@covers()
def imag(val: Term) -> Term:
    return basics.filled(val, 0, val.dtype)


@covers()
def polyval(p: Sequence[Term], x: Term) -> Term:
    result = basics.filled(x, 0, x.dtype)
    for coefficient in p:
        result = result * x + coefficient.astype(coefficient.dtype)
    return result
