"""Axis signatures: the axes that run through a node, each position being worked on by itself.

On such an axis, `op(slice(x)) == slice(op(x))`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from graphwright._inference.call import call_of
from graphwright._inference.descriptions import AxesRule
from graphwright._ir import Node
from graphwright._ir.types import UnknownRank


@dataclass(frozen=True)
class Axis:
    """Where each operand and result has it, by slot."""

    inputs: dict[int, int]
    outputs: dict[int, int]
    broadcast: Collection[int] = ()  # the operands that may have size 1 on it


def rank(node: Node, slot: int = 0) -> int:
    if (operand := node.input(slot)) is None:
        raise UnknownRank
    return len(operand.dims)


def stated_axes(node: Node, name: str, rank: int, default: Iterable[int] = ()) -> list[int]:
    """From the attribute or operand of that name. Raises `UnknownRank` if they are computed."""
    if (axes := call_of(node).ints(name, tuple(default))) is None:
        raise UnknownRank
    return [axis % max(rank, 1) for axis in axes]


def in_place(node: Node, axes: Iterable[int], slots: Collection[int] = (0,)) -> list[Axis]:
    """These operands and all results have each of the axes in the same place."""
    results = range(len(node.outputs))
    return [Axis(dict.fromkeys(slots, axis), dict.fromkeys(results, axis)) for axis in axes]


def every_axis(node: Node) -> list[Axis]:
    return in_place(node, range(rank(node)))


def all_but(name: str) -> AxesRule:
    """For an operator that works along the axes which that attribute or operand states."""

    def others(node: Node) -> list[Axis]:
        own = stated_axes(node, name, rank(node))
        return in_place(node, (axis for axis in range(rank(node)) if axis not in own))

    return others
