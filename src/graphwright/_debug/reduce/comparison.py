"""Runs one model on two runtimes. They match only if a difference would have been seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from pathlib import Path

from graphwright._debug.reduce.cases import Case, Mismatch, Noise, Rivals, beyond, drawn_outputs
from graphwright._debug.reduce.search import MOST_TRIES, Search
from graphwright._errors import GraphError, printable
from graphwright._ir import Model, sorted_nodes
from graphwright._render.words import some_of
from graphwright._runtime.runtimes import RuntimeFailure
from graphwright._verify import Comparison, Deviation, deviation, summary
from graphwright._verify.blind_spots import is_always_empty
from graphwright._verify.deviation import BOUNDLESS, worst
from graphwright._verify.evidence import Evidence
from graphwright._verify.feed_plan import FeedSets, Variation, Variations
from graphwright._verify.judge import Feeds, Results
from graphwright._verify.pairing import Pairing
from graphwright._verify.sources import Sources
from graphwright._verify.trial import AMPLIFIES

_LOST_IN_NOISE = 1e-2  # relative L2


@dataclass(frozen=True)
class RuntimeComparison(Comparison):
    """From `compare_runtimes`: a `Comparison` that also says which nodes are to blame.

    Attributes:
        runtime: The runtime that was tried, with its version.
        against: The one that was taken to be right.
        failure: "error", "crash" or "hang", if the runtime gives no results.
        nodes: The first node that shows the fault alone, or the few that do together.
        blame: The same in words.
    """

    runtime: str = ""
    against: str = ""
    failure: str | None = None
    nodes: tuple[str, ...] = ()
    blame: str = ""

    def __str__(self) -> str:
        lines = [f"{self.runtime} against {self.against}:"]
        if self.failure:
            lines.append(f"{self.detail.removesuffix('.')}. {self.remark}".rstrip())
        else:
            lines += [summary(self), *(f"  {name}: {error}" for name, error in self.errors.items())]
        return "\n".join(map(printable, filter(None, [*lines, self.blame])))


class Contest:
    """`source` is a file of just this model, which the candidate is given as it is."""

    def __init__(
        self,
        model: Model,
        source: Path | None,
        rivals: Rivals,
        feeds: Feeds | Sequence[Feeds] | None,
        sizes: Mapping[str, int] | None,
    ) -> None:
        graph = model.graph
        if not graph.outputs:
            raise GraphError("The model has no outputs to compare.")
        self._model, self._rivals = model, rivals
        # A runtime wants a feed for each input, read or not.
        needed = {value.name for value in graph.inputs}
        self._sets = FeedSets(graph, feeds, sizes, needed)
        self._files = rivals.baseline.prepare(model), rivals.candidate.prepare(source or model)
        self._errors = {value.name: Deviation() for value in graph.outputs}
        self._evidence = {name: Evidence(rivals.tolerance) for name in self._errors}
        self._remarks: dict[str, None] = {}
        self._tried: list[Variation] = []
        self._noise = Noise(model, rivals.baseline)
        self._amplified: list[tuple[float, str, Feeds]] = []  # relative L2, output, feeds
        self.search = Search(rivals)
        self.whole: Case | None = None
        self.least: Case | None = None

    def run(self) -> RuntimeComparison:
        """Sets `whole` and `least` if the candidate goes wrong."""
        given = (Variation("", feeds) for feeds in self._sets.sets)
        for variation in chain(given, self._variations()):
            if symptom := self._examine(variation):
                self.whole = Case(self._model, variation.feeds, symptom)
                self._remarks |= (
                    {f"That is with {variation.label}.": None} if variation.label else {}
                )
                self.least = self.search.shrink(self.whole)
                return self._verdict([])
        untold, is_weak = self._doubts()
        if is_weak or self._amplified:
            usual = 0.0, "", self._sets.sets[0]
            error, name, feeds = max(self._amplified, key=itemgetter(0), default=usual)
            self.least = self.search.odd_node(self._model, feeds)
            if self.least is not None:
                self.whole = Case(self._model, feeds, self.least.symptom)
                self._remarks["The outputs alone do not show it."] = None
                return self._verdict([])
            if error > _LOST_IN_NOISE:
                untold.append(f"rounding alone moves {name!r} so far that it could hide a fault")
            if not self.search.has_seen_steps:
                untold.append("the outputs show little, and the nodes do not run one by one")
            elif untold:
                self._remarks["Each node agrees when it is given the same operands."] = None
            elif self._amplified:
                self._remarks[AMPLIFIES] = None
        if any(node.op_type == "If" for graph in self._model.graphs() for node in graph.nodes):
            self._remarks["Only the branches that the feeds take were compared."] = None
        return self._verdict(untold)

    def _variations(self) -> Iterator[Variation]:
        """Far from real data, runtimes are free to differ. Most take defaults for constants."""
        if not self._sets.are_given:
            usual = Variations(self._sets, Pairing(self._model, self._model), []).usual()
            fed = self._sets.sets[0].keys()
            yield from (v for v in usual if not v.is_extreme and v.feeds.keys() <= fed)

    def _examine(self, variation: Variation) -> Mismatch | RuntimeFailure | None:
        feeds, rivals = variation.feeds, self._rivals
        expected: Results | RuntimeFailure
        try:
            expected = self._files[0].run(feeds)
        except RuntimeFailure as refusal:
            if self._tried and not self._sets.are_given:  # the model does not take these sizes
                return None
            expected = refusal
        self._tried.append(variation)
        try:
            found = self._files[1].run(feeds)
        except RuntimeFailure as failure:
            self._errors = dict.fromkeys(self._errors, BOUNDLESS)
            if isinstance(expected, RuntimeFailure):
                self._remarks[self._both_fail(expected)] = None
            return failure
        if isinstance(expected, RuntimeFailure):
            hint = "`against` (--against) names another runtime to compare with."
            raise GraphError(expected.message, hint=hint)
        for name, result in expected.items():
            self._errors[name] = worst([self._errors[name], deviation(result, found[name])])
            self._evidence[name].note(result)
        wrong = rivals.mismatches(self._noise, feeds, expected, found, rivals.tolerance)
        for name in () if wrong else beyond(rivals.tolerance, self._model, expected, found):
            self._amplified.append(
                (deviation(expected[name], found[name]).relative_l2, name, feeds)
            )
        return wrong[0] if wrong else None

    def _both_fail(self, refusal: RuntimeFailure) -> str:
        remark = f"{self._rivals.baseline.description} fails too"
        if refusal.stage == "load" or self._sets.are_given:
            return f"{remark}."
        return (
            f"{remark}, on feeds that were made up: `sizes` (--dim) and `feeds` (--feed) set them."
        )

    def _doubts(self) -> tuple[list[str], bool]:
        """Where a difference would not have been seen, and whether any output shows little."""
        fed, drawn = Sources(self._model).fed, drawn_outputs(self._model)
        untold, is_weak = [], False
        for value in self._model.graph.outputs:
            evidence = self._evidence[value.name]
            should_vary = value in fed and not self._sets.are_given
            if value.name in drawn:
                untold.append(f"{value.name!r} depends on random nodes")
            elif not is_always_empty(value) and (flaw := evidence.flaw(should_vary)):
                untold.append(f"{value.name!r} {flaw} on all the feeds")
            is_weak |= evidence.is_coarse and value in fed
        return untold, is_weak or bool(untold)

    def _verdict(self, untold: list[str]) -> RuntimeComparison:
        symptom = self.whole and self.whole.symptom
        variations = sum(bool(variation.label) for variation in self._tried)
        has_nodes = self.least is not self.whole and not self.search.needs_no_node
        nodes = list(sorted_nodes(self.least.model.graph)) if self.least and has_nodes else []
        failure = symptom if isinstance(symptom, RuntimeFailure) else None
        value = symptom.value if isinstance(symptom, Mismatch) else next(iter(self._errors))
        return RuntimeComparison(
            matches=symptom is None and not untold,
            runs=len(self._tried) - variations,
            value=value if symptom else None,
            detail=symptom.detail if isinstance(symptom, Mismatch) else str(failure or ""),
            remark=" ".join(self._remarks),
            untold=tuple(untold),
            variations=variations,
            errors=self._errors,
            feeds=self.whole.feeds if self.whole else None,
            runtime=self._rivals.candidate.description,
            against=self._rivals.baseline.description,
            failure=failure.kind if failure else None,
            nodes=tuple(node.name or next(filter(None, node.outputs)).name for node in nodes),
            blame=self._blame(),
        )

    def _blame(self) -> str:
        if (least := self.least) is None:
            return ""
        if self.whole is not None and least.model is self.whole.model:
            return "No part of the model shows it alone, nor a copy that is loaded anew."
        if self.search.needs_no_node:
            return "No node is to blame: any model of this IR version and these opsets shows it."
        labels = [node.label for node in sorted_nodes(least.model.graph)]
        differs = isinstance(least.symptom, Mismatch)
        how = f": {least.symptom}." if differs else "."
        if not labels:
            return f"It takes no node to show it{how}"
        if len(labels) > 1:
            cut_short = f", the fewest found in {MOST_TRIES} tries" * (
                self.search.tries >= MOST_TRIES
            )
            return f"It takes {len(labels)} nodes together{cut_short} ({some_of(labels, 12)}){how}"
        if not differs:
            return f"The first node that shows it alone is the {labels[0]}."
        tally = Counter(node.op_type for node in self.search.others)
        others = some_of([f"{count} {op_type}" for op_type, count in tally.most_common()])
        more = f" Later nodes that differ: {others}." if others else ""
        return f"Given the same operands, the first node that differs is the {labels[0]}{how}{more}"
