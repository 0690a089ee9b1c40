"""Replaces values and removes nodes, and then removes what that leaves unread."""

from __future__ import annotations

import math
from collections.abc import Sequence

from graphwright._errors import DTypeError, GraphError, ShapeError
from graphwright._inference.formats import ND, axes_of, format_of
from graphwright._ir import Graph, Node, Value
from graphwright._ir.order import ancestors
from graphwright._ir.rewiring import Rewirer, add_identity


def replace_values(scope: Graph, pairs: Sequence[tuple[Value, Value]]) -> None:
    """Within `scope`, readers of each old value read the new one, unless it comes from them."""
    pairs = [(old, new) for old, new in pairs if old is not new]
    for old, new in pairs:
        _check_fit(scope, old, new)
    moves = [[use for use in old.uses if use[0].within(scope)] for old, _ in pairs]
    readers = [node.within(scope) for uses in moves for node, _ in uses]
    readers += [later for old, _ in pairs if old.producer for later in old.producer.before or ()]
    makers = [new.producer for _, new in pairs if new.producer and new.graph is scope]
    upstream = ancestors(makers, min((node.position for node in readers if node), default=math.inf))
    rewirer = Rewirer(scope.model.pinned_values())
    for (old, new), uses in zip(pairs, moves, strict=True):
        rewirer.redirect(old, new, [use for use in uses if use[0].within(scope) not in upstream])
    for old, new in pairs:
        if old.graph is scope and old.is_output:
            _hand_over_output(scope, old, new)
        if old.graph is scope and old.producer and new.producer:
            _hand_over_edges(old.producer, new.producer, upstream)
    rewirer.erase_values(old for old, _ in pairs)


def _check_fit(scope: Graph, old: Value, new: Value) -> None:
    was, now = old.type, new.type
    is_result = old.is_output and old.graph is scope.model.graph is scope
    if is_result and was.constraint and now.constraint not in (None, was.constraint):
        raise DTypeError(f"The output {old.name!r} is {was}, so {now} cannot replace it.")
    if len({format_of(old), format_of(new)} - {ND}) > 1:
        raise ShapeError(
            f"{old.name!r} is {axes_of(format_of(old))}, so {new.name!r}, which is "
            f"{axes_of(format_of(new))}, cannot replace it.",
            hint="x.to_format(...) inserts a Transpose.",
        )
    if is_result and old in scope.inputs:
        raise GraphError(f"{old.name!r} is both an input and an output, so it must stay.")


def _hand_over_output(graph: Graph, old: Value, new: Value) -> None:
    name = old.name
    graph.rename(old, graph.model.unique_name(name))
    output = add_identity(graph, new, name)
    output.notes = old.notes and old.notes.copy()
    edit = graph.model.edit
    assert edit is not None and output.producer is not None
    edit.note_heir(output.producer, old)
    edit.released.append(old)
    graph.replace_output(old, output)


def _hand_over_edges(old: Node, new: Node, upstream: set[Node]) -> None:
    if new.graph is not old.graph:
        return
    for later in list(old.before or ()):
        if later not in upstream:
            later.run_after(new)
    for earlier in old.after:
        if new not in ancestors([earlier], new.position):
            new.run_after(earlier)


def remove_node(node: Node) -> None:
    """What reads its first output then reads its one computed input."""
    graph = node.graph
    assert graph is not None
    pinned = graph.model.pinned_values()
    for value in filter(None, node.outputs):
        if value in pinned:
            raise GraphError(
                f"The {node.label} cannot be removed: a quantisation annotation or the model's "
                f"training_info names {value.name!r}."
            )
    needed = [value for value in node.outputs if value and (value.uses or value.is_output)]
    if not needed:
        Rewirer(pinned).erase([node])
        return
    computed = [value for value in node.inputs if value is not None and value.tensor is None]
    sources = list(dict.fromkeys(computed or filter(None, node.inputs)))
    if needed != [node.outputs[0]] or len(sources) != 1:
        raise GraphError(
            f"The {node.label} cannot be removed: {needed[-1].name!r} is still needed, and no one "
            "input can stand in for it.",
            hint="replace_node(node, outputs) says what does.",
        )
    replace_values(graph, [(needed[0], sources[0])])
