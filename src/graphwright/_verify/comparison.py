"""Compares two models by running them. They match only if a difference would have been seen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._runtime import needed_part, random_feeds
from graphwright._runtime.runner import Feeds, Results, Runner, RuntimeFailure
from graphwright._runtime.trials import TrialRunner, trials
from graphwright._verify.blind_spots import BlindSpot, blind_spots
from graphwright._verify.difference import Tolerance
from graphwright._verify.draws import share_draws
from graphwright._verify.evidence import is_always_empty
from graphwright._verify.feed_plan import FeedSets
from graphwright._verify.model_pair import ModelPair
from graphwright._verify.verdict import Comparison

_RANDOM = "There are random nodes, and both models were given the same draws."


def compare_models(
    first: Model,
    second: Model,
    feeds: Sequence[Feeds] | None,
    sizes: Mapping[str, int] | None,
    tolerance: Tolerance,
    files: tuple[Path | None, Path | None] = (None, None),
) -> Comparison:
    """A model's file is run in its place, unless random nodes have to be seeded."""
    ours, theirs = needed_part(first), needed_part(second)
    needed = {value.name for model in (ours, theirs) for value in model.graph.inputs}
    _check_interfaces(first, second, needed)
    sets = FeedSets(first.graph, feeds, sizes, needed)
    remarks = [_RANDOM] * share_draws(ours, theirs)
    files = (None, None) if remarks else files
    with trials():
        reference = _runner(first, ours, files[0], remarks)
        # What the runtime refuses in both files, such as a new IR version, is no difference.
        is_refused = files[0] is not None and not isinstance(reference, _FileRunner)
        candidate = _runner(second, theirs, files[1], remarks if is_refused else None)
        judge = ModelPair(ours, theirs, sets, tolerance, (reference, candidate))
        return _judged(judge, remarks)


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


class _FileRunner(TrialRunner):
    """A runtime wants feeds also for the inputs of a file that no output needs."""

    def __init__(self, model: Model, file: Path) -> None:
        super().__init__(model, file=file)
        self._graph = model.graph

    def run(self, feeds: Feeds) -> Results:
        own = {value.name: feeds[value.name] for value in self._graph.inputs if value.name in feeds}
        is_whole = len(own) == len(self._graph.inputs)
        return super().run(own if is_whole else random_feeds(self._graph, given=own))


def _runner(whole: Model, part: Model, file: Path | None, remarks: list[str] | None) -> Runner:
    """With `remarks`, a copy may stand in for a file that the runtime refuses."""
    try:
        return TrialRunner(part) if file is None else _FileRunner(whole, file)
    except RuntimeFailure as failure:
        if file is None:
            raise
        if remarks is None:
            raise GraphError(f"{file.name}: {failure.message}", hint=failure.hint) from None
        remarks.append(f"A copy stood in for {file.name}, as {failure.message.rstrip('.')}.")
    return TrialRunner(part)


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
