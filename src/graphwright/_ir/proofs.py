"""The dependencies of a graph's facts about sizes, so that an edit can invalidate them."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from graphwright._dims import Symbol

if TYPE_CHECKING:
    from graphwright._ir.nodes import Node
    from graphwright._ir.values import Value


@dataclass(slots=True, eq=False)
class Proofs:
    """As found when the graph was last inferred whole."""

    nodes: dict[Node, None] = field(default_factory=dict)  # they prove a fact, or were looked at
    idle: Container[Node] = ()  # no output needed these, so they were typed with all the facts
    count: int | None = 0  # of the facts that they account for; None if that is in doubt
    # Of a loop's body or a function that is being edited: see `_inference/typings.py`.
    typings: list[dict[Value, Value | None]] | None = None
    is_widened: bool = False  # a loop's body, whose state is not typed as it starts
    # The rest is kept on a root graph, for its bodies too. The names of sizes that have been taken
    # from the model's declarations, and whether any value has a rank or a size from there:
    names: dict[Symbol, None] = field(default_factory=dict)
    trusts_declared: bool = False
    by_data: dict[Value, None] = field(default_factory=dict)  # such results of standard operators
    numbering: Any = None  # inference's record of which values hold the same data
