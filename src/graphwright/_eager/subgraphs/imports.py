"""Copies a graph that was built apart into a model, as a body or as a local function."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from graphwright._eager.subgraphs.loop_types import (
    declare_for_copies,
    needed_types,
    without_symbols,
)
from graphwright._eager.subgraphs.traces import check_depth
from graphwright._eager.workspace import Workspace
from graphwright._errors import SchemaError
from graphwright._inference import infer_graph
from graphwright._inference.keys import Numbers
from graphwright._ir import (
    Copier,
    Function,
    Graph,
    Model,
    Notes,
    Tensor,
    Value,
    sorted_nodes,
)
from graphwright._ir.model import FunctionKey
from graphwright._ir.order import walk_nodes
from graphwright._ir.rewiring import fits_constant_node, make_own_outputs
from graphwright._schemas import signature_at


def import_body(space: Workspace, source: Graph, keep_names: bool = False) -> Graph:
    """A copy for a node of the current graph. It is not inferred: its operator's rule does that."""
    model = space.model
    within = max(len(graph.lineage()) for graph in source.walk()) - len(source.lineage())
    check_depth(len(space.graph.lineage()) + within)
    for value in source.captures():
        space.check_visible(value)
    callees = _import_operators(space, source)
    copier = Copier({}, str if keep_names else cache(model.free_name))
    body = copier.copy_body(source, space.graph)
    _finish_copy(body, callees)
    for original, value in zip(source.inputs, body.inputs, strict=True):
        stated = (original.notes and original.notes.declared) or original.type
        value.noted().declared = stated = without_symbols(stated)
        value.set_type(stated, None)
    return body


def import_function(
    space: Workspace, source: Function, inputs: Sequence[Value] | None = None
) -> Function:
    """The model's function that does the same, added if there is none.

    `inputs` stands in for the body's own, so that captures and weights can be passed as well.
    A function that differs from one of its name gets a numbered name: not every runtime reads
    overloads.
    """
    model = space.model
    if model.functions.get(source.key) is source:
        return source
    inputs = source.body.inputs if inputs is None else inputs
    fingerprint = _fingerprint(source, inputs)
    variants: _Variants = model.variants.setdefault(source.key, _Variants(source.key))
    name = variants.read(model)
    known = variants.by_fingerprint.get(fingerprint)
    is_present = known is not None and model.functions.get(known.key) is known
    if known and is_present and _fingerprint(known, known.body.inputs) == fingerprint:
        return known

    callees = _import_operators(space, source.body)
    body = Graph(model, name, opsets={})
    body.notes = source.body.notes and source.body.notes.copy()
    rename = cache(lambda old: model.unique_name(re.sub(r"_\d+$", "", old)))
    copier = Copier({value: body.add_input(Value(rename(value.name))) for value in inputs}, rename)
    copier.copy_contents(source.body, body)
    body.set_outputs([copier.copy_of(value) for value in source.body.outputs])
    declare_for_copies(copier.nodes, copier.values)
    _finish_copy(body, callees)
    used = {"", *(node.domain for node in walk_nodes(body))}
    body.opsets.update({d: version for d, version in space.graph.opsets.items() if d in used})
    function = Function(source.domain, name, body, source.overload, dict(source.attributes))
    require_constants_fit(function)
    function.fingerprint = fingerprint
    model.journal.put(model.functions, function.key, function)
    infer_graph(body)
    return function


def require_constants_fit(function: Function) -> None:
    body = function.body
    for value in body.initializers:
        if not fits_constant_node(body, value.dtype):
            raise SchemaError(
                f"The function {function.name!r} has the {value.dtype.label} constant "
                f"{value.name!r}, but at opset {body.opsets['']} a function can only hold floats.",
                hint="use opset 9 or later, or call_model's inline=True.",
            )


class _Variants:
    """The functions `name`, `name_1` and so on, each read once however many calls there are."""

    def __init__(self, key: FunctionKey) -> None:
        self.key = key
        self.found: list[Function] = []
        self.by_fingerprint: dict[str, Function] = {}

    def read(self, model: Model) -> str:
        """Catches up with the model, and gives the next free name."""
        (domain, stem, overload), found = self.key, self.found
        while found and model.functions.get(found[-1].key) is not found[-1]:
            found.pop()
        while True:
            name = f"{stem}_{len(found)}" if found else stem
            if (function := model.functions.get((domain, name, overload))) is None:
                return name
            found.append(function)
            self.by_fingerprint[_fingerprint(function, function.body.inputs)] = function


