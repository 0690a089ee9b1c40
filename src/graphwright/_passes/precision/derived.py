"""Tensors that are computed from stored ones whenever they are read, so that none is held."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from graphwright._ir import Array, DataType, Tensor
from graphwright._ir.derived import DerivedTensor as DerivedTensor


class MappedTensor(DerivedTensor):
    """A function of each element of another, which is read a piece at a time."""

    __slots__ = ("_function",)

    def __init__(self, source: Tensor, dtype: DataType, function: Callable[[Array], Array]) -> None:
        super().__init__(dtype, source.shape, lambda: function(source.numpy()), [source])
        self._function = function

    def pieces(self) -> Iterator[Array]:
        for piece in self.sources[0].pieces():
            yield self._function(piece).astype(self.dtype.numpy, copy=False)
