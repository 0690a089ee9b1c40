"""Types to and from `TypeProto`."""

from __future__ import annotations

from collections.abc import Callable

from onnx import TensorShapeProto, TypeProto

from graphwright._dims import VARIES, Size
from graphwright._ir.dtypes import DataType
from graphwright._ir.types import (
    UNKNOWN,
    ForeignType,
    MapType,
    OptionalType,
    SequenceType,
    TensorType,
    Type,
)

_KNOWN_DTYPES = frozenset(DataType)


def type_from_proto(proto: TypeProto, read: Callable[[str], Size] = lambda _: VARIES) -> Type:
    """`read` turns a dim's name into a size. Unnamed and negative dims become `VARIES`."""
    match proto.WhichOneof("value"):
        case "tensor_type" if proto.tensor_type.elem_type in _KNOWN_DTYPES:
            tensor = proto.tensor_type
            shape = tuple(_size(dim, read) for dim in tensor.shape.dim)
            return TensorType(
                DataType(tensor.elem_type), shape if tensor.HasField("shape") else None
            )
        case "sequence_type":
            return SequenceType(type_from_proto(proto.sequence_type.elem_type, read))
        case "optional_type":
            return OptionalType(type_from_proto(proto.optional_type.elem_type, read))
        case "map_type" if proto.map_type.key_type in _KNOWN_DTYPES:
            element = type_from_proto(proto.map_type.value_type, read)
            return MapType(DataType(proto.map_type.key_type), element)
    return ForeignType(proto.SerializeToString()) if proto.ByteSize() else UNKNOWN


def _size(dim: TensorShapeProto.Dimension, read: Callable[[str], Size]) -> Size:
    if dim.HasField("dim_value"):
        return dim.dim_value if dim.dim_value >= 0 else VARIES
    # A number written as a name, as in `dynamic_axes={"x": {1: "1"}}`, fixes nothing for a runtime.
    return read(dim.dim_param) if dim.dim_param and not dim.dim_param.isdigit() else VARIES


def type_to_proto(type_: Type) -> TypeProto:
    write_type(proto := TypeProto(), type_)
    return proto


def write_type(proto: TypeProto, type_: Type) -> None:
    """Leaves the proto untouched if too little is known."""
    if isinstance(type_, TensorType):
        if type_.dtype:
            tensor = proto.tensor_type
            tensor.elem_type = type_.dtype
            if type_.shape is not None:
                add = tensor.shape.dim.add
                for size in type_.shape:
                    write_size(add(), size)
                if not type_.shape:
                    tensor.shape.SetInParent()
    elif isinstance(type_, ForeignType):
        proto.MergeFromString(type_.proto)
    # Runtimes refuse a container of no type, but do without any type at all.
    elif isinstance(type_, SequenceType):
        write_type(proto.sequence_type.elem_type, type_.element)
    elif isinstance(type_, OptionalType):
        write_type(proto.optional_type.elem_type, type_.element)
    elif isinstance(type_, MapType):
        write_type(proto.map_type.value_type, type_.element)
        if proto.HasField("map_type"):
            proto.map_type.key_type = type_.key


def write_size(dim: TensorShapeProto.Dimension, size: Size) -> None:
    if isinstance(size, int):
        dim.dim_value = size
    elif size is not VARIES:
        dim.dim_param = str(size)
