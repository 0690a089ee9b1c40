"""The usual ways to count a node's floating-point operations."""

from __future__ import annotations

from graphwright._dims import Size, product
from graphwright._inference.descriptions import FlopsRule
from graphwright._ir import Value
from graphwright._ir.types import UnknownRank


def count_of(value: Value | None) -> Size:
    if value is None:
        raise UnknownRank
    return product(value.dims)


def per_input(count: int) -> FlopsRule:
    """So many for each element of the first operand."""
    return lambda node: count_of(node.input(0)) * count
