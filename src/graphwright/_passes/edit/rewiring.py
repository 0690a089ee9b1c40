"""Replaces values and nodes, and removes what that leaves unread."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from graphwright._dims import VARIES
from graphwright._errors import DTypeError, GraphError, ShapeError
from graphwright._inference.formats import ND, axes_of, format_of
from graphwright._ir import Graph, Node, TensorType, Value, predecessors


def forget_declared(graph: Graph) -> None:
    """Drops the sizes stated for computed values. Only a custom operator's type is still needed."""
    for inner in graph.walk():
        for value in inner.values.values():
            notes, node = value.notes, value.producer
            if notes is None or (node is None and inner is graph):
                continue
            declared, notes.declared, notes.declared_proto = notes.declared, None, None
            if declared is not None and node is not None and node.domain:
                notes.declared = declared.map_sizes(lambda _: VARIES)


def outermost(node: Node, graph: Graph) -> Node:
    """The node of the graph that is this node, or has it in a body."""
    while node.graph is not graph and node.graph is not None and node.graph.owner is not None:
        node = node.graph.owner
    return node


def ancestors(values: Iterable[Value]) -> set[Node]:
    found: set[Node] = set()
    pending = [value.producer for value in values if value.producer is not None]
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += predecessors(node)
    return found


def detach(value: Value) -> Value:
    """Gives the value's node a new output in its place, so that the value can be made elsewhere."""
    graph, node = value.graph, value.producer
    assert graph is not None and node is not None
    spare = graph.define(Value(graph.model.unique_name(value.name), value.type))
    spare.producer, spare.tensor = node, value.tensor
    node.outputs = [spare if output is value else output for output in node.outputs]
    value.producer = value.tensor = None
    return spare


def remove_unread(graph: Graph, values: Iterable[Value | None]) -> None:
    """Removes these values if nothing needs them, and then what only they needed."""
    pinned = set().union(*(inner.pinned_values() for inner in graph.walk()))
    pending = list(values)
    while pending:
        value = pending.pop()
        if value is None or value.graph is not graph:
            continue
        node = value.producer
        made = node.outputs if node else [value]
        if any(v and (v.uses or v.is_output or v in pinned) for v in made):
            continue
        if node is not None:
            pending += node.reads()
            graph.remove(node)
        elif value.tensor is not None:
            graph.remove_initializer(value)


def replace_values(graph: Graph, pairs: Sequence[tuple[Value, Value]]) -> None:
    """Readers of each old value read the new one, but for those that the new one comes from."""
    pairs = [(old, new) for old, new in pairs if old is not new]
    upstream = ancestors(new for _, new in pairs)
    moves = [(new, list(old.uses)) for old, new in pairs]
    for old, new in pairs:
        was, now = old.type, new.type
        if old.is_output and was.constraint and now.constraint not in (None, was.constraint):
            raise DTypeError(f"The output {old.name!r} is {was}, so {now} cannot replace it.")
        if len({format_of(old), format_of(new)} - {ND}) > 1:
            raise ShapeError(
                f"{old.name!r} is {axes_of(format_of(old))}, so {new.name!r}, which is "
                f"{axes_of(format_of(new))}, cannot replace it.",
                hint="x.to_format(...) inserts a Transpose.",
            )
        if old.is_output and old in graph.inputs:
            raise GraphError(f"{old.name!r} is both an input and an output, so it must stay.")
    if any(old.type is not new.type or not isinstance(new.type, TensorType) for old, new in pairs):
        forget_declared(graph)
    for new, uses in moves:
        for node, slot in uses:
            if outermost(node, graph) not in upstream:
                node.set_input(slot, new)
    for old, new in pairs:
        if old.is_output:
            _hand_over_output(graph, old, new)
        if old.producer is not None and new.producer is not None:
            _hand_over_edges(old.producer, new.producer, upstream)
    remove_unread(graph, [old for old, _ in pairs])


def _hand_over_output(graph: Graph, old: Value, new: Value) -> None:
    name = old.name
    graph.rename(old, graph.model.unique_name(name))
    output = Value(name)
    output.notes = old.notes and old.notes.copy()
    graph.link(node := Node("Identity", [new], name=graph.model.unique_name("Identity")), [output])
    graph.model.node_names[node.name] = node
    graph.set_outputs([output if value is old else value for value in graph.outputs])


def _hand_over_edges(old: Node, new: Node, upstream: set[Node]) -> None:
    for later in list(old.before or ()):
        if later not in upstream:
            later.run_after(new)
    for earlier in old.after:
        if earlier is not new and new not in ancestors(filter(None, earlier.outputs)):
            new.run_after(earlier)


def take_place(old: Node, after: Sequence[Node], before: Sequence[Node], new: list[Node]) -> None:
    """Gives nodes the position and the control edges that a removed node had."""
    for node in new:
        assert node.graph is not None
        node.position, node.graph.is_sorted = old.position, False
        node.graph.model.node_names.setdefault(node.name, node)
        for earlier in after:
            node.run_after(earlier)
        for later in before:
            later.run_after(node)
