"""Attribute values: int, float, str, `Tensor`, `Graph`, `Type`, or a tuple of one of those."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from onnx import AttributeProto, GraphProto, SparseTensorProto, TensorProto

from graphwright._errors import SchemaError
from graphwright._ir.graph import Graph
from graphwright._ir.tensors import ProtoTensor, SparseTensor, Tensor, decode
from graphwright._ir.type_protos import type_from_proto, write_type
from graphwright._ir.types import Type

_A = AttributeProto
LIST_OF: dict[int, int] = {
    _A.INT: _A.INTS,
    _A.FLOAT: _A.FLOATS,
    _A.STRING: _A.STRINGS,
    _A.TENSOR: _A.TENSORS,
    _A.GRAPH: _A.GRAPHS,
    _A.SPARSE_TENSOR: _A.SPARSE_TENSORS,
    _A.TYPE_PROTO: _A.TYPE_PROTOS,
}
ITEM_OF = {many: one for one, many in LIST_OF.items()}
FIELDS: dict[int, str] = {
    _A.INT: "i",
    _A.FLOAT: "f",
    _A.STRING: "s",
    _A.TENSOR: "t",
    _A.GRAPH: "g",
    _A.SPARSE_TENSOR: "sparse_tensor",
    _A.TYPE_PROTO: "tp",
    _A.INTS: "ints",
    _A.FLOATS: "floats",
    _A.STRINGS: "strings",
    _A.TENSORS: "tensors",
    _A.GRAPHS: "graphs",
    _A.SPARSE_TENSORS: "sparse_tensors",
    _A.TYPE_PROTOS: "type_protos",
}
_KINDS: list[tuple[Any, int]] = [
    (int, _A.INT),
    (float, _A.FLOAT),
    (str | bytes, _A.STRING),
    (SparseTensor, _A.SPARSE_TENSOR),
    (Tensor, _A.TENSOR),
    (Graph, _A.GRAPH),
    (Type, _A.TYPE_PROTO),
]


@dataclass(frozen=True, slots=True)
class AttributeRef:
    """In a function's body: the value that the caller gave under `name`."""

    name: str
    kind: int


class EmptyList(tuple[()]):
    """An empty tuple that remembers what kind of list it is."""

    kind: int

    @classmethod
    def of(cls, kind: int) -> EmptyList:
        made = cls()
        made.kind = kind
        return made


def kind_of(value: object) -> int:
    if type(value) is int:
        return _A.INT
    if isinstance(value, AttributeRef | EmptyList):
        return value.kind
    if isinstance(value, tuple):
        return LIST_OF[kind_of(value[0])] if value else _A.INTS
    return next(kind for python_type, kind in _KINDS if isinstance(value, python_type))


def kind_name(kind: int) -> str:
    return str(_A.AttributeType.Name(kind)).lower().replace("_proto", "").replace("_", " ")


def _no_graphs(*_: object) -> Any:
    raise SchemaError("A graph attribute is not possible here.")


def read_attribute(
    proto: AttributeProto,
    read_tensor: Callable[[TensorProto], Tensor] = ProtoTensor.of_caller,
    read_graph: Callable[[GraphProto], object] = _no_graphs,
    read_sparse: Callable[[SparseTensorProto], Tensor] = SparseTensor,
) -> Any:
    kind: int = proto.type
    if proto.ref_attr_name:
        return AttributeRef(proto.ref_attr_name, kind)
    if kind == _A.INT:
        return proto.i
    if kind not in FIELDS:
        raise SchemaError(f"The attribute {proto.name!r} does not say what kind it is.")
    readers: dict[int, Callable[[Any], Any]] = {
        _A.STRING: decode,
        _A.TENSOR: read_tensor,
        _A.GRAPH: read_graph,
        _A.SPARSE_TENSOR: read_sparse,
        _A.TYPE_PROTO: type_from_proto,
    }
    read = readers.get(ITEM_OF.get(kind, kind))
    stored = getattr(proto, FIELDS[kind])
    if kind in LIST_OF:
        return read(stored) if read else stored
    return tuple(map(read, stored) if read else stored) or EmptyList.of(kind)


def write_attribute(
    proto: AttributeProto,
    value: Any,
    write_tensor: Callable[[Tensor, TensorProto], None] = lambda tensor, to: tensor.write(to),
    write_graph: Callable[[Graph, GraphProto], None] = _no_graphs,
) -> None:
    kind = kind_of(value)
    proto.type = kind  # type: ignore[assignment]
    if type(value) is AttributeRef:
        proto.ref_attr_name = value.name
    elif kind in (_A.INT, _A.FLOAT):
        setattr(proto, FIELDS[kind], value)
    elif kind in (_A.INTS, _A.FLOATS):
        getattr(proto, FIELDS[kind]).extend(value)
    elif kind == _A.STRING:
        proto.s = value.encode() if isinstance(value, str) else value
    elif kind == _A.STRINGS:
        proto.strings.extend(s.encode() if isinstance(s, str) else s for s in value)
    else:
        field = getattr(proto, FIELDS[kind])
        for item in value if kind in ITEM_OF else [value]:
            target = field.add() if kind in ITEM_OF else field
            target.SetInParent()
            if isinstance(item, SparseTensor):
                target.CopyFrom(item.proto)
            elif isinstance(item, Tensor):
                write_tensor(item, target)
            elif isinstance(item, Graph):
                write_graph(item, target)
            else:
                write_type(target, item)
