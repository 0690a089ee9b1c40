"""The changes between two models, and their words."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphwright._errors import counted, printable
from graphwright._ir import SparseTensor, Tensor
from graphwright._ir.dtypes import STRING
from graphwright._ir.tensors import PIECE
from graphwright._render.listing import attribute_text
from graphwright._verify.deviation import deviation_of_pieces

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_MOST_ELEMENTS = 8  # of a tensor that is spelt out
_LONGEST_TEXT = 100


@dataclass(frozen=True)
class Change:
    """One line of a `Diff`.

    Attributes:
        action: "added", "removed" or "changed".
        kind: "model", "input", "output", "function", "node" or "weight".
        name: Its name in the second model, unless it is removed.
        text: The change in words.
        place: The subgraph or function; "" for the main graph.
    """

    action: str
    kind: str
    name: str
    text: str
    place: str = ""

    def __str__(self) -> str:
        place = f"in {self.place}: " if self.place else ""
        return printable(f"{_SIGNS[self.action]} {place}{self.text}")


@dataclass(frozen=True)
class Diff:
    """From `diff`. It is true if anything has changed.

    Attributes:
        changes: A `Change` for each difference.
    """

    changes: tuple[Change, ...]

    def __bool__(self) -> bool:
        return bool(self.changes)

    def __str__(self) -> str:
        tally = Counter((change.kind, change.action) for change in self.changes)
        counts = [
            f"{counted(count, kind.replace('model', 'setting'))} {action}"
            for (kind, action), count in sorted(tally.items())
        ]
        return "\n".join([*map(str, self.changes), f"{', '.join(counts) or 'No changes'}."])


def setting_text(setting: Any) -> str:
    text = "none" if setting is None else attribute_text(setting)
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."


def setting_change(old: Any, new: Any) -> str:
    """For two that differ."""
    if isinstance(old, Tensor) and isinstance(new, Tensor):
        return tensor_change(old, new)
    before, after = setting_text(old), setting_text(new)
    if before != after:
        return f"{before} -> {after}"
    if isinstance(old, tuple) and isinstance(new, tuple):
        for slot, (a, b) in enumerate(zip(old, new, strict=False)):
            if a != b and (a == a or b == b):  # NaN is NaN
                return f"at [{slot}], {setting_change(a, b)}"
    if isinstance(old, float) and isinstance(new, float):
        return f"{np.float32(old)} -> {np.float32(new)}"
    return f"differs past {after}"


def tensor_change(old: Tensor, new: Tensor) -> str:
    """Reads them a piece at a time."""
    words = [f"{old.type} -> {new.type}"] * (old.type != new.type)
    texts = setting_text(old), setting_text(new)
    if max(old.size, new.size) <= _MOST_ELEMENTS and texts[0] != texts[1]:
        words.append(" -> ".join(texts))
    elif old.shape == new.shape and (old.dtype is STRING) == (new.dtype is STRING):
        is_vast = any(isinstance(t, SparseTensor) and t.is_vast for t in (old, new))
        words.append("the stored elements differ" if is_vast else _elements_change(old, new))
    return ", ".join(words)


def _elements_change(old: Tensor, new: Tensor) -> str:
    count, first = 0, None
    for number, pair in enumerate(zip(old.pieces(), new.pieces(), strict=True)):
        a, b = pair if old.dtype is new.dtype else (piece.astype(complex) for piece in pair)
        unequal = (a != b) & ((a == a) | (b == b))  # NaN is NaN
        if first is None and unequal.any():
            first = list(map(int, np.unravel_index(number * PIECE + unequal.argmax(), old.shape)))
        count += int(unequal.sum())
    if not count:
        return "equal elements" + ", stored otherwise" * (old.dtype is new.dtype)
    text = f"{count:,} of {old.size:,} elements differ, first at {first}"
    if old.dtype is STRING:
        return text
    error = deviation_of_pieces(zip(old.pieces(), new.pieces(), strict=True))
    return f"{text}, by up to {error.max_abs:.3g}, relative L2 {error.relative_l2:.3g}"
