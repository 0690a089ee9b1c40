"""What is done to an activation before it meets integer weights, chosen by the error expected.

Rounding adds noise of a twelfth of the step squared. That gives a product's error from a few rows
of the activation and a few columns of the weights, without running anything.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from graphwright._ir import Array
from graphwright._passes.precision.integers.grids import int4_noise, int8_noise
from graphwright._passes.precision.integers.observing import Sample

_COLUMNS = 128  # of each weight matrix, for estimates
_STRENGTHS = (0.25, 0.5)
# Each costs passes over the activation at run time, so it must divide the error by this much.
_WORTH_SMOOTHING, _WORTH_ROWS = 1.08, 1.5
# One step for all rows is ruined by one large row, and a short feed may not have had that row.
_ENOUGH_ROWS = 128


@dataclass(frozen=True, eq=False)
class Treatment:
    smoothing: Array | None = None  # divides each channel, and multiplies the weights' rows
    by_row: bool = True  # whether each row has a step of its own
    importance: Array | None = None  # each channel's mean square after smoothing, for int4
    error: float = 0.0  # relative, of the products; 0 if there is no sample


def some_columns(matrix: Array) -> Array:
    return matrix[:, :: -(-matrix.shape[1] // _COLUMNS)].astype(float)


def for_int8(
    sample: Sample, matrices: Sequence[Array], may_smooth: bool, is_typical: bool
) -> Treatment:
    """`is_typical` says that the sample would have shown any rows that are far above the others."""
    weights = np.concatenate(matrices, axis=1)
    rows = sample.rows.astype(float)

    def by_row(rows: Array, smoothing: Array) -> float:
        peaks = np.abs(rows / smoothing).max(axis=1)
        return _error(rows, weights, smoothing, int8_noise, peaks / 127)

    smoothing = _best_smoothing(rows, weights, by_row) if may_smooth else None
    factors = np.ones(len(weights)) if smoothing is None else smoothing
    error = by_row(rows, factors)
    if is_typical and sample.most_rows >= _ENOUGH_ROWS:
        coarse = _error(rows, weights, factors, int8_noise, (sample.peaks / factors).max() / 127)
        if coarse < _WORTH_ROWS * error:
            return Treatment(smoothing, by_row=False, error=coarse)
    return Treatment(smoothing, error=error)


def for_int4(sample: Sample, matrices: Sequence[Array], may_smooth: bool) -> Treatment:
    weights = np.concatenate(matrices, axis=1)
    rows = sample.rows.astype(float)

    def error(rows: Array, smoothing: Array) -> float:
        return _error(rows, weights, smoothing, int4_noise, 0.0)

    smoothing = _best_smoothing(rows, weights, error) if may_smooth else None
    factors = np.ones(len(weights)) if smoothing is None else smoothing
    importance = np.square(_levels(rows) / factors)
    importance = (importance / importance.mean()).astype(np.float32)
    return Treatment(smoothing, importance=importance, error=error(rows, factors))


def _best_smoothing(
    rows: Array, weights: Array, error: Callable[[Array, Array], float]
) -> Array | None:
    """Each half of the rows judges what the other half suggests, so that chance does not count."""
    if len(rows) < 2 or not weights.any():
        return None
    first, second = np.array_split(rows, 2)
    sizes = np.sqrt(np.square(weights).mean(axis=1))
    sizes += sizes.mean() / 16
    trials = [(first, _levels(second) / sizes), (second, _levels(first) / sizes)]
    errors = {
        strength: sum(error(half, ratios**strength) for half, ratios in trials)
        * (_WORTH_SMOOTHING if strength else 1)
        for strength in (0, *_STRENGTHS)
    }
    if not (strength := min(errors, key=errors.__getitem__)):
        return None
    factors = (_levels(rows) / sizes) ** strength
    return np.asarray(factors / np.median(factors), np.float32)


def _levels(rows: Array) -> Array:
    """How large each channel is within its row. None counts as small: other inputs may differ."""
    squares = np.square(rows)
    means = (squares / squares.mean(axis=1, keepdims=True)).mean(axis=0)
    return np.asarray(np.sqrt(means + np.median(means) / 2 + 0.02 + 1 / len(rows)))


def _error(
    rows: Array,
    weights: Array,
    smoothing: Array,
    noise: Callable[[Array], Array],
    steps: Array | float,
) -> float:
    """The root mean square of each row's relative error, with these steps for the rows."""
    rows, weights = np.square(rows / smoothing), weights * smoothing[:, None]
    gains = np.square(weights).sum(axis=1)
    variances = rows @ noise(weights) + np.square(steps) / 12 * gains.sum()
    return float(np.sqrt(np.mean(variances / (rows @ gains + variances))))
