"""Computing only the part of a result that a Slice or Gather goes on to use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import Size, at_least, minimum, upper
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.optimize.passages import (
    ELEMENTWISE,
    FINDERS,
    PRODUCTS,
    REDUCTIONS,
    VIEWS,
    Passage,
    passage,
)
from graphwright._passes.optimize.rules.parts import constant_cuts
from graphwright._rewrite.patterns import is_plain
from graphwright._rewrite.queries import (
    array_of,
    is_constant,
    is_local,
    operand,
    producer,
    same_size,
    sizes,
    use_count,
)
from graphwright._rewrite.rule import rewrite

_LARGEST_REGION = 256  # nodes: beyond it, the next edit goes on
_FEW = 16  # so many elements of a dynamic axis count as a small part of it
# Runtimes refuse empty operands of some others, or misjudge the result's shape.
_TAKE_EMPTY = frozenset([*ELEMENTWISE, *VIEWS, "MatMul", "Gather", "Softmax", "LayerNormalization"])
_MOVERS = frozenset([*VIEWS, "Concat"])


@dataclass
class _Cut:
    """What is taken from one axis."""

    axis: int
    whole: Size
    kept: Size
    take: Callable[[TensorHolder, int], TensorHolder]
    pick: Callable[[TensorHolder, int], TensorHolder] | None = None  # if the axis is to go
    finish: Callable[[TensorHolder], TensorHolder] = lambda x: x  # with the other axes

    @property
    def is_small(self) -> bool:
        is_few = not isinstance(self.whole, int) and upper(self.kept) <= _FEW
        return is_few or bool(at_least(self.whole, 2 * self.kept))

    @property
    def may_empty(self) -> bool:
        return not at_least(self.kept, minimum(self.whole, 1))


def _gathered(x: TensorHolder, gather: Node) -> Iterator[_Cut]:
    indices = operand(gather, 1)
    if x.shape is None or indices.shape is None or len(indices.shape) > 1:
        return
    axis = gather.attribute("axis") % len(x.shape)
    if indices.shape:
        cut = _Cut(
            axis, x.shape[axis], indices.shape[0], lambda y, a: op.Gather(y, indices, axis=a)
        )
    else:
        cut = _Cut(
            axis,
            x.shape[axis],
            1,
            lambda y, a: op.Gather(y, _listed(indices), axis=a),
            lambda y, a: op.Gather(y, indices, axis=a),
        )
    if cut.is_small or at_least(cut.whole, cut.kept + 1):  # indices may repeat, and so add work
        yield cut


def _listed(index: TensorHolder) -> Any:
    array = array_of(index)
    return op.Unsqueeze(index, [0]) if array is None else np.reshape(array, 1)


def _sliced(x: TensorHolder, node: Node) -> Iterator[_Cut]:
    before, after = x.shape, node.output.shape
    if before is None or after is None:
        return
    if (known := constant_cuts(node)) is not None:
        cuts = {a: c for a, c in known.items() if c[2] < 0 or not same_size(x, before[a], after[a])}
        for axis, bounds in cuts.items():
            others = {other: cut for other, cut in cuts.items() if other != axis}
            if not same_size(x, before[axis], after[axis]):
                yield _Cut(
                    axis,
                    before[axis],
                    after[axis],
                    lambda y, a, bounds=bounds: _slice(y, {a: bounds}),  # type: ignore[misc]
                    finish=lambda y, others=others: _slice(y, others),  # type: ignore[misc]
                )
    elif (axes := node.ints("axes")) is not None and len(axes) == 1:
        starts, ends, steps = operand(node, 1), operand(node, 2), [*node.inputs, None][4]
        axis = axes[0] % len(before)
        own = np.array([0], starts.dtype)  # all bounds are of one type
        yield _Cut(
            axis, before[axis], after[axis], lambda y, a: op.Slice(y, starts, ends, own + a, steps)
        )


def _slice(x: TensorHolder, cuts: dict[int, tuple[int, int, int]]) -> TensorHolder:
    if not cuts:
        return x
    starts, ends, steps = zip(*cuts.values(), strict=True)
    return op.Slice(x, starts, ends, list(cuts), steps if set(steps) != {1} else None)


@dataclass
class _Step:
    node: Node
    way: Passage
    drops_axis: bool


class _Region:
    """The nodes above a cut of whose results nothing reads more than the cut's part."""

    def __init__(self, start: TensorHolder, cut: _Cut) -> None:
        self._start, self._cut = start, cut
        self.steps: dict[TensorHolder, _Step] = {}  # by output, readers first
        self._reads: Counter[tuple[TensorHolder, int]] = Counter({(start, cut.axis): 1})
        self._need_axis = set() if cut.pick else {start}
        self._parts: dict[tuple[TensorHolder, int, bool], TensorHolder] = {}
        ready = [(start, cut.axis)]
        while ready and len(self.steps) < _LARGEST_REGION:
            ready += self._take(*ready.pop())

    def _take(self, x: TensorHolder, axis: int) -> Iterator[tuple[TensorHolder, int]]:
        """Adds the value's node if it can. Yields the operands that now have no reader outside."""
        node = x.producer
        if node is None or not is_local(x) or not is_plain(node._node):
            return
        if self._cut.may_empty and node.op_type not in _TAKE_EMPTY:
            return
        if (way := passage(node, axis, self._cut.kept)) is None:
            return
        parts = [(operand(node, slot), own) for slot, own in way.cuts.items()]
        if any(producer(part, "DequantizeLinear") for part, _ in parts):
            return  # runtimes fuse it with its reader
        drops_axis = way.build_without is not None and x not in self._need_axis
        self.steps[x] = _Step(node, way, drops_axis)
        for part, own in parts:
            self._reads[part, own] += 1
            if not drops_axis:
                self._need_axis.add(part)
            if self._reads[part, own] == use_count(part):
                yield part, own

    def pays(self) -> bool:
        """Whether the work that is saved outweighs the copies that the new cuts make."""
        kinds = [step.node.op_type for step in self.steps.values()]
        work = [kind for kind in kinds if kind not in _MOVERS]
        sources = [x for x, _ in self._reads if x not in self.steps and not is_constant(x)]
        if not work:
            return False
        if self._cut.is_small:
            return len(sources) <= len(work) + 1 or any(kind in PRODUCTS for kind in work)
        # Runtimes fuse a convolution with what follows it.
        is_fused = any(producer(x, "Conv") for x in sources)
        return len(sources) <= 1 and not is_fused and not any(kind in REDUCTIONS for kind in work)

    def build(self) -> TensorHolder:
        axes = {x: axis for x, axis in self._reads if x in self.steps}
        for x, step in reversed(self.steps.items()):
            inputs: list[Any] = step.node.inputs
            for slot, axis in step.way.cuts.items():
                inputs[slot] = self._part(inputs[slot], axis, step.drops_axis)
            for slot, axis in step.way.units.items() if step.drops_axis else ():
                inputs[slot] = op.Squeeze(inputs[slot], [axis])
            build = step.way.build_without if step.drops_axis else step.way.build
            assert build is not None
            self._parts[x, axes[x], step.drops_axis] = build(inputs)
        return self._cut.finish(self._part(self._start, self._cut.axis, bool(self._cut.pick)))

    def _part(self, x: TensorHolder, axis: int, drops_axis: bool) -> TensorHolder:
        key = x, axis, drops_axis
        if key not in self._parts:
            if x in self.steps:
                self._parts[key] = op.Squeeze(self._parts[x, axis, False], [axis])
            else:
                cut = self._cut.pick if drops_axis else self._cut.take
                assert cut is not None
                self._parts[key] = cut(x, axis)
        return self._parts[key]


_COMPUTED = p.any_of(
    *(p.node(name, domain=domain).named("last").shared() for domain, name in FINDERS)
)


@rewrite(p.Slice(_COMPUTED, ...), p.Gather(_COMPUTED, ...))
def select_early(last: Node, root: Node) -> TensorHolder | None:
    """A Slice or Gather moves up, so that only the part that it takes is computed."""
    x = last.output
    if use_count(x) > 1 or sizes(x) is not None:  # sizes have rules of their own
        return None
    if x.dtype is not None and x.dtype.kind == "i" and x.rank == 1:
        return None
    for cut in _sliced(x, root) if root.op_type == "Slice" else _gathered(x, root):
        if (region := _Region(x, cut)).pays():
            return region.build()
    return None
