"""Finds the nodes that work, or keep their meaning, only at the size that an input used to have."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import takewhile

from graphwright._dims import Dim, Size, exact_quotient, product, substitute, symbols_of, upper
from graphwright._ir import Graph, Node, Shape, TensorType, Value

# A free size that goes into one of these comes out again, unless a fixed one stands against it.
_KEEP_SIZES = frozenset(["Reshape", "Expand", "Add", "Sub", "Mul", "Div", "Pow", "Where"])
# An exporter writes the size that it saw into these, to mean "all of this axis".
_SPAN_AXES = frozenset(["Slice", "Gather", "Resize", "TopK"])


def tied_nodes(graph: Graph, size: Dim, old: Size) -> list[Node]:
    """Those, in bodies too, that are tied to `old` now that `size` stands in its place."""
    return [
        node
        for inner in graph.walk()
        if inner.may_run
        for node in inner.nodes
        if node in inner.faults or (not node.domain and _is_tied(node, size, old))
    ]


def pinning_nodes(graph: Graph, size: Dim, old: Size, known: Iterable[Node] = ()) -> list[str]:
    """The labels of the graph's own nodes that are tied, or are `known` to be, in order."""
    pins = {node.within(graph) for node in [*tied_nodes(graph, size, old), *known]}
    return [node.label for node in graph.nodes if node in pins]


def _shape(value: Value | None) -> Shape:
    return (value.type.shape or ()) if value and isinstance(value.type, TensorType) else ()


def _axes_with(size: Dim, shape: Shape) -> list[int]:
    return [axis for axis, dim in enumerate(shape) if symbols_of(size) & symbols_of(dim)]


def _is_tied(node: Node, size: Dim, old: Size) -> bool:
    assert node.graph is not None
    if not any(_axes_with(size, _shape(value)) for value in node.inputs):
        return False
    if not any(_axes_with(size, _shape(value)) for value in node.outputs):
        may_lose_it = node.op_type in ("Shape", "Size") or node.op_type.startswith("Reduce")
        is_fixed = isinstance(node.graph.facts.resolve(size), int)
        if node.op_type in _KEEP_SIZES or (is_fixed and not may_lose_it):
            return True
    before, after = _shape(node.input(0)), _shape(node.outputs[0] if node.outputs else None)
    if not isinstance(old, int) or not old:
        return False
    if node.op_type in _SPAN_AXES and len(before) == len(after):
        return any(
            _stops_at(before[axis], after[axis], size, old) for axis in _axes_with(size, before)
        )
    if node.op_type != "Reshape":
        return False
    target = node.input(1)
    asked = tuple(x for x in (target and target.content) or () if isinstance(x, Dim))
    return not _axes_with(size, asked) and _regroups(before, after, size, old)


def _stops_at(before: Size, after: Size, size: Dim, old: int) -> bool:
    """Whether the whole axis was kept at the old size, and no more is at a larger one."""
    is_bounded = upper(after) < math.inf and after != before
    return is_bounded and substitute(before, {size: old}) == upper(after)


def _regroups(before: Shape, after: Shape, size: Dim, old: int) -> bool:
    """Whether a Reshape has the old size among its fixed ones, so that its -1 takes the new."""
    sources, targets = _axes_with(size, before), _axes_with(size, after)
    if len(sources) != 1 or len(targets) != 1:
        return False
    (i,), (j,) = sources, targets
    if before[: i + 1] == after[: j + 1]:
        return False
    for was, now in ((before[:i][::-1], after[:j][::-1]), (before[i + 1 :], after[j + 1 :])):
        rest = product(was)
        gained = exact_quotient(product(now), rest) if rest != 0 else None
        if isinstance(gained, int) and gained > 1 and gained % old == 0:
            return True
        if gained == old == 1 and _leading_ones(now) > _leading_ones(was):
            return True
    return False


def _leading_ones(shape: Shape) -> int:
    return len(list(takewhile(lambda size: size == 1, shape)))
