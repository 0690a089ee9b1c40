"""Nodes that are added to a scratch copy of a model, to look into a run or to disturb it."""

from __future__ import annotations

from typing import Any

from graphwright._ir import UNKNOWN, Array, ArrayTensor, Graph, Node, Type, Value


def emit(
    graph: Graph, op_type: str, *inputs: Value, type_: Type = UNKNOWN, **attributes: Any
) -> Value:
    """It is neither checked nor inferred: the runtime does both."""
    model = graph.model
    model.import_domain(graph.opsets, "", graph.opsets.get("") or model.opsets.get("", 13))
    graph.link(node := Node(op_type, [*inputs], attributes), [new_value(graph, type_)])
    return node.output


def emit_constant(graph: Graph, array: Array) -> Value:
    tensor = ArrayTensor(array)
    return emit(graph, "Constant", type_=tensor.type, value=tensor)


def new_value(graph: Graph, type_: Type) -> Value:
    return Value(graph.model.unique_name("probe"), type_)
