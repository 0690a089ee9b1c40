"""Slice hoisting: computing only the part of a result that a Slice or Gather goes on to use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright import _ir
from graphwright._dims import Size, at_least, lower, minimum, upper
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._inference.axes import Axis, axes_of, dims, has_signature, regroups
from graphwright._inference.call import call_of
from graphwright._inference.checks import replace_at
from graphwright._inference.descriptions import Role, Trait, operators_with
from graphwright._inference.operators import has_trait, operands_in
from graphwright._inference.randomness import Determinism, determinism_of
from graphwright._ir import Shape
from graphwright._ir.dtypes import INTEGERS, STRING
from graphwright._ir.types import UnknownRank
from graphwright._passes.optimize.rules.parts import constant_cuts, sliced
from graphwright._passes.optimize.views import can_view, view
from graphwright._rewrite.patterns import is_plain
from graphwright._rewrite.queries import (
    in_place_of,
    is_constant,
    is_local,
    operand,
    producer,
    rebuilt,
    same_size,
    shape_of,
    sizes,
    use_count,
)
from graphwright._rewrite.rule import only_where, rewrite

_LARGEST_REGION = 256  # nodes: beyond it, the next edit goes on
_FEW = 16  # so many elements of a dynamic axis count as a small part of it
# Runtimes refuse empty operands of some others, or misjudge the result's shape.
_TAKE_EMPTY = {
    *operators_with(Trait.ELEMENTWISE),
    *operators_with(Trait.VIEW),
    *("Transpose", "MatMul", "Gather", "Softmax", "LayerNormalization"),
}


@dataclass
class _Cut:
    """What a Slice or Gather takes from one axis."""

    node: Node
    axis: int
    whole: Size
    kept: Size
    bounds: dict[int, tuple[int, int, int]] = field(default_factory=dict)  # a Slice's, if constant

    @property
    def is_small(self) -> bool:
        is_few = not isinstance(self.whole, int) and upper(self.kept) <= _FEW
        return is_few or bool(at_least(self.whole, 2 * self.kept))

    @property
    def may_empty(self) -> bool:
        return not at_least(self.kept, minimum(self.whole, 1))

    @property
    def drops_axis(self) -> bool:
        return self.node.op_type == "Gather" and operand(self.node, 1).rank == 0

    def take(self, x: TensorHolder, axis: int, drops_axis: bool) -> TensorHolder:
        """The same part of another value."""
        if self.bounds:
            return sliced(x, {axis: self.bounds[self.axis]})
        first: Any = operand(self.node, 1)
        if self.node.op_type == "Slice":
            own = np.array([axis], first.dtype)  # all bounds are of one type
            return op.Slice(x, first, operand(self.node, 2), own, *self.node.inputs[4:])
        if self.drops_axis and not drops_axis:
            first = op.Unsqueeze(first, [0]) if first.constant is None else first.constant[None]
        return op.Gather(x, first, axis=axis)


def _cuts(node: Node) -> Iterator[_Cut]:
    before, after = shape_of(x := operand(node, 0)), shape_of(node.output)
    if node.op_type == "Gather":
        axis = node.attribute("axis") % len(before)
        cut = _Cut(node, axis, before[axis], after[axis] if len(after) == len(before) else 1)
        # Indices may repeat, and so add work.
        if len(after) <= len(before) and (cut.is_small or at_least(cut.whole, cut.kept + 1)):
            yield cut
    elif (known := constant_cuts(node)) is not None:
        shorter = [axis for axis in known if not same_size(x, before[axis], after[axis])]
        bounds = {axis: each for axis, each in known.items() if each[2] < 0 or axis in shorter}
        yield from (_Cut(node, axis, before[axis], after[axis], bounds) for axis in shorter)
    elif (axes := node.ints("axes")) is not None and len(axes) == 1:
        yield _Cut(node, axis := axes[0] % len(before), before[axis], after[axis])


@dataclass
class _Step:
    """How to compute a part of a node's result from the same part of some operands."""

    node: Node
    axis: Axis
    cuts: dict[int, int]  # the axis, by input slot; the other operands are broadcast along it
    drops_axis: bool = False

    @property
    def is_work(self) -> bool:
        """Moving elements is none, unless it chooses each by a condition or an index."""
        node = self.node._node
        return not has_trait(node, Trait.MOVES) or any(
            slot in self.axis.inputs for slot in operands_in(node, Role.CONDITION, Role.INDEX)
        )

    def shapes(self, kept: Size) -> tuple[Shape, Shape]:
        """Of the parts of the first operand and of the result."""
        before, after = dims(self.node._node), self.node._node.output.dims
        return replace_at(before, self.cuts[0], kept), replace_at(after, self.axis.outputs[0], kept)

    def target(self, kept: Size) -> Shape | None:
        """That of a Reshape, whose -1 keeps its meaning unless the part is empty."""
        is_valid = self.node.op_type == "Reshape" and lower(kept) > 0
        return sizes(operand(self.node, 1)) if is_valid else None

    def build(self, inputs: list[Any], kept: Size) -> TensorHolder:
        node = self.node
        if regroups(node._node):
            shape = self.shapes(inputs[0].shape[self.cuts[0]])[1]
            if (part := view(inputs[0], shape, self.target(kept))) is None:
                raise Refusal("0 and -1 cannot spell the shape of the part")
            return in_place_of(node, part)
        if not self.drops_axis:
            return rebuilt(node, inputs)
        for slot in self.axis.inputs.keys() - self.cuts.keys():
            inputs[slot] = op.Squeeze(inputs[slot], [self.axis.inputs[slot]])
        settings = dict(self.axis.without or {})
        for slot, formal in enumerate(call_of(node._node).operator.signature.inputs):
            if formal.name in settings:
                inputs[slot] = np.array(settings.pop(formal.name), np.int64)
        return rebuilt(node, inputs, **settings)


