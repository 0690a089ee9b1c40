"""The types of a body's values for each call of its function, or each pass over its loop.

The body itself holds only one such typing. The first edit in it has the others kept, so that the
next ones are followed through them node by node, and reach the callers only if a result changes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from graphwright._dims import Facts
from graphwright._errors import GraphError
from graphwright._inference.engine import Result, infer_call
from graphwright._inference.numbering import Numbering
from graphwright._inference.operators import operator_of
from graphwright._inference.randomness import determinism_of
from graphwright._ir import AttributeRef, Graph, Node, Value
from graphwright._ir.dtypes import BOOL
from graphwright._ir.edits import Edit
from graphwright._ir.proofs import Proofs


def record_typing(
    kept: Proofs, body: Graph, copies: Mapping[Value, Value | None] | None = None
) -> None:
    """From a body that has just been inferred, or from its copy."""
    if kept.typings is None:
        return
    if any(graph.faults or graph.proofs.is_widened for graph in body.walk()):
        kept.typings = None
        return
    copies = copies or {value: value for graph in body.walk() for value in graph.values.values()}
    kept.typings.append({value: copy and copy.snapshot() for value, copy in copies.items()})
    numbering = Numbering.of(body)
    for value, copy in copies.items():  # more than their results' types rests on these nodes
        is_proof = copy and copy.graph and copy.producer in copy.graph.proofs.nodes
        if value.producer is not None and (is_proof or copy in numbering):
            kept.nodes[value.producer] = None


def follow_typings(scope: Graph, node: Node, edit: Edit) -> bool:
    """Infers the node in each. False if it takes an inference of the whole scope to tell."""
    proofs, journal = scope.proofs, scope.journal
    is_condition = node.op_type == "Identity" and any(v.dtype is BOOL for v in node.defined())
    if proofs.typings is None or is_condition:  # a Loop looks where its condition comes from
        return False
    journal.record(setattr, proofs, "typings", None)
    if (proofs.typings or not scope.owner) and (node in proofs.nodes or not _is_plain(node)):
        return False
    for typing in list(proofs.typings):
        own = {v for v in node.inputs if v and v.graph and not v.tensor and v.graph.sees(scope)}
        if not own <= typing.keys():
            return False
        operands = [typing[value] if value in own else value for value in node.inputs]
        result, is_new = trial_result(node, operands, Facts(None, journal))
        if result is None or is_new:
            return False
        for value, typed in zip(node.outputs, result, strict=True):
            if value and not ((old := typing.get(value)) and (old.type, old.content) == typed):
                if value.is_output:
                    return False
                typing[value] = Value(value.name, *typed)
                edit.note_value(value, retypes=False)
    return True


def _is_plain(node: Node) -> bool:
    """Its operands' types are all that it needs to be inferred."""
    is_asserted = any(value.notes and value.notes.asserted for value in node.defined())
    is_bound = AttributeRef in map(type, node.attributes.values())
    return not (node.bodies or is_asserted or is_bound or determinism_of(node))


def trial_result(
    node: Node, operands: Sequence[Value | None], facts: Facts
) -> tuple[Result | None, bool]:
    """None for a fault; and whether it takes a new fact or symbol. Nothing is left behind."""
    graph = node.graph
    assert graph is not None
    journal, symbols = graph.model.journal, graph.model.symbols
    with journal.scratch(), suppress(GraphError):
        journal.set(graph, "facts", facts)
        made = symbols.invented, symbols.data
        result = infer_call(graph, operator_of(node), operands, node.attributes, len(node.outputs))
        return result, bool(facts.count or facts.shared or made != (symbols.invented, symbols.data))
    return None, True
