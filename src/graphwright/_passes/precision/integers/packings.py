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
    "int4",  # [depth, columns], with a step and a zero point for each block of a column
    "nbits",  # the same, as MatMulNBits takes it
]


@dataclass(eq=False)
class Packing:
    """For all nodes that read the matrix. Its steps are held; the integers are made when read."""

    site: WeightedNode
    treatment: Treatment
    layout: Layout

    @property
    def is_int4(self) -> bool:
        return self.layout in ("int4", "nbits")

    def tensors(self) -> dict[str, Tensor]:
        """By the ending of their names."""
        depth, columns = self.site.depth, self.site.columns
        steps, zeros = self._grid[0], self._grid[-1]

        def weights(dtype: DataType, *shape: int, arrange: Callable[[Array], Array]) -> Tensor:
            def compute() -> Array:
                return arrange(self._integers()).view(dtype.numpy)

            return DerivedTensor(dtype, shape, compute, [self.site.tensor])

        others: list[Array]
        match self.layout:
            case "int8":
                integers = weights(DataType.DT_INT8, depth, columns, arrange=np.asarray)
                others = [steps]
            case "tied":
                integers = weights(DataType.DT_INT8, columns, depth, arrange=np.transpose)
                others = [steps]
            case "table":
                shape = columns, len(steps), depth // len(steps)
                integers = weights(DataType.DT_INT8, *shape, arrange=np.transpose)
                others = [np.ascontiguousarray(steps.T[..., None])]
            case "int4":
                integers = weights(DataType.DT_UINT4, depth, columns, arrange=np.asarray)
                others = [steps, zeros.view(DataType.DT_UINT4.numpy)]
            case "nbits":
                shape = columns, len(steps), grids.BLOCK // 2
                integers = weights(DataType.DT_UINT8, *shape, arrange=_nibbles)
                others = [np.ascontiguousarray(steps.T), _nibbles(zeros, 2)]
        named = zip(("scale", "zero_point"), map(ArrayTensor, others), strict=False)
        return {"quantized": integers, **dict(named)}

    @cached_property
    def _grid(self) -> list[Array]:
        """The steps, and for int4 the zero points. The last axis is that of the columns."""
        parts = zip(*(self._fit(slab) for _, slab in self._slabs()), strict=True)
        return [np.concatenate(part, axis=-1) for part in parts]

    def _fit(self, slab: Array) -> tuple[Array, ...]:
        if not self.is_int4:
            return (
                grids.block_steps(slab) if self.layout == "table" else grids.paired_steps(slab),
            )
        importance = self.treatment.importance
        return grids.int4_grids(
            slab, np.ones_like(slab[:, 0]) if importance is None else importance
        )

    def _integers(self) -> Array:
        rounded: Callable[..., Array] = grids.to_uint4 if self.is_int4 else grids.to_int8
        parts = [rounded(x, *(each[..., span] for each in self._grid)) for span, x in self._slabs()]
        return np.concatenate(parts, axis=1)

    def _slabs(self) -> Iterator[tuple[slice, Array]]:
        """The treated weights, some columns at a time."""
        matrix = self.site.matrix()
        width = max(_SLAB // len(matrix), 1)
        for start in range(0, matrix.shape[1], width):
            span = slice(start, start + width)
            yield span, self.treatment.of_weights(matrix[:, span])


def _nibbles(matrix: Array, multiple: int = grids.BLOCK) -> Array:
    """A row for each column, filled up to a multiple, with two numbers to a byte."""
    padded = np.pad(matrix, [(0, -len(matrix) % multiple), (0, 0)])
    return np.ascontiguousarray((padded[::2] | padded[1::2] << 4).T)
