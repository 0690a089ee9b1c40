"""What `check` reports besides faulty nodes: it does not hinder opening, but runtimes refuse it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import onnx
from onnx import AttributeProto, TypeProto, defs

from graphwright._errors import GraphError, ShapeError
from graphwright._inference.declared import disproves
from graphwright._inference.inputs import require_default_fits
from graphwright._ir import (
    DataType,
    FileTensor,
    Function,
    Graph,
    Model,
    Node,
    ProtoTensor,
    SparseTensor,
    Tensor,
    Value,
)
from graphwright._ir.attributes import FIELDS, AttributeRef
from graphwright._schemas.onnxruntime import MICROSOFT
from graphwright._serde.shape_operands import shape_operands

_ELEMENT_TYPES = frozenset(DataType) - {0}


def breaches(model: Model) -> Iterator[str]:
    """The model must have been inferred."""
    if not 1 <= model.ir_version <= onnx.IR_VERSION:
        yield f"The IR version is {model.ir_version}, but there are 1 to {onnx.IR_VERSION}."
    yield from _of_opsets(model.opsets, "The model")
    yield from _of_main_graph(model.graph)
    for function in model.functions.values():
        yield from _of_function(function)
    for graph in model.graphs():
        yield from _of_graph(graph)


def _of_opsets(opsets: dict[str, int], importer: str) -> Iterator[str]:
    known = defs.C.schema_version_map() | {MICROSOFT: (1, 1)}
    for domain, version in opsets.items():
        if domain in known and not 1 <= version <= known[domain][1]:
            yield (
                f"{importer} imports opset {version} of {domain or 'ai.onnx'}, "
                f"which has opsets 1 to {known[domain][1]}."
            )


def _of_main_graph(graph: Graph) -> Iterator[str]:
    for value in graph.inputs:
        if (default := graph.initializers.get(value)) is not None:
            try:
                require_default_fits(value.name, value.type, default)
            except GraphError as error:
                yield error.message
        elif not (value.notes and value.notes.declared_proto):
            yield f"The input {value.name!r} has no type."


def _of_function(function: Function) -> Iterator[str]:
    body, subject = function.body, f"The function {function.name!r}"
    yield from _of_opsets(body.opsets, subject)
    for value, count in Counter([*body.inputs, *body.outputs]).items():
        if count > 1:
            yield f"{subject} lists {value.name!r} {count} times among its inputs and outputs."


def _of_graph(graph: Graph) -> Iterator[str]:
    for name, count in Counter(node.name for node in graph.nodes).items():
        if name and count > 1:
            yield f"{count} nodes of the graph {graph.name!r} have the name {name!r}."
    for value in graph.values.values():
        yield from _of_value(value, graph)
    for node in graph.nodes:
        yield from _of_attributes(node, graph)
        for value in shape_operands(node):
            if isinstance(stored := value.tensor, FileTensor) and stored.is_external:
                yield (
                    f"The {node.label} needs {value.name!r} for its shape, but that is external "
                    "data: `graphwright infer` writes it inline."
                )
    if not graph.may_run:  # its sizes are never used, but it is loaded all the same
        for node, error in graph.faults.items():
            if not isinstance(error, ShapeError):
                yield f"At the {node.label} in {graph.name!r}: {error.message}"
    elif graph.parent is not None:
        for value in graph.inputs:
            declared = value.notes and value.notes.declared
            if declared and value not in graph.corrections and disproves(value.type, declared):
                yield f"{value.name!r} is declared {declared} but is {value.type}"


def _of_value(value: Value, graph: Graph) -> Iterator[str]:
    tensor = graph.initializers.get(value)
    if tensor is not None and (flaw := _flaw_of(tensor)):
        yield f"The tensor {value.name!r} {flaw}."
    elif value.notes and value.notes.declared_proto:
        for number in _element_types(TypeProto.FromString(value.notes.declared_proto)):
            if number not in _ELEMENT_TYPES:
                what = f"the unknown element type {number}" if number else "no element type"
                yield f"{value.name!r} is declared with {what}."


def _element_types(proto: TypeProto, is_inner: bool = False) -> Iterator[int]:
    match proto.WhichOneof("value"):
        case "tensor_type" | "sparse_tensor_type" as kind:
            yield getattr(proto, kind).elem_type
        case "sequence_type" | "optional_type" as kind:
            yield from _element_types(getattr(proto, kind).elem_type, is_inner=True)
        case "map_type":
            yield proto.map_type.key_type
            yield from _element_types(proto.map_type.value_type, is_inner=True)
        case None if is_inner:
            yield 0


def _flaw_of(tensor: Tensor) -> str:
    if not tensor.dtype:
        return "has an unknown element type"
    if isinstance(tensor, ProtoTensor) and not tensor.is_readable:
        return "is stored in segments, which no runtime reads"
    if isinstance(tensor, SparseTensor) and len(tensor.proto.values.dims) != 1:
        return "is sparse, but its values are no vector"
    return ""


def _of_attributes(node: Node, graph: Graph) -> Iterator[str]:
    extras = node.notes.attribute_extras if node.notes else {}
    for name, setting in node.attributes.items():
        items = setting if isinstance(setting, tuple) else (setting,)
        flaws = [_flaw_of(item) for item in items] if items and isinstance(items[0], Tensor) else []
        if isinstance(setting, AttributeRef) and graph.root is graph.model.graph:
            flaws.append("is a reference, but in no function")
        if name in extras:
            others = AttributeProto.FromString(extras[name]).ListFields()
            if any(field.name in FIELDS.values() for field, _ in others):
                flaws.append("holds a value of another kind than it says")
        for flaw in filter(None, flaws):
            yield f"The attribute {name!r} of the {node.label} {flaw}."