def _may_be_cut(node: _ir.Node | None) -> bool:
    """Whether it has axes, one result that is read, and the same results on every run."""
    if node is None or not has_signature(node) or not is_plain(node):
        return False
    is_alone = not any(value and (value.uses or value.is_output) for value in node.outputs[1:])
    return is_alone and determinism_of(node) is Determinism.DETERMINISTIC


def _step(node: Node, place: int, kept: Size) -> _Step | None:
    """For a part of the size `kept` on this axis of the first result. Raises `UnknownRank`."""
    x, inner = node.output, node._node
    axis = next((each for each in axes_of(inner) if each.outputs.get(0) == place), None)
    if axis is None or axis.sized_by:
        return None
    # onnxruntime's Gather copies only the first string of each row.
    if any(value and (value.shape is None or value.dtype is STRING) for value in inner.inputs):
        return None
    whole = inner.output.dims[place]
    own = {slot: dims(inner, slot)[at] for slot, at in axis.inputs.items()}
    units = [slot for slot in axis.broadcast if own.get(slot) == 1 and whole != 1]
    step = _Step(node, axis, {slot: at for slot, at in axis.inputs.items() if slot not in units})
    if not step.cuts or not all(same_size(x, own[slot], whole) for slot in step.cuts):
        return None  # whether it is broadcast shows only at run time
    if regroups(inner) and not can_view(x, *step.shapes(kept), step.target(kept)):
        return None
    return step


