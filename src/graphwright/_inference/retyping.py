"""Infers again what an edit has touched, and goes on only as far as types come out otherwise.

What is proven about sizes holds for a whole graph. So where a proof is made or may be lost, the
graph that has it is inferred whole.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count

from graphwright._dims import Facts
from graphwright._errors import GraphError, ShapeError
from graphwright._inference.declared import declare
from graphwright._inference.engine import infer_call
from graphwright._inference.formats import ND, axes_of, format_of, result_format, store_format
from graphwright._inference.graphs import infer_graph, infer_node
from graphwright._inference.merging import shapeless
from graphwright._inference.numbering import Numbering
from graphwright._inference.operators import operator_of
from graphwright._ir import Format, Graph, Model, Node, Value
from graphwright._ir.edits import Before, Edit
from graphwright._ir.order import running_key, successors
from graphwright._ir.reachability import reachable

_LONGEST_SEARCH = 64  # nodes, from one that has lost a reader towards an output


def retype(model: Model, edit: Edit, whole: bool) -> None:
    _distrust_declared(model, edit)
    _touch_callers(model, edit)
    for value in edit.constants:
        if value.graph is not None:
            Numbering.of(value.graph).follow_constant(value)
    _doubt_idle_proofs(edit)
    if whole:
        infer_graph(model.graph)
    for graph in [] if whole else [graph for graph in edit.graphs if _is_live(graph)]:
        _infer_if_unsure(graph, edit)
    for node in _in_order(edit):
        _retype_node(node, edit)


def _in_order(edit: Edit) -> Iterator[Node]:
    """The stale nodes, also those that become so meanwhile."""
    pending: list[tuple[tuple[int, ...], int, Node]] = []
    ties = count()
    while pending or edit.queue:
        while edit.queue:
            if (node := edit.queue.pop()) in edit.stale and node.graph is not None:
                heappush(pending, (running_key(node), next(ties), node))
        if pending and (node := heappop(pending)[-1]) in edit.stale and node.graph is not None:
            yield node


def _is_live(graph: Graph) -> bool:
    """A body that has been taken from its node is empty."""
    return graph.parent is None or bool(graph.nodes)


def _infer_whole(graph: Graph, edit: Edit) -> None:
    if graph.owner is None:
        infer_graph(graph)
    else:
        edit.touch(graph.owner)  # its rule gives the body its inputs


def _infer_if_unsure(graph: Graph, edit: Edit) -> None:
    unsure = None
    inner: Graph | None = graph
    while inner is not None:
        unsure = unsure if inner.has_sure_proofs else inner
        inner = inner.parent
    if unsure is not None:
        _infer_whole(unsure, edit)


def _retype_node(node: Node, edit: Edit) -> None:
    graph = node.graph
    assert graph is not None
    numbering, retypes = Numbering.of(graph), edit.stale.pop(node)
    if node in edit.rewired:
        if not all(numbering.follow(value) for value in node.outputs if value is not None):
            infer_graph(graph.root)
            edit.rewired.clear()
            return
        # A size that depends on data is another one if the data is.
        gone = (value for value in edit.before[node].sources if value not in node.inputs)
        retypes = retypes or any(value in numbering for value in gone)
    if loop := _enclosing_loop(graph):  # its state is typed by the whole body, pass after pass
        _infer_whole(loop, edit)
    elif retypes and (node in graph.proofs.nodes or not graph.has_sure_proofs):
        _infer_whole(graph, edit)
    elif circular := _circular_scope(node, retypes or node in edit.moved):
        _infer_whole(circular, edit)
    elif retypes:
        infer_node(graph, node)
        if not graph.has_sure_proofs:
            _infer_whole(graph, edit)


def _enclosing_loop(graph: Graph) -> Graph | None:
    while graph.owner is not None and graph.parent is not None:
        if graph.owner.op_type != "If":
            return graph
        graph = graph.parent
    return None


def _circular_scope(node: Node, is_new_here: bool) -> Graph | None:
    """The graph in which a type of this node's may rest on a later proof, which may rest on it."""
    assert node.graph is not None
    for value in node.inputs:
        maker = value and value.producer
        idle = maker.graph.proofs.idle if maker and maker.graph else ()
        if maker and maker in idle and node.within(maker.graph) not in idle:
            return maker.graph
    scope = None
    inner: Node | None = node
    while is_new_here and inner is not None and (graph := inner.graph) is not None:
        provers = reversed(graph.proofs.nodes) if graph.facts.count else ()
        if any(prover.position >= inner.position for prover in provers):
            scope = graph
        inner = graph.owner
    return scope if scope and _needs_facts(node, node.graph) else None


