"""Brings what a function or a body does into the main graph, where it can be cut."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from graphwright._debug.reduce.subgraphs import Subgraphs
from graphwright._eager.ops.emitter import Emitter
from graphwright._errors import GraphError
from graphwright._inference.editing import editing
from graphwright._ir import Copier, Graph, Model, Node, Value, sorted_nodes
from graphwright._ir.bodies import Link, is_regular, links_of
from graphwright._ir.copies import copy_model
from graphwright._passes.edit.interface import cut
from graphwright._rewrite.inlining import inline_functions


def openings(model: Model, subgraphs: Subgraphs) -> Iterator[Model]:
    """Copies of the model with its functions inlined, or with one pass of a body for its end."""
    if model.functions:
        with suppress(GraphError):  # then the call is as far as it goes
            inlined = copy_model(model)
            with editing(inlined, "inline the functions", keeps_meaning=True, tolerant=True):
                inline_functions(inlined)
            yield inlined
    for place, node in enumerate(list(sorted_nodes(model.graph))):
        for key in _ways_in(node, subgraphs) if is_regular(node) else ():
            opened = copy_model(model)
            if _open(list(opened.graph.nodes)[place], key):
                yield opened


def _ways_in(node: Node, subgraphs: Subgraphs) -> list[str]:
    """Of an If, the branch that is taken comes first. A runtime may refuse to load the other."""
    if node.op_type != "If":
        return ["body"]
    branches, condition = ["then_branch", "else_branch"], node.input(0)
    with suppress(GraphError):
        if condition and not np.all(subgraphs.values([condition.name])[condition.name]):
            branches.reverse()
    return branches


def _open(node: Node, key: str) -> bool:
    graph, body = node.graph, node.attributes[key]
    assert graph is not None
    model = graph.model
    with editing(model, "open a body", whole=True, tolerant=True):
        copier = Copier(
            _first_arguments(graph, node),
            lambda name: model.free_name(name) if name in graph.values else name,
        )
        nodes = set(copier.copy_contents(body, graph))
        ends = [value for value in map(copier.copy_of, body.outputs) if value.producer in nodes]
        if ends:
            cut(graph, [], list(dict.fromkeys(ends)))
    return bool(ends)


def _first_arguments(graph: Graph, node: Node) -> dict[Value, Value | None]:
    emit = Emitter.on(graph)
    zero, true = (emit("Constant", value=np.array(x)) for x in (np.int64(0), True))

    def first(link: Link) -> Value:
        if link.axis is not None:
            return emit("Gather", link.actual, min(link.step, 0), axis=link.axis)
        return zero if link.is_counter else link.actual or true

    return {link.formal: first(link) for link in links_of(node) if link.formal}
