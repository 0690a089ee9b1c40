"""The structure of a `ModelProto` as IR. The proto is never changed, and nothing is inferred."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from google.protobuf.unknown_fields import UnknownFieldSet
from onnx import (
    AttributeProto,
    FunctionProto,
    GraphProto,
    ModelProto,
    NodeProto,
    SparseTensorProto,
    TensorProto,
    ValueInfoProto,
)

from graphwright._dims import Kind
from graphwright._errors import GraphError
from graphwright._inference.inputs import name_open_sizes
from graphwright._ir import (
    Function,
    Graph,
    Model,
    Node,
    Notes,
    ProtoTensor,
    SparseTensor,
    Tensor,
    TensorType,
    Type,
    Value,
    canonical_domain,
)
from graphwright._ir.attributes import FIELDS, read_attribute
from graphwright._ir.layout import Layout, Repeat
from graphwright._ir.model import DEEPEST_NESTING
from graphwright._ir.type_protos import type_from_proto
from graphwright._serde.control_edges import read_control_edges
from graphwright._serde.dim_labels import define_input_sizes
from graphwright._serde.fragments import as_text, plain_notes, read_notes
from graphwright._serde.ir_versions import IR_WITH_CONSTANTS
from graphwright._serde.limits import too_deep
from graphwright._serde.opsets import import_missing, read_opsets, store_old_constants
from graphwright._serde.references import link_training, read_quantization
from graphwright._serde.sharding import read_sharding

_MODEL_FIELDS = frozenset(["ir_version", "opset_import", "graph", "functions"])
_GRAPH_FIELDS = frozenset(
    ["node", "name", "initializer", "sparse_initializer", "input", "output", "value_info"]
) | {"quantization_annotation"}
_NODE_FIELDS = frozenset(["input", "output", "name", "op_type", "domain", "overload", "attribute"])
_FUNCTION_FIELDS = frozenset(
    ["name", "input", "output", "attribute", "attribute_proto", "node", "opset_import"]
) | {"domain", "overload", "value_info"}
_A = AttributeProto
_PLAIN_KINDS = frozenset([_A.INT, _A.INTS, _A.FLOAT, _A.FLOATS, _A.STRING, _A.STRINGS])
_LARGEST_SHARED_TENSOR = 16  # elements


class Reader:
    """Reads on past a bad name or tensor, so that `defects` has them all."""

    def __init__(
        self,
        proto: ModelProto,
        read_tensor: Callable[[TensorProto], Tensor] = ProtoTensor.of_caller,
        read_sparse: Callable[[SparseTensorProto], Tensor] = SparseTensor,
    ) -> None:
        self._read_tensor, self._read_sparse = read_tensor, read_sparse
        self._types: dict[bytes, Type] = {}
        self._attributes_seen: dict[bytes, tuple[str, Any, bytes]] = {}
        self._depth = 0
        self._not_imported: dict[tuple[Graph, str, str], None] = {}
        self._configurations = {c.name: c.SerializeToString() for c in proto.configuration}
        self.defects: list[GraphError] = []
        self.repeats: list[Repeat] = []
        self.corrections: list[tuple[Graph, str]] = []
        self.model = model = Model(as_text(proto.graph.name), read_opsets(proto.opset_import))
        if not model.opsets and proto.ir_version in (1, 2):
            model.opsets[""] = 1
        elif not model.opsets and proto.graph.node:
            raise GraphError("The model imports no opset: it is truncated, or was never whole.")
        model.ir_version = proto.ir_version
        model.notes = read_notes(proto, _MODEL_FIELDS)
        define_input_sizes(proto, model)
        self.fill(model.graph, proto.graph)
        assert model.graph.layout is not None
        model.graph.layout.opset_imports = [o.SerializeToString() for o in proto.opset_import]
        link_training(model.graph, proto.training_info)
        seen: dict[object, FunctionProto] = {}
        for function in proto.functions:
            defects = len(self.defects)
            made = self._function(function)
            if len(self.defects) > defects:
                continue  # its calls cannot be inferred
            if (first := seen.setdefault(made.key, function)) is not function and first != function:
                self._defect(f"The function {function.name!r} is defined twice.")
            model.functions[made.key] = made
        self.corrections += import_missing(model, self._not_imported)
        self.corrections += store_old_constants(model.graph)

    def require_sound(self) -> None:
        if self.defects:
            raise self.defects[0]

    def _defect(self, message: str) -> None:
        self.defects.append(GraphError(message))

    def _function(self, proto: FunctionProto) -> Function:
        body = Graph(self.model, as_text(proto.name), opsets=read_opsets(proto.opset_import))
        body.notes = read_notes(proto, _FUNCTION_FIELDS)
        body.layout = layout = Layout([o.SerializeToString() for o in proto.opset_import])
        for name in proto.input:
            body.inputs.append(self._define(body, name))
        self._nodes(body, proto.node)
        self._outputs(body, proto.output)
        layout.value_info = self._value_info(body, proto.value_info)
        attributes: dict[str, Any] = dict.fromkeys(map(as_text, proto.attribute))
        for default in proto.attribute_proto:
            name, attributes[name], extra = self._attribute(body, default)
            if extra:
                body.noted().attribute_extras[name] = extra
        domain = canonical_domain(as_text(proto.domain))
        return Function(domain, proto.name, body, as_text(proto.overload), attributes)

    def fill(self, graph: Graph, proto: GraphProto) -> Graph:
        if self._depth > DEEPEST_NESTING:
            raise too_deep()
        self._depth += 1
        graph.notes = read_notes(proto, _GRAPH_FIELDS)
        graph.layout = layout = Layout()
        self._inputs_and_initializers(graph, proto, layout)
        self._nodes(graph, proto.node)
        self._outputs(graph, [info.name for info in proto.output])
        for slot, (value, info) in enumerate(zip(graph.outputs, proto.output, strict=True)):
            if value.notes is None:
                self._declare(value, info, Kind.INVENTED)
            else:
                layout.repeated_outputs[slot] = self._repeat(info, value)
        layout.value_info = self._value_info(graph, proto.value_info)
        read_quantization(graph, layout, proto.quantization_annotation)
        self._depth -= 1
        return graph

    def _inputs_and_initializers(self, graph: Graph, proto: GraphProto, layout: Layout) -> None:
        for info in proto.input:
            value = self._define(graph, info.name)
            kind = Kind.INVENTED if graph.parent else Kind.INPUT
            value.set_type(self._declare(value, info, kind), None)
            layout.inputs.append(value)
        for tensor in proto.initializer:
            self._store(graph, tensor.name, tensor, self._read_tensor)
        for sparse in proto.sparse_initializer:
            self._store(graph, sparse.values.name, sparse, self._read_sparse)
        graph.set_inputs([value for value in layout.inputs if value.tensor is None])
        if graph.parent is None:
            for value in graph.inputs:
                value.set_type(name_open_sizes(value, value.type), None)

    def _store(self, graph: Graph, name: str, proto: Any, read: Callable[[Any], Tensor]) -> None:
        """Of two tensors with one name the last counts, as in onnxruntime."""
        if not name:
            self.corrections.append((graph, "An initializer has no name, so nothing can read it"))
            return
        known = graph.values.get(name)
        if known in graph.initializers:
            self.corrections.append((graph, f"The tensor {name!r} is stored twice"))
        value = known or self._define(graph, name)
        is_constant = not known or value.tensor or 0 < self.model.ir_version < IR_WITH_CONSTANTS
        try:
            graph.set_default(value, tensor := read(proto))
        except GraphError as error:
            self.defects.append(error)
            return
        if is_constant:
            value.set_tensor(tensor)

    def _restates(self, graph: Graph, proto: NodeProto) -> bool:
        """Stores a Constant that has the name of an input or initializer, as onnxruntime does."""
        value, kinds = graph.values[proto.output[0]], [a.type for a in proto.attribute]
        is_constant = (proto.domain, proto.op_type, kinds) == ("", "Constant", [_A.TENSOR])
        if not is_constant or not (value in graph.initializers or value in graph.inputs):
            return False
        self.corrections.append((graph, f"A Constant node has the name of {value.name!r}"))
        self._store(graph, value.name, proto.attribute[0].t, self._read_tensor)
        graph.set_inputs([value for value in graph.inputs if value.tensor is None])
        return True

    def _define(self, graph: Graph, name: str) -> Value:
        if name in graph.values or not name or type(name) is not str:
            as_text(name)
            problem = "is defined twice" if name in graph.values else "is not valid"
            self._defect(f"The name {name!r} {problem} in the graph {graph.name!r}.")
            name = self.model.unique_name(name)
        return graph.define(Value(name))

    def _declare(self, value: Value, info: ValueInfoProto, kind: Kind) -> Type:
        notes = value.notes = read_notes(info, ("name", "type")) or Notes()
        notes.declared_proto = serialised = info.type.SerializeToString()
        if (type_ := self._types.get(serialised)) is None:
            read = self.model.symbols.read
            type_ = self._types[serialised] = type_from_proto(
                info.type, lambda t: read(as_text(t), kind)
            )
            if isinstance(type_, TensorType) and math.prod(type_.static_shape or ()) >= 2**63:
                self._defect(f"{info.name!r} is declared {type_}; the limit is 2**63 elements.")
        notes.declared = type_
        return type_

    def _value_info(self, graph: Graph, infos: Iterable[ValueInfoProto]) -> list[Value | Repeat]:
        entries: list[Value | Repeat] = []
        for info in infos:
            value = graph.values.get(info.name)
            if value is not None and value.notes is None:
                self._declare(value, info, Kind.INVENTED)
                entries.append(value)
            else:
                entries.append(self._repeat(info, graph.find(info.name)))
        return entries

    def _repeat(self, info: ValueInfoProto, value: Value | None) -> Repeat:
        self.repeats.append(repeat := Repeat(info.SerializeToString(), value))
        return repeat

    def _outputs(self, graph: Graph, names: Iterable[str]) -> None:
        outputs = []
        for name in names:
            value = graph.find(name) or self._undefined(graph, name, f"output of {graph.name!r}")
            if value.graph is not graph:  # ONNX wants a body to make its own outputs
                node = Node("Identity", [value])
                graph.link(node, [Value(self.model.unique_name(name))])
                value = node.output
            outputs.append(value)
        graph.set_outputs(outputs)

    def _undefined(self, graph: Graph, name: str, role: str) -> Value:
        self._defect(f"An {role} is {as_text(name)!r}, which nothing defines.")
        return graph.define(Value(name))

    def _nodes(self, graph: Graph, protos: Sequence[NodeProto]) -> None:
        """Outputs are defined first, since nodes may come in any order."""
        values, parent, node_names = graph.values, graph.parent, self.model.node_names
        # Until its node comes, a name that an outer value also has means the outer value.
        shadowing: set[str] = set()
        pending: list[tuple[NodeProto, list[str], list[Value | None]]] = []
        made: list[Value | None]
        for proto in protos:
            names = proto.output[:]
            if parent is not None:
                shadowing.update(n for n in names if n not in values and parent.find(n))
            if len(names) == 1 and names[0] and not shadowing:  # nearly every node
                if names[0] in values and self._restates(graph, proto):
                    continue
                made = [self._define(graph, names[0])]
            else:
                made = [self._define(graph, n) if n and n not in shadowing else None for n in names]
            pending.append((proto, names, made))
        unmade = {value for _, _, made in pending for value in made if value is not None}
        for proto, names, outputs in pending:
            inputs, name, op_type = proto.input[:], proto.name, proto.op_type
            if type(name) is not str or type(op_type) is not str:
                as_text(name), as_text(op_type)
            node = Node(op_type, read := list(map(values.get, inputs)), name=name)
            node.outputs = outputs
            if None in read:
                role = f"input of the {node.label}"
                node.inputs = [
                    graph.find(given) or self._undefined(graph, given, role) if given else None
                    for given in inputs
                ]
            node.notes = plain_notes(entries[:]) if (entries := proto.metadata_props) else None
            usual_fields = 1 + bool(inputs) + bool(names) + bool(name) + bool(node.notes)
            if attributes := proto.attribute:
                self._attributes(graph, node, attributes[:])
                usual_fields += 1
            if len(proto.ListFields()) != usual_fields or len(UnknownFieldSet(proto)):
                node.domain = domain = canonical_domain(as_text(proto.domain))
                node.overload = as_text(proto.overload)
                if domain and domain not in graph.opsets:
                    self._not_imported[graph.root, domain, node.op_type] = None
                if (notes := read_notes(proto, _NODE_FIELDS)) is not None:
                    notes.attribute_extras = node.notes.attribute_extras if node.notes else {}
                    notes.sharding = read_sharding(proto, self._configurations)
                    node.notes = notes
            if shadowing:
                outputs = [
                    self._define(graph, given) if given in shadowing else value
                    for given, value in zip(names, outputs, strict=True)
                ]
            node_names[name] = None
            graph.link(node, outputs)
            if not unmade.isdisjoint(node.inputs) or node.bodies:
                graph.is_sorted = graph.has_positions = False
            unmade.difference_update(outputs)
        read_control_edges(graph)

    def _attributes(self, graph: Graph, node: Node, protos: Iterable[AttributeProto]) -> None:
        attributes: dict[str, Any] = {}
        for proto in protos:
            kind = proto.type
            try:
                if kind in _PLAIN_KINDS or (kind == _A.TENSOR and _is_small(proto.t)):
                    key = proto.SerializeToString()  # layers repeat their attributes
                    if (found := self._attributes_seen.get(key)) is None:
                        found = self._attributes_seen[key] = self._attribute(graph, proto)
                else:
                    found = self._attribute(graph, proto)
            except GraphError as error:
                if kind in (_A.GRAPH, _A.GRAPHS):
                    raise
                self._defect(f"At the {node.label}: {error.message}")
                continue
            name, value, extra = found
            if name in attributes:
                self._defect(f"The {node.label} has the attribute {name!r} twice.")
            attributes[name] = value
            if extra:
                node.noted().attribute_extras[name] = extra
        node.attributes = attributes

    def _attribute(self, graph: Graph, proto: AttributeProto) -> tuple[str, Any, bytes]:
        """Its name, its value, and its other fields."""

        def read_graph(body: GraphProto) -> Graph:
            return self.fill(Graph(self.model, as_text(body.name), graph), body)

        as_text(proto.ref_attr_name)
        value = read_attribute(proto, self._read_tensor, read_graph, self._read_sparse)
        notes = read_notes(proto, ("name", "type", "ref_attr_name", FIELDS.get(proto.type, "")))
        extra = notes.extra + _A(doc_string=notes.doc or None).SerializeToString() if notes else b""
        return as_text(proto.name), value, extra


def _is_small(tensor: TensorProto) -> bool:
    return math.prod(tensor.dims) <= _LARGEST_SHARED_TENSOR
