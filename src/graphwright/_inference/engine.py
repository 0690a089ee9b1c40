"""Type and shape inference for one call, memoized by operator, attributes and operand types."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, cast

from graphwright._dims import LARGEST_SIZE, VARIES, Dim, Size, length, lower
from graphwright._errors import GraphError, ShapeError
from graphwright._inference.call import LONGEST_SIZE, Call, is_data
from graphwright._inference.choices import check_choices
from graphwright._inference.contents import Result as Result, content_length, with_contents
from graphwright._inference.descriptions import DESCRIPTIONS
from graphwright._inference.explain import explain
from graphwright._inference.fallback import ask_onnx
from graphwright._inference.numbering import Numbering
from graphwright._inference.operand_forms import check_forms, forms_of
from graphwright._inference.operators import Operator
from graphwright._inference.registry import Rule
from graphwright._ir import (
    ANY_TENSOR,
    UNKNOWN,
    AttributeRef,
    DataType,
    Graph,
    Shape,
    Tensor,
    TensorType,
    Type,
    Value,
)
from graphwright._ir.dtypes import UNDEFINED
from graphwright._ir.tensors import HIGHEST_RANK
from graphwright._ir.types import LARGEST_CONTENT, ForeignType, UnknownRank
from graphwright._schemas import Formal

# In the memo, in place of a result: this key says too little, try the next.
_TOO_COARSE: Result = ((UNKNOWN, ()),)
_ASK_ONNX = Rule(ask_onnx)


def infer_call(
    graph: Graph,
    operator: Operator,
    inputs: Sequence[Value | None],
    attributes: Mapping[str, Any],
    output_count: int,
) -> Result:
    """Each output's type and content. Raises a full message if the call cannot be right."""
    facts = graph.facts
    settings = tuple(attributes.items()) if attributes else None
    by_type: tuple[object, ...]
    if len(inputs) == 2:  # the usual numbers are spelled out, for speed
        first, second = inputs
        by_type = operator, output_count, settings, first and first.type, second and second.type
    elif len(inputs) == 1:
        by_type = operator, output_count, settings, (first := inputs[0]) and first.type
    else:
        by_type = operator, output_count, settings, *[value and value.type for value in inputs]
    result: Result | None = facts.memo.get(by_type)
    if result is not None and result is not _TOO_COARSE:
        return result
    if result is not None:
        result = facts.memo.get(by_content := _with_contents(by_type, inputs))
        if result is _TOO_COARSE:
            result = facts.recall((by_content, Numbering.of(graph).numbers(inputs)))
        if result is not None:
            return cast("Result", result)

    types: list[Any] = []
    kinds: list[object] = [_CheckedCall, operator, output_count, settings]
    for value in inputs:
        types.append(type_ := value and value.type)
        if type(type_) is TensorType and len(type_.shape or ()) <= HIGHEST_RANK:
            kinds.append(type_.constraint or TensorType)
        else:
            kinds.append(type_ and (type_.constraint or type(type_)))
            types[-1] = _for_rule(type_, operator, len(types) - 1)
    if facts.equalities or (facts.parent and facts.has_equalities):
        types = [type_ and type_.map_sizes(facts.resolve) for type_ in types]
    try:
        if (call := facts.memo.get(by_kind := tuple(kinds))) is None:
            call = _CheckedCall(graph, operator, inputs, attributes, output_count)
            if any(map(_is_unique, attributes.values())):
                # Such a call does not come twice, and its bodies keep their types if it fails.
                return call.infer(graph, inputs, types)
            facts.memo[by_kind] = call
        symbols = graph.model.symbols
        made_before = symbols.invented + symbols.data
        with graph.model.journal as journal:
            result = call.infer(graph, inputs, types)
            by_data = call.read_constants or symbols.invented + symbols.data != made_before
            if by_data and operator.signature.deterministic:
                by_inputs = (_with_contents(by_type, inputs), Numbering.of(graph).numbers(inputs))
                if (earlier := facts.recall(by_inputs)) is None:
                    facts.share(by_inputs, result)
                else:  # from an enclosing graph, or from before the memo was cleared
                    result = earlier
                    journal.undo()
                    Numbering.of(graph).numbers(inputs)  # the result rests on them all the same
    except GraphError as error:
        raise explain(error, operator, inputs) from None
    if by_data or call.read_contents:
        facts.memo[by_type] = _TOO_COARSE
        facts.memo[_with_contents(by_type, inputs)] = _TOO_COARSE if by_data else result
    else:
        facts.memo[by_type] = result
    return result


def _is_unique(setting: object) -> bool:
    """An opened model's nodes share the small tensors that they repeat."""
    is_weight = isinstance(setting, Tensor) and setting.size > LARGEST_CONTENT
    return is_weight or isinstance(setting, Graph)


