"""Shape rules that users write. They get dims whose `==` answers only what is proven."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from graphwright._dims import Size
from graphwright._dims.public import inner, public
from graphwright._inference.registry import SHAPE_RULES
from graphwright._ir import Type

_F = TypeVar("_F", bound=Callable[..., Any])


def shape_rule(*op_types: str, domain: str = "", since: int = 1) -> Callable[[_F], _F]:
    """Registers the decorated function as the shape rule of operators, from opset `since` on.

    The rule gets each input's `TensorType` (None for one left out) and, as keyword-only
    parameters, the attributes that it names. It returns a shape, a `TensorType`, or a list of
    those for several outputs. None stands for a size or a shape that it cannot tell. With a shape
    alone, the element type is the one that the schema fixes or, without a schema, the first
    input's. It raises `ShapeError` or `DTypeError` for a proven conflict, with a message that
    goes on from the operator's name: "needs a matrix, but x has rank 3."
    """

    def register(function: _F) -> _F:
        SHAPE_RULES.decorator(op_types, domain, since)(with_public_dims(function))
        return function

    return register


def with_public_dims(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def called(*types: Type | None, **keywords: Any) -> Any:
        return _changed(inner, function(*_changed(public, types), **keywords))

    return called


def _changed(change: Callable[[Size], Size], given: Any) -> Any:
    if isinstance(given, list | tuple):
        items = [_changed(change, item) for item in given]
        return items if isinstance(given, list) else tuple(items)
    return given.map_sizes(change) if isinstance(given, Type) else change(given)
