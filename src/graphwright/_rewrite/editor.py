"""Commits a replacement: relinks uses, keeps names and notes, and removes what is left unused."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from graphwright._ir import Graph, Node, Tensor, Value
from graphwright._rewrite.guards import private_attributes
from graphwright._rewrite.worklist import Worklist

# A rule that wants a value to itself can only be freed by a lost use when few are left.
_FEW_USES = 4
_SMALL_CONSTANT = 64  # elements: sharing one holds up no rule


class Editor:
    def __init__(self, pending: Worklist, pinned: Collection[Value]) -> None:
        self._pending = pending
        self._pinned = pinned  # named by quantisation annotations or training info
        self.sharpened: set[Node] = set()  # nodes that read a value of which more is now known

    def must_stay(self, value: Value) -> bool:
        """Whether the value must go on existing under its name."""
        return value.is_output or value in self._pinned

    def is_dead(self, node: Node) -> bool:
        return not node.before and not any(
            value is not None and (value.uses or self.must_stay(value)) for value in node.outputs
        )

    def erase(self, nodes: Iterable[Node]) -> int:
        """Removes those of the nodes that are dead, and all that only they needed."""
        candidates, erased = list(nodes), 0
        while candidates:
            node = candidates.pop()
            if node.graph is not None and self.is_dead(node):
                read = node.reads()
                candidates.extend(node.after)
                node.graph.remove(node)
                erased += 1
                for value in read:
                    if value.producer is not None:
                        candidates.append(value.producer)
                    self.release(value)
        return erased

    def release(self, value: Value) -> None:
        """Follows up on a value that has lost a use."""
        graph = value.graph
        if graph is None:
            return
        if value.uses:
            is_small = value.tensor is not None and value.tensor.size <= _SMALL_CONSTANT
            if len(value.uses) <= _FEW_USES and not is_small:
                self._pending.push_downstream(user for user, _ in value.uses)
        elif value.producer is not None:
            self._pending.push(value.producer)
        elif value.tensor is not None and not self.must_stay(value):
            graph.remove_initializer(value)

    def redirect(self, old: Value, new: Value) -> None:
        users = old.users
        if new.content != old.content or new.type != old.type:
            self.sharpened.update(users)
        old.replace_uses(new)
        self._pending.push_downstream(users)

    def can_rename(self, value: Value, graph: Graph) -> bool:
        """Whether an existing value may give up its name, to stand in for one that must stay."""
        if value.graph is not graph or value.producer is None or self.must_stay(value):
            return False
        return not private_attributes(value)

    def take_over(self, old: Value, new: Value) -> None:
        """Lets `new`'s node make `old`, which keeps its name, notes, uses and holders."""
        graph, maker = old.graph, new.producer
        assert graph is not None and maker is not None
        self._detach(old)
        maker.outputs = [old if value is new else value for value in maker.outputs]
        old.producer, old.tensor = maker, new.tensor
        users = old.users
        self.redirect(new, old)
        del graph.values[new.name]
        new.graph = None
        graph.is_sorted = False
        self._pending.push_downstream(users)

    def make_constant(self, old: Value, tensor: Tensor) -> None:
        """Turns a computed value into an initializer, in place."""
        graph = old.graph
        assert graph is not None and old.producer is not None
        position = old.producer.position
        self._detach(old)
        content = tensor.content()
        if content is None or content != old.content or old.type is not tensor.type:
            self.sharpened.update(old.users)
        old.tensor, old.type, old.content = tensor, tensor.type, content
        if old.is_output and graph is not graph.model.graph:  # a body must compute its outputs
            node = Node("Constant", [], {"value": tensor})
            graph.link(node, [old])
            node.position, graph.is_sorted = position, False
        else:
            graph.add_initializer(old)
        self._pending.push_downstream(old.users)

    def _detach(self, value: Value) -> None:
        node = value.producer
        assert node is not None and node.graph is not None
        # The node may live on for its other outputs, and then still needs a name in this place.
        stand_in = None
        if len(node.outputs) > 1:
            stand_in = node.graph.define(Value(node.graph.model.unique_name("unused"), value.type))
            stand_in.producer = node
        node.outputs = [stand_in if output is value else output for output in node.outputs]
        value.producer = None


def inherit(root: Node, added: Collection[Node], attributes: Mapping[str, str]) -> None:
    """Gives new nodes the root's place, scope and notes."""
    scope = root.name.rpartition("/")[0]
    for node in added:
        assert node.graph is not None
        node.position, node.origin = root.position, root.origin
        node.graph.is_sorted = False
        if scope and "/" not in node.name and node.name:
            node.name = node.graph.model.free_name(f"{scope}/{node.name}")
            node.graph.model.node_names[node.name] = None
        if root.notes is not None and node.notes is None:
            node.noted().doc = root.notes.doc
            node.noted().metadata.update(root.notes.metadata)
        if attributes:
            node.noted().metadata.update(attributes)
