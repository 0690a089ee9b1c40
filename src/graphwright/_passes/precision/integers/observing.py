"""What activations are like on the feeds. Nodes that are added for one run reduce each of them, so
that none is held whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._errors import GraphError
from graphwright._ir import Array, Value
from graphwright._ir.dtypes import FLOAT
from graphwright._passes.precision.feed_sets import made_up_feeds
from graphwright._passes.precision.scheme import Feeds, Job
from graphwright._runtime import needed_inputs

_ROWS, _FEWEST_ROWS = 192, 4  # of an activation that are kept: in all, and for each feed
_TELLING_ROWS = 8


@dataclass(frozen=True)
class Sample:
    """Of the first operand of a matrix product."""

    rows: Array  # some of them, with the largest; all are finite and none is all 0
    most_rows: int  # that one feed had; 0 if the feeds may have lacked rows far above the others


@dataclass(frozen=True)
class Samples:
    by_value: dict[Value, Sample]
    longest: Feeds  # the feed that gave the most rows
    most_rows: int


def sample_rows(job: Job, depths: Mapping[Value, int], reads_tokens: bool) -> Samples:
    """`depths` has the size of each value's last axis.

    One step of a decoder shows too little, so made-up text is added: any tokens are valid.
    """
    # Made-up text lacks the special tokens, and text after a cache lacks the first. Their rows can
    # be far larger than the others.
    has_cache = any(value.dtype is FLOAT for value in job.model.graph.inputs)
    found = _sampled(job, depths, is_typical=not (reads_tokens and (job.is_made_up or has_cache)))
    if reads_tokens and not job.is_made_up and found.most_rows < _TELLING_ROWS:
        with suppress(GraphError):  # the model has demands on its inputs that it does not declare
            more = made_up_feeds(job.model.graph, needed_inputs(job.model))[-1]
            return _sampled(replace(job, feeds=[*job.feeds, more]), depths, is_typical=False)
    return found


def _sampled(job: Job, depths: Mapping[Value, int], is_typical: bool) -> Samples:
    share = max(_ROWS // len(job.feeds), _FEWEST_ROWS)

    def reduce(x: TensorHolder) -> list[TensorHolder]:
        rows = op.Reshape(x, [-1, depths[x._value]])
        count = op.Gather(op.Shape(rows), [0])
        some = op.Slice(rows, [0], count, [0], op.Add(op.Div(count, share), 1))
        peaks = op.ReduceMax(op.Abs(rows), axes=[1], keepdims=0)
        _, largest = op.TopK(peaks, op.Shape(op.Slice(peaks, [0], [1])))  # none if it is empty
        return [some, op.Gather(rows, largest), count]

    samples, longest = {}, np.zeros(len(job.feeds), int)
    for value, (some, largest, counts) in _observe(job, depths, reduce).items():
        missed = [row for row, rows in zip(largest, some, strict=True) if not _is_among(row, rows)]
        rows = np.concatenate([*some, *missed])
        rows = rows[np.isfinite(rows).all(axis=1) & rows.any(axis=1)]
        longest = np.maximum(longest, np.concatenate(counts))
        if len(rows):
            samples[value] = Sample(rows, int(np.max(counts)) * is_typical)
    return Samples(samples, job.feeds[longest.argmax()], int(longest.max()))


def _is_among(row: Array, rows: Array) -> bool:
    return bool((rows == row).all(axis=1).any())


def calibrate(
    job: Job, values: Iterable[Value], ranks: Mapping[Value, int]
) -> tuple[dict[Value, tuple[float, float]], dict[Value, Array]]:
    """Each value's range, if it is finite; and for those in `ranks`, each channel's mean."""

    def reduce(x: TensorHolder) -> list[TensorHolder]:
        ends = [op.ReduceMin(x, keepdims=0), op.ReduceMax(x, keepdims=0)]
        if (rank := ranks.get(x._value)) is None:
            return ends
        return [*ends, op.ReduceMean(x, axes=[0, *range(2, rank)], keepdims=0)]

    found = _observe(job, values, reduce)
    ranges = {
        value: (float(np.min(lows)), float(np.max(highs)))
        for value, (lows, highs, *_) in found.items()
        if np.isfinite([lows, highs]).all()
    }
    return ranges, {value: np.mean(found[value][2], axis=0) for value in ranks}


def _observe(
    job: Job, values: Iterable[Value], reduce: Callable[[TensorHolder], Sequence[TensorHolder]]
) -> dict[Value, list[list[Any]]]:
    """For each value and each of its reductions, the result on each feed."""
    with job.model.journal.scratch():
        space = Workspace(job.model.graph)
        probes = {v: [probe._value for probe in reduce(hold(space, v))] for v in values}
        if not probes:
            return {}
        runner = job.load([probe for each in probes.values() for probe in each])
    runs = list(map(runner.run, job.feeds))
    return {v: [[run[probe.name] for run in runs] for probe in each] for v, each in probes.items()}
