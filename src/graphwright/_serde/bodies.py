"""A `GraphProto` that is given by itself, as the body of a new node."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from onnx import GraphProto, ModelProto

from graphwright._ir import Graph, Value
from graphwright._ir.rewiring import Rewirer
from graphwright._serde.reader import Reader
from graphwright._serde.walks import nested_graphs


@contextmanager
def read_body(proto: GraphProto, parent: Graph) -> Iterator[Graph]:
    """The graph in a model of its own, reading the parent's values by name while the block runs."""
    reader = Reader(ModelProto())
    outer = reader.model.graph
    outer.opsets.update(parent.opsets)
    # Stand-ins at first, so that a proto which cannot be read leaves no use on a real value.
    graphs = list(nested_graphs(proto))
    names = [name for graph in graphs for node in graph.node for name in node.input]
    names += [info.name for graph in graphs for info in graph.output]
    found = {name: value for name in names if (value := parent.find(name))}
    stand_ins = {outer.define(Value(name)): value for name, value in found.items()}
    body = reader.fill(Graph(reader.model, proto.name or "body", outer), proto)
    reader.require_sound()
    try:
        for stand_in, value in stand_ins.items():
            Rewirer(()).redirect(stand_in, value)
        yield body
    finally:
        body.clear()
