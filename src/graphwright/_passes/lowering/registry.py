"""The ways in which an operator can be written out in others."""

from __future__ import annotations

from collections.abc import Callable
from inspect import getfullargspec
from typing import Any, TypeVar

from graphwright._eager.node import Node
from graphwright._families import load_families
from graphwright._passes.lowering.operands import at_least_float32, cast

Lowering = Callable[[Node], Any]
_L = TypeVar("_L", bound=Callable[..., Any])

_LOWERINGS: dict[tuple[str, str], list[Lowering]] = {}


def lowering(*op_types: str, domain: str = "", widens: bool = False) -> Callable[[_L], _L]:
    """Registers a function that returns what replaces a node's outputs.

    As a shape rule does, it takes the operands in order, None for one that is left out, and the
    attributes by keyword. A parameter named `node` gets the node. The result is a holder or an
    array, or a tuple with None for an output that it cannot give. It raises `Refusal` to say why
    it cannot be done, or returns None where it does not apply. Both the node and the `op` calls
    mean what they do in the newest opset, whatever the model's: what it builds is lowered in turn.
    An operator's lowerings are tried in order, and then its function body. If it `widens`, it gets
    its first operand in float32 at least, and a result of that type is rounded once.
    """

    def register(function: _L) -> _L:
        spec = getfullargspec(function)

        def call(node: Node) -> Any:
            given: list[Any] = node.inputs
            operands = iter([wide := at_least_float32(given[0]), *given[1:]] if widens else given)
            arguments = [node if name == "node" else next(operands, None) for name in spec.args]
            settings = {name: node.attribute(name) for name in spec.kwonlyargs}
            for name, default in (spec.kwonlydefaults or {}).items():  # where no schema has one
                settings[name] = default if settings[name] is None else settings[name]
            result = function(*arguments, *(operands if spec.varargs else ()), **settings)
            return cast(result, given[0].dtype) if widens and result.dtype == wide.dtype else result

        for op_type in op_types:
            _LOWERINGS.setdefault((domain, op_type), []).append(call)
        return function

    return register


def lowerings_of(domain: str, op_type: str) -> list[Lowering]:
    load_families(f"{__package__}.expansions")
    return _LOWERINGS.get((domain, op_type), [])
