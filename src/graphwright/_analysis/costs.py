"""Parameters and FLOPs, by node, operator and scope."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from graphwright._analysis.sizes import Binding
from graphwright._analysis.tags import SHAPE, WEIGHT, value_tags
from graphwright._analysis.weights import all_weights
from graphwright._dims import Size, maximum, total
from graphwright._dims.public import public
from graphwright._inference.call import is_data
from graphwright._inference.flops import flops_of
from graphwright._inference.packing import parameter_count
from graphwright._ir import Graph, Model, Node, sorted_nodes

_DEEPEST_SCOPE = 32
_MOST_FLOPS = 2**256  # of one node; loops within loops multiply their trips


class Cost(NamedTuple):
    """What a node, an operator or a scope costs.

    Attributes:
        nodes: The number of nodes.
        parameters: The elements of their weights.
        flops: An int or a dim. A multiply and an add are two.
    """

    nodes: int
    parameters: int
    flops: Size


@dataclass(frozen=True)
class Costs:
    """From `costs`. A shared weight counts once, at the first node that reads it.

    Attributes:
        parameters: The elements of all weights.
        flops: Those of the whole model, as an int or a dim.
        uncounted: The nodes whose FLOPs are not known, or not all of them.
        by_node: A `Cost` for each node.
        by_operator: One for each operator.
        by_scope: One for each prefix of node names up to a `/`, with the scopes inside it.
    """

    parameters: int
    flops: Size
    uncounted: list[str]
    by_node: dict[str, Cost] = field(repr=False)
    by_operator: dict[str, Cost] = field(repr=False)
    by_scope: dict[str, Cost] = field(repr=False)


def model_costs(model: Model, binding: Binding | None) -> Costs:
    counter = _Counter(model, binding)
    costs = {node: counter.node(node) for node in sorted_nodes(model.graph)}
    return Costs(
        parameters=counter.parameters,
        flops=public(total(cost.flops for cost in costs.values())),
        uncounted=[node.handle for node in counter.uncounted],
        by_node=_grouped(costs, lambda node: [node.handle]),
        by_operator=_grouped(costs, lambda node: [node.op_type]),
        by_scope=_grouped(costs, scopes_of),
    )


def scopes_of(node: Node) -> list[str]:
    parts = node.name.strip("/").split("/", _DEEPEST_SCOPE)[:-1]
    return ["/".join(parts[: depth + 1]) for depth in range(len(parts))]


def _grouped(costs: dict[Node, Cost], keys: Callable[[Node], Iterable[str]]) -> dict[str, Cost]:
    groups: dict[str, list[Cost]] = {}
    for node, cost in costs.items():
        for key in keys(node):
            groups.setdefault(key, []).append(cost)
    sums = {key: _sum(group) for key, group in groups.items()}
    return {key: Cost(nodes, count, public(flops)) for key, (nodes, count, flops) in sums.items()}


def _sum(costs: list[Cost]) -> Cost:
    if len(costs) == 1:
        return costs[0]
    return Cost(len(costs), sum(c.parameters for c in costs), total(c.flops for c in costs))


class _Counter:
    def __init__(self, model: Model, binding: Binding | None) -> None:
        self.tags = value_tags(model.graph)
        for function in model.functions.values():
            self.tags |= value_tags(function.body)
        self.uncounted: dict[Node, None] = {}
        self._binding = binding
        self._unread = {
            value: parameter_count(value, tensor)
            for value, tensor in all_weights(model)
            if self.tags.get(value) == WEIGHT
        }
        self.parameters = sum(self._unread.values())

    def node(self, node: Node) -> Cost:
        parameters = sum(self._unread.pop(value, 0) for value in filter(None, node.inputs))
        if bodies := [self._graph(body) for body in node.bodies]:
            parameters += sum(body.parameters for body in bodies)
            once = maximum(*(body.flops for body in bodies))
            repeats = self._settle(node, _repeats(node), 1)
            return Cost(1, parameters, self._within_limit(node, once * repeats, once))
        if node.outputs and node.outputs[0] and self.tags[node.output] == SHAPE:
            return Cost(1, parameters, 0)
        return Cost(1, parameters, self._settle(node, flops_of(node), 0))

    def _graph(self, graph: Graph) -> Cost:
        return _sum([self.node(node) for node in sorted_nodes(graph)])

    def _settle(self, node: Node, size: Size | None, otherwise: int) -> Size:
        assert node.graph is not None
        if size is not None:
            size = node.graph.facts.resolve(size)
            size = size if self._binding is None else self._binding.evaluate(size)
        return self._within_limit(node, size, otherwise)

    def _within_limit(self, node: Node, size: Size | None, otherwise: Size) -> Size:
        if size is None or (isinstance(size, int) and abs(size) > _MOST_FLOPS):
            self.uncounted[node] = None
            return otherwise
        return size


def _repeats(node: Node) -> Size | None:
    """How often a body runs at most."""
    if node.graph is None or node in node.graph.faults or node.graph.model.function_of(node):
        return None
    match node.domain, node.op_type:
        case "", "If":
            return 1
        case "", "Loop" if (limit := node.input(0)) is not None and limit.content:
            (count,) = limit.content
            is_open = isinstance(count, float) or is_data(count) or count == 2**63 - 1
            return None if is_open else maximum(count, 0)  # type: ignore[arg-type]
        case "", "Scan" if scanned := node.inputs[-node.attributes["num_scan_inputs"]]:
            axis: int = (node.attributes.get("scan_input_axes") or [0])[0]
            return scanned.shape[axis] if scanned.shape else None
    return None
