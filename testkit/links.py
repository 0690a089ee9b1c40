"""The IR verifier: structural invariants that hold between primitives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from graphwright._ir.graph import Graph
from graphwright._ir.model import Model
from graphwright._ir.nodes import Node
from graphwright._ir.order import predecessors


def broken_links(model: Model) -> Iterator[str]:
    for graph in model.graphs():
        yield from (f"in {graph.name!r}: {text}" for text in _of_values(graph))
        for node in graph.nodes:
            yield from (f"the {node.label} {text}" for text in _of_node(graph, node))


def _of_values(graph: Graph) -> Iterator[str]:
    made = [value for node in graph.nodes for value in node.outputs if value is not None]
    given = dict.fromkeys([*graph.inputs, *graph.initializers])
    if Counter([*given, *made]) != Counter(graph.values.values()):
        yield "the values by name are not the inputs, initializers and nodes' outputs"
    outputs = set(graph.outputs)
    for name, value in graph.values.items():
        if value.name != name or value.graph is not graph or name not in graph.model.names:
            yield f"{value} is listed as {name!r}, or its name is not reserved"
        if value.is_output != (value in outputs):
            yield f"{value} is wrong about being an output"
        if value in given and value.producer is not None:
            yield f"{value} is given, but has a node"
        if value in graph.initializers and value.tensor not in (None, graph.initializers[value]):
            yield f"{value} has two tensors"
        for user, slot in value.uses:
            if user.graph is None or user.input(slot) is not value:
                yield f"{value} lists the {user.label}, which does not read it"
    if any(value.graph is not graph for value in outputs):
        yield "an output is of another graph"
    names = Counter(node.name for node in graph.nodes if node.name)
    if any(count > 1 for count in names.values()):
        yield f"two nodes are named {names.most_common(1)[0][0]!r}"
    elif any(graph.find_node(node.name) is not node for node in graph.nodes if node.name):
        yield "a node is not found by its name"
    if any(node.graph is not graph for node in graph.faults):
        yield "a fault is of a node that is gone"
    places = {node: place for place, node in enumerate(graph.nodes)}
    if graph.is_sorted and any(places[p] >= places[n] for n in places for p in predecessors(n)):
        yield "the nodes are not in running order, but are taken to be"


def _of_node(graph: Graph, node: Node) -> Iterator[str]:
    if node.graph is not graph:
        yield "is of another graph"
    for slot, value in enumerate(node.inputs):
        if value is not None and not graph.sees(value.graph):
            yield f"reads {value}, which it cannot see"
        if value is not None and (node, slot) not in value.uses:
            yield f"is not among the uses of {value}"
    if any(value is not None and value.producer is not node for value in node.outputs):
        yield "has an output that another node makes"
    if any(body.owner is not node or body.parent is not graph for body in node.bodies):
        yield "has a body of another node"
    if any(earlier.position > node.position for earlier in predecessors(node)):
        yield "comes before a node that it waits for"
    is_mutual = all(node in (earlier.before or ()) for earlier in node.after)
    if not is_mutual or any(node not in later.after for later in node.before or ()):
        yield "has a control edge with only one end"