def _with_contents(key: object, inputs: Sequence[Value | None]) -> tuple[object, ...]:
    return (key, *[value and value.content for value in inputs])


class _CheckedCall(Call):
    """One that its schema has accepted. It serves all calls that differ from it in sizes alone."""

    __slots__ = ("_dtypes", "_is_steered", "_rule")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        signature, types = self.operator.signature, [value and value.type for value in self.inputs]
        self._dtypes = signature.check_call(types, self.attributes, self.output_count)
        # The tables go by name, which a function or a user's operator may share.
        listed = DESCRIPTIONS.get((signature.domain, signature.op_type))
        is_listed = signature.schema is not None or listed is self.operator.description
        if is_listed and self.attributes:
            check_choices(signature, self.attributes)
        self._rule: Callable[..., Any] | None = None
        if AttributeRef not in map(type, self.attributes.values()):
            self._rule = (self.operator.rule or _ASK_ONNX).bound(self)
        self._is_steered = bool(is_listed and self.operator.rule and forms_of(signature))

    def infer(self, graph: Graph, inputs: Sequence[Value | None], types: list[Any]) -> Result:
        self.graph, self.inputs = graph, inputs
        self.read_contents = self.read_constants = False
        self.output_contents = ()
        if self._is_steered:
            check_forms(self, types)
        try:
            given: Any = self._rule(*types) if self._rule else []
        except UnknownRank:
            given = None
        is_one_shape = type(given) is tuple and len(self._dtypes) == 1
        if is_one_shape and (result := _plain_result(self._dtypes[0], given)):
            return result
        given = given if isinstance(given, list) else [given]
        signature, self.output_types = self.operator.signature, []
        for slot, dtype in enumerate(self._dtypes):
            type_ = given[slot] if slot < len(given) else None
            if isinstance(type_, TensorType):
                dtype, type_ = type_.dtype, type_.shape
            elif signature.attributes is None and slot < len(given) and types:
                dtype = types[0].dtype if isinstance(types[0], TensorType) else UNDEFINED
            if isinstance(type_, Type):
                type_ = type_.map_sizes(_brief_or_open)
            elif type_ is None and not dtype:
                type_ = _blank(signature.output(slot))
            else:
                type_ = TensorType(dtype, type_ and _settle_shape(self, type_))
            signature.check_output(slot, type_)
            self.output_types.append(type_)
        return with_contents(self, types, by_rule=self._rule is not None)


@lru_cache(maxsize=1 << 12)
def _plain_result(dtype: DataType, shape: Shape) -> Result | None:
    """None unless the sizes can stand as they are, and the elements are too many to follow."""
    if not dtype or not _are_settled(shape):
        return None
    type_ = TensorType(dtype, shape)
    return ((type_, None),) if content_length(type_) is None else None


def _are_settled(shape: Sequence[Any]) -> bool:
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


def _for_rule(type_: Type | None, operator: Operator, slot: int) -> Type | None:
    if isinstance(type_, TensorType):
        return TensorType(type_.dtype, None)  # its rank is past the limit
    is_blank = type_ is UNKNOWN or type(type_) is ForeignType
    return _blank(operator.signature.input(slot)) if is_blank else type_


def _blank(formal: Formal) -> Type:
    """The type of a value of which nothing is known but the place where it stands."""
    allowed = formal.allowed
    return ANY_TENSOR if allowed and all(t.startswith("tensor") for t in allowed) else UNKNOWN


def _settle_shape(call: Call, shape: Sequence[Any]) -> Shape | None:
    if len(shape) > HIGHEST_RANK:
        return None
    if _are_settled(shape):
        return tuple(shape)
    settled = tuple([_settle(call, size) for size in shape])
    if not any(type(size) is Dim for size in settled) and math.prod(settled) > LARGEST_SIZE:
        raise ShapeError(f"would give the shape {list(settled)}; the limit is 2**63 - 1 elements.")
    return settled


def _settle(call: Call, size: Size | None) -> Size:
    """A size from a rule, as it may stand in a value's shape."""
    if size is None or size is VARIES:
        return call.fresh()
    if lower(size) < 0 or is_data(size):
        size = call.size(size)
    if not isinstance(size, Dim) and size > LARGEST_SIZE:
        raise ShapeError("would give a size that is past the limit of 2**63 - 1.")
    return call.brief(size)


def _brief_or_open(size: Size) -> Size:
    """For the length of a sequence and the sizes of its items, which may be left open."""
    is_brief = length(size) <= LONGEST_SIZE if isinstance(size, Dim) else size <= LARGEST_SIZE
    return size if is_brief else VARIES
