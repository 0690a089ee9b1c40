"""Formats: how they follow operators, and which operators they guard."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from graphwright._errors import GraphError, ShapeError
from graphwright._inference.descriptions import DESCRIPTIONS, UNDESCRIBED, Trait
from graphwright._ir import Format, Value

_KEY = "graphwright.format"
ND = Format.FORMAT_ND

_SCALING = ("QuantizeLinear", "DequantizeLinear")  # elementwise, but for scales along an axis


def axes_of(format_: Format) -> str:
    return format_.name.removeprefix("FORMAT_")


_BY_AXES = {axes_of(format_): format_ for format_ in Format}


def check_format(given: object) -> Format:
    if not isinstance(given, Format):
        raise TypeError(f"A Format is needed, such as Format.FORMAT_NCHW, not {given!r:.80}.")
    return given


def format_of(value: Value | None) -> Format:
    text = value.notes.metadata.get(_KEY, "ND") if value and value.notes else "ND"
    if text not in _BY_AXES:
        raise GraphError(
            f"The metadata {_KEY!r} of {value} is {text!r:.40}, not one of {', '.join(_BY_AXES)}."
        )
    return _BY_AXES[text]


def store_format(value: Value, format_: Format) -> None:
    if format_ is not ND:
        value.noted().metadata[_KEY] = axes_of(format_)
    elif value.notes is not None and _KEY in value.notes.metadata:
        del value.noted().metadata[_KEY]


def permutation(source: Format, target: Format) -> list[int]:
    """The `perm` of the Transpose from one format to another."""
    old, new = axes_of(source), axes_of(target)
    if sorted(old) != sorted(new):
        hint = "say what its axes are with set_format first." if source is ND else ""
        raise ShapeError(f"No Transpose turns the format {old} into {new}.", hint=hint)
    return [old.index(axis) for axis in new]


def result_format(
    op_type: str, inputs: Sequence[Value | None], attributes: Mapping[str, Any]
) -> Format:
    """The format of a standard operator's first output. Raises if the operands' do not fit."""
    traits = DESCRIPTIONS.get(("", op_type), UNDESCRIBED).traits
    if Trait.BROADCASTS in traits:
        return _common_format([value for value in inputs if value is not None])
    if not inputs or inputs[0] is None or (first := format_of(inputs[0])) is ND:
        return ND
    axes = axes_of(first)
    if op_type == "Transpose":
        perm = attributes.get("perm", range(len(axes))[::-1])
        if sorted(perm) == list(range(len(axes))):
            return _BY_AXES.get("".join(axes[axis] for axis in perm), ND)
    if Trait.CHANNELS_FIRST in traits and axes[1] != "C":
        wanted = f"NC{axes[1:-1]}"
        raise ShapeError(
            f"needs its input in the format {wanted}, but {inputs[0].name!r} is {axes}.",
            hint=f"x.to_format(Format.FORMAT_{wanted}) inserts the Transpose.",
        )
    return (
        first if traits & (Trait.ELEMENTWISE | Trait.CHANNELS_FIRST) or op_type in _SCALING else ND
    )


def _common_format(operands: list[Value]) -> Format:
    """An operand of lower rank is broadcast, and has no say in what the result's axes are."""
    ranks = {v: len(v.shape) for v in operands if v.shape is not None}
    most = max(ranks.values(), default=0)
    found = {format_of(v): v for v in operands if ranks.get(v, most) == most}
    found.pop(ND, None)
    if len(found) > 1:
        stated = " and ".join(f"{v.name!r} is {axes_of(format_)}" for format_, v in found.items())
        raise ShapeError(
            f"needs its operands in one format, but {stated}.",
            hint="x.to_format(...) inserts the Transpose.",
        )
    return next(iter(found), ND)
