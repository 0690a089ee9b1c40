"""Finds where NaN or an infinity first arises, by running one node at a time."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from graphwright._analysis import Liveness
from graphwright._ir import AttributeRef, Graph, Model, Node, Value
from graphwright._ir.bodies import Link, links_of
from graphwright._runtime.single_nodes import Arguments, Datum, NodeRunner, loaded

Scope = ChainMap[Value, Datum]


@dataclass
class Origin(Exception):
    """The node, with its operands and results. It ends the search from any depth."""

    node: Node
    operands: list[Any]
    results: list[Any]
    within: list[str] = field(default_factory=list)  # the calls and iterations, innermost first


def find_nonfinite(model: Model, feeds: Mapping[str, Any]) -> Origin | None:
    """The feeds have been checked. An input without one has a default, is optional or is unread."""
    graph = model.graph
    given = {v: feeds.get(v.name, graph.initializers.get(v)) for v in graph.inputs}
    try:
        results = _Search(is_finite).run_graph(graph, ChainMap(dict(given)), None)
        if not _has_no_nan(results) and is_finite(feeds):
            # It comes of an infinity that the model holds, as where a mask covers a whole row.
            _Search(_has_no_nan).run_graph(graph, ChainMap(given), None)
    except Origin as origin:
        return origin
    return None


def is_finite(datum: Datum, test: Callable[[Any], Any] = np.isfinite) -> bool:
    """Whether all its numbers pass the test."""
    datum = loaded(datum)
    if isinstance(datum, list | tuple | Mapping):
        items = datum.values() if isinstance(datum, Mapping) else datum
        return all(is_finite(item, test) for item in items)
    has_numbers = isinstance(datum, np.ndarray) and datum.dtype.kind not in "OSU"
    return not (has_numbers or isinstance(datum, float)) or bool(test(datum).all())


def _has_no_nan(datum: Datum) -> bool:
    return is_finite(datum, lambda numbers: ~np.isnan(numbers))


def _reads_a_sign(node: Node) -> bool:
    """`1 / x < 0` is the one way to tell -0.0 from 0.0, so that infinity is meant."""
    if node.op_type != "Div" or (quotient := node.outputs[0]) is None or quotient.is_output:
        return False
    one = node.inputs[0] and node.inputs[0].tensor
    is_reciprocal = one is not None and bool((one.numpy() == 1).all())
    return is_reciprocal and {reader.op_type for reader, _ in quotient.uses} == {"Less"}


class _Search:
    def __init__(self, is_sound: Callable[[Datum], bool]) -> None:
        self._is_sound = is_sound
        self._runner = NodeRunner()
        self._liveness = cache(Liveness)

    def run_graph(self, graph: Graph, scope: Scope, arguments: Arguments | None) -> list[Any]:
        """The scope has the graph's inputs. A value is dropped once nothing is left to read it."""
        lifetimes = self._liveness(graph)
        for value, tensor in graph.initializers.items():
            scope.setdefault(value, tensor)
        for node, released in zip(lifetimes.nodes, lifetimes.released, strict=True):
            results = self._run_node(node, scope, arguments)
            scope.update((v, x) for v, x in zip(node.outputs, results, strict=False) if v)
            for value in released:
                scope.pop(value, None)
        return [loaded(scope.get(value)) for value in graph.outputs]

    def _run_node(self, node: Node, scope: Scope, arguments: Arguments | None) -> list[Any]:
        assert node.graph is not None
        if node.outputs and node.outputs[0] and (tensor := node.outputs[0].tensor):
            return [tensor]
        settings = _bound(node, arguments)
        if (function := node.graph.model.function_of(node)) is not None:
            pairs = zip(function.body.inputs, node.inputs, strict=False)
            inner = ChainMap({formal: scope[x] for formal, x in pairs if x and x in scope})
            with _within(f"the {node.label}"):
                return self.run_graph(function.body, inner, function.attributes | settings)
        links = links_of(node, settings)
        operands = [scope.get(value) if value else None for value in node.inputs]
        if links and node.op_type == "If":
            key = "then_branch" if loaded(operands[0]).item() else "else_branch"
            with _within(f"the {key} of the {node.label}"):
                return self.run_graph(node.attributes[key], scope.new_child(), arguments)
        if links and (results := self._iterate(node, links, operands, scope, arguments)):
            return results
        results = self._runner.run(node, scope, arguments)
        given = [*(scope.get(value) for value in node.reads()), *settings.values()]
        if not self._is_sound(results) and self._is_sound(given) and not _reads_a_sign(node):
            raise Origin(node, list(map(loaded, operands)), results)
        return results

    def _iterate(
        self,
        node: Node,
        links: list[Link],
        operands: list[Datum],
        scope: Scope,
        arguments: Arguments | None,
    ) -> list[Any] | None:
        """None if there is no iteration: the shapes of what is stacked are then the runtime's."""
        (body,), is_loop, rows = node.bodies, node.op_type == "Loop", []
        given = dict(zip(links, map(loaded, operands), strict=False))
        state = [given[link] for link in given if link.results]  # with a Loop's condition in front
        for turn, items in enumerate(_counted(body, given[links[0]]) if is_loop else _items(given)):
            if is_loop and state[0] is not None and not state[0].item():
                break
            inputs = items + state[1:] if is_loop else state + items
            inner = scope.new_child(dict(zip(body.inputs, inputs, strict=True)))
            with _within(f"iteration {turn} of the {node.label}"):
                results = self.run_graph(body, inner, arguments)
            state = results[: len(state)]
            rows.append(results[len(state) :])
        columns = zip(links[len(given) :], zip(*rows, strict=True), strict=False)
        stacked = [np.stack(column[:: link.step], link.axis or 0) for link, column in columns]
        return state[is_loop:] + stacked if rows else None


def _counted(body: Graph, most: Any) -> Iterator[list[Any]]:
    """The counter and the condition of each iteration of a Loop."""
    shapes = [getattr(value.type, "static_shape", None) or () for value in body.inputs[:2]]
    for turn in count() if most is None else range(most.item()):
        yield [np.full(shapes[0], turn, np.int64), np.full(shapes[1], True)]


def _items(given: Mapping[Link, Any]) -> Iterator[list[Any]]:
    """Those of each iteration of a Scan. There are none unless the lengths agree."""
    scanned = [np.moveaxis(x, k.axis, 0)[:: k.step] for k, x in given.items() if k.axis is not None]
    for items in zip(*scanned, strict=True) if len(set(map(len, scanned))) == 1 else ():
        yield [np.array(item, order="C") for item in items]


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except Origin as origin:
        origin.within.append(place)
        raise


def _bound(node: Node, arguments: Arguments | None) -> dict[str, Any]:
    """Its attributes, with what the function's caller has given."""
    settings = {
        name: (arguments or {}).get(setting.name) if isinstance(setting, AttributeRef) else setting
        for name, setting in node.attributes.items()
    }
    return {name: setting for name, setting in settings.items() if setting is not None}
