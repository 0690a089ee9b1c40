"""How large and how deep a model may be. Those of one tensor are in `_ir.tensors`."""

from __future__ import annotations

from dataclasses import dataclass, field

from onnx import AttributeProto

from graphwright._errors import GraphError
from graphwright._ir import AttributeRef, Function, Graph, Model, Node
from graphwright._ir.graph import graphs_in
from graphwright._ir.model import DEEPEST_CALLS, DEEPEST_NESTING

LARGEST_PROTO = 2**31 - 1  # bytes
MOST_NODES_CALLED = 10_000_000  # by one function, with those of the functions that it calls
_GRAPH_KINDS = (AttributeProto.GRAPH, AttributeProto.GRAPHS)


def too_deep() -> GraphError:
    return GraphError(f"The model is nested too deeply: the limit is {DEEPEST_NESTING} levels.")


@dataclass(slots=True)
class _Extent:
    """Of a graph with all calls in it expanded."""

    nodes: int = 0
    depth: int = 0
    # For each graph that the function's caller passes: how often it is copied, and how far down.
    references: dict[str, tuple[int, int]] = field(default_factory=dict)

    def include(self, other: _Extent, times: int, below: int) -> None:
        self.nodes += other.nodes * times
        self.depth = max(self.depth, other.depth + below)
        for name, (copies, depth) in other.references.items():
            earlier, deepest = self.references.get(name, (0, 0))
            self.references[name] = earlier + copies * times, max(deepest, depth + below)


def check_calls(model: Model) -> None:
    """Refuses functions that call themselves, or whose calls go too deep or too wide."""
    measured: dict[Graph, _Extent] = {}
    path: list[Function] = []

    def check_depth(depth: int) -> None:
        if depth > DEEPEST_CALLS:
            raise GraphError(
                f"Functions and bodies are nested too deeply: the limit is {DEEPEST_CALLS} levels."
            )

    def check_nodes(count: int, function: Function) -> None:
        if count > MOST_NODES_CALLED:
            raise GraphError(
                f"The calls in the function {function.name!r} expand past the limit of "
                f"{MOST_NODES_CALLED:,} nodes."
            )

    def of_graph(graph: Graph, above: int) -> _Extent:
        if graph not in measured:
            check_depth(above)
            extent = _Extent(len(graph.nodes))
            for node in graph.nodes:
                add_node(extent, node, above + 1)
            measured[graph] = extent
        check_depth(above + measured[graph].depth)
        return measured[graph]

    def add_node(extent: _Extent, node: Node, above: int) -> None:
        settings, function, called = node.attributes, model.function_of(node), _Extent()
        if function is not None:
            called, settings = of_function(function, above), {**function.attributes, **settings}
            extent.include(_Extent(called.nodes, called.depth), 1, 1)
        for name, setting in settings.items():
            times, below = called.references.get(name, (1, 0))
            if isinstance(setting, AttributeRef) and setting.kind in _GRAPH_KINDS:
                extent.include(_Extent(references={setting.name: (1, 0)}), times, below + 1)
            for body in graphs_in(setting):
                extent.include(passed := of_graph(body, above), times, below + 1)
                if function is not None:
                    check_nodes(passed.nodes * times, function)

    def of_function(function: Function, above: int) -> _Extent:
        if function in path:
            cycle = " calls ".join(repr(f.name) for f in [*path[path.index(function) :], function])
            raise GraphError(f"A function that calls itself (a recursive one) has no end: {cycle}.")
        path.append(function)
        extent = of_graph(function.body, above)
        path.pop()
        check_nodes(extent.nodes, function)
        return extent

    if model.functions:
        for function in model.functions.values():
            of_function(function, 1)
        of_graph(model.graph, 0)
