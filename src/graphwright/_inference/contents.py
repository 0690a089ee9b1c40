"""Runs content rules, which follow small tensors element by element."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, TypeAlias

import numpy as np

from graphwright._dims import Dim, length
from graphwright._errors import Refusal
from graphwright._inference.call import Call
from graphwright._ir import Array, Content, TensorType, Type, Value
from graphwright._ir.dtypes import BOOL, INT32, INT64, INTEGERS
from graphwright._ir.types import LARGEST_CONTENT, UnknownRank

Result: TypeAlias = tuple[tuple[Type, Content | None], ...]

# An unknown integer vector this short may be a shape, so its elements get symbols to travel under.
_LONGEST_NAMED = 8
_LONGEST_ELEMENT = 480
# NumPy iterates over no more axes, and may allocate along those of an empty array.
_HIGHEST_RANK = 32
_LARGEST_EMPTY = 1 << 16


def content_array(call: Call, value: Value | None) -> Array | None:
    """The elements of an operand as objects: ints, floats and dims. None if they are not known."""
    call.read_contents = True
    if value is None or value.content is None or content_length(value.type) is None:
        return None
    array = np.empty(len(value.content), object)
    array[:] = [call.facts.resolve(x) if isinstance(x, Dim) else x for x in value.content]
    return array.reshape(value.shape)  # type: ignore[arg-type]


def with_contents(call: Call, types: list[Type | None], by_rule: bool) -> Result:
    """The call's output types, each with its content."""
    outputs = call.output_types
    if len(outputs) == 1 and content_length(outputs[0]) is None:
        return ((outputs[0], None),)
    counts = list(map(content_length, outputs))
    given: Sequence[Any] = ()
    if counts.count(None) < len(counts):
        given = call.output_contents or (_apply_rule(call, types) if by_rule else ())
    return tuple(
        (type_, None if count is None else _settle(call, type_, count, elements))
        for type_, count, elements in zip(outputs, counts, chain(given, repeat(None)), strict=False)
    )


def content_length(type_: Type) -> int | None:
    """The number of elements, if it is small enough to follow."""
    if not isinstance(type_, TensorType) or (shape := type_.static_shape) is None:
        return None
    count = math.prod(shape)
    if count > LARGEST_CONTENT or len(shape) > _HIGHEST_RANK:
        return None
    return count if count or math.prod(filter(None, shape)) <= _LARGEST_EMPTY else None


def _apply_rule(call: Call, types: list[Type | None]) -> Sequence[Any]:
    rule = call.operator.content_rule
    if rule is None:
        return ()
    operands: list[Any] = list(types)
    if rule.needs_contents:
        for slot, value in enumerate(call.inputs):
            operands[slot] = content_array(call, value)
            if value and operands[slot] is None:
                return ()
    try:
        given = rule.bound(call)(*operands)
    except (Refusal, UnknownRank):
        return ()
    return given if isinstance(given, tuple) else (given,)


def _settle(call: Call, type_: Type, count: int, given: Any) -> Content | None:
    assert isinstance(type_, TensorType)
    if given is None:
        if type_.dtype not in (INT64, INT32) or type_.rank > 1 or count > _LONGEST_NAMED:
            return None
        given = [None] * count
    elements = list(given) if isinstance(given, list | tuple) else np.ravel(given).tolist()
    assert len(elements) == count, f"{call.op_type} gave {len(elements)} elements for {type_}"
    for index, element in enumerate(elements):
        if element is None or (isinstance(element, Dim) and length(element) > _LONGEST_ELEMENT):
            if type_.dtype not in INTEGERS and type_.dtype is not BOOL:
                return None
            elements[index] = call.graph.model.symbols.datum()
        elif isinstance(element, bool):
            elements[index] = int(element)
    return tuple(elements)
