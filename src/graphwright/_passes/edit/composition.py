"""Brings one model into another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from graphwright._eager import Workspace
from graphwright._eager.subgraphs.loop_types import declare_for_copies, misfit, without_symbols
from graphwright._errors import GraphError, SchemaError
from graphwright._inference import infer_graph
from graphwright._ir import Copier, Function, Graph, Model, Node, Value
from graphwright._ir.rewiring import make_own_outputs
from graphwright._passes.lowering import convert_model
from graphwright._rewrite.inlining import forget_declared, import_domains, version_of


def add_model(space: Workspace, guest: Model, given: Mapping[str, Value], name: str) -> Node:
    """Makes the guest, which is used up, a local function, and calls it."""
    graph, model, source = space.graph, space.model, guest.graph
    formals = [value for value in source.inputs if value.name in given]
    _check_arguments(source, given)
    theirs = guest.opsets.get("", 1)
    ours = version_of("", theirs, graph)
    try:
        convert_model(guest, ours)
    except SchemaError as error:
        hint = f"convert_opset({theirs}) moves the calling model instead."
        raise SchemaError(error.message, hint=hint if theirs > ours else "") from None
    _rename_functions(guest, model)
    host_names = {name: model.names.get(name, False) for name in guest.names}
    host_functions = len(model.functions)
    for function in guest.functions.values():
        body = _copy_body(function.body, function.body.inputs, graph)
        made = Function(
            function.domain, function.name, body, function.overload, function.attributes
        )
        model.journal.put(model.functions, made.key, made)
    while ("local", name, "") in model.functions:
        name = model.unique_name(name)
    function = Function("local", name, _copy_body(source, formals, graph))
    model.journal.put(model.functions, function.key, function)
    # A function's names are its own: the caller may still give them to values, but none is chosen.
    for own, was_used in host_names.items():
        model.journal.put(model.names, own, was_used)
    for added in list(model.functions.values())[host_functions:]:
        infer_graph(added.body)
    operator = space.operator(*function.key)
    inputs: list[Value | None] = [given[value.name] for value in formals]
    outputs = [model.free_name(space.scoped(f"{name}/{v.name}")) for v in source.outputs]
    is_free = space.scoped(name) not in model.node_names
    return space.add_node(operator, inputs, None, outputs, name if is_free else "")


def _check_arguments(source: Graph, given: Mapping[str, Value]) -> None:
    names = [value.name for value in source.inputs]
    for name in given:
        if name not in names:
            raise GraphError(f"The model {source.name!r} has no input {name!r}; it has {names}.")
    for formal in source.inputs:
        if formal.name not in given:
            if formal not in source.initializers:
                raise GraphError(f"The model {source.name!r} needs its input {formal.name!r}.")
            continue
        wanted, actual = formal.type, given[formal.name].type
        if error := misfit(actual, without_symbols(wanted)):
            raise error(
                f"The input {formal.name!r} of {source.name!r} is {wanted}, but got {actual}."
            )


def _rename_functions(guest: Model, host: Model) -> None:
    calls = [(node, guest.function_of(node)) for graph in guest.graphs() for node in graph.nodes]
    for function in guest.functions.values():
        if function.key in host.functions:
            while function.key in host.functions or function.key in guest.functions:
                function.name = host.unique_name(function.name)
    for node, called in calls:
        if called is not None:
            node.op_type = called.name


def _copy_body(source: Graph, formals: Sequence[Value], host: Graph) -> Graph:
    import_domains(source, host)
    opsets = {domain: host.opsets[domain] for domain in source.opsets}
    body = Graph(host.model, source.name, opsets=opsets)
    body.notes = source.notes
    values: dict[Value, Value | None] = {v: body.add_input(Value(v.name)) for v in formals}
    copier = Copier(values, str)
    forget_declared(copier.copy_contents(source, body))  # it has the guest's symbols
    declare_for_copies(copier.nodes, values)
    body.set_outputs([values[value] or value for value in source.outputs])
    make_own_outputs(body)
    return body
