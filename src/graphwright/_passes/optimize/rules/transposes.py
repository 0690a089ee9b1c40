"""Transpose sinking: pairs that cancel around other operators, as in models converted from NHWC."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._inference.descriptions import Role, Trait, operators_with
from graphwright._inference.operators import operands_in
from graphwright._passes.optimize.rules.parts import constant_padding
from graphwright._passes.optimize.views import permutation
from graphwright._rewrite.queries import (
    array_of,
    in_place_of,
    is_constant,
    is_local,
    operand,
    producer,
    rebuilt,
    use_count,
)
from graphwright._rewrite.rule import rewrite

_ANY_LAYOUT = (*operators_with(Trait.ELEMENTWISE, but=Trait.RANDOM), "Concat", "Pad")
_LARGEST_REGION = 16


class _Region:
    """Operators that work in any layout, and read only constants and inverse Transposes."""

    def __init__(self, perm: list[int]) -> None:
        self._perm = perm
        self.inverse = sorted(range(len(perm)), key=perm.__getitem__)
        self.nodes: dict[TensorHolder, Node] = {}  # by their output
        self.sources: dict[TensorHolder, TensorHolder] = {}  # the Transposes' inputs, by output
        self.reads: Counter[TensorHolder] = Counter()
        self._turned: dict[TensorHolder, TensorHolder] = {}

    def take(self, x: TensorHolder) -> bool:
        """Adds what makes the value. False if it cannot be had in the other layout."""
        self.reads[x] += 1
        if x in self.nodes or x.rank == 0 or is_constant(x):
            return True
        if (node := producer(x)) is None or x.rank != len(self._perm):
            return False
        if node.op_type == "Transpose":
            self.sources[x] = operand(node, 0)
            return permutation(node) == self.inverse
        if node.op_type not in _ANY_LAYOUT or len(self.nodes) == _LARGEST_REGION or not is_local(x):
            return False
        self.nodes[x] = node
        if node.op_type == "Pad":
            return constant_padding(node) is not None and self.take(operand(node, 0))
        return all(self.take(operand(node, slot)) for slot in _laid_out(node))

    def turned(self, x: TensorHolder) -> Any:
        """The value as the last Transpose would give it."""
        if x.rank == 0:
            return x
        if (array := array_of(x)) is not None:
            return array[(None,) * (len(self._perm) - array.ndim)].transpose(self._perm).copy()
        if x not in self._turned:
            self._turned[x] = self.sources[x] if x in self.sources else self._built(self.nodes[x])
        return self._turned[x]

    def _built(self, node: Node) -> TensorHolder:
        if node.op_type == "Pad":
            padding = constant_padding(node)
            assert padding is not None
            pads = [padding[0][side + axis] for side in (0, len(self._perm)) for axis in self._perm]
            x = self.turned(operand(node, 0))
            if "pads" in node.attributes:
                return rebuilt(node, [x], pads=pads)
            return in_place_of(node, op.Pad(x, pads, *node.inputs[2:3]))
        axis = {"axis": self.inverse[node.attribute("axis")]} if node.op_type == "Concat" else {}
        turned = {slot: self.turned(operand(node, slot)) for slot in _laid_out(node)}
        return rebuilt(node, [turned.get(slot, x) for slot, x in enumerate(node.inputs)], **axis)


def _laid_out(node: Node) -> Iterable[int]:
    """The slots of the operands that line up with the result."""
    return operands_in(node._node, Role.DATA, Role.CONDITION)


@rewrite(p.Transpose(p.any_of(*(p.node(name).named("last") for name in _ANY_LAYOUT))))
def cancel_transposes(last: Node, root: Node) -> dict[TensorHolder, TensorHolder] | None:
    """Elementwise operators, Concats and Pads between Transposes and their inverse need neither."""
    if not (region := _Region(permutation(root))).take(last.output) or not region.sources:
        return None
    shared = [x for x in region.nodes if use_count(x) > region.reads[x]]
    freed = sum(use_count(x) == region.reads[x] for x in region.sources)
    if len(shared) > freed:  # each value that others read costs a Transpose back
        return None
    back = {x: op.Transpose(region.turned(x), perm=region.inverse) for x in shared}
    return {root.output: region.turned(last.output), **back}
