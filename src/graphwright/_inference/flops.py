"""The usual ways to count a node's floating-point operations."""

from __future__ import annotations

from collections.abc import Callable

from graphwright._dims import Size, product
from graphwright._inference.axes import dims
from graphwright._inference.operators import description_of
from graphwright._ir import Node
from graphwright._ir.types import UnknownRank


def flops_of(node: Node) -> Size | None:
    """None where they cannot be known, or a shape that they need is not."""
    rule = description_of(node).flops
    if rule is None or node.graph is None or node in node.graph.faults:
        return None
    try:
        return rule and (per_input(rule) if isinstance(rule, int) else rule)(node)
    except UnknownRank:
        return None


def input_size(node: Node, slot: int = 0) -> Size:
    return product(dims(node, slot))


def output_size(node: Node) -> Size:
    if node.outputs[0] is None:
        raise UnknownRank
    return product(node.output.dims)


def given(node: Node, *slots: int) -> int:
    """How many of these optional inputs the node has."""
    return sum(node.input(slot) is not None for slot in slots)


def per_input(count: int, *addends: int) -> Callable[[Node], Size]:
    """So many for each element of the first operand, and one for each addend that is given."""
    return lambda node: input_size(node) * (count + given(node, *addends))


def per_output(count: int, *addends: int) -> Callable[[Node], Size]:
    return lambda node: output_size(node) * (count + given(node, *addends))
