"""Removes what no output needs, before and after the loop."""

from __future__ import annotations

from graphwright._ir import Model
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


def sweep_functions(model: Model) -> int:
    called = set()
    pending = [model.graph] if model.functions else []
    while pending:
        for graph in pending.pop().walk():
            for function in map(model.function_of, graph.nodes):
                if function is not None and function not in called:
                    called.add(function)
                    pending.append(function.body)
    unused = [key for key, function in model.functions.items() if function not in called]
    functions = model.journal.keep(model.functions)
    for key in unused:
        del functions[key]
    return len(unused)
