"""Ordinary nodes and value infos as serialised fields, parsed into their graph many at a time.

This takes half the time of making a message for each through protobuf's Python interface.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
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


class Batch:
    """Call `flush` before adding a node or a value info to the proto in another way, and last."""

    def __init__(self, proto: GraphProto | FunctionProto) -> None:
        self._proto = proto
        self._fields: list[bytes] = []
        self._node, self._info = _Lengths(proto, "node"), _Lengths(proto, "value_info")
        self._input, self._output = _Lengths(NodeProto, "input"), _Lengths(NodeProto, "output")
        self._name, self._entry = _Lengths(NodeProto, "name"), _Lengths(NodeProto, "metadata_props")
        self._info_name = _Lengths(ValueInfoProto, "name")
        self._key = _Lengths(StringStringEntryProto, "key")
        self._text = _Lengths(StringStringEntryProto, "value")
        # Serialised pieces that repeat.
        self._operators: dict[str, bytes] = {}
        self._attributes: dict[tuple[str, object], bytes] = {}

    def add_node(self, node: Node, metadata: Mapping[str, str] | None) -> bool:
        """Returns False, and adds nothing, for a node that has more than the usual fields."""
        if node.domain or node.overload or node.notes or node.after:
            return False
        if (data := self._operators.get(node.op_type)) is None:
            data = NodeProto(op_type=node.op_type).SerializeToString()
            self._operators[node.op_type] = data
        if node.attributes:
            for key, setting in node.attributes.items():
                if (attribute := self._attribute(key, setting)) is None:
                    return False
                data += attribute
        if len(node.inputs) + len(node.outputs) > _MOST_NAMES:
            return False
        for value in node.inputs:
            name = b"" if value is None else value.name.encode()
            data += self._input[len(name)] + name
        for value in node.outputs:
            name = b"" if value is None else value.name.encode()
            data += self._output[len(name)] + name
        if name := node.name.encode():
            data += self._name[len(name)] + name
        if metadata:
            for key in metadata:
                name, text = key.encode(), metadata[key].encode()
                entry = self._key[len(name)] + name + self._text[len(text)] + text
                data += self._entry[len(entry)] + entry
        self._fields.append(self._node[len(data)] + data)
        if len(self._fields) > _BATCH:
            self.flush()
        return True

    def add_info(self, name: str, rest: bytes) -> None:
        """`rest` is a serialised `ValueInfoProto` without a name."""
        encoded = name.encode()
        data = self._info_name[len(encoded)] + encoded + rest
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
