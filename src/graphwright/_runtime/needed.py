"""The part of a model that some outputs need. A runtime would load and run the rest as well."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TypeVar

from graphwright._inference.graphs import infer_model
from graphwright._ir import Copier, Function, Graph, Model, Node, Value, sorted_nodes
from graphwright._ir.copies import copy_model
from graphwright._ir.order import ancestors
from graphwright._ir.rewiring import Rewirer

Item = TypeVar("Item")

_PER_SCAN_OUTPUT = ("scan_output_axes", "scan_output_directions")


def needed_part(model: Model, outputs: Iterable[Value] | None = None) -> Model:
    """A copy with these outputs, and just the nodes, inputs and functions that they need."""
    part = copy_model(model)
    graph = part.graph
    if outputs is not None:
        graph.set_outputs([graph.values[value.name] for value in dict.fromkeys(outputs)])
    count = len(graph.nodes)
    prune(part)
    if graph.facts.count and len(graph.nodes) < count:  # a node that is gone may have proven one
        infer_model(part)
    return part


def needed_inputs(model: Model, outputs: Iterable[Value] | None = None) -> set[str]:
    return {value.name for value in needed_part(model, outputs).graph.inputs}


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


def carried_count(node: Node) -> int:
    """How many values a Loop or Scan hands from one iteration to the next."""
    (body,) = node.bodies
    others = 2 if node.op_type == "Loop" else node.attributes["num_scan_inputs"]
    return len(body.inputs) - int(others)


def is_regular(node: Node) -> bool:
    """Whether it is an If, Loop or Scan whose inputs and outputs line up with its bodies'."""
    if node.domain or not node.bodies or node.op_type not in ("If", "Loop", "Scan"):
        return False
    keys = ("then_branch", "else_branch") if node.op_type == "If" else ("body",)
    named = [node.attributes.get(key) for key in keys]
    if len(node.bodies) != len(keys) or not all(isinstance(body, Graph) for body in named):
        return False
    condition = node.op_type == "Loop"
    return all(len(body.outputs) == len(node.outputs) + condition for body in node.bodies) and (
        node.op_type == "If"
        or (
            len(node.bodies[0].inputs) == len(node.inputs)
            and (condition or isinstance(node.attributes.get("num_scan_inputs"), int))
        )
    )


def _is_read(value: Value | None) -> bool:
    return value is not None and bool(value.uses or value.is_output)


def _without(items: Iterable[Item], slots: set[int], first: int = 0) -> list[Item]:
    """`first` is the place of slot 0."""
    return [item for slot, item in enumerate(items, -first) if slot not in slots]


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
            elif is_regular(node) and (unread := _unread_slots(node)):
                _narrow_bodies(node, unread)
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


def _unread_slots(node: Node) -> set[int]:
    """The outputs of an If, Loop or Scan that nothing reads, not even a later iteration."""
    unread = {slot for slot, value in enumerate(node.outputs) if not _is_read(value)}
    if node.op_type == "If" or not unread:
        return unread
    body, is_loop = node.bodies[0], node.op_type == "Loop"
    carried = body.inputs[2 * is_loop :][: carried_count(node)]
    while True:
        results = _without(body.outputs, unread, is_loop)
        nodes = ancestors((v.producer for v in results if v.producer), float("-inf"))
        read = {*results, *(value for inner in nodes for value in inner.reads())}
        if not (needed := {slot for slot, value in enumerate(carried) if value in read} & unread):
            # Before opset 11, a Loop has to carry something.
            return unread - {0} if is_loop and body.opsets.get("", 11) < 11 else unread
        unread -= needed


def _narrow_bodies(node: Node, unread: set[int]) -> None:
    is_loop = node.op_type == "Loop"
    for body in node.bodies:
        body.set_outputs(_without(body.outputs, unread, is_loop))
    node.set_outputs(_without(node.outputs, unread))
    if node.op_type == "If":
        return
    body, count = node.bodies[0], carried_count(node)
    dropped = {slot for slot in unread if slot < count}
    node.set_inputs(_without(node.inputs, dropped, 2 * is_loop))
    body.set_inputs(_without(body.inputs, dropped, 2 * is_loop))
    settings = {
        name: tuple(_without(setting, unread, -count)) if name in _PER_SCAN_OUTPUT else setting
        for name, setting in node.attributes.items()
    }
    node.set_attributes({name: setting for name, setting in settings.items() if setting != ()})
