"""The dirty set of an edit. The primitives report here, and inference starts from here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphwright._dims import Facts
    from graphwright._ir.graph import Graph
    from graphwright._ir.nodes import Node
    from graphwright._ir.values import Value


@dataclass(frozen=True, slots=True)
class Before:
    """A node as it was when it was first touched. It may have thousands of inputs."""

    node: Node
    attributes: Mapping[str, Any]
    count: int  # of its inputs
    outputs: dict[Value, Value]  # with snapshots; among them are its bodies' inputs
    facts: Facts
    # For the slots that have changed alone: the value that it read there, and a snapshot of that.
    sources: dict[int, Value | None] = field(default_factory=dict)
    operands: dict[int, Value | None] = field(default_factory=dict)

    @classmethod
    def of(cls, node: Node) -> Before:
        assert node.graph is not None
        outputs = {value: value.snapshot() for value in node.defined()}
        return cls(node, node.attributes, len(node.inputs), outputs, node.graph.facts)

    @property
    def inputs(self) -> list[Value | None]:
        return [self.operands.get(slot, self.node.input(slot)) for slot in range(self.count)]


@dataclass(slots=True)
class Transaction:
    """What a user's transaction carries from one edit to the next."""

    before: dict[Node, Before]
    conflicts: dict[Node, str] = field(default_factory=dict)  # with the edit that caused each


class Edit:
    """Each `note_` method is called ahead of the change."""

    def __init__(self, transaction: Transaction | None, keeps_meaning: bool) -> None:
        self.transaction = transaction
        self.keeps_meaning = keeps_meaning  # so that what the model declares still holds
        self.before: dict[Node, Before] = {}
        # Still to be looked at. False for a node that has only been given inputs like its old ones.
        self.stale: dict[Node, bool] = {}
        self.queue: list[Node] = []  # those that have become stale since it was last emptied
        self.rewired: dict[Node, None] = {}  # they compute something else now
        self.moved: dict[Node, None] = {}  # they run earlier now
        self.constants: dict[Value, None] = {}  # they hold other data now
        self.released: list[Value] = []  # they have lost a reader
        self.graphs: dict[Graph, None] = {}  # where any of this has happened
        self.was_faulty: dict[Node, bool] = {}

    def first_state(self, node: Node) -> Before | None:
        """As it was before the transaction, whose edits may undo one another."""
        if self.keeps_meaning or node not in self.before:
            return None
        earlier = self.transaction and self.transaction.before.get(node)
        return earlier or self.before[node]

    def touch(self, node: Node, retypes: bool = True, slot: int | None = None) -> None:
        graph = node.graph
        assert graph is not None
        if node not in self.before:
            self.before[node] = Before.of(node)
            self.graphs[graph] = None
            if self.transaction is not None and node not in self.transaction.before:
                graph.journal.put(self.transaction.before, node, self.before[node])
        for before in filter(None, (self.before[node], self.first_state(node))):
            if slot is not None and slot not in before.sources:
                graph.journal.put(before.sources, slot, source := node.inputs[slot])
                graph.journal.put(before.operands, slot, source and source.snapshot())
        if node not in self.stale:
            self.queue.append(node)
        self.stale[node] = retypes or self.stale.get(node, False)

    def note_node(self, node: Node) -> None:
        self.touch(node)
        self.rewired[node] = None

    def note_heir(self, copy: Node, old: Value) -> None:
        """A new Identity makes what `old` was: its output is judged by how that was declared."""
        assert copy.graph is not None
        earlier = self.transaction and old.producer and self.transaction.before.get(old.producer)
        state = (earlier and earlier.outputs.get(old)) or old.snapshot()
        outputs, facts = {copy.output: state}, copy.graph.facts
        self.before[copy] = Before(copy, {}, 1, outputs, facts, {0: old}, {0: old.snapshot()})
        if self.transaction is not None:
            copy.graph.journal.put(self.transaction.before, copy, self.before[copy])

    def note_input(self, node: Node, slot: int, new: Value | None) -> None:
        old = node.inputs[slot]
        is_alike = (
            old is not None
            and new is not None
            and (old.type, old.content, old.tensor) == (new.type, new.content, new.tensor)
        )
        self.touch(node, not is_alike, slot)
        self.rewired[node] = None
        if old is not None:
            self.released.append(old)

    def note_moves(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self.touch(node, retypes=False)
            self.moved[node] = None

    def note_value(self, value: Value, retypes: bool = True) -> None:
        for user, slot in value.uses:
            self.touch(user, retypes, slot)
        if value.is_output and value.graph is not None:
            self._note_result(value.graph, retypes)

    def note_data(self, constant: Value) -> None:
        self.note_value(constant)
        self.rewired.update(dict.fromkeys(constant.users))
        self.constants[constant] = None

    def note_outputs(self, graph: Graph, dropped: Iterable[Value]) -> None:
        self.released += dropped
        graph.proofs.typings = None
        self._note_result(graph, retypes=True)

    def _note_result(self, graph: Graph, retypes: bool) -> None:
        self.graphs[graph] = None
        if retypes and graph.owner is not None and graph.owner.graph is not None:
            self.touch(graph.owner)

    def note_removal(self, node: Node) -> None:
        assert node.graph is not None
        self.graphs[node.graph] = None
        self.released += filter(None, node.inputs)
