"""A model: its main graph, its local functions, and the names and symbols that they share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias, final

from graphwright._dims import SymbolTable
from graphwright._ir.edits import Edit, Transaction
from graphwright._ir.graph import Graph
from graphwright._ir.nodes import Node
from graphwright._ir.notes import Noted
from graphwright._ir.values import Value
from graphwright._journal import Journal

FunctionKey: TypeAlias = tuple[str, str, str]  # domain, name, overload

# Protobuf refuses messages nested 100 deep, and a body costs three levels.
DEEPEST_NESTING = 30
DEEPEST_CALLS = 64  # functions and bodies within each other


def canonical_domain(domain: str) -> str:
    return "" if domain == "ai.onnx" else domain


@final
@dataclass(eq=False)
class Function:
    """A local function. Its body is typed only as far as it can be without a call."""

    domain: str
    name: str
    body: Graph
    overload: str = ""
    attributes: dict[str, Any] = field(default_factory=dict)  # name to default, or to None
    operator: Any = None  # inference's compiled form, made at the first call
    fingerprint: str = ""  # of what it was copied from, so that it is not copied twice

    @property
    def key(self) -> FunctionKey:
        return self.domain, self.name, self.overload


class Model(Noted):
    journal: Journal = Journal()  # each model has its own

    def __init__(self, name: str, opsets: dict[str, int]) -> None:
        self.journal = Journal()
        self.edit: Edit | None = None  # the one that is being made
        self.edits = 0  # how many have been begun, runs of rules included
        self.transaction: Transaction | None = None  # the user's innermost
        self.is_rewriting = False  # rules are running
        self.doubts_declared = False  # so that inference takes no size that is only declared
        self.opsets = opsets
        self.floating_domains: dict[str, None] = {}  # imported by first use, so free to rise
        self.ir_version = 0  # of the model that was opened
        self.hides_shapes = False  # of inner values, from a runtime that trips over them
        self.is_for_onnxruntime = False  # it was last lowered to that, so it must keep loading
        self.source: Path | None = None  # the file that was opened
        self.data_files: list[Path] = []  # and its external data
        self.weight_files: frozenset[Path] = frozenset()  # the safetensors files that were opened
        self.mode = 0o666  # less what its feeds' and its guests' files do not permit
        self.functions: dict[FunctionKey, Function] = {}
        self.variants: dict[FunctionKey, Any] = {}  # an index of those that are named like each
        self.symbols = SymbolTable(self.journal)
        # Every value name ever handed out, in any graph, and whether a value has had it yet.
        self.names: dict[str, bool] = {}
        self.node_names: dict[str, Node | None] = {}  # with the node, where we chose its name
        self.name_counter = 0
        self.positions = 0
        self.unlisted: list[Node] = []  # new nodes that are not yet among their inputs' uses
        self.annotated: dict[Graph, None] = {}  # the graphs that have had quantisation annotations
        self.block: Any = None  # what the builder's open `with` blocks give to new nodes
        self.examples: Any = None  # the values for example inputs, once some are asked for
        self.notes = None
        self.graph = Graph(self, name)

    def unique_name(self, prefix: str, node: Node | None = None) -> str:
        """Reserves a name that no value or node has had, perhaps as the one chosen for a node."""
        number = self.name_counter
        while (name := f"{prefix}_{number}") in self.names or name in self.node_names:
            number += 1
        if (log := self.journal.log) is not None:
            log.append((self._give_back, name, self.name_counter))
        self.names[name], self.name_counter = False, number + 1
        if node is not None:
            self.node_names[name] = node
        return name

    def _give_back(self, name: str, counter: int) -> None:
        self.names.pop(name, None)
        self.node_names.pop(name, None)
        self.name_counter = counter

    def free_name(self, wanted: str) -> str:
        """Reserves the wanted name, or one like it if it has been used."""
        if wanted in self.names or wanted in self.node_names:
            return self.unique_name(wanted)
        self.journal.put(self.names, wanted, False)
        return wanted

    def import_domain(self, opsets: dict[str, int], domain: str, version: int) -> None:
        """Brings a domain to at least that version. One that comes in this way may rise later."""
        if domain and domain not in opsets:
            self.journal.put(self.floating_domains, domain, None)
        if opsets.get(domain, 0) < version:
            self.journal.put(opsets, domain, version)

    def pinned_values(self) -> set[Value]:
        return self.graph.pinned_values().union(*(g.pinned_values() for g in self.annotated))

    def forget_fingerprint(self, function: Function) -> None:
        """For a function that has been changed."""
        self.journal.set(function, "fingerprint", "")
        self.journal.set(self, "variants", {})

    def forget_calls(self) -> None:
        """What is remembered of a function's calls is kept under its operator."""
        for function in self.functions.values():
            function.operator = None

    def function_of(self, node: Node) -> Function | None:
        return self.functions.get((node.domain, node.op_type, node.overload))

    def graphs(self) -> Iterator[Graph]:
        """The main graph, the functions' bodies, and all that is nested in them."""
        yield from self.graph.walk()
        for function in self.functions.values():
            yield from function.body.walk()
