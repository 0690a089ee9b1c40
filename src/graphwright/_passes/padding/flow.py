"""Taint analysis: where values may be wrong at padded positions, and no result is the worse."""

from __future__ import annotations

from contextlib import suppress

from graphwright._dims import product
from graphwright._inference.axes import axes_of, dims, regroups, stated_axes
from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.operators import has_trait, operands_in
from graphwright._inference.rules.indexing import sliced_axes
from graphwright._ir import Node, Shape, Value
from graphwright._ir.dtypes import BOOL
from graphwright._ir.reachability import reachable
from graphwright._ir.types import UnknownRank
from graphwright._passes.padding.tokens import Tokens
from graphwright._runtime.trials import is_random


def _is(node: Node | None, *op_types: str) -> bool:
    return node is not None and not node.domain and node.op_type in op_types


class Flow:
    """Visit nodes in running order. One that mixes tokens gets a guard, or stops the packing."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._sizes = tokens, tokens.mask.dims
        self._masked = {tokens.mask}  # what the mask's elements reach
        self._late: set[Value] = set()  # what guards cannot wait for: products, and what follows
        # The batch's axis, then those on which an element is right only at a real token.
        self.taints: dict[Value, tuple[int, ...]] = {}
        self.packed: dict[Node, list[int]] = {}  # with the operands that have the tokens
        self.guards: dict[Node, Value] = {}
        self.stops: list[Node] = []  # those that have cost a product its packing

    def visit(self, node: Node) -> None:
        made, unread = list(filter(None, node.outputs)), operands_in(node, Role.TYPE, Role.TEMPLATE)
        read = {slot: v for slot, v in enumerate(node.inputs) if v and slot not in unread}
        if self._masked.intersection(read.values()):
            self._masked.update(made)
        if has_trait(node, Trait.CONTRACTION) or self._late.intersection(node.reads()):
            self._late.update(made)
        with suppress(UnknownRank):
            if not node.bodies and all(self._follow(node, *each) for each in read.items()):
                self._pack(node, made)
                return
        self._unpack(node)
        if self.keep_whole(*filter(self.taints.get, node.reads())):
            self.stops.append(node)

    def keep_whole(self, *values: Value) -> bool:
        """They will be right everywhere. Gives whether that unpacks a product."""
        nodes = reachable((v.producer for v in values), lambda n: (v.producer for v in n.reads()))
        is_costly = any(has_trait(node, Trait.CONTRACTION) for node in nodes.keys() & self.packed)
        for node in nodes:
            self._unpack(node)
        return is_costly

    def _unpack(self, node: Node) -> None:
        self.packed.pop(node, None)
        self.guards.pop(node, None)
        for value in filter(None, node.outputs):
            self.taints.pop(value, None)

    def _follow(self, node: Node, slot: int, value: Value) -> bool:
        """Hands an operand's taint on to the results, if that can be done."""
        if value not in self.taints:
            return True
        moved = {axis: _through(node, slot, value, axis) for axis in self.taints[value]}
        rows, *columns = moved.values()
        if not rows or not all(moved[a] or self._guard(node, slot, value, a) for a in moved):
            return self.mask_off(value)
        for result, batch in rows.items():
            earlier, *axes = self.taints.get(result, [batch])
            if earlier != batch:
                return False
            if axes := sorted({*axes, *(places[result] for places in columns if places)}):
                self.taints[result] = (batch, *axes)
        return True

    def _pack(self, node: Node, made: list[Value]) -> None:
        whole = [v for v in node.inputs if v and v.dims[:2] == self._sizes]
        # A fixed size may be the sequence's by chance, so there only an input starts the packing.
        starts = has_trait(node, Trait.CONTRACTION) and not isinstance(self._sizes[1], int)
        fed = {*self._tokens.graph.inputs} - {self._tokens.mask}
        if not any(starts or v in fed or v in self.taints for v in whole):
            return
        is_plain = all(self.taints.get(v, (0, 1)) == (0, 1) for v in made)
        if is_plain and (slots := token_slots(node, self._sizes)):
            self.packed[node] = slots
            self.taints |= dict.fromkeys(made, (0, 1))

    def _is_gate(self, value: Value | None) -> bool:
        return value in self._masked and value not in self._late

    def _require(self, node: Node, guard: Value | None) -> bool:
        if guard is not None:
            self.keep_whole(guard)
            self.guards[node] = guard
        return guard is not None

    def mask_off(self, value: Value) -> bool:
        """If a Mul or a Where has wiped its padded positions, it is right there too."""
        node, (batch, *axes) = value.producer, self.taints.get(value, [0])
        if node is None or not _is(node, "Mul", "Where") or batch or len(axes) != 1:
            return False
        gate = next(filter(self._is_gate, node.inputs[: 1 if _is(node, "Where") else 2]), None)
        slots = [slot for slot, x in enumerate(node.inputs) if x in self.taints and x is not gate]
        if gate is None or len(slots) != 1:
            return False
        self._unpack(node)
        return self._require(node, self._tokens.shuts(gate, value, axes[0], slots == [2]))

    def _guard(self, node: Node, slot: int, value: Value, axis: int) -> bool:
        """For a node that works along the tokens on that axis of an operand."""
        tokens, (first, *rest), rank, guard = self._tokens, node.inputs, len(value.dims), None
        if first is None or len(first.dims) != rank or self.taints.get(value, [0])[0] or not axis:
            return False
        is_choice = not slot and self._late.isdisjoint(rest)
        if is_choice and _is(node, "Gather"):
            guard = tokens.throughout(tokens.emit("Gather", tokens.real, *rest, axis=1))
        elif is_choice and _is(node, "Slice") and sliced_axes(node) == [axis]:
            guard = tokens.throughout(tokens.emit("Slice", tokens.real, *rest[:2], (1,), *rest[3:]))
        elif _is(node, "Softmax") and axis == rank - 1:
            guard = self._weighs_no_padding(node.output, first)
        elif _is(node, "MatMul") and (slot, axis) == (1, rank - 2):
            guard = self._weighs_no_padding(first, first)
        elif _is(node, "Attention") and slot in (1, 2) and axis == rank - 2:
            bias, queries = node.input(3), self.taints.get(first)
            has_more = any([*rest[3:], *node.outputs[1:], node.attributes.get("softcap")])
            is_plain = (
                not has_more and _through(node, 0, first, axis) and queries in (None, (0, axis))
            )
            if is_plain and bias and self._is_gate(bias) and bias.dims[-1] == self._sizes[1]:
                guard = tokens.hides(bias, 4, [2] if queries else [])
        return self._require(node, guard)

    def _weighs_no_padding(self, weights: Value | None, like: Value) -> Value | None:
        """They are the mask, or come from a Softmax. `like` has their taint."""
        emit, rank, node = self._tokens.emit, len(like.dims), weights and weights.producer
        if weights and self._is_gate(weights):
            return self._tokens.shuts(weights, like, rank - 1)
        if node and (_is(node, "Cast", "Identity") or _fills_with_zero(node)):
            return self._weighs_no_padding(node.inputs[-1], like)
        if not node or not _is(node, "Softmax") or stated_axes(node, "axis", rank) != [rank - 1]:
            return None
        # The bias is what the steps before it make of scores that are all zero.
        steps, scores = [], node.reads()[0]
        while (step := scores.producer) and _is(step, "Add", "Sub", "Mul", "Div", "Where", "Cast"):
            if (
                len(late := self._late.intersection(step.inputs)) != 1
                or next(iter(late)).dtype is BOOL
            ):
                break
            steps.append((step, scores := late.pop()))
        batch, *axes = self.taints.get(like, [0])
        if batch or not any(self._is_gate(x) for step, _ in steps for x in step.inputs):
            return None
        bias = emit("Cast", 0.0, to=scores.dtype)
        for step, inner in reversed(steps):
            bias = emit(
                step.op_type, *(bias if x is inner else x for x in step.inputs), **step.attributes
            )
        return self._tokens.hides(bias, rank, {*axes} - {rank - 1})


