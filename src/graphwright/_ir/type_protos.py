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
    proto = TypeProto()
    match type_:
        case TensorType(dtype=dtype, shape=shape) if dtype:
            tensor = proto.tensor_type
            tensor.elem_type = dtype
            if shape is not None:
                tensor.shape.SetInParent()
                add = tensor.shape.dim.add
                for size in shape:
                    write_size(add(), size)
        case (
            SequenceType(element=element) | OptionalType(element=element) | MapType(element=element)
        ) if not type_to_proto(element).ByteSize():
            pass  # runtimes refuse a container of no type, but do without any type at all
        case SequenceType(element=element):
            proto.sequence_type.elem_type.CopyFrom(type_to_proto(element))
        case OptionalType(element=element):
            proto.optional_type.elem_type.CopyFrom(type_to_proto(element))
        case MapType(key=key, element=element):
            proto.map_type.key_type = key
            proto.map_type.value_type.CopyFrom(type_to_proto(element))
        case ForeignType(proto=serialised):
            proto.ParseFromString(serialised)
    return proto


def write_size(dim: TensorShapeProto.Dimension, size: Size) -> None:
    if isinstance(size, int):
        dim.dim_value = size
    elif size is not VARIES:
        dim.dim_param = str(size)
