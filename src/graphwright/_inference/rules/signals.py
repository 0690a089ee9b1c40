"""Fourier transforms, windows and filter banks."""

from __future__ import annotations

import math

from graphwright._dims import Size, at_least, equal
from graphwright._errors import ShapeError
from graphwright._inference.axes import Axis, in_place, others, rank, stated_axes
from graphwright._inference.call import Call, conflict, normalize_axis, require_rank
from graphwright._inference.checks import (
    Unsure,
    dims_of,
    element_type,
    replace_at,
    require_at_least,
    require_shape,
    scalar,
    typed,
)
from graphwright._inference.descriptions import Role, describe
from graphwright._ir import Node, Shape, TensorType


def _require_complex_axis(name: str, size: Size) -> None:
    if equal(size, 1) is False and equal(size, 2) is False:
        message = f"needs a last axis of 1 (real) or 2 (complex), but {name} has {size}."
        raise conflict(message, size)


def _fourier_axes(node: Node) -> list[Axis]:
    return in_place(node, others(rank(node) - 1, stated_axes(node, "axis", rank(node), [-2])))


@describe("DFT", roles={"dft_length": Role.SIZE, "axis": Role.AXES}, axes=_fourier_axes)
def fourier(x: TensorType, *, inverse: int, onesided: int, call: Call) -> Unsure:
    *signal, parts = require_rank(x, "input", 2, math.inf)
    _require_complex_axis("input", parts)
    is_real = onesided and inverse
    parts = 1 if is_real else 2
    axis = scalar(call, "axis") if call.has("axis") else 1 if call.version < 20 else -2
    if not isinstance(axis, int):
        keeps_sizes = not onesided and not call.has("dft_length")
        return (*(signal if keeps_sizes else [None] * len(signal)), parts)
    axis = normalize_axis(axis, x.rank)
    if axis == len(signal):
        raise ShapeError("needs an axis other than the last, which holds the complex parts.")
    length = 2 * (signal[axis] - 1) if is_real else signal[axis]
    if call.has("dft_length"):
        require_at_least("dft_length", length := scalar(call, "dft_length"), 1)
    length = call.size(length)
    return replace_at(
        (*signal, parts), axis, length // 2 + 1 if onesided and not inverse else length
    )


@describe("STFT", roles={"frame_step frame_length": Role.BOUND}, axes="n->n")
def short_time_fourier(
    signal: TensorType, _: TensorType, window: TensorType | None, *, onesided: int, call: Call
) -> Shape:
    if signal.shape is not None and signal.rank == 2:  # onnxruntime takes it as real
        batch, samples = signal.shape
    else:
        batch, samples, parts = dims_of(call, signal, "signal", 3)
        _require_complex_axis("signal", parts)
    step = scalar(call, "frame_step")
    length = scalar(call, "frame_length") if call.has("frame_length") else None
    require_at_least("frame_step", step, 1)
    require_at_least("frame_length", length, 1)
    if window is not None:
        require_shape(window, "window", (length,))
        if not isinstance(length, int):
            (length,) = dims_of(call, window, "window", 1)
    length = samples if length is None else call.size(length)
    if at_least(samples, length) is False:
        message = f"needs a frame that fits the signal, but it has {length} against {samples}."
        raise conflict(message, samples, length)
    frames = (samples - length) // step + 1
    return batch, frames, length // 2 + 1 if onesided else length, 2


@describe("BlackmanWindow", "HammingWindow", "HannWindow", roles={"size": Role.SIZE})
def window_function(*, output_datatype: int, call: Call) -> TensorType:
    return typed(call, element_type(output_datatype, "output_datatype"), [scalar(call, "size")])


@describe("MelWeightMatrix", roles={"num_mel_bins dft_length": Role.SIZE})
def mel_weights(*, output_datatype: int, call: Call) -> TensorType:
    sizes = call.size(scalar(call, "dft_length")) // 2 + 1, scalar(call, "num_mel_bins")
    return typed(call, element_type(output_datatype, "output_datatype"), sizes)
