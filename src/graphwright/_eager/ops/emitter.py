"""Operator calls on bare values: for passes, and for the features that take several nodes."""

from __future__ import annotations

from typing import Any

from graphwright._dims import Dim, Size
from graphwright._eager.ops.operands import operand_values
from graphwright._eager.ops.versions import fit_call
from graphwright._eager.workspace import DEFAULT_OPSET, Workspace
from graphwright._inference.operators import Operator, operator_at
from graphwright._ir import DataType, Graph, Node, Value
from graphwright._ir.order import pull_producer


class _PassSpace(Workspace):
    """Adds to any graph of a model, and leaves the user's blocks, formats and warnings out."""

    __slots__ = ()

    is_for_rules = True

    def operator(self, domain: str, op_type: str, overload: str = "") -> Operator:
        if not domain and domain not in self.graph.opsets:  # a function's must be the model's
            return operator_at("", op_type, self.model.opsets.get("", DEFAULT_OPSET))
        return super().operator(domain, op_type, overload)

    def add_node(self, operator: Operator, *arguments: Any, **keywords: Any) -> Node:
        node = super().add_node(operator, *arguments, **keywords)
        for value in node.reads():
            pull_producer(value, node)  # an outer one may come after the body's node so far
        return node


class Emitter:
    """`emit("Unsqueeze", x, [0])` adds that call, given in the newest spelling, at any opset."""

    __slots__ = ("opset", "space")

    def __init__(self, space: Workspace) -> None:
        self.space = space
        self.opset = space.graph.opsets.get("", DEFAULT_OPSET)

    @classmethod
    def on(cls, graph: Graph) -> Emitter:
        """For a pass: the graph may be a body, a function's, or of a model that has no builder.

        Nodes go to its end, and move up when an earlier one comes to read them. Arrays and numbers
        become its initializers; `emit("Constant", value=array)` gives a node instead.
        """
        emit = cls(_PassSpace(graph))
        emit.opset = emit.space.operator("", "Identity").opset
        return emit

    def __call__(self, op_type: str, *operands: Any, **attributes: Any) -> Value:
        space = self.space
        operator = space.operator("", op_type)
        attributes = {key: given for key, given in attributes.items() if given is not None}
        inputs = operand_values(space, operator, fit_call(operator, list(operands), attributes))
        return space.add_node(operator, inputs, attributes).output

    def cast(self, value: Value, dtype: DataType) -> Value:
        return value if value.dtype is dtype else self("Cast", value, to=dtype)

    def is_non_negative(self, value: Value | Size) -> bool:
        """Only constants and symbolic sizes count: other contents change with an input's shape."""
        facts = self.space.graph.facts
        if not isinstance(value, Value):
            return facts.is_non_negative(value)
        if value.tensor is not None:
            return bool((value.tensor.numpy() >= 0).all())
        return value.content is not None and all(
            isinstance(element, Dim) and facts.is_non_negative(element) for element in value.content
        )
