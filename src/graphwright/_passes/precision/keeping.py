"""The nodes that a user's `keep` stands for."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from graphwright._errors import GraphError, did_you_mean
from graphwright._ir import Model, Node, sorted_nodes
from graphwright._ir.bodies import graphs_within
from graphwright._passes.lowering.conversion import inline
from graphwright._schemas.catalogue import history

_MARK = "graphwright.keep"  # in a node's metadata, which its copies inherit
_MOST_SUGGESTED = 2000


def all_nodes(model: Model) -> Iterator[Node]:
    """Graph by graph, each in running order."""
    return (node for graph in model.graphs() for node in sorted_nodes(graph))


def kept_nodes(model: Model, keep: Iterable[Node | str], remarks: list[str]) -> set[Node]:
    """A name is that of a node, an operator, a value that is made, or a weight that is read.

    A node is kept with all that is in its bodies or its function.
    """
    by_name: dict[str, list[Node]] = {}
    for node in all_nodes(model):
        weights = [value for value in node.inputs if value is not None and value.tensor is not None]
        values = [value.name for value in [*node.outputs, *weights] if value is not None]
        for name in filter(None, [node.op_type, node.name, *values]):
            by_name.setdefault(name, []).append(node)
    pending: list[Node] = []
    for given in keep:
        if isinstance(given, Node):
            pending.append(given)
        elif given in by_name:
            pending += by_name[given]
        elif history("", given):
            remarks.append(f"`keep` names {given}, but the model has no such node.")
        else:
            offer = did_you_mean(given, list(by_name)[:_MOST_SUGGESTED])
            raise GraphError(f"keep: there is no node, operator or weight named {given!r}.{offer}")
    return with_bodies(pending)


def with_bodies(nodes: Collection[Node]) -> set[Node]:
    """And all that is in their bodies and functions."""
    return set(nodes).union(*(graph.nodes for graph in graphs_within(nodes)))


def inline_keeping(model: Model, kept: set[Node]) -> set[Node]:
    """Inlines the local functions, and gives the nodes that now stand for the kept ones."""
    for node in kept:
        node.noted().metadata[_MARK] = ""
    inline(model, set(model.functions.values()), "inline the functions")
    heirs = {node for node in all_nodes(model) if node.notes and _MARK in node.notes.metadata}
    for node in heirs:
        del node.noted().metadata[_MARK]
    return heirs
