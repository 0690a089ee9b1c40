"""Pytrees: tensors in tuples, lists, dicts and dataclasses, as Python functions take and give."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from graphwright._eager.handle import Holders, HolderTuple
from graphwright._eager.holder import TensorHolder


def is_dataclass(given: Any) -> bool:
    return dataclasses.is_dataclass(given) and not isinstance(given, type)


def _is_container(given: Any) -> bool:
    """A list of numbers is one tensor; a list with a holder or an array in it is several."""
    if isinstance(given, list):
        return any(isinstance(x, TensorHolder | np.ndarray) or _is_container(x) for x in given)
    return isinstance(given, tuple | dict) or is_dataclass(given)


def parts_of(tree: Any) -> Mapping[Any, Any]:
    """What a container holds: by key or field where it has those, and else by place."""
    if is_dataclass(tree):
        return {field.name: getattr(tree, field.name, None) for field in dataclasses.fields(tree)}
    if hasattr(tree, "_asdict"):
        return dict(tree._asdict())
    return tree if isinstance(tree, Mapping) else dict(enumerate(tree))


def with_parts(tree: Any, parts: dict[Any, Any]) -> Any:
    """A container of the same kind."""
    if is_dataclass(tree):
        made = copy.copy(tree)  # its `__post_init__` has had its turn
        for name, part in parts.items():
            object.__setattr__(made, name, part)
        return made
    if isinstance(tree, Mapping):
        return parts
    if hasattr(tree, "_make"):
        return tree._make(parts.values())
    if all(isinstance(part, TensorHolder) for part in parts.values()):
        return (HolderTuple if isinstance(tree, tuple) else Holders)(parts.values())
    return (tuple if isinstance(tree, tuple) else list)(parts.values())


def map_leaves(change: Callable[[Any], Any], tree: Any) -> Any:
    """The same structure with each leaf changed. None is no leaf, and stays."""
    if not _is_container(tree):
        return None if tree is None else change(tree)
    return with_parts(tree, {key: map_leaves(change, x) for key, x in parts_of(tree).items()})


def leaves(tree: Any) -> list[Any]:
    if not _is_container(tree):
        return [] if tree is None else [tree]
    return [leaf for part in parts_of(tree).values() for leaf in leaves(part)]


def rebuild(template: Any, new_leaves: Iterable[Any]) -> Any:
    remaining = iter(new_leaves)
    return map_leaves(lambda _: next(remaining), template)


def leaves_like(template: Any, tree: Any) -> list[Any] | None:
    """The tree's leaves in the template's order, or None if the two are arranged differently."""
    if template is None or tree is None:
        return [] if template is tree else None
    if not _is_container(template):
        return None if _is_container(tree) else [tree]
    pair = template, tree
    if all(isinstance(x, tuple | list) for x in pair):
        if not all(hasattr(x, "_fields") for x in pair):  # a plain tuple may stand for a named one
            template, tree = map(tuple, pair)
    elif type(tree) is not type(template) and not all(isinstance(x, dict) for x in pair):
        return None
    wanted, given = parts_of(template), parts_of(tree)
    if wanted.keys() != given.keys():
        return None
    parts = [leaves_like(part, given[key]) for key, part in wanted.items()]
    return None if any(x is None for x in parts) else [leaf for x in parts for leaf in x or ()]


def outline(tree: Any) -> str:
    """For messages: `(tensor, tensor)`."""
    return repr(map_leaves(lambda _: ..., tree)).replace("Ellipsis", "tensor")
