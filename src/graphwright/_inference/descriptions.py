"""What is true of an operator beyond its shapes. Passes ask this, and keep no lists of names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from graphwright._dims import Size
from graphwright._inference.registry import SHAPE_RULES
from graphwright._ir import Node

if TYPE_CHECKING:
    from graphwright._inference.axes import Axis

_F = TypeVar("_F", bound=Callable[..., Any])

# Both raise `UnknownRank` where what they need is not known.
AxesRule: TypeAlias = Callable[[Node], Iterable["Axis"]]
FlopsRule: TypeAlias = Callable[[Node], Size | None]


class Trait(Flag):
    NONE = 0
    ELEMENTWISE = auto()  # each result element comes from those at its place, after broadcasting
    MOVES = auto()  # each result element is one of the data operands', unchanged
    VIEW = auto()  # the result has the first operand's elements, in their order
    REDUCTION = auto()  # it combines the elements along the axes that do not run through it
    COMMUTATIVE = auto()
    RANDOM = auto()


class Role(Enum):
    DATA = auto()
    SIZE = auto()  # it decides how large a result is
    AXES = auto()
    INDEX = auto()  # it says where in another operand
    SCALE = auto()  # a scale or a zero point
    TYPE = auto()  # its elements are not read


@dataclass(frozen=True, slots=True)
class Description:
    """The defaults claim nothing.

    Attributes:
        roles: By formal name, so that they follow the opset. An operand that is left out is data.
        axes: The axis signature. An operand's other axes are reduced, mixed or regrouped.
        flops: A multiply and an add are two.
    """

    traits: Trait = Trait.NONE
    roles: Mapping[str, Role] = field(default_factory=dict)
    axes: AxesRule | None = None
    flops: FlopsRule | None = None


UNDESCRIBED = Description()
DESCRIPTIONS: dict[tuple[str, str], Description] = {}  # by domain and name


def describe(
    *op_types: str,
    domain: str = "",
    since: int = 1,
    traits: Trait = Trait.NONE,
    roles: Mapping[str, Role] | None = None,
    axes: AxesRule | None = None,
    flops: FlopsRule | None = None,
) -> Callable[[_F], _F]:
    """Describes operators at every opset, and makes the function their shape rule from `since`."""
    for op_type in op_types:
        assert (domain, op_type) not in DESCRIPTIONS, f"{op_type} is described twice"
        DESCRIPTIONS[domain, op_type] = Description(traits, roles or {}, axes, flops)
    return SHAPE_RULES.decorator(op_types, domain, since)


def description_of(node: Node) -> Description:
    """A local function may have an operator's name, and is then not that operator."""
    if node.graph is not None and node.graph.model.function_of(node) is not None:
        return UNDESCRIBED
    return DESCRIPTIONS.get((node.domain, node.op_type), UNDESCRIBED)
