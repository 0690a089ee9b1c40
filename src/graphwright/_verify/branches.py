"""Finds the branches that no run has taken, and forces them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress

import numpy as np

from graphwright._eager.ops.emitter import Emitter
from graphwright._errors import GraphError
from graphwright._ir import Function, Graph, Model, Node, Value, sorted_nodes
from graphwright._ir.bodies import is_regular
from graphwright._ir.copies import copy_model
from graphwright._ir.dtypes import FLOAT
from graphwright._runtime.runner import Feeds
from graphwright._runtime.trials import ComparedRunner
from graphwright._verify.pairing import Pairing
from graphwright._verify.probes import Probes
from graphwright._verify.rounding import Load
from graphwright._verify.sources import Sources


@dataclass(frozen=True)
class Branch:
    """A side of an If or a Where, or the body of a Loop or Scan."""

    node: Node
    side: bool
    outer: Branch | None  # the one that it is in
    top: Node  # of the main graph

    def __str__(self) -> str:
        which = "body" if self.node.op_type in ("Loop", "Scan") else f"{self.name} branch"
        return f"the {which} of the {self.node.label}"

    @property
    def name(self) -> str:
        return "then" if self.side else "else"

    @property
    def content(self) -> Graph | Value:
        node = self.node
        if node.op_type == "Where":
            return node.inputs[2 - self.side] or node.output
        body: Graph = node.attributes[f"{self.name}_branch" if node.op_type == "If" else "body"]
        return body

    @property
    def condition(self) -> Value:
        """Of an If or a Where."""
        return self.node.inputs[0] or self.node.output

    def path(self) -> list[Branch]:
        return [*(self.outer.path() if self.outer else ()), self]


def branches_of(model: Model) -> list[Branch]:
    """In running order, so a copy of the model has the same ones in the same places."""
    entered: set[Function] = set()

    def walk(graph: Graph, outer: Branch | None, top: Node | None) -> Iterator[Branch]:
        for node in sorted_nodes(graph):
            if (function := model.function_of(node)) is not None:
                if function not in entered:
                    entered.add(function)
                    yield from walk(function.body, outer, top or node)
            elif is_regular(node) or (node.op_type == "Where" and not node.domain):
                for side in (True, False) if node.op_type in ("If", "Where") else (True,):
                    yield (branch := Branch(node, side, outer, top or node))
                    if isinstance(body := branch.content, Graph):
                        yield from walk(body, branch, top or node)

    return list(walk(model.graph, None, None))


def is_open(branch: Branch, sources: Sources) -> bool:
    """Whether some feeds may take it and others not."""
    node, content, condition = branch.node, branch.content, branch.condition
    if not isinstance(content, Graph):
        is_guard = condition.producer and condition.producer.op_type in ("IsNaN", "IsInf")
        return not is_guard and condition in sources.fed and bool(node.graph and node.graph.may_run)
    deciding = node.inputs[: {"If": 1, "Loop": 2}.get(node.op_type)]
    if node.op_type == "Loop" and any(v and v.content == (0,) for v in deciding):
        return False
    # What no input decides is the same on every run: if it is not taken, it never is.
    return content.may_run and bool(branch.outer or not sources.variable.isdisjoint(deciding))


def may_differ(branch: Branch, pairing: Pairing) -> bool:
    """Whether the other model lacks it, or gives it other operands."""
    node, content = branch.node, branch.content
    operands = (
        [*content.captures(), *node.inputs]
        if isinstance(content, Graph)
        else [content, node.inputs[0]]
    )
    if node is not branch.top:
        operands += branch.top.reads()
    return not pairing.is_shared(content) or any(
        pairing.is_affected(value) or not pairing.is_shared(value)
        for value in filter(None, operands)
    )


def untaken(
    model: Model, watched: list[Branch], sets: Iterable[Feeds], load: Load = ComparedRunner
) -> list[Branch]:
    """Those that none of the feeds is seen to take, in a copy of the model with counters."""
    if not watched:
        return []
    probe = copy_model(model)
    copies = dict(zip(branches_of(model), branches_of(probe), strict=True))
    marks: dict[Graph | None, list[tuple[Branch, Branch]]] = defaultdict(list)
    for branch in watched:
        content = (copy := copies[branch]).content
        marks[content if isinstance(content, Graph) else copy.node.graph].append((copy, branch))
    with suppress(GraphError):  # the runtime refuses the counters
        probes = Probes(lambda g: ((_times_taken(g, copy), key) for copy, key in marks[g]))
        readings = probes.readings(probe.graph)
        assert readings is not None
        probe.graph.set_outputs(readings[:1])
        for counts in map(load(probe).run, sets):
            taken = set(compress(readings[1], counts[readings[0].name]))
            if not (watched := [branch for branch in watched if branch not in taken]):
                break
    return watched


def _times_taken(graph: Graph, branch: Branch) -> Value:
    emit, condition = Emitter.on(graph), branch.condition
    if branch.node.op_type != "Where":
        return emit("Constant", value=np.ones((), np.float32))
    chosen = emit.cast(condition if branch.side else emit("Not", condition), FLOAT)
    return emit("ReduceSum", chosen, keepdims=0)


def forced_models(pairing: Pairing, model: Model, branch: Branch) -> tuple[Model, Model] | None:
    """Both models, made to take the branch; None unless each has it, under the same conditions."""
    other = pairing.second if model is pairing.first else pairing.first
    own, others = branches_of(model), branches_of(other)
    path = [step for step in branch.path() if step.node.op_type in ("If", "Where")]
    twins = [twin for step in path if (twin := _twin(step, own, others))]
    conditions = [[pairing.number[b.condition] for b in steps] for steps in (path, twins)]
    if branch not in path or conditions[0] != conditions[1]:
        return None
    forced = {model: _forced(model, path), other: _forced(other, twins)}
    return forced[pairing.first], forced[pairing.second]


def _twin(branch: Branch, own: list[Branch], others: list[Branch]) -> Branch | None:
    """By the name of its result, or else by its place."""
    ours, theirs = (
        [b for b in listed if (b.node.op_type, b.side) == (branch.node.op_type, branch.side)]
        for listed in (own, others)
    )
    named = [b for b in theirs if b.node.output.name == branch.node.output.name]
    if len(named) == 1:
        return named[0]
    return theirs[ours.index(branch)] if len(ours) == len(theirs) else None


def _forced(model: Model, path: list[Branch]) -> Model:
    copy = copy_model(model)
    copies = dict(zip(branches_of(model), branches_of(copy), strict=True))
    for branch in path:
        node = copies[branch].node
        assert node.graph is not None
        emit, condition = Emitter.on(node.graph), node.inputs[0]
        both = condition, emit("Not", condition)  # which keeps its shape
        node.set_input(0, emit("Or" if branch.side else "And", *both))
    return copy
