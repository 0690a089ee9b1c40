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
from typing import NamedTuple, cast

from graphwright._dims import product
from graphwright._inference.axes import has_signature, regroups
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._inference.randomness import Determinism, determinism_of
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
    known_dims,
    outermost,
    reads_only_types,
    regrouped,
    through_axes,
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


class _Choice(NamedTuple):
    way: Way
    places: Mapping[Value, Place]


@dataclass(eq=False)
class _Step:
    node: Node
    choices: list[_Choice]


class _Contradiction(Exception):
    pass


def follow(
    graph: Graph, axes: Mapping[Value, int], old: int, stated: Mapping[Value, int] | None = None
) -> Flow:
    """From these axes of inputs, each of size `old`. Computed targets have `stated` others."""
    follower = _Follower(graph, axes, old)
    follower.visit(graph)
    for value, axis in (stated or {}).items():
        follower.prefer(value, [Place(axis)])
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
                yield from filter(None, node.outputs)

    return set(reachable(inputs, results))


def _draws(node: Node) -> bool:
    return has_trait(node, Trait.RANDOM) and determinism_of(node) is Determinism.RANDOM


class _Follower:
    def __init__(self, graph: Graph, axes: Mapping[Value, int], old: int) -> None:
        self.flow, self._old = Flow(old), old
        nodes = (node for inner in graph.walk() for node in inner.nodes)
        self._reached = _reached([*axes, *(node.output for node in nodes if _draws(node))])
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
            elif _draws(node) and self.flow.lost.isdisjoint(node.reads()):
                self._visit_draw(node)
            if node in self.flow.blockers or not self.flow.lost.isdisjoint(node.reads()):
                self.flow.lost.update(v for v in node.outputs if v and v not in self._open)

    def _visit_node(self, node: Node) -> None:
        slots = {s: v for s, v in enumerate(node.inputs) if v is not None and v in self._open}
        operands = {slot: v for slot, v in slots.items() if not reads_only_types(node, slot)}
        if node.bodies:
            self._block(node, "has a body that cannot be followed")
        elif node.op_type in ("Shape", "Size") and not operands:
            self.flow.measures.append(node)
        elif operands and has_trait(node, Trait.SHARED_SCALE):
            self._block(node, "rounds all rows by one scale: free the batch before quantizing")
            self._go_past(node, operands)
        elif operands:
            try:
                tries = () if self._may_mix_rows(node) else (0, 1)
                if any(self._add(node, self._choices(node, operands, bends)) for bends in tries):
                    return
                self._block(node, self._reason(node, operands))
            except UnknownRank:
                self._block(node, "has an operand or result whose rank or axes are not known")
            self._go_past(node, operands)

    def _may_mix_rows(self, node: Node) -> bool:
        """A first axis of 1 may be the batch's, unless that is known to have another."""
        data = node.input(0)
        reverses = node.op_type == "Slice" and -1 in (call_of(node).ints("steps") or ())
        if data is None or self._old != 1 or not (reverses or has_trait(node, Trait.REDUCTION)):
            return False
        own = [place.axis for place in self._open.get(data, ()) if data.dims[place.axis] == 1]
        kept = [through.inputs.get(0) for through in through_axes(node)]
        return min(own, default=0) == 0 and data.dims[:1] == (1,) and 0 not in kept

    def _visit_draw(self, node: Node) -> None:
        """Run by itself, each row would get draws of its own."""
        shape, results = known_dims(node.output), list(filter(None, node.outputs))
        choices = []
        for place in outermost(shape[:1] if node.op_type == "Multinomial" else shape, self._old):
            needs = {0: Need(place, shape[place.axis])} if node.inputs else {}
            choices.append(_Choice(Way(needs, {0: place}), dict.fromkeys(results, place)))
        if not self._add(node, choices):
            self._block(node, "has no axis for the rows, which would all get the same draw")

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
                for other in self._others(value, place):
                    found.setdefault(other, place)
        return found

    def _others(self, value: Value, place: Place) -> list[Place]:
        """At batch 1 a Reshape may stand for a Transpose, which has left the batch merged."""
        shape = value.dims
        is_merged = self._old == 1 and shape[place.axis] != 1
        ones = [Place(axis) for axis, size in enumerate(shape) if is_merged and size == 1]
        return regrouped(shape, place, shape, self._old) + ones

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

    def _block(self, node: Node, reason: str) -> None:
        self.flow.blockers.setdefault(node, reason)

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

    def prefer(self, value: Value, places: Iterable[Place]) -> None:
        """Settles on the first of them that is still possible."""
        for place in places if value.producer and len(self._open.get(value, ())) > 1 else ():
            only = [_Choice(Way({}, {}), {value: place})]
            if self._narrow(_Step(cast("Node", value.producer), only), only):
                return

    def decide(self, outputs: Sequence[Value], usual: int) -> None:
        """First the outputs: on an axis of its own if that can be, and on the input's."""
        flow = self.flow
        for value in outputs:
            alone = [p for p in self._open.get(value, []) if not self._is_merged(value, p)]
            self.prefer(value, sorted(alone, key=lambda p: (p.axis != usual, p.axis)))
        for step in self._steps:
            if not any(self._narrow(step, [choice]) for choice in step.choices):
                self._block(step.node, "gets the rows on axes that do not go together")
            flow.ways.setdefault(step.node, []).append(step.choices[0].way)
        flow.places = {value: places[0] for value, places in self._open.items()}
        merging = self._merging_views()
        for value in outputs:
            if value in flow.places and (better := self._better(value, usual, value in merging)):
                flow.moves[value] = better[0]
            elif (node := merging.get(value)) and (
                node.op_type in ("Squeeze", "Gather") or self._is_behind(value)
            ):
                self._block(node, f"drops the axis of the rows, so {value.name!r} has none")

    def _better(self, output: Value, usual: int, is_merged: bool) -> list[Place]:
        """Axes of their own for rows that are merged, or that have slipped to a last axis of 1."""
        place, shape, node = self.flow.places[output], output.shape, output.producer
        if not shape or node is None:
            return []
        home = [Place(usual)] if shape[usual : usual + 1] == (self._old,) == (1,) else []
        if is_merged:
            places = regrouped(shape, place, shape, self._old) + home
            places += self._others(output, place) if self._is_behind(output) else []
            return [each for each in places if shape[each.axis] == self._old]
        has_slipped = usual == 0 < place.axis == len(shape) - 1 and shape[-1] == 1
        return home if has_slipped and node.op_type != "Transpose" else []

    def _merging_views(self) -> dict[Value, Node]:
        """For each value whose rows a view has merged with another axis, that view."""
        merging: dict[Value, Node] = {}
        for step in self._steps:
            node, result = step.node, step.node.outputs[0]
            if result in self.flow.places and result and self._is_merged(result):
                if earlier := [merging[v] for v in node.inputs if v and v in merging]:
                    merging[result] = earlier[0]
                elif step.choices[0].way.regroups:
                    merging[result] = node
        return merging

    def _is_behind(self, value: Value) -> bool:
        """Whether a batch of 1 comes after other positions, where a Transpose may have been."""
        place = self.flow.places[value]
        return self._old == 1 and product(value.dims[: place.axis]) * place.outer != 1

    def _is_merged(self, value: Value, place: Place | None = None) -> bool:
        axis = (place or self.flow.places[value]).axis
        return known_dims(value)[axis : axis + 1] not in ((), (self._old,))
