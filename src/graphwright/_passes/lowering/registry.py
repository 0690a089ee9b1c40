"""The ways in which an operator can be written out in others."""

from __future__ import annotations

from collections.abc import Callable
from inspect import getfullargspec
from typing import Any, TypeVar

from graphwright._eager.node import Node
from graphwright._families import load_families

Lowering = Callable[[Node], Any]
_L = TypeVar("_L", bound=Callable[..., Any])

_LOWERINGS: dict[tuple[str, str], list[Lowering]] = {}


def lowering(*op_types: str, domain: str = "") -> Callable[[_L], _L]:
    """Registers a function that returns what replaces a node's outputs.

    As a shape rule does, it takes the operands in order, None for one that is left out, and the
    attributes by keyword. A parameter named `node` gets the node. The result is a holder or an
    array, or a tuple with None for an output that it cannot give. It raises `Refusal` to say why
    it cannot be done, or returns None where it does not apply. Both the node and the `op` calls
    mean what they do in the newest opset, whatever the model's: what it builds is lowered in turn.
    An operator's lowerings are tried in order, and then its function body. Unless `widening.py` has
    the operator as exact, narrower floats come as float32, and each result is rounded once.
    """

    def register(function: _L) -> _L:
        spec = getfullargspec(function)

        def call(node: Node) -> Any:
            operands = iter(node.inputs)
            arguments = [node if name == "node" else next(operands, None) for name in spec.args]
            settings = {name: node.attribute(name) for name in spec.kwonlyargs}
            for name, default in (spec.kwonlydefaults or {}).items():  # where no schema has one
                settings[name] = default if settings[name] is None else settings[name]
            return function(*arguments, *(operands if spec.varargs else ()), **settings)

        for op_type in op_types:
            _LOWERINGS.setdefault((domain, op_type), []).append(call)
        return function

    return register


def lowerings_of(domain: str, op_type: str) -> list[Lowering]:
    load_families(f"{__package__}.expansions")
    return _LOWERINGS.get((domain, op_type), [])
