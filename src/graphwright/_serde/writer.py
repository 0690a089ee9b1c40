"""The IR as protos: nodes in running order, with the inferred types."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from onnx import (
    AttributeProto,
    FunctionProto,
    GraphProto,
    ModelProto,
    NodeProto,
    TensorProto,
    TypeProto,
    ValueInfoProto,
)

from graphwright import __version__
from graphwright._errors import GraphError
from graphwright._inference.merging import shapeless
from graphwright._ir import (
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
from graphwright._ir.layout import Layout, Repeat
from graphwright._ir.notes import Sharding
from graphwright._ir.type_protos import type_to_proto
from graphwright._serde.batches import Batch, as_field
from graphwright._serde.control_edges import write_control_edges
from graphwright._serde.dim_labels import write_bounds
from graphwright._serde.fragments import STALE_KEYS, write_notes
from graphwright._serde.ir_versions import (
    IR_WITH_CONSTANTS,
    OLDEST_IR,
    require_content_fits,
    require_ir_version,
)
from graphwright._serde.opsets import ir_version_of_dtype, ir_version_of_type, write_opsets
from graphwright._serde.references import rename_in_training, write_quantization
from graphwright._serde.shadows import Shadows
from graphwright._serde.sharding import IR_WITH_DEVICES, add_configurations, write_sharding
from graphwright._serde.written_types import declared_proto, merged_proto

# Metadata to write beside a graph's, node's or value's own.
Annotations: TypeAlias = Mapping[object, Mapping[str, str]]


class Writer:
    def __init__(
        self, model: Model, annotations: Annotations | None = None, all_types: bool = True
    ) -> None:
        self._hides_shapes = model.hides_shapes or any(g.is_doomed for g in model.graphs())
        # Otherwise only those of values that have notes or annotations.
        self._all_types = all_types and not self._hides_shapes
        self._model = model
        self._annotations = annotations or {}
        self._types: dict[Type, TypeProto | None] = {}
        # A value's info less its name, by its type and the identity of its annotations.
        self._infos: dict[tuple[Type, int], str] = {}
        self._metadata_fields: dict[int, str] = {}  # by the same identity
        self._shadows = Shadows()
        self._with_constants: list[tuple[Graph, GraphProto]] = []
        self._sharded: list[tuple[Sharding, NodeProto]] = []
        self.needed_ir_version = OLDEST_IR  # rises with what is written
        # By kind of content: the IR version that it needs, and its first instance.
        self.content: dict[str, tuple[int, str]] = {}

    def model(
        self, outputs: Sequence[Value] | None = None, ir_version: int | None = None
    ) -> ModelProto:
        """`outputs` stands in for the main graph's own."""
        if ir_version is not None:
            require_ir_version(ir_version)
        model, proto = self._model, ModelProto()
        write_notes(proto, model.notes, self._annotations.get(model))
        write_bounds(model, proto)
        if not model.ir_version and not proto.producer_name:
            proto.producer_name, proto.producer_version = "graphwright", __version__
        self._write_graph(model.graph, proto.graph, outputs)
        if proto.training_info:
            self._needs(7, "training_info")
            rename_in_training(model.graph.trained, proto.training_info)
        opsets = dict(model.opsets)
        for function in model.functions.values():
            self._write_function(function, proto.functions.add())
            if function.body.layout is None:
                opsets = opsets | function.body.opsets | opsets
        if self._sharded:
            add_configurations(proto, self._sharded)
        if proto.configuration:
            self._needs(IR_WITH_DEVICES, "the device configuration", proto.configuration[0].name)
        self._needs(write_opsets(opsets, model.graph, proto))
        if self._with_constants and not model.ir_version:
            self._needs(IR_WITH_CONSTANTS)
        if ir_version is not None:
            require_content_fits(model, self.content, ir_version)
        proto.ir_version = ir_version or max(model.ir_version, self.needed_ir_version)
        if proto.ir_version < IR_WITH_CONSTANTS:
            for graph, graph_proto in self._with_constants:
                self._list_constants(graph, graph_proto)
        return proto

    def function(self, function: Function) -> FunctionProto:
        proto = FunctionProto()
        self._write_function(function, proto)
        return proto

    def write_tensor(self, tensor: Tensor, proto: TensorProto) -> None:
        tensor.write(proto)

    def _needs(self, ir_version: int, kind: str = "", name: str = "") -> None:
        """Without a `kind`, it is a default that the caller of `model` may overrule."""
        self.needed_ir_version = max(self.needed_ir_version, ir_version)
        if kind and kind not in self.content:
            self.content[kind] = ir_version, f"{kind} {name!r}" if name else kind

    def _write_notes(self, owner: Graph | Node | Value, proto: Any) -> None:
        added = self._annotations.get(owner)
        if owner.notes or added:
            write_notes(proto, owner.notes, added)

    def _write_dense(self, tensor: Tensor, proto: TensorProto, name: str = "") -> None:
        self.write_tensor(tensor, proto)
        self._needs_dtype_of(tensor, name)

    def _needs_dtype_of(self, tensor: Tensor, name: str) -> None:
        if needed := ir_version_of_dtype(tensor.dtype):
            self._needs(needed, f"the {tensor.dtype.label} tensor", name)

    def _write_graph(
        self, graph: Graph, proto: GraphProto, outputs: Sequence[Value] | None = None
    ) -> None:
        if graph.parent is not None:
            self._shadows.rename_clashes(graph)
        self._write_notes(graph, proto)
        proto.SetInParent()
        if graph.name:
            proto.name = graph.name
        for value in graph.inputs:
            info = self._write_info(value, proto.input.add())
            is_declared = graph.parent is None and value.notes is not None
            if is_declared and (declared := declared_proto(value)).ByteSize():
                info.type.CopyFrom(declared)
        outputs = graph.outputs if outputs is None else outputs
        repeats = graph.layout.repeated_outputs if graph.layout else {}
        for slot, value in enumerate(outputs):
            repeat = repeats.get(slot)
            if repeat is not None and repeat.value is value and _still_holds(repeat, graph):
                self._write_repeat(repeat, proto.output.add())
            else:
                self._write_info(value, proto.output.add(), keep_names=graph.parent is None)
        self._write_initializers(graph, proto)
        described = [v for v in graph.initializers if v.notes or v in self._annotations]
        self._write_nodes(graph, proto, {*graph.inputs, *outputs}, described)
        write_quantization(graph, proto)
        if proto.quantization_annotation:
            self._needs(5, "a quantisation annotation")

    def _write_initializers(self, graph: Graph, proto: GraphProto) -> None:
        for value, tensor in graph.initializers.items():
            if isinstance(tensor, SparseTensor):
                self._needs(6, "the sparse initializer", value.name)
                self._needs_dtype_of(tensor, value.name)
                proto.sparse_initializer.append(tensor.proto)
                proto.sparse_initializer[-1].values.name = value.name
            else:
                self._write_dense(tensor, initializer := proto.initializer.add(), value.name)
                initializer.name = value.name
        if default := next((value for value in graph.initializers if value.tensor is None), None):
            # Below that version, it would read as a constant.
            self._needs(IR_WITH_CONSTANTS, "the default of the input", default.name)
        elif graph.initializers:
            self._with_constants.append((graph, proto))

    def _list_constants(self, graph: Graph, proto: GraphProto) -> None:
        """Lists them as inputs too: in their old places, unless the true inputs have changed."""
        came = graph.layout.inputs if graph.layout else []
        listed = [value for value in came if value.graph is graph]
        if [value for value in listed if value not in graph.initializers] != graph.inputs:
            listed = graph.inputs
        infos = {info.name: info.SerializeToString() for info in proto.input}
        del proto.input[:]
        for value in dict.fromkeys([*listed, *graph.initializers]):
            if value.name in infos:
                proto.input.add().MergeFromString(infos[value.name])
            else:
                self._write_info(value, proto.input.add())
        moved = {value.name for value in came if value in graph.initializers}
        for index in reversed(range(len(proto.value_info))):
            if (name := proto.value_info[index].name) in moved:
                del proto.value_info[index]
                moved.remove(name)

    def _write_function(self, function: Function, proto: FunctionProto) -> None:
        body = function.body
        self._needs(8, "the local function", function.name)
        self._write_notes(body, proto)
        proto.name, proto.domain = function.name, function.domain
        if function.overload:
            self._needs(10, "the overload of", function.name)
            proto.overload = function.overload
        proto.input.extend(value.name for value in body.inputs)
        proto.output.extend(value.name for value in body.outputs)
        for name, default in function.attributes.items():
            if default is None:
                proto.attribute.append(name)
            else:
                self._needs(9, "the default of a function's attribute", name)
                self._write_attribute(body, name, default, proto.attribute_proto.add(name=name))
        self._needs(write_opsets(body.opsets, body, proto))
        for value, tensor in body.initializers.items():
            if value.tensor is None:
                raise GraphError(f"A function cannot have a default for its input {value.name!r}.")
            node = proto.node.add(op_type="Constant", output=[value.name])
            key = "sparse_value" if isinstance(tensor, SparseTensor) else "value"
            write_attribute(node.attribute.add(name=key), tensor, self._write_dense)
        # A body's types depend on the call, so only those that it came with are written.
        skipped = {value for value in body.values.values() if not value.notes}
        marked = [v for v in body.initializers if v.notes and (v.notes.metadata or v.notes.doc)]
        self._write_nodes(body, proto, skipped, [*body.inputs, *marked])

    def _write_nodes(
        self, graph: Graph, proto: Any, skipped: set[Value], described: Iterable[Value]
    ) -> None:
        """The nodes, and value_info for the described values and the nodes' outputs."""
        annotations, infos, batch = self._annotations, self._infos, Batch(proto)
        if graph.layout is not None:
            skipped = skipped | self._write_value_info(graph, graph.layout, proto, skipped)

        def describe(value: Value) -> None:
            if value.notes:
                batch.flush()
                self._write_info(value, proto.value_info.add())
                return
            kind = value.type, id(annotations.get(value))
            if (info := infos.get(kind)) is None:
                info = infos[kind] = self._nameless_info(value, batch)
            if info:
                batch.add_info(value.name, info)

        for value in described:
            if value not in skipped:
                describe(value)
        for node in sorted_nodes(graph):
            if not batch.add_node(node, annotations.get(node)):
                batch.flush()
                self._write_node(node, proto.node.add())
            for output in node.outputs:
                if output is None or output in skipped:
                    continue
                info = infos.get((output.type, id(annotations.get(output))))
                if info and output.notes is None:  # as most are, without the call
                    batch.add_info(output.name, info)
                else:
                    describe(output)
        batch.flush()

    def _nameless_info(self, value: Value, batch: Batch) -> str:
        type_, added = value.type, self._annotations.get(value)
        if added is None and not self._all_types:
            return ""
        is_plain = type(type_) is TensorType and not ir_version_of_dtype(type_.dtype)
        field = batch.type_field(type_) if type(type_) is TensorType and is_plain else None
        if field is None or self._hides_shapes:
            proto = self._write_info(value, ValueInfoProto())
            proto.ClearField("name")
            return as_field(proto)
        if id(added) not in self._metadata_fields:
            write_notes(proto := ValueInfoProto(), None, added)
            self._metadata_fields[id(added)] = as_field(proto)
        return field + self._metadata_fields[id(added)]

    def _write_value_info(
        self, graph: Graph, layout: Layout, proto: Any, skipped: set[Value]
    ) -> set[Value]:
        """The entries that the graph came with, in their order. Returns the values written."""
        written: set[Value] = set()
        for entry in layout.value_info:
            if isinstance(entry, Repeat):
                if _still_holds(entry, graph):
                    self._write_repeat(entry, proto.value_info.add())
            elif entry.graph is graph and entry not in skipped:
                self._write_info(entry, proto.value_info.add())
                written.add(entry)
        return written

    def _write_repeat(self, repeat: Repeat, proto: ValueInfoProto) -> None:
        proto.MergeFromString(repeat.proto)
        for entry in [entry for entry in proto.metadata_props if entry.key in STALE_KEYS]:
            proto.metadata_props.remove(entry)
        if repeat.value is not None:
            proto.name = repeat.value.name
            write_notes(proto, None, self._annotations.get(repeat.value))

    def _write_node(self, node: Node, proto: NodeProto) -> None:
        proto.op_type = node.op_type
        proto.input.extend(["" if value is None else value.name for value in node.inputs])
        proto.output.extend(["" if value is None else value.name for value in node.outputs])
        if node.notes or node in self._annotations:
            self._write_notes(node, proto)
            if node.notes and (sharding := node.notes.sharding):
                write_sharding(node, sharding, proto)
                self._sharded.append((sharding, proto))
        if node.name:  # after the notes, which may hold the empty name that it came with
            proto.name = node.name
        if node.domain:
            proto.domain = node.domain
        if node.overload:
            self._needs(10, "the overload of", node.op_type)
            proto.overload = node.overload
        for name, value in node.attributes.items():
            self._write_attribute(node, name, value, proto.attribute.add(name=name))
        if node.after:
            write_control_edges(node, proto)

    def _write_attribute(
        self, owner: Node | Graph, name: str, value: Any, proto: AttributeProto
    ) -> None:
        if owner.notes and name in owner.notes.attribute_extras:
            proto.MergeFromString(owner.notes.attribute_extras[name])
        write_attribute(proto, value, self._write_dense, self._write_graph)

    def _type(self, type_: Type, name: str) -> TypeProto | None:
        if type_ not in self._types:
            proto = type_to_proto(type_)
            if needed := ir_version_of_type(proto):
                self._needs(needed, f"the {_kind_of(type_)} value", name)
            self._types[type_] = proto if proto.ByteSize() else None
        return self._types[type_]

    def _write_info(
        self, value: Value, proto: ValueInfoProto, keep_names: bool = False
    ) -> ValueInfoProto:
        self._write_notes(value, proto)
        proto.name = value.name
        is_hidden = self._hides_shapes and value.producer is not None and not value.is_output
        type_ = self._type(shapeless(value.type) if is_hidden else value.type, value.name)
        if value.notes is not None and value.notes.declared is not None:
            type_ = merged_proto(value, keep_names, self._all_types or value.is_output)
            type_ = type_ if type_.ByteSize() else None
        if type_ is not None:
            proto.type.CopyFrom(type_)
        return proto


def _kind_of(type_: Type) -> str:
    return type_.dtype.label if isinstance(type_, TensorType) else str(shapeless(type_))


def _still_holds(repeat: Repeat, graph: Graph) -> bool:
    value = repeat.value
    if value is None:
        return graph.find(ValueInfoProto.FromString(repeat.proto).name) is None
    if value.graph is None or value in value.graph.corrections:
        return False
    return graph.sees(value.graph) and value.type == repeat.type
