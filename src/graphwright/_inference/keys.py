"""Keys for value numbering: equal for tensors, attributes and nodes only if they are the same."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeAlias

from graphwright._errors import UnknownOperatorError
from graphwright._inference.operators import operator_of
from graphwright._ir import Graph, Node, Tensor, Value

BodyKey: TypeAlias = Callable[[Graph], Hashable]


class Numbers(dict[Hashable, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        return self.setdefault(key, len(self))


class TensorKey:
    """A tensor is read whole only if another begins as it does."""

    __slots__ = ("_tensor", "start")

    def __init__(self, tensor: Tensor) -> None:
        self._tensor, self.start = tensor, (tensor.type, tensor.digest(whole=False))

    def __hash__(self) -> int:
        return hash(self.start)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TensorKey) or self.start != other.start:
            return False
        return self._tensor is other._tensor or self._tensor.digest() == other._tensor.digest()


def setting_key(setting: Any, of_body: BodyKey = id) -> Hashable:
    """An attribute's value as a file holds it. NaN is NaN, and -0.0 is not 0.0."""
    if setting is None or type(setting) is int:
        return setting
    if isinstance(setting, tuple):
        return tuple([setting_key(item, of_body) for item in setting])
    if isinstance(setting, float):
        return float, array("f", [setting]).tobytes()
    if isinstance(setting, Graph):
        return Graph, of_body(setting)
    if isinstance(setting, Tensor):
        return TensorKey(setting)
    return setting.encode() if isinstance(setting, str) else setting


def defaults_of(node: Node) -> dict[str, Any]:
    specs = None
    with suppress(UnknownOperatorError):
        specs = operator_of(node).signature.attributes
    return {name: spec.default for name, spec in (specs or {}).items() if spec.default is not None}


def attributes_key(node: Node, of_body: BodyKey = id) -> Hashable:
    """Without those that spell out a default."""
    defaults = defaults_of(node) if node.attributes else {}
    keys = ((name, setting_key(setting, of_body)) for name, setting in node.attributes.items())
    return frozenset(pair for pair in keys if pair[1] != setting_key(defaults.get(pair[0])))


def node_key(node: Node, operands: Hashable) -> Hashable:
    """Within one model. It does not ask whether the node is random."""
    made = tuple([value is None for value in node.outputs])
    settings = (node.attributes and attributes_key(node)) or None
    return node.domain, node.op_type, node.overload, settings, operands, made


def small_constant_key(value: Value | None) -> Hashable:
    """None for any other value."""
    is_small = value is not None and value.tensor is not None and value.content is not None
    return (value.type, value.content) if value and is_small else None
