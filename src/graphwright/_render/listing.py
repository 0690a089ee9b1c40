"""A graph as text, a line for each node."""

from __future__ import annotations

from graphwright._errors import printable
from graphwright._ir import Model, sorted_nodes


def listing(model: Model) -> str:
    graph = model.graph
    lines = [f"graph {graph.name}", *(f"  input {value}" for value in graph.inputs)]
    for node in sorted_nodes(graph):
        arguments = [value.name if value else "_" for value in node.inputs]
        arguments += [f"{name}={value}" for name, value in node.attributes.items()]
        results = ", ".join(str(value) for value in node.outputs if value)
        lines.append(f"  {results} = {node.op_type}({', '.join(arguments)})")
    lines += [f"  output {value}" for value in graph.outputs]
    return "\n".join(map(printable, lines))
