"""How many numbers a value holds, where an operator reads several from each of its elements."""

from __future__ import annotations

from graphwright._ir import DataType, Node, Tensor, TensorType, Value
from graphwright._schemas import MICROSOFT

_QMOE_LAYERS = {2: "fc1", 5: "fc2", 8: "fc3", 11: "fc1", 12: "fc2", 13: "fc3"}


def parameter_count(value: Value, tensor: Tensor) -> int:
    counts = (unpacked_count(node, slot, tensor.size) for node, slot in value.uses)
    return next((count for count in counts if count is not None), tensor.size)


def unpacked_count(node: Node, slot: int, stored: int) -> int | None:
    """Of an input with `stored` elements, less any padding. None if the node takes it as it is."""
    if node.graph is None or node in node.graph.faults or node.graph.model.function_of(node):
        return None
    value, attributes = node.inputs[slot], node.attributes
    is_bytes = value is not None and value.dtype is DataType.DT_UINT8
    match node.domain, node.op_type, slot:
        case "", "DequantizePacked" | "Unpack", 0:
            return _static_count(node.outputs[0])
        case domain, *_ if domain != MICROSOFT or not is_bytes:
            return None
        case _, "MatMulNBits" | "MatMulBnb4", 1:
            rows, columns = attributes.get("K"), attributes.get("N")
            return rows * columns if isinstance(rows, int) and isinstance(columns, int) else None
        case (_, "MatMulNBits", 3) | (_, "GatherBlockQuantized", 3):  # a zero point for each scale
            return _static_count(node.input(2))
        case _, "GatherBlockQuantized", 0:
            return _in_bytes(stored, attributes.get("bits", 4))
        case _, "QMoE", _ if slot in _QMOE_LAYERS:
            shared = attributes.get("expert_weight_bits", 4)
            return _in_bytes(
                stored, attributes.get(f"{_QMOE_LAYERS[slot]}_expert_weight_bits", shared)
            )
    return None


def _in_bytes(count: int, bits: object) -> int | None:
    return count * 8 // bits if isinstance(bits, int) and bits > 0 else None


def _static_count(value: Value | None) -> int | None:
    size = value.type.size if value and isinstance(value.type, TensorType) else None
    return size if isinstance(size, int) else None
