"""What a conversion did, or what stood in its way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import fill

from graphwright._errors import SchemaError, printable
from graphwright._ir import Node
from graphwright._passes.report import PassReport, table


@dataclass(repr=False)
class LoweringReport(PassReport):
    """From `convert_opset` and `lower`. Counts are by operator, over all graphs and functions.

    Attributes:
        opset_before: The version of the standard operators that the model had.
        opset_after: The one that it has now.
        respelled: Nodes that now have other inputs or attributes.
        expanded: Nodes that were replaced by others.
        inlined: The functions whose calls had to be told apart.
        narrowed: Nodes that now compute in int32.
    """

    opset_before: int | None
    opset_after: int | None
    respelled: Counter[str] = field(default_factory=Counter)
    expanded: Counter[str] = field(default_factory=Counter)
    inlined: list[str] = field(default_factory=list)
    narrowed: Counter[str] = field(default_factory=Counter)

    def _sections(self) -> Iterator[str]:
        is_moved = self.opset_before not in (None, self.opset_after)
        opsets = f"Opset {self.opset_before} to {self.opset_after}: " * is_moved
        yield opsets + "".join(super()._sections())
        changed = (self.expanded + self.respelled).most_common()
        rows = ((op, self.respelled[op] or "-", self.expanded[op] or "-") for op, _ in changed)
        yield table(("operator", "respelled", "expanded"), rows)
        added = ", ".join(sorted(self.after.keys() - self.before.keys()))
        notes = [
            added and f"New operators: {added}",
            self.inlined and f"Inlined functions: {', '.join(self.inlined)}",
            self.narrowed and f"Narrowed to int32: {counted(self.narrowed)}",
        ]
        yield "\n".join(fill(printable(note), 100) for note in notes if note)


def counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())


@dataclass(frozen=True)
class Blocker:
    """A node that has no exact form where the model is to go.

    Attributes:
        op_type: Its operator.
        domain: That operator's domain.
        node: Its name, or else that of its first output: `builder.node` takes either.
        reason: Why it cannot be converted.
    """

    op_type: str
    domain: str
    node: str
    reason: str


def blocker(node: Node, reason: str) -> Blocker:
    return Blocker(node.op_type, node.domain, node.handle, reason)


class LoweringError(SchemaError):
    """A refused opset conversion or lowering.

    Attributes:
        blockers: A `Blocker` for every node that stands in its way.
    """

    blockers: Sequence[Blocker] = ()


def refusal(action: str, blockers: Sequence[Blocker]) -> LoweringError:
    count = "1 node has" if len(blockers) == 1 else f"{len(blockers):,} nodes have"
    headline = f"Cannot {action}: {count} no exact form there. Nothing was changed."
    error = LoweringError("\n".join([headline, *grouped(blockers)]))
    error.blockers = tuple(blockers)
    return error


def grouped(blockers: Sequence[Blocker]) -> Iterator[str]:
    """Two lines for each operator and reason."""
    groups: dict[tuple[str, str], list[str]] = {}
    for each in blockers:
        operator = f"{each.domain}.{each.op_type}" if each.domain else each.op_type
        groups.setdefault((operator, each.reason), []).append(repr(each.node))
    for (operator, reason), nodes in groups.items():
        yield printable(f"  {operator}: {reason}.")
        yield f"    at {', '.join(nodes)}"
