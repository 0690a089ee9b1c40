"""The IR as protos: nodes in running order, with the inferred types."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import onnx
from onnx import FunctionProto, GraphProto, ModelProto, NodeProto, TensorProto, TypeProto

from graphwright import __version__
from graphwright._errors import GraphError
from graphwright._ir import (
    DataType,
    Function,
    Graph,
    Model,
    Node,
    SparseTensor,
    Tensor,
    TensorType,
    Type,
    Value,
    sorted_nodes,
)
from graphwright._ir.attributes import write_attribute
from graphwright._ir.type_protos import type_to_proto
from graphwright._serde.control_edges import write_control_edges
from graphwright._serde.dim_labels import write_bounds
from graphwright._serde.fragments import write_notes
from graphwright._serde.written_types import declared_proto, merged_proto

# Metadata to write beside a graph's, node's or value's own.
Annotations: TypeAlias = Mapping[object, Mapping[str, str]]

# The first element type that each IR version added.
_IR_OF_DTYPES = [
    (DataType.DT_FLOAT6E2M3, 14),
    (DataType.DT_UINT2, 13),
    (DataType.DT_FLOAT8E8M0, 12),
    (DataType.DT_FLOAT4E2M1, 11),
    (DataType.DT_UINT4, 10),
    (DataType.DT_FLOAT8E4M3FN, 9),
    (DataType.DT_BFLOAT16, 4),
]
_IR_WITH_METADATA = 10


class Writer:
    def __init__(self, model: Model, annotations: Annotations | None = None) -> None:
        self._model = model
        self._annotations = annotations or {}
        self._types: dict[Type, TypeProto | None] = {}
        # A value's info less its name, by its type and the identity of its annotations.
        self._infos: dict[tuple[Type, int], bytes] = {}
        self._ir_version = 3  # rises with what is written

    def model(self, outputs: Sequence[Value] | None = None) -> ModelProto:
        """`outputs` stands in for the main graph's own."""
        model, proto = self._model, ModelProto()
        write_notes(proto, model.notes, self._annotations.get(model))
        write_bounds(model, proto)
        if not model.ir_version and not proto.producer_name:
            proto.producer_name, proto.producer_version = "graphwright", __version__
        self._write_graph(model.graph, proto.graph, outputs)
        opsets = dict(model.opsets)
        for function in model.functions.values():
            self._write_function(function, proto.functions.add())
            if not model.ir_version:
                opsets = opsets | function.body.opsets | opsets
        _write_opsets(opsets, proto)
        by_opsets = onnx.helper.find_min_ir_version_for(proto.opset_import, ignore_unknown=True)
        proto.ir_version = max(model.ir_version or by_opsets, self._ir_version)
        return proto

    def graph(self, graph: Graph) -> GraphProto:
        proto = GraphProto()
        self._write_graph(graph, proto)
        return proto

    def function(self, function: Function) -> FunctionProto:
        proto = FunctionProto()
        self._write_function(function, proto)
        return proto

    def write_tensor(self, tensor: Tensor, proto: TensorProto) -> None:
        tensor.write(proto)

    def _needs(self, ir_version: int) -> None:
        self._ir_version = max(self._ir_version, ir_version)

    def _needs_dtype(self, dtype: DataType) -> None:
        self._needs(next((version for first, version in _IR_OF_DTYPES if dtype >= first), 0))

    def _write_notes(self, owner: Graph | Node | Value, proto: Any) -> None:
        if write_notes(proto, owner.notes, self._annotations.get(owner)):
            self._needs(_IR_WITH_METADATA)

    def _write_graph(
        self, graph: Graph, proto: GraphProto, outputs: Sequence[Value] | None = None
    ) -> None:
        self._write_notes(graph, proto)
        if graph.name:
            proto.name = graph.name
        outputs = graph.outputs if outputs is None else outputs
        for value in graph.inputs:
            info = self._write_info(value, proto.input.add())
            if graph.parent is None:
                info.type.CopyFrom(declared_proto(value))
        for value in outputs:
            self._write_info(value, proto.output.add(), keep_names=graph.parent is None)
        for value, tensor in graph.initializers.items():
            self._needs_dtype(tensor.dtype)
            self._needs(4 if value.tensor is not None else 3)
            if isinstance(tensor, SparseTensor):
                self._needs(6)
                proto.sparse_initializer.append(tensor.proto)
                proto.sparse_initializer[-1].values.name = value.name
            else:
                self.write_tensor(tensor, initializer := proto.initializer.add())
                initializer.name = value.name
        described = [v for v in graph.initializers if v.notes or v in self._annotations]
        self._write_nodes(graph, proto, {*graph.inputs, *outputs}, described)

    def _write_function(self, function: Function, proto: FunctionProto) -> None:
        body = function.body
        self._needs(8)
        self._write_notes(body, proto)
        proto.name, proto.domain = function.name, function.domain
        if function.overload:
            self._needs(10)
            proto.overload = function.overload
        proto.input.extend(value.name for value in body.inputs)
        proto.output.extend(value.name for value in body.outputs)
        for name, default in function.attributes.items():
            if default is None:
                proto.attribute.append(name)
            else:
                self._needs(9)
                write_attribute(proto.attribute_proto.add(name=name), default)
        _write_opsets(body.opsets, proto)
        for value, tensor in body.initializers.items():
            if value.tensor is None:
                raise GraphError(f"A function cannot have a default for its input {value.name!r}.")
            node = proto.node.add(op_type="Constant", output=[value.name])
            key = "sparse_value" if isinstance(tensor, SparseTensor) else "value"
            write_attribute(node.attribute.add(name=key), tensor, self.write_tensor)
        # A body's types depend on the call, so only those that it came with are written.
        self._write_nodes(
            body, proto, {v for v in body.values.values() if not v.notes}, body.inputs
        )
        if proto.value_info:
            self._needs(10)

    def _write_nodes(
        self, graph: Graph, proto: Any, skipped: set[Value], described: Iterable[Value]
    ) -> None:
        """The nodes, and value_info for the described values and the nodes' outputs."""
        add_node, add_info = proto.node.add, proto.value_info.add
        annotations, infos = self._annotations, self._infos
        for value in described:
            if value not in skipped:
                self._write_info(value, add_info())
        for node in sorted_nodes(graph):
            written = add_node(
                op_type=node.op_type,
                name=node.name or None,
                input=[value.name if value is not None else "" for value in node.inputs],
                output=[value.name if value is not None else "" for value in node.outputs],
            )
            if node.attributes or node.domain or node.notes:
                self._write_details(node, written)
            elif entries := annotations.get(node):
                for key in entries:
                    written.metadata_props.add(key=key, value=entries[key])
                if self._ir_version < _IR_WITH_METADATA:
                    self._needs(_IR_WITH_METADATA)
            if node.after:
                write_control_edges(node, written)
                self._needs(_IR_WITH_METADATA)
            for output in node.outputs:
                if output is None or output in skipped:
                    continue
                if output.notes:
                    self._write_info(output, add_info())
                    continue
                kind = output.type, id(annotations.get(output))
                if (info := infos.get(kind)) is None:
                    first = self._write_info(output, onnx.ValueInfoProto())
                    first.ClearField("name")
                    info = infos[kind] = first.SerializeToString()
                if info:
                    add_info(name=output.name).MergeFromString(info)

    def _write_details(self, node: Node, proto: NodeProto) -> None:
        if node.notes or node in self._annotations:
            self._write_notes(node, proto)
            if node.name:  # its fragment may hold the empty name that it came with
                proto.name = node.name
        if node.domain:
            proto.domain = node.domain
        if node.overload:
            proto.overload = node.overload
        for name, value in node.attributes.items():
            attribute = proto.attribute.add(name=name)
            if node.notes and name in node.notes.attribute_extras:
                attribute.MergeFromString(node.notes.attribute_extras[name])
            write_attribute(attribute, value, self.write_tensor, self._write_graph)

    def _type(self, type_: Type) -> TypeProto | None:
        if type_ not in self._types:
            if isinstance(type_, TensorType):
                self._needs_dtype(type_.dtype)
            proto = type_to_proto(type_)
            self._types[type_] = proto if proto.ByteSize() else None
        return self._types[type_]

    def _write_info(
        self, value: Value, proto: onnx.ValueInfoProto, keep_names: bool = False
    ) -> onnx.ValueInfoProto:
        self._write_notes(value, proto)
        proto.name = value.name
        type_ = self._type(value.type)
        if value.notes is not None and value.notes.declared is not None:
            type_ = merged_proto(value, keep_names)
        if type_ is not None and type_.ByteSize():
            proto.type.CopyFrom(type_)
        return proto


def _write_opsets(opsets: Mapping[str, int], proto: ModelProto | FunctionProto) -> None:
    for domain, version in opsets.items():
        proto.opset_import.add(domain=domain, version=version)
