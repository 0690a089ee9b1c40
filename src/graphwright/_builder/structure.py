"""Reading the graph: for a builder and a finished `Graph` alike."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Self

from graphwright._builder.state import NodeLike, State
from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._eager.handle import Holders
from graphwright._eager.node import Node, view, views
from graphwright._ir import sorted_nodes
from graphwright._ir.order import walk_nodes

if TYPE_CHECKING:
    from graphwright._rewrite import Match
    from graphwright._rewrite.traced import PatternOrCode


class Structure(State):
    @property
    def inputs(self) -> list[TensorHolder]:
        """The holders of the inputs, in the order of their indices."""
        return Holders([hold(self._space, value) for value in self._graph.inputs])

    @property
    def outputs(self) -> list[TensorHolder]:
        """The holders of the outputs, in the order of their indices."""
        return Holders([hold(self._space, value) for value in self._graph.outputs])

    @property
    def initializers(self) -> list[TensorHolder]:
        """The stored constants, and the inputs that have a default. Nothing is read from disk."""
        return Holders([hold(self._space, value) for value in self._graph.initializers])

    @property
    def opsets(self) -> dict[str, int]:
        """A copy of the version of each domain. The standard operators' domain is `""`."""
        return dict(self._graph.opsets)

    def value(self, name: str) -> TensorHolder:
        """The holder of the value of that name."""
        return hold(self._space, self._space.find(name))

    @property
    def nodes(self) -> list[Node]:
        """This graph's nodes in running order.

        It is a snapshot: a loop over it may edit, does not see new nodes, and passes over those
        that it has removed.
        """
        return views(self._space, sorted_nodes(self._graph))

    def walk(self) -> list[Node]:
        """As `nodes`, with each node followed by those of its subgraphs."""
        return views(self._space, walk_nodes(self._graph))

    def node(self, name: NodeLike) -> Node:
        """The node that has this name, or else makes this value: here, or else in a subgraph or
        function.
        """
        return view(self._space, self._node_of(name))

    @property
    def functions(self) -> dict[str, Self]:
        """A builder for each local function, by name: `domain::name:overload` if that is shared."""
        functions = self._model.functions.values()
        counts = Counter(function.name for function in functions)
        return {
            f.name if counts[f.name] == 1 else f"{f.domain}::{f.name}:{f.overload}".rstrip(":"): (
                Workspace.of(self._space, f.body).builder()
            )
            for f in functions
        }

    def find(self, pattern: PatternOrCode) -> list[Match]:
        """Where the pattern matches, in the order of `walk`. Matches may overlap."""
        from graphwright._rewrite import find

        return find(self._space, pattern, walk_nodes(self._graph))
