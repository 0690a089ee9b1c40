"""SmoothQuant and Hadamard rotation for outliers, chosen by the error expected.

The weights get the inverse, so the product stays the same. Rounding adds noise of a twelfth of the
step squared, which gives its error from a few rows of the activation and columns of the weights.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from graphwright._ir import Array
from graphwright._passes.precision.integers.grids import BLOCK, int4_noise, int8_noise
from graphwright._passes.precision.integers.observing import Sample

_COLUMNS = 128  # of each weight matrix, for estimates
_STRENGTHS = (0.25, 0.5)
_ROTATED = (32, 16)  # channels that are mixed at once
# Each costs passes over the activation at run time, so it must divide the error by this much.
_WORTH_SMOOTHING, _WORTH_ROTATING = 1.08, 1.25
_DOUBT = 1.0  # rows for each channel: with so many, their correlations are half believed


@dataclass(frozen=True, eq=False)
class Treatment:
    """In this order. Smoothing tames channels that are always large, and rotation any outlier."""

    smoothing: Array | None = None  # divides each channel
    rotation: Array | None = None  # an orthogonal matrix, which multiplies each block of channels
    sample: Sample | None = None  # of the activation, for int4
    block: int = BLOCK  # rows of the weights that share a step, for int4
    is_tested: bool = False  # on other feeds: compensation flatters the few rows that it is for
    error: float = 0.0  # relative, of the products; 0 if there is no sample

    def of_rows(self, rows: Array) -> Array:
        if self.smoothing is not None:
            rows = rows / self.smoothing
        if self.rotation is not None:
            rows = (rows.reshape(-1, len(self.rotation)) @ self.rotation).reshape(rows.shape)
        return rows

    def of_weights(self, matrix: Array) -> Array:
        if self.smoothing is not None:
            matrix = matrix * self.smoothing[:, None]
        if self.rotation is not None:
            blocks = matrix.reshape(-1, len(self.rotation), matrix.shape[1])
            matrix = (self.rotation.T @ blocks).reshape(matrix.shape)
        return matrix

    def moments(self) -> Array | None:
        """For `grids.to_int4`. Few rows show correlations by chance, so those are shrunk."""
        if self.sample is None:
            return None
        rows = self.sample().astype(float)
        levels = self.of_rows(_levels(rows))
        rows = self.of_rows(rows / np.sqrt(np.square(rows).mean(axis=1, keepdims=True)))
        seen = rows.T @ rows * (self.is_tested or len(rows) > 2 * len(levels))
        return np.asarray(seen + np.diag(_DOUBT * len(levels) * np.square(levels)))


def some_columns(matrix: Array) -> Array:
    return matrix[:, :: -(-matrix.shape[1] // _COLUMNS)].astype(float)


@cache
def for_unseen(depth: int) -> Treatment:
    """For int8, what suits any activation."""
    size = next((size for size in _ROTATED if not depth % size), None)
    return Treatment(rotation=_hadamard(size) if size else None)


def for_int8(sample: Sample, weights: Array, is_static: bool, is_rough: bool) -> Treatment:
    """It `is_rough` among int4 products, whose error hides all but a large gain from rotation."""
    rows, plain, rotated = sample().astype(float), Treatment(), for_unseen(len(weights))
    error = partial(_error, weights, noise=int8_noise, axes=(0, 1) if is_static else (1,))
    worth = _WORTH_ROTATING * (2 if is_rough else 1)
    starts = {plain: 1.0} | ({} if rotated.rotation is None else {rotated: worth})
    best = _best(rows, weights, starts, error)
    return replace(best, error=error(rows, best))


def for_int4(sample: Sample, weights: Array, is_tested: bool, block: int) -> Treatment:
    """No rotation: blocks have steps of their own, and it would hide which channels matter."""
    rows, block = sample().astype(float), block if len(weights) >= 4 * block else BLOCK
    error = partial(_error, weights, noise=partial(int4_noise, block=block), axes=())
    best = _best(rows, weights, {Treatment(block=block): 1.0}, error)
    return replace(best, sample=sample, is_tested=is_tested, error=error(rows, best))


def _best(
    rows: Array,
    weights: Array,
    starts: dict[Treatment, float],
    error: Callable[[Array, Treatment], float],
) -> Treatment:
    """One of `starts`, by its error times its cost, with the smoothing that suits it.

    Each half of the rows judges what the other half suggests, so that chance does not count.
    """
    if len(rows) < 2 or not weights.any():
        return list(starts)[-1]
    sizes = np.sqrt(np.square(weights).mean(axis=1))
    sizes += sizes.mean() / 16

    def smoothed(start: Treatment, strength: float, levels: Array) -> Treatment:
        factors = (levels / sizes) ** strength
        factors = np.asarray(factors / np.median(factors), np.float32)
        return replace(start, smoothing=factors) if strength else start

    first, second = np.array_split(rows, 2)
    trials = [(first, _levels(second)), (second, _levels(first))]
    errors = {
        (start, strength): sum(error(x, smoothed(start, strength, seen)) for x, seen in trials)
        * cost
        * (_WORTH_SMOOTHING if strength else 1)
        for start, cost in starts.items()
        for strength in (0, *_STRENGTHS)
    }
    return smoothed(*min(errors, key=errors.__getitem__), _levels(rows))


def _levels(rows: Array) -> Array:
    """How large each channel is within its row. None counts as small: other inputs may differ."""
    squares = np.square(rows)
    means = (squares / squares.mean(axis=1, keepdims=True)).mean(axis=0)
    return np.asarray(np.sqrt(means + np.median(means) / 2 + 0.02 + 1 / len(rows)))


def _error(
    weights: Array,
    rows: Array,
    treatment: Treatment,
    noise: Callable[[Array], Array],
    axes: tuple[int, ...],  # along which the activation shares a step; none if it is not rounded
) -> float:
    """A mean of the rows' relative errors in which the worst count most: others attend to them."""
    signal = np.square(rows) @ np.square(weights).sum(axis=1)
    rows, weights = treatment.of_rows(rows), treatment.of_weights(weights)
    variances = np.square(rows) @ noise(weights)
    if axes:
        steps = np.abs(rows).max(axis=axes, keepdims=True) / 127
        # What is below half a step is lost whole, and no more than that.
        variances += np.minimum(np.square(steps) / 12, np.square(rows)) @ np.square(weights).sum(1)
    return float(np.mean(np.square(variances / (signal + variances))) ** 0.25)


def _hadamard(size: int) -> Array:
    """Spreads any channel evenly over all. The rows' signs make it spread a constant too."""
    bits = np.arange(size)[:, None] >> np.arange(6) & 1
    flips = (bits[:, ::2] * bits[:, 1::2]).sum(axis=1, keepdims=True)
    return np.asarray((-1) ** (bits @ bits.T + flips) / np.sqrt(size), np.float32)
