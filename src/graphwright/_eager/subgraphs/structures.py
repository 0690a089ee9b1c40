"""Pytrees: tensors in tuples, lists and dicts, as Python functions take and return them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from graphwright._dims.public import PublicShape
from graphwright._eager.holder import TensorHolder


def _is_container(given: Any) -> bool:
    """A list of numbers is one tensor; a list with a holder or an array in it is several."""
    if isinstance(given, list):
        return any(isinstance(x, TensorHolder | np.ndarray | tuple | dict) for x in given) or any(
            map(_is_container, given)
        )
    return isinstance(given, tuple | dict)


def map_leaves(change: Callable[[Any], Any], tree: Any) -> Any:
    """The same structure with each leaf changed. None is no leaf, and stays."""
    if not _is_container(tree):
        return None if tree is None else change(tree)
    if isinstance(tree, dict):
        return {key: map_leaves(change, item) for key, item in tree.items()}
    items = [map_leaves(change, item) for item in tree]
    if type(tree) is PublicShape:
        return tuple(items)
    return type(tree)(*items) if hasattr(tree, "_fields") else type(tree)(items)


def leaves(tree: Any) -> list[Any]:
    found: list[Any] = []
    map_leaves(found.append, tree)
    return found


def rebuild(template: Any, new_leaves: Iterable[Any]) -> Any:
    remaining = iter(new_leaves)
    return map_leaves(lambda _: next(remaining), template)


def leaves_like(template: Any, tree: Any) -> list[Any] | None:
    """The tree's leaves in the template's order, or None if the two are arranged differently."""
    if template is None or tree is None:
        return [] if template is tree else None
    if not _is_container(template):
        return None if _is_container(tree) else [tree]
    if isinstance(template, dict):
        if not isinstance(tree, dict) or tree.keys() != template.keys():
            return None
        template, tree = list(template.values()), [tree[key] for key in template]
    if not isinstance(tree, tuple | list) or len(tree) != len(template):
        return None
    parts = list(map(leaves_like, template, tree))
    return None if None in parts else [leaf for part in parts for leaf in part or ()]


def outline(tree: Any) -> str:
    """For messages: `(tensor, tensor)`."""
    return repr(map_leaves(lambda _: ..., tree)).replace("Ellipsis", "tensor")
