"""A tensor that is computed from stored ones whenever it is read, so that it is never held."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from graphwright._ir.dtypes import DataType
from graphwright._ir.tensors import Array, Tensor


class DerivedTensor(Tensor):
    """`compute` gives all elements. `sources` are the tensors that it reads."""

    __slots__ = ("_compute", "sources")

    def __init__(
        self,
        dtype: DataType,
        shape: Sequence[int],
        compute: Callable[[], Array],
        sources: Sequence[Tensor],
    ) -> None:
        self.dtype, self.shape = dtype, tuple(shape)
        self._compute, self.sources = compute, sources

    def numpy(self) -> Array:
        return self._compute().astype(self.dtype.numpy, copy=False).reshape(self.shape)
