"""What a graph does with an input, and so which elements make sense for it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from graphwright._dims import VARIES, Size, as_symbol
from graphwright._ir import Graph, Node, OptionalType, SequenceType, TensorType, Value
from graphwright._ir.dtypes import FLOATS
from graphwright._runtime.needed import is_regular

_KEEP_FIRST = frozenset(
    [
        *("Cast", "CastLike", "Expand", "Flatten", "Gather", "Identity", "OptionalGetElement"),
        *("Reshape", "SequenceAt", "Slice", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"),
    ]
)

# By operator and input slot: the slot of the table that is indexed, and its axis.
_INDICES = {
    ("ArrayFeatureExtractor", 1): (0, -1),
    ("EmbedLayerNormalization", 0): (2, 0),
    ("EmbedLayerNormalization", 1): (4, 0),
    ("NegativeLogLikelihoodLoss", 1): (0, 1),
    ("QEmbedLayerNormalization", 0): (2, 0),
    ("QEmbedLayerNormalization", 1): (4, 0),
    ("RoiAlign", 2): (0, 0),
    ("SoftmaxCrossEntropyLoss", 1): (0, 1),
}
# The same for positions in a sequence. onnxruntime's RotaryEmbedding has them before its tables.
_POSITIONS = {
    ("EmbedLayerNormalization", 8): (3, 0),
    ("GroupQueryAttention", 9): (7, 0),
    ("RotaryEmbedding", 1): (2, 0),
    ("RotaryEmbedding", 3): (1, 0),
}
# And for how much of an axis counts.
_LENGTHS = {
    ("Attention", 3): (0, 1),
    ("MultiHeadAttention", 4): (1, 1),
    ("QAttention", 5): (0, 1),
    ("TopK", 1): (0, -1),
}
_MASKS = frozenset(
    [
        ("Attention", 3),
        ("EmbedLayerNormalization", 7),
        ("MultiHeadAttention", 4),
        ("QAttention", 5),
        ("QEmbedLayerNormalization", 7),
    ]
)


@dataclass
class Role:
    rows: list[Size] = field(default_factory=list)  # the axes that its elements index
    lengths: list[Size] = field(default_factory=list)  # the axes that they give a part of
    exactly: Size | None = None  # what an operator demands of them
    is_mask: bool = False
    is_position: bool = False


def role_of(value: Value) -> Role:
    """From the operators that read its elements, and else from its name."""
    name = value.name.lower()
    role = Role(is_position="position" in name)
    for node, slot in readers(value):
        _note_use(role, node, slot)
    role.is_mask |= "mask" in name and not role.lengths
    return role


def is_named_a_length(value: Value) -> bool:
    return bool(re.search("length|lens?$", value.name.lower()))


def _note_use(role: Role, node: Node, slot: int) -> None:
    use, settings, operand = (node.op_type, slot), node.attributes, node.inputs[slot]
    if use in _INDICES:
        role.rows += _axis(node, *_INDICES[use])
    elif use in _POSITIONS:
        role.is_position = True
        role.rows += _axis(node, *_POSITIONS[use])
    elif use in _MASKS and operand is not None and len(shape_of(operand)) > 1:
        role.is_mask |= operand.dtype not in FLOATS  # floats are added to the scores
    elif use in _LENGTHS:
        table, axis = _LENGTHS[use]
        role.lengths += _axis(node, table, settings.get("axis", axis)) or _axis(node, 0, axis)
    elif slot == 1 and node.op_type.startswith(("Gather", "Scatter")):
        axis = settings.get("gather_axis", settings.get("axis", 0))
        is_nd = node.op_type.endswith("ND")
        role.rows += (shape_of(node.inputs[0]) if is_nd else _axis(node, 0, axis)) or [1]
    elif use == ("OneHot", 0):
        depth = node.inputs[1] and node.inputs[1].content
        role.rows += [int(x) for x in depth or () if isinstance(x, int | float)]
    elif slot == 4 and node.op_type in ("RNN", "GRU", "LSTM", "DynamicQuantizeLSTM"):
        role.lengths += _axis(node, 0, settings.get("layout", 0))
    elif use == ("ReverseSequence", 1):
        role.lengths += _axis(node, 0, settings.get("time_axis", 0))
    elif use == ("Attention", 6) and not node.domain:
        role.lengths += _axis(node, 1, -2)
    elif node.op_type == "GroupQueryAttention" and slot in (5, 6):
        sizes = _axis(node, 0, 1) + _axis(node, 3, 2)
        if sizes and not any(size is VARIES for size in sizes):  # all the tokens, or the last
            role.exactly = sum(sizes) - (slot == 5)


def size_limits(graph: Graph) -> dict[str, int]:
    """The largest sizes that onnxruntime takes for fused operators, by symbol."""
    limits: dict[str, int] = {}

    def limit(sizes: list[Size], most: list[Size]) -> None:
        for size, bound in zip(sizes, most, strict=False):
            if size is not VARIES and (symbol := as_symbol(size)) and isinstance(bound, int):
                limits[symbol.name] = min(bound, limits.get(symbol.name, bound))

    for node in (node for inner in graph.walk() for node in inner.nodes):
        if node.op_type.endswith("EmbedLayerNormalization"):
            limit(_axis(node, 0, 1), _axis(node, 3, 0))
        elif node.op_type == "RotaryEmbedding" and node.input(3) is not None:
            limit(_axis(node, 0, -2), _axis(node, 2, 0))
        elif node.op_type == "GroupQueryAttention" and node.input(3) is not None:
            limit(_axis(node, 0, 0), [1])  # a past and several new tokens: one sequence alone
    return limits


def shape_of(value: Value | None) -> tuple[Size, ...]:
    """Of a tensor, or of the tensors in a sequence or an optional. Empty if it is not known."""
    type_ = value and value.type
    while isinstance(type_, SequenceType | OptionalType):
        type_ = type_.element
    return (type_.shape or ()) if isinstance(type_, TensorType) else ()


def _axis(node: Node, slot: int, axis: object) -> list[Size]:
    """That size of an operand, if it is known."""
    return list(shape_of(node.input(slot))[axis:][:1]) if isinstance(axis, int) else []


def readers(value: Value) -> Iterator[tuple[Node, int]]:
    """Where its elements are read: also after they are moved or cast, or passed into a body."""
    seen, pending = {value}, [value]
    while pending:
        for node, slot in pending.pop().uses:
            yield node, slot
            passed = [v for v in _passed_on(node, slot) if v is not None and v not in seen]
            seen.update(passed)
            pending += passed


def _passed_on(node: Node, slot: int) -> Iterable[Value | None]:
    assert node.graph is not None
    if (function := node.graph.model.function_of(node)) is not None:
        return function.body.inputs[slot : slot + 1]
    if node.op_type != "If" and is_regular(node):
        return node.bodies[0].inputs[slot : slot + 1] if slot or node.op_type == "Scan" else ()
    keeps = node.op_type == "Concat" or (slot == 0 and node.op_type in _KEEP_FIRST)
    return node.outputs if keeps else ()
