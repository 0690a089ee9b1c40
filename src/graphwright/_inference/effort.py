"""Bounds the work of inference in loops and functions, whose bodies are inferred repeatedly."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from graphwright._ir import Graph, Type
from graphwright._ir.model import DEEPEST_CALLS

# For one outermost call. Past this, or `DEEPEST_CALLS`, shapes are left unknown.
MOST_NODES = 100_000


@dataclass(slots=True)
class Effort:
    most_nodes: int
    nodes: int = 0
    depth: int = 0  # of calls to functions
    # What each inner loop's state came to last time. Starting from there, loops nested n deep
    # take some n passes instead of 2 to the n.
    states: dict[Graph, list[Type]] = field(default_factory=dict)

    @property
    def is_spent(self) -> bool:
        return self.nodes > self.most_nodes or self.depth > DEEPEST_CALLS


_current: ContextVar[Effort] = ContextVar("effort")


@contextmanager
def shared_effort(most_nodes: int = MOST_NODES) -> Iterator[Effort]:
    """The effort of the enclosing call, or a new one."""
    effort = _current.get(None) or Effort(most_nodes)
    token = _current.set(effort)
    try:
        yield effort
    finally:
        _current.reset(token)
