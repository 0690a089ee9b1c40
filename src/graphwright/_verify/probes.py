"""Instrumentation: numbers that a scratch copy of a model hands out of its bodies and functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

import numpy as np

from graphwright._eager.ops.emitter import Emitter
from graphwright._ir import Graph, Node, TensorType, Value, sorted_nodes
from graphwright._ir.bodies import is_regular
from graphwright._ir.dtypes import FLOAT

Key = TypeVar("Key")


class Probes(Generic[Key]):
    """`read` gives a graph's own readings: float32 scalars, each with a key.

    Each graph gets one more result: a vector of those, and of the largest that its bodies and
    calls have had. A body that does not run reads 0.
    """

    def __init__(self, read: Callable[[Graph], Iterable[tuple[Value, Key]]]) -> None:
        self._read = read
        self._of_functions: dict[Graph, list[Key]] = {}

    def readings(self, graph: Graph) -> tuple[Value, list[Key]] | None:
        """The vector, and what each element is of."""
        emit, nodes = Emitter.on(graph), list(sorted_nodes(graph))
        own = list(self._read(graph))
        parts = [(_first_output(node, keys), keys) for node in nodes if (keys := self._of(node))]
        parts += [(emit("Reshape", scalar, [1]), [key]) for scalar, key in own]
        if not parts:
            return None
        vectors, keys_of = zip(*parts, strict=True)
        return emit("Concat", *vectors, axis=0), [key for some in keys_of for key in some]

    def _of(self, node: Node) -> list[Key]:
        """Makes the vector the first result of what the node runs."""
        assert node.graph is not None
        if (function := node.graph.model.function_of(node)) is not None:
            if (body := function.body) not in self._of_functions:
                self._of_functions[body] = []
                if (readings := self.readings(body)) is not None:
                    body.add_output(readings[0], 0)
                    self._of_functions[body] = readings[1]
            return self._of_functions[body]
        found = list(filter(None, map(self.readings, node.bodies if is_regular(node) else ())))
        for body in node.bodies if found else ():
            vectors = [v if v.graph is body else _zeros(body, len(keys)) for v, keys in found]
            if node.op_type == "If":
                body.add_output(Emitter.on(body)("Concat", *vectors, axis=0), 0)
                continue
            skip, start = int(node.op_type == "Loop"), _zeros(node.graph, len(found[0][1]))
            so_far = body.add_input(Value(body.model.unique_name("probe"), start.type), 2 * skip)
            body.add_output(Emitter.on(body)("Max", so_far, *vectors), skip)
            node.set_inputs([*node.inputs[: 2 * skip], start, *node.inputs[2 * skip :]])
        return [key for _, keys in found for key in keys]


def _zeros(graph: Graph, count: int) -> Value:
    return Emitter.on(graph)("Constant", value=np.zeros(count, np.float32))


def _first_output(node: Node, keys: list[Key]) -> Value:
    assert node.graph is not None
    vector = Value(node.graph.model.unique_name("probe"), TensorType(FLOAT, (len(keys),)))
    node.set_outputs([node.graph.define(vector), *node.outputs])
    return vector
