"""Changes a node's inputs and attributes, which are read as a call's would be."""

from __future__ import annotations

import operator as python
from collections.abc import Mapping, Sequence
from typing import Any

from graphwright._eager.holder import TensorHolder, held
from graphwright._eager.ops.gathering import gather
from graphwright._eager.ops.literals import is_array
from graphwright._eager.subgraphs.bodies import BuiltApart, add_call, as_body, is_body
from graphwright._eager.subgraphs.traces import as_value, as_values
from graphwright._eager.workspace import Workspace, converted
from graphwright._errors import GraphError, SchemaError, did_you_mean
from graphwright._inference import explain, operator_of
from graphwright._inference.editing import editing, require_editable
from graphwright._ir import Node, Value
from graphwright._schemas import Signature


def set_attribute(space: Workspace, node: Node, name: str, given: Any) -> None:
    if not isinstance(name, str):
        raise TypeError(f"An attribute's name is a string, not {name!r:.80}.")
    action = f"set the attribute {name!r} of the {node.label}"
    require_editable(space.model, action)
    operator, attributes = operator_of(node), dict(node.attributes)
    assert node.graph is not None
    with space.transaction():
        setting = given
        if is_body(given):
            with space.inside(node.graph):
                setting = as_body(space, operator, node.inputs, attributes, given)
        try:
            if setting is not None:
                attributes |= converted(operator.signature, {name: setting})
            elif attributes.pop(name, None) is None:
                operator.signature.attribute(name)  # a misspelt name is an error here too
        except GraphError as error:
            raise explain(
                _with_hint(error, operator.signature, name), operator, node.inputs
            ) from None
        if node.op_type == "Constant" and not node.domain and setting is not None:
            attributes = {name: attributes[name]}  # each of them is its value
        with editing(space.model, action):
            node.set_attributes(attributes)
        if isinstance(given, BuiltApart):
            given._mark_attached()


def _with_hint(error: GraphError, signature: Signature, name: str) -> GraphError:
    if name not in [formal.name for formal in signature.inputs]:
        return error
    return SchemaError(error.message, hint=f"here it is an input: use set_input({name!r}, ...).")


def set_input(space: Workspace, node: Node, index: int | str, given: Any) -> None:
    action = f"set the input {index!r} of the {node.label}"
    require_editable(space.model, action)
    operator = operator_of(node)
    signature = operator.signature
    try:
        slot = _slot(signature, node, index)
    except GraphError as error:
        raise explain(error, operator, node.inputs) from None
    assert node.graph is not None
    with space.transaction(), space.inside(node.graph):
        operand = (space.find(given) if given else None) if isinstance(given, str) else given
        if not isinstance(operand, TensorHolder | Value) and not is_array(operand):
            operands = [*node.inputs, *[None] * (slot + 1 - len(node.inputs))]
            operands[slot] = operand  # a literal takes its type from the others
            operand = as_values(space, operator, held(space, operands))[slot]
        value = None if operand is None else as_value(space, *held(space, [operand]))
        with editing(space.model, action):
            if slot >= len(node.inputs):
                node.set_inputs([*node.inputs, *[None] * (slot + 1 - len(node.inputs))])
            node.set_input(slot, value)
            while node.inputs[-1:] == [None] and signature.input(len(node.inputs) - 1).optional:
                node.set_inputs(node.inputs[:-1])


def _slot(signature: Signature, node: Node, index: int | str) -> int:
    names = [formal.name for formal in signature.inputs]
    if isinstance(index, str):
        if index not in names:
            raise SchemaError(f"has no input {index!r}.{did_you_mean(index, names)}")
        return names.index(index)
    slot, count = python.index(index), len(node.inputs)
    most = max(count + 1, len(names)) if names and signature.inputs[-1].variadic else len(names)
    if not -count <= slot < max(most, count):
        raise SchemaError(f"has no input {slot}: it takes at most {max(most, count)} here.")
    return slot if slot >= 0 else slot + count


def add_like(
    space: Workspace, node: Node, operands: Sequence[Any], attributes: Mapping[str, Any]
) -> Node:
    operator = operator_of(node)
    settings = {name: given for name, given in attributes.items() if given is not None}
    outputs = [None if value is None else "" for value in node.outputs]
    space = gather(space, operands)[0]
    with space.transaction():
        return add_call(space, operator, as_values(space, operator, operands), settings, outputs)
