"""A model's weights, and statistics of them that need memory for one piece at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Array, ArrayTensor, Model, SparseTensor, Tensor, Value
from graphwright._ir.dtypes import STRING


@dataclass(frozen=True)
class WeightStatistics:
    """From `weight_statistics`. Complex numbers count by magnitude.

    Minimum, maximum, mean, deviation and histogram are of the finite elements. They are None or
    empty where there are none, as for strings.

    Attributes:
        name: The weight's name.
        dtype: Its element type.
        shape: Its shape.
        bytes: Its size.
        min: The least element.
        max: The greatest.
        mean: Their mean.
        std: Their standard deviation.
        zero_share: The share of the elements that are 0.
        nan_count: How many are NaN.
        inf_count: How many are infinite.
        histogram: Counts, in bins of equal width from `min` to `max`.
    """

    name: str
    dtype: str
    shape: tuple[int, ...]
    bytes: int
    min: float | None = None
    max: float | None = None
    mean: float | None = None
    std: float | None = None
    zero_share: float = 0.0
    nan_count: int = 0
    inf_count: int = 0
    histogram: tuple[int, ...] = ()


def all_weights(model: Model) -> Iterator[tuple[Value, Tensor]]:
    """Each graph's initializers and Constant outputs."""
    for graph in model.graphs():
        yield from graph.initializers.items()
        made = (value for node in graph.nodes for value in node.outputs if value is not None)
        yield from ((value, value.tensor) for value in made if value.tensor is not None)


def weight_bytes(model: Model) -> int:
    return sum(tensor.nbytes for _, tensor in all_weights(model))


def weight_statistics(name: str, tensor: Tensor, bins: int) -> WeightStatistics:
    if not isinstance(bins, int) or bins < 1:
        raise GraphError(f"A histogram has 1 bin or more, not {bins!r}.")
    found = WeightStatistics(name, tensor.dtype.label, tensor.shape, tensor.nbytes)
    if tensor.dtype is STRING or not tensor.size:
        return found
    stored = ArrayTensor(tensor.stored()) if isinstance(tensor, SparseTensor) else tensor
    zeros = count = implied = tensor.size - stored.size
    low, high = (0.0, 0.0) if implied else (math.inf, -math.inf)
    nans = 0
    for piece in map(_as_doubles, stored.pieces()):
        finite = _finite(piece)
        if finite.size:
            low, high = min(low, float(finite.min())), max(high, float(finite.max()))
        zeros += int(np.count_nonzero(finite == 0))
        nans += int(np.count_nonzero(np.isnan(piece)))
        count += finite.size
    infinities = tensor.size - count - nans
    found = replace(found, zero_share=zeros / tensor.size, nan_count=nans, inf_count=infinities)
    if not count:
        return found

    # Each element becomes its place between the extremes, so that no sum overflows or cancels.
    scale = 2.0 if math.isinf(high - low) else 1.0
    start, width = low / scale, high / scale - low / scale
    zero = -start / (width or 1) if implied else 0.0
    histogram, sums = np.zeros(bins, np.int64), implied * np.array([zero, zero**2])
    histogram[min(int(zero * bins), bins - 1)] = implied
    for piece in map(_as_doubles, stored.pieces()):
        places = (_finite(piece) / scale - start) / (width or 1)
        histogram += np.bincount(np.minimum(places * bins, bins - 1).astype(int), minlength=bins)
        sums += places.sum(), places @ places
    mean, square = map(float, sums / count)
    return replace(
        found,
        min=low,
        max=high,
        mean=(start + mean * width) * scale,
        std=math.sqrt(max(square - mean**2, 0)) * width * scale,
        histogram=tuple(histogram.tolist()),
    )


def _as_doubles(piece: Array) -> Array:
    with np.errstate(invalid="ignore"):  # a signalling NaN is counted like any other
        return (np.abs(piece) if piece.dtype.kind == "c" else piece).astype(np.float64)


def _finite(piece: Array) -> Array:
    is_finite = np.isfinite(piece)
    return piece if is_finite.all() else piece[is_finite]
