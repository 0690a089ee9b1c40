"""Compares two models by running them. They match only if a difference would have been seen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._runtime import needed_part
from graphwright._verify.blind_spots import BlindSpot, blind_spots, is_always_empty
from graphwright._verify.difference import Tolerance
from graphwright._verify.draws import share_draws
from graphwright._verify.feed_plan import FeedSets
from graphwright._verify.judge import Feeds
from graphwright._verify.trial import Trial
from graphwright._verify.verdict import Comparison

_RANDOM = "There are random nodes, and both models were given the same draws."


def compare_models(
    first: Model,
    second: Model,
    feeds: Feeds | Sequence[Feeds] | None,
    sizes: Mapping[str, int] | None,
    tolerance: Tolerance,
) -> Comparison:
    ours, theirs = needed_part(first), needed_part(second)
    needed = {value.name for model in (ours, theirs) for value in model.graph.inputs}
    _check_interfaces(first, second, needed)
    sets = FeedSets(first.graph, feeds, sizes, needed)
    is_random = share_draws(ours, theirs)
    trial = Trial(ours, theirs, sets, tolerance)
    trial.run_sets()
    spots: list[BlindSpot] = []
    if trial.difference is None and any(map(trial.pairing.is_affected, theirs.graph.outputs)):
        trial.run_variations(trial.variations.usual())
        spots = blind_spots(trial)
    remarks = [*trial.remarks, *[_RANDOM] * is_random]
    remarks += [
        f"{value.name!r} has no elements."
        for value in theirs.graph.outputs
        if is_always_empty(value) and trial.pairing.is_affected(value)
    ]
    if trial.difference is not None:
        spots = []
    elif sets.are_given:  # the question is then about these feeds
        remarks += [f"Not seen: {spot.text}." for spot in spots if spot.is_branch]
        spots = [spot for spot in spots if not spot.is_branch]
    found = trial.difference or next((s.difference for s in spots if s.difference), None)
    return Comparison(
        matches=found is None and not spots,
        runs=trial.runs,
        value=found.value if found else None,
        detail=found.detail if found else "",
        remark=" ".join(remarks),
        untold=tuple(dict.fromkeys(spot.text for spot in spots)),
        variations=len(trial.tried) - trial.runs,
        errors=trial.errors,
        feeds=trial.shown_by,
    )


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
