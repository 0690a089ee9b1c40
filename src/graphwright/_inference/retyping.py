"""Infers again what an edit has touched, and goes on only as far as types come out otherwise.

What is proven about sizes holds for a whole graph. So where a proof is made or may be lost, the
graph that has it is inferred whole.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count

from graphwright._dims import Facts
from graphwright._errors import ShapeError
from graphwright._inference.declared import declare
from graphwright._inference.formats import ND, axes_of, format_of, result_format, store_format
from graphwright._inference.graphs import infer_graph, infer_node
from graphwright._inference.merging import shapeless
from graphwright._inference.numbering import Numbering
from graphwright._inference.typings import follow_typings, trial_result
from graphwright._ir import Format, Graph, Model, Node, Value
from graphwright._ir.edits import Before, Edit
from graphwright._ir.order import running_key, successors
from graphwright._ir.reachability import reachable

_LONGEST_SEARCH = 64  # nodes, from one that has lost a reader towards an output


def retype(model: Model, edit: Edit, whole: bool) -> None:
    _distrust_declared(model, edit)
    for value in edit.constants:
        if value.graph is not None:
            Numbering.of(value.graph).follow_constant(value)
    _doubt_idle_proofs(edit)
    if whole:
        infer_graph(model.graph)
    # A body that has been taken from its node is empty.
    for graph in [] if whole else [g for g in edit.graphs if g.parent is None or g.nodes]:
        if unsure := [scope for scope in graph.lineage() if not scope.has_sure_proofs]:
            _infer_whole(unsure[-1], edit)
    for node in _in_order(edit):
        _retype_node(node, edit)
    _touch_callers(model, edit)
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


def _infer_whole(graph: Graph, edit: Edit) -> None:
    if graph.owner is None:
        infer_graph(graph)
    else:
        edit.touch(graph.owner)  # its rule gives the body its inputs


def _retype_node(node: Node, edit: Edit) -> None:
    graph = node.graph
    assert graph is not None
    numbering, retypes = Numbering.of(graph), edit.stale.pop(node)
    loops = [scope for scope in graph.lineage() if scope.owner and scope.owner.op_type != "If"]
    for loop in loops:
        if not follow_typings(loop, node, edit):
            loop.journal.set(loop.proofs, "typings", [])  # so that it keeps new ones
            _infer_whole(loop, edit)
    if (root := graph.root) is not graph.model.graph and not follow_typings(root, node, edit):
        root.proofs.typings = None
    sources = edit.before[node].sources
    if node in edit.rewired:
        if not all(numbering.follow(value) for value in node.outputs if value is not None):
            infer_graph(graph.root)
            edit.rewired.clear()
            return
        # A size that depends on data is another one if the data is.
        retypes = retypes or any(v in numbering and v not in node.inputs for v in sources.values())
    if any(loop.owner and edit.stale.get(loop.owner) for loop in loops):
        return  # that loop's whole body is yet to be inferred
    if retypes and (node in graph.proofs.nodes or not graph.has_sure_proofs):
        _infer_whole(graph, edit)
    elif circular := _circular_scope(node, sources, retypes or node in edit.moved):
        _infer_whole(circular, edit)
    elif retypes:
        infer_node(graph, node)
        if not graph.has_sure_proofs:
            _infer_whole(graph, edit)


def _circular_scope(node: Node, changed: Iterable[int], is_new_here: bool) -> Graph | None:
    """The graph in which a type of this node's may rest on a later proof, which may rest on it."""
    assert node.graph is not None
    for value in node.inputs if is_new_here else map(node.input, changed):
        maker = value and value.producer
        idle = maker.graph.proofs.idle if maker and maker.graph else ()
        if maker and maker in idle and node.within(maker.graph) not in idle:
            return maker.graph
    scopes = [graph for graph in node.graph.lineage() if is_new_here and graph.facts.count]
    for graph in reversed(scopes) if scopes and _needs_facts(node, node.graph) else ():
        position = (node.within(graph) or node).position
        if any(prover.position >= position for prover in reversed(graph.proofs.nodes)):
            return graph
    return None


def _needs_facts(node: Node, graph: Graph) -> bool:
    # A conflict may be with a proof that is about to go.
    known = None if node.bodies else trial_result(node, node.inputs, graph.facts)[0]
    return not known or known != trial_result(node, node.inputs, Facts(None, graph.journal))[0]


def _touch_callers(model: Model, edit: Edit) -> None:
    """A function is inferred for each call, so they are stale unless its typings still hold."""
    edited = {graph.root for graph in edit.graphs} - {model.graph}
    roots = {root for root in edited if root.proofs.typings is None}
    if edited:
        model.journal.record(model.journal.after_undo, model.forget_calls)
    if not roots:
        return
    calls = [(n, f) for g in model.graphs() for n in g.nodes if (f := model.function_of(n))]
    pending = [function for function in model.functions.values() if function.body in roots]
    for function in pending:
        model.journal.set(function, "operator", None)
        model.journal.set(function.body.proofs, "typings", [] if function.body in edited else None)
        model.forget_fingerprint(function)
        for node in (node for node, called in calls if called is function):
            assert node.graph is not None
            edit.note_node(node)
            if (root := node.graph.root) not in roots:
                roots.add(root)
                pending += [outer for outer in model.functions.values() if outer.body is root]
    _distrust_declared(model, edit)


def _distrust_declared(model: Model, edit: Edit) -> None:
    """A declared size that depends on data goes when the data changes, be it ever so far back."""
    roots = {graph.root for graph in edit.graphs}
    trusting = {v: root for root in roots for v in root.proofs.by_data if v.graph and v.producer}
    if not trusting or not edit.rewired:
        return
    last = max(running_key(value.producer)[:2] for value in trusting if value.producer)
    starts = (node for node in edit.rewired if node.graph is not None)
    reached = reachable(starts, lambda n: _dependants(n) if running_key(n)[:2] <= last else ())
    for value, root in trusting.items():
        # A node that is rewired itself is revised, and gets its declaration back if that is undone.
        if (maker := value.producer) in reached and maker and maker not in edit.rewired:
            declare(value, shapeless(value.type))
            model.journal.drop(root.proofs.by_data, value)
            edit.before.pop(maker, None)
            if edit.transaction is not None:
                model.journal.drop(edit.transaction.before, maker)
            edit.touch(maker)


def _dependants(node: Node) -> list[Node | None]:
    users = [user for value in node.defined() for user, _ in value.uses]
    return [*users, node.graph and node.graph.owner]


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
        changed = _changed_operands(node, before)
        if not changed and node.attributes is before.attributes:
            continue
        was = _format_from(node, before.inputs, before)
        inputs = [changed.get(i, before.operands.get(i, x)) for i, x in enumerate(node.inputs)]
        now = _format_from(node, inputs)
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


def _changed_operands(node: Node, before: Before) -> dict[int, Value | None]:
    """A replacement that says nothing of its axes is taken to have those of what it replaces."""
    changed = {}
    for slot, old in before.operands.items():
        new = node.input(slot)
        alike = [format_of(old)] if new is before.sources[slot] else [format_of(old), ND]
        if not (old and new and new.type is old.type and format_of(new) in alike):
            changed[slot] = new
    return changed