def _needs_facts(node: Node, graph: Graph) -> bool:
    def result_with(facts: Facts) -> object:
        with graph.model.journal.scratch():
            graph.model.journal.set(graph, "facts", facts)
            return infer_call(graph, operator, node.inputs, node.attributes, len(node.outputs))

    try:
        operator, bare = operator_of(node), Facts(None, graph.model.journal)
        return bool(node.bodies) or result_with(graph.facts) != result_with(bare)
    except GraphError:
        return True  # the conflict may be with a proof that is about to go


def _touch_callers(model: Model, edit: Edit) -> None:
    """A function is inferred for each call, so all calls of one that has changed are stale."""
    roots = {graph.root for graph in edit.graphs} - {model.graph}
    if not roots:
        return
    calls = [(n, f) for g in model.graphs() for n in g.nodes if (f := model.function_of(n))]
    pending = [function for function in model.functions.values() if function.body in roots]
    for function in pending:
        model.journal.set(function, "operator", None)
        model.forget_fingerprint(function)
        for node in (node for node, called in calls if called is function):
            assert node.graph is not None
            edit.note_node(node)
            if (root := node.graph.root) not in roots:
                roots.add(root)
                pending += [outer for outer in model.functions.values() if outer.body is root]


def _distrust_declared(model: Model, edit: Edit) -> None:
    """A declared size that depends on data goes when the data changes, be it ever so far back."""
    roots = {graph.root for graph in edit.graphs}
    trusting = [value for root in roots for value in root.proofs.declared if _is_by_data(value)]
    if not trusting or not edit.rewired:
        return
    reached = reachable((node for node in edit.rewired if node.graph is not None), _dependants)
    for value in trusting:
        # A node that is rewired itself is revised, and gets its declaration back if that is undone.
        if (maker := value.producer) in reached and maker and maker not in edit.rewired:
            declare(value, shapeless(value.type))
            edit.before.pop(maker, None)
            if edit.transaction is not None:
                model.journal.drop(edit.transaction.before, maker)
            edit.touch(maker)


def _dependants(node: Node) -> list[Node | None]:
    made = [*filter(None, node.outputs), *(v for body in node.bodies for v in body.inputs)]
    return [*(user for value in made for user, _ in value.uses), node.graph and node.graph.owner]


def _is_by_data(value: Value) -> bool:
    return value.graph is not None and value.producer is not None and not value.producer.domain


def _doubt_idle_proofs(edit: Edit) -> None:
    """What a node has proven no longer counts once no output needs the node."""

    def idle_makers(values: Iterable[Value]) -> list[Node]:
        makers = (v.producer for v in values if v.graph is not None and v.graph.proofs.nodes)
        return [node for node in dict.fromkeys(makers) if node is not None and _is_idle(node)]

    for node in reachable(idle_makers(edit.released), lambda node: idle_makers(node.reads())):
        if node.graph is not None and node in node.graph.proofs.nodes:
            node.graph.doubt_proofs()


def _is_idle(node: Node) -> bool:
    found = [node]
    for each in found:
        if len(found) > _LONGEST_SEARCH or any(v and v.is_output for v in each.outputs):
            return False
        if sum(len(value.uses) for value in each.outputs if value) > _LONGEST_SEARCH:
            return False
        found += [later for later in successors(each) if later not in found]
    return True


def follow_formats(edit: Edit) -> list[Node]:
    """Carries changed formats forward. Returns the nodes whose operands no longer agree in it."""
    misfits = []
    edit.queue, edit.stale = list(edit.before), dict.fromkeys(edit.before, False)
    for node in _in_order(edit):
        del edit.stale[node]
        before = edit.before[node]
        if node.domain or not node.outputs or (output := node.outputs[0]) is None:
            continue
        if not any(value and value.notes for value in (*before.inputs, *node.inputs)):
            continue
        was = _format_from(node, before.inputs, before)
        now = _format_from(node, _as_replaced(node, before))
        if now is None and was is not None:
            misfits.append(node)
        # A format other than the one that the node used to pass on was declared, and stays.
        current = format_of(output)
        if now is was or current is (now or ND):
            continue
        if current in (was, ND):
            edit.note_value(output, retypes=False)
            store_format(output, now or ND)
        elif now:
            raise ShapeError(f"{output.name!r} is declared {axes_of(current)}, not {axes_of(now)}.")
    return misfits


def _format_from(
    node: Node, inputs: list[Value | None], before: Before | None = None
) -> Format | None:
    try:
        return result_format(node.op_type, inputs, (before or node).attributes)
    except ShapeError:
        return None


def _as_replaced(node: Node, before: Before) -> list[Value | None]:
    """A replacement that says nothing of its axes is taken to have those of what it replaces."""
    inputs = list(node.inputs)
    for slot, (source, old) in enumerate(
        zip(before.sources[: len(inputs)], before.inputs, strict=False)
    ):
        new = inputs[slot]
        if old and new and new is not source and new.type is old.type and format_of(new) is ND:
            inputs[slot] = old
    return inputs
