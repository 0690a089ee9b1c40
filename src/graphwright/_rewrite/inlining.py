"""Inlining of local functions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from graphwright._eager import Workspace
from graphwright._eager.subgraphs.loop_types import needed_types
from graphwright._errors import GraphError, SchemaError
from graphwright._inference.declared import declare
from graphwright._inference.merging import shapeless
from graphwright._inference.revision import without_sizes
from graphwright._ir import Copier, Function, Graph, Model, Node, Value
from graphwright._ir.model import DEEPEST_CALLS
from graphwright._ir.order import take_place
from graphwright._ir.rewiring import Rewirer, add_identity
from graphwright._rewrite.sweeps import calls_in
from graphwright._schemas import signature_at

MOST_NODES_INLINED = 100_000  # that inlining may copy, beyond one copy of each function


def import_domains(source: Graph, host: Graph) -> None:
    for node in (node for graph in source.walk() for node in graph.nodes if node.domain):
        theirs = source.opsets.get(node.domain, 1)
        ours = version_of(node.domain, theirs, host)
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
        version_of(domain, version, host)


def version_of(domain: str, version: int, host: Graph) -> int:
    """The host's, which imports the domain at that version if it lacks it."""
    if domain not in host.opsets:
        host.journal.put(host.opsets, domain, version)
    return host.opsets[domain]


def forget_declared(nodes: Sequence[Node], keeps_ranks: bool = True) -> None:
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


def inline_functions(model: Model, only: Collection[Function] | None = None) -> None:
    """They must be of the main graph's opset. `only` must have every caller of one that it has."""
    chosen = set(model.functions.values() if only is None else only)
    copies = _count_copies(model)
    stored = _count_nodes(model.graphs())
    _check_growth(sum((copies[f] - 1) * _count_nodes(f.body.walk()) for f in chosen if copies[f]))
    for _ in range(DEEPEST_CALLS + 1):
        if not (calls := [call for call in calls_in(model.graph) if call[1] in chosen]):
            functions = model.journal.keep(model.functions)
            for function in chosen:
                del functions[function.key]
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


def _count_copies(model: Model) -> Counter[Function]:
    """How often inlining would copy each function."""
    callees = {f: Counter(to for _, to in calls_in(f.body)) for f in model.functions.values()}
    copies: Counter[Function] = Counter()
    level = Counter(function for _, function in calls_in(model.graph))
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
    import_domains(body, graph)
    values: dict[Value, Value | None] = dict.fromkeys(body.inputs)
    values.update(zip(body.inputs, call.inputs, strict=False))
    arguments = {**function.attributes, **call.attributes}
    copier = Copier(values, lambda name: model.free_name(f"{prefix}/{name}"), arguments)
    nodes = copier.copy_contents(body, graph)
    forget_declared(nodes, keeps_ranks=is_only_call)  # it was written for one call, not for all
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
