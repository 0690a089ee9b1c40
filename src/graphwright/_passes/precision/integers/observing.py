"""What activations are like on the feeds. Nodes that are added for one run reduce each of them, so
that none is held whole."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._ir import Array, Value
from graphwright._passes.precision.job import Feeds, Job
from graphwright._runtime.spool import Spool

_FEWEST_ROWS = 4  # of an activation that are kept for each feed

# Reads rows of the first operand of a product, with the largest; all are finite and none is all 0.
Sample: TypeAlias = Callable[[], Array]
Key = TypeVar("Key", bound=Hashable)


def sample_rows(
    job: Job, sets: Sequence[Feeds], depths: Mapping[Value, int], total: int
) -> dict[Value, Sample]:
    """About so many in `total`. `depths` has the size of each value's last axis."""
    sets = sets[: total // _FEWEST_ROWS]

    def reduce(x: TensorHolder) -> list[TensorHolder]:
        rows = op.Reshape(x, [-1, depths[x._value]])
        count = op.Gather(op.Shape(rows), [0])
        some = op.Slice(rows, [0], count, [0], op.Add(op.Div(count, total // len(sets) + 1), 1))
        peaks = op.ReduceMax(op.Abs(rows), axes=[1], keepdims=0)
        _, largest = op.TopK(peaks, op.Shape(op.Slice(peaks, [0], [1])))  # none if it is empty
        return [some, op.Gather(rows, largest)]

    spool, parts = Spool(), dict[Value, list[Sample]]()
    for run in _observe(job, sets, {x: (x, reduce) for x in depths}):
        for value, (some, largest) in run.items():
            is_among = (some == largest).all(axis=1).any()
            rows = some if is_among else np.concatenate([some, largest])
            if len(rows := rows[np.isfinite(rows).all(axis=1) & rows.any(axis=1)]):
                parts.setdefault(value, []).append(spool.put(rows))
    return {value: partial(_joined, each) for value, each in parts.items()}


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
