"""What activations are like on the feeds. Nodes that are added for one run reduce each of them, so
that none is held whole."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._errors import GraphError
from graphwright._ir import Array, Value
from graphwright._passes.precision.feed_sets import made_up_feeds
from graphwright._passes.precision.job import Feeds, Job
from graphwright._runtime import needed_inputs
from graphwright._runtime.spool import Spool

_FEWEST_ROWS = 4  # of an activation that are kept for each feed
_TELLING_ROWS = 8

# Reads rows of the first operand of a product, with the largest; all are finite and none is all 0.
Sample: TypeAlias = Callable[[], Array]
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Samples:
    by_value: dict[Value, Sample]
    longest: Feeds  # the feed that gave the most rows
    most_rows: int


def sample_rows(job: Job, depths: Mapping[Value, int], count: int, reads_tokens: bool) -> Samples:
    """About `count` rows. `depths` has the size of each value's last axis.

    One step of a decoder shows too little, so made-up text is added: any tokens are valid.
    """
    found = _sampled(job, sets := job.fitting[: count // _FEWEST_ROWS], depths, count)
    if reads_tokens and not job.is_made_up and found.most_rows < _TELLING_ROWS:
        with suppress(GraphError):  # the model has demands on its inputs that it does not declare
            more = made_up_feeds(job.model.graph, needed_inputs(job.model))[-1]
            return _sampled(job, [*sets, more], depths, count)
    return found


def _sampled(job: Job, sets: Sequence[Feeds], depths: Mapping[Value, int], total: int) -> Samples:
    def reduce(x: TensorHolder) -> list[TensorHolder]:
        rows = op.Reshape(x, [-1, depths[x._value]])
        count = op.Gather(op.Shape(rows), [0])
        some = op.Slice(rows, [0], count, [0], op.Add(op.Div(count, total // len(sets) + 1), 1))
        peaks = op.ReduceMax(op.Abs(rows), axes=[1], keepdims=0)
        _, largest = op.TopK(peaks, op.Shape(op.Slice(peaks, [0], [1])))  # none if it is empty
        return [some, op.Gather(rows, largest), count]

    spool, longest = Spool(), np.zeros(len(sets), int)
    parts: dict[Value, list[Sample]] = {}
    for index, run in enumerate(_observe(job, sets, {x: (x, reduce) for x in depths})):
        for value, (some, largest, (count,)) in run.items():
            is_among = (some == largest).all(axis=1).any()
            rows = some if is_among else np.concatenate([some, largest])
            longest[index] = max(longest[index], count)
            if len(rows := rows[np.isfinite(rows).all(axis=1) & rows.any(axis=1)]):
                parts.setdefault(value, []).append(spool.put(rows))
    samples: dict[Value, Sample] = {x: partial(_joined, each) for x, each in parts.items()}
    return Samples(samples, sets[int(longest.argmax())], int(longest.max()))


def _joined(parts: Iterable[Sample]) -> Array:
    return np.concatenate([part() for part in parts])


def calibrate(
    job: Job,
    subjects: Mapping[Key, tuple[Value, Callable[[TensorHolder], TensorHolder]]],
    ranks: Mapping[Key, int],
) -> tuple[dict[Key, tuple[float, float]], dict[Key, Array]]:
    """The range of a function of each value, if finite; for those in `ranks`, channels' means."""

    def reduce(key: Key, x: TensorHolder) -> list[TensorHolder]:
        x = subjects[key][1](x)
        ends = [op.ReduceMin(x, keepdims=0), op.ReduceMax(x, keepdims=0)]
        axes = [0, *range(2, ranks.get(key, 0))]
        return [*ends, op.ReduceMean(x, axes=axes, keepdims=0)] if key in ranks else ends

    ends: dict[Key, Any] = dict.fromkeys(subjects, (np.inf, -np.inf))
    means: dict[Key, Any] = dict.fromkeys(ranks, 0)
    probes = {key: (value, partial(reduce, key)) for key, (value, _) in subjects.items()}
    for run in _observe(job, job.fitting, probes):
        for key, (low, high, *mean) in run.items():
            ends[key] = np.minimum(ends[key][0], low), np.maximum(ends[key][1], high)
            if mean:
                means[key] = means[key] + mean[0] / len(job.fitting)
    return {k: (float(x[0]), float(x[1])) for k, x in ends.items() if np.isfinite(x).all()}, means


def _observe(
    job: Job,
    sets: Iterable[Feeds],
    reductions: Mapping[Key, tuple[Value, Callable[[TensorHolder], Sequence[TensorHolder]]]],
) -> Iterator[dict[Key, list[Any]]]:
    """For each set of feeds, what each value is reduced to."""
    with job.model.journal.scratch():
        space = Workspace(job.model.graph)
        probes = {k: [x._value for x in f(hold(space, v))] for k, (v, f) in reductions.items()}
        if not probes:
            return
        runner = job.load([probe for each in probes.values() for probe in each])
    for run in map(runner.run, sets):
        yield {key: [run[probe.name] for probe in each] for key, each in probes.items()}
