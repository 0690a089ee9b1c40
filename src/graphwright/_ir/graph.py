"""A graph, and the primitives that change what is in one.

Each primitive keeps the links true, logs its inverse in the journal, and tells an open edit what
has to be inferred again. None checks or infers: calls are added by `Workspace.add_node`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, final

from graphwright._dims import Facts
from graphwright._errors import GraphError
from graphwright._ir.nodes import Node
from graphwright._ir.notes import Noted
from graphwright._ir.order import STRIDE
from graphwright._ir.proofs import Proofs
from graphwright._ir.tensors import Tensor
from graphwright._ir.values import Value, list_uses
from graphwright._journal import Journal

if TYPE_CHECKING:
    from graphwright._ir.layout import Layout
    from graphwright._ir.model import Model


@final
class Graph(Noted):
    """The main graph, a function's body, or (with a parent) the body of a control operator."""

    journal: Journal = Journal()  # each graph has its model's

    def __init__(
        self,
        model: Model,
        name: str,
        parent: Graph | None = None,
        opsets: dict[str, int] | None = None,
    ) -> None:
        self.model = model
        self.journal = parent.journal if parent else model.journal
        self.unlisted = model.unlisted
        self.name = name
        self.parent = parent
        self.owner: Node | None = None  # the node that has this graph as an attribute
        self.waits_for: dict[Node, None] = {}  # control edges for an owner that is yet to come
        # The nearest body that is built by hand. A call gets a copy, so it uses no outer value.
        self.draft: Graph | None = parent.draft if parent else None
        self.space: Any = None  # the eager layer's workspace, once there is one
        # Shared with the parent or the model; only a function's body has its own.
        self.opsets: dict[str, int] = (
            opsets if opsets is not None else parent.opsets if parent else model.opsets
        )
        self.inputs: list[Value] = []
        self.outputs: list[Value] = []  # always this graph's own values
        # An input's entry is its default: that value is no constant, and has no `tensor`.
        self.initializers: dict[Value, Tensor] = {}
        # In running order only while `is_sorted`. The numbers break ties between positions.
        self.nodes: dict[Node, int] = {}
        self.is_sorted = True
        self._has_had_bodies = False  # most never have, and `walk` need not look at their nodes
        self.has_positions = True  # False from reading nodes in any order until they are sorted
        self.values: dict[str, Value] = {}
        self._named: dict[str, Node] | None = None  # made at the first look-up; may be outdated
        self.facts: Facts = Facts(parent.facts if parent else None, model.journal)
        self.proofs = Proofs()
        self.faults: dict[Node, GraphError] = {}  # nodes that failed their check
        self.never_runs = False  # a branch that a known condition rules out: it may be faulty
        self.is_just_traced = False  # a branch, typed call by call, whose If is yet to be added
        self.corrections: dict[Value, str] = {}  # declared types that inference disproved
        # For a quantised value: its parameters, by key ("SCALE_TENSOR", "ZERO_POINT_TENSOR").
        self.quantization: dict[Value, dict[str, Value]] = {}
        # The values that the model's training_info refers to, by the name that it uses.
        self.trained: dict[str, Value] = {}
        self.layout: Layout | None = None  # of a graph that was opened
        self.notes = None

    def pinned_values(self) -> set[Value]:
        """What quantisation annotations and training_info refer to: not to be removed or merged.

        A body's annotations may name values of the graphs around it.
        """
        pinned = set(self.trained.values())
        for value, parameters in self.quantization.items():
            pinned.update([value, *parameters.values()])
        return pinned

    def find(self, name: str) -> Value | None:
        """The value of that name here or in an enclosing graph."""
        graph: Graph | None = self
        while graph is not None and name not in graph.values:
            graph = graph.parent
        return graph.values[name] if graph else None

    def find_node(self, name: str) -> Node | None:
        """The node that has this name, or else makes a value of it: here, or else further in."""
        for graph in self.walk() if name else ():
            value = graph.values.get(name)
            if found := graph._node_named(name) or (value and value.producer):
                return found
        return None

    def _node_named(self, name: str) -> Node | None:
        found = self._named.get(name) if self._named else None
        if self._named is None or (found and (found.graph is not self or found.name != name)):
            # One that is gone may have had a namesake, which models are known to have.
            self._named = {node.name: node for node in self.nodes}
        return self._named.get(name)

    def sees(self, other: Graph | None) -> bool:
        """Whether values of the other graph can be read here."""
        return other is self or other in self.lineage()

    def is_user_of(self, value: Value) -> bool:
        """Whether a node here that reads the value is listed among its uses."""
        return self.draft is None or value.graph is None or value.graph.sees(self.draft)

    def lineage(self) -> list[Graph]:
        """This graph and those around it, innermost first."""
        return [self, *self.parent.lineage()] if self.parent else [self]

    @property
    def root(self) -> Graph:
        """The main graph or the function's body that it is in."""
        return self if self.parent is None else self.parent.root

    @property
    def may_run(self) -> bool:
        return not self.never_runs and (self.parent is None or self.parent.may_run)

    @property
    def is_doomed(self) -> bool:
        """A body that fails if it runs. A runtime refuses the whole model once it can see that."""
        return self.parent is not None and bool(self.faults)

    def walk(self) -> Iterator[Graph]:
        """This graph and all that are nested in it, outer ones first."""
        pending = [self]
        while pending:
            yield (graph := pending.pop())
            if graph._has_had_bodies:
                pending += reversed([g for node in graph.nodes if node.bodies for g in node.bodies])

    def captures(self) -> list[Value]:
        found: dict[Value, None] = {}
        for node in self.nodes:
            for value in node.reads() if node.bodies else node.inputs:
                if value is not None and value.graph is not self:
                    found[value] = None
        return list(found)

    def define(self, value: Value) -> Value:
        journal = self.journal
        if journal.log is None:  # as while a model is opened
            value.graph, self.values[value.name], self.model.names[value.name] = self, value, True
            return value
        journal.set(value, "graph", self)
        journal.put(self.values, value.name, value)
        journal.put(self.model.names, value.name, True)
        return value

    def remove_value(self, value: Value) -> None:
        """For one that no node makes, and that the interface does not list."""
        list_uses(self.unlisted)  # which a value of no graph cannot ask for
        self._drop_entry(value)
        if self.values.get(value.name) is value:
            self.journal.drop(self.values, value.name)
        self.journal.set(value, "graph", None)

    def discard(self, constant: Value) -> None:
        """Removes an initializer and lets go of its data, which the journal would keep in memory.

        Only for one that any undoing of this would go on to unmake.
        """
        constant.tensor = None
        del self.initializers[constant]
        self.remove_value(constant)

    def rename(self, value: Value, name: str) -> None:
        if self.values.get(value.name) is value:  # in a swap, the other one has it already
            self.journal.drop(self.values, value.name)
        self.journal.set(value, "name", name)
        self.define(value)

    def rename_node(self, node: Node, name: str) -> None:
        self.journal.set(node, "name", name)
        self.journal.record(setattr, self, "_named", None)
        if self._named is not None:
            self._named[name] = node

    def add_input(self, value: Value, slot: int | None = None) -> Value:
        self._insert(self.inputs, self.define(value), slot)
        return value

    def add_output(self, value: Value, slot: int | None = None) -> None:
        if (edit := self.model.edit) is not None:
            edit.note_outputs(self, ())
        self.journal.set(value, "is_output", True)
        self._insert(self.outputs, value, slot)

    def _insert(self, values: list[Value], value: Value, slot: int | None) -> None:
        slot = len(values) if slot is None else slot
        values.insert(slot, value)
        self.journal.record(values.pop, slot)

    def set_inputs(self, inputs: Sequence[Value]) -> None:
        self.journal.set(self, "inputs", list(inputs))

    def set_outputs(self, outputs: Sequence[Value]) -> None:
        journal, kept = self.journal, set(outputs)
        if (edit := self.model.edit) is not None:
            edit.note_outputs(self, self.outputs)
        for value in kept.symmetric_difference(self.outputs):
            journal.set(value, "is_output", value in kept)
        journal.set(self, "outputs", list(outputs))

    def replace_output(self, old: Value, new: Value) -> None:
        while old in self.outputs:  # a file may list it twice
            self.add_output(new, slot := self.outputs.index(old))
            self.journal.record(self.outputs.insert, slot + 1, self.outputs.pop(slot + 1))
        self.journal.set(old, "is_output", False)

    def add_initializer(self, value: Value) -> Value:
        self.set_default(self.define(value), value.tensor)
        return value

    def set_default(self, value: Value, tensor: Tensor | None) -> None:
        """Sets a value's entry among the initializers, or with None takes it out."""
        if tensor is None:
            self._drop_entry(value)
            return
        if value not in self.initializers:
            value.place = self.model.positions
            self.model.positions += STRIDE
        self.journal.put(self.initializers, value, tensor)

    def _drop_entry(self, value: Value) -> None:
        if value in self.initializers:
            self.journal.record(self._restore_entry, value, self.initializers[value], value.place)
            del self.initializers[value]

    def _restore_entry(self, value: Value, tensor: Tensor, place: int) -> None:
        self.initializers[value], value.place = tensor, place
        self.journal.after_undo(self._sort_initializers)

    def _sort_initializers(self) -> None:
        for value in sorted(self.initializers, key=attrgetter("place")):
            self.initializers[value] = self.initializers.pop(value)

    def annotate(self, value: Value, parameters: dict[str, Value] | None) -> None:
        """Says how a value is quantised, or with None that it is not."""
        self.model.annotated[self] = None
        if parameters is None:
            del self.journal.keep(self.quantization)[value]
        else:
            self.journal.put(self.quantization, value, parameters)

    def set_fault(self, node: Node, error: GraphError | None) -> None:
        if (edit := self.model.edit) is not None:
            edit.was_faulty.setdefault(node, node in self.faults)
        if error is None:
            self.journal.drop(self.faults, node)
        else:
            self.journal.put(self.faults, node, error)

    def set_never_runs(self, never_runs: bool) -> None:
        if self.never_runs and not never_runs and (edit := self.model.edit) is not None:
            edit.was_faulty.update({node: False for inner in self.walk() for node in inner.faults})
        self.journal.set(self, "never_runs", never_runs)

    def link(self, node: Node, outputs: Sequence[Value | None]) -> None:
        """Appends a node, with the values that it makes, which are of no graph yet."""
        model = self.model
        if (log := self.journal.log) is not None:
            log.append((self._unlink, node))
        node.graph = self
        node.outputs = outputs
        self.nodes[node] = node.position = model.positions
        model.positions += STRIDE
        if self._named is not None:
            self._named[node.name] = node
        if self.draft is None:
            self.unlisted.append(node)
        else:
            self._list_uses(node)
        for value in outputs:
            if value is not None:
                value.producer = node
                value.graph = self
                self.values[value.name] = value
                if log is None:
                    model.names[value.name] = True
                else:
                    self.journal.put(model.names, value.name, True)
        if node.attributes:
            self.adopt_bodies(node)
        if log is not None and model.edit is not None:
            model.edit.note_node(node)

    def adopt_bodies(self, node: Node) -> None:
        bodies: list[Graph] = []
        for setting in node.attributes.values():
            if type(setting) is not int:
                bodies += graphs_in(setting)
        if bodies or node.bodies:
            self._has_had_bodies = True
            self.journal.set(node, "bodies", bodies)
        for body in bodies:
            if body.owner is not node:
                self.journal.set(body, "owner", node)
                for earlier in body.waits_for:
                    if earlier.graph is self:
                        node.run_after(earlier)

    def remove(self, node: Node) -> None:
        """Takes out a node with its outputs and its bodies."""
        if node.after or node.before:
            node.drop_edges()
        for body in node.bodies:
            body.clear()
        if node in self.faults:
            self.set_fault(node, None)
        for graph in self.lineage():
            if node in graph.proofs.nodes:
                graph.doubt_proofs()
        if (log := self.journal.log) is not None:
            if (edit := self.model.edit) is not None:
                edit.note_removal(node)
            log.append((self._relink, node, self.nodes[node]))
        self._unlink(node)

    def _list_uses(self, node: Node) -> None:
        for slot, value in enumerate(node.inputs):
            if value is not None and self.is_user_of(value):
                value.uses[node, slot] = None

    def _unlink(self, node: Node) -> None:
        if self.unlisted:
            list_uses(self.unlisted)
        for slot, value in enumerate(node.inputs):
            if value is not None:
                value.uses.pop((node, slot), None)
        for value in node.outputs:
            if value is not None:
                if self.values.get(value.name) is value:
                    del self.values[value.name]
                value.graph = None
        self.nodes.pop(node, None)
        node.graph = None

    def _relink(self, node: Node, tie: int) -> None:
        node.graph, self.nodes[node], self.is_sorted = self, tie, False
        self._named = None
        self._list_uses(node)
        for value in node.outputs:
            if value is not None:
                value.graph, self.values[value.name] = self, value

    def doubt_proofs(self) -> None:
        """Its facts may rest on what is no longer there: the next edit infers it whole."""
        self.journal.set(self.proofs, "count", None)

    @property
    def has_sure_proofs(self) -> bool:
        return self.proofs.count == self.facts.count

    def clear(self) -> None:
        """Removes everything, so that no outer value counts this graph among its users."""
        for node in reversed(list(self.nodes)):
            self.remove(node)
        self.set_inputs([])
        self.set_outputs([])
        for value in list(self.values.values()):
            self.remove_value(value)
        if self.quantization:
            self.journal.keep(self.quantization).clear()

    def __repr__(self) -> str:
        return f"<graph {self.name!r}>"


def graphs_in(setting: object) -> tuple[Graph, ...]:
    """Those that an attribute's value holds."""
    if isinstance(setting, tuple):
        return setting if setting and isinstance(setting[0], Graph) else ()
    return (setting,) if isinstance(setting, Graph) else ()
