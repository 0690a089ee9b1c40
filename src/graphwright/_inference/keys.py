"""Keys for value numbering: equal for tensors, attributes and nodes only if they are the same."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from graphwright._inference.operators import operator_if_known
from graphwright._ir import Graph, Node, Tensor
from graphwright._schemas import Signature

BodyKey: TypeAlias = Callable[[Graph], Hashable]


class Numbers(dict[Hashable, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        return self.setdefault(key, len(self))


class TensorKey:
    """A tensor is read whole only if another begins as it does."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor, self._start = tensor, (tensor.type, tensor.digest(whole=False))

    def __hash__(self) -> int:
        return hash(self._start)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TensorKey) or self._start != other._start:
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


def defaults_of(node: Node) -> Mapping[str, Any]:
    return _defaults(operator_if_known(node).signature)


@lru_cache(maxsize=1024)
def _defaults(signature: Signature) -> Mapping[str, Any]:
    specs = signature.attributes or {}
    return {name: spec.default for name, spec in specs.items() if spec.default is not None}


def attributes_key(node: Node, of_body: BodyKey = id) -> Hashable:
    """Without those that spell out a default."""
    if not node.attributes:
        return None
    defaults, keys = defaults_of(node), []
    for name, setting in node.attributes.items():
        key = setting_key(setting, of_body)
        if name not in defaults or key != setting_key(defaults[name]):
            keys.append((name, key))
    return frozenset(keys) or None


def node_key(node: Node, operands: Hashable) -> Hashable:
    """Within one model. It does not ask whether the node is random."""
    made = tuple(map(bool, node.outputs))
    return node.domain, node.op_type, node.overload, attributes_key(node), operands, made
