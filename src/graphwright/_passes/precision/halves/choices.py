"""Where computed numbers become whole ones: near a tie, any error tips them."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from graphwright._inference.descriptions import Role, Trait, operators_with
from graphwright._inference.operators import operands_in
from graphwright._ir import Node, Value
from graphwright._ir.dtypes import INTEGERS
from graphwright._ir.reachability import reachable
from graphwright._passes.precision.halves.flows import ROUNDING, Flows, is_weight
from graphwright._passes.precision.keeping import with_bodies

_CHOOSING = (*operators_with(Trait.REDUCTION | Trait.COMPARES), "NonMaxSuppression")
_MOST_SPARED = 2 / 3  # of the weights: beyond it, as in a detector, sizes are the model's result


class Choices:
    """`spared` nodes decide a size, as a duration predictor does. Other choices are `tipping`."""

    def __init__(self, flows: Flows, data: Collection[Value]) -> None:
        fed = [node for node in flows.nodes if any(value in data for value in node.inputs)]
        rounding = {node for node in fed if _rounds(node, flows)}
        sizes = [v for n in flows.nodes for v in operands_in(n, Role.SIZE, Role.BOUND).values()]
        deciding = rounding & _makers(sizes, ends=data)
        self.spared = with_bodies(_makers(node.output for node in deciding))
        if _weight(self.spared) > _MOST_SPARED * _weight(flows.nodes):
            self.spared = set()
        self.tipping = [
            node
            for node in fed
            if (node in rounding or node.op_type in _CHOOSING) and node not in self.spared
        ]


def _rounds(node: Node, flows: Flows) -> bool:
    is_truncating = node.op_type == "Cast" and flows.dtype(node.output) in INTEGERS
    return is_truncating or node.op_type in ROUNDING


def _makers(values: Iterable[Value | None], ends: Collection[Value] = ()) -> set[Node]:
    """The nodes on whose elements these depend."""

    def makers(made: Iterable[Value | None]) -> list[Node]:
        nodes = [value.producer for value in made if value and value not in ends]
        return [node for node in nodes if node and node.op_type not in ("Shape", "Size")]

    return set(reachable(makers(values), lambda node: makers(node.reads())))


def _weight(nodes: Iterable[Node]) -> int:
    weights = {value for node in nodes for value in node.inputs if value and is_weight(value)}
    return sum(value.tensor.size for value in weights if value.tensor)
