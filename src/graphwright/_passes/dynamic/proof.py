"""Has the frozen model judged beside the freed one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice, repeat
from typing import TypeAlias

import numpy as np

from graphwright._dims import Dim, evaluate
from graphwright._errors import GraphError
from graphwright._ir import Model, Node, Value, sorted_nodes
from graphwright._ir.dtypes import FLOATS
from graphwright._passes.dynamic.batch_axis import Place
from graphwright._passes.dynamic.batching import batched
from graphwright._passes.dynamic.request import Request
from graphwright._rewrite.attempt import reason_of
from graphwright._runtime import FeedChecker, choose_sizes, needed_part, random_feeds
from graphwright._runtime.feed_sizes import sizes_fed
from graphwright._runtime.runner import Feeds, Recorded, Runner
from graphwright._runtime.trials import TrialRunner
from graphwright._verify import Comparison, styles, summary
from graphwright._verify.draws import without_draws
from graphwright._verify.judge import Judge

_MOST_WATCHED = 24  # inner values, which show a fault that the outputs would hide
# The later ones are for outputs that the earlier have shown too little of.
_STYLES = (styles.padded(False), styles.scaled(1, sign=1), styles.scaled(10), styles.whole_tables)

Proof: TypeAlias = tuple[str, Comparison]  # in words, and the verdict behind them


class Disproof(Exception):
    """The node is the first whose result is wrong, where that can be told."""

    def __init__(self, reason: str, node: Node | None = None) -> None:
        super().__init__(reason)
        self.node = node


class Prover:
    """Make it while the model is frozen."""

    def __init__(
        self, model: Model, feeds: Sequence[Feeds], sizes: Sequence[dict[str, int]] = ()
    ) -> None:
        self.working_sizes = list(sizes)  # for the sizes that are free already, the old ones first
        self._model, self._frozen = model, without_draws(model)
        self._given = [FeedChecker(model.graph, needed=()).check(each) for each in feeds]

    def _feeds(
        self, judge: Judge, count: int, sizes: Sequence[Mapping[str, int]] = ({},)
    ) -> Iterator[list[Feeds]]:
        """Groups of `count` sets of one shape for the frozen model. Each given set leads one.

        Otherwise they are made up: at each of these sizes, and in other styles while in doubt.
        """
        graph = self._frozen.graph
        for number, given in enumerate(self._given):
            own, others = sizes_fed(graph, given), self._given[number + 1 :] + self._given[:number]
            alike = [given, *(each for each in others if sizes_fed(graph, each) == own)]
            chosen = enumerate(islice(cycle(alike), count))
            yield [random_feeds(graph, own, *pair, style=_STYLES[0]) for pair in chosen]
        for style in () if self._given else _STYLES:
            for wanted in sizes:
                yield [random_feeds(graph, wanted, seed, style=style) for seed in range(count)]
            if not self._doubts(judge):
                return

    def _judge(self, values: Sequence[Value]) -> Judge:
        """Of these values. Its candidate is the freed model as it is now."""
        names = list(dict.fromkeys(value.name for value in values))
        frozen, freed = (
            needed_part(model, [model.graph.values[name] for name in names])
            for model in (self._frozen, without_draws(self._model))
        )
        try:
            reference = TrialRunner(frozen)
        except GraphError as error:
            raise _unprovable(error) from None
        try:
            return Judge(frozen, reference, TrialRunner(freed))
        except GraphError as error:
            raise Disproof(reason_of(error)) from None

    def rows(self, batch: Request, places: Mapping[Value, Place], watched: Sequence[Node]) -> Proof:
        """In batches of 1, 2, the old size and a larger one, each row must give what it gave."""
        graph, old = self._model.graph, batch.old or 1
        counts = sorted({1, 2, old, max(3, old + 1)})
        inner = self._comparable(watched, places)
        values = [*graph.outputs, *inner[:: len(inner) // _MOST_WATCHED + 1]]
        try:
            judge = self._judge_rows(batch, counts, places, values)
        except Disproof as disproof:
            if disproof.node is not None:  # it runs, so look for where it first goes wrong
                values = [*self._comparable(sorted_nodes(graph), places), *graph.outputs]
                self._judge_rows(batch, counts, places, values)
            raise
        tried = f"{', '.join(map(str, counts[:-1]))} and {counts[-1]}"
        claim = f"at {batch.size} = {tried}, each row equals the frozen model's result on it"
        return self._concluded(judge, "Proven", claim)

    def _comparable(self, nodes: Iterable[Node], places: Mapping[Value, Place]) -> list[Value]:
        """Integers may be indices into the batch."""
        return [
            value
            for node in nodes
            for value in node.outputs
            if value is not None and value in places and value.dtype in FLOATS
            if value.graph is self._model.graph and value.name in self._frozen.graph.values
        ]

    def _judge_rows(
        self, batch: Request, counts: list[int], places: Mapping[Value, Place], values: list[Value]
    ) -> Judge:
        judge, old = self._judge(values), batch.old or 1
        freed, axes = judge.candidate, {value.name: axis for value, axis in batch.axes}
        named = {value.name: places[value] for value in values if value in places}
        graph = self._frozen.graph
        defaults = {v.name: t.numpy() for v, t in graph.initializers.items() if v.name in axes}
        sizes = [*self.working_sizes[:1], *self.working_sizes[-1:]] or [{}]
        for group in self._feeds(judge, -(-counts[-1] // old), sizes):
            first, *rest = (defaults | dict(each) for each in group)
            rest = [first | {name: each[name] for name in axes} for each in rest]
            sets = [first, *(self._unlike(judge, each, first, axes) for each in rest)]
            fixed = {name: _at(place, sizes_fed(graph, first)) for name, place in named.items()}
            for count in reversed(counts):
                chosen = sets[: -(-count // old)]
                try:
                    judge.candidate = Recorded(chosen, batched(freed, chosen, axes, fixed, count))
                except GraphError as error:  # the frozen model may fail as well
                    judge.candidate = Recorded(chosen, repeat(error))
                for row, feeds in enumerate(chosen):
                    self._hear(judge, feeds, f"for row {row * old} of {count}")
        return judge

    def _unlike(self, judge: Judge, feeds: Feeds, first: Feeds, axes: Mapping[str, int]) -> Feeds:
        """Equal rows would hide that they are mixed, so a user's one set is also rotated."""
        if not self._given or not all(np.array_equal(feeds[n], first[n]) for n in axes):
            return feeds
        rotated = {**feeds, **{name: np.roll(feeds[name], 1, -1) for name in axes}}
        return feeds if judge.expected(rotated) is None else rotated

    def _hear(self, judge: Judge, feeds: Feeds, where: str) -> None:
        try:
            judge.run(feeds)
        except GraphError as error:
            raise _unprovable(error) from None
        if (found := judge.difference) is not None:
            if found.failure is not None:
                raise Disproof(f"{where}, {reason_of(found.failure)}")
            raise Disproof(f"{where}, {found}", self._model.graph.values[found.value].producer)

    def _doubts(self, judge: Judge) -> list[str]:
        """Those about the outputs. The inner values are only a second look."""
        return judge.doubts([value.name for value in self._model.graph.outputs])

    def _concluded(self, judge: Judge, word: str, claim: str, *more: str) -> Proof:
        errors = {value.name: judge.errors[value.name] for value in self._model.graph.outputs}
        found = replace(judge.verdict(self._doubts(judge)), errors=errors)
        largest = max(error.max_abs for error in errors.values())
        words = f"{word}: {claim} (largest error {largest:.2g}). {found.remark}".rstrip()
        words = words if found else f"Not {word.lower()}. {summary(found)}"
        return " ".join([words, *more]), found

    def extents(self, requests: Sequence[Request]) -> Proof:
        """The old sizes must give the old results, and another of each the inferred shapes."""
        judge = self._judge(self._model.graph.outputs)
        judge.are_given = bool(self._given)
        for group in self._feeds(judge, 1 if self._given else 2):
            for feeds in group:
                self._hear(judge, feeds, "at the old sizes")
        session, feeds = judge.candidate, judge.tried[0]
        olds = sizes_fed(self._model.graph, feeds)
        ran, failed, self.working_sizes = [], [], [olds]
        for request in requests:
            for changes in _other_sizes(request, requests):
                text = " and ".join(f"{name} = {size}" for name, size in changes.items())
                if (reason := self._fault_at(session, olds | changes, feeds)) is None:
                    ran.append(text)
                    self.working_sizes.append(olds | changes)
                    break
                failed.append(text)
            else:
                raise Disproof(f"at {text}, {reason}")
        exceptions = [f"It does not run at {', or '.join(failed)}."] * bool(failed)
        claim = f"it runs at {', and at '.join(dict.fromkeys(ran))}"
        claim += ", and the old sizes give the frozen model's results"
        return self._concluded(judge, "Checked", claim, *exceptions)

    def _fault_at(self, session: Runner, sizes: Mapping[str, int], old: Feeds) -> str | None:
        graph = self._model.graph
        try:
            sizes = choose_sizes(graph, sizes)
            fixed = [
                v.name
                for v in graph.inputs
                if not any(isinstance(s, Dim) for s in v.item_shape or ())
            ]
            kept = {name: old[name] for name in fixed if name in old}
            results = session.run(random_feeds(graph, sizes, given=kept))
        except GraphError as error:
            return reason_of(error)
        for value in graph.outputs:
            shape = getattr(results[value.name], "shape", ())
            for size, found in zip(value.item_shape or (), shape, strict=False):
                is_known = not isinstance(size, Dim) or size.symbols <= sizes.keys()
                if is_known and evaluate(size, sizes) != found:
                    return f"{value.name!r} has the shape {list(shape)}, which is not {value.type}"
        return None


def _other_sizes(request: Request, requests: Sequence[Request]) -> Iterator[dict[str, int]]:
    name, old = str(request.size), request.old or 1
    yield from ({name: size} for size in dict.fromkeys([old + 1, 2 * old, old // 2]) if size)
    if len(requests) > 1:  # the graph may tie them to each other
        yield {str(each.size): 2 * (each.old or 1) for each in requests}


def _at(place: Place, sizes: Mapping[str, int]) -> Place:
    is_known = not isinstance(place.outer, Dim) or place.outer.symbols <= sizes.keys()
    return place._replace(outer=evaluate(place.outer, sizes) if is_known else 1)


def _unprovable(error: GraphError) -> GraphError:
    hint = "feeds= gives inputs on which it runs, and verify=False does without the proof."
    message = f"The frozen model does not run, so nothing can be proven: {error.message}"
    return GraphError(message, hint=hint)
