"""Ordinary nodes and value infos as serialised fields, parsed into their graph many at a time.

This takes a third of the time of making a message for each through protobuf's Python interface.
Fields are kept as Latin-1 text, a character for each byte, so an ASCII name needs no encoding.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from onnx import (
    FunctionProto,
    GraphProto,
    NodeProto,
    StringStringEntryProto,
    TensorShapeProto,
    TypeProto,
    ValueInfoProto,
)

from graphwright._dims import VARIES, Size
from graphwright._ir import Node, TensorType
from graphwright._ir.attributes import write_attribute
from graphwright._serde.wire import varint

_BATCH = 4096  # fields; it bounds the memory that waits here
_MOST_NAMES = 64  # of one node, whose characters are copied for each
_SHORT = 128  # lengths below it take one byte, which is ASCII too


def as_field(message: Any) -> str:
    return str(message.SerializeToString(), "latin-1")


def _number(number: int) -> str:
    return chr(number) if number < _SHORT else varint(number).decode("latin-1")


def _utf8(text: str) -> str:
    return text if text.isascii() else text.encode().decode("latin-1")


def _tag(message: Any, field: str, is_sized: bool = True) -> str:
    return _number(message.DESCRIPTOR.fields_by_name[field].number << 3 | 2 * is_sized)


class _Heads(dict[int, str]):
    """What comes before a field's content, by the content's length."""

    def __init__(self, message: Any, field: str) -> None:
        self._tag = _tag(message, field)

    def __missing__(self, length: int) -> str:
        head = self[length] = self._tag + _number(length)
        return head


class _EntryHeads(dict[int, str]):
    """The same for the text of a node's metadata entry with this key."""

    def __init__(self, key: str) -> None:
        self._key = as_field(StringStringEntryProto(key=key))

    def __missing__(self, length: int) -> str:
        inner = self._key + _TEXT[length]
        head = self[length] = _ENTRY[len(inner) + length] + inner
        return head


def _short_heads(field: str) -> tuple[str, ...]:
    tag = _tag(NodeProto, field)
    return tuple([tag + chr(length) for length in range(_SHORT)])


_INPUT, _OUTPUT, _NAME = map(_short_heads, ["input", "output", "name"])
_ENTRY, _TEXT = _Heads(NodeProto, "metadata_props"), _Heads(StringStringEntryProto, "value")
_INFO_NAME, _TYPE = _Heads(ValueInfoProto, "name"), _Heads(ValueInfoProto, "type")
_TENSOR, _SHAPE = _Heads(TypeProto, "tensor_type"), _Heads(TypeProto.Tensor, "shape")
_DIM, _DIM_PARAM = _Heads(TensorShapeProto, "dim"), _Heads(TensorShapeProto.Dimension, "dim_param")
_DIM_VALUE = _tag(TensorShapeProto.Dimension, "dim_value", is_sized=False)
_ELEMENT_TYPE = _tag(TypeProto.Tensor, "elem_type", is_sized=False)
_NODES_AND_INFOS = {
    owner: (_Heads(owner, "node"), _Heads(owner, "value_info"))
    for owner in (GraphProto, FunctionProto)
}
_entry_heads = lru_cache(maxsize=64)(_EntryHeads)


@lru_cache(maxsize=1024)
def _operator_field(op_type: str) -> str:
    return as_field(NodeProto(op_type=op_type))


class _DimFields(dict[Size, str]):
    def __missing__(self, size: Size) -> str:
        if isinstance(size, int):
            content = _DIM_VALUE + _number(size % 2**64)
        else:
            content = "" if size is VARIES else _DIM_PARAM[len(text := _utf8(str(size)))] + text
        field = self[size] = _DIM[len(content)] + content
        return field


class Batch:
    """Call `flush` before adding a node or a value info to the proto in another way, and last."""

    def __init__(self, proto: GraphProto | FunctionProto) -> None:
        self._proto = proto
        self._node, self._info = _NODES_AND_INFOS[type(proto)]
        self._fields: list[str] = []
        self._attributes: dict[tuple[str, object], str] = {}
        self._dims = _DimFields()

    def add_node(self, node: Node, metadata: Mapping[str, str] | None) -> bool:
        """Returns False, and adds nothing, for a node that has more than the usual fields."""
        if node.domain or node.overload or node.notes or node.after:
            return False
        if len(node.inputs) + len(node.outputs) > _MOST_NAMES:
            return False
        try:
            data = (name := node.name) and _NAME[len(name)] + name
            for value in node.inputs:
                name = "" if value is None else value.name
                data = f"{data}{_INPUT[len(name)]}{name}"
            for value in node.outputs:
                name = "" if value is None else value.name
                data = f"{data}{_OUTPUT[len(name)]}{name}"
        except IndexError:  # a long name
            return False
        if not data.isascii():
            return False
        data += _operator_field(node.op_type)
        if node.attributes:
            for key, setting in node.attributes.items():
                if (attribute := self._attribute(key, setting)) is None:
                    return False
                data += attribute
        if metadata:
            for key in metadata:
                if not (text := metadata[key]).isascii():
                    return False
                data = f"{data}{_entry_heads(key)[len(text)]}{text}"
        self._fields.append(self._node[len(data)] + data)
        if len(self._fields) > _BATCH:
            self.flush()
        return True

    def add_info(self, name: str, rest: str) -> None:
        """`rest` is a serialised `ValueInfoProto` without a name."""
        if not name.isascii():
            name = _utf8(name)
        head = _INFO_NAME[len(name)]
        self._fields.append(f"{self._info[len(head) + len(name) + len(rest)]}{head}{name}{rest}")

    def type_field(self, type_: TensorType) -> str | None:
        """A value info's field for the type; None unless the element type and rank are known."""
        if not type_.dtype or type_.shape is None:
            return None
        dims = "".join(map(self._dims.__getitem__, type_.shape))
        tensor = f"{_ELEMENT_TYPE}{_number(type_.dtype)}{_SHAPE[len(dims)]}{dims}"
        content = _TENSOR[len(tensor)] + tensor
        return _TYPE[len(content)] + content

    def flush(self) -> None:
        if self._fields:
            self._proto.MergeFromString("".join(self._fields).encode("latin-1"))
            self._fields.clear()

    def _attribute(self, name: str, setting: Any) -> str | None:
        """A node that has this attribute alone; None unless it is a number, a string or ints."""
        kind = type(setting)
        if kind is float:
            key = name, struct.pack("d", setting)  # tells -0.0 from 0.0
        elif kind is int or kind is str or (kind is tuple and setting and type(setting[0]) is int):
            key = name, setting
        else:
            return None
        if (data := self._attributes.get(key)) is None:
            proto = NodeProto()
            write_attribute(proto.attribute.add(name=name), setting)
            data = self._attributes[key] = as_field(proto)
        return data
