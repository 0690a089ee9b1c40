"""The peak as an expression: a `max` over the steps that no others provably cover."""

from __future__ import annotations

from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from graphwright._analysis.liveness import Liveness, computed_outputs
from graphwright._analysis.sizes import ByType, Footprint
from graphwright._dims import Size, length, total
from graphwright._dims.dim import from_terms, terms_of, unpruned_maximum
from graphwright._inference.graphs import infer_node
from graphwright._inference.keys import node_key
from graphwright._ir import Copier, Graph, Model, Node, Value

# What is alive during a step: how many of each unit. No unit is ever negative.
Load: TypeAlias = dict[Size, int]
Parts: TypeAlias = tuple[Footprint, ...]

# The work grows with the square only where hundreds of unrelated sizes are alive at once. Past
# this many terms, and some more for each node, no expression is given.
_MOST_TERMS = 200_000
_TERMS_PER_NODE = 20
_LONGEST_EXPRESSION = 4_000_000  # characters
_MOST_RIVALS = 100  # a step is compared with this many larger ones; keeping it is never wrong


class Peak(NamedTuple):
    bytes: Size | None  # None if the expression would pass the limit
    unknown: list[Value]  # values of unknown size, which it leaves out


def symbolic_peaks(lifetimes: Liveness) -> dict[Graph, Peak]:
    """The peak of the graph and of each body in it."""
    peaks: dict[Graph, Peak] = {}
    for inner in reversed(list(lifetimes.walk())):
        peaks[inner.graph] = _peak(inner, peaks)
    return peaks


def call_peak(call: Node, outer: Liveness) -> Size | None:
    """What a local function takes beside its operands and results. None if that is not known."""
    source, resolve = outer.graph.model, outer.graph.facts.resolve
    function = source.function_of(call)
    if function is None or not all(outer.footprints[v.type] for v in call.outputs if v):
        return 0
    operands = tuple(v and (v.type.map_sizes(resolve), v.content) for v in call.inputs)
    if (key := node_key(call, operands)) not in outer.calls and not call.bodies:
        outer.calls[key] = None
        model = Model(function.name, function.body.opsets)  # a copy of the body, for this call
        model.functions, model.symbols = source.functions, source.symbols.copy(model.journal)
        graph, values = model.graph, dict.fromkeys(function.body.inputs)
        for formal, operand in zip(function.body.inputs, operands, strict=False):
            values[formal] = operand and graph.add_input(Value(formal.name, *operand))
        copier = Copier(values, str, {**function.attributes, **call.attributes})
        for node in (nodes := copier.copy_contents(function.body, graph)):
            for value in filter(None, node.outputs):
                value.notes = None  # what is declared was for one call, not for all
            infer_node(graph, node)
        graph.set_outputs(list(filter(None, map(values.get, function.body.outputs))))
        peak, unknown = symbolic_peaks(inner := Liveness(graph, calls=outer.calls))[graph]
        if peak is not None and not unknown and model.symbols.invented == source.symbols.invented:
            results = (v for node in nodes for v in computed_outputs(node) if v.is_output)
            sizes = filter(None, (inner.footprints[value.type] for value in results))
            outer.calls[key] = peak - total(unit * count for unit, count in sizes)
    return outer.calls.get(key)


def _split(unit: Size, count: int) -> Parts:
    """Term by term where none can be negative, so that `past + seq` is seen to cover `seq`."""
    terms = terms_of(unit).items() if count else ()
    if all(c > 0 and all(factor.low >= 0 for factor in monomial) for monomial, c in terms):
        return tuple([(from_terms({monomial: 1}), c * count) for monomial, c in terms])
    return ((unit, count),)


