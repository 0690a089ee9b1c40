"""Batch-axis dataflow analysis of a frozen graph, by constraint propagation.

Sizes alone cannot tell which 1 of a Reshape is the batch. So each value keeps every place that is
still possible, each node rules some out, forwards and backwards, and the likeliest one left wins.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from graphwright._dims import is_invented
from graphwright._inference.axes import has_signature, regroups
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir import Graph, Node, Value, sorted_nodes
from graphwright._ir.bodies import Link, is_regular, links_of
from graphwright._ir.reachability import reachable
from graphwright._ir.types import UnknownRank
from graphwright._journal import Journal
from graphwright._passes.dynamic.batch_axis import (
    Need,
    Place,
    Way,
    Ways,
    has_rows,
    known_dims,
    outermost,
    reads_only_types,
    regrouped,
)


@dataclass
class Flow:
    old: int
    places: dict[Value, Place] = field(default_factory=dict)
    moves: dict[Value, Place] = field(default_factory=dict)  # outputs that get an axis for it
    ways: dict[Node, list[Way]] = field(default_factory=dict)
    measures: list[Node] = field(default_factory=list)  # Shape and Size of what has the batch
    blockers: dict[Node, str] = field(default_factory=dict)
    lost: set[Value] = field(default_factory=set)  # behind a blocker, so that nothing is known
    mixes: bool = False  # some blocker is known to mix rows, rather than not understood


class _Choice(NamedTuple):
    way: Way
    places: Mapping[Value, Place]


@dataclass(eq=False)
class _Step:
    node: Node
    choices: list[_Choice]


class _Contradiction(Exception):
    pass


def follow(graph: Graph, axes: Mapping[Value, int], old: int) -> Flow:
    """From these axes of inputs, each of size `old`."""
    follower = _Follower(axes, old)
    follower.visit(graph)
    follower.decide(graph.outputs, next(iter(axes.values())))
    return follower.flow


def _running_links(node: Node) -> list[Link]:
    links = links_of(node)
    for link in links if node.op_type == "If" else ():
        link.results = {port: v for port, v in link.results.items() if not port[0].never_runs}
    return links


def _outward(link: Link, place: Place) -> Place:
    if link.axis is None:
        return place
    stacked = link.axis % max(len(known_dims(link.actual or link.output)), 1)
    return place._replace(axis=place.axis + (place.axis >= stacked))


def _inward(link: Link, place: Place) -> list[Place]:
    near = [place, place._replace(axis=place.axis - 1)]
    return [own for own in near if _outward(link, own) == place]


def _reached(inputs: Iterable[Value]) -> set[Value]:
    """What may differ from row to row."""
    links = cache(_running_links)

    def results(value: Value) -> Iterator[Value]:
        nodes = [node for node, slot in value.uses if not reads_only_types(node, slot)]
        owners = [value.graph.owner] if value.is_output and value.graph else []
        for node in filter(None, nodes + owners):
            if is_regular(node):
                carrying = (k for k in links(node) if value in k.sources and not k.decides)
                yield from (target for link in carrying for target in link.targets)
            else:
                yield from filter(has_rows, filter(None, node.outputs))

    return set(reachable(inputs, results))


def _has_open_sizes(node: Node) -> bool:
    return any(is_invented(size) for value in node.outputs for size in known_dims(value))


class _Follower:
    def __init__(self, axes: Mapping[Value, int], old: int) -> None:
        self.flow, self._old = Flow(old), old
        self._reached = _reached(axes)
        self._open: dict[Value, list[Place]] = {v: [Place(axis)] for v, axis in axes.items()}
        self._steps: list[_Step] = []
        self._steps_of: dict[Value, list[_Step]] = defaultdict(list)
        self._journal = Journal()

    def visit(self, graph: Graph) -> None:
        for node in sorted_nodes(graph):
            if is_regular(node):
                self._visit_bodies(node)
            elif any(value in self._open for value in node.reads()):
                self._visit_node(node)
            if node in self.flow.blockers or not self.flow.lost.isdisjoint(node.reads()):
                self.flow.lost.update(v for v in node.outputs if v and v not in self._open)

    def _visit_node(self, node: Node) -> None:
        slots = {s: v for s, v in enumerate(node.inputs) if v is not None and v in self._open}
        operands = {slot: v for slot, v in slots.items() if not reads_only_types(node, slot)}
        if node.bodies:
            self._block(node, "has a body that cannot be followed")
        elif node.op_type in ("Shape", "Size") and not operands:
            self.flow.measures.append(node)
        elif operands:
            try:
                if any(self._add(node, self._choices(node, operands, bends)) for bends in (0, 1)):
                    return
                is_sure = has_signature(node) and not _has_open_sizes(node)
                self._block(node, self._reason(node, operands), is_sure)
            except UnknownRank:
                self._block(node, "has an operand or result whose rank or axes are not known")
            self._go_past(node, operands)

    def _choices(self, node: Node, operands: Mapping[int, Value], bends: int) -> Iterator[_Choice]:
        """With `bends`, an operand may first be reshaped or repeated, as a simplifier had it."""
        sources = {slot: self._sources(node, value, bends) for slot, value in operands.items()}
        for way in Ways(node, {slot: list(at) for slot, at in sources.items()}, self._old):
            places = {v: way.gives[s] for s, v in enumerate(node.outputs) if v and s in way.gives}
            for slot, value in operands.items():
                need = way.needs[slot]
                is_short = value.dims[need.place.axis] != need.size
                source = sources[slot].get(Place(need.place.axis) if is_short else need.place)
                if source is None or (is_short and not bends):
                    break
                if places.setdefault(value, source) != source:
                    break
            else:
                yield _Choice(way, places)

    def _sources(self, node: Node, value: Value, bends: int) -> dict[Place, Place]:
        """Where the value can have the batch for this node, and where it then has it itself."""
        found = {place: place for place in self._open[value]}
        is_across = has_trait(node, Trait.REDUCTION)
        for place in self._open[value] if bends else ():
            if not is_across or value.dims[place.axis] != self._old:
                for other in regrouped(value.dims, place, value.dims, self._old):
                    found.setdefault(other, place)
        return found

    def _reason(self, node: Node, operands: Mapping[int, Value]) -> str:
        where = " and ".join(
            f"axis {self._open[value][0].axis} of {value.name!r}"
            for value in list(dict.fromkeys(operands.values()))[:3]
        )
        if not has_signature(node):
            return f"is not known to keep the rows apart, which are on {where}"
        if regroups(node):
            return f"leaves no axis for the rows, which are on {where}"
        return f"works across the rows, which are on {where}"

    def _block(self, node: Node, reason: str, mixes: bool = False) -> None:
        self.flow.blockers.setdefault(node, reason)
        self.flow.mixes |= mixes

    def _go_past(self, node: Node, operands: Mapping[int, Value]) -> None:
        """So that later blockers are found too: an axis that keeps its size keeps the batch."""
        first = next(iter(operands.values()))
        before = known_dims(first)
        for value in filter(None, node.outputs):
            if len(after := known_dims(value)) == len(before) > 0:
                kept = [p for p in self._open[first] if before[p.axis] == after[p.axis]]
                self._open.update({value: kept} if kept else {})

    def _visit_bodies(self, node: Node) -> None:
        links = [k for k in _running_links(node) if not self._reached.isdisjoint(k.sources)]
        if any(link.decides for link in links):
            self._block(node, "runs or not by a value that differs from row to row")
        links = [link for link in links if not link.decides]
        for link in links:
            if (inner := link.formal) is not None:
                given = self._open.get(link.actual, ()) if link.actual else ()
                places = [own for place in given for own in _inward(link, place)]
                self._open[inner] = places or outermost(known_dims(inner), self._old)
                if not self._open[inner]:
                    del self._open[inner]
        for body in node.bodies:
            if body.may_run:
                self.visit(body)
        for link in links:
            with suppress(UnknownRank):
                if self._add(node, self._link_choices(link)):
                    continue
            if self.flow.lost.isdisjoint(link.sources):
                self._block(node, "does not keep the rows on one axis through its body")

    def _link_choices(self, link: Link) -> Iterator[_Choice]:
        inner = [v for v in (link.formal, *link.results.values()) if v and v in self._open]
        for place in self._open[inner[0]] if inner else ():
            need = Need(place, inner[0].dims[place.axis])
            places, outside = dict.fromkeys(inner, place), _outward(link, place)
            if link.actual is not None and link.actual in self._open:
                places[link.actual] = outside
            if link.output is not None:
                places[link.output] = outside
            needs = {} if link.actual is None else {link.slot: need._replace(place=outside)}
            yield _Choice(Way(needs, {}, results=dict.fromkeys(link.results, need)), places)

    def _add(self, node: Node, choices: Iterable[_Choice]) -> bool:
        """False, with nothing changed, if none of them goes with all that is known."""
        step = _Step(node, list(choices))
        if not step.choices or not self._narrow(step, step.choices):
            return False
        self._steps.append(step)
        for value in step.choices[0].places:
            self._steps_of[value].append(step)
        return True

    def _narrow(self, first: _Step, choices: Sequence[_Choice]) -> bool:
        journal, open_ = self._journal, self._open
        with suppress(_Contradiction), journal.transaction():
            journal.set(first, "choices", choices)
            pending = [first]
            while pending:
                step = pending.pop()
                left = [
                    choice
                    for choice in step.choices
                    if all(p in open_.get(v, [p]) for v, p in choice.places.items())
                ]
                if not left:
                    raise _Contradiction
                journal.set(step, "choices", left)
                for value in left[0].places:
                    places = list(dict.fromkeys(c.places[value] for c in left if value in c.places))
                    if value not in open_ or len(places) < len(open_[value]):
                        journal.put(open_, value, places)
                        pending += [first, *self._steps_of[value]]
            return True
        return False

    def decide(self, outputs: Sequence[Value], usual: int) -> None:
        """First the outputs: on an axis of its own if that can be, and on the input's."""
        flow = self.flow
        for value in outputs:
            if value.producer is not None and len(places := self._open.get(value, [])) > 1:
                alone = [p for p in places if known_dims(value)[p.axis] == self._old]
                for place in sorted(alone, key=lambda p: (p.axis != usual, p.axis)):
                    only = [_Choice(Way({}, {}), {value: place})]
                    if self._narrow(_Step(value.producer, only), only):
                        break
        for step in self._steps:
            if not any(self._narrow(step, [choice]) for choice in step.choices):
                self._block(step.node, "gets the rows on axes that do not go together")
            flow.ways.setdefault(step.node, []).append(step.choices[0].way)
        flow.places = {value: places[0] for value, places in self._open.items()}
        for value in outputs:
            if value in flow.places and value.producer and self._is_merged(value):
                shape = value.shape
                places = regrouped(shape, flow.places[value], shape, self._old) if shape else []
                if places and value.dims[places[0].axis] == self._old:
                    flow.moves[value] = places[0]
        self._block_dropped_axes(outputs)

    def _block_dropped_axes(self, outputs: Sequence[Value]) -> None:
        """An axis that a Squeeze has dropped must come back before an output."""
        flow = self.flow
        dropped: dict[Value, Node] = {}
        for step in self._steps:
            node, result = step.node, step.node.outputs[0]
            if result in flow.places and result and self._is_merged(result):
                drops = step.choices[0].way.regroups and node.op_type in ("Squeeze", "Gather")
                if drops and node.inputs[0] and not self._is_merged(node.inputs[0]):
                    dropped[result] = node
                elif earlier := [dropped[v] for v in node.inputs if v and v in dropped]:
                    dropped[result] = earlier[0]
        for value, node in dropped.items():
            if value in outputs and value not in flow.moves:
                self._block(node, f"drops the axis of the rows, so {value.name!r} has none")

    def _is_merged(self, value: Value) -> bool:
        axis = self.flow.places[value].axis
        return known_dims(value)[axis : axis + 1] not in ((), (self._old,))
