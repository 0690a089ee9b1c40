"""Compares two models by running them. They match only if a difference would have been seen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._runtime import needed_part, random_feeds
from graphwright._runtime.runner import Feeds, Results, Runner, RuntimeFailure
from graphwright._runtime.runtimes import checked_timeout
from graphwright._runtime.trials import ComparedRunner, trials
from graphwright._verify.blind_spots import BlindSpot, blind_spots
from graphwright._verify.difference import Tolerance
from graphwright._verify.draws import share_draws, states_its_seeds
from graphwright._verify.evidence import is_always_empty
from graphwright._verify.feed_plan import FeedSets
from graphwright._verify.model_pair import ModelPair
from graphwright._verify.verdict import Comparison

_RANDOM = "There are random nodes, and both models were given the same draws."


class Side(NamedTuple):
    """A model as a runtime would get it. Even the types that it states can change a result."""

    model: Model
    all_types: bool = True  # as a builder saves it, or else with those that it came with
    file: Path | None = None  # is run in its place, unless random nodes have to be seeded


def compare_models(
    first: Side,
    second: Side,
    feeds: Sequence[Feeds] | None,
    sizes: Mapping[str, int] | None,
    tolerance: Tolerance,
    timeout: float | None = None,
) -> Comparison:
    ours, theirs = needed_part(first.model), needed_part(second.model)
    needed = {value.name for model in (ours, theirs) for value in model.graph.inputs}
    _check_interfaces(first.model, second.model, needed)
    sets = FeedSets(first.model.graph, feeds, sizes, needed)
    is_as_stated = first.file and second.file and all(map(states_its_seeds, (ours, theirs)))
    is_seeded = not is_as_stated and share_draws(ours, theirs)
    remarks: list[str] = []
    with trials() as runtime:
        runtime.timeout = checked_timeout(timeout)
        reference = _runner(first, ours, is_seeded, remarks)
        # What the runtime refuses in both files, such as a dead node, is no difference.
        candidate = _runner(second, theirs, is_seeded, remarks or None)
        judge = ModelPair(ours, theirs, sets, tolerance, (reference, candidate))
        return _judged(judge, remarks + [_RANDOM] * is_seeded)


def _judged(judge: ModelPair, remarks: list[str]) -> Comparison:
    judge.run_sets(judge.sets)
    affected = list(filter(judge.pairing.is_affected, judge.pairing.second.graph.outputs))
    spots: list[BlindSpot] = []
    if affected and judge.difference is None:
        judge.run_variations(judge.variations.usual())
        spots = blind_spots(judge)
    remarks += [f"{v.name!r} has no elements." for v in affected if is_always_empty(v)]
    if judge.difference is not None:
        spots = []
    elif judge.are_given:  # the question is then about these feeds
        remarks += [f"Not seen: {spot.text}." for spot in spots if spot.is_branch]
        spots = [spot for spot in spots if not spot.is_branch]
    judge.remarks |= dict.fromkeys(remarks)
    comparison = judge.verdict(spot.text for spot in spots)
    if hidden := next((spot.difference for spot in spots if spot.difference), None):
        return replace(comparison, value=hidden.value, detail=hidden.detail)
    return comparison


class _FileRunner(ComparedRunner):
    """A runtime wants feeds also for the inputs of a file that no output needs."""

    def __init__(self, model: Model, file: Path) -> None:
        super().__init__(model, file=file)
        self._graph = model.graph

    def run(self, feeds: Feeds) -> Results:
        own = {value.name: feeds[value.name] for value in self._graph.inputs if value.name in feeds}
        for value in self._graph.inputs:
            if value.name not in own and value.dtype and value.shape is None:
                own[value.name] = np.zeros((), value.dtype.numpy)
        is_whole = len(own) == len(self._graph.inputs)
        return super().run(own if is_whole else random_feeds(self._graph, given=own))


def _runner(side: Side, part: Model, is_seeded: bool, remarks: list[str] | None) -> Runner:
    """With `remarks`, a copy may stand in for a file that the runtime refuses."""
    if side.file is not None:
        try:
            runner = _FileRunner(side.model, side.file)
            if not is_seeded:
                return runner
        except RuntimeFailure as failure:
            if remarks is None:
                raise GraphError(
                    f"{side.file.name}: {failure.message}", hint=failure.hint
                ) from None
            remarks.append(f"A copy stood in for {side.file.name}: {failure.message.rstrip('.')}.")
    return ComparedRunner(part, all_types=side.all_types)


def _check_interfaces(first: Model, second: Model, needed: set[str]) -> None:
    """An input that neither needs may be missing from one."""
    graphs = first.graph, second.graph
    inputs = [sorted(value.name for value in graph.inputs) for graph in graphs]
    outputs = [sorted(value.name for value in graph.outputs) for graph in graphs]
    if not needed <= set(inputs[0]) & set(inputs[1]):
        raise GraphError(f"The models have different inputs: {inputs[0]} and {inputs[1]}.")
    if outputs[0] != outputs[1]:
        raise GraphError(f"The models have different outputs: {outputs[0]} and {outputs[1]}.")
    if not outputs[0]:
        raise GraphError("The models have no outputs to compare.")
