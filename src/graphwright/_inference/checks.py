"""Checks that many shape rules share. They refuse proven conflicts and record no equalities."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias, TypeVar

from graphwright._dims import Size, equal, upper
from graphwright._errors import DTypeError, SchemaError, ShapeError, counted
from graphwright._inference.call import Call, conflict, normalize_axes, require_rank
from graphwright._ir import DataType, Shape, TensorType, as_data_type

# A shape in which None stands for a size that cannot be told.
Unsure: TypeAlias = tuple[Size | None, ...]
_S = TypeVar("_S", bound=Size | None)


def element_type(number: int, attribute: str) -> DataType:
    """The element type that an attribute names."""
    if number not in range(1, max(DataType) + 1):
        raise DTypeError(f"needs an element type for {attribute!r}, but it is {number!r}.")
    return as_data_type(number)


def typed(call: Call, dtype: DataType, sizes: Iterable[Size | None] | None) -> TensorType:
    """A result whose element type the schema does not fix."""
    if sizes is None:
        return TensorType(dtype, None)
    return TensorType(dtype, tuple(call.fresh() if size is None else size for size in sizes))


def dims_of(call: Call, operand: TensorType, name: str, rank: int) -> Shape:
    """The dims of an operand that must have this rank; new symbols if its shape is not known."""
    if operand.shape is None:
        return tuple(call.fresh() for _ in range(rank))
    return require_rank(operand, name, rank)


def scalar(call: Call, name: str) -> Size:
    """The one element of an integer input or attribute. It is data where it is not known."""
    sizes = call.sizes(name)
    if sizes is None:
        return call.graph.model.symbols.datum()
    if len(sizes) != 1:
        raise ShapeError(f"needs one element for {name}, but it has {len(sizes)}.")
    return sizes[0]


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value is not None and value not in choices:
        listed = ", ".join(map(repr, choices))
        raise SchemaError(f"needs {name} to be one of {listed}, but it is {value!r}.")


def require_at_least(name: str, value: Size | Sequence[Size] | None, least: int) -> None:
    sizes = () if value is None else value if isinstance(value, Sequence) else (value,)
    if any(upper(size) < least for size in sizes):
        shown = list(value) if isinstance(value, Sequence) else value
        raise conflict(f"needs {name} of {least} or more, but it is {shown}.", *sizes)


def require_length(name: str, values: Sequence[object], length: int) -> None:
    if len(values) != length:
        raise ShapeError(f"needs {counted(length, 'value')} for {name}, but it has {len(values)}.")


def require_count(call: Call, name: str, count: int, reason: str = "") -> None:
    """For an input or attribute whose elements need not be known."""
    if (given := call.count(name)) is not None:
        require_length(f"{name}, {reason}" if reason else name, range(given), count)


def chosen_axes(call: Call, rank: int, default: Iterable[int] | None) -> list[int] | None:
    """The `axes`, which must differ, counted from the front. None if they are not known."""
    if (count := call.count("axes")) is not None and count > rank:
        raise ShapeError(f"needs at most {rank} axes, the rank, but has {count}.")
    axes = call.ints("axes", None if default is None else tuple(default))
    return None if axes is None else normalize_axes(axes, rank)


def require_multiple(what: str, size: Size, name: str, divisor: Size) -> None:
    if divisor != 0 and equal(size % divisor, 0) is False:
        message = f"needs {what} to be a multiple of {name} ({divisor}), but it is {size}."
        raise conflict(message, size, divisor)


def require_shape(operand: TensorType | None, name: str, wanted: Unsure) -> None:
    if operand is None or operand.shape is None:
        return
    shape = operand.shape
    pairs = [(a, b) for a, b in zip(shape, wanted, strict=False) if b is not None]
    unequal = next((pair for pair in pairs if equal(*pair) is False), ())
    if unequal or len(shape) != len(wanted):
        message = (
            f"needs {name} to have shape {show_shape(wanted)}, but it has {show_shape(shape)}."
        )
        raise conflict(message, *unequal)


def require_broadcast_to(operand: TensorType | None, name: str, target: Shape | None) -> None:
    """For an operand that may be stretched to the target, but may not stretch it."""
    if operand is None or operand.shape is None or target is None:
        return
    shape = operand.shape
    pairs = zip(shape[::-1], target[::-1], strict=False)
    unequal = next(((a, b) for a, b in pairs if equal(a, b) is False and equal(a, 1) is False), ())
    if unequal or len(shape) > len(target):
        wanted, given = show_shape(target), show_shape(shape)
        raise conflict(
            f"needs {name} to broadcast to {wanted}, but it has shape {given}.", *unequal
        )


def replace_at(shape: tuple[_S, ...], axis: int, *sizes: _S) -> tuple[_S, ...]:
    """The shape with any number of sizes in place of one axis, which is not negative."""
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def with_sizes(shape: Shape, axes: Iterable[int], sizes: Iterable[Size | None] | None) -> Unsure:
    """The shape with other sizes on these axes, or with unknown ones."""
    changed = dict.fromkeys(axes) if sizes is None else dict(zip(axes, sizes, strict=True))
    return tuple(changed.get(axis, size) for axis, size in enumerate(shape))


def ceil_divide(size: Size, divisor: Size) -> Size:
    return (size + (divisor - 1)) // divisor


def show_shape(shape: Unsure) -> str:
    return f"[{', '.join('?' if size is None else str(size) for size in shape)}]"
