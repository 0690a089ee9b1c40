"""Which axes of a Reshape's result the free sizes of its operand go to."""

from __future__ import annotations

from collections.abc import Sequence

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


def dealt(olds: Olds, factors: Sequence[Size], after: Shape) -> list[list[Size]]:
    """The factors of each axis, given its old size.

    A free size stays whole. Which of its parts would grow cannot be told, even by a -1.
    """
    pending = [size for size in reversed(factors) if size != 1]
    for size in pending:
        if (old := olds.of(size)) in (0, 1):
            raise Refusal(f"does not show which axis {size} = {old} goes to")
    groups = [_filled(olds, pending, room) for room in after]
    if pending:
        raise Refusal(f"leaves no axis for the size {pending[-1]}")
    return groups


def _filled(olds: Olds, pending: list[Size], room: Size) -> list[Size]:
    group: list[Size] = []
    while pending and room != 1:
        old = olds.of(size := pending.pop())
        if (left := quotient(room, old)) is not None:
            group.append(size)
            room = left
        elif size == old and (inner := quotient(old, room)) is not None:
            pending.append(inner)
            return [*group, room]
        elif size == old and pending and pending[-1] == olds.of(pending[-1]):
            pending.append(size * pending.pop())
        else:
            raise Refusal(f"splits the size {size} = {old}, and does not show which part grows")
    return group
