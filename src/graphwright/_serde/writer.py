"""The IR as protos: nodes in running order, with the inferred types."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from onnx import (
    AttributeProto,
    FunctionProto,
    GraphProto,
    ModelProto,
    NodeProto,
    TensorProto,
    ValueInfoProto,
)

from graphwright import __version__
from graphwright._errors import GraphError, ShapeError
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
from graphwright._ir.type_protos import write_type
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
from graphwright._serde.shadows import rename_clashes
from graphwright._serde.sharding import IR_WITH_DEVICES, add_configurations, write_sharding
from graphwright._serde.written_types import declared_proto, merged_proto, upset_by_shapes

# Metadata to write beside a graph's, node's or value's own.
Annotations: TypeAlias = Mapping[object, Mapping[str, str]]
_NO_ENTRIES: Mapping[str, str] = {}


class _Blanks(dict[tuple[Any, ...], tuple[NodeProto, Any, Any, Any]]):
    """Nodes to fill in and copy, with their lists at hand: protobuf is slow to give new ones."""

    def __missing__(self, kind: tuple[Any, ...]) -> tuple[NodeProto, Any, Any, Any]:
        op_type, inputs, outputs, *keys = kind
        blank = NodeProto(op_type=op_type, input=[""] * inputs, output=[""] * outputs)
        entries = [(key, blank.metadata_props.add(key=key)) for key in keys]
        return self.setdefault(kind, (blank, blank.input, blank.output, entries))


class Writer:
    def __init__(
        self, model: Model, annotations: Annotations | None = None, all_types: bool = True
    ) -> None:
        self._unsized = upset_by_shapes(model)
        # A runtime may run a faulty node, but does not load it once it sees the conflict.
        is_faulty = any(isinstance(fault, ShapeError) for fault in model.graph.faults.values())
        is_faulty |= any(graph.is_doomed for graph in model.graphs())
        self._hides_shapes = model.hides_shapes or is_faulty or bool(self._unsized)
        # Otherwise only those of values that have notes or annotations.
        self._all_types = all_types and not self._hides_shapes
        self._model = model
        self._annotations = annotations or {}
        self._blanks = _Blanks()
        self._with_constants: list[tuple[Graph, GraphProto]] = []
        self._sharded: list[tuple[Sharding, NodeProto]] = []
        self.needed_ir_version = OLDEST_IR  # rises with what is written
        # By kind of content: the IR version that it needs, and its first instance.
        self.content: dict[str, tuple[int, str]] = {}

    def model(self, ir_version: int | None = None) -> ModelProto:
        if ir_version is not None:
            require_ir_version(ir_version)
        model, proto = self._model, ModelProto()
        write_notes(proto, model.notes, self._annotations.get(model))
        write_bounds(model, proto)
        if not model.ir_version and not proto.producer_name:
            proto.producer_name, proto.producer_version = "graphwright", __version__
        self._write_graph(model.graph, proto.graph)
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

    def _write_dense(self, tensor: Tensor, proto: TensorProto, name: str = "") -> None:
        self.write_tensor(tensor, proto)
        self._needs_dtype_of(tensor, name)

    def _needs_dtype_of(self, tensor: Tensor, name: str) -> None:
        if needed := ir_version_of_dtype(tensor.dtype):
            self._needs(needed, f"the {tensor.dtype.label} tensor", name)

    def _write_graph(self, graph: Graph, proto: GraphProto) -> None:
        if graph.parent is not None:
            rename_clashes(graph)
        write_notes(proto, graph.notes, self._annotations.get(graph))
        proto.SetInParent()
        if graph.name:
            proto.name = graph.name
        for value in graph.inputs:
            info = self._write_info(value, proto.input.add())
            is_declared = graph.parent is None and value.notes is not None
            if is_declared and (declared := declared_proto(value)).ByteSize():
                info.type.CopyFrom(declared)
        repeats = graph.layout.repeated_outputs if graph.layout else {}
        for slot, value in enumerate(graph.outputs):
            repeat = repeats.get(slot)
            if repeat is not None and repeat.value is value and _still_holds(repeat, graph):
                self._write_repeat(repeat, proto.output.add())
            else:
                self._write_info(value, proto.output.add(), keep_names=graph.parent is None)
        self._write_initializers(graph, proto)
        described = [v for v in graph.initializers if v.notes or v in self._annotations]
        self._write_nodes(graph, proto, {*graph.inputs, *graph.outputs}, described)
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
        write_notes(proto, body.notes, self._annotations.get(body))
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
                self._write_attribute(body, name, default, proto.attribute_proto.add())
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
        if graph.layout is not None:
            skipped = skipped | self._write_value_info(graph, graph.layout, proto, skipped)
        values: list[Value | None] = list(described)
        add = proto.node.add
        for node in sorted_nodes(graph):
            self._write_node(node, add())
            values += node.outputs
        self._write_infos(values, skipped, proto)

    def _write_infos(self, values: list[Value | None], skipped: set[Value], proto: Any) -> None:
        """Most differ from another in name alone, and are parsed from its field all at once."""
        by_kind: dict[tuple[Type, int], bytes] = {}  # with the identity of the annotations
        names, fields, annotations = [], [], self._annotations
        sample = (alone := type(proto)()).value_info.add()
        for value in values:
            if value is None or value in skipped:
                continue
            added = annotations.get(value)
            if value.notes:
                self._write_info(value, proto.value_info.add())
            elif added or self._all_types:
                if (field := by_kind.get(kind := (value.type, id(added)))) is None:
                    sample.Clear()
                    self._write_info(value, sample)
                    says_more = added or sample.HasField("type")
                    field = by_kind[kind] = alone.SerializeToString() if says_more else b""
                if field:
                    names.append(value.name)
                    fields.append(field)
        proto.MergeFromString(b"".join(fields))
        for name, info in zip(reversed(names), reversed(proto.value_info), strict=False):
            info.name = name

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
        added = self._annotations.get(node, _NO_ENTRIES)
        blank, inputs, outputs, entries = self._blanks[
            node.op_type, len(node.inputs), len(node.outputs), *added
        ]
        read = made = -1  # `enumerate` would add a tenth to the time of writing
        for value in node.inputs:
            inputs[read := read + 1] = "" if value is None else value.name
        for value in node.outputs:
            outputs[made := made + 1] = "" if value is None else value.name
        for key, entry in entries:
            entry.value = added[key]
        if node.notes is None:
            proto.CopyFrom(blank)
        else:
            write_notes(proto, node.notes)
            proto.MergeFrom(blank)
            if sharding := node.notes.sharding:
                write_sharding(node, sharding, proto)
                self._sharded.append((sharding, proto))
        if node.name:  # after the notes, which may hold the empty name that it came with
            proto.name = node.name
        if node.domain:
            proto.domain = node.domain
        if node.overload:
            self._needs(10, "the overload of", node.op_type)
            proto.overload = node.overload
        if node.attributes:
            for name, setting in node.attributes.items():
                self._write_attribute(node, name, setting, proto.attribute.add())
        if node.after:
            write_control_edges(node, proto)

    def _write_attribute(
        self, owner: Node | Graph, name: str, value: Any, proto: AttributeProto
    ) -> None:
        proto.name = name
        if owner.notes and name in owner.notes.attribute_extras:
            proto.MergeFromString(owner.notes.attribute_extras[name])
        write_attribute(proto, value, self._write_dense, self._write_graph)

    def _write_info(
        self, value: Value, proto: ValueInfoProto, keep_names: bool = False
    ) -> ValueInfoProto:
        if (added := self._annotations.get(value)) or value.notes:
            write_notes(proto, value.notes, added)
        proto.name, written = value.name, proto.type
        is_unsized = self._unsized.get(value) and not value.is_output
        if value.notes is None or value.notes.declared is None or is_unsized:
            is_hidden = self._hides_shapes and value.producer is not None and not value.is_output
            write_type(written, shapeless(value.type) if is_hidden else value.type)
        elif (
            merged := merged_proto(value, keep_names, self._all_types or value.is_output)
        ).ByteSize():
            written.CopyFrom(merged)
        if needed := ir_version_of_type(value.type):
            self._needs(needed, f"the {_kind_of(value.type)} value", value.name)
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
