"""Gives the random nodes of two models the same draws, so that their results can be compared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from graphwright._inference.randomness import Chance, chance_in
from graphwright._ir import Graph, Model, Node, sorted_nodes
from graphwright._runtime import Session
from graphwright._runtime.needed import call_a_copy


def is_random(node: Node) -> bool:
    return chance_in(node) is Chance.RANDOM


class Repeatable:
    """A session without the runtime's rewrites, in which each run has the same draws."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._is_random = any(map(is_random, model.graph.nodes))
        self._session: Session | None = Session(model, optimize=False)

    def run(self, feeds: Mapping[str, Any]) -> dict[str, Any]:
        session = self._session or Session(self._model, optimize=False)
        if self._is_random:  # its generators move on
            self._session = None
        return session.run(feeds)


def share_draws(first: Model, second: Model) -> bool:
    """Seeds the random nodes, pairing them by name or else by order. False if there are none."""
    ours, theirs = list(_drawing(first.graph)), list(_drawing(second.graph))
    seeds: dict[Node, int] = {}
    namesakes = {node.output.name: node for node in reversed(theirs)}
    for seed, node in enumerate(ours, 1):
        seeds[node] = seed
        if (namesake := namesakes.pop(node.output.name, None)) is not None:
            seeds[namesake] = seed
    taken = {seeds[node] for node in theirs if node in seeds}
    free = (seed for seed in range(1, len(theirs) + 1) if seed not in taken)
    seeds.update(zip([node for node in theirs if node not in seeds], free, strict=False))
    for nodes in ours, theirs:
        stated: dict[Any, int] = {}  # nodes that had one seed drew alike, and still do
        for node in nodes:
            seed = stated.setdefault(node.attributes.get("seed", node), seeds[node])
            if node.op_type != "Dropout":
                node.set_attributes({**node.attributes, "seed": float(seed)})
            elif node.input(2) is not None:
                node.set_attributes({**node.attributes, "seed": seed})
    return bool(seeds)


def _drawing(graph: Graph) -> Iterator[Node]:
    """In running order. Each call gets a function of its own, since it has its own draws."""
    for node in list(sorted_nodes(graph)):
        if (function := graph.model.function_of(node)) is not None:
            if is_random(node):
                yield from _drawing(call_a_copy(node, function).body)
        elif not node.bodies and is_random(node):
            yield node
        for body in node.bodies:
            yield from _drawing(body)
