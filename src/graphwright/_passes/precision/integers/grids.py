"""The steps on which weights are rounded. A matrix here is [depth, columns], as MatMul reads it."""

from __future__ import annotations

import numpy as np

from graphwright._ir import Array

BLOCK = 32  # rows that share a step, where a column has several
_PEAKS = (7, 7.5, 8, 8.5, 9, 10)  # in steps: what a block's largest weight may become, negated
_TINY = 1e-20  # the step of weights that are all 0


def int8_steps(matrix: Array, axis: int = 0) -> Array:
    """For each column, the step with which its largest weight becomes 127."""
    return _positive(np.abs(matrix).max(axis=axis) / 127)


def block_steps(matrix: Array) -> Array:
    """The same for each block of a column, or for all of it if blocks do not fill it."""
    size = len(matrix) if len(matrix) % BLOCK else BLOCK
    return _positive(np.abs(matrix).reshape(-1, size, matrix.shape[1]).max(axis=1) / 127)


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


def int4_noise(matrix: Array, block: int) -> Array:
    """As `int8_noise`."""
    steps = np.abs(_blocks(matrix, block)).max(axis=1) / 8
    return np.repeat(np.square(steps, dtype=float).sum(axis=1) / 12, block)[: len(matrix)]


def int4_steps(blocks: Array, importance: Array | None = None) -> Array:
    """Along the middle axis, for the least squared error with the weights counting so much.

    A step has the sign that puts the largest weight at -8, so that no level goes unused.
    """
    low, high = blocks.min(axis=1, keepdims=True), blocks.max(axis=1, keepdims=True)
    # In units of its peak, so that a block's squares neither vanish nor overflow.
    unit = np.where(high > -low, -_positive(high), _positive(-low))
    blocks = blocks / unit
    weights = np.ones((1, blocks.shape[1]), np.float32) if importance is None else importance
    best, steps = np.zeros_like(unit), np.ones_like(unit)
    for peak in _PEAKS:
        levels = np.clip(np.rint(blocks * peak), -8, 7)
        shared = weights @ (levels * blocks)
        fitted = shared / _positive(weights @ np.square(levels))
        np.copyto(steps, fitted, where=fitted * shared > best)
        best = np.maximum(best, fitted * shared)
    return np.asarray(steps * unit, np.float32)


def rounded(weights: Array, steps: Array, bits: int) -> Array:
    levels = np.rint(weights / steps).clip(-(1 << bits - 1), (1 << bits - 1) - 1)
    return np.asarray(levels, np.int8)


def to_int4(matrix: Array, moments: Array | None, block: int) -> tuple[Array, Array]:
    """The integers, one to a byte, and each block's steps.

    With the activation's second `moments`, each row's rounding is made up for in the rows that
    are still to be rounded, as in GPTQ. Those of the largest channels come first.
    """
    depth, sizes = len(matrix), np.ones(len(matrix)) if moments is None else np.diag(moments)
    importance = _blocks(np.asarray(sizes / sizes.mean(), np.float32)[:, None], block)
    steps = int4_steps(_blocks(matrix, block), importance.transpose(0, 2, 1))[:, 0]
    if moments is None:
        return rounded(matrix, steps[np.arange(depth) // block], 4), steps
    last_first = np.argsort(sizes)
    factor = np.linalg.cholesky(moments[np.ix_(last_first, last_first)])[::-1, ::-1]
    shares, order = (factor / np.diag(factor)).T.astype(np.float32), last_first[::-1]
    integers, lost = np.empty(matrix.shape, np.int8), np.empty(matrix.shape, np.float32)
    for start in range(0, depth, BLOCK):
        rows = order[start : start + BLOCK]
        exact = matrix[rows]
        wanted = exact + shares[start : start + BLOCK, :start] @ lost[:start]
        for index, row in enumerate(rows):
            at, step = start + index, steps[row // block]
            integers[row] = rounded(wanted[index] + shares[at, start:at] @ lost[start:at], step, 4)
            lost[at] = exact[index] - integers[row] * step
    return integers, steps


def activation_grid(low: float, high: float, is_symmetric: bool) -> tuple[np.float32, np.integer]:
    """The step and zero point for this range, widened to hold 0: of int8, or else of uint8."""
    low, high = min(low, 0.0), max(high, 0.0)
    step = max(high, -low) / 127 if is_symmetric else (high - low) / 255
    step = step if step > _TINY else 1.0
    return np.float32(step), np.int8(0) if is_symmetric else np.uint8(round(-low / step))


def _blocks(matrix: Array, block: int) -> Array:
    """[blocks, block, columns], filled up with zeros."""
    if spare := -len(matrix) % block:
        matrix = np.pad(matrix, [(0, spare), (0, 0)])
    return matrix.reshape(-1, block, matrix.shape[1])


def _positive(steps: Array) -> Array:
    return np.asarray(np.maximum(steps, _TINY), np.float32)
