"""Checks one call and infers its outputs, remembering the answer for calls like it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, cast

from graphwright._dims import LARGEST_SIZE, VARIES, Dim, Size, length, lower
from graphwright._errors import GraphError, ShapeError
from graphwright._inference.call import LONGEST_SIZE, Call, is_data
from graphwright._inference.choices import check_choices
from graphwright._inference.contents import Result as Result, with_contents
from graphwright._inference.explain import explain
from graphwright._inference.fallback import ask_onnx
from graphwright._inference.forms import Form, are_settled, form_key
from graphwright._inference.numbering import Numbering
from graphwright._inference.operand_forms import STEERED, check_forms
from graphwright._inference.operators import Operator
from graphwright._ir import (
    ANY_TENSOR,
    UNKNOWN,
    AttributeRef,
    Graph,
    Shape,
    Tensor,
    TensorType,
    Type,
    Value,
)
from graphwright._ir.dtypes import UNDEFINED
from graphwright._ir.tensors import HIGHEST_RANK
from graphwright._ir.types import ForeignType, UnknownRank
from graphwright._schemas import Formal

# In the memo, in place of a result: this key says too little, try the next.
_TOO_COARSE: Result = ((UNKNOWN, ()),)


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
    elif (form := facts.memo.get(form_key(operator, output_count, settings, inputs))) and (
        result := form.infer(inputs)
    ):
        facts.memo[by_type] = result
        return cast("Result", result)

    symbols = graph.model.symbols
    made_before = symbols.invented + symbols.data
    call = Call(graph, operator, inputs, attributes, output_count)
    for setting in attributes.values():
        if type(setting) is not int and isinstance(setting, (Graph, Tensor)):
            # Such a call does not come twice, and its bodies keep their types if it fails.
            return _explained(call)
    with graph.model.journal.transaction() as journal:
        result = _explained(call)
        by_data = call.read_constants or symbols.invented + symbols.data != made_before
        if by_data and operator.signature.deterministic:
            by_inputs = (_with_contents(by_type, inputs), Numbering.of(graph).numbers(inputs))
            if (earlier := facts.recall(by_inputs)) is None:
                facts.share(by_inputs, result)
            else:  # from an enclosing graph, or from before the memo was cleared
                result = earlier
                journal.undo()
                Numbering.of(graph).numbers(inputs)  # the result rests on them all the same
    if not by_data and not call.read_contents:
        facts.memo[by_type] = result
        if Form.suits(call):
            facts.memo.setdefault(form_key(operator, output_count, settings, inputs), Form(call))
        return result
    facts.memo[by_type] = _TOO_COARSE
    facts.memo[_with_contents(by_type, inputs)] = _TOO_COARSE if by_data else result
    return result


def _with_contents(key: object, inputs: Sequence[Value | None]) -> tuple[object, ...]:
    return (key, *[value and value.content for value in inputs])


def _explained(call: Call) -> Result:
    try:
        return _infer(call)
    except GraphError as error:
        raise explain(error, call.operator, call.inputs) from None


def _infer(call: Call) -> Result:
    signature, facts = call.operator.signature, call.facts
    types = [value and value.type for value in call.inputs]
    dtypes = signature.check_call(types, call.attributes, call.output_count)
    if call.attributes:
        check_choices(signature, call.attributes)
    if facts.has_equalities:
        types = [type_ and type_.map_sizes(facts.resolve) for type_ in types]
    for slot, type_ in enumerate(types):
        if type(type_) is TensorType:
            if type_.shape and len(type_.shape) > HIGHEST_RANK:
                types[slot] = TensorType(type_.dtype, None)
        elif type_ is UNKNOWN or type(type_) is ForeignType:
            types[slot] = _blank(signature.input(slot))

    is_generic = bool(call.attributes) and AttributeRef in map(type, call.attributes.values())
    given = [] if is_generic else _apply_rule(call, types)
    if len(dtypes) == 1 and dtypes[0] and given and type(given[0]) is tuple:
        call.fixed_dtype = dtypes[0]
    for slot, dtype in enumerate(dtypes):
        type_ = given[slot] if slot < len(given) else None
        if isinstance(type_, TensorType):
            type_ = TensorType(type_.dtype, type_.shape and _settle_shape(call, type_.shape))
        elif isinstance(type_, Type):
            type_ = type_.map_sizes(_brief_or_open)
        else:
            if signature.attributes is None and slot < len(given) and types:
                dtype = types[0].dtype if isinstance(types[0], TensorType) else UNDEFINED
            if type_ is None and not dtype:
                type_ = _blank(signature.output(slot))
            else:
                type_ = TensorType(dtype, type_ and _settle_shape(call, type_))
        signature.check_output(slot, type_)
        call.output_types.append(type_)
    return with_contents(call, types, by_rule=not is_generic)


def _apply_rule(call: Call, types: list[Type | None]) -> list[Any]:
    rule = call.operator.rule
    if rule is None:
        return ask_onnx(call, types)
    if call.operator.signature.op_type in STEERED:
        check_forms(call, types)
    try:
        given = rule.apply(call, types)
    except UnknownRank:
        return [None]
    return given if isinstance(given, list) else [given]


def _blank(formal: Formal) -> Type:
    """The type of a value of which nothing is known but the place where it stands."""
    allowed = formal.allowed
    return ANY_TENSOR if allowed and all(t.startswith("tensor") for t in allowed) else UNKNOWN


def _settle_shape(call: Call, shape: Sequence[Any]) -> Shape | None:
    if len(shape) > HIGHEST_RANK:
        return None
    if are_settled(shape):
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
