"""What each value is for: a weight, a shape, a list of axes, or an activation."""

from __future__ import annotations

from functools import lru_cache

from graphwright._inference.contents import content_length
from graphwright._inference.descriptions import DESCRIPTIONS, Role
from graphwright._inference.operators import Operator, operator_if_known
from graphwright._ir import Graph, Node, TensorType, Value, sorted_nodes
from graphwright._ir.dtypes import BOOL, FLOATS, INTEGERS

WEIGHT, SHAPE, AXES, ACTIVATION = "weight", "shape", "axes", "activation"

_TAGS = {Role.SIZE: SHAPE, Role.BOUND: SHAPE, Role.AXES: AXES}
# By name, as every node of every saved model is asked.
_SHAPED = {
    op_type
    for (_, op_type), description in DESCRIPTIONS.items()
    if any(use.role in _TAGS for use in description.roles.values())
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
            if node.op_type in _SHAPED:
                for slot, tag in _tagged_slots(operator_if_known(node)):
                    operand = node.input(slot)
                    if operand is not None and operand.dtype not in FLOATS:  # a factor is no shape
                        roles.setdefault(operand, tag)
    tags.update(roles)
    for node in reversed(arithmetic):
        if (role := tags[node.output]) in (SHAPE, AXES):
            for operand in filter(None, node.inputs):
                if tags[operand] in (WEIGHT, ACTIVATION) and _is_small_index(operand):
                    tags[operand] = role
    return tags


@lru_cache(256)
def _tagged_slots(operator: Operator) -> list[tuple[int, str]]:
    roles = (operator.use(slot).role for slot in range(len(operator.signature.inputs)))
    return [(slot, _TAGS[role]) for slot, role in enumerate(roles) if role in _TAGS]


def _is_small_index(value: Value) -> bool:
    return content_length(value.type) is not None and value.dtype in _INDEX_TYPES


def _computed_tag(node: Node, tags: dict[Value, str]) -> str:
    """What is computed from shapes and constants alone is a shape."""
    sources = {tags[operand] for operand in node.inputs if operand is not None}
    return SHAPE if SHAPE in sources and ACTIVATION not in sources else ACTIVATION
