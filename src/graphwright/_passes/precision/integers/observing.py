"""What activations are like on the feeds. Nodes that are added for one run reduce each of them, so
that none is held whole."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._ir import Array, Value
from graphwright._passes.precision.scheme import Job

_ROWS, _FEWEST_ROWS = 192, 4  # of an activation that are kept: in all, and for each feed


@dataclass(frozen=True)
class Sample:
    """Of the first operand of a matrix product."""

    rows: Array  # some of them, all finite and none all 0
    peaks: Array  # the largest magnitude in each channel, of all rows
    most_rows: int  # that one feed had


@dataclass(frozen=True)
class Range:
    low: float
    high: float

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.high - self.low)


def sample_rows(job: Job, depths: Mapping[Value, int]) -> dict[Value, Sample]:
    """`depths` has the size of each value's last axis."""
    share = max(_ROWS // len(job.feeds), _FEWEST_ROWS)

    def reduce(x: TensorHolder) -> list[TensorHolder]:
        rows = op.Reshape(x, [-1, depths[x._value]])
        count = op.Gather(op.Shape(rows), [0])
        some = op.Slice(rows, [0], count, [0], op.Add(op.Div(count, share), 1))
        return [some, op.ReduceMax(op.Abs(rows), axes=[0], keepdims=0), count]

    samples = {}
    for value, (some, peaks, counts) in _observe(job, depths, reduce).items():
        rows = np.concatenate(some)
        rows = rows[np.isfinite(rows).all(axis=1) & rows.any(axis=1)]
        if len(rows) and np.isfinite(peak := np.max(peaks, axis=0)).all():
            samples[value] = Sample(rows, peak, int(np.max(counts)))
    return samples


def calibrate(
    job: Job, values: Iterable[Value], ranks: Mapping[Value, int]
) -> tuple[dict[Value, Range], dict[Value, Array]]:
    """The range of each value; and for those in `ranks`, the mean of each channel along axis 1."""

    def reduce(x: TensorHolder) -> list[TensorHolder]:
        ends = [op.ReduceMin(x, keepdims=0), op.ReduceMax(x, keepdims=0)]
        if (rank := ranks.get(x._value)) is None:
            return ends
        return [*ends, op.ReduceMean(x, axes=[0, *range(2, rank)], keepdims=0)]

    found = _observe(job, values, reduce)
    ranges = {v: Range(float(np.min(seen[0])), float(np.max(seen[1]))) for v, seen in found.items()}
    return ranges, {value: np.mean(found[value][2], axis=0) for value in ranks}


def _observe(
    job: Job, values: Iterable[Value], reduce: Callable[[TensorHolder], Sequence[TensorHolder]]
) -> dict[Value, list[list[Any]]]:
    """For each value and each of its reductions, the result on each feed."""
    with job.scratch():
        space = Workspace(job.model.graph)
        probes = {v: [probe._value for probe in reduce(hold(space, v))] for v in values}
        if not probes:
            return {}
        runs = list(job.observe([probe for each in probes.values() for probe in each]))
    return {v: [[run[probe] for run in runs] for probe in each] for v, each in probes.items()}
