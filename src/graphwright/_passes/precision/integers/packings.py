"""A matrix of weights as integers: the tensors that are stored for it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from graphwright._ir import Array, ArrayTensor, Tensor
from graphwright._ir.derived import DerivedTensor
from graphwright._ir.dtypes import DataType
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
        integers, steps = self._int4 if self.is_int4 else self._int8
        return {"quantized": integers, "scale": ArrayTensor(np.ascontiguousarray(steps))}

    @cached_property
    def _int8(self) -> tuple[Tensor, Array]:
        fit = grids.block_steps if self.layout == "table" else grids.paired_steps
        steps = np.concatenate([fit(slab) for _, slab in self._slabs()], axis=-1)

        def compute() -> Array:
            parts = [grids.to_int8(slab, steps[..., span]) for span, slab in self._slabs()]
            return np.hstack(parts) if self.layout == "int8" else np.hstack(parts).T

        depth, columns, is_table = self.site.depth, self.site.columns, self.layout == "table"
        entry = (len(steps), depth // len(steps)) if is_table else (depth,)
        shape = (depth, columns) if self.layout == "int8" else (columns, *entry)
        integers = DerivedTensor(DataType.DT_INT8, shape, compute, [self.site.tensor])
        return integers, steps.T[..., None] if is_table else steps

    @cached_property
    def _int4(self) -> tuple[Tensor, Array]:
        """It takes too long to be made again."""
        matrix, block = self.treatment.of_weights(self.site.matrix()), self.treatment.block
        integers, steps = grids.to_int4(matrix, self.treatment.moments(), block)
        if self.layout == "int4":
            return ArrayTensor(integers.astype(DataType.DT_INT4.numpy)), steps
        padded = (np.pad(integers, [(0, -len(matrix) % block), (0, 0)]) + 8).view(np.uint8)
        pairs = np.ascontiguousarray((padded[::2] | padded[1::2] << 4).T)
        return ArrayTensor(pairs.reshape(len(pairs), len(steps), -1)), steps.T

    def _slabs(self) -> Iterator[tuple[slice, Array]]:
        """The treated weights, some columns at a time."""
        matrix = self.site.matrix()
        width = max(_SLAB // len(matrix), 1)
        for start in range(0, matrix.shape[1], width):
            span = slice(start, start + width)
            yield span, self.treatment.of_weights(matrix[:, span])
