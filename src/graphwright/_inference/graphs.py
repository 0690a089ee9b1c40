"""Infers nodes that are already linked: an opened model, a body, or a graph after an edit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import islice

from graphwright._dims import VARIES, Facts, Size, lower
from graphwright._errors import GraphError, SchemaError, ShapeError
from graphwright._inference.declared import (
    credible,
    leans_on_declarations,
    rests_on_declarations,
    sharpen,
    with_declared,
)
from graphwright._inference.effort import MOST_NODES, model_effort, shared_effort
from graphwright._inference.engine import Result, infer_call
from graphwright._inference.operators import Operator, find_operator
from graphwright._inference.revision import revise_bodies, revise_for_facts, revise_outputs
from graphwright._inference.rules.constants import constant_tensor
from graphwright._ir import UNKNOWN, Graph, Model, Node, TensorType, Type, Value, sorted_nodes
from graphwright._ir.dtypes import INT32, INT64
from graphwright._ir.proofs import Proofs


def infer_model(model: Model) -> None:
    """Infers everything anew from the inputs' types. Faults are left in each graph's `faults`."""
    infer_graph(model.graph)
    with shared_effort(MOST_NODES // 10):  # without a call there is little to be learnt
        for function in model.functions.values():
            body = function.body
            stated = [(value, value.notes and value.notes.asserted) for value in body.inputs]
            infer_graph(body, [credible(body, v, type_ or UNKNOWN) for v, type_ in stated])


@contextmanager
def doubting_declarations(model: Model) -> Iterator[None]:
    """Within the block, types hold whether or not the declared shapes do. It needs a transaction.

    After it they are as sharp as the declarations make them.
    """

    def doubt(doubts: bool) -> None:
        model.journal.set(model, "doubts_declared", doubts)
        if leans_on_declarations(model):
            infer_model(model)

    doubt(True)
    yield
    doubt(False)


def infer_graph(graph: Graph, input_types: Sequence[Type] | None = None) -> None:
    journal, shared = graph.journal, graph.model.journal
    earlier, edit = graph.facts, graph.model.edit
    facts, proofs = Facts(graph.parent and graph.parent.facts, shared), Proofs()
    journal.set(graph, "facts", facts)
    journal.set(graph, "proofs", proofs)
    journal.set(graph, "corrections", {})
    for slot, value in enumerate(graph.inputs):
        type_input(graph, value, value.type if input_types is None else input_types[slot])
    nodes = list(sorted_nodes(graph))
    unneeded = _unneeded(nodes)
    with model_effort(graph.model) if graph is graph.model.graph else nullcontext():
        for node in nodes:
            if node not in unneeded:
                proven = facts.count
                infer_node(graph, node)
                if facts.count != proven:
                    proofs.nodes[node] = None
        proofs.count, proofs.idle = facts.count, unneeded if facts.count else ()
        if unneeded:
            # A runtime or an edit may drop these nodes, so what they prove stays among them.
            graph.facts = Facts(facts, shared)
            try:
                for node in reversed(unneeded):
                    infer_node(graph, node)
                proofs.count = None if graph.facts.count else facts.count
            finally:
                graph.facts = facts
    if edit and not edit.keeps_meaning and earlier.has_equalities:
        revise_for_facts(graph, earlier)


def infer_branch(branch: Graph) -> None:
    """Keeps the types of a branch that was just traced, or each If around it would repeat them."""
    is_current, branch.is_just_traced = branch.is_just_traced, False
    # A setter's retyping replaces the facts.
    is_current &= all(g.facts.parent is g.parent.facts for g in branch.lineage() if g.parent)
    if not is_current or _unneeded(list(sorted_nodes(branch))):
        infer_graph(branch, [])


def _unneeded(nodes: list[Node]) -> dict[Node, None]:
    """Those that no output depends on, last first; none while there is no output yet."""
    unneeded: dict[Node, None] = {}
    for node in reversed(nodes):
        for value in node.outputs:
            if value is not None and (value.is_output or _is_read(value, unneeded)):
                break
        else:
            unneeded[node] = None
    return unneeded if len(unneeded) < len(nodes) else {}


def _is_read(value: Value, unneeded: dict[Node, None]) -> bool:
    if not unneeded:
        return bool(value.uses)
    return any(user.within(value.graph) not in unneeded for user, _ in value.uses)


def type_input(graph: Graph, value: Value, type_: Type) -> None:
    """Gives an input its type, with a symbol for each size that the type leaves open."""
    symbols, content = graph.model.symbols, None
    if isinstance(type_, TensorType):
        if type_.shape is not None and VARIES in set(type_.shape):  # no `==` is called
            type_ = type_.map_sizes(lambda size: symbols.invent("size") if size is VARIES else size)
        for size in type_.shape or ():
            if lower(size) < 0:
                graph.facts.note_non_negative(size)
        shape = type_.static_shape if type_.dtype in (INT64, INT32) else None
        if shape is not None and len(shape) <= 1 and (count := shape[0] if shape else 1) <= 8:
            content = tuple(symbols.datum() for _ in range(count))
    if graph.parent is not None and value.notes is not None and type_.constraint is None:
        type_ = with_declared(graph, value, type_, set())
    value.set_type(type_, content)


def infer_node(graph: Graph, node: Node) -> None:
    """Sets the types of a linked node's outputs. A fault is recorded, and leaves them unknown."""
    by_name, edit = graph.model.symbols.by_name, graph.model.edit
    known = len(by_name)
    before = edit and edit.first_state(node)
    if before and node.bodies:
        revise_bodies(node, before)
    result, fault = _infer_with_bodies(graph, node)
    if edit and (before := edit.first_state(node)):  # a body's result may have touched it
        revise_outputs(node, before, [type_ for type_, _ in result])
    new_symbols: set[Size] | None = None
    for value, (type_, content) in zip(node.outputs, result, strict=True):
        if value is None:
            continue
        if value.notes is not None:
            if new_symbols is None:
                new_symbols = set(islice(reversed(by_name.values()), len(by_name) - known))
            type_ = with_declared(graph, value, type_, new_symbols)
            if value.notes.asserted is not None:
                asserted = credible(graph, value, value.notes.asserted)
                try:
                    type_ = sharpen(graph.facts, value, type_, asserted)
                except GraphError as error:
                    fault = error
        value.set_type(type_, content)
    if fault is not None or (graph.faults and node in graph.faults):
        graph.set_fault(node, fault)
    if edit:
        edit.stale.pop(node, None)


