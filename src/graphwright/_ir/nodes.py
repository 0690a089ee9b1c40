"""A node, and the primitives that change one."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Mapping, Sequence
from types import CodeType, MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias, final

from graphwright._ir.notes import Noted
from graphwright._ir.order import pull_before, pull_producer
from graphwright._ir.values import Value, list_uses

if TYPE_CHECKING:
    from graphwright._ir.graph import Graph
    from graphwright._journal import Journal

NO_ATTRIBUTES: Mapping[str, Any] = MappingProxyType({})
Origin: TypeAlias = tuple[CodeType | None, int]  # the user's code, and the offset in it
# `contextlib` is passed through on the way out of a `with` block of ours.
_NOT_THE_USERS = (os.path.dirname(os.path.dirname(__file__)) + os.sep, contextlib.__file__)


@final
class Node(Noted):
    """One call. None among the inputs or outputs is an optional one that is left out."""

    __slots__ = (
        "after",
        "attributes",
        "before",
        "bodies",
        "code",
        "domain",
        "graph",
        "inputs",
        "name",
        "offset",
        "op_type",
        "outputs",
        "overload",
        "position",
    )

    def __init__(
        self,
        op_type: str,
        inputs: list[Value | None],
        attributes: Mapping[str, Any] = NO_ATTRIBUTES,
        domain: str = "",
        name: str = "",
        overload: str = "",
    ) -> None:
        self.op_type = op_type
        self.domain = domain
        self.overload = overload
        self.name = name
        self.inputs = inputs
        self.outputs: Sequence[Value | None] = ()
        self.attributes = attributes  # never changed in place: nodes share them
        self.bodies: Sequence[Graph] = ()  # the graphs among the attributes, once it is linked
        self.graph: Graph | None = None
        self.position = 0  # never below that of a node which it waits for: see `order`
        # Control edges, within one graph: this node runs after these, and before those.
        self.after: tuple[Node, ...] = ()
        self.before: dict[Node, None] | None = None
        # Where the user's code made it. A pair for each node would burden the garbage collector.
        self.code: CodeType | None = None
        self.offset = 0
        self.notes = None

    @property
    def journal(self) -> Journal | None:
        return self.graph and self.graph.journal

    @property
    def origin(self) -> Origin:
        return self.code, self.offset

    @origin.setter
    def origin(self, origin: Origin) -> None:
        self.code, self.offset = origin

    @property
    def output(self) -> Value:
        """The first output, which is all that most nodes have."""
        first = self.outputs[0]
        assert first is not None
        return first

    def input(self, slot: int) -> Value | None:
        return self.inputs[slot] if slot < len(self.inputs) else None

    def captures(self) -> list[Value]:
        """The values from outside that this node's bodies read, at any depth."""
        return list(dict.fromkeys(v for graph in self.bodies for v in graph.captures()))

    def reads(self) -> list[Value]:
        """Inputs and captures."""
        found = [value for value in self.inputs if value is not None]
        return found + self.captures() if self.bodies else found

    def defined(self) -> list[Value]:
        """Outputs, and the inputs of its bodies."""
        return [*filter(None, self.outputs), *(v for body in self.bodies for v in body.inputs)]

    def within(self, graph: Graph | None) -> Node | None:
        """The node of that graph that is this one, or has it in a body."""
        node: Node | None = self
        while node is not None and node.graph is not graph:
            node = node.graph and node.graph.owner
        return node

    def set_input(self, slot: int, value: Value | None) -> None:
        """Raises if that closes a cycle."""
        graph, old = self.graph, self.inputs[slot]
        assert graph is not None
        if value is old:
            return
        if value is not None:
            pull_producer(value, self)
        if (log := graph.journal.log) is not None:
            if (edit := graph.model.edit) is not None:
                edit.note_input(self, slot, value)
            log.append((self._put_input, slot, old))
        self._put_input(slot, value)

    def _put_input(self, slot: int, value: Value | None) -> None:
        if self.graph is not None and self.graph.unlisted:
            list_uses(self.graph.unlisted)
        if (old := self.inputs[slot]) is not None:
            old.uses.pop((self, slot), None)
        self.inputs[slot] = value
        if value is not None and self.graph is not None and self.graph.is_user_of(value):
            value.uses[self, slot] = None

    def set_inputs(self, values: Sequence[Value | None]) -> None:
        """There may be more or fewer than before."""
        graph = self.graph
        assert graph is not None
        count = len(values)
        if count != len(self.inputs):
            if (edit := graph.model.edit) is not None:
                edit.note_node(self)
            for slot in range(count, len(self.inputs)):
                self.set_input(slot, None)
            padding: list[Value | None] = [None] * (count - len(self.inputs))
            graph.journal.set(self, "inputs", self.inputs[:count] + padding)
        for slot, value in enumerate(values):
            self.set_input(slot, value)

    def set_attributes(self, attributes: Mapping[str, Any], op_type: str = "") -> None:
        """All of them, and with `op_type` the operator too. A body that is left out is emptied."""
        graph, earlier = self.graph, self.bodies
        assert graph is not None
        if (edit := graph.model.edit) is not None:
            edit.note_node(self)
        for value in self.outputs:
            if value is not None and value.tensor is not None:  # it came from the attributes
                value.set_tensor(None)
        graph.journal.set(self, "attributes", attributes)
        graph.journal.set(self, "op_type", op_type or self.op_type)
        graph.adopt_bodies(self)
        for body in earlier:
            if body not in self.bodies:
                body.clear()
        for value in self.captures():
            pull_producer(value, self)

    def set_output(self, slot: int, value: Value | None) -> None:
        """The value is of this graph, and no node makes it. None makes the old one."""
        graph, old = self.graph, self.outputs[slot]
        assert graph is not None
        journal = graph.journal
        if (edit := graph.model.edit) is not None:
            edit.note_node(self)
        if old is not None:
            journal.set(old, "producer", None)
        journal.set(self, "outputs", [*self.outputs[:slot], value, *self.outputs[slot + 1 :]])
        if value is not None:
            journal.set(value, "producer", self)
            for user, _ in value.uses:
                pull_producer(value, user)

    def set_outputs(self, values: Sequence[Value | None]) -> None:
        """There may be more or fewer than before. One that is left out, and unread, is removed."""
        graph, kept = self.graph, set(values)
        assert graph is not None
        for slot, old in enumerate(self.outputs):
            self.set_output(slot, None)
            if old is not None and old not in kept:
                graph.remove_value(old)
        graph.journal.set(self, "outputs", [None] * len(values))
        for slot, value in enumerate(values):
            self.set_output(slot, value)

    def run_after(self, earlier: Node) -> None:
        """Adds a control edge. Raises if that closes a cycle."""
        assert self.graph is not None and earlier.graph is self.graph
        if earlier not in self.after:
            pull_before(earlier, self)
            journal = self.graph.journal
            if earlier.before is None:
                earlier.before = {}
            journal.put(earlier.before, self, None)
            journal.set(self, "after", (*self.after, earlier))

    def drop_edges(self) -> None:
        """What ran before it still precedes what ran after."""
        assert self.graph is not None
        journal, later = self.graph.journal, list(self.before or ())
        for successor in later:
            journal.set(successor, "after", tuple(n for n in successor.after if n is not self))
        for earlier in self.after:
            assert earlier.before is not None
            journal.drop(earlier.before, self)
            for successor in later:
                successor.run_after(earlier)
        journal.set(self, "after", ())
        journal.set(self, "before", None)

    @property
    def location(self) -> str:
        """`file.py:line` of the call that made it, or "" for a node of an opened model."""
        return location_of(self.origin)

    @property
    def handle(self) -> str:
        """What reports and options call it: its name, or else its first output's."""
        return self.name or next((value.name for value in self.outputs if value is not None), "")

    @property
    def label(self) -> str:
        """How messages name it, also where a model left it unnamed."""
        return f"{self.op_type} node {'' if self.name else 'that makes '}{self.handle!r}"

    def __repr__(self) -> str:
        return f"<{self.label}>"


def location_of(origin: Origin) -> str:
    code, offset = origin
    if code is None:
        return ""
    line = next((line for start, end, line in code.co_lines() if start <= offset < end), None)
    return f"{code.co_filename.replace(chr(92), '/').rpartition('/')[2]}:{line}"


def caller(depth: int) -> Origin:
    """The nearest frame outside this package. Its line is looked up only for a message."""
    frame = sys._getframe(depth)
    while (code := frame.f_code).co_filename.startswith(_NOT_THE_USERS):
        if frame.f_back is None:
            return None, 0
        frame = frame.f_back
    return code, frame.f_lasti
