"""Copies nodes from one graph into another: to call a function, inline a body or join models."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from graphwright._ir.attributes import AttributeRef
from graphwright._ir.graph import Graph, Node, Value
from graphwright._ir.order import sorted_nodes


def make_own_outputs(graph: Graph) -> None:
    """Gives each output a node of this graph that makes it alone, as bodies and functions need."""
    outputs: dict[Value, None] = {}
    for value in graph.outputs:
        if value.producer is None or value.graph is not graph or value in outputs:
            name = graph.model.unique_name("Identity")
            graph.link(Node("Identity", [value], name=name), [value := Value(name)])
        outputs[value] = None
    graph.set_outputs(list(outputs))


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
        self._rename = rename
        self._arguments = arguments

    def copy_contents(self, source: Graph, target: Graph) -> list[Node]:
        """Appends the source's initializers and nodes to the target."""
        for value, tensor in source.initializers.items():
            if value not in self.values:
                copy = self._value(value)
                copy.type, copy.content, copy.tensor = tensor.type, value.content, tensor
                target.add_initializer(copy)
        copies = {node: self._node(node, target) for node in list(sorted_nodes(source))}
        for node, made in copies.items():
            for earlier in node.after:
                made.run_after(copies[earlier])
        for value, parameters in source.quantization.items():
            target.quantization[self.values.get(value) or value] = {
                key: self.values.get(given) or given for key, given in parameters.items()
            }
        return list(copies.values())

    def copy_graph(self, source: Graph, parent: Graph) -> Graph:
        """A copy of a body, to be an attribute of a node of `parent`."""
        body = Graph(parent.model, source.name, parent)
        body.notes = source.notes and source.notes.copy()
        if source.owner is None:
            body.waits_for = dict(source.waits_for)
        for value in source.inputs:
            copy = body.add_input(self._value(value))
            copy.type = value.type
            if value in source.initializers:
                body.initializers[copy] = source.initializers[value]
        self.copy_contents(source, body)
        body.set_outputs([self.values[value] or value for value in source.outputs])
        return body

    def _value(self, value: Value) -> Value:
        copy = Value(self._rename(value.name))
        copy.notes = value.notes and value.notes.copy()
        self.values[value] = copy
        return copy

    def _node(self, node: Node, target: Graph) -> Node:
        inputs = [value and self.values.get(value, value) for value in node.inputs]
        bound = {name: self._attribute(value, target) for name, value in node.attributes.items()}
        attributes = {name: value for name, value in bound.items() if value is not None}
        name = node.name and self._rename(node.name)
        copy = Node(node.op_type, inputs, attributes, node.domain, name, node.overload)
        copy.origin = node.origin
        copy.notes = node.notes and node.notes.copy()
        target.link(copy, [value and self._value(value) for value in node.outputs])
        return copy

    def _attribute(self, value: Any, target: Graph) -> Any:
        if isinstance(value, AttributeRef) and self._arguments is not None:
            value = self._arguments.get(value.name)
        if isinstance(value, Graph):
            return self.copy_graph(value, target)
        if isinstance(value, tuple) and value and isinstance(value[0], Graph):
            return tuple(self.copy_graph(graph, target) for graph in value)
        return value
