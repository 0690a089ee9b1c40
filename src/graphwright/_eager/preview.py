"""A preview of a value's example in a few lines, for `repr` and notebooks."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphwright._errors import GraphError, printable
from graphwright._ir import Value

_MOST_ELEMENTS, _MOST_ITEMS, _MOST_LINES, _WIDTH = 24, 3, 16, 100


def preview(value: Value) -> list[str]:
    """No lines unless the model has been given examples."""
    examples = value.graph and value.graph.model.examples
    if not examples or not examples.feeds:
        return []
    try:
        lines = _text(examples.of(value)).split("\n")
    except GraphError as error:
        lines = [f"no example: {error.message}".split("\n")[0]]
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES // 2], " ...", *lines[-_MOST_LINES // 2 :]]
    return [printable(line[: 4 * _WIDTH]) for line in lines if line]


def _text(example: Any) -> str:
    if isinstance(example, list):
        more = ["..."] * (len(example) > _MOST_ITEMS)
        return f"[{', '.join([*map(_text, example[:_MOST_ITEMS]), *more])}]"
    if not isinstance(example, np.ndarray):
        return repr(example)
    # NumPy prints every element along short axes, however many of those there are.
    edge = 2 if example.ndim <= 4 else 1
    return np.array2string(
        example, _WIDTH, precision=4, separator=", ", threshold=_MOST_ELEMENTS, edgeitems=edge
    )
