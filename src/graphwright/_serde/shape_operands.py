"""The operands that a runtime reads to infer shapes, which it will not do from a data file."""

from __future__ import annotations

from graphwright._ir import Model, Node, Tensor, Value

_LARGEST = 1 << 24  # bytes
_OPERATORS_BY_SLOT = [
    "BlackmanWindow ConstantOfShape HammingWindow HannWindow",
    "AffineGrid CenterCropPad Col2Im Expand OneHot Pad ReduceL1 ReduceL2 ReduceLogSum "
    "ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Reshape "
    "Slice Split SplitToSequence Squeeze STFT Tile TopK Unsqueeze Upsample",
    "Col2Im DFT Resize Slice",
    "Pad Resize Slice STFT",
    "Slice",
]
_SLOTS = {
    name: [slot for slot, names in enumerate(_OPERATORS_BY_SLOT) if name in names.split()]
    for name in " ".join(_OPERATORS_BY_SLOT).split()
}


def shape_operands(node: Node) -> list[Value]:
    assert node.graph is not None
    slots = _SLOTS.get(node.op_type, []) if not node.domain else []
    if node.op_type == "OneHot" and node.graph.opsets.get("", 0) < 11:
        slots = [0, *slots]  # its indices may not be negative
    return [value for slot in slots if (value := node.input(slot)) is not None]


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
