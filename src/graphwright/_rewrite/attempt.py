"""One pattern rule at a match: call the rule, check its replacement, commit."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

import graphwright._rewrite.guards as guards
from graphwright._eager import Workspace
from graphwright._eager.subgraphs.traces import as_value
from graphwright._errors import GraphError, Refusal
from graphwright._inference.descriptions import Trait
from graphwright._inference.formats import format_of
from graphwright._inference.operators import has_trait
from graphwright._ir import Node, Value
from graphwright._ir.rewiring import fits_constant_node
from graphwright._rewrite.editor import inherit
from graphwright._rewrite.patterns import Match
from graphwright._rewrite.rule import Declined, Rule
from graphwright._rewrite.worklist import nested_nodes

if TYPE_CHECKING:
    from graphwright._rewrite.driver import Driver

_T = TypeVar("_T")


def attempt(driver: Driver, rule: Rule, root: Node, ways: Iterable[Match], commit: bool) -> bool:
    """Whether the rule fired on one of them. If it was refused, the last reason is raised."""
    refusal = None
    for match in ways:
        try:
            with driver.space.transaction() as journal:
                edit = _propose(driver, rule, root, match)
                if edit is None or not commit:
                    journal.undo()
        except Refusal as error:
            refusal = error
            continue
        except GraphError as error:  # such as an operator or a type that the opset lacks
            refusal = Refusal(reason_of(error))
            continue
        if edit is not None:
            if commit:
                edit()
            return True
    if refusal is not None:
        raise refusal
    return False


def reason_of(error: Refusal | GraphError) -> str:
    text = error.message if isinstance(error, GraphError) else str(error)
    return text.partition("\n")[0].rstrip(".")


def newest(items: Mapping[_T, Any], known: int) -> list[_T]:
    """What has been added since there were that many."""
    return list(islice(reversed(items.keys()), len(items) - known))[::-1]  # type: ignore[call-overload]


def _propose(driver: Driver, rule: Rule, root: Node, match: Match) -> Callable[[], None] | None:
    """Builds the replacement and checks it. Returns what commits it."""
    space, editor = driver.space, driver.editor
    graph, symbols = space.graph, space.model.symbols.by_name
    counts = len(graph.nodes), len(graph.initializers), len(symbols)
    space.originals.clear()
    space.position = root.position
    result = rule._call(space, root, match)
    if isinstance(result, Declined):
        raise Refusal(result.reason)
    replacements = {} if result is None else read_result(space, rule, root, result)
    if not replacements:
        return None

    built = set(newest(graph.nodes, counts[0]))
    new_symbols = newest(symbols, counts[2])
    for old, new in replacements.items():
        guards.check_type(old, new, graph.facts, new_symbols)
        if new.producer not in built and format_of(old) is not format_of(new):
            raise Refusal("the replacement has another format")
        is_large = new.tensor is not None and new.tensor.nbytes > driver.options.max_growth
        if is_large and new.uses and editor.keeps_name(old):
            return None

    def can_bear(new: Value) -> bool:
        return fits_constant_node(graph, new.dtype) if new.tensor else editor.can_rename(new, graph)

    if editor.add_name_bearers(space, replacements, can_bear) and root.op_type == "Identity":
        return None
    nodes = newest(graph.nodes, counts[0])
    constants = newest(graph.initializers, counts[1])
    if nodes:
        driver.check_replacement(rule, [node for node, _ in match.nodes], nodes)
    added = set(nested_nodes(nodes))
    departing, is_blocked = guards.departing_nodes(match.nodes, replacements, added)
    if is_blocked and built:
        raise Refusal("a matched value has another user")
    if built and graph.parent is not None:
        guards.check_repetition(root, match.nodes)
    if any(
        editor.must_stay(v) for n in departing for v in n.outputs if v and v not in replacements
    ):
        raise Refusal("a matched value is named by a quantisation annotation")
    leaving = set(nested_nodes(departing))
    guards.check_order(root, replacements, added, leaving)
    absorbed = guards.orphans(departing, set(replacements.values())) if driver.has_marks else []
    attributes = guards.inherited_attributes(absorbed, replacements)
    if attributes and not nodes:
        raise Refusal("a matched node has private attributes")
    if not root.bodies:  # a body's constants only move
        # A new bias or scale is nothing beside the weights that it goes with.
        tensors = [v.tensor for v in constants if v.tensor is not None and len(v.tensor.shape) > 1]
        created = sum(tensor.nbytes for tensor in tensors)
        guards.check_growth(created, leaving, driver.options.max_growth)

    def commit() -> None:
        originals = {n: space.originals.get(n) or _likest(n, [root, *departing]) for n in nodes}
        inherit(root, inner := list(nested_nodes(nodes)), attributes, originals)
        for node in inner:
            driver.pending.push(node)
        editor.computed.update(constants)
        editor.commit(root, replacements, nodes)
        for value in constants:
            driver.settle_constant(value)
        if root.graph is not None:
            driver.pending.push(root)

    return commit


def _likest(new: Node, old: Sequence[Node]) -> Node:
    """The node that it stands for: one of its operator, a product for a product, else the first."""
    alike = [node for node in old if node.op_type == new.op_type]
    if not alike and has_trait(new, Trait.CONTRACTION):
        alike = [node for node in old if has_trait(node, Trait.CONTRACTION)]
    return (alike or old)[0]


def read_result(space: Workspace, rule: Rule, root: Node, result: Any) -> dict[Value, Value]:
    if isinstance(result, Mapping):
        pairs = [(old._value, new) for old, new in result.items()]
    else:
        results = result if isinstance(result, tuple) else (result,)
        if len(results) > len(root.outputs):
            raise TypeError(f"{rule.name} gave {len(results)} results for the {root.label}.")
        pairs = list(zip(root.outputs, results, strict=False))
    found = {old: as_value(space, new, old.type) for old, new in pairs if old and new is not None}
    return {old: new for old, new in found.items() if old is not new}
