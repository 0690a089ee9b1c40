"""Makes random nodes comparable: the same draws in two models, or no draws at all."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphwright._eager.ops.emitter import Emitter
from graphwright._ir import Graph, Model, Node, sorted_nodes
from graphwright._ir.copies import copy_model
from graphwright._ir.order import successors
from graphwright._ir.reachability import reachable
from graphwright._runtime.needed import call_a_copy
from graphwright._runtime.trials import is_random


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


def states_its_seeds(model: Model) -> bool:
    return all("seed" in node.attributes for node in _drawing(model.graph))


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


def without_draws(model: Model) -> Model:
    """A copy with random operators replaced by their means, or else their likeliest results.

    For comparing runs of different shapes, to which one seed gives different draws.
    """
    made = copy_model(model)
    for node in list(_drawing(made.graph)):
        assert node.graph is not None
        emit, settings, operand = Emitter.on(node.graph), node.attributes, node.input(0)
        if node.op_type == "Dropout":
            node.set_inputs([operand])
        elif node.op_type == "Bernoulli":
            node.set_input(0, emit("Round", operand))
        elif node.op_type == "Multinomial":
            node.set_input(0, emit("Log", emit("Hardmax", operand)))
        else:
            ends = settings.get("low", 0.0), settings.get("high", 1.0)
            mean = settings.get("mean", 0.0) if "Normal" in node.op_type else sum(ends) / 2
            others = {key: settings[key] for key in ("dtype", "shape") if key in settings}
            uniform = node.op_type.replace("Normal", "Uniform")
            node.set_attributes(others | {"low": mean, "high": mean}, uniform)
    return made


def drawn_outputs(model: Model) -> set[str]:
    """No two runtimes draw alike, whatever the seed."""
    drawn = reachable([node for node in model.graph.nodes if is_random(node)], successors)
    return {value.name for value in model.graph.outputs if value.producer in drawn}
