"""What every group of builder methods works on."""

from __future__ import annotations

from graphwright._eager import TensorHolder, Workspace
from graphwright._eager.holder import gather
from graphwright._eager.subgraphs.bodies import BuiltApart
from graphwright._errors import GraphError
from graphwright._ir import Graph, Model, Value


class Slots(dict[int, Value]):
    """Inputs or outputs by index. They may be given in any order, so there may be gaps."""

    _searched = 0

    def first_free(self) -> int:
        while self._searched in self:
            self._searched += 1
        return self._searched


class State(BuiltApart):
    _space: Workspace
    _inputs: Slots
    _outputs: Slots

    def _start(self, graph: Graph) -> None:
        self._space = Workspace(graph, self)
        self._graph = graph
        self._read_interface()

    def _read_interface(self) -> None:
        """To be called after an edit that has changed the graph's inputs or outputs."""
        self._inputs = Slots(enumerate(self._graph.inputs))
        self._outputs = Slots(enumerate(self._graph.outputs))

    @property
    def _model(self) -> Model:
        return self._graph.model

    def _settled(self) -> Model:
        """The model, with its inputs and outputs in order. Call it before reading the whole."""
        if self._space.graph.parent is not None:
            raise GraphError(
                f"This works on a whole model, not in the body {self._space.graph.name!r}.",
                hint="give the body to its operator first, then ask the outermost builder.",
            )
        self._order_interface()
        return self._model

    def _check_not_tracing(self, noun: str) -> None:
        if self._space.graph is not self._graph:
            raise GraphError(f"An {noun} of {self._graph.name!r} cannot be made inside a body.")

    def _order_interface(self) -> None:
        for noun, slots in (("input", self._inputs), ("output", self._outputs)):
            if gaps := [index for index in range(len(slots)) if index not in slots]:
                raise GraphError(
                    f"There is no {noun} {gaps[0]}, though there is {noun} {max(slots)}."
                )
        self._graph.inputs = [self._inputs[index] for index in range(len(self._inputs))]
        self._graph.set_outputs([self._outputs[index] for index in range(len(self._outputs))])

    def _value_of(self, given: TensorHolder | str) -> Value:
        if isinstance(given, str):
            return self._space.find(given)
        if not isinstance(given, TensorHolder):
            raise TypeError(f"A TensorHolder or a value's name is needed, not {given!r:.80}.")
        value: Value = gather(self._space, [given])[1][0]
        self._space.check_visible(value)
        return value
