"""Comparisons, logic and bits"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from graphwright._dims import Symbolic, equal
from graphwright._eager.numpy.basics import choice, filled, is_inf, is_nan, where
from graphwright._eager.numpy.functions.reductions import every
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, promoted
from graphwright._eager.numpy.ufuncs import expose, plain, ufunc


def _compared(
    compare: Callable[[Any, Any], Any], a: Term, b: Term, dtype: Any = None, casting: Any = None
) -> Any:
    choice("dtype", dtype, None, bool)
    if a.dtype.kind not in "iu" or b.dtype.kind not in "iu":
        return compare(a, b)
    # Integers compare by value, whether or not one type holds both.
    for x, other in ((a, b), (b, a)):
        limits = np.iinfo(other.dtype)
        if type(x.source) is int and not limits.min <= x.source <= limits.max:
            return filled(other, compare(x.source, 0) if x is a else compare(0, x.source), bool)
    a, b = (x.astype(np.int64) if isinstance(x.source, Symbolic) else x for x in (a, b))
    if a.is_weak or b.is_weak or np.result_type(a.dtype, b.dtype).kind != "f":
        return compare(a, b)
    signed, if_negative = (a, compare(-1, 0)) if a.dtype.kind == "i" else (b, compare(0, -1))
    return where(signed < 0, if_negative, compare(a.astype(np.uint64), b.astype(np.uint64)))


expose(np.equal, partial(_compared, operator.eq), __name__)
expose(np.not_equal, partial(_compared, operator.ne), __name__)
expose(np.less, partial(_compared, operator.lt), __name__)
expose(np.less_equal, partial(_compared, operator.le), __name__)
expose(np.greater, partial(_compared, operator.gt), __name__)
expose(np.greater_equal, partial(_compared, operator.ge), __name__)


def _logical(op_type: str, *operands: Term, dtype: Any = None, casting: Any = None) -> Term:
    choice("dtype", dtype, None, bool)
    first, *rest = (x.astype(bool) for x in operands)
    return first.op(op_type, *rest)


expose(np.logical_and, partial(_logical, "And"), __name__)
expose(np.logical_or, partial(_logical, "Or"), __name__)
expose(np.logical_xor, partial(_logical, "Xor"), __name__)
expose(np.logical_not, partial(_logical, "Not"), __name__)
plain(__name__, bitwise_and="BitwiseAnd", bitwise_or="BitwiseOr", bitwise_xor="BitwiseXor")


@ufunc()
def invert(x: Term) -> Term:
    return ~x if x.dtype == bool else ~x.dtype.type(0) - x


def _shifted(x: Term, count: Term, direction: str) -> Term:
    """BitShift has only unsigned types, and says nothing of a count beyond their width."""
    wide = count.astype(np.uint64)
    fits = wide < 64
    result = x.astype(np.uint64).op("BitShift", where(fits, wide, 0), direction=direction)
    result = result.astype(x.dtype)
    return result if fits.array is not None and fits.array.all() else where(fits, result, 0)


@ufunc()
def left_shift(x: Term, count: Term) -> Term:
    return _shifted(x, count, "LEFT")


@ufunc()
def right_shift(x: Term, count: Term) -> Term:
    if x.dtype.kind == "u":
        return _shifted(x, count, "RIGHT")
    result = _shifted(where(is_negative := x < 0, invert(x), x), count, "RIGHT")
    return where(is_negative, invert(result), result)


@ufunc(widens=False)
def isnan(x: Term) -> Term:
    return is_nan(x) if x.is_float else filled(x, False, bool)


@ufunc(widens=False)
def isinf(x: Term) -> Term:
    return is_inf(x) if x.is_float else filled(x, False, bool)


@ufunc(widens=False)
def isfinite(x: Term) -> Term:
    return abs(x) < np.inf if x.is_float else filled(x, True, bool)


@covers()
def isposinf(x: Term, out: Any = None) -> Term:
    return x == np.inf


@covers()
def isneginf(x: Term, out: Any = None) -> Term:
    return x == -np.inf


@covers()
def isclose(a: Term, b: Term, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Term:
    if not b.is_float:
        b = b.of(float(b.source)) if type(b.source) is int else b.astype(np.float64)
    x, y = promoted(a, b)
    close: Term = ((abs(x - y) <= atol + rtol * abs(y)) & isfinite(y)) | (x == y)
    return close | (is_nan(x) & is_nan(y)) if equal_nan else close


@covers()
def allclose(a: Term, b: Term, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Term:
    return every(isclose(a, b, rtol, atol, equal_nan))


@covers()
def array_equal(a1: Term, a2: Term, equal_nan: bool = False) -> Term:
    """Sizes that may differ are compared when the model runs, and the common part with them."""
    pairs = list(zip(a1.shape, a2.shape, strict=False))
    if a1.ndim != a2.ndim or any(equal(m, n) is False for m, n in pairs):
        return a1.of(np.False_)
    a, b = a1.astype(a1.dtype), a2.astype(a2.dtype)
    if is_open := a1.shape != a2.shape:
        a, b = a[tuple(slice(n) for _, n in pairs)], b[tuple(slice(m) for m, _ in pairs)]
    same = _compared(operator.eq, a, b)
    same = every(same | (isnan(a) & isnan(b)) if equal_nan else same)
    return same & every(a1.of(a1.shape) == a1.of(a2.shape)) if is_open else same
