"""Scheduling for a lower memory peak. The best order found is kept, if it is better."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from graphwright._analysis.liveness import CallPeaks, Liveness, computed_outputs
from graphwright._analysis.plan import Usage, require_known
from graphwright._analysis.sizes import Binding, Sizes
from graphwright._ir import Graph, Model, Node, Type, predecessors, set_order, sorted_nodes
from graphwright._ir.order import topological

_Earlier: TypeAlias = Mapping[Node, list[Node]]


class Reordering(NamedTuple):
    """From `reorder_for_memory`.

    Attributes:
        before: The peak in bytes, in the old order.
        after: The same in the new order.
    """

    before: int
    after: int


def reorder_for_memory(model: Model, sizes: Sizes | None) -> Reordering:
    binding, calls = Binding(model, sizes), CallPeaks()

    def peak(graph: Graph, order: Iterable[Node] | None = None) -> int:
        usage = Usage(Liveness(graph, order, calls), binding)
        require_known(usage.unknown, "Reordering")
        return usage.peak

    before = peak(model.graph)
    for graph in reversed(list(model.graph.walk())):  # bodies first: they count in their owner
        nodes, bytes_of = list(sorted_nodes(graph)), binding.bytes_in(graph)
        earlier = {node: list(dict.fromkeys(predecessors(node))) for node in nodes}
        surplus = _surplus(earlier, bytes_of)
        orders = [
            nodes,  # first, so that it wins a tie
            _on_demand(earlier, lambda node: node.position),
            _on_demand(earlier, surplus.__getitem__),
        ]
        peaks = [peak(graph, order) for order in orders]
        set_order(graph, orders[peaks.index(min(peaks))])
    return Reordering(before, peak(model.graph))


def _surplus(earlier: _Earlier, bytes_of: Mapping[Type, int | None]) -> dict[Node, int]:
    """What each node leaves behind less what computing it needs, were the graph a tree.

    In a tree it is best to compute operands in rising order of this.
    """
    made = {node: sum(bytes_of[v.type] or 0 for v in computed_outputs(node)) for node in earlier}
    surplus: dict[Node, int] = {}
    for node, operands in earlier.items():
        held = need = 0
        for operand in sorted(operands, key=surplus.__getitem__):
            held += made[operand]
            need = max(need, held - surplus[operand])
        surplus[node] = made[node] - max(need, held + made[node])
    return surplus


def _on_demand(earlier: _Earlier, rank: Callable[[Node], int]) -> list[Node]:
    """Depth first from the last nodes, so that nothing is made long before it is needed."""
    awaited = {node for operands in earlier.values() for node in operands}
    last = sorted((node for node in earlier if node not in awaited), key=rank)
    return list(topological(last, lambda node: sorted(earlier[node], key=rank)))
