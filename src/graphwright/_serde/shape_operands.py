"""The operands that a runtime reads to infer shapes, which it will not do from a data file."""

from __future__ import annotations

from graphwright._inference.descriptions import Role
from graphwright._inference.operators import operands_in
from graphwright._ir import Model, Node, Tensor, Value
from graphwright._schemas import MICROSOFT

_LARGEST = 1 << 24  # bytes
_UNREAD = ("CumProd", "CumSum", "Loop", "MaxUnpool")  # onnx's inference does without their sizes
_READ_TOGETHER = ("MelWeightMatrix", "Range")  # only if all are constants


def shape_operands(node: Node) -> list[Value]:
    assert node.graph is not None
    roles = [Role.SIZE, Role.BOUND, Role.AXES]
    if node.op_type == "OneHot" and node.graph.opsets.get("", 0) < 11:
        roles.append(Role.INDEX)  # which may not be negative
    found = list(operands_in(node, *roles).values())
    if node.op_type in _READ_TOGETHER and any(value.tensor is None for value in found):
        return []
    return found if node.domain in ("", MICROSOFT) and node.op_type not in _UNREAD else []


def read_for_shapes(model: Model) -> set[Tensor]:
    """The tensors of those operands, and all that a function might use as one."""
    found: set[Tensor] = set()
    for graph in model.graphs():
        for node in graph.nodes:
            is_call = model.function_of(node) is not None
            if is_call:
                found.update(a for a in node.attributes.values() if isinstance(a, Tensor))
            for value in node.inputs if is_call else shape_operands(node):
                while value and value.producer and value.producer.op_type == "Identity":
                    value = value.producer.input(0)
                if value and value.graph:
                    found.update(filter(None, [value.tensor, value.graph.initializers.get(value)]))
    return {tensor for tensor in found if tensor.nbytes <= _LARGEST}
