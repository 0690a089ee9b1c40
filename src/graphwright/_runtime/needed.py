"""The part of a model that some outputs need. A runtime would load and run the rest as well."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping

from graphwright._collector import collector_paused
from graphwright._inference.graphs import infer_model
from graphwright._ir import Copier, Function, Graph, Model, Node, Tensor, Type, Value, sorted_nodes
from graphwright._ir.bodies import is_regular, links_of
from graphwright._ir.copies import copy_model
from graphwright._ir.reachability import reachable
from graphwright._ir.rewiring import Rewirer


def needed_part(model: Model, outputs: Iterable[Value] | None = None) -> Model:
    """A copy with these outputs, and just the nodes, inputs and functions that they need."""
    part, _ = cut_apart(
        model, {}, model.graph.outputs if outputs is None else dict.fromkeys(outputs)
    )
    is_cut = len(part.graph.nodes) < len(model.graph.nodes)
    if is_cut and part.graph.facts.count:  # a node that is gone may have proven one
        infer_model(part)
    return part


@collector_paused()
def cut_apart(
    model: Model, stand_ins: Mapping[Value, Type | Tensor], outputs: Iterable[Value]
) -> tuple[Model, dict[str, Value]]:
    """What the outputs need if an input of that type, or a constant, stands in for some values.

    It infers nothing. It also gives the value that each new input stands for.
    """
    graph, made = copy_model(model).graph, {}
    for value, content in stand_ins.items():
        name = graph.model.unique_name("given")
        if isinstance(content, Tensor):
            made[value] = graph.add_initializer(Value.constant(content, name))
        else:
            made[value] = graph.add_input(Value(name, content))
        Rewirer(()).redirect(graph.values[value.name], made[value])
    graph.set_outputs([graph.values[value.name] for value in outputs])
    prune(graph.model)
    for value, stand_in in made.items():
        if stand_in.graph and value.name not in graph.values:
            graph.rename(stand_in, value.name)
    return graph.model, {new.name: old for old, new in made.items() if new.graph and not new.tensor}


def needed_inputs(model: Model) -> set[str]:
    return {value.name for value in needed_part(model).graph.inputs}


def needs_a_faulty_node(model: Model, names: Iterable[str] | None = None) -> bool:
    """For opening a model that is only to be run, for its outputs or the values of these names."""
    values = model.graph.values
    outputs = None if names is None else [values[name] for name in names if name in values]
    return bool(needed_part(model, outputs).graph.faults)


def prune(model: Model) -> None:
    """In place, and without inferring anything."""
    pruner, graph = _Pruner(model), model.graph
    pruner.prune(graph)
    unread = {value for value in graph.inputs if not _is_read(value)}
    graph.set_inputs([value for value in graph.inputs if value not in unread])
    for value in unread:
        graph.remove_value(value)
    for key, function in list(model.functions.items()):
        if function not in pruner.called:
            model.journal.drop(model.functions, key)


def call_a_copy(call: Node, function: Function) -> Function:
    """Gives the call a function of its own, which may then be changed for it alone."""
    model, source = function.body.model, function.body
    name = model.unique_name(function.name)
    body = Copier({}, str).copy_graph(source, Graph(model, name, opsets=dict(source.opsets)))
    copy = Function(function.domain, name, body, function.overload, dict(function.attributes))
    model.journal.put(model.functions, copy.key, copy)
    call.set_attributes(call.attributes, name)
    return copy


def _is_read(value: Value | None) -> bool:
    return value is not None and bool(value.uses or value.is_output)


class _Pruner:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._narrowed: dict[Hashable, Function] = {}  # by function and the outputs that it lacks
        self.called: set[Function] = set()

    def prune(self, graph: Graph) -> None:
        rewirer = Rewirer(())
        for node in reversed(list(sorted_nodes(graph))):
            if rewirer.is_dead(node):
                graph.remove(node)
                continue
            if (function := self._model.function_of(node)) is not None:
                self._narrow_call(node, function)
            elif is_regular(node) and not all(map(_is_read, node.outputs)):
                _narrow_bodies(node)
            for body in node.bodies:
                self.prune(body)
        inputs = set(graph.inputs)
        for value in list(graph.values.values()):
            if not (value.producer or value in inputs or _is_read(value)):
                graph.remove_value(value)

    def _narrow_call(self, call: Node, function: Function) -> None:
        kept = [slot for slot, value in enumerate(call.outputs) if _is_read(value)]
        results = function.body.outputs
        if len(kept) < len(results) and len(call.outputs) <= len(results):
            key = (function, *kept)
            if key not in self._narrowed:
                body = self._narrowed.setdefault(key, call_a_copy(call, function)).body
                body.set_outputs([body.outputs[slot] for slot in kept])
            function = self._narrowed[key]
            call.set_attributes(call.attributes, function.name)
            call.set_outputs([call.outputs[slot] for slot in kept])
        if function not in self.called:
            self.called.add(function)
            self.prune(function.body)
        for slot, formal in enumerate(function.body.inputs[: len(call.inputs)]):
            if not _is_read(formal):
                call.set_input(slot, None)


def _narrow_bodies(node: Node) -> None:
    """Drops the outputs of an If, Loop or Scan that nothing reads, not even a later iteration."""
    links = links_of(node)
    carried = {link.formal: link.results.values() for link in links if link.formal}

    def operands(value: Value) -> Iterable[Value]:
        is_inner = value.graph in node.bodies
        return value.producer.reads() if value.producer and is_inner else carried.get(value, ())

    kept = [k for k in links if k.decides or not k.results or _is_read(k.output)]
    if node.op_type == "Loop" and node.bodies[0].opsets.get("", 11) < 11:
        kept += links[2:3]  # it has to carry something
    read = reachable((value for link in kept for value in link.results.values()), operands)
    kept = [link for link in links if link in kept or link.formal in read]
    for body in node.bodies:
        body.set_outputs([v for k in kept for (own, _), v in k.results.items() if own is body])
        body.set_inputs([link.formal for link in kept if link.formal])
    node.set_inputs([link.actual for link in kept if link.formal or link.decides])
    node.set_outputs([link.output for link in kept if link.results and not link.decides])
    stacked = [link for link in kept if link.results and link.axis is not None]
    layout = {
        "scan_output_axes": tuple(link.axis for link in stacked),
        "scan_output_directions": tuple(int(link.step < 0) for link in stacked),
    }
    settings = {name: layout.get(name, setting) for name, setting in node.attributes.items()}
    node.set_attributes({name: setting for name, setting in settings.items() if setting != ()})
