"""Ways to fill made-up feeds other than the usual one. Each leaves alone what it is not about."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from graphwright._inference.elements import whole_range
from graphwright._ir import Array
from graphwright._ir.dtypes import BOOL, FLOATS, INTEGERS, STRING
from graphwright._runtime.made_up import Blank, Style, usual_elements
from graphwright._verify.difference import widened

_LARGEST_LANDMARK = 1e18  # its square is a float


def is_plain_float(blank: Blank) -> bool:
    return blank.dtype in FLOATS and not blank.is_mask


def is_plain_integer(blank: Blank) -> bool:
    has_role = blank.is_mask or blank.length is not None or blank.exactly is not None
    return blank.dtype in INTEGERS and not has_role


def padded(on_the_left: bool) -> Style:
    """The last row is always padded, and none wholly."""

    def style(blank: Blank, rng: Generator) -> Any:
        shape = blank.shape
        if blank.dtype in INTEGERS and blank.length is not None and blank.length > 1:
            return _kept(shape, blank.length, rng)
        if not blank.is_mask or blank.dtype is STRING:
            return None
        if not shape or shape[-1] == 1:
            return (np.arange(blank.size).reshape(shape) + on_the_left) % 2
        ones = np.arange(shape[-1]) < _kept((*shape[:-1], 1), shape[-1], rng)
        return ones[..., ::-1] if on_the_left else ones

    return style


def _kept(shape: tuple[int, ...], length: int, rng: Generator) -> Array:
    kept = np.asarray(rng.integers(1, max(length, 1) + 1, shape))
    if kept.size:
        kept[(-1,) * kept.ndim] = max(1, length // 2)
    return kept


def scaled(factor: float, sign: int = 0) -> Style:
    """With a sign, the floats are all on that side of 0, and within the factor."""

    def style(blank: Blank, rng: Generator) -> Any:
        if not is_plain_float(blank):
            return None
        if sign:
            return sign * factor * rng.uniform(0.1, 1, blank.shape)
        return factor * usual_elements(blank, rng)

    return style


def filled(element: bool) -> Style:
    """For integers and bools."""

    def style(blank: Blank, rng: Generator) -> Any:
        is_flag = blank.dtype is BOOL and not blank.is_mask
        is_id = blank.rows is not None and blank.size > 1
        return element if is_flag or (is_plain_integer(blank) and not (element or is_id)) else None

    return style


def whole_tables(blank: Blank, rng: Generator) -> Any:
    if not is_plain_integer(blank) or blank.rows is None:
        return None
    rows = max(1, min(blank.rows, _range_of(blank).stop))
    ids = np.asarray(rng.integers(0, rows, blank.shape))
    if ids.size:
        ids[(-1,) * ids.ndim] = rows - 1
    return ids


def wide_integers(low: int, high: int) -> Style:
    def style(blank: Blank, rng: Generator) -> Any:
        if not is_plain_integer(blank) or blank.rows is not None:
            return None
        held = _range_of(blank)
        return rng.integers(max(low, held.start), min(high, held.stop), blank.shape)

    return style


def _range_of(blank: Blank) -> range:
    low, high = whole_range(blank.dtype)
    return range(low, min(high + 1, 2**63))


def rows_of(tables: Mapping[int, Array]) -> Style:
    """Takes some rows of tables, by the tables' lengths."""

    def style(blank: Blank, rng: Generator) -> Any:
        rows = tables.get(blank.rows or -1) if is_plain_integer(blank) else None
        return None if rows is None else np.resize(rng.permutation(rows), blank.shape)

    return style


def choices_for(blank: Blank, landmarks: Sequence[Any]) -> list[Any]:
    """Elements worth trying one by one: the landmarks and their neighbours, or a flag's two."""
    if blank.dtype is BOOL:
        return [False, True] * (blank.size == 1)
    if blank.dtype is STRING:
        texts = [text for text in landmarks if isinstance(text, str)]
        return list(dict.fromkeys([*texts, "", " Red 1", "0.5", *(t.upper() for t in texts)]))
    numbers = [x for x in landmarks if isinstance(x, int | float) and math.isfinite(x)]
    if is_plain_float(blank):
        most = _LARGEST_LANDMARK if blank.dtype.bits > 16 else float(np.finfo(np.float16).max)
        near = (x * factor for factor in (1, 0.75, 1.5) for x in numbers)
        return list(dict.fromkeys(x for x in near if abs(x) < most))
    if not is_plain_integer(blank):
        return []
    held = _range_of(blank)
    if blank.rows is not None:
        held = range(min(blank.rows, held.stop))
    whole = [int(x) + step for step in (0, 1, -1) for x in numbers]
    small = range(5) if blank.size == 1 else range(2 * (blank.rows is None))
    return list(dict.fromkeys(x for x in [*whole, *small] if x in held))


def in_turn(choices: Mapping[str, list[Any]], singles: list[str], turn: int, turns: int) -> Style:
    """Tensors go through their choices, and inputs of one element through their combinations."""
    counts = [len(choices[name]) for name in singles]

    def style(blank: Blank, rng: Generator) -> Any:
        if not (listed := choices.get(blank.value.name)):
            return None
        if blank.size == 1 and math.prod(counts) <= turns:
            return listed[
                turn // math.prod(counts[: singles.index(blank.value.name)]) % len(listed)
            ]
        if blank.size == 1 and turn >= len(listed):
            return listed[rng.integers(len(listed))]
        picks = (turn * blank.size + rng.permutation(blank.size)) % len(listed)
        return np.array(listed)[picks].reshape(blank.shape)

    return style


def other_default(default: Array, step: int, rng: Generator) -> Array | None:
    """Floats keep their sign, as a variance must. Integers move by the step, or at 0 rotate."""
    if default.dtype.kind in "iu":
        moved = default + np.array(step).astype(default.dtype) if step else np.roll(default, 1)
        return None if np.array_equal(moved, default) else np.asarray(moved)
    if default.dtype.kind == "b":
        return np.asarray(~default)
    if default.dtype.kind == "O":
        return np.full(default.shape, "red", object)
    if "float" not in default.dtype.name:
        return None
    wide = widened(default)
    factors = 0.5 + 0.4 * rng.random(default.shape, np.float32)
    return np.asarray(np.where(wide == 0, factors / 4, wide * factors)).astype(default.dtype)