class _Region:
    """The nodes above a cut of whose results nothing reads more than the cut's part."""

    def __init__(self, start: TensorHolder, cut: _Cut) -> None:
        self._start, self._cut = start, cut
        self.steps: dict[TensorHolder, _Step] = {}  # by output, readers first
        self._reads: Counter[tuple[TensorHolder, int]] = Counter({(start, cut.axis): 1})
        self._need_axis = set() if cut.drops_axis else {start}
        self._parts: dict[tuple[TensorHolder, int, bool], TensorHolder] = {}
        self._meets_pair = False
        ready = [(start, cut.axis)]
        while ready and len(self.steps) < _LARGEST_REGION:
            ready += self._take(*ready.pop())

    def _take(self, x: TensorHolder, axis: int) -> Iterator[tuple[TensorHolder, int]]:
        """Adds the value's node if it can. Yields the operands that now have no reader outside."""
        node, step = x.producer, None
        if node is None or not is_local(x) or not _may_be_cut(node._node):
            return
        if self._cut.may_empty and (node.domain or node.op_type not in _TAKE_EMPTY):
            return
        with suppress(UnknownRank):
            step = _step(node, axis, self._cut.kept) if x._value is node._node.outputs[0] else None
        if step is None:
            return
        parts = [(operand(node, slot), own) for slot, own in step.cuts.items()]
        # Runtimes fuse a DequantizeLinear with its reader, and with a QuantizeLinear after that.
        makers = [node, *(part.producer for part, _ in parts)]
        if any(maker is not None and maker.op_type == "DequantizeLinear" for maker in makers):
            self._meets_pair = True
            return
        drops_axis = step.drops_axis = step.axis.without is not None and x not in self._need_axis
        self.steps[x] = step
        for part, own in parts:
            self._reads[part, own] += 1
            if not drops_axis:
                self._need_axis.add(part)
            if self._reads[part, own] == use_count(part):
                yield part, own

    def pays(self) -> bool:
        """Whether the work that is saved outweighs the copies that the new cuts make."""
        work = [step.node._node for step in self.steps.values() if step.is_work]
        sources = [x for x, _ in self._reads if x not in self.steps and not is_constant(x)]
        if not work or (self._meets_pair and any(n.op_type == "QuantizeLinear" for n in work)):
            return False
        if self._cut.is_small:
            has_product = any(has_trait(node, Trait.CONTRACTION) for node in work)
            return has_product or len(sources) <= len(work) + 1
        # Runtimes fuse a convolution with what follows it.
        is_fused = any(producer(x, "Conv") for x in sources)
        shrinks = any(has_trait(n, Trait.REDUCTION) and dims(n) != n.output.dims for n in work)
        return len(sources) <= 1 and not is_fused and not shrinks

    def build(self) -> TensorHolder:
        axes = {x: axis for x, axis in self._reads if x in self.steps}
        for x, step in reversed(self.steps.items()):
            inputs: list[Any] = step.node.inputs
            for slot, axis in step.cuts.items():
                inputs[slot] = self._part(inputs[slot], axis, step.drops_axis)
            self._parts[x, axes[x], step.drops_axis] = step.build(inputs, self._cut.kept)
        cut = self._cut
        others = {axis: bounds for axis, bounds in cut.bounds.items() if axis != cut.axis}
        return sliced(self._part(self._start, cut.axis, cut.drops_axis), others)

    def _part(self, x: TensorHolder, axis: int, drops_axis: bool) -> TensorHolder:
        key = x, axis, drops_axis
        if key not in self._parts:
            if x in self.steps:
                self._parts[key] = op.Squeeze(self._parts[x, axis, False], [axis])
            else:
                self._parts[key] = self._cut.take(x, axis, drops_axis)
        return self._parts[key]


_COMPUTED = p.any_node().named("last").shared()


def _may_move(cut: _ir.Node) -> bool:
    x = cut.inputs[0]
    if x is None or x.is_output or len(x.uses) > 1:
        return False
    is_of_sizes = x.content is not None or (x.dtype in INTEGERS and len(x.shape or ()) == 1)
    return not is_of_sizes and _may_be_cut(x.producer)  # sizes have rules of their own


@only_where(_may_move)
@rewrite(p.Slice(_COMPUTED, ...), p.Gather(_COMPUTED, ...))
def select_early(last: Node, root: Node) -> TensorHolder | None:
    """A Slice or Gather moves up, so that only the part that it takes is computed."""
    for cut in _cuts(root):
        if (region := _Region(last.output, cut)).pays():
            return region.build()
    return None
