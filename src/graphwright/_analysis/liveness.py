"""Liveness analysis: when each computed value dies, and which outputs reuse a buffer in place."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import TypeAlias

from graphwright._analysis.sizes import footprints_in
from graphwright._dims import Size
from graphwright._inference.descriptions import Trait, operators_with
from graphwright._ir import Graph, Node, TensorType, Value, sorted_nodes

CallPeaks: TypeAlias = dict[Hashable, Size | None]  # those that `call_peak` has worked out

# By name, as every node of every saved model is asked.
_IN_PLACE = {*operators_with(Trait.VIEW), *operators_with(Trait.ELEMENTWISE)}
_BROADCASTING = set(operators_with(Trait.BROADCASTS))


def computed_outputs(node: Node) -> list[Value]:
    """Those of a Constant are not."""
    return [value for value in node.outputs if value is not None and value.tensor is None]


class Liveness:
    """Of one graph, with its nodes in their running order or in another that is given."""

    def __init__(
        self, graph: Graph, order: Iterable[Node] | None = None, calls: CallPeaks | None = None
    ) -> None:
        self.graph, self.calls = graph, {} if calls is None else calls
        self.nodes = list(sorted_nodes(graph) if order is None else order)
        self.footprints = footprints_in(graph)
        self.released: list[list[Value]] = []  # by step
        self.reused: dict[Node, int] = {}  # the input slot whose buffer the first output takes
        self.bodies: dict[Node, list[Liveness]] = {}
        self.captures: list[Value] = []  # so that a body is not walked once for each around it

        needed_later = set(graph.outputs)
        for node in reversed(self.nodes):
            reads = node.inputs
            if bodies := node.bodies:
                self.bodies[node] = [Liveness(body, calls=self.calls) for body in bodies]
                reads = [*reads, *(v for body in self.bodies[node] for v in body.captures)]
            dying = []
            for value in reads:
                if value not in needed_later and value is not None:
                    needed_later.add(value)
                    if value.graph is not graph:
                        self.captures.append(value)
                    elif value.producer is not None and value.tensor is None:
                        dying.append(value)
            if dying and node.op_type in _IN_PLACE and not node.domain:
                self._pair(node, dying)
            for value in node.outputs:
                if value not in needed_later and value is not None and value.tensor is None:
                    dying.append(value)
            self.released.append(dying)
        self.released.reverse()

    def _pair(self, node: Node, dying: list[Value]) -> None:
        output = node.outputs[0] if node.outputs else None
        if output is None or type(made := output.type) is not TensorType:
            return
        if (footprint := self.footprints[made]) is None:
            return
        if (first := node.inputs[0]) is dying[0] and first.type is made:  # as it mostly is
            self.reused[node] = 0
            return
        follows = node.op_type not in _BROADCASTING  # as many elements, whatever the shapes say
        for slot, value in enumerate(node.inputs[:1] if follows else node.inputs):
            if value is None or value not in dying or type(given := value.type) is not TensorType:
                continue
            # Equal bytes are not enough: a broadcast operand of a wider type is read repeatedly.
            if given is made or (
                given.dtype.bits == made.dtype.bits
                and self.footprints[given] is not None
                and (follows or self.footprints[given] == footprint)
            ):
                self.reused[node] = slot
                return

    def walk(self) -> Iterator[Liveness]:
        """These and the lifetimes of all nested bodies, outer ones first."""
        yield self
        for bodies in reversed(self.bodies.values()):
            for body in bodies:
                yield from body.walk()
