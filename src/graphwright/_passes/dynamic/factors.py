"""Which axes of a Reshape's result the free sizes of its operand go to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from graphwright._dims import Dim, Size, minimum, substitute, upper
from graphwright._errors import Refusal
from graphwright._ir import Shape
from graphwright._passes.dynamic.batch_axis import quotient


class Olds(dict[Dim, int]):
    """The frozen size of each name."""

    def of(self, size: Size) -> Size:
        return substitute(size, self)

    def is_free(self, size: Size) -> bool:
        """Not so `min(n, 1)`, which changes only for an empty axis."""
        if (old := self.of(size)) == size or old == upper(size) == 1:
            return False
        return all(size != old * minimum(name, 1) for name in self)


class Factor(NamedTuple):
    size: Size
    old: Size


def dealt(factors: Sequence[Factor], after: Shape) -> list[list[Size]]:
    """The factors of each axis, given its old size.

    A free size stays whole. Which of its parts would grow cannot be told, even by a -1.
    """
    pending = [factor for factor in reversed(factors) if factor.size != 1]
    for size, old in pending:
        if old in (0, 1):
            raise Refusal(f"does not show which axis {size} = {old} goes to")
    groups = [_filled(pending, room) for room in after]
    if pending:
        raise Refusal(f"leaves no axis for the size {pending[-1].size}")
    return groups


def _filled(pending: list[Factor], room: Size) -> list[Size]:
    group: list[Size] = []
    while pending and room != 1:
        size, old = pending.pop()
        if (left := quotient(room, old)) is not None:
            group.append(size)
            room = left
        elif size == old and (inner := quotient(old, room)) is not None:
            pending.append(Factor(inner, inner))
            return [*group, room]
        elif size == old and pending and pending[-1].size == pending[-1].old:
            pending.append(Factor(merged := size * pending.pop().size, merged))
        else:
            raise Refusal(f"splits the size {size} = {old}, and does not show which part grows")
    return group
