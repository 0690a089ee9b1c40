"""Copies nodes from one graph into another: to call a function, inline a body or copy a model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from graphwright._ir.attributes import AttributeRef
from graphwright._ir.graph import Graph, graphs_in
from graphwright._ir.layout import Layout, Repeat
from graphwright._ir.model import Function, Model
from graphwright._ir.nodes import Node
from graphwright._ir.order import sorted_nodes
from graphwright._ir.proofs import Proofs
from graphwright._ir.values import Value


class Copier:
    """Copies structure and notes, not types: the caller infers the copies.

    `values` maps originals to copies. Seed it with the source's inputs (None for one that a call
    leaves out); a value that it lacks, a capture, stands for itself. With `arguments`, attribute
    references are bound. `rename` names each copied value and node.
    """

    def __init__(
        self,
        values: dict[Value, Value | None],
        rename: Callable[[str], str],
        arguments: Mapping[str, Any] | None = None,
    ) -> None:
        self.values = values
        self.nodes: dict[Node, Node] = {}
        self.graphs: dict[Graph, Graph] = {}
        self._rename = rename
        self._arguments = arguments

    def copy_of(self, value: Value) -> Value:
        return self.values.get(value) or value

    def copy_contents(self, source: Graph, target: Graph) -> list[Node]:
        """Appends the source's initializers and nodes to the target."""
        for value, tensor in source.initializers.items():
            if value not in self.values:
                target.add_initializer(self._value(value, Value.constant(tensor)))
            elif self.graphs.get(source) is target:
                target.set_default(self.copy_of(value), tensor)
        copies = {node: self.copy_node(node, target) for node in list(sorted_nodes(source))}
        for node, made in copies.items():
            for earlier in node.after:
                made.run_after(copies[earlier])
        for value, parameters in source.quantization.items():
            given = {key: self.copy_of(parameter) for key, parameter in parameters.items()}
            target.annotate(self.copy_of(value), given)
        self.nodes |= copies
        return list(copies.values())

    def copy_graph(self, source: Graph, target: Graph) -> Graph:
        """Fills an empty graph, interface and all."""
        self.graphs[source] = target
        target.notes = source.notes and source.notes.copy()
        for value in source.inputs:
            target.add_input(self._value(value, Value("", value.type)))
        self.copy_contents(source, target)
        target.set_outputs(list(map(self.copy_of, source.outputs)))
        return target

    def copy_body(self, source: Graph, parent: Graph) -> Graph:
        """A copy of a body, to be an attribute of a node of `parent`."""
        body = Graph(parent.model, source.name, parent)
        if source.owner is None:
            body.waits_for = dict(source.waits_for)
        return self.copy_graph(source, body)

    def _value(self, value: Value, copy: Value) -> Value:
        copy.name = self._rename(value.name)
        copy.notes = value.notes and value.notes.copy()
        self.values[value] = copy
        return copy

    def copy_node(self, node: Node, target: Graph) -> Node:
        """Appends one node, without its control edges."""
        inputs = [value and self.values.get(value, value) for value in node.inputs]
        bound = {name: self._attribute(value, target) for name, value in node.attributes.items()}
        attributes = {name: value for name, value in bound.items() if value is not None}
        name = node.name and self._rename(node.name)
        copy = Node(node.op_type, inputs, attributes, node.domain, name, node.overload)
        copy.origin = node.origin
        copy.notes = node.notes and node.notes.copy()
        target.link(copy, [value and self._value(value, Value("")) for value in node.outputs])
        return copy

    def _attribute(self, value: Any, target: Graph) -> Any:
        if isinstance(value, AttributeRef) and (arguments := self._arguments) is not None:
            self._arguments = None  # references within an argument are those of the caller
            try:
                return self._attribute(arguments.get(value.name), target)
            finally:
                self._arguments = arguments
        if isinstance(value, Graph):
            return self.copy_body(value, target)
        if graphs := graphs_in(value):
            return tuple(self.copy_body(graph, target) for graph in graphs)
        return value


def copy_model(model: Model) -> Model:
    """An independent model that saves to the same bytes. Weights are shared, and not read."""
    made, copier = Model(model.graph.name, dict(model.opsets)), Copier({}, str)
    made.symbols = model.symbols.copy(made.journal)
    copier.copy_graph(model.graph, made.graph)
    for key, function in model.functions.items():
        source = function.body
        body = copier.copy_graph(source, Graph(made, source.name, opsets=dict(source.opsets)))
        made.functions[key] = Function(*key[:2], body, key[2], dict(function.attributes))
    for value, copy in copier.values.items():
        assert copy is not None
        copy.tensor = value.tensor
        copy.set_type(value.type, value.content)
    for source, graph in copier.graphs.items():
        _copy_findings(source, graph, copier)
    made.notes = model.notes and model.notes.copy()
    made.ir_version, made.source = model.ir_version, model.source
    made.data_files, made.floating_domains = list(model.data_files), dict(model.floating_domains)
    made.weight_files, made.hides_shapes = model.weight_files, model.hides_shapes
    made.is_for_onnxruntime, made.mode = model.is_for_onnxruntime, model.mode
    made.names, made.name_counter = dict(model.names), model.name_counter
    made.node_names = {name: n and copier.nodes.get(n) for name, n in model.node_names.items()}
    return made


def _copy_findings(source: Graph, graph: Graph, copier: Copier) -> None:
    """What reading and inferring the source have left on it."""
    copy_of = copier.copy_of
    graph.facts = source.facts.copy(graph.parent and graph.parent.facts, graph.journal)
    graph.proofs = Proofs(count=None, trusts_declared=source.proofs.trusts_declared)
    graph.proofs.names = dict(source.proofs.names)
    graph.proofs.by_data = dict.fromkeys(map(copy_of, source.proofs.by_data))
    graph.faults = {copier.nodes[node]: error for node, error in source.faults.items()}
    graph.corrections = {copy_of(value): text for value, text in source.corrections.items()}
    graph.trained = {name: copy_of(value) for name, value in source.trained.items()}
    graph.never_runs = source.never_runs

    def repeat(entry: Repeat) -> Repeat:
        return replace(entry, value=entry.value and copy_of(entry.value))

    if (layout := source.layout) is not None:
        graph.layout = Layout(
            layout.opset_imports,
            list(map(copy_of, layout.inputs)),
            {slot: repeat(entry) for slot, entry in layout.repeated_outputs.items()},
            [repeat(e) if isinstance(e, Repeat) else copy_of(e) for e in layout.value_info],
            [(value and copy_of(value), proto) for value, proto in layout.quantization],
        )
