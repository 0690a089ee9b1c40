"""Rules, by operator and first opset, and how they are called."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from graphwright._ir import canonical_domain

if TYPE_CHECKING:
    from graphwright._inference.call import Call

_F = TypeVar("_F", bound=Callable[..., Any])


class Rule:
    """A function of the operands. It gets the attributes that it names as keywords, and `call`."""

    def __init__(self, function: Callable[..., Any], needs_contents: bool = True) -> None:
        self.function = function
        self.needs_contents = needs_contents

    @cached_property
    def _parameters(self) -> tuple[int, bool, list[str], list[str], bool]:
        found = inspect.signature(self.function).parameters.values()
        kinds = [parameter.kind for parameter in found]
        keywords = [p for p in found if p.kind is p.KEYWORD_ONLY]
        return (
            sum(kind < inspect.Parameter.VAR_POSITIONAL for kind in kinds),
            inspect.Parameter.VAR_POSITIONAL in kinds,
            [p.name for p in keywords],
            [p.name for p in keywords if p.default is p.empty],
            inspect.Parameter.VAR_KEYWORD in kinds,
        )

    def bound(self, call: Call) -> Callable[..., Any]:
        """As a function of the call's operands. Those that it has no parameter for are dropped."""
        count, variadic, names, required, takes_all = self._parameters
        keywords = dict(call.attributes) if takes_all else {}
        for name in names:
            value = call if name == "call" else call.attribute(name)
            if value is not None or name in required:
                keywords[name] = value
        function, missing = partial(self.function, **keywords), count - len(call.inputs)
        if missing == 0 or (missing < 0 and variadic):
            return function
        padding = (None,) * missing
        return lambda *operands: function(*operands[:count], *padding)


class Registry:
    def __init__(self) -> None:
        self._rules: dict[tuple[str, str], dict[int, Rule]] = {}

    def decorator(
        self, op_types: Sequence[str], domain: str, since: int, needs_contents: bool = True
    ) -> Callable[[_F], _F]:
        def register(function: _F) -> _F:
            rule = Rule(function, needs_contents)
            for op_type in op_types:
                self._rules.setdefault((canonical_domain(domain), op_type), {})[since] = rule
            resolved.clear()
            return function

        return register

    def find(self, domain: str, op_type: str, opset: int) -> Rule | None:
        versions = self._rules.get((domain, op_type), {})
        return versions.get(max((since for since in versions if since <= opset), default=0))

    def first_version(self, domain: str, op_type: str) -> int | None:
        return min(self._rules.get((domain, op_type), ()), default=None)


SHAPE_RULES = Registry()
CONTENT_RULES = Registry()
resolved: dict[tuple[str, str, int | None], Any] = {}  # `find_operator`'s cache


def shape_rule(*op_types: str, domain: str = "", since: int = 1) -> Callable[[_F], _F]:
    """Registers a built-in shape rule, which is written like a user's: see `user_rules`."""
    return SHAPE_RULES.decorator(op_types, domain, since)


def content_rule(*op_types: str, needs_contents: bool = True) -> Callable[[_F], _F]:
    """Registers how the elements of small outputs follow from those of the inputs.

    The rule gets each input as a NumPy array of objects (ints, floats and dims), and is skipped
    if one is not known; with `needs_contents=False` it gets their types instead. It returns an
    array or a list, with None for an element that it cannot tell; a tuple of those for several
    outputs; or None. `call.output_types` holds what the shape rule gave.
    """
    return CONTENT_RULES.decorator(op_types, "", 1, needs_contents)
