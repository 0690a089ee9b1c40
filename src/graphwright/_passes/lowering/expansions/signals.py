"""Fourier transforms, as products with the matrix of their waves."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import (
    Extent,
    cast,
    counting,
    dtype_of,
    fixed_size,
    moved,
    numbers,
    quotient,
    rank_of,
    scalar,
    size_of,
    sliced,
    vector,
)
from graphwright._passes.lowering.registry import lowering


def _waves(x: TensorHolder, rows: Extent, columns: Extent, period: Extent) -> tuple[Any, Any]:
    """The cosine and the sine of 2π * row * column / period."""
    quarters = op.Unsqueeze(counting(x, rows) * 4, [1]) * counting(x, columns)
    whole = scalar(x, period)

    def sine(quarters: TensorHolder) -> TensorHolder:
        # Brought to within a right angle of 0 as integers, which loses nothing.
        reduced = op.Abs(op.Mod(quarters + whole * 3, whole * 4) - whole * 2) - whole
        return op.Sin(cast(reduced, dtype_of(x)) / cast(whole, dtype_of(x)) * (math.pi / 2))

    # sin(π) is left as doubles have it. Exporters write a phase as Atan(imaginary / real), which
    # would be 0 / 0 where the real part cancels at the highest frequency.
    is_half_turn = cast(op.Equal(op.Mod(quarters, whole * 4), whole * 2), dtype_of(x))
    return sine(quarters + whole), sine(quarters) + is_half_turn * math.sin(math.pi)


def _fitted(x: TensorHolder, length: Extent) -> TensorHolder:
    """With its last axis cut, or padded with zeros."""
    x = sliced(x, -1, 0, length)
    return op.Pad(x, vector(x, [*[0] * (2 * rank_of(x) - 1), length - size_of(x, -1)]))


def _transform(parts: list[TensorHolder], length: Extent, is_half: bool, sign: int) -> list[Any]:
    """Of the real part and perhaps the imaginary one, along their last axis."""
    cos, sin = _waves(parts[0], length, quotient(length, 2) + 1 if is_half else length, length)
    sin = sin if sign > 0 else -sin
    real, imaginary = parts[0] @ cos, parts[0] @ sin
    if len(parts) == 1:
        return [real, imaginary]
    return [real - parts[1] @ sin, imaginary + parts[1] @ cos]


def _parts(x: TensorHolder) -> list[TensorHolder]:
    count = fixed_size(x, -1, "the size of its last axis")
    return [op.Gather(x, index, axis=-1) for index in range(count)]


def _joined(parts: Sequence[TensorHolder]) -> TensorHolder:
    return op.Concat(*(op.Unsqueeze(part, [-1]) for part in parts), axis=-1)


def _extent(given: TensorHolder) -> Extent:
    known = given.constant
    return op.Reshape(cast(given, np.int64), [1]) if known is None else int(known.item())


@lowering("DFT")
def fourier_transform(node: Node, x: Any, stated: Any, *, inverse: int, onesided: bool) -> Any:
    axis = (numbers(node, "axis") or (-2,))[0] % rank_of(x)
    parts, length = [moved(part, axis, -1) for part in _parts(x)], size_of(x, axis)
    if inverse and onesided:
        length = (length - 1) * 2 if stated is None else _extent(stated)
        count = quotient(length, 2) + 1
        given = size_of(x, axis)
        if stated is not None and not (isinstance(spare := given - count, int) and spare <= 0):
            raise Refusal("runtimes disagree on frequencies beyond those of its length")
        cos, sin = _waves(parts[0], count, length, length)
        # Each frequency also stands for its mirror image, unless it is its own.
        is_own = op.Equal(op.Mod(counting(x, count) * 2, length), 0)
        real, imaginary = (_fitted(p, count) * (2 - cast(is_own, dtype_of(p))) for p in parts)
        parts = [real @ cos - imaginary @ sin]
    else:
        length = length if stated is None else _extent(stated)
        parts = parts if stated is None else [_fitted(part, length) for part in parts]
        parts = _transform(parts, length, onesided, 1 if inverse else -1)
    if inverse:
        parts = [part / cast(scalar(x, length), dtype_of(part)) for part in parts]
    return _joined([moved(part, -1, axis) for part in parts])


@lowering("STFT")
def short_time_transform(node: Node, signal: Any, step: Any, window: Any, stated: Any) -> Any:
    length = size_of(signal, 1) if stated is None else _extent(stated)
    length, hop = length if window is None else size_of(window, 0), _extent(step)
    starts = counting(signal, quotient(size_of(signal, 1) - length, hop) + 1) * hop
    samples = op.Unsqueeze(starts, [1]) + counting(signal, length)
    # Exporters leave out the last axis of a real signal, and onnxruntime takes that.
    parts = [signal] if rank_of(signal) == 2 else _parts(signal)
    frames = [op.Gather(part, samples, axis=1) for part in parts]
    if window is not None:
        frames = [frame * window for frame in frames]
    return _joined(_transform(frames, length, node.attribute("onesided"), -1))
