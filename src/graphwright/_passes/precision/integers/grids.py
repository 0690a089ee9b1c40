"""The steps on which weights are rounded. A matrix here is [depth, columns], as MatMul reads it."""

from __future__ import annotations

import numpy as np

from graphwright._ir import Array

BLOCK = 32  # rows that share a step, where a column has several
_LEVELS = 15
_SHRINKAGES = (1.0, 0.94, 0.88, 0.82)  # of a block's range
_TINY = 1e-20  # the step of weights that are all 0


def int8_steps(matrix: Array) -> Array:
    """For each column, the step with which its largest weight becomes 127."""
    return _positive(np.abs(matrix).max(axis=0) / 127)


def block_steps(matrix: Array) -> Array:
    """The same for each block of a column, or for all of it if blocks do not fill it."""
    size = len(matrix) if len(matrix) % BLOCK else BLOCK
    return _positive(np.abs(matrix).reshape(-1, size, matrix.shape[1]).max(axis=1) / 127)


def int7_steps(matrix: Array) -> Array:
    """As `int8_steps`, for 64: no two products with a uint8 can then pass 16 bits."""
    return _positive(np.abs(matrix).max(axis=0) / 64)


def paired_steps(matrix: Array) -> Array:
    """The finest steps with which products by uint8 cannot saturate.

    Without VNNI, x86 adds the products of rows 2k and 2k + 1 in 16 bits. That is exact if weights
    of one sign add up to 128 at most, which allows finer steps than 7 bits do. Rounding adds 1.
    """
    sums = np.abs(matrix[:-1:2] + matrix[1::2]).max(axis=0, initial=0)
    return np.maximum(_positive(sums / 126.99), int8_steps(matrix))


def to_int8(matrix: Array, steps: Array) -> Array:
    """`steps` are for columns, or for their blocks."""
    steps = steps.reshape(-1, 1, matrix.shape[1])
    levels = np.rint(matrix.reshape(len(steps), -1, matrix.shape[1]) / steps)
    return np.asarray(levels, np.int8).reshape(matrix.shape)


def int8_noise(matrix: Array) -> Array:
    """For each row, the variance that rounding adds, summed over the columns."""
    return np.full(len(matrix), np.square(paired_steps(matrix), dtype=float).sum() / 12)


def int4_noise(matrix: Array) -> Array:
    """As `int8_noise`."""
    low, high = _ranges(_blocks(matrix))
    variances = np.square((high - low) / _LEVELS, dtype=float).sum(axis=(1, 2)) / 12
    return np.repeat(variances, BLOCK)[: len(matrix)]


def int4_grids(matrix: Array, importance: Array) -> tuple[Array, Array]:
    """Each block's step and zero point, for the least squared error with rows weighted so.

    A narrower range clips the few largest weights, and rounds all the others more finely.
    """
    blocks, weights = _blocks(matrix), _blocks(importance[:, None]).transpose(0, 2, 1)
    low, high = _ranges(blocks)
    # In units of its range, so that a block's squares neither vanish nor overflow.
    unit = _positive(high - low)
    blocks, middle = blocks / unit, (high + low) / (2 * unit)
    least = np.full_like(unit, np.inf)
    steps, zeros = np.ones_like(unit), np.zeros_like(unit)
    for shrinkage in _SHRINKAGES:
        step = shrinkage / _LEVELS
        zero = np.clip(np.rint(_LEVELS / 2 - middle / step), 0, _LEVELS)
        levels = np.clip(np.rint(blocks / step), -zero, _LEVELS - zero)
        fitted = (weights @ (levels * blocks)) / _positive(weights @ np.square(levels))
        error = weights @ np.square(levels * fitted - blocks)
        is_better = error < least
        for best, found in (least, error), (steps, fitted), (zeros, zero):
            np.copyto(best, found, where=is_better)
    return _positive(steps * unit)[:, 0], zeros[:, 0].astype(np.uint8)


def to_uint4(matrix: Array, steps: Array, zeros: Array) -> Array:
    """One to a byte."""
    levels = np.rint(_blocks(matrix) / steps[:, None]) + zeros[:, None]
    return np.asarray(levels.clip(0, _LEVELS).reshape(-1, matrix.shape[1])[: len(matrix)], np.uint8)


def uint8_grid(low: float, high: float) -> tuple[np.float32, np.uint8]:
    """The step and zero point for activations in this range, widened to hold 0."""
    low, high = min(low, 0.0), max(high, 0.0)
    step = (high - low) / 255 if high - low > _TINY else 1.0
    return np.float32(step), np.uint8(round(-low / step))


def _blocks(matrix: Array) -> Array:
    """[blocks, BLOCK, columns], filled up with zeros."""
    if spare := -len(matrix) % BLOCK:
        matrix = np.pad(matrix, [(0, spare), (0, 0)])
    return matrix.reshape(-1, BLOCK, matrix.shape[1])


def _ranges(blocks: Array) -> tuple[Array, Array]:
    return blocks.min(1, keepdims=True, initial=0), blocks.max(1, keepdims=True, initial=0)


def _positive(steps: Array) -> Array:
    return np.asarray(np.maximum(steps, _TINY), np.float32)
