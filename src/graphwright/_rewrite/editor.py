"""Commits a replacement, and queues the nodes that it may have given something to do."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from graphwright._eager import Workspace
from graphwright._inference.declared import declare
from graphwright._inference.merging import shapeless
from graphwright._ir import Graph, Node, Notes, Tensor, Value
from graphwright._ir.order import take_place
from graphwright._ir.rewiring import Rewirer
from graphwright._rewrite.guards import private_attributes
from graphwright._rewrite.worklist import Worklist

# A rule that wants a value to itself can only be freed by a lost use when few are left.
_FEW_USES = 4
_SMALL_CONSTANT = 64  # elements: sharing one holds up no rule


class Editor(Rewirer):
    def __init__(self, pending: Worklist, pinned: Collection[Value], heirs: dict[Value, Value]):
        super().__init__(pinned, heeds_edges=True)
        self._pending, self._heirs = pending, heirs
        self.sharpened: set[Node] = set()  # nodes that read a value of which more is now known
        self.computed: set[Value] = set()  # constants that this run has made

    def release(self, value: Value) -> None:
        if value.graph is None:
            return
        if uses := value.uses:
            tensor = value.tensor
            if len(uses) <= _FEW_USES and (tensor is None or tensor.size > _SMALL_CONSTANT):
                self._pending.push_downstream([user for user, _ in uses])
        elif value.producer is not None:
            if len(value.producer.outputs) > 1:  # it may live on; any other is being erased
                self._pending.push(value.producer)
        elif value in self.computed and not self.must_stay(value):
            value.graph.discard(value)
        else:
            super().release(value)

    def redirect(
        self, old: Value, new: Value, uses: Iterable[tuple[Node, int]] | None = None
    ) -> None:
        users = [user for user, _ in old.uses]
        if new.content != old.content or new.type != old.type:
            self.sharpened.update(users)
        elif old.tensor is not None and old.content is not None:
            users = []  # a small constant counts by what it holds
        super().redirect(old, new, uses)
        if uses is None:
            self._heirs[old] = new
        self._pending.push_downstream(users)

    def can_rename(self, value: Value, graph: Graph) -> bool:
        """Whether an existing value may give up its name, to stand in for one that must stay."""
        if value.graph is not graph or value.producer is None or self.must_stay(value):
            return False
        return not private_attributes(value)

    def keeps_name(self, value: Value) -> bool:
        return self.must_stay(value) or bool(private_attributes(value))

    def add_name_bearers(
        self, space: Workspace, replacements: dict[Value, Value], can_bear: Callable[[Value], bool]
    ) -> bool:
        """An Identity for each name that lives on and has no other node. Returns whether any."""
        taken: set[Value] = set()
        count = len(space.graph.nodes)
        for old, new in replacements.items():
            if self.keeps_name(old):
                if new in taken or not can_bear(new):
                    replacements[old] = space.add_node(space.operator("", "Identity"), [new]).output
                taken.add(new)
        return len(space.graph.nodes) > count

    def commit(self, root: Node, replacements: Mapping[Value, Value], made: Sequence[Node]) -> None:
        """Puts each new value in the old one's place. The root's name is handed on in its scope."""
        graph, outputs = root.graph, list(filter(None, root.outputs))
        assert graph is not None
        sources = [old.producer for old in replacements if old.producer is not None]
        fresh = {value for node in made for value in node.outputs}
        heirs: dict[Value, Value] = {}
        for old, new in replacements.items():
            new, keeps_name = heirs.get(new, new), self.keeps_name(old)
            if new.tensor is not None and keeps_name:
                self.make_constant(old, new.tensor)
                self.release(new)
                self.release(old)  # kept for its attributes, it may still be unused
            elif keeps_name or new in fresh:
                self.take_over(old, new)
                heirs[new] = old
            else:
                self.redirect(old, new)
        self.erase([*made, root, *sources])
        heir = next((v.producer for v in outputs if v.graph and v.producer in made), None)
        if root.graph is None and root.name and heir and _scope(heir) == _scope(root):
            graph.rename_node(heir, root.name)
            if graph.model.node_names.get(root.name) is root:
                graph.journal.put(graph.model.node_names, root.name, heir)

    def take_over(self, old: Value, new: Value) -> None:
        users = old.users
        if new.producer is not None and new.content is not None and new.content != old.content:
            self.sharpened.add(new.producer)
            self._pending.push(new.producer)
        if new.notes is not None:
            _adopt_stated_type(old, new.notes)
        super().take_over(old, new)
        self._pending.push_downstream(users)

    def make_constant(self, old: Value, tensor: Tensor) -> None:
        was, was_constant = (old.type, old.content), old.tensor is not None
        super().make_constant(old, tensor)
        self.computed.add(old)
        if old.content is None or was != (old.type, old.content):
            self.sharpened.update(old.users)
        if not was_constant:
            self._pending.push_downstream(old.users)


def _adopt_stated_type(value: Value, stated: Notes) -> None:
    """After an unknown operator, it is all that tells the type."""
    own = value.notes and value.notes.declared
    if stated.declared and stated.declared.constraint and (own is None or own == shapeless(own)):
        declare(value, stated.declared)
    if stated.asserted and not (value.notes and value.notes.asserted):
        value.noted().asserted = stated.asserted


def _scope(node: Node) -> str:
    return node.name.rpartition("/")[0]


def inherit(
    root: Node,
    added: Collection[Node],
    attributes: Mapping[str, str],
    originals: Mapping[Node, Node] | None = None,
) -> None:
    """Gives new nodes the root's place, and the scope and notes of their originals or the root."""
    take_place(root, added)
    for node in added:
        graph, original = node.graph, originals.get(node, root) if originals else root
        assert graph is not None
        node.origin = original.origin
        if (scope := _scope(original)) and "/" not in node.name and node.name:
            graph.rename_node(node, graph.model.free_name(f"{scope}/{node.name}"))
            graph.journal.put(graph.model.node_names, node.name, None)
        if original.notes is not None and node.notes is None:
            notes = node.noted()
            notes.doc, notes.metadata = original.notes.doc, dict(original.notes.metadata)
        if attributes:
            node.noted().metadata.update(attributes)
