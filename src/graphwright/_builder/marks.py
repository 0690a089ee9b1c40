"""Scopes, control edges and private attributes."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from graphwright._builder.state import State
from graphwright._eager import TensorHolder
from graphwright._eager.blocks import Block, opened
from graphwright._eager.private import PrivateValue, as_metadata, read_private, set_private
from graphwright._errors import GraphError


class Marks(State):
    def scope(self, name: str) -> AbstractContextManager[None]:
        """In this block, new nodes and constants are named `name/...`. Scopes nest."""
        if not isinstance(name, str):
            raise TypeError(f"A scope's name is a string, not {name!r:.80}.")
        if not name or not name.isprintable():
            raise GraphError(f"A scope needs a printable name, not {name!r:.80}.")
        return opened(self._model, Block(prefix=f"{name}/"))

    def after(self, *earlier: TensorHolder | str) -> AbstractContextManager[None]:
        """Every node that is added in this block runs after those that make these values."""
        producers = [self._value_of(given).producer for given in earlier]
        return opened(self._model, Block(after=tuple(filter(None, producers))))

    def node_attributes(
        self, attributes: Mapping[str, PrivateValue] | None = None, /, **more: PrivateValue
    ) -> AbstractContextManager[None]:
        """Every node that is added in this block gets these private attributes."""
        return opened(self._model, Block(metadata=as_metadata({**(attributes or {}), **more})))

    def set_private_attribute(self, name: str, value: PrivateValue) -> None:
        """Keeps a bool, int, float, str or list with the graph, in its metadata."""
        set_private(self._graph, name, value)

    @property
    def private_attributes(self) -> dict[str, Any]:
        """A copy of the graph's private attributes."""
        return read_private(self._graph)
