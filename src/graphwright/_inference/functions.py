"""Infers a call to a local function, through a copy of its body that is bound to the call."""

from __future__ import annotations

from copy import copy

from graphwright._errors import UnknownOperatorError
from graphwright._inference.call import Call
from graphwright._inference.effort import node_count, shared_effort
from graphwright._inference.graphs import infer_node
from graphwright._inference.numbering import Numbering
from graphwright._inference.typings import record_typing
from graphwright._ir import UNKNOWN, AttributeRef, Copier, Function, Graph, Type, Value
from graphwright._ir.graph import graphs_in
from graphwright._journal import Journal

_CALL_COST = 5  # the copy of a body takes as long to make as this many nodes to infer


def call_function(*types: Type | None, call: Call) -> list[Type]:
    function = call.operator.function
    assert function is not None
    call.read_contents = True
    with shared_effort() as effort:
        effort.nodes += _passed_nodes(function, call) * _CALL_COST
        if effort.is_spent:
            call.read_constants = True  # so that the answer is not remembered
            return [UNKNOWN] * call.output_count
        effort.nodes += node_count(function.body) + _CALL_COST
        effort.depth += 1
        body = _scratch_graph(function, call.graph)
        try:
            return _infer_copy(function, body, types, call)
        finally:
            effort.depth -= 1
            body.clear()  # a graph passed as an attribute may read the caller's values


def _passed_nodes(function: Function, call: Call) -> int:
    """Those of the graphs among the call's attributes, which are copied for each reference."""
    counts = {
        name: sum(map(node_count, graphs))
        for name in function.attributes
        if (graphs := graphs_in(call.attribute(name)))
    }
    if not counts:
        return 0
    nodes = (node for graph in function.body.walk() for node in graph.nodes)
    settings = (setting for node in nodes for setting in node.attributes.values())
    return sum(counts.get(s.name, 0) for s in settings if isinstance(s, AttributeRef))


def _scratch_graph(function: Function, caller: Graph) -> Graph:
    """It is thrown away: it uses up no name, and is no part of an edit or of the journal."""
    model = copy(caller.model)
    model.names, model.annotated, model.edit = {}, {}, None
    body = Graph(model, function.name, opsets=function.body.opsets)
    body.journal = Journal()
    # The body always runs, so what it proves holds for the caller.
    body.facts, body.proofs.numbering = caller.facts, Numbering.of(caller)
    return body


def _infer_copy(
    function: Function, body: Graph, types: tuple[Type | None, ...], call: Call
) -> list[Type]:
    values: dict[Value, Value | None] = dict.fromkeys(function.body.inputs)
    for formal, actual, type_ in zip(function.body.inputs, call.inputs, types, strict=False):
        if actual is not None and type_ is not None:
            given = values[formal] = Value(formal.name, type_, actual.content)
            given.graph = body
    arguments = {name: call.attribute(name) for name in function.attributes}
    nodes = Copier(values, str, arguments).copy_contents(function.body, body)
    for value in values.values():
        if value is not None and value.notes is not None and value.producer is not None:
            value.noted().declared = None  # written for one call, not for all
    for node in nodes:
        proven = body.facts.count
        infer_node(body, node)
        if body.facts.count != proven:
            body.proofs.nodes[node] = None
    if function.body.model.edit is None:
        function.body.proofs.typings = None  # the next edit has to find the callers again
    record_typing(function.body.proofs, body, values)
    for node, error in body.faults.items():
        if not isinstance(error, UnknownOperatorError):
            error.message = f"fails at its {node.label}: {error.message}"
            raise error
    results = [values[value] for value in function.body.outputs]
    call.output_contents = [value and value.content for value in results]
    return [UNKNOWN if value is None else value.type for value in results]
