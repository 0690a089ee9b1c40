"""Runs one model on two runtimes. They match only if a difference would have been seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from graphwright._debug.reduce.cases import Case, Mismatch, RuntimePair
from graphwright._debug.reduce.delta_debugging import MOST_TRIES, Reducer
from graphwright._errors import GraphError, printable, some_of
from graphwright._ir import Model, sorted_nodes
from graphwright._runtime.runner import Feeds, RuntimeFailure
from graphwright._verify import Comparison, summary
from graphwright._verify.branches import branches_of, is_open, untaken
from graphwright._verify.deviation import BOUNDLESS
from graphwright._verify.draws import drawn_outputs
from graphwright._verify.feed_plan import FeedSets, Variation, Variations
from graphwright._verify.judge import Difference, Judge
from graphwright._verify.pairing import Pairing
from graphwright._verify.rounding import Rounding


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


class RuntimeDiff(Judge):
    """`file` is of just this model, which the candidate is given as it stands."""

    def __init__(
        self,
        model: Model,
        file: Path | None,
        runtimes: RuntimePair,
        feeds: Sequence[Feeds] | None,
        sizes: Mapping[str, int] | None,
    ) -> None:
        graph = model.graph
        if not graph.outputs:
            raise GraphError("The model has no outputs to compare.")
        # A runtime wants a feed for each input, read or not.
        self._sets = FeedSets(graph, feeds, sizes, {value.name for value in graph.inputs})
        runners = runtimes.baseline.prepare(model), runtimes.candidate.prepare(file or model)
        super().__init__(model, *runners, runtimes.tolerance, self._sets.are_given)
        self.rounding = Rounding(model, runtimes.baseline.prepare)
        self.unjudged = dict.fromkeys(drawn_outputs(model), "depends on random nodes")
        self._runtimes, self.search = runtimes, Reducer(runtimes)
        self.whole: Case | None = None
        self.least: Case | None = None

    def compare(self) -> RuntimeComparison:
        """Sets `whole` and `least` if the candidate goes wrong."""
        self.run_sets(self._sets)
        self.run_variations(self._variations())
        if (found := self.difference) is not None:
            assert self.shown_by is not None
            error = self.errors[found.value].relative_l2
            mismatch = Mismatch(found.value, found.detail, error, self.tolerance)
            symptom = found.failure if isinstance(found.failure, RuntimeFailure) else mismatch
            self.whole = Case(self.model, self.shown_by, symptom)
            self.least = self.search.shrink(self.whole)
            return self._with_blame([])
        untold = self.doubts()
        is_coarse = any(e.is_coarse and self.should_vary(n) for n, e in self.evidence.items())
        if untold or is_coarse or self.amplified:
            untold += self._node_by_node(bool(untold))
        bodies = [b for b in branches_of(self.model) if b.node.bodies and is_open(b, self.sources)]
        for branch in untaken(self.model, bodies, self.tried, self._runtimes.baseline.prepare):
            if self.are_given:  # the question is then about these feeds
                self.remarks[f"Not seen: no feed takes {branch}."] = None
            else:
                untold.append(f"no feed takes {branch}")
        return self._with_blame(untold)

    def _variations(self) -> Iterator[Variation]:
        """Far from real data, runtimes are free to differ. Most take defaults for constants."""
        if not self.are_given:
            usual = Variations(self._sets, Pairing(self.model, self.model), []).usual()
            fed = self._sets.sets[0].keys()
            yield from (v for v in usual if not v.is_extreme and v.feeds.keys() <= fed)

    def refused(self, feeds: Feeds, refusal: GraphError) -> None:
        """That the candidate fails too is a result."""
        assert isinstance(refusal, RuntimeFailure)
        if not isinstance(failure := self._found(feeds), GraphError):
            hint = "`against` (--against) names another runtime to compare with."
            raise GraphError(refusal.message, hint=hint) from None
        self.difference = Difference(next(iter(self.errors)), "", failure=failure)
        self.shown_by, self.errors = feeds, dict.fromkeys(self.errors, BOUNDLESS)
        self.tried.append(feeds)
        self.runs += 1
        cause = ", on feeds that were made up: `sizes` (--dim) and `feeds` (--feed) set them"
        cause *= refusal.stage == "run" and not self.are_given
        self.remarks[f"{self._runtimes.baseline.description} fails too{cause}."] = None

    def _node_by_node(self, is_in_doubt: bool) -> list[str]:
        """For outputs that show too little. Gives a further doubt, if it cannot be done."""
        _, feeds = max(self.amplified.values(), key=itemgetter(0), default=(0, self.tried[0]))
        self.least = self.search.odd_node(self.model, feeds)
        if self.least is not None:
            symptom = self.least.symptom
            assert isinstance(symptom, Mismatch)
            self.whole = Case(self.model, feeds, symptom)
            self.difference, self.shown_by = symptom, feeds
            self.remarks["The outputs alone do not show it."] = None
        elif not self.search.has_seen_steps:
            return ["the outputs show little, and the nodes do not run one by one"]
        elif is_in_doubt:
            self.remarks["Each node agrees when it is given the same operands."] = None
        return []

    def _with_blame(self, untold: list[str]) -> RuntimeComparison:
        symptom = self.whole and self.whole.symptom
        has_nodes = self.least is not self.whole and not self.search.needs_no_node
        nodes = list(sorted_nodes(self.least.model.graph)) if self.least and has_nodes else []
        verdict = vars(self.verdict(untold))
        if isinstance(symptom, RuntimeFailure):
            verdict = verdict | {"failure": symptom.kind, "detail": str(symptom)}
        return RuntimeComparison(
            **verdict,
            runtime=self._runtimes.candidate.description,
            against=self._runtimes.baseline.description,
            nodes=tuple(node.handle for node in nodes),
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
            is_spent = self.search.tries >= MOST_TRIES
            cut_short = f", the fewest found in {MOST_TRIES} tries" if is_spent else ""
            return f"It takes {len(labels)} nodes together{cut_short} ({some_of(labels, 12)}){how}"
        if not differs:
            return f"The first node that shows it alone is the {labels[0]}."
        tally = Counter(node.op_type for node in self.search.others)
        others = some_of([f"{count} {op_type}" for op_type, count in tally.most_common()])
        more = f" Later nodes that differ: {others}." if others else ""
        return f"Given the same operands, the first node that differs is the {labels[0]}{how}{more}"
