"""Structural hashes of a graph's nodes, which depend on neither their names nor their order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from graphwright._inference.keys import Numbers, TensorKey, attributes_key, node_key, setting_key
from graphwright._inference.randomness import Determinism, determinism_of
from graphwright._ir import Function, Graph, Node, Value, sorted_nodes
from graphwright._ir.order import topological

ByNode: TypeAlias = dict[Node, int]


class Labels:
    """Gives equal things equal numbers, in both models."""

    def __init__(self) -> None:
        self._numbers = Numbers()
        self._hashes: dict[Graph, GraphHashes] = {}

    def number(self, *key: Hashable) -> int:
        return self._numbers[key]

    def hashes(self, graph: Graph) -> GraphHashes:
        if graph not in self._hashes:
            self._hashes[graph] = GraphHashes(graph, self)
        return self._hashes[graph]

    def of_graph(self, graph: Graph) -> int:
        return self.hashes(graph).fingerprint

    def of_setting(self, setting: Any) -> Hashable:
        return setting_key(setting, self.of_graph)


def called(node: Node) -> Function | None:
    return node.graph and node.graph.model.function_of(node)


def trimmed(values: Sequence[Value | None]) -> Sequence[Value | None]:
    end = len(values)
    while end and values[end - 1] is None:
        end -= 1
    return values[:end]


def is_constant(node: Node) -> bool:
    """Such a node counts as a weight of the nodes that read it."""
    return node.op_type == "Constant" and any(v and v.tensor is not None for v in node.outputs)


class GraphHashes:
    """Of one graph. A node's `kind` is its operator, and its `label` all but its neighbours."""

    def __init__(self, graph: Graph, labels: Labels) -> None:
        self.graph, self._labels = graph, labels
        self.nodes = [node for node in sorted_nodes(graph) if not is_constant(node)]
        self.kind = {node: self._kind(node) for node in self.nodes}
        self.label = {node: self._label(node) for node in self.nodes}
        # What is not constant: inputs, then captures.
        self.operands = {node: self._operands(node) for node in self.nodes}
        self.readers: dict[Value, list[tuple[Node, int]]] = defaultdict(list)
        for node, operands in self.operands.items():
            for slot, value in enumerate(operands):
                self.readers[value].append((node, slot))
        self.fingerprint = labels.number(*sorted(self.label.values()))

    def _kind(self, node: Node) -> int:
        return self._labels.number(*(["call"] if called(node) else [node.domain, node.op_type]))

    def _label(self, node: Node) -> int:
        labels, function = self._labels, called(node)
        settings = attributes_key(node, labels.of_graph)
        weights = tuple([v and v.tensor and TensorKey(v.tensor) for v in node.inputs])
        operator = labels.of_graph(function.body) if function else node.overload
        count = len(trimmed(node.inputs))
        return labels.number(self.kind[node], operator, settings, weights[:count])

    def _operands(self, node: Node) -> list[Value]:
        found = [value for value in node.inputs if value is not None and value.tensor is None]
        for key in sorted(node.attributes) if node.bodies else ():
            if isinstance(body := node.attributes[key], Graph):
                found += self._labels.hashes(body).captures
        return found

    @cached_property
    def captures(self) -> list[Value]:
        read = (value for node in self.canonical for value in self.operands[node])
        return list(dict.fromkeys(value for value in read if value.graph is not self.graph))

    @cached_property
    def canonical(self) -> list[Node]:
        """A running order that follows from the edges alone."""
        unread = [n for n in self.nodes if not any(v in self.readers for v in n.outputs if v)]
        roots = [*self._makers(self.graph.outputs), *sorted(unread, key=self.label.__getitem__)]
        return list(topological(roots, lambda node: self._makers(self.operands[node])))

    def _makers(self, values: Sequence[Value]) -> Iterator[Node]:
        return (v.producer for v in values if v.producer is not None and v.producer in self.kind)

    def futures(self, outputs: Sequence[Value], later: ByNode | None) -> ByNode:
        """For each node, a number for how its results are used: a step more than `later` tells.

        Without `later`, that is to the end. `outputs` are those of both graphs, in one order.
        """
        found: ByNode = {}
        places, later = {v: i for i, v in enumerate(outputs)}, found if later is None else later
        for node in reversed(self.nodes):
            uses = [
                (place, slot, self.kind[reader], later.get(reader, 0))
                for place, value in enumerate(node.outputs)
                if value is not None
                for reader, slot in self.readers.get(value, ())
            ]
            ends = [places.get(value) for value in node.outputs if value]
            found[node] = self._labels.number(*sorted(uses), *ends)
        return found

    @cached_property
    def twins(self) -> dict[Value, Value]:
        """Value numbering: for each result, the first that is computed in the same way."""
        twins: dict[Value, Value] = {}
        first: dict[Hashable, Node] = {}
        for node in self.nodes:
            if node.bodies or called(node) or determinism_of(node) is not Determinism.DETERMINISTIC:
                continue
            operands = [
                v and (TensorKey(v.tensor) if v.tensor else twins.get(v, v))
                for v in trimmed(node.inputs)
            ]
            twin = first.setdefault(node_key(node, tuple(operands)), node)
            twins |= {a: b for a, b in zip(node.outputs, twin.outputs, strict=True) if a and b}
        return twins
