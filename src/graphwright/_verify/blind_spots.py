"""After runs that agree: the places where a difference would not have been seen.

Each check first tries further feeds. What both models compute in the very same way hides nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from graphwright._errors import GraphError
from graphwright._ir import Model, Value
from graphwright._ir.copies import copy_model
from graphwright._ir.rewiring import Rewirer
from graphwright._runtime import needed_part
from graphwright._runtime.runner import Feeds
from graphwright._runtime.trials import ComparedRunner
from graphwright._verify.branches import (
    Branch,
    branches_of,
    forced_models,
    is_open,
    may_differ,
    untaken,
)
from graphwright._verify.constants import Altered
from graphwright._verify.difference import Tolerance, difference
from graphwright._verify.feed_plan import Variation
from graphwright._verify.judge import Difference
from graphwright._verify.model_pair import ModelPair

_MOST_FORCED = 32
_MOST_CONSTANTS = 4


@dataclass(frozen=True)
class BlindSpot:
    text: str
    difference: Difference | None = None  # one that lies there, though no output has shown it
    is_branch: bool = False


def blind_spots(judge: ModelPair) -> list[BlindSpot]:
    """Further feeds may show a difference meanwhile, which is then the judge's."""
    search = _BlindSpots(judge)
    spots = list(map(BlindSpot, judge.lost_in_noise()))
    for check in search.outputs, search.branches, search.constants, search.defaults:
        if judge.difference is None:
            spots += check()
    return spots


class _BlindSpots:
    def __init__(self, judge: ModelPair) -> None:
        self._judge, self._pairing = judge, judge.pairing
        self._models = judge.pairing.first, judge.pairing.second
        self._sources = dict(zip(self._models, (judge.sources, judge.second_sources), strict=True))
        self._inner: dict[tuple[str, ...], ModelPair | None] = {}

    def _feeds(self) -> Iterator[Feeds]:
        """Those that were tried, and only when they are used up, further ones."""
        judge, used = self._judge, len(self._judge.tried)
        yield from judge.tried[:used]
        judge.run_further()
        if judge.difference is None:
            yield from judge.tried[used:]

    def outputs(self) -> Iterator[BlindSpot]:
        judge, values = self._judge, self._pairing.second.graph.values
        weak = [
            name
            for name, evidence in judge.evidence.items()
            if self._pairing.is_affected(values[name])
            if judge.flaw(name) or (evidence.is_coarse and judge.should_vary(name))
        ]
        if weak or judge.is_near:
            judge.run_further()
        for name in weak if judge.difference is None else ():
            flaw = judge.flaw(name)
            if name in self._pairing.changed:
                yield from [BlindSpot(flaw)] if flaw else []
            elif spot := self._before([values[name]], flaw or f"{name!r} takes few values"):
                yield from [spot] if flaw or spot.difference else []

    def _before(self, values: Sequence[Value], reason: str) -> BlindSpot | None:
        """None if the changed values that these come from are seen to agree themselves."""
        names = tuple(self._pairing.changed_before(values, nearest=True))
        if not names:  # a default differs, and the runs have used it
            return BlindSpot(reason)
        if names not in self._inner:
            first, second = (
                needed_part(m, [m.graph.values[n] for n in names]) for m in self._models
            )
            self._inner[names] = self._compared(first, second, self._judge.tried)
        inner = self._inner[names]
        if inner is not None and (found := inner.difference) is not None:
            return BlindSpot(f"{reason}, but {found.value!r} {found.detail}", found)
        if inner is None or any(map(inner.flaw, names)):
            return BlindSpot(reason)
        return None

    def _compared(self, first: Model, second: Model, feeds: Sequence[Feeds]) -> ModelPair | None:
        """None if they do not run."""
        try:
            judge = ModelPair(first, second, self._judge.sets, self._judge.tolerance)
        except GraphError:
            return None
        judge.run_variations(Variation("", given, True, True) for given in feeds)
        return judge if judge.tried else None

    def branches(self) -> Iterator[BlindSpot]:
        looked_at: set[tuple[str, bool]] = set()  # the models often have the same ones
        for model in self._models:
            watched = [b for b in branches_of(model) if is_open(b, self._sources[model])]
            watched = [branch for branch in watched if may_differ(branch, self._pairing)]
            left, reported = untaken(model, watched, self._feeds()), set()
            for branch in left if self._judge.difference is None else ():
                key = branch.node.output.name, branch.side
                if branch.outer in reported:
                    reported.add(branch)
                elif key not in looked_at and not self._hides_nothing(model, branch):
                    looked_at.add(key)
                    if spot := self._forced(model, branch, len(looked_at) <= _MOST_FORCED):
                        reported.add(branch)
                        yield replace(spot, is_branch=True)

    def _hides_nothing(self, model: Model, branch: Branch) -> bool:
        """Whether both models have its node, and the changed values before it are seen to agree."""
        pairing, results = self._pairing, list(filter(None, branch.top.outputs))
        if any(v.name in pairing.changed or not pairing.is_shared(v) for v in results):
            return False
        return model is pairing.first or self._before(branch.top.reads(), "") is None

    def _forced(self, model: Model, branch: Branch, may_force: bool) -> BlindSpot | None:
        reason = f"no feed takes {branch}"
        may_force &= not self._judge.are_given
        if not may_force or (models := forced_models(self._pairing, model, branch)) is None:
            return BlindSpot(reason)
        inner = self._compared(*models, self._judge.tried)
        if inner is not None and (found := inner.difference) is not None:
            return BlindSpot(
                f"{reason}, and when it is forced, {found.value!r} {found.detail}", found
            )
        is_seen = inner and not any(e.flaw(should_vary=False) for e in inner.evidence.values())
        return None if is_seen else BlindSpot(reason)

    def constants(self) -> Iterator[BlindSpot]:
        """Those that differ in the fewest places are the likeliest to go unseen."""
        if self._judge.are_given:
            return
        by_share = sorted(self._judge.altered, key=lambda a: a.count / a.other.size)
        for altered in by_share[:_MOST_CONSTANTS]:
            # Two uses of one constant may make up for each other, and one alone then shows it.
            ways = (False, True)[: len(altered.value.uses)]
            if not any(self._leaves_a_trace(altered, at_one_use) for at_one_use in ways):
                place = f" at {altered.first}" * bool(altered.first)
                yield BlindSpot(
                    f"the constant {altered.value.name!r} differs{place}, and no feed carries that "
                    "to an output"
                )

    def _leaves_a_trace(self, altered: Altered, at_one_use: bool) -> bool:
        """Whether the first model's results move at all when it has the second's constant."""
        first, graph = self._pairing.first, altered.value.graph
        swapped = copy_model(first)
        copies = dict(zip(first.graphs(), swapped.graphs(), strict=True))
        assert graph is not None
        value = copies[graph].values[altered.value.name]
        assert value.graph is not None
        other = value.graph.add_initializer(Value.constant(altered.other, swapped.unique_name("k")))
        Rewirer(()).redirect(value, other, list(value.uses)[: 1 if at_one_use else None])
        try:
            session = ComparedRunner(swapped)
            return any(
                difference(expected[name], result, Tolerance(0, 0))
                for feeds in self._feeds()
                if (expected := self._judge.expected(feeds))
                for name, result in session.run(feeds).items()
            )
        except GraphError:  # that is a trace too
            return True

    def defaults(self) -> Iterator[BlindSpot]:
        for name in self._judge.variations.defaults:
            if not any(name in feeds for feeds in self._judge.tried):
                yield BlindSpot(f"no value but its default was found for {name!r}")
