"""The contents of elementwise results and reductions: the arithmetic that exporters do on sizes."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from graphwright._dims import Dim, Facts, Size, equal, exact_quotient, maximum, minimum, total
from graphwright._inference.call import Call, is_data
from graphwright._inference.contents import content_array
from graphwright._inference.elements import (
    EXACT_IN_DOUBLE,
    as_ratio,
    computed,
    converted,
    exact_power,
    keep_sign,
    stored,
    truncated_quotient,
    whole_range,
)
from graphwright._inference.registry import content_rule
from graphwright._ir import Array, DataType, Element, TensorType
from graphwright._ir.dtypes import BOOL, FLOATS, INT32, INT64, INTEGERS

Elements = list[Element | None] | None


def _each(call: Call, function: Callable[..., Element | None], *operands: Array) -> Elements:
    if "axis" in call.attributes:
        return None  # before opset 7, broadcasting could start at any axis
    columns = [np.broadcast_to(operand, call.result_shape).flat for operand in operands]
    return [function(*row) for row in zip(*columns, strict=True)]


def _compute(call: Call, operation: Callable[..., Element | None], *operands: Array) -> Elements:
    return _each(call, partial(computed, operation, call.result.dtype, call.facts), *operands)


def _least(*elements: Any) -> Any:
    return minimum(*elements) if any(isinstance(x, Dim) for x in elements) else min(elements)


def _greatest(*elements: Any) -> Any:
    return maximum(*elements) if any(isinstance(x, Dim) for x in elements) else max(elements)


_FOLDS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["Add", "Sum"], lambda *row: total(row) if len(row) > 2 else sum(row)),
    **dict.fromkeys(["Mul", "Prod"], lambda *row: math.prod(row)),
    "Min": _least,
    "Max": _greatest,
}


def _folded(call: Call, *row: Any) -> Any:
    kind = call.op_type.removeprefix("Reduce")
    if len(row) > 2 and kind in ("Sum", "Prod") and call.result.dtype in FLOATS:
        return None  # the order of rounding is not fixed
    return keep_sign(call.facts, _FOLDS[kind](*row), *row)


def _quotient(call: Call, x: Any, y: Any) -> Any:
    if call.result.dtype in INTEGERS:
        return keep_sign(call.facts, truncated_quotient(call.facts, x, y), x, y)
    if isinstance(y, Dim):
        return exact_quotient(x, y) if equal(y, 0) is False else None
    return None if y == 0 else exact_quotient(x, y) if isinstance(x, Dim) else x / y


def _remainder(call: Call, x: Any, y: Any) -> Any:
    facts, fmod = call.facts, call.attribute("fmod")
    if y == 0:
        return None
    if call.result.dtype in FLOATS:
        return math.fmod(x, y) if fmod and Dim not in (type(x), type(y)) else None
    if fmod and any(isinstance(n, int) and abs(n) > EXACT_IN_DOUBLE for n in (x, y)):
        return None
    if not fmod or (facts.is_non_negative(x) and facts.is_non_negative(y)):
        return keep_sign(facts, x % y, y)
    whole = truncated_quotient(facts, x, y)
    return None if whole is None else x - whole * y


def _magnitude(call: Call, x: Any) -> Any:
    is_plain = isinstance(x, Dim) and call.facts.is_non_negative(x)
    return x if is_plain else keep_sign(call.facts, abs(x))


# Each is exact, and its result is then stored in the element type.
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["Add", "Mul", "Sum", "Min", "Max"], _folded),
    "Sub": lambda _, x, y: x - y,
    "Div": _quotient,
    "Mod": _remainder,
    "Pow": lambda call, x, y: exact_power(x, y, call.result.dtype),
    "Neg": lambda _, x: -x,
    "Abs": _magnitude,
    "Relu": lambda call, x: call.clamp(x) if isinstance(x, Dim) else max(x, 0),
    "Sign": lambda _, x: minimum(maximum(x, -1), 1) if isinstance(x, Dim) else (x > 0) - (x < 0),
    "Round": lambda _, x: x if isinstance(x, Dim) else np.rint(x),
    "Sqrt": lambda _, x: None if isinstance(x, Dim) or x < 0 else math.sqrt(x),
    "Reciprocal": lambda _, x: None if isinstance(x, Dim) or x == 0 else 1 / x,
}


@content_rule(*_ARITHMETIC)
def arithmetic(*operands: Array, call: Call) -> Elements:
    return _compute(call, partial(_ARITHMETIC[call.op_type], call), *operands)


@content_rule("Clip")
def clipped(x: Array, low: Array | None, high: Array | None, *, call: Call) -> Elements:
    if call.version < 11 or any(end is not None and end.size != 1 for end in (low, high)):
        return None
    ends = [(pick, end) for pick, end in ((_greatest, low), (_least, high)) if end is not None]

    def clip(element: Any, *limits: Any) -> Any:
        for (pick, _), limit in zip(ends, limits, strict=True):
            element = pick(element, limit)
        return element

    return _compute(call, clip, x, *(end.reshape(()) for _, end in ends))


def _at_least(facts: Facts, a: Any, b: Any) -> bool | None:
    if not isinstance(a, Dim) and not isinstance(b, Dim):
        return bool(a >= b)
    if is_data(a) or is_data(b):
        return None
    # A dim is a whole number, so a float beside it can be rounded.
    a = a if isinstance(a, Dim) else math.floor(a)
    b = b if isinstance(b, Dim) else math.ceil(b)
    is_non_negative = facts.is_non_negative
    if is_non_negative(a - b) or (is_non_negative(a) and is_non_negative(-b)):
        return True
    if is_non_negative(b - a - 1) or (is_non_negative(b) and is_non_negative(-a - 1)):
        return False
    return None


def _equal(facts: Facts, a: Any, b: Any) -> bool | None:
    both_ways = _at_least(facts, a, b), _at_least(facts, b, a)
    if False in both_ways or None not in both_ways:
        return all(both_ways)
    if is_data(a) or is_data(b):
        return None
    return False if a % 1 != 0 or b % 1 != 0 else equal(_whole(a), _whole(b))


def _whole(element: Element) -> int | Dim:
    return element if isinstance(element, Dim) else int(element)


def _negated(answer: Element | None) -> bool | None:
    return None if answer is None or isinstance(answer, Dim) else not answer


def _connected(x: Element, y: Element, neutral: bool) -> Element | None:
    """And or Or, of which one known operand may decide."""
    x, y = (y, x) if isinstance(x, Dim) else (x, y)
    return None if isinstance(x, Dim) else y if x == neutral else x


_LOGIC: dict[str, Callable[..., Element | None]] = {
    "Equal": _equal,
    "GreaterOrEqual": _at_least,
    "LessOrEqual": lambda facts, a, b: _at_least(facts, b, a),
    "Less": lambda facts, a, b: _negated(_at_least(facts, a, b)),
    "Greater": lambda facts, a, b: _negated(_at_least(facts, b, a)),
    "Not": lambda _, x: _negated(x),
    "And": lambda _, x, y: _connected(x, y, True),
    "Or": lambda _, x, y: _connected(x, y, False),
    "Xor": lambda facts, x, y: _negated(_equal(facts, x, y)),
    "Where": lambda _, flag, x, y: x if x == y else None if type(flag) is Dim else x if flag else y,
}


@content_rule(*_LOGIC)
def logic(*operands: Array, call: Call) -> Elements:
    return _each(call, partial(_LOGIC[call.op_type], call.facts), *operands)


@content_rule("Floor", "Ceil", needs_contents=False)
def rounded(x: TensorType, *, call: Call) -> Elements:
    sign = 1 if call.op_type == "Floor" else -1
    if (known := content_array(call, call.inputs[0])) is None:
        return _round_ratios(call, x.dtype, lambda top, bottom: sign * (sign * top // bottom))
    return _compute(call, lambda n: n if isinstance(n, Dim) else sign * np.floor(sign * n), known)


@content_rule("Cast", "CastLike", needs_contents=False)
def recast(x: TensorType, *, call: Call) -> Elements:
    known, to = content_array(call, call.inputs[0]), call.result.dtype
    if known is None:
        truncates = x.dtype in FLOATS and to in (INT32, INT64)
        truncated = partial(truncated_quotient, call.facts)
        return _round_ratios(call, x.dtype, truncated) if truncates else None
    if to is BOOL and x.dtype is not BOOL:
        return [_negated(_equal(call.facts, element, 0)) for element in known.flat]
    return [converted(element, x.dtype, to, call.facts) for element in known.flat]


def _round_ratios(
    call: Call, dtype: DataType, rounding: Callable[[Size, Size], Size | None]
) -> Elements:
    """A fraction such as `n / 2` is no element, so this looks back at the node that made it."""
    node = call.maker(0, "Div", "Mul")
    if node is None or node.attributes:
        return None
    operands: list[Any] = [content_array(call, value) for value in node.inputs]

    def apply(a: Element, b: Element) -> Element | None:
        ratio = as_ratio(a, b, node.op_type == "Div", dtype)
        whole = ratio and rounding(*ratio)
        return None if whole is None else converted(whole, dtype, call.result.dtype, call.facts)

    return None if any(x is None for x in operands) else _each(call, apply, *operands)


@content_rule("ReduceProd", "ReduceSum", "ReduceMin", "ReduceMax")
def reduced(data: Array, *, noop_with_empty_axes: int = 0, call: Call) -> Array | Elements:
    axes, dtype = call.ints("axes", ()), call.result.dtype
    if axes is None:
        return None
    if not axes and noop_with_empty_axes:
        return data
    axes = tuple(sorted({axis % data.ndim for axis in axes})) or tuple(range(data.ndim))
    count = math.prod(data.shape[axis] for axis in axes)
    kept = [axis for axis in range(data.ndim) if axis not in axes]
    rows = data.transpose(*kept, *axes).reshape(math.prod(call.result_shape), count)

    def folded(*row: Any) -> Any:
        result = _folded(call, *row) if row or call.op_type in ("ReduceSum", "ReduceProd") else None
        # Kernels may add integers up in doubles, and saturate instead of wrapping round.
        limit = min(whole_range(dtype)[1], EXACT_IN_DOUBLE)
        is_large = any(isinstance(n, int) and abs(n) > limit for n in (result, *row))
        return None if is_large else result

    return [computed(folded, dtype, call.facts, *row) for row in rows]


@content_rule("CumSum")
def accumulated(x: Array, axis: Array, *, exclusive: int, reverse: int, call: Call) -> Elements:
    dtype = call.result.dtype
    if x.ndim != 1 or dtype not in INTEGERS or any(map(is_data, x)):
        return None
    ordered = x[::-1] if reverse else x
    sums = [
        stored(total(ordered[: i + 1 - bool(exclusive)]), dtype, call.facts) for i in range(len(x))
    ]
    return sums[::-1] if reverse else sums
