"""Removes what no output needs, before and after the loop."""

from __future__ import annotations

from graphwright._ir import Function, Graph, Model, Node
from graphwright._ir.reachability import reachable
from graphwright._rewrite.editor import Editor


def sweep_graphs(model: Model, editor: Editor) -> int:
    removed = 0
    for graph in list(model.graphs()):
        removed += editor.erase(graph.nodes)
    for graph in model.graphs():
        count = len(graph.initializers)
        for value in [value for value in graph.initializers if not value.uses]:
            editor.release(value)
        removed += count - len(graph.initializers)
    return removed


def calls_in(root: Graph) -> list[tuple[Node, Function]]:
    called = ((n, root.model.function_of(n)) for graph in root.walk() for n in graph.nodes)
    return [(node, function) for node, function in called if function is not None]


def called_bodies(root: Graph) -> set[Graph]:
    return {function.body for _, function in calls_in(root)}


def sweep_functions(model: Model) -> int:
    called = reachable([model.graph], called_bodies) if model.functions else {}
    unused = [key for key, function in model.functions.items() if function.body not in called]
    functions = model.journal.keep(model.functions)
    for key in unused:
        del functions[key]
    return len(unused)