def _infer_with_bodies(graph: Graph, node: Node) -> tuple[Result, GraphError | None]:
    bodies = [(body, body.facts) for body in node.bodies] if node.bodies else ()
    fault: GraphError | None = None
    try:
        operator = find_operator(graph, node.domain, node.op_type, node.overload)
        result = infer_call(graph, operator, node.inputs, node.attributes, len(node.outputs))
        if None in node.outputs and operator.function is None:
            _require_outputs(node, operator)
        is_constant = node.op_type == "Constant" and not node.domain
        if is_constant and (output := node.outputs[0]) and output.tensor is None:
            output.set_tensor(constant_tensor(node.attributes))
    except GraphError as error:
        if isinstance(error, ShapeError) and rests_on_declarations(graph):
            error._rests_on_symbols = True
        result, fault = ((UNKNOWN, None),) * len(node.outputs), error
    for body, earlier_facts in bodies:
        if body.facts is earlier_facts:  # no rule has inferred it
            infer_graph(body, [UNKNOWN] * len(body.inputs))
    return result, fault


def _require_outputs(node: Node, operator: Operator) -> None:
    """Of a signature that is known in part, only the first is known to be required."""
    formals = operator.signature.outputs[: 1 if operator.signature.is_partial else None]
    for formal, value in zip(formals, node.outputs, strict=False):
        if value is None and not formal.optional and not formal.variadic:
            raise SchemaError(f"{operator.title} needs a name for its output {formal.name}.")
