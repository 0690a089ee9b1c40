"""Whether a node gives the same results whenever it is given the same inputs."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum

from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import operator_if_known
from graphwright._ir import Graph, Node


class Determinism(IntEnum):
    DETERMINISTIC = 0
    UNKNOWN = 1  # nothing says what the operator does
    RANDOM = 2


def determinism_of(node: Node) -> Determinism:
    if node.graph is None or node in node.graph.faults:
        return Determinism.UNKNOWN
    operator = operator_if_known(node)
    signature = operator.signature
    if operator.function is not None:
        if operator.determinism is None:
            operator.determinism = _greatest([operator.function.body])
        return max(Determinism(operator.determinism), _greatest(node.bodies))
    if signature.deterministic:
        return _greatest(node.bodies) if node.bodies else Determinism.DETERMINISTIC
    if Trait.RANDOM not in operator.description.traits:
        return Determinism.UNKNOWN
    if node.op_type == "Dropout" and not node.domain and signature.since >= 7:
        training = node.input(2)
        if training is None or training.content == (0,):
            return Determinism.DETERMINISTIC
    return Determinism.RANDOM


def _greatest(graphs: Iterable[Graph]) -> Determinism:
    return max(
        (determinism_of(node) for graph in graphs for node in graph.nodes),
        default=Determinism.DETERMINISTIC,
    )
