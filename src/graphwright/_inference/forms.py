"""The short way for a call that differs from an earlier one in its operands' sizes alone.

The schema has accepted that one, so only the shape rule is left to run. If the rule then needs
more than the types, or finds a fault, the call goes the whole way.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NoReturn

from graphwright._dims import LARGEST_SIZE, VARIES, Dim, Facts, length, lower
from graphwright._errors import GraphError
from graphwright._inference.call import LONGEST_SIZE, Call, is_data
from graphwright._inference.contents import Result, content_length
from graphwright._inference.operand_forms import STEERED
from graphwright._inference.operators import Operator
from graphwright._ir import TensorType, Value
from graphwright._ir.tensors import HIGHEST_RANK
from graphwright._ir.types import UnknownRank


class _NeedsMore(Exception):
    """The rule has asked for more than the types, or wants to record something."""


def _refuse(*_: object) -> NoReturn:
    raise _NeedsMore


class _ReadOnlyFacts:
    def __init__(self, facts: Facts) -> None:
        self.resolve, self.is_non_negative = facts.resolve, facts.is_non_negative

    __getattr__ = _refuse


class _TypesOnly(Call):
    """Stands for every call of one form, and so holds nothing that differs between them."""

    __slots__ = ()
    _absent: Any = property(_refuse, _refuse)
    graph = inputs = output_contents = output_types = read_constants = read_contents = _absent

    def __init__(self, call: Call) -> None:
        self.operator, self.attributes, self.output_count = call.operator, call.attributes, 1
        self.facts = _ReadOnlyFacts(call.facts)  # type: ignore[assignment]


def form_key(
    operator: Operator, output_count: int, settings: object, inputs: Sequence[Value | None]
) -> tuple[object, ...]:
    key = [Form, operator, output_count, settings]
    for value in inputs:
        key.append(value and (value.type.constraint or ""))
    return tuple(key)


class Form:
    """An operator with its attributes and its operands' element types."""

    __slots__ = ("_dtype", "_facts", "_function", "_keywords", "_padding")

    @staticmethod
    def suits(call: Call) -> bool:
        """For a call that has been inferred the whole way."""
        signature, rule = call.operator.signature, call.operator.rule
        if not call.fixed_dtype or rule is None or not rule.takes(len(call.inputs)):
            return False
        if signature.attributes is None or signature.op_type in STEERED:
            return False
        types = [value.type for value in call.inputs if value is not None]
        return all(type(type_) is TensorType and type_.dtype for type_ in types)

    def __init__(self, call: Call) -> None:
        rule = call.operator.rule
        assert rule is not None
        self._dtype, self._facts, self._function = call.fixed_dtype, call.facts, rule.function
        self._keywords = rule.keywords(_TypesOnly(call))
        self._padding = rule.padding(len(call.inputs))

    def infer(self, inputs: Sequence[Value | None]) -> Result | None:
        """None if the call has to go the whole way."""
        types: list[Any] = []
        for value in inputs:
            type_: Any = value and value.type
            if type_ and (type_.shape is None or len(type_.shape) > HIGHEST_RANK):
                return None
            types.append(type_)
        if (facts := self._facts).equalities or (facts.parent and facts.has_equalities):
            types = [type_ and type_.map_sizes(facts.resolve) for type_ in types]
        try:
            shape = self._function(*types, *self._padding, **self._keywords)
        except (_NeedsMore, GraphError, UnknownRank):
            return None
        made = types[0] if types else None
        if made is None or made.shape is not shape or made.dtype is not self._dtype:
            if type(shape) is not tuple or not are_settled(shape):
                return None
            made = TensorType(self._dtype, shape)
        elif made._as_result is None and not are_settled(shape):
            return None
        if made._as_result is None and content_length(made) is None:
            made._as_result = ((made, None),)
        result: Result | None = made._as_result
        return result


def are_settled(shape: Sequence[Any]) -> bool:
    """Whether each size can stand in a value's shape as it is."""
    count = 1
    for size in shape:
        if type(size) is int and size >= 0:
            count *= size or 1
        elif type(size) is not Dim or not _is_settled(size):
            return False
    return count <= LARGEST_SIZE and len(shape) <= HIGHEST_RANK


@lru_cache(maxsize=1 << 12)
def _is_settled(size: Dim) -> bool:
    """Nothing is to be named, shortened or learnt from it."""
    is_plain = size is not VARIES and lower(size) >= 0 and not is_data(size)
    return is_plain and length(size) <= LONGEST_SIZE
