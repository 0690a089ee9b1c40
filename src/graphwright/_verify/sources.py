"""Which inputs' elements a value comes from, and which inputs decide how much work a run is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.operators import has_trait, operands_in
from graphwright._inference.randomness import Determinism, determinism_of
from graphwright._ir import Graph, Model, Node, OptionalType, SequenceType, Value
from graphwright._ir.reachability import reachable
from graphwright._runtime.needed import carried_count, is_regular

Neighbours: TypeAlias = Callable[[Value], Sequence[Value | None]]


class Sources:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._nodes = [node for graph in model.graphs() for node in graph.nodes]
        self._calls: dict[Graph, list[Node]] = defaultdict(list)
        for node in self._nodes:
            if (function := model.function_of(node)) is not None:
                self._calls[function.body].append(node)

    def of(self, values: Iterable[Value | None]) -> set[str]:
        """The names of the inputs whose elements, not just their sizes, reach these values."""
        seen = reachable(values, self._elements_read)
        return {value.name for value in self._model.graph.inputs if value in seen}

    @cached_property
    def fed(self) -> set[Value]:
        """The values that the elements of any input reach."""
        return self._downstream(self._elements_read)

    @cached_property
    def variable(self) -> set[Value]:
        """Those that the elements or the sizes of any input reach, or a random draw."""
        drawn = (
            n
            for n in self._nodes
            if has_trait(n, Trait.RANDOM) and determinism_of(n) is Determinism.RANDOM
        )
        return self._downstream(self._operands, *(value for n in drawn for value in n.outputs))

    def _downstream(self, operands: Neighbours, *starts: Value | None) -> set[Value]:
        results: dict[Value, list[Value]] = defaultdict(list)
        for made in (value for graph in self._model.graphs() for value in graph.values.values()):
            for operand in filter(None, operands(made)):
                results[operand].append(made)
        return set(reachable([*self._model.graph.inputs, *starts], results.__getitem__))

    def of_sizes(self) -> set[str]:
        return self.of(v for node in self._nodes for v in operands_in(node, Role.SIZE).values())

    def of_endless_loops(self) -> set[str]:
        """Those that decide when a Loop without a trip count ends."""
        loops = [node for node in self._nodes if node.op_type == "Loop" and node.bodies]
        return self.of(n.bodies[0].outputs[0] for n in loops if _has_no_limit(n))

    def _elements_read(self, value: Value) -> Sequence[Value | None]:
        operands, node = self._operands(value), value.producer
        # A sequence's length and an optional's presence are fed like elements.
        if node is None or any(
            isinstance(v.type, SequenceType | OptionalType) for v in filter(None, operands)
        ):
            return operands
        unread = operands_in(node, Role.TYPE, Role.TEMPLATE)
        return [operand for slot, operand in enumerate(operands) if slot not in unread]

    def _operands(self, value: Value) -> Sequence[Value | None]:
        node, graph = value.producer, value.graph
        if graph is None or value.tensor is not None:
            return []
        if node is None:
            return [] if graph is self._model.graph else self._arguments(graph, value)
        if node.op_type in ("Shape", "Size") and {*map(type, value.content or [None])} == {int}:
            return []
        slot = node.outputs.index(value)
        if (function := self._model.function_of(node)) is not None:
            return function.body.outputs[slot : slot + 1]
        if not is_regular(node):
            return node.reads()
        if node.op_type == "If":
            return [node.inputs[0], *(body.outputs[slot] for body in node.bodies)]
        body, is_loop = node.bodies[0], node.op_type == "Loop"
        first = node.inputs[2 * is_loop :][: carried_count(node)][slot : slot + 1]
        trips = [*node.inputs[:2], body.outputs[0]] if is_loop else []
        return [body.outputs[slot + is_loop], *first, *trips]

    def _arguments(self, body: Graph, formal: Value) -> Sequence[Value | None]:
        owner, slot = body.owner, body.inputs.index(formal)
        if owner is None:
            return [call.input(slot) for call in self._calls[body]]
        if not is_regular(owner):
            return owner.reads()
        is_loop = owner.op_type == "Loop"
        is_carried = is_loop <= slot < carried_count(owner) + 2 * is_loop
        return [owner.inputs[slot], body.outputs[slot - is_loop] if is_carried else None]


def _has_no_limit(loop: Node) -> bool:
    trips = loop.input(0)
    # Exporters write `while` with the largest trip count.
    return trips is None or any(type(n) is int and n > 1 << 20 for n in trips.content or ())
