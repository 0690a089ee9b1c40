"""Tensors that are computed from stored ones whenever they are read, so that none is held."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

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
        return self._compute().astype(self.dtype.numpy, "C", copy=False).reshape(self.shape)


class MappedTensor(DerivedTensor):
    """A function of each element of another, which is read a piece at a time."""

    __slots__ = ("_function",)

    def __init__(self, source: Tensor, dtype: DataType, function: Callable[[Array], Array]) -> None:
        super().__init__(dtype, source.shape, lambda: function(source.numpy()), [source])
        self._function = function

    def pieces(self) -> Iterator[Array]:
        for piece in self.sources[0].pieces():
            yield self._function(piece).astype(self.dtype.numpy, copy=False)
