"""The contents of elementwise results and reductions: the arithmetic that exporters do on sizes."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from graphwright._dims import Dim, Facts, Size, equal, exact_quotient, maximum, minimum, total
from graphwright._inference.call import Call, is_data
from graphwright._inference.contents import object_array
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
from graphwright._ir import Array, Content, DataType, Element, TensorType
from graphwright._ir.dtypes import BOOL, FLOATS, INT32, INT64, INTEGERS

Elements = list[Element | None] | None


def _result(call: Call) -> tuple[DataType, tuple[int, ...]]:
    type_ = call.output_types[0]
    assert isinstance(type_, TensorType) and type_.static_shape is not None
    return type_.dtype, type_.static_shape


def _each(call: Call, function: Callable[..., Element | None], *operands: Array) -> Elements:
    if "axis" in call.attributes:
        return None  # before opset 7, broadcasting could start at any axis
    shape = _result(call)[1]
    columns = [np.broadcast_to(operand, shape).flat for operand in operands]
    return [function(*row) for row in zip(*columns, strict=True)]


def _compute(call: Call, operation: Callable[..., Element | None], *operands: Array) -> Elements:
    return _each(call, partial(computed, operation, _result(call)[0], call.facts), *operands)


def _sum(*elements: Any) -> Any:
    return total(elements) if len(elements) > 2 else reduce(operator.add, elements)


def _least(*elements: Any) -> Any:
    return minimum(*elements) if any(isinstance(x, Dim) for x in elements) else min(elements)


def _greatest(*elements: Any) -> Any:
    return maximum(*elements) if any(isinstance(x, Dim) for x in elements) else max(elements)


_FOLDS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["Add", "Sum"], _sum),
    **dict.fromkeys(["Mul", "Prod"], lambda *elements: reduce(operator.mul, elements)),
    "Min": _least,
    "Max": _greatest,
}


@content_rule("Add", "Mul", "Sum", "Min", "Max")
def combined(*operands: Array, call: Call) -> Elements:
    if call.op_type == "Sum" and len(operands) > 2:
        return None  # the order of rounding is not fixed
    fold = _FOLDS[call.op_type]
    return _compute(call, lambda *row: keep_sign(call.facts, fold(*row), *row), *operands)


@content_rule("Sub")
def difference(a: Array, b: Array, *, call: Call) -> Elements:
    return _compute(call, operator.sub, a, b)


@content_rule("Div")
def quotient(a: Array, b: Array, *, call: Call) -> Elements:
    def divide(x: Any, y: Any) -> Any:
        if _result(call)[0] in INTEGERS:
            return keep_sign(call.facts, truncated_quotient(call.facts, x, y), x, y)
        if isinstance(y, Dim):
            return exact_quotient(x, y) if equal(y, 0) is False else None
        return None if y == 0 else exact_quotient(x, y) if isinstance(x, Dim) else x / y

    return _compute(call, divide, a, b)


@content_rule("Mod")
def remainder(a: Array, b: Array, *, fmod: int, call: Call) -> Elements:
    facts = call.facts

    def modulo(x: Any, y: Any) -> Any:
        if y == 0:
            return None
        if _result(call)[0] in FLOATS:
            plain = fmod and not isinstance(x, Dim) and not isinstance(y, Dim)
            return math.fmod(x, y) if plain else None
        if fmod and any(isinstance(n, int) and abs(n) > EXACT_IN_DOUBLE for n in (x, y)):
            return None
        if not fmod or (facts.is_non_negative(x) and facts.is_non_negative(y)):
            return keep_sign(facts, x % y, y)
        whole = truncated_quotient(facts, x, y)
        return None if whole is None else x - whole * y

    return _compute(call, modulo, a, b)


@content_rule("Pow")
def power(base: Array, exponent: Array, *, call: Call) -> Elements:
    return _compute(call, partial(exact_power, dtype=_result(call)[0]), base, exponent)


_ON_NUMBERS: dict[str, Callable[[Any], Any]] = {
    "Neg": operator.neg,
    "Abs": abs,
    "Relu": lambda x: max(x, 0),
    "Sign": lambda x: (x > 0) - (x < 0),
    "Floor": np.floor,
    "Ceil": np.ceil,
    "Round": np.rint,
    "Sqrt": lambda x: math.sqrt(x) if x >= 0 else None,
    "Reciprocal": lambda x: 1 / x if x else None,
}


@content_rule("Floor", "Ceil", needs_contents=False)
def rounded(x: TensorType, *, call: Call) -> Elements:
    if (elements := _content(call)) is not None:
        return unary(object_array(elements, _result(call)[1]), call=call)
    sign = 1 if call.op_type == "Floor" else -1
    return _round_ratios(call, x.dtype, lambda top, bottom: sign * (sign * top // bottom))


def _content(call: Call) -> Content | None:
    call.read_contents = True
    source = call.inputs[0]
    return None if source is None or source.content is None else call.elements(0)


def _round_ratios(
    call: Call, dtype: DataType, rounding: Callable[[Size, Size], Size | None]
) -> Elements:
    """A fraction such as `n / 2` is no element, so this looks back at the node that made it."""
    node = call.maker(0, "Div", "Mul")
    if node is None or node.attributes:
        return None
    operands = []
    for value in node.inputs:
        if value is None or value.content is None or not isinstance(value.type, TensorType):
            return None
        operands.append(object_array(value.content, value.type.static_shape or ()))

    def apply(a: Element, b: Element) -> Element | None:
        ratio = as_ratio(a, b, node.op_type == "Div", dtype)
        if ratio is None:
            return None
        whole = rounding(*ratio)
        return None if whole is None else converted(whole, dtype, _result(call)[0], call.facts)

    return _each(call, apply, *operands)


@content_rule(*(op_type for op_type in _ON_NUMBERS if op_type not in ("Floor", "Ceil")))
def unary(x: Array, *, call: Call) -> Elements:
    def apply(element: Any) -> Any:
        if not isinstance(element, Dim):
            return _ON_NUMBERS[call.op_type](element)
        match call.op_type:
            case "Neg":
                return -element
            case "Abs" if not call.facts.is_non_negative(element):
                return keep_sign(call.facts, maximum(element, -element))
            case "Relu":
                return call.clamp(element)
            case "Sign":
                return minimum(maximum(element, -1), 1)
            case "Abs" | "Floor" | "Ceil" | "Round":
                return element
        return None

    return _compute(call, apply, x)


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


_COMPARISONS: dict[str, Callable[[Facts, Any, Any], bool | None]] = {
    "Equal": _equal,
    "GreaterOrEqual": _at_least,
    "LessOrEqual": lambda facts, a, b: _at_least(facts, b, a),
    "Less": lambda facts, a, b: _negated(_at_least(facts, a, b)),
    "Greater": lambda facts, a, b: _negated(_at_least(facts, b, a)),
}


@content_rule(*_COMPARISONS)
def compared(a: Array, b: Array, *, call: Call) -> Elements:
    return _each(call, partial(_COMPARISONS[call.op_type], call.facts), a, b)


@content_rule("Not")
def inverted(x: Array, *, call: Call) -> Elements:
    return _each(call, _negated, x)


@content_rule("And", "Or", "Xor")
def connected(a: Array, b: Array, *, call: Call) -> Elements:
    def connect(x: Element, y: Element) -> Element | None:
        if isinstance(x, Dim):
            x, y = y, x
        if isinstance(x, Dim):
            return None
        if call.op_type == "Xor":
            return _negated(y) if x else y
        return y if bool(x) == (call.op_type == "And") else x

    return _each(call, connect, a, b)


@content_rule("Where")
def chosen(condition: Array, a: Array, b: Array, *, call: Call) -> Elements:
    def choose(flag: Element, x: Element, y: Element) -> Element | None:
        if isinstance(flag, Dim):
            return x if x == y else None
        return x if flag else y

    return _each(call, choose, condition, a, b)


@content_rule("Cast", "CastLike", needs_contents=False)
def recast(x: TensorType, *, call: Call) -> Elements:
    elements, to = _content(call), _result(call)[0]
    if elements is None:
        truncates = x.dtype in FLOATS and to in (INT32, INT64)
        truncated = partial(truncated_quotient, call.facts)
        return _round_ratios(call, x.dtype, truncated) if truncates else None
    if to is BOOL and x.dtype is not BOOL:
        return [_negated(_equal(call.facts, element, 0)) for element in elements]
    return [converted(element, x.dtype, to, call.facts) for element in elements]


@content_rule("ReduceProd", "ReduceSum", "ReduceMin", "ReduceMax")
def reduced(data: Array, *, noop_with_empty_axes: int = 0, call: Call) -> Array | Elements:
    axes, kind, dtype = call.ints("axes", ()), call.op_type.removeprefix("Reduce"), _result(call)[0]
    if axes is None:
        return None
    if not axes and noop_with_empty_axes:
        return data
    axes = tuple(sorted({axis % data.ndim for axis in axes})) or tuple(range(data.ndim))
    count = math.prod(data.shape[axis] for axis in axes)
    if kind in ("Sum", "Prod") and dtype in FLOATS and count > 2:
        return None  # the order of rounding is not fixed
    kept = [axis for axis in range(data.ndim) if axis not in axes]
    rows = data.transpose(*kept, *axes).reshape(math.prod(_result(call)[1]), count)

    def folded(*row: Any) -> Any:
        if not row:
            return {"Sum": 0, "Prod": 1}.get(kind)
        result = keep_sign(call.facts, _FOLDS[kind](*row), *row)
        # Kernels may add integers up in doubles, and saturate instead of wrapping round.
        limit = min(whole_range(dtype)[1], EXACT_IN_DOUBLE)
        is_large = any(isinstance(n, int) and abs(n) > limit for n in (result, *row))
        return None if is_large else result

    return [computed(folded, dtype, call.facts, *row) for row in rows]


@content_rule("CumSum")
def accumulated(x: Array, axis: Array, *, exclusive: int, reverse: int, call: Call) -> Elements:
    dtype = _result(call)[0]
    if x.ndim != 1 or dtype not in INTEGERS or any(map(is_data, x)):
        return None
    ordered = x[::-1] if reverse else x
    sums = [
        stored(total(ordered[: i + 1 - bool(exclusive)]), dtype, call.facts) for i in range(len(x))
    ]
    return sums[::-1] if reverse else sums
