"""Brings one model into another, and inlines local functions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from graphwright._eager import Workspace
from graphwright._eager.subgraphs.loop_types import declare_for_copies, needed_types
from graphwright._errors import DTypeError, GraphError, SchemaError, ShapeError
from graphwright._inference import infer_graph
from graphwright._inference.declared import declare
from graphwright._inference.merging import shapeless
from graphwright._inference.revision import without_sizes
from graphwright._ir import Copier, Function, Graph, Model, Node, TensorType, Value
from graphwright._ir.model import DEEPEST_CALLS
from graphwright._ir.order import take_place
from graphwright._ir.rewiring import Rewirer, add_identity, make_own_outputs
from graphwright._passes.edit.opsets import convert_graph, convert_model
from graphwright._schemas import signature_at

MOST_NODES_INLINED = 100_000  # that inlining may copy, beyond one copy of each function


def add_model(space: Workspace, guest: Model, given: Mapping[str, Value], name: str) -> Node:
    """Makes the guest, which is used up, a local function, and calls it."""
    graph, model, source = space.graph, space.model, guest.graph
    formals = [value for value in source.inputs if value.name in given]
    _check_arguments(source, given)
    theirs = guest.opsets.get("", 1)
    ours = _version_of("", theirs, graph)
    try:
        convert_model(guest, ours)
    except SchemaError as error:
        hint = f"convert_opset({theirs}) moves the calling model instead."
        raise SchemaError(error.message, hint=hint if theirs > ours else "") from None
    _rename_functions(guest, model)
    host_names, host_functions = dict(model.names), len(model.functions)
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
    model.journal.keep(model.names).update(dict.fromkeys(model.names, False) | host_names)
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
        message = f"The input {formal.name!r} of {source.name!r} is {wanted}, but got {actual}."
        if wanted.constraint and actual.constraint not in (None, wanted.constraint):
            raise DTypeError(message)
        a, b = (t.shape if isinstance(t, TensorType) else None for t in (wanted, actual))
        if a is None or b is None:
            continue
        pairs = zip(a, b, strict=False)
        if len(a) != len(b) or any(type(x) is type(y) is int and x != y for x, y in pairs):
            raise ShapeError(message)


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
    _import_domains(source, host)
    opsets = {domain: host.opsets[domain] for domain in source.opsets}
    body = Graph(host.model, source.name, opsets=opsets)
    body.notes = source.notes
    values: dict[Value, Value | None] = {v: body.add_input(Value(v.name)) for v in formals}
    copier = Copier(values, str)
    _forget_declared(copier.copy_contents(source, body))  # it has the guest's symbols
    declare_for_copies(copier.nodes, values)
    body.set_outputs([values[value] or value for value in source.outputs])
    make_own_outputs(body)
    return body


def _import_domains(source: Graph, host: Graph) -> None:
    for node in (node for graph in source.walk() for node in graph.nodes if node.domain):
        theirs = source.opsets.get(node.domain, 1)
        ours = _version_of(node.domain, theirs, host)
        if ours == theirs or source.model.function_of(node) is not None:
            continue
        ours = Workspace(host).version_for(node.domain, node.op_type) or ours
        host.journal.put(host.opsets, node.domain, ours)
        old, new = (signature_at(node.domain, node.op_type, v) for v in (theirs, ours))
        if old is None or old is not new:
            raise SchemaError(
                f"The {node.label} needs version {theirs} of {node.domain}, but the model has "
                f"version {ours}, and only the standard domain can be converted."
            )
    for domain, version in source.opsets.items():
        _version_of(domain, version, host)


def _version_of(domain: str, version: int, host: Graph) -> int:
    """The host's, which imports the domain at that version if it lacks it."""
    if domain not in host.opsets:
        host.journal.put(host.opsets, domain, version)
    return host.opsets[domain]


def _forget_declared(nodes: Sequence[Node], keeps_ranks: bool = True) -> None:
    """Drops what is stated in copied nodes, but for what only a declaration can tell."""
    inner = [graph for node in nodes for body in node.bodies for graph in body.walk()]
    values = [value for node in nodes for value in node.outputs if value is not None]
    needed = {v: t for g in inner if g.owner for v, t in needed_types(g.owner).items()}
    for value in values + [value for graph in inner for value in graph.values.values()]:
        if declared := value.notes and value.notes.declared:
            declare(value, None)
            if value.producer is None:
                declare(value, needed.get(value))
            elif value.producer.domain:
                declare(value, without_sizes(declared) if keeps_ranks else shapeless(declared))


