"""The type written for a value: the inferred one, in the model's own words where it had any."""

from __future__ import annotations

from onnx import TypeProto

from graphwright._dims import VARIES, Kind, symbols_of
from graphwright._inference.declared import disproves
from graphwright._ir import TensorType, Value
from graphwright._ir.type_protos import type_to_proto, write_size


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
            if isinstance(theirs, int) and is_invented and _is_of_a_bodys_interface(value):
                continue  # the operator's caller relies on it, and nothing speaks against it
            if isinstance(theirs, int) and not is_invented:
                is_stated = False  # the exporter assumed that no size is 0 or 1
            if resolve(theirs) == resolve(ours) or (keep_names and is_stated):
                continue
            if not (keep_names and is_invented):
                write_size(dim, ours)
    return proto


def _is_of_a_bodys_interface(value: Value) -> bool:
    assert value.graph is not None
    return value.graph.parent is not None and (value.is_output or value.producer is None)
