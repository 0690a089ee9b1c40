"""The types of values. Tensor types are interned, so comparing and hashing them is by identity."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from graphwright._dims import VARIES, Dim, Size, product
from graphwright._dims.interning import InternTable
from graphwright._dims.public import PublicDim, public_shape
from graphwright._ir.dtypes import UNDEFINED, DataType, DTypeLike, as_data_type

Shape: TypeAlias = tuple[Size, ...]

# The elements of a small tensor in row-major order. Booleans are 0 and 1.
Element: TypeAlias = int | float | Dim
Content: TypeAlias = tuple[Element, ...]
LARGEST_CONTENT = 64


class UnknownRank(Exception):
    """Leaves a shape rule that needs a rank which is not known. Its outputs have none either."""


class Type:
    """The base class is the type of a value about which nothing is known."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "?"

    @property
    def constraint(self) -> str | None:
        """The spelling in schemas, such as `tensor(float)`; None if part of it is not known."""
        return None

    def map_sizes(self, change: Callable[[Size], Size]) -> Type:
        return self


UNKNOWN = Type()
_SIZE_KINDS = frozenset([int, Dim])
_SCHEMA_NAMES = {t: t.name[3:].lower() for t in DataType}
_CONSTRAINTS = {t: f"tensor({name})" for t, name in _SCHEMA_NAMES.items() if t}


class TensorType(Type):
    """An element type and a shape, as a shape rule gets and gives them.

    Attributes:
        dtype: A `DataType`.
        shape: Ints and dims; None where the rank is not known.
        static_shape: The shape if it is all ints, and else None.
        constraint: The type as schemas spell it, such as `tensor(float)`; None if it is not known.
    """

    __slots__ = ("__weakref__", "constraint", "dtype", "shape", "static_shape")
    dtype: DataType
    shape: Shape | None
    static_shape: tuple[int, ...] | None
    constraint: str | None

    def __new__(cls, dtype: DTypeLike, shape: Shape | None) -> TensorType:
        key: Any = (dtype, shape)
        made = _tensor_types.get(key)
        if made is None:
            if type(dtype) is not DataType:
                known = DataType(dtype) if isinstance(dtype, int) else as_data_type(dtype)
                return cls(known, shape)
            made = object.__new__(cls)
            made.dtype, made.constraint = dtype, _CONSTRAINTS.get(dtype)
            kinds = set(map(type, shape or ()))
            if shape and not kinds <= _SIZE_KINDS:
                # A NumPy integer equals its int, and must not stand in for it.
                shape = tuple([size if isinstance(size, Dim) else int(size) for size in shape])
                if PublicDim in kinds:  # the type is one that a user's shape rule sees
                    shape, kinds = public_shape(shape), {Dim}
            made.shape = shape
            made.static_shape = None if Dim in kinds else shape  # type: ignore[assignment]
            made = _tensor_types.add(key, made)
        return made

    def __reduce__(self) -> tuple[type[TensorType], tuple[DataType, Shape | None]]:
        return TensorType, (self.dtype, self.shape)

    @property
    def dims(self) -> Shape:
        """The shape, for a shape rule that cannot do without the rank."""
        if self.shape is None:
            raise UnknownRank
        return self.shape

    @property
    def rank(self) -> int:
        """The number of axes. If that is not known, it leaves the rule, whose result is unknown."""
        return len(self.dims)

    @property
    def size(self) -> Size | None:
        """The number of elements."""
        return None if self.shape is None else product(self.shape)

    def map_sizes(self, change: Callable[[Size], Size]) -> TensorType:
        """The same type with each size changed by the function."""
        return TensorType(self.dtype, tuple(map(change, self.shape))) if self.shape else self

    def __repr__(self) -> str:
        sizes = "..." if self.shape is None else ", ".join(map(str, self.shape))
        return f"{self.dtype.label}[{sizes}]"


_tensor_types: InternTable[TensorType] = InternTable()
ANY_TENSOR = TensorType(UNDEFINED, None)


@dataclass(frozen=True, slots=True, repr=False)
class SequenceType(Type):
    """`element` fits every item, with `VARIES` for sizes that differ. `items` is set if known."""

    element: Type
    length: Size | None = None
    items: tuple[Type, ...] | None = None

    @property
    def constraint(self) -> str | None:
        return self.element.constraint and f"seq({self.element.constraint})"

    def map_sizes(self, change: Callable[[Size], Size]) -> Type:
        length = VARIES if self.length is None else change(self.length)
        return SequenceType(
            self.element.map_sizes(change),
            None if length is VARIES else length,
            self.items and tuple(item.map_sizes(change) for item in self.items),
        )

    def __repr__(self) -> str:
        return f"sequence<{self.element}>"


@dataclass(frozen=True, slots=True, repr=False)
class OptionalType(Type):
    element: Type

    @property
    def constraint(self) -> str | None:
        return self.element.constraint and f"optional({self.element.constraint})"

    def map_sizes(self, change: Callable[[Size], Size]) -> Type:
        return OptionalType(self.element.map_sizes(change))

    def __repr__(self) -> str:
        return f"optional<{self.element}>"


@dataclass(frozen=True, slots=True, repr=False)
class MapType(Type):
    key: DataType
    element: Type

    @property
    def constraint(self) -> str | None:
        if not isinstance(self.element, TensorType) or not self.element.dtype:
            return None
        return f"map({_SCHEMA_NAMES[self.key]},{self.element.constraint})"

    def __repr__(self) -> str:
        return f"map<{self.key.label}, {self.element}>"


@dataclass(frozen=True, slots=True, repr=False)
class ForeignType(Type):
    """A sparse, opaque or newer kind of type, carried as its serialised `TypeProto`."""

    proto: bytes

    def __repr__(self) -> str:
        return "opaque"


def sizes_in(type_: Type) -> list[Size]:
    """Those that `map_sizes` would change."""
    found: list[Size] = []

    def note(size: Size) -> Size:
        found.append(size)
        return size

    type_.map_sizes(note)
    return found
