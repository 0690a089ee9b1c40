"""Repairs a graph for other lengths, heights and widths.

The graph is inferred again node by node with the sizes free, and a node that has an old size
written into it is repaired before what follows is looked at. A repair is made only where the shapes
force it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import cast

from graphwright._dims import Size, is_invented, product, symbols_of
from graphwright._errors import Refusal
from graphwright._inference.axes import Axis, dims, has_signature
from graphwright._inference.call import call_of
from graphwright._inference.declared import restate
from graphwright._inference.graphs import infer_node
from graphwright._inference.revision import without_sizes
from graphwright._ir import UNKNOWN, Graph, Node, Shape, Type, Value, sorted_nodes
from graphwright._ir.order import ancestors
from graphwright._ir.types import UnknownRank
from graphwright._passes.dynamic.batch_axis import RECURRENT, known_dims, quotient, through_axes
from graphwright._passes.dynamic.doubts import Doubts
from graphwright._passes.dynamic.factors import Olds, dealt
from graphwright._passes.dynamic.report import Findings
from graphwright._passes.dynamic.tensors import Mender
from graphwright._rewrite.attempt import reason_of


class ExtentRepairs:
    """Make it while the graph is frozen, and `run` it in an edit that has freed the inputs."""

    def __init__(self, graph: Graph, olds: Olds, findings: Findings, keep: Collection[str]) -> None:
        self._graph, self._olds, self._findings, self._keep = graph, olds, findings, keep
        values = [value for inner in graph.walk() for value in inner.values.values()]
        self._frozen: dict[Value, Type] = {value: value.type for value in values}
        self._contents = {value: value.content for value in values}
        self._shapes = {value: known_dims(value) for value in values}
        self._merges: dict[Size, dict[Node, Shape]] = defaultdict(dict)  # factors, in order
        self._lost: set[Value] = set()  # behind a blocker, so that their old sizes say nothing
        self._mender = Mender(graph, keep)

    def run(self) -> None:
        graph = self._graph
        for node in list(sorted_nodes(graph)):
            if not self._lost.isdisjoint(node.reads()):
                self._go_past(node)
            elif any(map(self._has_changed, node.reads())):
                with self._findings.watching(node):
                    self._repair(node)
                self._infer(node)
                for body in (inner for each in node.bodies for inner in each.walk()):
                    self._check(body)
        Doubts(graph.model, self._olds, self._frozen).report(self._findings, self._keep)

    def _check(self, body: Graph) -> None:
        """Within a body nothing is repaired, so a node that would be is a blocker."""
        outer, self._mender, trial = self._mender, Mender(body), Findings()
        for node in list(body.nodes) if body.may_run else ():
            sizes = [s for v in node.inputs for s in (v and v.shape) or () if self._olds.is_free(s)]
            with body.journal.scratch(), trial.watching(node):
                self._repair(node)
            is_tied = node in trial.repairs or node in trial.blockers
            for size in sizes:
                if is_tied or not self._olds.is_free(body.facts.resolve(size)):
                    reason = f"has {size} = {self._olds.of(size)} written into it"
                    self._findings.blockers.setdefault(node, reason)
        self._mender = outer

    def _has_changed(self, value: Value) -> bool:
        before = self._frozen.get(value), self._contents.get(value)
        return value.type != before[0] or value.content != before[1]

    def _free_sizes(self, value: Value | None) -> list[Size]:
        return list(filter(self._olds.is_free, known_dims(value)))

    def _infer(self, node: Node) -> None:
        graph, blockers = self._graph, self._findings.blockers
        inner = [v for body in node.bodies for each in body.walk() for v in each.values.values()]
        for value in filter(None, [*node.outputs, *inner]):
            restate(value, without_sizes)
        sizes = [size for value in node.reads() for size in self._free_sizes(value)]
        with graph.journal.transaction() as journal:
            infer_node(graph, node)
            if node in graph.faults and not node.domain:
                blockers.setdefault(node, f"fails: {reason_of(graph.faults[node])}")
            for size in sizes:
                if not self._olds.is_free(needed := graph.facts.resolve(size)):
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
            for through in through_axes(node):
                self._stretch(node, through)
            repair, data = _REPAIRS.get(node.op_type), node.input(0)
            is_open = not node.domain and node.handle not in self._keep
            if repair and is_open and data and data.dims != self._shapes.get(data):
                repair(self, node)

    def _stretch(self, node: Node, through: Axis) -> None:
        sizes = [dims(node, slot)[axis] for slot, axis in through.inputs.items()]
        size = next(filter(self._olds.is_free, sizes), None)
        if size is not None and isinstance(old := self._olds.of(size), int):
            node.set_inputs(self._mender.operands_at(node, through, old, size))

    def _reshape(self, node: Node) -> None:
        olds, before, after = self._olds, dims(node), self._shapes[node.output]
        written = call_of(node).elements("shape") if node.op_type == "Reshape" else ()
        target = cast("Shape | None", written)
        if getattr(self._frozen[node.output], "shape", None) is None or target is None:
            return
        stated = {symbol for size in target for symbol in symbols_of(size)}
        free = {symbol for size in olds for symbol in symbols_of(size)}
        if stated and free & symbols_of(product(before)) <= stated:
            return  # it is computed from the sizes
        if any(is_invented(size) and size not in after for size in before):
            raise Refusal("has fixed sizes for a tensor whose own are not known")
        sizes = [size if olds.is_free(size) else olds.of(size) for size in self._split(node)]
        groups = dealt(olds, sizes, after)
        for group in groups:
            if len(group) > 1 and any(map(olds.is_free, group)):
                self._merges[product(group)][node] = tuple(group)
        if self._mender.gives(node, [shape := tuple(map(product, groups))]):
            return
        if -1 in target and quotient(product(before), -product(target)) is not None:
            for axis, size in enumerate(shape):
                if olds.is_free(size) and target[axis] != -1 and size not in before[axis:][:1]:
                    raise Refusal(f"runs at any size, but its {after[axis]} may stand for {size}")
        self._mender.retarget(node, shape)

    def _split(self, node: Node) -> Iterator[Size]:
        """The operand's sizes, and their factors where the nodes before it agree on the order."""
        for size in dims(node):
            merges = self._merges[size]
            orders = {merges[each] for each in merges.keys() & ancestors([node] if merges else [])}
            yield from orders.pop() if len(orders) == 1 else [size]

    def _expand(self, node: Node) -> None:
        target = call_of(node).elements("shape") or ()
        pairs = zip(range(len(target))[::-1], dims(node)[::-1], strict=False)
        if fixed := {i: 1 for i, size in pairs if size != target[i] == self._olds.of(size) != 1}:
            self._mender.set_entries(node, "shape", fixed)

    def _recurrent(self, node: Node) -> None:
        """Lengths that take in every step are what the operator does without any."""
        size, lengths = dims(node)[call_of(node).attribute("layout") or 0], node.input(4)
        old = self._olds.of(size)
        if old != size and lengths and set(lengths.content or ()) == {old}:
            node.set_input(4, None)


_REPAIRS = {
    **dict.fromkeys(["Flatten", "Reshape", "Squeeze"], ExtentRepairs._reshape),
    **dict.fromkeys(RECURRENT, ExtentRepairs._recurrent),
    "Expand": ExtentRepairs._expand,
}
