"""What each value is for: a weight, a shape, a list of axes, or an activation."""

from __future__ import annotations

from graphwright._inference.rules.reductions import REDUCTIONS
from graphwright._ir import Graph, Node, TensorType, Value, sorted_nodes
from graphwright._ir.dtypes import BOOL, INTEGERS
from graphwright._ir.types import LARGEST_CONTENT

WEIGHT, SHAPE, AXES, ACTIVATION = "weight", "shape", "axes", "activation"


# The inputs, by slot, that say how large or along which axes rather than what.
_ROLES: dict[str, dict[int, str]] = {
    **{name: {1: AXES} for name in REDUCTIONS},
    **{name: {1: AXES} for name in ("CumProd", "CumSum", "Squeeze", "Unsqueeze")},
    **{name: {1: SHAPE} for name in ("AffineGrid", "CenterCropPad", "Expand", "Reshape", "Tile")},
    **{name: {1: SHAPE} for name in ("OneHot", "Split", "SplitToSequence", "TopK")},
    "Col2Im": {1: SHAPE, 2: SHAPE},
    "ConstantOfShape": {0: SHAPE},
    "DFT": {1: SHAPE, 2: AXES},
    "MaxUnpool": {2: SHAPE},
    "Pad": {1: SHAPE, 3: AXES},
    "Resize": {3: SHAPE},
    "Slice": {1: SHAPE, 2: SHAPE, 3: AXES, 4: SHAPE},
}
_MEASURES = ("Shape", "Size")
_INDEX_TYPES = INTEGERS | {BOOL}


def value_tags(graph: Graph) -> dict[Value, str]:
    """The tag of each value in the graph and its bodies."""
    tags: dict[Value, str] = {}
    arithmetic: list[Node] = []  # the nodes that could be working out a shape, in running order
    roles: dict[Value, str] = {}
    for inner in graph.walk():
        tags.update(dict.fromkeys(inner.inputs, ACTIVATION))
        tags.update(dict.fromkeys(inner.initializers, WEIGHT))
        for node in sorted_nodes(inner):
            for value in node.outputs:
                if value is None:
                    continue
                tags[value] = ACTIVATION if value.tensor is None else WEIGHT
                type_ = value.type
                if type(type_) is TensorType and type_.dtype in _INDEX_TYPES and node.inputs:
                    if node.op_type in _MEASURES and not node.domain:
                        tags[value] = SHAPE
                    elif _is_small_index(value):
                        tags[value] = _computed_tag(node, tags)
                        if value is node.outputs[0]:
                            arithmetic.append(node)
            if node.op_type in _ROLES and not node.domain:
                for slot, role in _ROLES[node.op_type].items():
                    if (operand := node.input(slot)) is not None:
                        roles.setdefault(operand, role)
    tags.update(roles)
    for node in reversed(arithmetic):
        if (role := tags[node.output]) in (SHAPE, AXES):
            for operand in filter(None, node.inputs):
                if tags[operand] in (WEIGHT, ACTIVATION) and _is_small_index(operand):
                    tags[operand] = role
    return tags


def _is_small_index(value: Value) -> bool:
    type_ = value.type
    if not isinstance(type_, TensorType) or type_.dtype not in _INDEX_TYPES:
        return False
    size = type_.size
    return isinstance(size, int) and size <= LARGEST_CONTENT


def _computed_tag(node: Node, tags: dict[Value, str]) -> str:
    """What is computed from shapes and constants alone is a shape."""
    sources = {tags[operand] for operand in node.inputs if operand is not None}
    return SHAPE if SHAPE in sources and ACTIVATION not in sources else ACTIVATION
