"""Infers a call to a local function, through a copy of its body that is bound to the call."""

from __future__ import annotations

from graphwright._errors import UnknownOperatorError
from graphwright._inference.call import Call
from graphwright._inference.graphs import infer_node
from graphwright._ir import UNKNOWN, Copier, Graph, Type, Value


def call_function(*types: Type | None, call: Call) -> list[Type]:
    function, model = call.operator.function, call.graph.model
    assert function is not None
    body = Graph(model, function.name, opsets=function.body.opsets)
    body.facts = call.facts  # the body always runs, so what it proves holds for the caller
    call.read_contents = True
    values: dict[Value, Value | None] = dict.fromkeys(function.body.inputs)
    for formal, actual, type_ in zip(function.body.inputs, call.inputs, types, strict=False):
        if actual is not None and type_ is not None:
            copy = values[formal] = Value(formal.name, type_, actual.content)
            copy.graph = body
    arguments = {name: call.attribute(name) for name in function.attributes}
    for node in Copier(values, str, arguments).copy_contents(function.body, body):
        for value in node.outputs:
            if value is not None and value.notes is not None:
                value.notes.declared = None  # written for one call, not for all
        infer_node(body, node)
    for node, error in body.faults.items():
        if not isinstance(error, UnknownOperatorError):
            error.message = f"fails at its {node.label}: {error.message}"
            raise error
    results = [values[value] for value in function.body.outputs]
    call.output_contents = [value and value.content for value in results]
    return [UNKNOWN if value is None else value.type for value in results]