def inline_functions(model: Model) -> None:
    copies = _count_copies(model)
    stored = _count_nodes(model.graphs())
    _check_growth(sum((n - 1) * _count_nodes(f.body.walk()) for f, n in copies.items()))
    for _ in range(DEEPEST_CALLS + 1):
        if not (calls := _calls_in(model.graph)):
            model.journal.keep(model.functions).clear()
            return
        for node, function in calls:
            if node.graph is not None:
                inline_call(node, is_only_call=copies[function] == 1)
        _check_growth(_count_nodes(model.graph.walk()) - stored)  # graphs as arguments multiply too
    raise GraphError(f"Functions call themselves, or are nested more than {DEEPEST_CALLS} deep.")


def _count_nodes(graphs: Iterable[Graph]) -> int:
    return sum(len(graph.nodes) for graph in graphs)


def _check_growth(added: int) -> None:
    if added > MOST_NODES_INLINED:
        raise GraphError(
            f"Inlining would copy {added:,} more nodes than the functions hold; the limit is "
            f"{MOST_NODES_INLINED:,}."
        )


def _calls_in(root: Graph) -> list[tuple[Node, Function]]:
    called = ((n, root.model.function_of(n)) for graph in root.walk() for n in graph.nodes)
    return [(node, function) for node, function in called if function is not None]


def _count_copies(model: Model) -> Counter[Function]:
    """How often inlining would copy each function."""
    callees = {f: Counter(to for _, to in _calls_in(f.body)) for f in model.functions.values()}
    copies: Counter[Function] = Counter()
    level = Counter(function for _, function in _calls_in(model.graph))
    for _ in range(DEEPEST_CALLS):
        copies.update(level)
        callers, level = level, Counter()
        for caller, count in callers.items():
            level.update({function: count * each for function, each in callees[caller].items()})
    return copies


def inline_call(call: Node, is_only_call: bool = True) -> None:
    """The call's outputs stay the values that they are."""
    graph = call.graph
    assert graph is not None
    model = graph.model
    function = model.function_of(call)
    assert function is not None
    body, prefix = function.body, call.name or call.op_type
    if "" in body.opsets:
        convert_graph(body, _version_of("", body.opsets[""], graph))
    _import_domains(body, graph)
    values: dict[Value, Value | None] = dict.fromkeys(body.inputs)
    values.update(zip(body.inputs, call.inputs, strict=False))
    arguments = {**function.attributes, **call.attributes}
    copier = Copier(values, lambda name: model.free_name(f"{prefix}/{name}"), arguments)
    nodes = copier.copy_contents(body, graph)
    _forget_declared(nodes, keeps_ranks=is_only_call)  # it was written for one call, not for all
    fresh = {value for node in nodes for value in node.outputs}
    merged: dict[Value, Value] = {}
    for formal, output in zip(body.outputs, call.outputs, strict=False):
        if output is None:
            continue
        result = values[formal]
        if result is None:
            raise GraphError(f"The {call.label} gives {formal.name!r}, which it is not given.")
        if result not in fresh or body.outputs.count(formal) > 1:
            result = add_identity(graph, result)
            nodes += filter(None, [result.producer])
        elif result.notes is not None:
            own = output.notes.metadata if output.notes else {}
            if output.notes is None:
                graph.journal.set(output, "notes", result.notes)
            output.noted().metadata = result.notes.metadata | own
        merged[result] = output
    take_place(call, nodes)
    for result, output in merged.items():
        Rewirer(()).take_over(output, result)
    _follow_annotations(model, merged)
    for node in nodes:
        if node.name not in model.node_names:
            model.journal.put(model.node_names, node.name, node)
        if call.notes is not None:
            node.noted().metadata = call.notes.metadata | (
                node.notes.metadata if node.notes else {}
            )
        for earlier in call.after:
            node.run_after(earlier)
        for later in list(call.before or ()):
            later.run_after(node)
    graph.remove(call)


def _follow_annotations(model: Model, merged: Mapping[Value, Value]) -> None:
    for graph in model.annotated:
        if not merged.keys().isdisjoint(graph.pinned_values()):
            followed = {
                merged.get(value, value): {key: merged.get(v, v) for key, v in parameters.items()}
                for value, parameters in graph.quantization.items()
            }
            graph.journal.set(graph, "quantization", followed)
