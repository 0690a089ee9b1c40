"""Which axes of a Reshape's result the free sizes of its operand go to."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from graphwright._dims import Size
from graphwright._errors import Refusal
from graphwright._ir import Shape
from graphwright._passes.dynamic.batch_axis import quotient


class Factor(NamedTuple):
    size: Size
    old: Size


def dealt(factors: Sequence[Factor], after: Shape, rest: int | None) -> list[list[Size]]:
    """The factors of each axis, given its old size. `rest` is the axis that was written as -1."""
    pending = list(reversed(factors))
    groups: list[list[Size]] = []
    for are_ones, run in groupby(after, lambda size: bool(size == 1)):
        if are_ones:
            groups += _ones(pending, len(list(run)))
            continue
        for room in run:
            axis = len(groups)
            _merge_ones(pending, groups[-1] if rest == axis - 1 else None, rest == axis)
            groups.append(_filled(pending, room, axis, rest))
    _merge_ones(pending, groups[-1] if rest == len(after) - 1 else None, False)
    if pending:
        raise Refusal(f"leaves no axis for the size {pending[-1].size}")
    return groups


def _ones(pending: list[Factor], count: int) -> list[list[Size]]:
    """Sizes of 1 go to axes of 1 in order, and free ones that are left join a free last one."""
    groups: list[list[Size]] = []
    while pending and pending[-1].old == 1:
        if len(groups) < count:
            groups.append([pending.pop().size])
        elif groups[-1] != [1]:
            groups[-1].append(pending.pop().size)
        else:
            break
    if len(groups) < count and (free := [group for group in groups if group != [1]]):
        raise Refusal(f"has several axes of size 1 that {free[0][0]} might go to")
    return groups + [[] for _ in range(count - len(groups))]


def _merge_ones(pending: list[Factor], last: list[Size] | None, may_wait: bool) -> None:
    """Between two larger axes, only a -1 says which one takes a free size that was 1."""
    while pending and pending[-1].old == 1 and not may_wait:
        if (size := pending.pop().size) != 1:
            if last is None:
                raise Refusal(f"leaves no axis for the size {size}")
            last.append(size)


def _filled(pending: list[Factor], room: Size, axis: int, rest: int | None) -> list[Size]:
    group: list[Size] = []
    while pending and room != 1:
        size, old = pending.pop()
        if (left := quotient(room, old)) is not None:
            group.append(size)
            room = left
            continue
        if (inner := quotient(old, room)) is None:
            if isinstance(size, int) and pending and isinstance(pending[-1].size, int):
                pending.append(Factor(merged := size * pending.pop().size, merged))
                continue
            raise Refusal(f"splits the size {size} in a way that suits only {old}")
        # The free part stays whole if it can: in front, unless the -1 says otherwise.
        leads, trails = (quotient(size, fixed) is not None for fixed in (inner, room))
        if leads == trails and rest is not None and rest >= axis:
            leads, trails = rest == axis, rest > axis
        if leads:
            group.append(size // inner)
            pending.append(Factor(inner, inner))
        elif trails:
            group.append(room)
            pending.append(Factor(size // room, inner))
        else:
            raise Refusal(f"splits the size {size} into fixed parts, {room} and {inner}")
        break
    return group
