"""Operator calls on bare values, for the features that take several nodes."""

from __future__ import annotations

from typing import Any

from graphwright._dims import Dim
from graphwright._eager.ops.operands import operand_values
from graphwright._eager.ops.versions import fit_call
from graphwright._eager.workspace import DEFAULT_OPSET, Workspace
from graphwright._ir import DataType, Value


class Emitter:
    """`emit("Unsqueeze", x, [0])` adds that call, given in the newest spelling, at any opset."""

    __slots__ = ("opset", "space")

    def __init__(self, space: Workspace) -> None:
        self.space = space
        self.opset = space.graph.opsets.get("", DEFAULT_OPSET)

    def __call__(self, op_type: str, *operands: Any, **attributes: Any) -> Value:
        space = self.space
        operator = space.operator("", op_type)
        attributes = {key: given for key, given in attributes.items() if given is not None}
        inputs = operand_values(space, operator, fit_call(operator, list(operands), attributes))
        return space.add_node(operator, inputs, attributes).output

    def cast(self, value: Value, dtype: DataType) -> Value:
        return value if value.dtype is dtype else self("Cast", value, to=dtype)

    def is_non_negative(self, value: Value) -> bool:
        """Only constants and symbolic sizes count: other contents change with an input's shape."""
        if value.tensor is not None:
            return bool((value.tensor.numpy() >= 0).all())
        facts = self.space.graph.facts
        return value.content is not None and all(
            isinstance(element, Dim) and facts.is_non_negative(element) for element in value.content
        )
