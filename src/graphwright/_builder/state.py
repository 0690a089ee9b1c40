"""What every group of builder methods works on."""

from __future__ import annotations

from graphwright._eager import TensorHolder, Workspace
from graphwright._eager.holder import gather
from graphwright._errors import GraphError
from graphwright._ir import Graph, Model, Value


class Slots(dict[int, Value]):
    """Inputs or outputs by index. They may be given in any order, so there may be gaps."""

    _searched = 0

    def first_free(self) -> int:
        while self._searched in self:
            self._searched += 1
        return self._searched


class State:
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
        for noun, slots in (("input", self._inputs), ("output", self._outputs)):
            if gaps := [index for index in range(len(slots)) if index not in slots]:
                raise GraphError(
                    f"There is no {noun} {gaps[0]}, though there is {noun} {max(slots)}."
                )
        self._graph.inputs = [self._inputs[index] for index in range(len(self._inputs))]
        self._graph.set_outputs([self._outputs[index] for index in range(len(self._outputs))])
        return self._model

    def _value_of(self, given: TensorHolder | str) -> Value:
        if isinstance(given, str):
            return self._space.find(given)
        if not isinstance(given, TensorHolder):
            raise TypeError(f"A TensorHolder or a value's name is needed, not {given!r:.80}.")
        value: Value = gather(self._space, [given])[1][0]
        self._space.check_visible(value)
        return value
