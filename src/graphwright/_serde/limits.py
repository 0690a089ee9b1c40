"""How large and how deep a model may be. Those of one tensor are in `_ir.tensors`."""

from __future__ import annotations

from graphwright._errors import GraphError
from graphwright._ir import Function, Graph, Model
from graphwright._ir.model import DEEPEST_CALLS, DEEPEST_NESTING

LARGEST_PROTO = 2**31 - 1  # bytes
MOST_NODES_CALLED = 10_000_000  # by one function, with those of the functions that it calls


def too_deep() -> GraphError:
    return GraphError(f"The model is nested too deeply: the limit is {DEEPEST_NESTING} levels.")


def check_calls(model: Model) -> None:
    """Refuses functions that call themselves, or whose calls go too deep or too wide."""
    measured: dict[Function, tuple[int, int]] = {}
    path: list[Function] = []

    def check_depth(depth: int) -> None:
        if depth > DEEPEST_CALLS:
            raise GraphError(
                f"Functions and bodies are nested too deeply: the limit is {DEEPEST_CALLS} levels."
            )

    def of_graph(graph: Graph, above: int) -> tuple[int, int]:
        check_depth(above)
        depth, count = 0, len(graph.nodes)
        for node in graph.nodes:
            inner = [of_graph(body, above + 1) for body in node.bodies]
            if (function := model.function_of(node)) is not None:
                inner.append(of_function(function, above + 1))
            for below, nodes in inner:
                depth, count = max(depth, below + 1), count + nodes
        check_depth(above + depth)
        return depth, count

    def of_function(function: Function, above: int) -> tuple[int, int]:
        if function in path:
            cycle = " calls ".join(repr(f.name) for f in [*path[path.index(function) :], function])
            raise GraphError(f"A function that calls itself (a recursive one) has no end: {cycle}.")
        if function not in measured:
            path.append(function)
            measured[function] = of_graph(function.body, above)
            path.pop()
            if measured[function][1] > MOST_NODES_CALLED:
                raise GraphError(
                    f"The calls in the function {function.name!r} expand past the limit of "
                    f"{MOST_NODES_CALLED:,} nodes."
                )
        return measured[function]

    if model.functions:
        for function in model.functions.values():
            of_function(function, 1)
        of_graph(model.graph, 0)
