"""What every group of builder methods works on."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, TypeAlias

from graphwright._eager import TensorHolder, Workspace
from graphwright._eager.node import Node as NodeView
from graphwright._eager.ops.gathering import gather
from graphwright._eager.subgraphs.bodies import BuiltApart
from graphwright._errors import GraphError, did_you_mean
from graphwright._ir import Graph, Model, Node, Value

Named: TypeAlias = TensorHolder | str
NodeLike: TypeAlias = NodeView | TensorHolder | str


class Slots:
    """The indices of the inputs or outputs. They may be given in any order, and so have gaps."""

    def __init__(self, graph: Graph, noun: str) -> None:
        self._graph, self.noun = graph, noun
        # One for each value of the graph's list, while there is a gap.
        self._indices: list[int] = []

    @property
    def _values(self) -> list[Value]:
        return self._graph.inputs if self.noun == "input" else self._graph.outputs

    def at(self, index: int) -> Value | None:
        indices = self._indices or range(len(self._values))
        slot = bisect_left(indices, index)
        return self._values[slot] if slot < len(indices) and indices[slot] == index else None

    def first_free(self) -> int:
        indices = self._indices
        if not indices:
            return len(self._values)
        return bisect_left(range(len(indices)), True, key=lambda slot: indices[slot] > slot)

    def claim(self, index: int) -> int:
        """Where in the graph's list a value with this free index goes."""
        journal, count = self._graph.journal, len(self._values)
        if not self._indices:
            if index == count:
                return count
            journal.set(self, "_indices", list(range(count)))
        slot = bisect_left(self._indices, index)
        self._indices.insert(slot, index)
        journal.record(self._indices.pop, slot)
        if self._indices[-1] == count:
            journal.set(self, "_indices", [])
        return slot

    def require_no_gap(self) -> None:
        if self._indices:
            noun, last = self.noun, self._indices[-1]
            raise GraphError(
                f"There is no {noun} {self.first_free()}, though there is {noun} {last}."
            )


class State(BuiltApart):
    def _start(self, space: Workspace) -> None:
        self._space, self._graph = space, space.graph
        self._inputs, self._outputs = Slots(space.graph, "input"), Slots(space.graph, "output")
        if not space.is_for_rules:
            space.owner, space.graph.space = self, space

    @property
    def _model(self) -> Model:
        return self._graph.model

    def _settled(self) -> Model:
        """The model, with no gap in its inputs and outputs. Call it before reading the whole."""
        if (graph := self._space.graph) is not self._model.graph:
            is_attached = graph.parent is None or graph.owner is not None
            raise GraphError(
                f"This works on a whole model, not in the body {graph.name!r}.",
                hint=f"{'give the body to its operator first, then ' * (not is_attached)}ask the "
                "outermost builder.",
            )
        self._require_no_gap()
        return self._model

    def _check_own_interface(self, noun: str) -> None:
        graph = self._graph
        if self._space.graph is not graph:
            raise GraphError(f"An {noun} of {graph.name!r} cannot be made inside a body.")
        if self._space.is_for_rules:
            raise RuntimeError(f"A rule cannot make an {noun} of the graph.")
        if graph is not graph.model.graph and graph is not graph.draft:
            raise GraphError(
                f"The {noun}s of {graph.name!r} are fixed by the nodes that run it.",
                hint="replace_value changes what it gives.",
            )

    def _require_no_gap(self) -> None:
        self._inputs.require_no_gap()
        self._outputs.require_no_gap()

    def _value_of(self, given: Named) -> Value:
        if isinstance(given, str):
            return self._space.find(given)
        value = self._own(given)
        self._space.check_visible(value)
        return value

    def _by_name(self, feeds: Mapping[Any, Any]) -> dict[str, Any]:
        if not isinstance(feeds, Mapping):
            raise TypeError(f"feeds is a dict of input name to array, not {feeds!r:.80}.")
        return {
            self._value_of(key).name if isinstance(key, TensorHolder) else key: feed
            for key, feed in feeds.items()
        }

    def _own(self, given: TensorHolder) -> Value:
        """A holder's value, which may be in any graph of this model."""
        if not isinstance(given, TensorHolder):
            raise TypeError(f"A TensorHolder or a value's name is needed, not {given!r:.80}.")
        if given._space.model is not self._model:
            gather(self._space, [given])  # raises: it is of another builder, or a reset one
        return given._present()

    def _node_of(self, given: NodeLike) -> Node:
        """The node that is given, has this name, or makes this value; it may be in any body."""
        if isinstance(given, NodeView):
            if given._space.model is not self._model:
                raise ValueError(f"The {given._node.label} belongs to another builder.")
            return given._present()
        if isinstance(given, str):
            graph = self._space.graph
            functions = self._model.functions.values() if graph is self._model.graph else ()
            roots = [graph, *(function.body for function in functions)]
            if node := next(filter(None, (root.find_node(given) for root in roots)), None):
                return node
            if graph.find(given) is None:
                names = [node.name for inner in graph.walk() for node in inner.nodes][-2000:]
                raise GraphError(f"There is no node named {given!r}.{did_you_mean(given, names)}")
        value = self._space.find(given) if isinstance(given, str) else self._own(given)
        if value.producer is None:
            raise GraphError(f"No node makes {value.name!r}: it is an input or a constant.")
        return value.producer
