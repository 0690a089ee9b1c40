"""The values of a model for example inputs: computed when they are asked for, and kept."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Array, Model, Node, OptionalType, Value
from graphwright._ir.bodies import Link, graphs_within, is_regular, links_of
from graphwright._ir.edits import Edit
from graphwright._ir.order import topological
from graphwright._ir.snapshots import snapshot
from graphwright._ir.tensors import read_only
from graphwright._runtime.feeds import FeedChecker
from graphwright._runtime.single_nodes import Datum, NodeRunner, loaded


@dataclass(slots=True)
class _Run:
    recipe: list[object]  # all that the results rest on, compared by identity
    results: list[Any]


class Examples:
    """A new node changes no earlier value. Those after an edit are checked, not computed, anew."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.feeds: dict[Value, Any] = {}
        self._runner = NodeRunner()
        self._runs: dict[Node, _Run] = {}
        self._starts: dict[Value, Link] = {}  # of the bodies that are being traced
        self._current: dict[Value, Datum] = {}
        self._edits: int | None = None  # the model's count, up to which `_current` holds
        self._is_linked = True  # the uses of a value lead to all in `_current` that rests on it

    def give(self, feeds: Mapping[str, Any]) -> None:
        """Adds examples, which must fit their inputs and the examples that stay."""
        graph = self._model.graph
        checked = self._checked(self.by_name() | dict(feeds))
        given = {graph.values[name]: _each_array(snapshot, checked[name]) for name in feeds}
        if not self._current.keys().isdisjoint(given):
            self._doubt()
        self._model.journal.record(self._doubt)
        self._model.journal.set(self, "feeds", self.feeds | given)

    def by_name(self) -> dict[str, Any]:
        return {v.name: self.feeds[v] for v in self._model.graph.inputs if v in self.feeds}

    def for_copy(self, model: Model) -> Examples:
        made = Examples(model)
        made.feeds = {model.graph.values[name]: feed for name, feed in self.by_name().items()}
        return made

    def stand_in(
        self, formals: Iterable[Value], actuals: Iterable[Value | None], axis: int | None = None
    ) -> None:
        """For a body that has no node yet. With `axis`, its inputs are items of those values."""
        for formal, actual in zip(formals, actuals, strict=True):
            if actual is not None:
                self._starts[formal] = Link(actual=actual, axis=axis)

    def of(self, value: Value) -> Any:
        if self._edits != self._model.edits or self._model.is_rewriting:
            self._begin()
        current = self._current
        for each in topological([value], lambda v: () if v in current else self._sources(v)):
            if each not in current:
                self._settle(each)
        return _each_array(read_only, loaded(current[value]))

    def follow(self, edit: Edit) -> None:
        """Forgets what follows from the edit. If that cannot be told, all is checked later."""
        model, current = self._model, self._current
        in_function = any(graph.root is not model.graph for graph in edit.graphs)
        if self._edits != model.edits - 1 or in_function or not self._is_linked:
            return
        model.journal.record(self._doubt)
        self._edits = model.edits
        stale = [*edit.constants, *(value for value in edit.released if value.graph is None)]
        stale += [v for node, was in edit.before.items() for v in (*was.outputs, *_reached(node))]
        for value in stale:
            if value in current:
                del current[value]
                stale += [later for user in value.users for later in _reached(user)]
            if value.graph is None and value.producer is not None:
                self._runs.pop(value.producer, None)

    def _checked(self, feeds: Mapping[str, Any]) -> dict[str, Any]:
        return FeedChecker(self._model.graph, needed=(), noun="example").check(feeds)

    def _doubt(self) -> None:
        self._edits = None

    def _begin(self) -> None:
        try:
            self._checked(self.by_name())
        except GraphError as error:
            hint = "the inputs have been edited: set_examples gives new ones."
            raise type(error)(error.message, hint=hint) from None
        self._current, self._is_linked = {}, True
        self._runs = {node: run for node, run in self._runs.items() if node.graph}
        self._starts = {value: start for value, start in self._starts.items() if value.graph}
        self._edits = self._model.edits
        self._model.journal.record(self._doubt)  # the edit may yet be taken back

    def _sources(self, value: Value) -> list[Value]:
        if value.tensor is not None:
            return []
        if value.producer is not None:
            return value.producer.reads()
        start = self._start_of(value)
        return [start.actual] if isinstance(start, Link) and start.actual else []

    def _settle(self, value: Value) -> None:
        """Its sources are current."""
        current, node, graph = self._current, value.producer, value.graph
        if graph is not None and graph is not self._model.graph:
            self._is_linked &= graph.owner is not None and graph.draft is None
        if value.tensor is not None:
            current[value] = value.tensor
        elif node is not None:
            recipe = [*_recipe(node), *(current[source] for source in node.reads())]
            run = self._runs.get(node)
            if run is None or list(map(id, run.recipe)) != list(map(id, recipe)):
                run = self._runs[node] = _Run(recipe, self._runner.run(node, current))
            current.update((v, x) for v, x in zip(node.outputs, run.results, strict=True) if v)
        elif not (isinstance(start := self._start_of(value), Link) and start.actual):
            current[value] = start
        elif start.axis is None:
            current[value] = current[start.actual]
        elif (items := loaded(current[start.actual])).shape[start.axis]:
            current[value] = np.asarray(items.take(min(start.step, 0), start.axis))
        else:
            raise GraphError(f"The example of {start.actual.name!r} has no item to scan.")

    def _start_of(self, value: Value) -> Link | Datum:
        """For an input of any graph. That of a body is as in the first iteration."""
        graph = value.graph
        assert graph is not None
        if value in self.feeds:
            return self.feeds[value]
        if graph.owner is not None and is_regular(graph.owner):
            link = links_of(graph.owner)[graph.inputs.index(value)]
            if link.actual and not link.is_counter:
                return link
            shape = getattr(value.type, "static_shape", None) or ()
            return np.full(shape, 0 if link.is_counter else True)
        if value in self._starts:
            return self._starts[value]
        if value in graph.initializers:
            return graph.initializers[value]
        if graph is not self._model.graph:
            raise GraphError(
                f"{value.name!r} is an input of the body {graph.name!r}, and has no one value."
            )
        if isinstance(value.type, OptionalType):
            return None
        raise GraphError(
            f"The input {value.name!r} has no example.",
            hint="create_input(..., example=array) or set_examples(feeds) gives one.",
        )


def _reached(node: Node) -> list[Value]:
    """The values that change when the node does, if it is only through the nodes around it."""
    owners = [graph.owner for graph in node.graph.lineage()] if node.graph else []
    return [*node.defined(), *(v for owner in owners if owner for v in owner.outputs if v)]


def _recipe(node: Node) -> Iterator[object]:
    """What the node does, as objects of which an edit replaces one or more."""
    assert node.graph is not None
    yield from (node.op_type, node.attributes, node.graph.opsets.get(node.domain))
    yield from (value is None for value in node.inputs)
    yield from node.outputs
    for graph in graphs_within([node]):
        yield from (*graph.inputs, *graph.outputs, *graph.initializers.values())
        for inner in graph.nodes:
            yield from (inner.op_type, inner.attributes, *inner.inputs, *inner.outputs)


def _each_array(change: Callable[[Array], Array], datum: Any) -> Any:
    if isinstance(datum, list):
        return [_each_array(change, item) for item in datum]
    return change(datum) if isinstance(datum, np.ndarray) else datum
