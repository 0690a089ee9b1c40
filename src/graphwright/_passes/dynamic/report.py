"""What freeing sizes has changed, and what stood in its way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from graphwright._errors import GraphError, Refusal, ShapeError, counted, printable
from graphwright._inference.call import call_of
from graphwright._ir import Model, Node, Value
from graphwright._ir.order import running_key
from graphwright._ir.types import UnknownRank
from graphwright._passes.report import PassReport
from graphwright._rewrite.attempt import reason_of

_MOST_SHOWN = 12


@dataclass(repr=False)
class DynamicReport(PassReport):
    """From `make_dynamic`.

    Attributes:
        inputs: The new type of each input that was freed, by name.
        outputs: The new type of each output.
        repairs: Each repaired node's operator, its label, and what changed.
        proofs: What the runs have shown.
    """

    inputs: dict[str, str]
    outputs: dict[str, str]
    repairs: tuple[tuple[str, str, str], ...]
    proofs: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """The `remarks`."""
        return tuple(self.remarks)

    def _verdict(self) -> str:
        return "\n".join(map(printable, self.proofs))

    def _sections(self) -> Iterator[str]:
        counts = Counter(op_type for op_type, _, _ in self.repairs)
        kinds = ", ".join(f"{count} {op_type}" for op_type, count in counts.most_common())
        nodes = counted(len(self.repairs), "node")
        lines = [
            *_some("Inputs:", [f"{name}: {type_}" for name, type_ in self.inputs.items()]),
            *_some("Outputs:", [f"{name}: {type_}" for name, type_ in self.outputs.items()]),
            *_some(
                f"Repaired {nodes} ({kinds}):" if counts else "No node needed a repair.",
                [f"{label}: {change}" for _, label, change in self.repairs],
            ),
        ]
        yield "\n".join(map(printable, lines))


def _some(title: str, lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _MOST_SHOWN} more"] * (len(lines) > _MOST_SHOWN)
    return [title, *(f"  {line}" for line in [*lines[:_MOST_SHOWN], *more])]


@dataclass
class Findings:
    repairs: dict[Node, str] = field(default_factory=dict)
    blockers: dict[Node, str] = field(default_factory=dict)
    released: list[Value | None] = field(default_factory=list)  # operands that were replaced
    constants: list[str] = field(default_factory=list)  # outputs that may follow from a size
    labels: dict[Node, tuple[str, str]] = field(default_factory=dict)  # from before the repair

    @contextmanager
    def watching(self, node: Node) -> Iterator[None]:
        """Notes what the block changes about the node, or why it cannot."""
        op_type, label, inputs, settings = node.op_type, node.label, [*node.inputs], node.attributes
        try:
            yield
        except Refusal as refusal:
            self.blockers.setdefault(node, str(refusal))
        except GraphError as error:
            self.blockers.setdefault(node, f"cannot be repaired: {reason_of(error)}")
        except UnknownRank:
            self.blockers.setdefault(node, "has an operand whose rank is not known")
        if inputs == node.inputs and settings is node.attributes:
            return
        self.released += inputs
        self.labels.setdefault(node, (op_type, label))
        if op_type == node.op_type:
            name = call_of(node).name
            pairs = enumerate(zip(inputs, node.inputs, strict=True))
            changes = [
                f"{name(s)} {text_of(a)} is now {text_of(b)}" for s, (a, b) in pairs if a is not b
            ]
            changes += [
                f"{key} {list(old)} is now {list(node.attributes[key])}"
                for key, old in settings.items()
                if node.attributes.get(key, old) != old
            ]
            self._note(node, "; ".join(changes) or "allowzero is off")
        elif node.op_type == "Reshape":
            self._note(node, f"now a Reshape to {text_of(node.inputs[1])}")
        elif not inputs:
            self._note(node, "now draws for each row")

    def _note(self, node: Node, change: str) -> None:
        earlier = self.repairs.get(node)
        self.repairs[node] = f"{earlier}; then {change}" if earlier else change

    def rows(self) -> tuple[tuple[str, str, str], ...]:
        return tuple(
            (*self.labels.get(node, (node.op_type, node.label)), change)
            for node, change in self.repairs.items()
            if node.graph is not None
        )

    def note_faults(self, model: Model, earlier: set[Node]) -> None:
        for graph in model.graph.walk():
            for node, error in graph.faults.items():
                if graph.may_run and node not in earlier:
                    self.blockers.setdefault(node, f"fails: {reason_of(error)}")

    def raise_blockers(self, what: str, hint: str = "") -> None:
        if not self.blockers and not self.constants:
            return
        lines = [
            f"  The {self.labels.get(node, ('', node.label))[1]}"
            f"{f' ({node.location})' * bool(node.location)} {self.blockers[node].rstrip('.')}."
            for node in sorted(self.blockers, key=running_key)
        ]
        lines += [
            f"  The output {name!r} is a constant for the old size." for name in self.constants
        ]
        count = counted(len(lines), "node")
        head = f"Cannot free {what}: {count} cannot be repaired. Nothing was changed."
        raise ShapeError("\n".join([head, *lines]), hint=hint)


def text_of(value: Value | None) -> str:
    if value is None or value.content is None or len(value.content) > 8:
        return str(value and value.type)
    if any(str(element).startswith("?") for element in value.content):
        return str(value.type)
    return str(list(value.content)).replace(str(2**63 - 1), "end")
