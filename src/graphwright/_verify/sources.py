"""Which inputs' elements a value comes from, and which inputs decide how much work a run is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import TypeAlias

from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.operators import has_trait, operands_in
from graphwright._ir import Model, Node, OptionalType, SequenceType, Value
from graphwright._ir.bodies import links_of
from graphwright._ir.reachability import reachable
from graphwright._runtime.trials import is_random

Edge: TypeAlias = tuple[Value | None, Value | None]  # what is read, and what is made of it


class Sources:
    def __init__(self, model: Model) -> None:
        self._inputs = model.graph.inputs
        self._nodes = [node for graph in model.graphs() for node in graph.nodes]

    @cached_property
    def fed(self) -> set[Value]:
        """The values that the elements of any input reach."""
        return _reached(self._inputs, self._edges(with_sizes=False))

    @cached_property
    def variable(self) -> set[Value]:
        """Those that the elements or the sizes of any input reach, or a random draw."""
        drawing = (n for n in self._nodes if has_trait(n, Trait.RANDOM) and is_random(n))
        drawn = (value for node in drawing for value in node.outputs)
        return _reached([*self._inputs, *drawn], self._edges(with_sizes=True))

    def of_sizes(self) -> set[str]:
        return self.of(v for node in self._nodes for v in operands_in(node, Role.SIZE).values())

    def of_endless_loops(self) -> set[str]:
        """Those that decide when a Loop without a trip count ends."""
        loops = [node for node in self._nodes if node.op_type == "Loop" and node.bodies]
        return self.of(n.bodies[0].outputs[0] for n in loops if _has_no_limit(n))

    def of(self, values: Iterable[Value]) -> set[str]:
        """The names of the inputs whose elements, not just their sizes, reach these values."""
        seen = _reached(values, ((made, read) for read, made in self._edges(with_sizes=False)))
        return {value.name for value in self._inputs if value in seen}

    def _edges(self, with_sizes: bool) -> Iterator[Edge]:
        for node in self._nodes:
            for link in (links := links_of(node)):
                decided = node.outputs if link.decides else ()
                yield from product(link.sources, [*link.targets, *decided])
            if not links:
                formals = [value for body in node.bodies for value in body.inputs]
                yield from product(_operands(node, with_sizes), [*node.outputs, *formals])


def _reached(starts: Iterable[Value | None], edges: Iterable[Edge]) -> set[Value]:
    onward: dict[Value | None, list[Value | None]] = defaultdict(list)
    for start, end in edges:
        onward[start].append(end)
    return set(reachable(starts, onward.__getitem__))


def _operands(node: Node, with_sizes: bool) -> list[Value]:
    reads = node.reads()
    if node.op_type in ("Shape", "Size") and {*map(type, node.output.content or [None])} == {int}:
        return []
    # A sequence's length and an optional's presence are fed like elements.
    if with_sizes or any(isinstance(value.type, SequenceType | OptionalType) for value in reads):
        return reads
    for unread in operands_in(node, Role.TYPE, Role.TEMPLATE).values():
        reads.remove(unread)
    return reads


def _has_no_limit(loop: Node) -> bool:
    trips = loop.input(0)
    # Exporters write `while` with the largest trip count.
    return trips is None or any(type(n) is int and n > 1 << 20 for n in trips.content or ())
