"""Arithmetic on single elements, as a runtime does it in their element type.

Each function gives None where it cannot be sure. The optimiser replaces values by their content,
so a result here must hold on every runtime.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np

from graphwright._dims import Dim, Facts, Size, exact_quotient, lower, maximum, upper
from graphwright._dims.dim import terms_of
from graphwright._inference.call import is_data
from graphwright._ir import DataType, Element
from graphwright._ir.dtypes import BOOL, FLOAT, FLOATS, INTEGERS
from graphwright._ir.tensors import float_content

EXACT_IN_DOUBLE = 2**53  # some integer kernels compute in doubles
_IEEE = (FLOAT, DataType.DT_DOUBLE)
_SIGNIFICANT_BITS = {
    FLOAT: 24,
    DataType.DT_DOUBLE: 53,
    DataType.DT_FLOAT16: 11,
    DataType.DT_BFLOAT16: 8,
}


@cache
def whole_range(dtype: DataType) -> tuple[int, int]:
    """The span in which the type holds every integer."""
    if dtype is BOOL:
        return 0, 1
    if dtype in INTEGERS:
        limits = ml_dtypes.iinfo(dtype.numpy)  # type: ignore[no-untyped-call]
        return int(limits.min), int(limits.max)
    edge = 2 ** _SIGNIFICANT_BITS[dtype] if dtype in _SIGNIFICANT_BITS else 0
    return -edge, edge


def stored(element: Element | None, dtype: DataType, facts: Facts) -> Element | None:
    """An exact result as the type holds it: rounded, wrapped round, or unchanged."""
    if isinstance(element, Dim):
        return element if _fits(element, dtype, facts) else None
    if element is None or dtype is BOOL:
        return element
    if dtype in FLOATS:
        return _rounded(element, dtype)
    low, high = whole_range(dtype)
    if low <= element <= high:
        return int(element)
    return (int(element) - low) % (high - low + 1) + low if dtype.bits >= 8 else None


def _rounded(number: float, dtype: DataType) -> Element | None:
    if dtype not in _SIGNIFICANT_BITS or (
        isinstance(number, int) and abs(number) > EXACT_IN_DOUBLE
    ):
        return None
    with np.errstate(all="ignore"):
        content = float_content(np.array(float(number)).astype(dtype.numpy))
    # Runtimes may keep half-precision results in float32, so only exact ones are certain.
    return content[0] if content and (dtype in _IEEE or content[0] == number) else None


def _fits(size: Dim, dtype: DataType, facts: Facts) -> bool:
    low, high = whole_range(dtype)
    least, most = lower(size), upper(size)
    if facts.is_non_negative(size):
        least = max(least, 0)
    if low <= least and most <= high:
        return True
    if dtype not in INTEGERS or dtype.bits < 32 or (low == 0 and least < 0):
        return False
    # Sizes without bounds are taken to fit 32 bits, but not once large constants are involved.
    modest = 2 ** (dtype.bits * 3 // 4)
    return (
        (most <= high or most == math.inf)
        and (least >= low or least == -math.inf)
        and max(least, -most, *map(abs, terms_of(size).values())) < modest
    )


def computed(
    operation: Callable[..., Element | None], dtype: DataType, facts: Facts, *operands: Element
) -> Element | None:
    """Applies an exact operation. Beside a dim, a float counts only if it is a whole number."""
    if any(isinstance(x, Dim) for x in operands):
        if any(is_data(x) or (isinstance(x, float) and not x.is_integer()) for x in operands):
            return None
        operands = tuple(int(x) if isinstance(x, float) else x for x in operands)
    return stored(operation(*operands), dtype, facts)


def keep_sign(facts: Facts, result: Any, *operands: Any) -> Any:
    """For a sum, product or quotient: it is not negative if its operands are not."""
    if isinstance(result, Dim) and lower(result) < 0 and all(map(facts.is_non_negative, operands)):
        facts.note_non_negative(result)
    return result


def truncated_quotient(facts: Facts, a: Size, b: Size) -> Size | None:
    """Integer division towards zero. No run gets past a divisor of 0."""
    if b == 0:
        return None
    if (quotient := exact_quotient(a, b)) is not None:
        return quotient
    if not facts.is_non_negative(b):
        negated = truncated_quotient(facts, a, -b) if facts.is_non_negative(-b) else None
        return None if negated is None else -negated
    if facts.is_non_negative(a):
        return a // b
    if facts.is_non_negative(-a):
        return -(-a // b)
    return maximum(a, 0) // b - maximum(-a, 0) // b


def as_ratio(a: Element, b: Element, divides: bool, dtype: DataType) -> tuple[Size, Size] | None:
    """A float `a * b` or `a / b` as a ratio, if rounding cannot take it past an integer."""
    if dtype not in _IEEE or is_data(a) or is_data(b):
        return None
    (p, q), (r, s) = ((x, 1) if isinstance(x, Dim) else x.as_integer_ratio() for x in (a, b))
    top, bottom = (p * s, q * r) if divides else (p * r, q * s)
    largest = max(upper(top), -lower(top)) + upper(bottom)
    return (top, bottom) if lower(bottom) > 0 and largest < whole_range(dtype)[1] // 2 else None


def exact_power(base: Any, exponent: Any, dtype: DataType) -> Element | None:
    """Libraries round `pow` differently, so only a result that needs no rounding is known."""
    if isinstance(exponent, Dim) or abs(exponent) > 64 or exponent * 2 % 1:
        return None
    if isinstance(base, Dim):
        return math.prod([base] * exponent) if 0 <= exponent <= 3 else None
    if (base == 0 and exponent < 0) or (base < 0 and exponent % 1) or abs(base) > EXACT_IN_DOUBLE:
        return None
    from fractions import Fraction  # it loads `decimal`, which few programs need

    square = Fraction(base) ** int(exponent * 2)
    if not EXACT_IN_DOUBLE**-2 < square < EXACT_IN_DOUBLE**2:
        return 0 if square == 0 and math.copysign(1, base) > 0 else None
    result: float = float(base) ** exponent
    if dtype in FLOATS:
        is_held = _rounded(result, dtype) == result
    else:
        is_held = result.is_integer() and whole_range(dtype)[0] <= result <= whole_range(dtype)[1]
    return result if is_held and Fraction(result) ** 2 == square else None


def converted(element: Element, source: DataType, to: DataType, facts: Facts) -> Element | None:
    """A Cast to any type but bool."""
    if source is to:
        return element
    if to not in INTEGERS and to not in FLOATS:
        return None
    low, high = whole_range(to)
    if is_data(element):
        widens = low <= whole_range(source)[0] and whole_range(source)[1] <= high
        return element if widens and to in INTEGERS else None
    if to in INTEGERS and source in FLOATS and not isinstance(element, Dim):
        # Out of range is undefined, and runtimes round or truncate for the sub-byte types.
        if not low <= element <= high or (to.bits < 8 and element % 1):
            return None
        return int(element)
    return stored(element, to, facts)
