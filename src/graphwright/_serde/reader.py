"""A `ModelProto` as IR. The proto is never changed."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from typing import Any

from onnx import FunctionProto, GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto

from graphwright._dims import Kind
from graphwright._errors import GraphError, GraphWarning, ShapeError, UnknownOperatorError
from graphwright._inference import infer_model
from graphwright._inference.inputs import name_open_sizes
from graphwright._ir import (
    Function,
    Graph,
    Model,
    Node,
    ProtoTensor,
    SparseTensor,
    Tensor,
    Type,
    Value,
    canonical_domain,
)
from graphwright._ir.attributes import FIELDS, read_attribute
from graphwright._ir.type_protos import type_from_proto
from graphwright._serde.control_edges import read_control_edges
from graphwright._serde.dim_labels import define_input_sizes
from graphwright._serde.fragments import read_notes

_GRAPH_FIELDS = (
    "node",
    "name",
    "initializer",
    "sparse_initializer",
    "input",
    "output",
    "value_info",
)
_NODE_FIELDS = ("input", "output", "name", "op_type", "domain", "overload", "attribute")
_FUNCTION_FIELDS = (
    *("name", "input", "output", "attribute", "attribute_proto", "node", "opset_import"),
    *("domain", "overload", "value_info"),
)
_MOST_WARNINGS = 5


def read_model(
    proto: ModelProto,
    read_tensor: Callable[[TensorProto], Tensor] = ProtoTensor,
    strict: bool = True,
) -> Model:
    """With `strict`, a node of the main graph that is proven faulty raises; others only warn."""
    model = _Reader(proto, read_tensor).model
    infer_model(model)
    _report(model, strict)
    return model


def _report(model: Model, strict: bool) -> None:
    remarks: dict[str, None] = {}
    for graph in (graph for graph in model.graph.walk() if graph.may_run):
        for node, error in graph.faults.items():
            message = f"At the {node.label}: {error.message}"
            doubtful = isinstance(error, UnknownOperatorError) or (
                isinstance(error, ShapeError) and error._rests_on_symbols
            )
            if strict and graph is model.graph and not doubtful:
                raise type(error)(message, hint="strict=False opens the model as it is.")
            remarks[message] = None
        remarks.update({f"{text}; it is corrected.": None for text in graph.corrections.values()})
    shown = list(remarks)[:_MOST_WARNINGS]
    if len(remarks) > len(shown):
        shown.append(f"{len(remarks) - len(shown)} more like these; `graphwright check` lists all.")
    for message in shown:
        warnings.warn(message, GraphWarning, stacklevel=4)


def _opsets(imports: Iterable[Any]) -> dict[str, int]:
    return {canonical_domain(opset.domain): opset.version for opset in imports}


class _Reader:
    def __init__(self, proto: ModelProto, read_tensor: Callable[[TensorProto], Tensor]) -> None:
        self._read_tensor = read_tensor
        self._types: dict[bytes, Type] = {}
        self.model = model = Model(proto.graph.name, _opsets(proto.opset_import))
        model.ir_version = proto.ir_version
        model.notes = read_notes(proto, ("ir_version", "opset_import", "graph", "functions"))
        define_input_sizes(proto, model)
        self._fill(model.graph, proto.graph)
        for function in proto.functions:
            made = self._function(function)
            model.functions[made.key] = made

    def _function(self, proto: FunctionProto) -> Function:
        body = Graph(self.model, proto.name, opsets=_opsets(proto.opset_import))
        body.notes = read_notes(proto, _FUNCTION_FIELDS)
        for name in proto.input:
            body.add_input(self._new_value(body, name))
        self._nodes(body, proto.node)
        self._outputs(body, proto.output)
        self._declare_inner(body, proto.value_info)
        attributes: dict[str, Any] = dict.fromkeys(proto.attribute)
        attributes |= {a.name: read_attribute(a, self._read_tensor) for a in proto.attribute_proto}
        return Function(
            canonical_domain(proto.domain), proto.name, body, proto.overload, attributes
        )

    def _fill(self, graph: Graph, proto: GraphProto) -> Graph:
        graph.notes = read_notes(proto, _GRAPH_FIELDS)
        tensors = [(t.name, self._read_tensor(t)) for t in proto.initializer]
        tensors += [(t.values.name, SparseTensor(t)) for t in proto.sparse_initializer]
        for info in proto.input:
            value = graph.add_input(self._new_value(graph, info.name))
            self._declare(value, info, Kind.INVENTED if graph.parent else Kind.INPUT)
        for value in graph.inputs:
            assert value.notes is not None and value.notes.declared is not None
            value.type = value.notes.declared
            if graph.parent is None:
                name_open_sizes(value)
        for name, tensor in tensors:
            listed = graph.values.get(name)
            if listed is not None and listed not in graph.initializers:
                graph.initializers[listed] = tensor
            else:
                self._new_value(graph, name)
                graph.add_initializer(Value.constant(tensor, name))
        self._nodes(graph, proto.node)
        self._declare_inner(graph, proto.value_info)
        self._outputs(graph, [info.name for info in proto.output])
        for value, info in zip(graph.outputs, proto.output, strict=True):
            if value.producer is not None or value.tensor is not None:
                self._declare(value, info, Kind.INVENTED)
        return graph

    def _new_value(self, graph: Graph, name: str) -> Value:
        if name in graph.values:
            raise GraphError(f"The name {name!r} is defined twice in the graph {graph.name!r}.")
        return Value(name)

    def _declare(self, value: Value, info: ValueInfoProto, kind: Kind) -> None:
        value.notes = read_notes(info, ("name", "type"))
        notes = value.noted()
        notes.declared_proto = serialised = info.type.SerializeToString()
        if serialised not in self._types:
            read = self.model.symbols.read
            self._types[serialised] = type_from_proto(info.type, lambda text: read(text, kind))
        notes.declared = self._types[serialised]

    def _declare_inner(self, graph: Graph, infos: Iterable[ValueInfoProto]) -> None:
        for info in infos:
            value = graph.values.get(info.name)
            if value is not None and value.notes is None:
                self._declare(value, info, Kind.INVENTED)

    def _outputs(self, graph: Graph, names: Iterable[str]) -> None:
        outputs = []
        for name in names:
            value = self._find(graph, name, f"An output of the graph {graph.name!r}")
            if value.graph is not graph:  # ONNX wants a body to make its own outputs
                node = Node("Identity", [value])
                graph.link(node, [Value(self.model.unique_name(name))])
                value = node.output
            outputs.append(value)
        graph.set_outputs(outputs)

    def _find(self, graph: Graph, name: str, reader: str) -> Value:
        value = graph.find(name)
        if value is None:
            raise GraphError(f"{reader} is {name!r}, which nothing defines.")
        return value

    def _nodes(self, graph: Graph, protos: Iterable[NodeProto]) -> None:
        """All outputs are defined first, since nodes may come in any order."""
        pending = []
        for proto in protos:
            outputs = [
                graph.define(self._new_value(graph, name)) if name else None
                for name in proto.output
            ]
            pending.append((proto, outputs))
        for proto, outputs in pending:
            domain = canonical_domain(proto.domain)
            node = Node(proto.op_type, [], domain=domain, name=proto.name, overload=proto.overload)
            node.outputs = outputs
            node.notes = read_notes(proto, _NODE_FIELDS)
            for name in proto.input:
                value = graph.values.get(name)
                if value is None and name:
                    value = self._find(graph, name, f"An input of the {node.label}")
                node.inputs.append(value)
            if proto.attribute:
                node.attributes = self._attributes(graph, node, proto)
            self.model.node_names[node.name] = None
            graph.link(node, outputs)
        read_control_edges(graph)
        graph.is_sorted = False

    def _attributes(self, graph: Graph, node: Node, proto: NodeProto) -> dict[str, Any]:
        def read_graph(body: GraphProto) -> Graph:
            return self._fill(Graph(self.model, body.name, graph), body)

        attributes = {}
        for attribute in proto.attribute:
            attributes[attribute.name] = read_attribute(attribute, self._read_tensor, read_graph)
            fields = ("name", "type", "ref_attr_name", FIELDS.get(attribute.type, "name"))
            if (notes := read_notes(attribute, fields)) is not None:
                rest = type(attribute)(doc_string=notes.doc or None).SerializeToString()
                node.noted().attribute_extras[attribute.name] = notes.extra + rest
        return attributes
