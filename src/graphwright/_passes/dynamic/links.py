"""Which values outside an If, Loop or Scan are the same as which within its bodies."""

from __future__ import annotations

from dataclasses import dataclass, field

from graphwright._ir import Node, Value
from graphwright._passes.dynamic.batch_axis import Place, known_dims
from graphwright._runtime.needed import carried_count


@dataclass
class Link:
    """A state has all four ends, a scanned input the first two, and any other result the last."""

    slot: int = 0
    actual: Value | None = None
    formal: Value | None = None
    results: dict[tuple[int, int], Value] = field(default_factory=dict)  # by body and slot
    output: Value | None = None
    stacked: int | None = None  # the axis that it has only outside
    decides: bool = False  # a condition or a count

    @property
    def sources(self) -> list[Value]:
        return [value for value in (self.actual, *self.results.values()) if value]

    @property
    def targets(self) -> list[Value]:
        return [] if self.decides else [value for value in (self.formal, self.output) if value]

    def outward(self, place: Place) -> Place:
        is_later = self.stacked is not None and place.axis >= self.stacked
        return place._replace(axis=place.axis + is_later)

    def inward(self, place: Place) -> Place | None:
        is_later = self.stacked is not None and place.axis > self.stacked
        return None if place.axis == self.stacked else place._replace(axis=place.axis - is_later)


def links_of(node: Node) -> list[Link]:
    """For a node that `is_regular`."""
    if node.op_type == "If":
        running = [(i, body) for i, body in enumerate(node.bodies) if not body.never_runs]
        return [Link(actual=node.inputs[0], decides=True)] + [
            Link(results={(i, slot): body.outputs[slot] for i, body in running}, output=output)
            for slot, output in enumerate(node.outputs)
        ]
    (body,), count, extra = node.bodies, carried_count(node), int(node.op_type == "Loop")

    def stacked(side: str, index: int, value: Value | None) -> int:
        axes = node.attributes.get(f"scan_{side}_axes")
        return int(axes[index]) % max(len(known_dims(value)), 1) if axes else 0

    deciding = [*node.inputs[:2], body.outputs[0]] * extra
    links = [Link(actual=value, decides=True) for value in deciding]
    for index, output in enumerate(node.outputs):
        link = Link(results={(0, index + extra): body.outputs[index + extra]}, output=output)
        if index < count:
            link.slot = slot = index + 2 * extra
            link.actual, link.formal = node.inputs[slot], body.inputs[slot]
        else:
            link.stacked = stacked("output", index - count, output)
        links.append(link)
    for index, slot in enumerate(range(count + 2 * extra, len(node.inputs))):
        actual = node.inputs[slot]
        links.append(Link(slot, actual, body.inputs[slot], stacked=stacked("input", index, actual)))
    return links
