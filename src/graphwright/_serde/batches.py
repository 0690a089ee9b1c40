"""Ordinary nodes and value infos as serialised fields, parsed into their graph many at a time.

This takes half the time of making a message for each through protobuf's Python interface.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from onnx import FunctionProto, GraphProto, NodeProto, StringStringEntryProto, ValueInfoProto

from graphwright._ir import Node
from graphwright._ir.attributes import write_attribute
from graphwright._serde.wire import varint

_BATCH = 4096  # fields; it bounds the memory that waits here
_MOST_NAMES = 64  # of one node, whose bytes are copied for each


class _Lengths(dict[int, bytes]):
    """What comes before a field's content, by the content's length."""

    def __init__(self, message: Any, field: str) -> None:
        self._tag = varint(message.DESCRIPTOR.fields_by_name[field].number << 3 | 2)

    def __missing__(self, length: int) -> bytes:
        head = self[length] = self._tag + varint(length)
        return head


_INPUT, _OUTPUT = _Lengths(NodeProto, "input"), _Lengths(NodeProto, "output")
_NAME, _ENTRY = _Lengths(NodeProto, "name"), _Lengths(NodeProto, "metadata_props")
_KEY, _TEXT = _Lengths(StringStringEntryProto, "key"), _Lengths(StringStringEntryProto, "value")
_INFO_NAME = _Lengths(ValueInfoProto, "name")
_NODES_AND_INFOS = {
    owner: (_Lengths(owner, "node"), _Lengths(owner, "value_info"))
    for owner in (GraphProto, FunctionProto)
}


@lru_cache(maxsize=1024)
def _operator_field(op_type: str) -> bytes:
    return NodeProto(op_type=op_type).SerializeToString()


@lru_cache(maxsize=64)
def _key_field(key: str) -> bytes:
    encoded = key.encode()
    return _KEY[len(encoded)] + encoded


class Batch:
    """Call `flush` before adding a node or a value info to the proto in another way, and last."""

    def __init__(self, proto: GraphProto | FunctionProto) -> None:
        self._proto = proto
        self._node, self._info = _NODES_AND_INFOS[type(proto)]
        self._fields: list[bytes] = []
        self._attributes: dict[tuple[str, object], bytes] = {}

    def add_node(self, node: Node, metadata: Mapping[str, str] | None) -> bool:
        """Returns False, and adds nothing, for a node that has more than the usual fields."""
        if node.domain or node.overload or node.notes or node.after:
            return False
        data = _operator_field(node.op_type)
        if node.attributes:
            for key, setting in node.attributes.items():
                if (attribute := self._attribute(key, setting)) is None:
                    return False
                data += attribute
        if len(node.inputs) + len(node.outputs) > _MOST_NAMES:
            return False
        for value in node.inputs:
            name = b"" if value is None else value.name.encode()
            data += _INPUT[len(name)] + name
        for value in node.outputs:
            name = b"" if value is None else value.name.encode()
            data += _OUTPUT[len(name)] + name
        if name := node.name.encode():
            data += _NAME[len(name)] + name
        if metadata:
            for key in metadata:
                text = metadata[key].encode()
                entry = _key_field(key) + _TEXT[len(text)] + text
                data += _ENTRY[len(entry)] + entry
        self._fields.append(self._node[len(data)] + data)
        if len(self._fields) > _BATCH:
            self.flush()
        return True

    def add_info(self, name: str, rest: bytes) -> None:
        """`rest` is a serialised `ValueInfoProto` without a name."""
        encoded = name.encode()
        data = _INFO_NAME[len(encoded)] + encoded + rest
        self._fields.append(self._info[len(data)] + data)

    def flush(self) -> None:
        if self._fields:
            self._proto.MergeFromString(b"".join(self._fields))
            self._fields.clear()

    def _attribute(self, name: str, setting: Any) -> bytes | None:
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
            data = self._attributes[key] = proto.SerializeToString()
        return data
