"""A matrix of weights as integers: the tensors that are stored for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from graphwright._ir import Array, ArrayTensor, Tensor
from graphwright._ir.dtypes import DataType
from graphwright._passes.precision.derived import DerivedTensor
from graphwright._passes.precision.integers import grids
from graphwright._passes.precision.integers.outliers import Treatment
from graphwright._passes.precision.integers.sites import WeightedNode

_SLAB = 1 << 17  # weights that are worked on at once

Layout: TypeAlias = Literal[
    "int8",  # [depth, columns], with a step for each column
    "tied",  # the same transposed, so that lookups can read it too
    "table",  # [columns, blocks, block], with a step for each block: an entry may have spikes
    "int4",  # [depth, columns], with a step for each block of a column
    "nbits",  # the same, as MatMulNBits takes it
]


@dataclass(eq=False)
class Packing:
    """For all nodes that read the matrix. Its steps are held; int8 is made when read."""

    site: WeightedNode
    treatment: Treatment
    layout: Layout

    @property
    def is_int4(self) -> bool:
        return self.layout in ("int4", "nbits")

    def tensors(self) -> dict[str, Tensor]:
        """By the ending of their names."""
        depth, columns = self.site.depth, self.site.columns
        steps = self._int4[1] if self.is_int4 else self._steps

        def weights(dtype: DataType, *shape: int, arrange: Callable[[Array], Array]) -> Tensor:
            def compute() -> Array:
                return arrange(self._integers())

            return DerivedTensor(dtype, shape, compute, [self.site.tensor])

        match self.layout:
            case "int8":
                integers = weights(DataType.DT_INT8, depth, columns, arrange=np.asarray)
            case "tied":
                integers = weights(DataType.DT_INT8, columns, depth, arrange=np.transpose)
            case "table":
                shape = columns, len(steps), depth // len(steps)
                integers = weights(DataType.DT_INT8, *shape, arrange=np.transpose)
                steps = steps.T[..., None]
            case "int4":
                integers = weights(DataType.DT_INT4, depth, columns, arrange=np.asarray)
            case "nbits":
                shape = columns, len(steps), grids.BLOCK // 2
                integers = weights(DataType.DT_UINT8, *shape, arrange=lambda x: _nibbles(x).T)
                steps = steps.T
        return {"quantized": integers, "scale": ArrayTensor(np.ascontiguousarray(steps))}

    @cached_property
    def _steps(self) -> Array:
        fit = grids.block_steps if self.layout == "table" else grids.paired_steps
        return np.concatenate([fit(slab) for _, slab in self._slabs()], axis=-1)

    @cached_property
    def _int4(self) -> tuple[Array, Array]:
        """Two to a byte, and the steps. They take too long to be made again."""
        matrix = self.treatment.of_weights(self.site.matrix())
        integers, steps = grids.to_int4(matrix, self.treatment.moments())
        return _nibbles(integers), steps

    def _integers(self) -> Array:
        if self.is_int4:
            both = np.stack([self._int4[0] & 15, self._int4[0] >> 4], axis=1).view(np.int8) - 8
            return both.reshape(-1, self.site.columns)[: self.site.depth]
        parts = [grids.to_int8(slab, self._steps[..., span]) for span, slab in self._slabs()]
        return np.concatenate(parts, axis=1)

    def _slabs(self) -> Iterator[tuple[slice, Array]]:
        """The treated weights, some columns at a time."""
        matrix = self.site.matrix()
        width = max(_SLAB // len(matrix), 1)
        for start in range(0, matrix.shape[1], width):
            span = slice(start, start + width)
            yield span, self.treatment.of_weights(matrix[:, span])


def _nibbles(matrix: Array) -> Array:
    """Plus 8, filled up to whole blocks, with two rows to a byte."""
    padded = (np.pad(matrix, [(0, -len(matrix) % grids.BLOCK), (0, 0)]) + 8).view(np.uint8)
    return np.asarray(padded[::2] | padded[1::2] << 4)
