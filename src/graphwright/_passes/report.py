"""What the report of every pass has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from textwrap import fill
from typing import TYPE_CHECKING

from graphwright._errors import printable

if TYPE_CHECKING:
    from graphwright._verify import Comparison


@dataclass(kw_only=True, repr=False)
class PassReport:
    """What a pass has done. It prints as a summary, in a terminal and in a notebook.

    Attributes:
        before: The nodes that the model had, by operator: in all graphs, Constant aside.
        after: Those that it has now.
        seconds: The time taken.
        remarks: What else there is to know, such as that functions were inlined.
        comparison: The verdict on the result beside the source; None if nothing was run.
    """

    before: Counter[str] = field(default_factory=Counter)
    after: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0
    remarks: list[str] = field(default_factory=list)
    comparison: Comparison | None = None

    @property
    def nodes_before(self) -> int:
        """The total of `before`."""
        return self.before.total()

    @property
    def nodes_after(self) -> int:
        """The total of `after`."""
        return self.after.total()

    @property
    def verification(self) -> str:
        """`comparison` in words, or nothing."""
        return "" if self.comparison is None else str(self.comparison)

    def _sections(self) -> Iterable[str]:
        counts = f"{self.nodes_before:,} nodes before, {self.nodes_after:,} after"
        return [f"{counts} ({self.seconds:.2f} s)"]

    def _verdict(self) -> str:
        return self.verification

    def __repr__(self) -> str:
        remarks = "\n".join(fill(printable(remark), 100) for remark in self.remarks)
        return "\n\n".join(filter(None, [*self._sections(), self._verdict(), remarks]))


def table(header: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    """The first column is aligned to the left. Nothing if there is no row."""
    cells = [[printable(str(cell)) for cell in row] for row in [header, *rows]]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = ["  ".join([name.ljust(first), *map(str.rjust, rest, others)]) for name, *rest in cells]
    return "\n".join(lines) if len(lines) > 1 else ""
