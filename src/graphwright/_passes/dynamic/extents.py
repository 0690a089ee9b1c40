"""Repairs a graph for other lengths, heights and widths.

The graph is inferred again node by node with the sizes free, and a node that has an old size
written into it is repaired before what follows is looked at.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from graphwright._dims import Dim, Size, is_invented, product, substitute, symbols_of
from graphwright._errors import Refusal
from graphwright._inference.axes import Axis, dims, has_signature, rank, stated_axes
from graphwright._inference.call import call_of
from graphwright._inference.declared import restate
from graphwright._inference.graphs import infer_node
from graphwright._inference.revision import without_sizes
from graphwright._inference.rules.indexing import sliced_axes
from graphwright._ir import UNKNOWN, Graph, Node, Shape, Type, Value, sorted_nodes
from graphwright._ir.types import UnknownRank
from graphwright._passes.dynamic.batch_axis import known_dims, quotient, through_axes
from graphwright._passes.dynamic.factors import Factor, dealt
from graphwright._passes.dynamic.report import Findings, first_line
from graphwright._passes.dynamic.tensors import END, Mender

RECURRENT = ("RNN", "GRU", "LSTM")


class ExtentRepairs:
    """Make it while the graph is frozen, and `run` it in an edit that has freed the inputs."""

    def __init__(self, graph: Graph, olds: Mapping[Dim, int], findings: Findings) -> None:
        self._graph, self._olds, self._findings = graph, dict(olds), findings
        self._symbols = frozenset().union(*map(symbols_of, olds))
        values = [value for inner in graph.walk() for value in inner.values.values()]
        self._frozen: dict[Value, Type] = {value: value.type for value in values}
        self._contents = {value: value.content for value in values}
        self._shapes = {value: known_dims(value) for value in values}
        self._factors: dict[Size, list[Size]] = {}  # of a merged axis, outermost first
        self._seen: dict[Size, None] = {}  # the free sizes so far
        self._lost: set[Value] = set()  # behind a blocker, so that their old sizes say nothing
        self._mender = Mender(graph)

    def run(self) -> None:
        graph = self._graph
        for node in list(sorted_nodes(graph)):
            if not self._lost.isdisjoint(node.reads()):
                self._go_past(node)
            elif any(map(self._has_changed, node.reads())):
                self._seen.update((s, None) for v in node.inputs for s in self._free_sizes(v))
                with self._findings.watching(node):
                    self._repair(node)
                self._infer(node)
                for body in (inner for each in node.bodies for inner in each.walk()):
                    self._check(body)

    def _check(self, body: Graph) -> None:
        """Within a body nothing is repaired, so a node that would be is a blocker."""
        outer, self._mender, trial = self._mender, Mender(body), Findings()
        for node in list(body.nodes) if body.may_run else ():
            sizes = [s for v in node.inputs for s in (v and v.shape) or () if self._is_free(s)]
            with body.journal.scratch(), trial.watching(node):
                self._repair(node)
            is_tied = node in trial.repairs or node in trial.blockers
            for size in sizes:
                if is_tied or not self._is_free(body.facts.resolve(size)):
                    reason = f"has {size} = {self._old(size)} written into it"
                    self._findings.blockers.setdefault(node, reason)
        self._mender = outer

    def _has_changed(self, value: Value) -> bool:
        before = self._frozen.get(value), self._contents.get(value)
        return value.type != before[0] or value.content != before[1]

    def _is_free(self, size: object) -> bool:
        return isinstance(size, Dim) and not self._symbols.isdisjoint(symbols_of(size))

    def _free_sizes(self, value: Value | None) -> list[Size]:
        return list(filter(self._is_free, known_dims(value)))

    def _old(self, size: Size) -> Size:
        return substitute(size, self._olds)

    def _infer(self, node: Node) -> None:
        graph, blockers = self._graph, self._findings.blockers
        inner = [v for body in node.bodies for each in body.walk() for v in each.values.values()]
        for value in filter(None, [*node.outputs, *inner]):
            restate(value, without_sizes)
        sizes = [size for value in node.reads() for size in self._free_sizes(value)]
        with graph.journal.transaction() as journal:
            infer_node(graph, node)
            if node in graph.faults and not node.domain:
                blockers.setdefault(node, f"fails: {first_line(graph.faults[node])}")
            for size in sizes:
                if not self._is_free(needed := graph.facts.resolve(size)):
                    blockers.setdefault(node, f"needs {size} to be {needed}")
            if node in blockers and any(graph.facts.resolve(size) != size for size in sizes):
                journal.undo()  # or no later node would see the size
        if node in blockers:
            self._go_past(node)

    def _go_past(self, node: Node) -> None:
        """So that later blockers are found too: an operand of the same old shape stands in."""
        for value in filter(None, node.outputs):
            frozen = self._frozen.get(value, UNKNOWN)
            like = [v for v in node.inputs if v and self._frozen.get(v) == frozen]
            changed = [v.type for v in like if self._free_sizes(v)]
            value.set_type(changed[0] if changed else frozen, None)
            self._lost.update([] if changed else [value])

    def _repair(self, node: Node) -> None:
        if node.bodies or not has_signature(node):
            return
        with suppress(UnknownRank):  # inference then says what can be said
            for through in [*through_axes(node), *_mask_axes(node)]:
                self._stretch(node, through)
            repair = None if node.domain else _REPAIRS.get(node.op_type)
            if repair and self._free_sizes(node.input(0)):
                repair(self, node)

    def _stretch(self, node: Node, through: Axis) -> None:
        sizes = [dims(node, slot)[axis] for slot, axis in through.inputs.items()]
        size = next(filter(self._is_free, sizes), None)
        if size is not None and isinstance(old := self._old(size), int):
            node.set_inputs(self._mender.operands_at(node, through, old, size))

    def _free_axes(self, node: Node) -> dict[int, tuple[Size, Size]]:
        """Of the first operand, with each size as it is and as it was."""
        sizes = enumerate(dims(node))
        return {axis: (size, self._old(size)) for axis, size in sizes if self._is_free(size)}

    def _reshape(self, node: Node) -> None:
        call, after = call_of(node), self._shapes[node.output]
        target = call.elements("shape") if node.op_type == "Reshape" else ()
        is_ranked = getattr(self._frozen[node.output], "shape", None) is not None
        if not is_ranked or target is None or any(map(self._is_free, target)):
            return  # it is computed from the sizes
        before = dims(node)
        if any(is_invented(size) and size not in after for size in before):
            raise Refusal("has fixed sizes for a tensor whose own are not known")
        rest = target.index(-1) if -1 in target else None
        groups = dealt([Factor(size, self._old(size)) for size in self._split(before)], after, rest)
        self._merge(groups)
        if not self._mender.gives(node, [shape := tuple(map(product, groups))]):
            self._mender.retarget(node, shape)

    def _flatten(self, node: Node) -> None:
        shape, axis = dims(node), call_of(node).attribute("axis")
        self._merge([self._split(shape[:axis]), self._split(shape[axis:])])

    def _squeeze(self, node: Node) -> None:
        dropped = stated_axes(node, "axes", rank(node))
        for axis, (size, old) in self._free_axes(node).items():
            if axis in dropped or (old == 1 and not dropped):
                raise Refusal(f"drops the axis of {size}")
        if not dropped:
            self._reshape(node)

    def _split(self, shape: Shape) -> list[Size]:
        return [factor for size in shape for factor in self._factors.get(size, [size])]

    def _merge(self, groups: list[list[Size]]) -> None:
        for group in groups:
            if len(factors := [size for size in group if size != 1]) > 1:
                self._factors[product(factors)] = factors

    def _expand(self, node: Node) -> None:
        target, shift = call_of(node).elements("shape") or (), rank(node)
        entries = {a - shift + len(target): old for a, (_, old) in self._free_axes(node).items()}
        fixed = {i: 1 for i, old in entries.items() if i >= 0 and target[i] == old != 1}
        if fixed:
            self._mender.set_entries(node, "shape", fixed)

    def _slice(self, node: Node) -> None:
        """An end at the old size is the end of the axis."""
        call, sliced = call_of(node), sliced_axes(node)
        starts, ends, steps = (
            call.ints(key, (1,) * len(sliced)) for key in ("starts", "ends", "steps")
        )
        for axis, (_, old) in self._free_axes(node).items():
            if axis in sliced and starts and ends and steps:
                entry = sliced.index(axis)
                if steps[entry] > 0 and ends[entry] == old:
                    self._mender.set_entries(node, "ends", {entry: END})
                if starts[entry] == old - 1 and old != 1:
                    self._mender.set_entries(node, "starts", {entry: -1})

    def _gather(self, node: Node) -> None:
        indices, (axis,) = node.inputs[1], stated_axes(node, "axis", rank(node))
        size, old = self._free_axes(node).get(axis, (0, 0))
        if indices is None or indices.tensor is None or not isinstance(old, int) or old < 2:
            return
        array = indices.tensor.numpy()
        if array.size == 1 and array.item() == old - 1:
            node.set_input(1, self._mender.constant(np.full_like(array, -1)))
        elif old in array.shape and np.array_equal(array.ravel(), np.arange(old)):
            node.set_input(
                1, self._mender.count_up(size, array.shape.index(old), array.ndim, indices)
            )
        elif array.size > 1 and array.max() >= old // 2:  # a few first ones may be meant
            raise Refusal(f"takes positions that were chosen for {size} = {old}")

    def _by_coordinates(self, node: Node) -> None:
        indices = node.inputs[1]
        if indices and not self._free_sizes(indices) and isinstance(depth := indices.dims[-1], int):
            for axis, (size, old) in self._free_axes(node).items():
                if axis < depth and old != 1 and old in indices.dims[:-1]:
                    raise Refusal(f"has indices that were chosen for {size} = {old}")

    def _top(self, node: Node) -> None:
        call = call_of(node)
        (axis,) = stated_axes(node, "axis", rank(node))
        size, old = self._free_axes(node).get(axis, (0, None))
        if call.ints(name := "K" if call.opset >= 10 else "k") == (old,) != (1,):
            self._mender.set_entries(node, name, {0: size})

    def _resize(self, node: Node) -> None:
        """To the size of an earlier value, or by a whole factor. Any other size is meant."""
        axes = stated_axes(node, "axes", rank(node), range(rank(node)))
        sizes, entries = call_of(node).elements("sizes"), {}
        for axis, (size, old) in self._free_axes(node).items():
            if sizes and axis in axes and isinstance(wanted := sizes[axes.index(axis)], int):
                alike = [s for s in self._seen if symbols_of(s) == symbols_of(size)]
                found = [s for s in [size, *reversed(alike)] if self._old(s) == wanted]
                if found or (factor := quotient(wanted, old)) is not None:
                    entries[axes.index(axis)] = found[0] if found else size * (factor or 1)
        if entries:
            self._mender.set_entries(node, "sizes", entries)

    def _recurrent(self, node: Node) -> None:
        size, old = self._free_axes(node).get(call_of(node).attribute("layout") or 0, (0, None))
        if old is not None and (lengths := node.input(4)) and lengths.tensor is not None:
            if (lengths.tensor.numpy() != old).any():
                raise Refusal(f"has lengths that were chosen for {size} = {old}")
            node.set_input(4, None)

    def _product(self, node: Node) -> None:
        """Attention over one position has had its masks and positions folded away."""
        for size in filter(self._is_free, dims(node)[-1:]):
            if self._old(size) == 1:
                raise Refusal(f"sums over {size}, and a size of 1 shows too little of how")


def _mask_axes(node: Node) -> list[Axis]:
    """Where Attention's queries and keys do not run through, its mask still has as many."""
    if node.op_type != "Attention" or node.domain or not node.input(3) or node.input(4):
        return []
    last, axis = rank(node, 3) - 1, rank(node) - 2
    return [Axis({0: axis, 3: last - 1}, {}, [3]), Axis({1: axis, 3: last}, {})][last < 1 :]


_REPAIRS = {
    **dict.fromkeys(["GatherND", "ScatterND"], ExtentRepairs._by_coordinates),
    **dict.fromkeys(RECURRENT, ExtentRepairs._recurrent),
    "Expand": ExtentRepairs._expand,
    "Flatten": ExtentRepairs._flatten,
    "Gather": ExtentRepairs._gather,
    "MatMul": ExtentRepairs._product,
    "Reshape": ExtentRepairs._reshape,
    "Resize": ExtentRepairs._resize,
    "Slice": ExtentRepairs._slice,
    "Squeeze": ExtentRepairs._squeeze,
    "TopK": ExtentRepairs._top,
}
