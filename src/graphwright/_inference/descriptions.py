"""What is true of an operator beyond its shapes. Passes ask this, and keep no lists of names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from graphwright._dims import Size
from graphwright._inference.registry import SHAPE_RULES
from graphwright._ir import Node

if TYPE_CHECKING:
    from graphwright._inference.axes import Axis

_F = TypeVar("_F", bound=Callable[..., Any])
_T = TypeVar("_T")

# Both raise `UnknownRank` where what they need is not known.
AxesRule: TypeAlias = Callable[[Node], Iterable["Axis"]]
FlopsRule: TypeAlias = Callable[[Node], Size | None]


class Trait(Flag):
    NONE = 0
    ELEMENTWISE = auto()  # at any rank, each element comes from the data and conditions there
    BROADCASTS = auto()  # and any of those may be stretched to the others' shape
    COMMUTATIVE = auto()
    MOVES = auto()  # each result element is one of the data's, whatever the data is
    PADS = auto()  # or else is zero
    VIEW = auto()  # the result has the first operand's elements, in their order
    COMPARES = auto()  # only the order and the signs of the data matter
    REDUCTION = auto()  # it combines the elements along the axes that do not run through it
    CONTRACTION = auto()  # it sums products of several operands' elements
    CHANNELS_FIRST = auto()  # the first operand has a batch axis, a channel axis and spatial ones
    SHARED_SCALE = auto()  # it rounds by one scale, which it finds from the whole first operand
    RANDOM = auto()


class Role(Enum):
    DATA = auto()
    SIZE = auto()  # it can make a result as large as it likes
    BOUND = auto()  # it shapes a result that is no larger than the data
    AXES = auto()
    INDEX = auto()  # it says where in another operand
    POSITION = auto()  # an index that is a token's place in its sequence
    LENGTH = auto()  # it says how much of an axis counts
    MASK = auto()  # it says which tokens count
    CONDITION = auto()
    SCALE = auto()  # a scale or a zero point
    LIMIT = auto()  # one number, which the data is compared with
    SETTING = auto()  # a threshold, a ratio, coordinates or the like
    TYPE = auto()  # its elements are not read
    TEMPLATE = auto()  # the same, and the result has its shape

    def of(self, operand: str, axis: int | str | None) -> Use:
        """For elements that lie within an axis, which an attribute may name. None is all axes."""
        return Use(self, operand, axis)


class Use(NamedTuple):
    """An operand's role, and the axis of another operand that its elements refer to."""

    role: Role
    operand: str = ""
    axis: int | str | None = None


@dataclass(frozen=True, slots=True)
class Description:
    """The defaults claim nothing.

    Attributes:
        roles: By formal name, so that they follow the opset. An operand that is left out is data.
        axes: The axis signature, as a rule or in the notation of `axes.labelled`. An elementwise
            operator needs none.
        flops: A rule, or so many for each element of the first operand. A multiply and an add are
            two.
        kernel: A user's own, which gives the results of a call on arrays.
    """

    traits: Trait = Trait.NONE
    roles: Mapping[str, Use] = field(default_factory=dict)
    axes: AxesRule | str | None = None
    flops: FlopsRule | int | None = None
    kernel: Callable[..., list[Any]] | None = None


UNDESCRIBED = Description()
DESCRIPTIONS: dict[tuple[str, str], Description] = {}  # by domain and name


def by_name(grouped: Mapping[str, _T]) -> dict[str, _T]:
    """From a mapping in which a key may hold several names."""
    return {name: item for names, item in grouped.items() for name in names.split()}


def describe(
    *op_types: str,
    domain: str = "",
    since: int = 1,
    traits: Trait = Trait.NONE,
    roles: Mapping[str, Role | Use] | None = None,
    axes: AxesRule | str | None = None,
    flops: FlopsRule | int | None = None,
) -> Callable[[_F], _F]:
    """Describes operators at every opset, and makes the function their shape rule from `since`."""
    uses = {key: Use(r) if isinstance(r, Role) else r for key, r in by_name(roles or {}).items()}
    for op_type in op_types:
        assert (domain, op_type) not in DESCRIPTIONS, f"{op_type} is described twice"
        DESCRIPTIONS[domain, op_type] = Description(traits, uses, axes, flops)
    return SHAPE_RULES.decorator(op_types, domain, since)


def operators_with(traits: Trait, but: Trait = Trait.NONE) -> tuple[str, ...]:
    """The standard operators that have all these traits and none of those, for patterns."""
    return tuple(
        op_type
        for (domain, op_type), description in DESCRIPTIONS.items()
        if not domain and traits in description.traits and not but & description.traits
    )
