"""Private attributes: typed values that a graph, node or value carries as JSON in its metadata."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Graph, Node, Value

PrivateValue: TypeAlias = "bool | int | float | str | Sequence[PrivateValue]"

PRIVATE_PREFIX = "graphwright.private."
_DEEPEST_LIST = 8


def as_metadata(attributes: Mapping[str, PrivateValue]) -> dict[str, str]:
    for name in attributes:
        if not isinstance(name, str):
            raise TypeError(f"A private attribute's name is a string, not {name!r:.80}.")
        if not name or not name.isprintable():
            raise GraphError(f"A private attribute needs a printable name, not {name!r:.80}.")
    return {PRIVATE_PREFIX + name: json.dumps(_plain(value)) for name, value in attributes.items()}


def set_private(owner: Graph | Node | Value, name: str, value: PrivateValue) -> None:
    entry = as_metadata({name: value})
    owner.noted().metadata.update(entry)


def read_private(owner: Graph | Node | Value) -> dict[str, Any]:
    found = {}
    for key, text in (owner.notes.metadata if owner.notes else {}).items():
        if key.startswith(PRIVATE_PREFIX):
            try:
                found[key.removeprefix(PRIVATE_PREFIX)] = _plain(json.loads(text))
            except (RecursionError, TypeError, ValueError):
                raise GraphError(
                    f"The metadata {key!r} of {owner.name!r} is damaged: {text!r:.80} is not the "
                    "JSON of a private attribute."
                ) from None
    return found


def _plain(value: object, depth: int = 0) -> object:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple) and depth < _DEEPEST_LIST:
        return [_plain(item, depth + 1) for item in value]
    raise TypeError(
        "A private attribute is a bool, an int, a float, a str or a list of those (nested at most "
        f"{_DEEPEST_LIST} deep), not {value!r:.80}."
    )
