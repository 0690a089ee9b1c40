"""What the driver checks for every rule, so that no rule has to."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from graphwright._dims import VARIES, Facts, Size, equal, symbols_of
from graphwright._eager.private import PRIVATE_PREFIX
from graphwright._errors import Refusal
from graphwright._inference.declared import disproves
from graphwright._ir import UNKNOWN, Node, TensorType, Value
from graphwright._rewrite.worklist import nested_nodes


def private_attributes(owner: Node | Value) -> dict[str, str]:
    metadata = owner.notes and owner.notes.metadata
    if not metadata or PRIVATE_PREFIX not in "".join(metadata):  # exporters write many other keys
        return {}
    return {key: text for key, text in metadata.items() if key.startswith(PRIVATE_PREFIX)}


def has_edges(node: Node) -> bool:
    return bool(node.after or node.before)


def is_marked(node: Node) -> bool:
    """Whether it has control edges or private attributes, on itself or on an output."""
    for value in node.outputs:
        if value is not None and value.notes and private_attributes(value):
            return True
    return bool(node.after or node.before or (node.notes and private_attributes(node)))


def orphans(departing: Iterable[Node], replacements: Collection[Value]) -> list[Node]:
    """The departing nodes, and all that only they need: a rule may absorb more than it matched."""
    found = list(departing)
    gone = set(nested_nodes(found))
    for node in found:
        for value in node.reads():
            source = value.producer
            if source is None or source in gone:
                continue
            outputs = [output for output in source.outputs if output is not None]
            if not any(v in replacements or _is_needed(v, gone) for v in outputs):
                found.append(source)
                gone.update(nested_nodes([source]))
    return found


def _is_needed(value: Value, gone: Collection[Node]) -> bool:
    return value.is_output or any(user not in gone for user, _ in value.uses)


def check_repetition(root: Node, matched: Iterable[tuple[Node, bool]]) -> None:
    """Work that is done once before a loop must not be fused into its body."""
    outer = {node.graph for node, is_shared in matched if not is_shared} - {root.graph}
    graph = root.graph
    while outer and graph is not None:
        if graph.owner is None or graph.owner.op_type != "If":
            raise Refusal("a matched node is outside the loop")
        outer.discard(graph := graph.parent)


def departing_nodes(
    matched: Iterable[tuple[Node, bool]], replaced: Collection[Value], added: Collection[Node]
) -> tuple[list[Node], bool]:
    """The matched nodes that the edit leaves unused, and whether one stays that should not."""
    sharing: dict[Node, bool] = {}
    for node, is_shared in matched:
        sharing[node] = is_shared or sharing.get(node, False)
    sharing |= {value.producer: False for value in replaced if value.producer is not None}
    departing: dict[Node, None] = {}
    needed: set[Node | None] = set()  # for the new nodes, or for a node that may stay
    is_blocked = False
    for node in sorted(sharing, key=lambda node: -node.position):
        kept = [value for value in node.outputs if value is not None and value not in replaced]
        if not any(_is_needed(value, departing) for value in kept):
            departing[node] = None
        elif sharing[node] or node in needed:
            needed.update(value.producer for value in node.inputs if value is not None)
        else:
            users = (user for value in kept for user, _ in value.uses if user not in departing)
            is_blocked |= any(v.is_output for v in kept) or not all(u in added for u in users)
    return list(departing), is_blocked


def check_type(old: Value, new: Value, facts: Facts, is_new_symbol: Collection[str]) -> None:
    """A replacement must provably have the same shape, or its rule has missed a broadcast."""
    before, after = old.type, new.type
    if old.producer is not None and old.producer.bodies:  # one branch is sharper than two
        if disproves(after, before.map_sizes(lambda _: VARIES)):
            raise Refusal("the replacement has another type")
        return
    if before is after or UNKNOWN in (before, after):
        return
    if not isinstance(before, TensorType) or not isinstance(after, TensorType):
        if before.constraint != after.constraint:
            raise Refusal("the replacement has another type")
        return
    if before.dtype and after.dtype and before.dtype is not after.dtype:
        raise Refusal("the replacement has another element type")
    if before.shape is None or (after.shape is None and new.producer is not None):
        return

    def agrees(ours: Size, theirs: Size) -> bool:
        is_open = any(symbol.name in is_new_symbol for symbol in symbols_of(theirs))
        return is_open or bool(equal(facts.resolve(ours), facts.resolve(theirs)))

    if after.shape is None or len(before.shape) != len(after.shape):
        raise Refusal("the replacement has another rank")
    if not all(map(agrees, before.shape, after.shape)):
        raise Refusal("the replacement may have another shape")


def check_order(
    root: Node,
    replacements: Mapping[Value, Value],
    added: Collection[Node],
    departing: Collection[Node],
) -> None:
    """New nodes take the root's place, so they may read only what is before it."""
    read = [value for node in added for value in node.reads()] + list(replacements.values())
    for value in read:
        source = value.producer
        is_later = source is not None and source not in added and source.position > root.position
        if is_later or value in replacements:
            raise Refusal("the replacement reads a value that comes later")
    for old in replacements:
        if old.graph is not root.graph or old.producer is None:
            raise Refusal("only values computed in the root's graph can be replaced")
        if old.producer is not root and any(
            user.position <= root.position and user not in departing for user, _ in old.uses
        ):
            raise Refusal("a replaced value is needed earlier")


def inherited_attributes(departing: Iterable[Node], replaced: Collection[Value]) -> dict[str, str]:
    """The private attributes that the new nodes must carry. Refuses to drop or mix any."""
    merged: dict[str, str] = {}
    for node in departing:
        if has_edges(node):
            raise Refusal("a matched node has control edges")
        for key, text in private_attributes(node).items():
            if merged.setdefault(key, text) != text:
                raise Refusal("matched nodes differ in a private attribute")
        if any(v and v not in replaced and private_attributes(v) for v in node.outputs):
            raise Refusal("a matched value has private attributes")
    return merged


def check_growth(created: int, departing: Collection[Node], allowance: int) -> None:
    """Beyond the allowance, constants must be paid for by those that only these nodes read."""
    read = {value for node in departing for value in node.reads()} if created > allowance else ()
    freed = sum(v.tensor.nbytes for v in read if v.tensor and not _is_needed(v, departing))
    if created > allowance + freed:
        raise Refusal("it would grow the file")
