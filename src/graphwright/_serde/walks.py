"""Walks over protos that have not been read into the IR."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from onnx import GraphProto, TensorProto


def fields_within(proto: Message) -> Iterator[tuple[FieldDescriptor, Any]]:
    """Each string and message that it holds, at any depth."""
    for field, value in proto.ListFields():
        if field.type in (field.TYPE_STRING, field.TYPE_MESSAGE):
            for item in [value] if isinstance(value, str | bytes | Message) else value:
                yield field, item
                if isinstance(item, Message):
                    yield from fields_within(item)


def external_tensors(proto: Message) -> list[TensorProto]:
    held = [proto, *(item for _, item in fields_within(proto))]
    return [item for item in held if isinstance(item, TensorProto) and item.data_location]


def nested_graphs(graph: GraphProto) -> Iterator[GraphProto]:
    """The graph and its bodies, at any depth."""
    for each in (graphs := [graph]):
        yield each
        for attribute in (attribute for node in each.node for attribute in node.attribute):
            graphs += [attribute.g] if attribute.HasField("g") else attribute.graphs