def token_slots(node: Node, sizes: Shape) -> list[int]:
    """The operands that begin with [batch, tokens] of these sizes, if it works on each token alone.

    Both axes then run through it, in front. A view's shape has to be stated anew for other tokens.
    """
    if is_random(node) or any(value.dims[:2] != sizes for value in filter(None, node.outputs)):
        return []
    whole = {s: v for s, v in enumerate(node.inputs) if v and v.dims[:2] == sizes}
    places = {s: [{*_through(node, s, v, a).values()} for a in (0, 1)] for s, v in whole.items()}
    slots = [slot for slot in whole if places[slot] == [{0}, {1}]]
    if regroups(node):
        return slots * all(isinstance(size, int) and size > 0 for size in node.output.dims[2:])
    axes = [axis for axis in axes_of(node) if axis.outputs.get(0) in (0, 1)]
    others = [(s, at) for axis in axes for s, at in axis.inputs.items() if s not in slots]
    is_free = all(dims(node, s)[at] == 1 for s, at in others)
    return slots * (is_free and not any(axis.sized_by for axis in axes))


def _through(node: Node, slot: int, operand: Value, axis: int) -> dict[Value, int]:
    """Where each result has that axis of an operand. Nothing, unless it runs through."""
    made, size = {s: v for s, v in enumerate(node.outputs) if v}, operand.dims[axis]
    if regroups(node):
        ahead, after = product(operand.dims[:axis]), node.output.dims
        found = [{0: at} for at in range(len(after)) if not slot and product(after[:at]) == ahead]
    else:
        found = [each.outputs for each in axes_of(node) if each.inputs.get(slot) == axis]
    for places in found:
        if all(s in places and value.dims[places[s]] == size for s, value in made.items()):
            return {value: places[s] for s, value in made.items()}
    return {}


def _fills_with_zero(node: Node) -> bool:
    fill = node.input(1)
    return _is(node, "Where") and bool(fill and fill.tensor and not fill.tensor.numpy().any())
