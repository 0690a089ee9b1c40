"""A tensor whose elements are mapped from another's, a piece at a time, whenever it is read."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from graphwright._ir import Array, DataType, Tensor
from graphwright._ir.derived import DerivedTensor


class MappedTensor(DerivedTensor):
    """A function of each element of another, which is read a piece at a time."""

    __slots__ = ("_function",)

    def __init__(self, source: Tensor, dtype: DataType, function: Callable[[Array], Array]) -> None:
        super().__init__(dtype, source.shape, lambda: function(source.numpy()), [source])
        self._function = function

    def pieces(self) -> Iterator[Array]:
        for piece in self.sources[0].pieces():
            yield self._function(piece).astype(self.dtype.numpy, copy=False)
