"""A graph as text, a line for each node."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from graphwright._analysis import Liveness, value_tags
from graphwright._errors import GraphError, printable
from graphwright._ir import AttributeRef, Function, Graph, Node, Tensor, Value, sorted_nodes
from graphwright._ir.graph import graphs_in

_INDENT = "  "
_MOST_ELEMENTS = 8  # of a tensor that is spelt out
_MOST_ITEMS = 16  # of a list attribute


def listing(
    graph: Graph, *, tags: bool = False, releases: bool = False, inplace: bool = False
) -> str:
    opsets = ", ".join(f"{domain or 'opset'} {version}" for domain, version in graph.opsets.items())
    sections = [(f"graph {graph.name}  # {opsets}", graph)]
    if graph is graph.model.graph:
        sections += [(_heading(f), f.body) for f in graph.model.functions.values()]
    return "\n\n".join(
        "\n".join(map(printable, [heading, *_Lister(body, tags, releases, inplace).lines(body)]))
        for heading, body in sections
    )


def _heading(function: Function) -> str:
    name = _qualified(function.domain, function.name, function.overload)
    settings = [
        key if default is None else f"{key}={attribute_text(default)}"
        for key, default in function.attributes.items()
    ]
    return f"function {name}" + (f"({', '.join(settings)})" if settings else "")


def _qualified(domain: str, name: str, overload: str) -> str:
    return (f"{domain}." if domain else "") + name + (f":{overload}" if overload else "")


class _Lister:
    def __init__(self, graph: Graph, tags: bool, releases: bool, inplace: bool) -> None:
        self._tags = value_tags(graph) if tags else {}
        self._released: dict[Node, list[Value]] = {}
        self._reused: dict[Node, int] = {}
        for lifetimes in Liveness(graph).walk() if releases or inplace else ():
            if releases:
                self._released.update(zip(lifetimes.nodes, lifetimes.released, strict=True))
            if inplace:
                self._reused |= lifetimes.reused

    def lines(self, graph: Graph, indent: str = _INDENT) -> Iterator[str]:
        for value in graph.inputs:
            default = " (has a default)" if value in graph.initializers else ""
            yield f"{indent}input {self._value(value)}{default}"
        for value in graph.initializers:
            if (tensor := value.tensor) is not None:
                elements = f" = {attribute_text(tensor)}" if tensor.size <= _MOST_ELEMENTS else ""
                yield f"{indent}const {self._value(value)}{elements}"
        for node in sorted_nodes(graph):
            yield indent + self._call(node)
            for key, attribute in node.attributes.items():
                for body in graphs_in(attribute):
                    yield f"{indent}{_INDENT}{key}: graph {body.name}"
                    yield from self.lines(body, indent + _INDENT * 2)
        for value in graph.outputs:
            yield f"{indent}output {self._value(value)}"

    def _value(self, value: Value) -> str:
        return f"{value} <{self._tags[value]}>" if value in self._tags else str(value)

    def _call(self, node: Node) -> str:
        results = ", ".join("_" if value is None else self._value(value) for value in node.outputs)
        arguments = ["_" if value is None else value.name for value in node.inputs]
        arguments += [
            f"{key}={attribute_text(value)}"
            for key, value in node.attributes.items()
            if not graphs_in(value)
        ]
        remarks = []
        if node.after:
            remarks.append(f"after {', '.join(n.handle for n in node.after)}")
        if node in self._reused:
            remarks.append(f"in place of {arguments[self._reused[node]]}")
        if released := self._released.get(node):
            remarks.append(f"releases {', '.join(value.name for value in released)}")
        operator = _qualified(node.domain, node.op_type, node.overload)
        comment = f"  # {'; '.join(remarks)}" if remarks else ""
        return f"{results} = {operator}({', '.join(arguments)}){comment}"


def attribute_text(value: object) -> str:
    match value:
        case AttributeRef(name=name):
            return f"@{name}"
        case Tensor() if value.size <= _MOST_ELEMENTS:
            with suppress(GraphError):  # its elements cannot be read, but its type can be shown
                return attribute_text(value.numpy().tolist())
        case tuple() | list():
            more = [f"... {len(value)} in all"] if len(value) > _MOST_ITEMS else []
            return f"[{', '.join([*map(attribute_text, value[:_MOST_ITEMS]), *more])}]"
        case float():
            return repr(float(f"{value:.7g}"))  # as many digits as a float32 has
    return repr(value)
