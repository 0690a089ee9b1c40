"""Giving a frozen model its sizes back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from graphwright._builder.edits import Edits
from graphwright._builder.feeds import FeedsLike, check_of
from graphwright._builder.state import Named

if TYPE_CHECKING:
    from graphwright._passes.dynamic import DynamicReport


class DynamicShapes(Edits):
    def free_dim(self, input: Named, axis: int, name: str) -> list[str]:
        """Makes an input's size a symbol. Returns the nodes that still need the old size."""
        from graphwright._passes.dynamic import nodes_to_repair
        from graphwright._passes.edit import interface

        with self._editing("free this size", tolerant=True):
            known = nodes_to_repair(self._model, value := self._value_of(input), axis, name)
            interface.free_size(self._graph, value, axis, name)
        graph = self._graph
        failing = {n.within(graph) for inner in graph.walk() if inner.may_run for n in inner.faults}
        return [node.label for node in graph.nodes if node in known or node in failing]

    def make_dynamic(
        self,
        sizes: Mapping[Any, Mapping[int, str]],
        *,
        batch: str | bool = True,
        keep: str | Iterable[str] = (),
        feeds: FeedsLike = None,
        verify: bool = True,
    ) -> DynamicReport:
        """Turns static shapes into dynamic ones, and repairs the nodes that have the old sizes in
        them.

        It proves the result by running and gives a `DynamicReport`, or raises `ShapeError` and
        lists each node that it cannot repair. If the runs cannot tell, it warns.

        Args:
            sizes: `{input: {axis: name}}`, such as `{"x": {0: "batch"}}`.
            batch: The name whose rows must stay independent, or False for none. True takes a name
                with `batch` in it, or else one that is not named like a length (`seq`, `time`,
                `h`) and is on axis 0, or on an input's first axis of size 1.
            keep: Constants and nodes, by the names in a refusal, that are the same at any size.
                It clears no node that may mix rows.
            feeds: Feeds for the frozen model, as in `compare`, where random ones will not do.
            verify: False runs nothing, for a model that the runtime cannot load.
        """
        from graphwright._passes.dynamic import make_dynamic

        if not isinstance(sizes, Mapping):
            raise TypeError(f"sizes is a dict such as {{'x': {{0: 'n'}}}}, not {sizes!r:.80}.")
        model = self._settled()
        axes = {self._value_of(key): given for key, given in sizes.items()}
        kept = {keep} if isinstance(keep, str) else set(keep)
        return make_dynamic(model, axes, batch, kept, check_of(self, verify, feeds or None))
