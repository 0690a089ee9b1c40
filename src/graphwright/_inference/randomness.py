"""Whether a node gives the same results whenever it is given the same inputs."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum

from graphwright._errors import UnknownOperatorError
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import operator_of
from graphwright._ir import Graph, Node


class Chance(IntEnum):
    NONE = 0
    UNKNOWN = 1  # nothing says what the operator does
    RANDOM = 2


def chance_in(node: Node) -> Chance:
    if node.graph is None or node in node.graph.faults:
        return Chance.UNKNOWN
    try:
        operator = operator_of(node)
    except UnknownOperatorError:
        return Chance.UNKNOWN
    signature = operator.signature
    if operator.function is not None:
        if operator.chance is None:
            operator.chance = _greatest([operator.function.body])
        return max(Chance(operator.chance), _greatest(node.bodies))
    if signature.deterministic:
        return _greatest(node.bodies) if node.bodies else Chance.NONE
    if Trait.RANDOM not in operator.description.traits:
        return Chance.UNKNOWN
    if node.op_type == "Dropout" and not node.domain and signature.since >= 7:
        training = node.input(2)
        return Chance.NONE if training is None or training.content == (0,) else Chance.RANDOM
    return Chance.RANDOM


def _greatest(graphs: Iterable[Graph]) -> Chance:
    return max((chance_in(node) for graph in graphs for node in graph.nodes), default=Chance.NONE)