def _import_operators(space: Workspace, source: Graph) -> dict[tuple[str, str, str], str]:
    """Imports the domains and functions that the source calls, and gives the functions' names."""
    names = {}
    opsets = space.graph.opsets
    for key in dict.fromkeys((n.domain, n.op_type, n.overload) for n in walk_nodes(source)):
        domain, op_type, _ = key
        theirs = source.opsets.get(domain)
        if (callee := source.model.functions.get(key)) is not None:
            names[key] = import_function(space, callee).name
        if domain not in opsets:
            space.model.import_domain(opsets, domain, theirs or space.operator(*key).opset)
        ours = opsets[domain]
        if theirs and signature_at(domain, op_type, theirs) is not signature_at(*key[:2], ours):
            raise SchemaError(
                f"The graph {source.name!r} has {op_type} of {domain or 'opset'} {theirs}, which "
                f"is not the {op_type} of this builder's {domain or 'opset'} {ours}.",
                hint="build both with the same opset.",
            )
    return names


def _finish_copy(body: Graph, callees: Mapping[tuple[str, str, str], str]) -> None:
    model = body.model
    for graph in list(body.walk()):
        for node in graph.nodes:
            node.op_type = callees.get((node.domain, node.op_type, node.overload), node.op_type)
            model.journal.put(model.node_names, node.name, None)
        for value in graph.values.values():
            if value.notes is not None:
                value.notes = _portable(value.notes)
        make_own_outputs(graph)


def _portable(notes: Notes) -> Notes:
    return replace(
        notes,
        declared=notes.declared and without_symbols(notes.declared),
        declared_proto=None,
        asserted=notes.asserted and without_symbols(notes.asserted),
    )


def _fingerprint(function: Function, inputs: Sequence[Value]) -> str:
    """Equal for two functions only if they compute the same, whatever their values are called."""
    if function.fingerprint:
        return function.fingerprint
    body, numbers = function.body, Numbers({None: 0})
    defaults = [(key, _describe(default)) for key, default in function.attributes.items()]
    head = body.opsets.get(""), [numbers[v] for v in inputs], _describe_notes(body.notes), defaults
    return hashlib.sha256(repr([head, *_records(body, set(inputs), numbers)]).encode()).hexdigest()


def _records(graph: Graph, passed: set[Value], numbers: Numbers) -> Iterator[object]:
    def constant(value: Value, tensor: Tensor) -> object:
        return numbers[value], _describe(tensor), _describe_notes(value.notes)

    yield from (constant(v, tensor) for v, tensor in graph.initializers.items() if v not in passed)
    for node in sorted_nodes(graph):
        is_plain = node.op_type == "Constant" and not (node.after or _describe_notes(node.notes))
        if is_plain and node.output.tensor is not None:  # as a function's initializers are saved
            yield constant(node.output, node.output.tensor)
            continue
        callee = graph.model.function_of(node)
        yield (
            node.domain,
            node.op_type if callee is None else _fingerprint(callee, callee.body.inputs),
            [numbers[item] for item in (*node.inputs, node, *node.outputs, *node.after)],
            len(node.inputs),
            [(key, _describe(value)) for key, value in node.attributes.items()],
            [_describe_notes(item.notes) for item in (node, *node.outputs) if item],
        )
        for body in node.bodies:
            yield [numbers[value] for value in body.inputs], list(needed_types(node).values())
            yield from _records(body, passed, numbers)
    yield [numbers[value] for value in graph.outputs]


def _describe(attribute: Any) -> object:
    if isinstance(attribute, tuple):
        return [_describe(item) for item in attribute]
    if isinstance(attribute, Tensor):
        return attribute.type, attribute.digest()
    return "graph" if isinstance(attribute, Graph) else attribute


def _describe_notes(notes: Notes | None) -> object:
    described = notes and replace(_portable(notes), declared=None)
    return None if described == Notes() else described
