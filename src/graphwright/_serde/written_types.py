"""The type written for a value: the inferred one, in the model's own words where it had any."""

from __future__ import annotations

from collections.abc import Callable

from onnx import TypeProto

from graphwright._dims import VARIES, Kind, symbols_of
from graphwright._inference.declared import disproves
from graphwright._ir import DataType, Model, Node, TensorType, Value
from graphwright._ir.type_protos import type_to_proto, write_size

_UPSET: dict[str, Callable[[Node], bool]] = {
    # It runs in place, and loses every minus sign.
    "Normalizer": lambda node: node.attributes.get("norm") == "L2",
    # Its inference reads constant axes as int64, and the model does not load.
    "Pad": lambda node: (axes := node.input(3)) is not None and axes.dtype is DataType.DT_INT32,
}


def declared_proto(value: Value) -> TypeProto:
    """An input of the main graph is written as it was given."""
    notes = value.notes
    if notes is not None and notes.declared_proto is not None:
        return TypeProto.FromString(notes.declared_proto)
    return type_to_proto((notes and notes.declared) or value.type)


def merged_proto(value: Value, keep_names: bool, sharpen: bool) -> TypeProto:
    """For a value with a declared type. `keep_names` is for outputs, whose dims callers know.

    Without `sharpen`, the declared type is only corrected.
    """
    assert value.notes is not None and value.notes.declared is not None and value.graph is not None
    declared, inferred = value.notes.declared, value.type
    if isinstance(declared, TensorType) and not declared.dtype and inferred.constraint:
        return type_to_proto(inferred)
    resolve = value.graph.facts.resolve
    if disproves(inferred.map_sizes(resolve), declared.map_sizes(resolve)):
        if not isinstance(inferred, TensorType) or not isinstance(declared, TensorType):
            return type_to_proto(inferred)
        if len(inferred.shape or ()) != len(declared.shape or ()) or inferred.shape is None:
            return type_to_proto(inferred)
        keep_names, sharpen = False, True
    proto = declared_proto(value)
    if not sharpen:
        return proto
    if not isinstance(declared, TensorType) or not isinstance(inferred, TensorType):
        return proto if declared.constraint or not inferred.constraint else type_to_proto(inferred)
    if declared.shape is None and inferred.dtype:
        proto.MergeFrom(type_to_proto(inferred))
    elif inferred.dtype:
        proto.tensor_type.elem_type = inferred.dtype
    if declared.dtype and declared.shape is not None and inferred.shape is not None:
        dims = proto.tensor_type.shape.dim
        for dim, theirs, ours in zip(dims, declared.shape, inferred.shape, strict=True):
            is_stated = theirs is not VARIES or dim.WhichOneof("value") is not None
            is_invented = any(symbol.kind is Kind.INVENTED for symbol in symbols_of(ours))
            is_relied_on = _is_of_a_bodys_interface(value) if is_invented else _is_stacked(value)
            if isinstance(theirs, int) and not isinstance(ours, int) and is_relied_on:
                continue  # the operator's caller relies on it, and nothing speaks against it
            if isinstance(theirs, int) and not is_invented:
                is_stated = False  # the exporter assumed that no size is 0 or 1
            if resolve(theirs) == resolve(ours) or (keep_names and is_stated):
                continue
            if not (keep_names and is_invented):
                write_size(dim, ours)
    return proto


def upset_by_shapes(model: Model) -> dict[Value, bool]:
    """The results of nodes that onnxruntime gets wrong where it knows the shapes around them.

    Each comes with whether a shape that is declared for it would be new to the file.
    """
    return {
        value: not (graph.layout and value in graph.layout.value_info)
        for graph in model.graphs()
        for node in graph.nodes
        if node.op_type in _UPSET and _UPSET[node.op_type](node)
        for value in filter(None, node.outputs)
    }


def _is_stacked(value: Value) -> bool:
    """After no trips, a Loop's stacked result has the sizes that its body declares."""
    assert value.graph is not None
    owner = value.graph.owner
    is_loop = owner is not None and owner.op_type == "Loop"
    return is_loop and value in value.graph.outputs[len(value.graph.inputs) - 1 :]


def _is_of_a_bodys_interface(value: Value) -> bool:
    assert value.graph is not None
    return value.graph.parent is not None and (value.is_output or value.producer is None)
