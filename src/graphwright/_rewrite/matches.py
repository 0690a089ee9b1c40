"""What a pattern has matched, as a rule's function or `find` hands it over."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graphwright import _ir
from graphwright._eager import Workspace, hold
from graphwright._eager.node import Node, view, views
from graphwright._errors import did_you_mean
from graphwright._rewrite.patterns import AsArray, Match as Attempt, matches, roots_of
from graphwright._rewrite.queries import array_of
from graphwright._rewrite.traced import PatternOrCode, pattern_of


class Match(Mapping[str, Any]):
    """From `find`: each name of the pattern, with what a rule's function would get for it."""

    def __init__(self, space: Workspace, names: Iterable[str], found: Attempt) -> None:
        self._bound = {name: found.bound.get(name) for name in names}
        self._nodes = list(dict.fromkeys(node for node, _ in found.nodes))
        self._space = view(space, self._nodes[0])._space

    @property
    def root(self) -> Node:
        """The outermost node."""
        return view(self._space, self._nodes[0])

    @property
    def nodes(self) -> list[Node]:
        """All that the pattern covers, the root first."""
        return views(self._space, self._nodes)

    def __getitem__(self, name: str) -> Any:
        if name not in self._bound:
            raise KeyError(f"The pattern has no {name!r}.{did_you_mean(str(name), self._bound)}")
        return as_given(self._space, self._bound[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._bound)

    def __len__(self) -> int:
        return len(self._bound)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Match at {self.root!r}>"


def as_given(space: Workspace, found: _ir.Value | _ir.Node | AsArray | None) -> Any:
    if isinstance(found, _ir.Node):
        return view(space, found)
    if isinstance(found, AsArray):
        return array_of(hold(space, found.value))
    return found and hold(space, found)


def find(space: Workspace, given: PatternOrCode, nodes: Iterable[_ir.Node]) -> list[Match]:
    """The first way in which the pattern matches at each node."""
    pattern = pattern_of(given)
    roots, names = roots_of(pattern), sorted(pattern._names())
    ways = [way for node in nodes for way in matches(roots, node)[:1]]
    return [Match(space, names, way) for way in ways]
