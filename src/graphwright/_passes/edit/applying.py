"""One rewrite rule as an edit: no guard of the optimiser keeps the results or the size."""

from __future__ import annotations

from graphwright._eager import Workspace
from graphwright._inference.editing import editing
from graphwright._ir import Node, Value
from graphwright._ir.order import pull_producer
from graphwright._ir.rewiring import Rewirer
from graphwright._passes.edit.replacements import replace_values
from graphwright._rewrite import Declined, Rule
from graphwright._rewrite.attempt import newest, read_result
from graphwright._rewrite.editor import inherit
from graphwright._rewrite.patterns import Match, matches
from graphwright._rewrite.worklist import in_running_order, roots_in


def apply_rule(outer: Workspace, rule: Rule) -> int:
    """Nodes that the rule has made are not matched. Returns how many matches were replaced."""
    nodes = dict.fromkeys(n for graph in roots_in(outer.model) for n in in_running_order(graph))
    count = 0
    for node in nodes:
        if node.graph is not None and node.graph.opsets.get("", rule.since) >= rule.since:
            ways = matches(rule._patterns, node)
            ways = [way for way in ways if all(matched in nodes for matched, _ in way.nodes)]
            count += any(_replace(outer.of(node.graph), rule, node, way) for way in ways)
    return count


def _replace(space: Workspace, rule: Rule, root: Node, match: Match) -> bool:
    graph, known = space.graph, len(space.graph.nodes)
    with space.transaction() as journal:
        result = rule._call(space, root, match)
        is_declined = result is None or isinstance(result, Declined)
        if is_declined or not (pairs := read_result(space, rule, root, result)):
            journal.undo()
            return False
    built = newest(graph.nodes, known)
    read = {value for node in built for value in node.reads()}
    rewirer = Rewirer(graph.model.pinned_values())
    with editing(graph.model, f"apply {rule.name} at the {root.label}"):
        inherit(root, built, {})
        for node in built:
            for value in node.reads():
                pull_producer(value, node)
        others: list[tuple[Value, Value]] = []
        for old, new in pairs.items():
            is_heir = new.producer in built and list(pairs.values()).count(new) == 1
            if is_heir and old.producer is root and old not in read and old.type == new.type:
                rewirer.take_over(old, new)  # so its name and its holders stay
            else:
                others.append((old, new))
        replace_values(graph, others)
        rewirer.erase([root, *built])
    return True