class _Candidates:
    """The loads that may be the largest at some size."""

    def __init__(self, allowance: int) -> None:
        self.allowance = allowance
        self._seen: set[frozenset[Footprint]] = set()
        # Steps that follow a like allocation tend to lie on a line, of which only the ends matter.
        self._runs: dict[Size, list[Load]] = {}

    def add(self, load: Load, newest: Size) -> None:
        self.allowance -= len(load)
        if self.allowance >= 0 and (key := frozenset(load.items())) not in self._seen:
            self._seen.add(key)
            _extend(self._runs.setdefault(newest, []), dict(load))

    def largest(self) -> Size | None:
        if self.allowance < 0:
            return None
        kept: list[Load] = []
        for load in sorted(chain(*self._runs.values()), key=lambda load: -sum(load.values())):
            if not any(_covers(other, load) for other in islice(kept, _MOST_RIVALS)):
                _extend(kept, load)
        if sum(length(unit) for load in kept for unit in load) > _LONGEST_EXPRESSION:
            return None
        cases = [total(unit * count for unit, count in load.items()) for load in kept]
        return unpruned_maximum(cases or [0])


def _peak(lifetimes: Liveness, peaks: dict[Graph, Peak]) -> Peak:
    reused, bodies = lifetimes.reused, lifetimes.bodies
    parts_of = ByType(lambda type_: (found := lifetimes.footprints[type_]) and _split(*found))
    candidates = _Candidates(_MOST_TERMS + _TERMS_PER_NODE * len(lifetimes.nodes))
    held: dict[Value | None, Parts] = {}
    unknown: list[Value] = []
    has_calls = bool(lifetimes.graph.model.functions)
    load: Load = {}
    # Only a load that has grown and is about to shrink can be the largest.
    newest: Size | None = None

    for node, released in zip(lifetimes.nodes, lifetimes.released, strict=True):
        if node in reused:
            held[node.outputs[0]] = held.pop(node.inputs[reused[node]])
        else:
            for value in node.outputs:
                if value is None or value.tensor is not None:
                    continue
                if (parts := parts_of[value.type]) is None:
                    unknown.append(value)
                    continue
                held[value] = parts
                for newest, count in parts:
                    load[newest] = load.get(newest, 0) + count
        if node in bodies or has_calls:
            inner = [peaks[body.graph] for body in bodies.get(node, ())]
            if (within := call_peak(node, lifetimes)) != 0:
                inner.append(
                    Peak(0, computed_outputs(node)) if within is None else Peak(within, [])
                )
            unknown += [value for peak in inner for value in peak.unknown]
            for peak in inner:
                if peak.bytes is None:
                    candidates.allowance = -1
                elif candidates.allowance >= 0:
                    during = dict(load)
                    for unit, count in _split(peak.bytes, 1):
                        during[unit] = during.get(unit, 0) + count
                    candidates.add(during, peak.bytes)
        for value in released:
            for unit, count in held.pop(value, ()):
                if newest is not None:
                    candidates.add(load, newest)
                    newest = None
                if left := load[unit] - count:
                    load[unit] = left
                else:
                    del load[unit]
    if newest is not None:
        candidates.add(load, newest)
    return Peak(candidates.largest(), unknown)


def _extend(run: list[Load], load: Load) -> None:
    """Appends a load, and drops those that can no longer be the largest."""
    if run and _covers(run[-1], load):
        return
    while run and (_covers(load, run[-1]) or (len(run) > 1 and _between(run[-2], run[-1], load))):
        run.pop()
    run.append(load)


def _covers(load: Load, other: Load) -> bool:
    for unit, count in other.items():  # noqa: SIM110  (asked at every step, and this is quicker)
        if load.get(unit, 0) < count:
            return False
    return True


def _between(first: Load, middle: Load, last: Load) -> bool:
    """Whether some weighted mean of the outer two covers the middle one."""
    low, high = (0, 1), (1, 1)  # bounds on the weight of `first`, as fractions
    for unit, count in middle.items():
        base = last.get(unit, 0)
        need, slope = count - base, first.get(unit, 0) - base
        if need > max(slope, 0):
            return False
        if slope > 0 and need * low[1] > low[0] * slope:
            low = need, slope
        elif slope < 0 and -need * high[1] < high[0] * -slope:
            high = -need, -slope
    return low[0] * high[1] <= high[0] * low[1]
