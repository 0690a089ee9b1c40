"""What branches and loops share: their operands, and how the user's functions are called."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeAlias, TypeVar

import numpy as np

from graphwright._dims import Dim, Symbolic, equal
from graphwright._eager.holder import TensorHolder, hold
from graphwright._eager.numpy.dispatch import Complex
from graphwright._eager.ops.gathering import gather
from graphwright._eager.ops.literals import is_integer
from graphwright._eager.ops.operators import Operators
from graphwright._eager.subgraphs.bodies import add_call
from graphwright._eager.subgraphs.structures import leaves, leaves_like, outline
from graphwright._eager.subgraphs.traces import as_value
from graphwright._eager.workspace import Workspace
from graphwright._errors import DTypeError, GraphError, ShapeError
from graphwright._ir import Array, TensorType, Value
from graphwright._ir.dtypes import BOOL, INT64, INTEGERS

if TYPE_CHECKING:
    from graphwright._builder import GraphBuilder


class _Dataclass(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]


class _NamedTuple(Protocol):
    def _asdict(self) -> dict[str, Any]: ...


Builder: TypeAlias = "GraphBuilder | None"
Function: TypeAlias = Callable[..., object]
Condition: TypeAlias = TensorHolder | Symbolic | bool | np.bool_
Integer: TypeAlias = TensorHolder | Symbolic | int | np.integer[Any]
Tensor: TypeAlias = TensorHolder | Symbolic | float | np.generic | Array
Container: TypeAlias = Sequence[object] | Mapping[Any, object] | _Dataclass
# What comes back as the type that it went in, where a number would come back as a holder.
_Kept: TypeAlias = tuple[TensorHolder, ...] | list[TensorHolder] | dict[str, TensorHolder]
State = TypeVar("State", bound=_Kept | _Dataclass | _NamedTuple | None)


def add(
    space: Workspace, op_type: str, inputs: Sequence[Value | None], **attributes: Any
) -> list[TensorHolder]:
    node = add_call(space, space.operator("", op_type), list(inputs), attributes)
    return [hold(space, value) for value in node.outputs if value is not None]


def as_condition(space: Workspace, given: Any, what: str) -> Value:
    """A bool with one element, as a scalar."""
    value = as_value(space, given)
    if value.type.constraint not in (None, TensorType(BOOL, None).constraint):
        raise DTypeError(f"{what} must be a bool, but it is {value.type}.")
    return _as_scalar(space, value, what)


def as_integer(space: Workspace, given: Any, what: str) -> Any:
    """An int, a dim, or else a scalar holder of int64."""
    if is_integer(given) or isinstance(given, Dim):
        return given if isinstance(given, Dim) else int(given)
    value = as_value(space, given)
    if value.dtype not in INTEGERS:
        raise DTypeError(f"{what} must be an integer, but it is {value.type}.")
    scalar = hold(space, _as_scalar(space, value, what))
    return scalar if value.dtype is INT64 else scalar.astype(INT64)


def _as_scalar(space: Workspace, value: Value, what: str) -> Value:
    if not value.shape:
        return value
    if any(equal(size, 1) is False for size in value.shape):
        raise ShapeError(f"{what} must have one element, but it is {value.type}.")
    return Operators(space).Reshape(hold(space, value), [])._value


def arranged_like(template: Any, given: Any, first: str, second: str) -> list[Any]:
    found = leaves_like(template, given)
    if found is None:
        raise GraphError(f"{first} {outline(template)}, but {second} {outline(given)}.")
    return found


def apply(function: Callable[..., Any], *arguments: Any) -> Any:
    """Passes the arguments as they are if the function takes them so, else with tuples spread."""
    signature = inspect.signature(function)
    spread = [list(a) if isinstance(a, tuple | list) else [a] for a in arguments]
    choices = [list(arguments), [*spread[0], *arguments[1:]], [x for part in spread for x in part]]
    if any(p.kind is p.VAR_POSITIONAL for p in signature.parameters.values()):
        del choices[0]
    for choice in choices:
        try:
            signature.bind(*choice)
        except TypeError:
            continue
        return function(*choice)
    return function(*arguments)  # Python says what is wrong


def find_space(builder: Builder, operands: Any, *functions: Any) -> Workspace:
    """Where all operands are literals, the builder is that of the holders which the code names."""
    holders = [leaf for leaf in leaves(operands) if isinstance(leaf, TensorHolder | Complex)]
    if builder is None and not holders:
        for function in filter(inspect.isfunction, functions):
            named = inspect.getclosurevars(function)
            found = [*named.nonlocals.values(), *named.globals.values()]
            holders += [x for x in found if isinstance(x, TensorHolder | Complex)]
        if not holders:
            raise TypeError("No operand says which builder this call is for: pass builder=.")
    return gather(builder._space if builder else None, holders)[0]
