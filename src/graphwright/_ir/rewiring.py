"""Replaces all uses of a value, and eliminates the dead code that is left: for edits and rules."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from graphwright._ir.dtypes import FLOATS, DataType
from graphwright._ir.graph import Graph
from graphwright._ir.nodes import Node
from graphwright._ir.order import pull_producer, take_place
from graphwright._ir.tensors import Tensor
from graphwright._ir.values import Value


class Rewirer:
    """`pinned` values stay like outputs. With `heeds_edges`, so do awaited nodes."""

    def __init__(self, pinned: Collection[Value], heeds_edges: bool = False) -> None:
        self._pinned = pinned
        self._heeds_edges = heeds_edges

    def must_stay(self, value: Value) -> bool:
        """Whether the value must go on existing under its name."""
        return value.is_output or value in self._pinned

    def is_dead(self, node: Node) -> bool:
        for value in node.outputs:
            if value is not None and (value.uses or value.is_output or value in self._pinned):
                return False
        return not (node.before and self._heeds_edges)

    def erase(self, nodes: Iterable[Node]) -> int:
        """Removes those of the nodes that are dead, and all that only they needed."""
        candidates, erased = list(nodes), 0
        while candidates:
            node = candidates.pop()
            if node.graph is not None and self.is_dead(node):
                read = node.reads()
                if self._heeds_edges:
                    candidates.extend(node.after)
                node.graph.remove(node)
                erased += 1
                for value in read:
                    if value.producer is not None:
                        candidates.append(value.producer)
                    self.release(value)
        return erased

    def erase_values(self, values: Iterable[Value | None]) -> None:
        """The same, starting from values."""
        for value in filter(None, values):
            self.erase(filter(None, [value.producer]))
            self.release(value)

    def release(self, value: Value) -> None:
        """Follows up on a value that has lost a use: an initializer that has none left goes."""
        is_initializer = value.producer is None and value.tensor is not None
        if value.graph and is_initializer and not value.uses and not self.must_stay(value):
            value.graph.remove_value(value)

    def redirect(
        self, old: Value, new: Value, uses: Iterable[tuple[Node, int]] | None = None
    ) -> None:
        """The readers of `old`, or just these, read `new`."""
        for node, slot in list(old.uses if uses is None else uses):
            node.set_input(slot, new)

    def take_over(self, old: Value, new: Value) -> None:
        """Lets `new`'s node make `old`, which keeps its name, notes, uses and holders."""
        graph, maker = old.graph, new.producer
        assert graph is not None and maker is not None
        detach(old)
        if old.tensor is not new.tensor:
            old.set_tensor(new.tensor)
        maker.set_output(maker.outputs.index(new), old)
        self.redirect(new, old)
        graph.remove_value(new)

    def make_constant(self, old: Value, tensor: Tensor) -> None:
        """Turns a computed value into an initializer, in place."""
        graph, maker = old.graph, old.producer
        assert graph is not None and maker is not None
        detach(old)
        old.set_tensor(tensor)
        if old.is_output and graph is not graph.model.graph:  # a body must compute its outputs
            graph.link(node := Node("Constant", [], {"value": tensor}), [None])
            take_place(maker, [node])
            node.set_output(0, old)
        else:
            graph.set_default(old, tensor)


def fits_constant_node(graph: Graph, dtype: DataType) -> bool:
    """A body's constant outputs and a function's constants are saved as such nodes."""
    return graph is graph.model.graph or dtype in FLOATS or graph.opsets.get("", 9) >= 9


def detach(value: Value) -> None:
    """Frees a value of its node. A node that makes nothing else is then to be removed."""
    node, graph = value.producer, value.graph
    if node is None or graph is None:
        return
    stand_in = None
    if len(node.outputs) > 1:  # it may live on for those, and then needs a name in this place too
        stand_in = graph.define(Value(graph.model.unique_name("unused"), value.type))
    node.set_output(node.outputs.index(value), stand_in)


def add_identity(graph: Graph, value: Value, name: str = "") -> Value:
    """A copy of the value that a node of this graph makes. It is not inferred."""
    node = Node("Identity", [value])
    node.name = graph.model.unique_name("Identity", node)
    graph.link(node, [Value(name or node.name)])
    pull_producer(value, node)
    return node.output


def make_own_outputs(graph: Graph) -> None:
    """Gives each output a node of this graph that makes it alone, as bodies and functions need."""
    outputs: dict[Value, None] = {}
    for value in graph.outputs:
        if value.producer is None or value.graph is not graph or value in outputs:
            value = add_identity(graph, value)
        outputs[value] = None
    graph.set_outputs(list(outputs))
