"""Parts of a model that run alone, on the operands that their nodes have in the whole."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from graphwright._debug.reduce.cases import RuntimePair
from graphwright._dims import VARIES, Kind, Size, as_symbol
from graphwright._eager.subgraphs.loop_types import without_symbols
from graphwright._inference.declared import declare
from graphwright._inference.editing import editing
from graphwright._ir import (
    ArrayTensor,
    DataType,
    Model,
    Node,
    Tensor,
    TensorType,
    Value,
    as_data_type,
    sorted_nodes,
)
from graphwright._ir.reachability import reachable
from graphwright._passes.edit.interface import set_input_type
from graphwright._runtime import needed_part
from graphwright._runtime.needed import cut_apart
from graphwright._runtime.runner import Feeds, Results, RuntimeFailure
from graphwright._runtime.runtimes import Runtime
from graphwright._runtime.trials import is_random
from graphwright._verify.sources import Sources

_LONGEST_SHAPE = 8  # elements


class Subgraphs:
    """A model, with the values that it has on some feeds.

    `nodes` are those that a part may have or lack. Any other goes with the nodes that read it: one
    that makes what cannot be fed and, unless `cuts_constants`, one that computes a constant.
    """

    def __init__(
        self, model: Model, feeds: Feeds, runtimes: RuntimePair, cuts_constants: bool
    ) -> None:
        self.model, self.feeds, self._runtimes = model, feeds, runtimes
        self._known: Results | None = None
        graph, sources = self.model.graph, Sources(self.model)
        self._fed = sources.fed | {node.output for node in graph.nodes if is_random(node)}
        self._joints = {
            value: None
            for node in sorted_nodes(graph)
            for value in _results_of(node)
            if 0 < value.dtype < DataType.DT_BFLOAT16  # so it passes to a runtime as a NumPy array
            and (cuts_constants or value in sources.variable)
        }
        self._ends = dict.fromkeys([*self._joints, *graph.outputs])
        self.nodes = [
            node
            for node in graph.nodes
            if any(v in self._joints or v.is_output or not v.uses for v in _results_of(node))
        ]

    def values(self, names: Collection[str]) -> Results:
        """Raises if neither runtime gets as far as them."""
        if not names:
            return {}
        if self._known is None:
            self._known = {}
            with suppress(RuntimeFailure):  # it may still get as far as these
                self._known = self._computed(self._ends, self._runtimes.baseline)
        if missing := [self.model.graph.values[n] for n in names if n not in self._known]:
            try:
                self._known |= self._computed(missing, self._runtimes.baseline)
            except RuntimeFailure:
                self._known |= self._computed(missing, self._runtimes.candidate)
        return {name: self._known[name] for name in names}

    def _computed(self, values: Iterable[Value], runtime: Runtime) -> Results:
        return runtime.run(needed_part(self.model, values), self.feeds)

    def part(self, nodes: Collection[Node], fixes_sizes: bool) -> tuple[Model, Feeds]:
        """A model of just these nodes, and its feeds."""
        chosen = set(nodes)
        kept = reachable(nodes, lambda n: (v.producer for v in n.reads() if v not in self._joints))
        starts = {v: None for node in kept for v in node.reads() if v in self._joints}
        graph = self.model.graph
        ends = [
            value
            for node in graph.nodes
            if node in chosen
            for value in _results_of(node)
            if value.is_output
            or not value.uses
            or (value in self._joints and any(u.within(graph) not in kept for u, _ in value.uses))
        ]
        return self._cut([v for v in starts if v.producer not in kept], ends, fixes_sizes)

    def steps(self) -> tuple[Model, Feeds]:
        """A model in which each node stands apart and makes outputs, and its feeds."""
        return self._cut([v for v in self._joints if v.uses], list(self._ends), True)

    def _cut(
        self, starts: list[Value], ends: list[Value], fixes_sizes: bool
    ) -> tuple[Model, Feeds]:
        operands = self.values([value.name for value in starts if value.tensor is None])
        stand_ins = {v: v.tensor or self._stand_in(v, operands[v.name]) for v in starts}
        model, fed = cut_apart(self.model, stand_ins, dict.fromkeys(ends))
        feeds = {**self.feeds, **{name: operands[value.name] for name, value in fed.items()}}
        with editing(model, "cut the model", whole=True, tolerant=True):
            if fixes_sizes:
                _fix_sizes(model, feeds)
        for value in model.graph.outputs:  # runtimes do not read our formulas
            if not (value.notes and value.notes.declared):
                value.set_type(value.type.map_sizes(_plain), None)
        return model, {v.name: feeds[v.name] for v in model.graph.inputs if v.name in feeds}

    def _stand_in(self, value: Value, array: Any) -> Tensor | TensorType:
        """A constant where runtimes may need one, as for a shape."""
        is_shape = array.dtype == np.int64 and array.ndim <= 1 and array.size <= _LONGEST_SHAPE
        if is_shape or value not in self._fed:
            return ArrayTensor(array)
        shape = value.shape or (VARIES,) * array.ndim
        return TensorType(as_data_type(array.dtype), tuple(map(_plain, shape)))


def _results_of(node: Node) -> list[Value]:
    """The outputs that are read; or else the first, for a runtime may fail on a dead node too."""
    made = list(filter(None, node.outputs))
    return [value for value in made if value.uses or value.is_output] or made[:1]


def _plain(size: Size) -> Size:
    """A number, or the name of an input's size."""
    symbol = as_symbol(size)
    return size if isinstance(size, int) or (symbol and symbol.kind is Kind.INPUT) else VARIES


def _fix_sizes(model: Model, feeds: Feeds) -> None:
    graph = model.graph
    for value in graph.inputs:
        feed, has_default = feeds.get(value.name), value in graph.initializers
        if isinstance(feed, np.ndarray) and isinstance(value.type, TensorType) and not has_default:
            set_input_type(value, TensorType(value.type.dtype, feed.shape))
    for value in (v for inner in graph.walk() for v in inner.values.values()):
        is_input = value.graph is graph and value.producer is None
        if value.notes and value.notes.declared and not is_input:
            declare(value, without_symbols(value.notes.declared))
