"""The feeds on which two models are compared: a few sets, and variations that reach the edges."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from graphwright._ir import Graph, OptionalType
from graphwright._ir.dtypes import FLOATS
from graphwright._runtime import FeedChecker, choose_sizes, random_feeds
from graphwright._runtime.feed_sizes import fed_shape, symbol_places
from graphwright._runtime.input_roles import readers
from graphwright._runtime.made_up import Blank, Style
from graphwright._runtime.runner import Feeds
from graphwright._verify import styles
from graphwright._verify.constants import Altered
from graphwright._verify.landmarks import landmarks, size_landmarks
from graphwright._verify.pairing import Pairing
from graphwright._verify.sources import Sources

_IMAGE_STRIDE = 32
_LONG, _LONGEST = 131, 1100  # past the usual 128 of buckets and windows; past 1,024 positions
_MOST_ELEMENTS = 1 << 22  # in feeds of other sizes, unless the usual ones have more
_MOST_TURNS = 16
_MOST_DEFAULTS = 16  # of integers, which are tried one at a time
_LARGEST_STEERING = 64
_REDRAWS = 8


@dataclass(frozen=True)
class Variation:
    label: str  # goes on from "with"
    feeds: Feeds
    is_extreme: bool = False  # far from real data, so that rounding may be of any size
    may_overflow: bool = False


class FeedSets:
    """The given sets of feeds, completed; or made-up ones at two sizes of each symbol left free.

    Only the `needed` inputs are made up.
    """

    def __init__(
        self,
        graph: Graph,
        feeds: Sequence[Feeds] | None,
        sizes: Mapping[str, int] | None,
        needed: Collection[str],
    ) -> None:
        self.graph, self.fixed, self.needed = graph, dict(sizes or {}), needed
        self.are_given = feeds is not None
        self.usual = choose_sizes(graph, self.fixed)
        self.given: Feeds = {}
        if feeds is None:
            larger = {n: s + (_IMAGE_STRIDE if s >= _IMAGE_STRIDE else 3) for n, s in self.free}
            self.sets = [self.make(0), self.make(1, larger)]
        else:
            partly = [FeedChecker(graph, needed=()).check(given) for given in feeds]
            self.sets = [FeedChecker(graph, needed).check(self.make(0, given=g)) for g in partly]
            self.given = partly[0]

    @property
    def free(self) -> list[tuple[str, int]]:
        """The symbols that may take other sizes, with their usual ones."""
        return [
            (name, size)
            for name, size in self.usual.items()
            if not (self.are_given or name in self.fixed or "channel" in name.lower())
        ]

    def make(
        self,
        seed: int,
        wishes: Mapping[str, int] | None = None,
        style: Style | None = None,
        given: Feeds | None = None,
    ) -> Feeds:
        sizes = choose_sizes(self.graph, self.fixed, wishes) if wishes else self.fixed
        return random_feeds(self.graph, sizes, seed, given, only=self.needed, style=style)

    def stand_ins(self) -> Iterator[Feeds]:
        """For the second set, if the model refuses it: it may need multiples of some size."""
        yield self.make(1, {name: 2 * size for name, size in self.free})
        yield self.make(1)


class Variations:
    """Of the first set. They leave given feeds alone, and the first model may refuse any."""

    def __init__(self, sets: FeedSets, pairing: Pairing, altered: Sequence[Altered]) -> None:
        self._sets, self._pairing, self._altered = sets, pairing, altered
        sources = [Sources(pairing.first), Sources(pairing.second)]
        # Odd values for these could take any memory, or any time.
        self._steering = {name for model in sources for name in model.of_sizes()}
        endless = {name for model in sources for name in model.of_endless_loops()}
        self._may_resize = not endless
        # Where the work follows from the data, as in making speech, it grows out of bounds.
        self._may_grow = not endless and not self._steering
        self._kept = {**{n: f for n, f in sets.sets[0].items() if n in endless}, **sets.given}
        self._seeds = count(2)

    def usual(self) -> Iterator[Variation]:
        """What is always tried."""
        yield from self._styled("padding on the right", styles.padded(False), steers=True)
        yield from self._styled("padding on the left", styles.padded(True), steers=True)
        tables = {a.other.shape[0]: a.rows for a in self._altered if a.other.shape}
        yield from self._styled("ids of the rows that differ", styles.rows_of(tables), steers=True)
        yield from self._styled("ids from all of their tables", styles.whole_tables, steers=True)
        yield from self._of_defaults()
        yield from self._of_sizes()
        yield from self._at_landmarks()
        for low, high in (0, 1000), (-100, 100):
            yield from self._styled(f"integers from {low} up", styles.wide_integers(low, high))
        for factor in 10, 1e3, 1e-3:
            yield from self._scaled(factor)
        yield from self._styled("floats all 0", styles.scaled(0), is_extreme=True)
        for element in False, True:
            label = "bools all true" if element else "bools and integers all 0"
            yield from self._styled(label, styles.filled(element), is_extreme=True)
        first = self._sets.sets[0]
        optional = {v.name for v in self._sets.graph.inputs if isinstance(v.type, OptionalType)}
        if optional := (optional & first.keys()) - self._kept.keys():
            yield Variation("optional inputs left out", {**first, **dict.fromkeys(optional)})

    def further(self) -> Iterator[Variation]:
        """What is tried while something is in doubt."""
        yield from self._styled("floats from 0 to 1", styles.scaled(1, sign=1), steers=True)
        for factor, sign in (10, 1), (1, -1), (1e3, 1), (1e3, -1), (1e6, 0), (1e-6, 0):
            yield from self._scaled(factor, sign)
        others = (styles.padded(False), styles.padded(True), styles.whole_tables)
        for turn in range(_REDRAWS * (not self._kept.keys() >= set(self._sets.needed))):
            wishes = self._lengths(5 + 6 * turn) if self._may_grow else None
            feeds = self._sets.make(next(self._seeds), wishes, others[turn % 3], self._kept)
            yield Variation("other random feeds", feeds)

    def _styled(
        self, label: str, style: Style, steers: bool = False, **kind: bool
    ) -> Iterator[Variation]:
        """Nothing if the style is about no input. With `steers`, it is safe for any of them."""
        styled = []

        def noting(blank: Blank, rng: np.random.Generator) -> Any:
            is_free = steers or blank.value.name not in self._steering
            elements = style(blank, rng) if is_free else None
            styled.append(elements is not None)
            return elements

        feeds = self._sets.make(next(self._seeds), None, noting, self._kept)
        if any(styled):
            yield Variation(label, feeds, **kind)

    def _scaled(self, factor: float, sign: int = 0) -> Iterator[Variation]:
        label = f"floats from 0 to {sign * factor:g}" if sign else f"floats times {factor:g}"
        style = styles.scaled(factor, sign)
        return self._styled(label, style, is_extreme=True, may_overflow=self._is_narrowed)

    @cached_property
    def _is_narrowed(self) -> bool:
        """Whether the second model was converted to floats whose range ends sooner."""
        ours, theirs = (
            {value.dtype for graph in model.graphs() for value in graph.values.values()} & FLOATS
            for model in (self._pairing.first, self._pairing.second)
        )
        return any(dtype.bits < 32 for dtype in theirs - ours)

    def _at_landmarks(self) -> Iterator[Variation]:
        choices: dict[str, list[Any]] = {}
        sizes: dict[str, int] = {}

        def noting(blank: Blank, _: np.random.Generator) -> None:
            name = blank.value.name
            listed = styles.choices_for(blank, landmarks(self._pairing, name))
            if name in self._steering and blank.rows is None:
                listed = [x for x in listed if isinstance(x, int) and 0 <= x <= _LARGEST_STEERING]
            if listed and blank.size:
                choices[name], sizes[name] = listed, blank.size

        self._sets.make(0, None, noting, self._kept)
        singles = [name for name, size in sizes.items() if size == 1]
        combinations = math.prod(len(choices[name]) for name in singles)
        rounds = [math.ceil(len(choices[name]) / sizes[name]) for name in choices]
        turns = min(_MOST_TURNS, max(combinations, *rounds)) if choices else 0
        for turn in range(turns):
            style = styles.in_turn(choices, singles, turn, turns)
            yield from self._styled("chosen elements", style, steers=True, is_extreme=True)

    @cached_property
    def defaults(self) -> list[str]:
        """The inputs with a default that the two models put to different uses."""

        def uses(graph: Graph, name: str) -> set[tuple[str, int]]:
            found = readers(graph.values[name]) if name in graph.values else ()
            return {(node.op_type, slot) for node, slot in found if node.op_type != "Identity"}

        first, second = self._pairing.first.graph, self._pairing.second.graph
        names = [v.name for v in first.inputs if v in first.initializers]
        return [n for n in names if not self._sets.are_given and uses(first, n) != uses(second, n)]

    def _of_defaults(self) -> Iterator[Variation]:
        graph, first = self._sets.graph, self._sets.sets[0]
        if self._sets.are_given or not self._may_resize:
            return
        names = [v.name for v in graph.inputs if v in graph.initializers]
        names = [name for name in dict.fromkeys(self.defaults + names) if name in self._sets.needed]
        arrays = {name: graph.initializers[graph.values[name]].numpy() for name in names}
        rng = np.random.default_rng(next(self._seeds))
        inexact = [name for name in names if "float" in arrays[name].dtype.name]
        steady = [name for name in inexact if name not in self._steering]
        single = [name for name in names if name not in steady][:_MOST_DEFAULTS]
        for group in filter(None, [steady, *([name] for name in single)]):
            for step in (1, -1, 0) if arrays[group[0]].dtype.kind in "iu" else (1,):
                others = {name: styles.other_default(arrays[name], step, rng) for name in group}
                if fed := {name: array for name, array in others.items() if array is not None}:
                    which = repr(group[0]) if len(group) == 1 else "the floats"
                    yield Variation(
                        f"other values for {which}, which has a default", {**first, **fed}
                    )

    def _lengths(self, length: int) -> dict[str, int]:
        """For the small sizes, the batch aside if there are others; each one more than the last."""
        places = {s.name: axes for s, axes in symbol_places(self._sets.graph).items()}
        small = [name for name, size in self._sets.free if size < _IMAGE_STRIDE]
        inner = [name for name in small if all(axis for _, axis in places[name])]
        is_image = self._elements({}) > _MOST_ELEMENTS // _LONG
        chosen = inner or ([] if is_image or len(small) < len(self._sets.free) else small)
        wishes = {name: length + slot for slot, name in enumerate(chosen)}
        is_modest = self._elements(wishes) <= max(_MOST_ELEMENTS, self._elements({}))
        return wishes if is_modest else {}

    def _elements(self, wishes: Mapping[str, int]) -> int:
        sets = self._sets
        sizes = choose_sizes(sets.graph, sets.fixed, wishes)
        return sum(
            math.prod(fed_shape(value.item_shape or (), sizes))
            for value in sets.graph.inputs
            if value.name in sets.needed and value not in sets.graph.initializers
        )

    def _of_sizes(self) -> Iterator[Variation]:
        free = self._sets.free if self._may_resize else []
        sides = [name for name, size in free if size >= _IMAGE_STRIDE]
        odd = {name: 77 - 24 * (slot % 2) for slot, name in enumerate(sides)}
        plans = [
            {name: 1 for name, _ in free if name not in sides},
            {name: 0 for name, _ in free if "past" in name.lower()},
            odd | (self._lengths(37) if self._may_grow else {}),
        ]
        if self._may_grow:
            rows = [int(a.rows[0]) + 1 for a in self._altered if a.other.shape and _is_table(a)]
            marks = [n for n in [*rows, *size_landmarks(self._pairing)] if 1 < n < _LONGEST]
            lengths = [_LONG, *marks[:2], *(n + 1 for n in marks[-2:] if n >= _LONG)]
            plans += map(self._lengths, dict.fromkeys(lengths))
        for wishes in filter(None, plans):
            sizes = choose_sizes(self._sets.graph, self._sets.fixed, wishes)
            if changed := [f"{n} = {s}" for n, s in sizes.items() if s != self._sets.usual[n]]:
                feeds = self._sets.make(next(self._seeds), wishes)
                yield Variation(", ".join(changed), feeds)


def _is_table(altered: Altered) -> bool:
    """Whether a row of it may be read only at some length, as positions are."""
    return any(
        (slot == 0 and node.op_type in ("Gather", "Slice")) or node.op_type.endswith("Embedding")
        for node, slot in readers(altered.value)
    )
