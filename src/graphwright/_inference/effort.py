"""Bounds the work of inference in loops and functions, whose bodies are inferred repeatedly."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from graphwright._ir import Graph, Model, Type
from graphwright._ir.model import DEEPEST_CALLS

# For one outermost call. Past this, or `DEEPEST_CALLS`, shapes are left unknown.
MOST_NODES = 100_000
# What the calls of a model that is inferred whole share, and how much more for each of its nodes.
_SHARED_NODES, _PER_NODE = 30_000, 20
_FEWEST_NODES = 200  # for a call when the others have taken all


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
_whole: ContextVar[Effort] = ContextVar("effort of the model")


def node_count(body: Graph) -> int:
    return sum(len(graph.nodes) for graph in body.walk())


@contextmanager
def shared_effort(most_nodes: int = MOST_NODES) -> Iterator[Effort]:
    """The effort of the enclosing call, or a new one."""
    if (enclosing := _current.get(None)) is not None:
        yield enclosing
        return
    whole = _whole.get(Effort(most_nodes))
    effort = Effort(min(most_nodes, max(whole.most_nodes - whole.nodes, _FEWEST_NODES)))
    token = _current.set(effort)
    try:
        yield effort
    finally:
        _current.reset(token)
        whole.nodes += effort.nodes


@contextmanager
def model_effort(model: Model) -> Iterator[None]:
    """Within the block, all outermost calls draw on one new allowance."""
    count = len(model.graph.nodes) + sum(len(f.body.nodes) for f in model.functions.values())
    token = _whole.set(Effort(_SHARED_NODES + _PER_NODE * count))
    try:
        yield
    finally:
        _whole.reset(token)
