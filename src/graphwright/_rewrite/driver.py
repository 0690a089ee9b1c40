"""The one loop: queue the graph once, then only the neighbourhood of each edit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import TypeAlias

from graphwright._collector import collector_paused
from graphwright._errors import GraphError, Refusal
from graphwright._inference.editing import forget_first_states, require_editable
from graphwright._inference.effort import model_effort
from graphwright._inference.graphs import doubting_declarations
from graphwright._ir import Model, Node, Value
from graphwright._rewrite.attempt import attempt
from graphwright._rewrite.editor import Editor
from graphwright._rewrite.guards import is_marked
from graphwright._rewrite.index import Candidate, RuleIndex
from graphwright._rewrite.patterns import is_plain, matches
from graphwright._rewrite.rule import Rule
from graphwright._rewrite.space import RuleSpace
from graphwright._rewrite.sweeps import sweep_functions, sweep_graphs
from graphwright._rewrite.types import (
    has_sure_proofs,
    keep_output_types,
    prepare_types,
    sharpen_outputs,
)
from graphwright._rewrite.worklist import Worklist, nodes_in, roots_in

_EDITS_PER_NODE = 20
_SPARE_EDITS = 1000
Progress: TypeAlias = Callable[[int, int], None]  # is told how much is done, and of how much


def remove_dead() -> None:
    """Nodes, initializers and functions that no output needs."""


REMOVE_DEAD = Rule(remove_dead)


@dataclass(frozen=True)
class Options:
    rules: Sequence[Rule]
    max_growth: int = 1024
    progress: Progress | None = None
    most_edits: int | None = None  # it stops after these, where the graph is valid


@dataclass
class RuleStatistics:
    count: int = 0  # how often it fired
    attempts: int = 0  # at how many nodes it was tried
    seconds: float = 0.0
    skipped: Counter[str] = field(default_factory=Counter)  # matches left alone, by reason


class Driver:
    """Runs any set of rules. A pass may add `steps`: rules that need no pattern."""

    steps: Sequence[Rule] = ()  # functions of the driver and a node, which say whether they fired
    most_rounds = 32
    keeps_loose_ends = False  # whether what nothing reads stays: a model may still be being built

    def __init__(self, model: Model, options: Options) -> None:
        self.space, self.options = RuleSpace(model.graph, options.max_growth), options
        self.statistics = {rule.name: RuleStatistics() for rule in options.rules}
        self.fired: list[str] = []  # the rule behind each edit
        self._steps: list[Candidate] = [(s, ()) for s in self.steps if s in options.rules]
        self._index = RuleIndex(options.rules)
        self.pending = Worklist(roots_in(model))
        pinned = model.pinned_values()
        for node in nodes_in(model) if self.keeps_loose_ends else ():
            if not any(value and (value.uses or value.is_output) for value in node.outputs):
                pinned.update(filter(None, node.outputs))
        self.editor = Editor(self.pending, pinned, self.space.heirs)
        self.has_marks = any(any(map(is_marked, graph.nodes)) for graph in model.graphs())
        self._budget = _EDITS_PER_NODE * self.pending.total + _SPARE_EDITS

    def begin_round(self, is_first: bool) -> None:
        """For a pass that keeps records of its own."""

    def may_visit(self, node: Node) -> bool:
        return is_plain(node)

    def check_replacement(self, rule: Rule, matched: Sequence[Node], new: Sequence[Node]) -> None:
        """For a pass that has reasons of its own to raise `Refusal`."""

    def settle_constant(self, value: Value) -> None:
        """For each initializer that an edit has made, once the edit is complete."""
        if not value.uses:
            self.editor.release(value)

    def run(self) -> None:
        model = self.space.model
        removes_dead = REMOVE_DEAD in self.options.rules
        removed = sweep_graphs(model, self.editor) if removes_dead else 0
        prepare_types(model, anew=removed > 0 and not has_sure_proofs(model))
        has_bodies = any(graph is not model.graph for graph in model.graphs())
        history: list[tuple[int, int]] = []  # the nodes and the edits, after each round
        # A rule may look further than an edit is followed up.
        # Usually the second round only confirms that nothing is left.
        for round_ in range(1, self.most_rounds + 1):
            self.space.begin_round()
            self.begin_round(is_first=round_ == 1)
            edits = len(self.fired)
            removed += self._drain(removes_dead)
            if len(self.fired) in (edits, self.options.most_edits) or self.most_rounds == 1:
                break
            history.append((sum(len(graph.nodes) for graph in model.graphs()), len(self.fired)))
            if round_ == self.most_rounds:
                nodes, edits = history[round_ // 2]
                if history[-1][0] >= nodes:  # half the rounds have gained nothing
                    raise _endless(self.fired[edits:])
                break
            # Bodies, declared sizes and proofs are beyond what is inferred again node by node.
            is_local = not has_bodies and not model.symbols.invented and has_sure_proofs(model)
            prepare_types(model, anew=not is_local)
            self.pending.restart()
            for statistics in self.statistics.values():
                statistics.skipped.clear()
        if removes_dead:
            self.statistics[REMOVE_DEAD.name].count += removed + sweep_functions(model)

    def _drain(self, removes_dead: bool) -> int:
        """Visits nodes until none is queued. Returns how many were found dead."""
        removed, progress, most = 0, self.options.progress, self.options.most_edits
        while len(self.fired) != most and (node := self.pending.pop()) is not None:
            if removes_dead and self.editor.is_dead(node):
                removed += self.editor.erase([node])
            elif self.may_visit(node):
                self._visit(node)
            if progress is not None:
                progress(self.pending.done, self.pending.total)
        return removed

    def _visit(self, node: Node) -> None:
        assert node.graph is not None
        self.space.graph = node.graph
        self.sharpen(node)
        if not self._fire_first(self._steps, node):
            self._fire_first(self._index.candidates(node), node)

    def sharpen(self, node: Node) -> None:
        """Infers it again, if more has become known of what it reads."""
        if node in self.editor.sharpened:
            self.editor.sharpened.remove(node)
            for value in sharpen_outputs(node):
                self.editor.sharpened.update(value.users)
                self.pending.push_downstream(value.users)

    def _fire_first(self, candidates: Sequence[Candidate], node: Node) -> bool:
        for rule, patterns in candidates:
            if rule._screen is not None and not rule._screen(node):
                continue
            statistics, start = self.statistics[rule.name], perf_counter()
            statistics.attempts += 1
            try:
                if patterns:
                    ways = matches(patterns, node)
                    fired = ways and attempt(self, rule, node, ways, commit=True)
                else:
                    fired = rule._function(self, node)
            except Refusal as refusal:
                statistics.skipped[str(refusal)] += 1
                fired = False
            statistics.seconds += perf_counter() - start
            if fired:
                self._record(rule)
                return True
        return False

    def _record(self, rule: Rule) -> None:
        self.statistics[rule.name].count += 1
        self.fired.append(rule.name)
        if len(self.fired) > self._budget:
            raise _endless(self.fired[-_SPARE_EDITS // 2 :])


def _endless(fired: Sequence[str]) -> GraphError:
    cycling = ", ".join(name for name, _ in Counter(fired).most_common())
    return GraphError(
        f"These rules keep undoing or repeating one another: {cycling}. Nothing was changed.",
        hint="exclude one of them, or have it decline what it has just made.",
    )


@contextmanager
def _rewriting(model: Model) -> Iterator[None]:
    require_editable(model, "run rules")
    with model.journal.transaction(), model_effort(model):
        # What a rule builds is no part of a `with` block that the user has open.
        model.is_rewriting, block, model.block = True, model.block, None
        try:
            yield
        finally:
            model.is_rewriting, model.block = False, block
            model.edits += 1


def apply_rules(model: Model, make_driver: Callable[[], Driver]) -> Driver:
    """All or nothing. The driver that it returns has the statistics."""
    with collector_paused(), _rewriting(model):
        output_types = {value: value.type for value in model.graph.outputs}
        with doubting_declarations(model):
            driver = make_driver()
            driver.run()
            keep_output_types(output_types)  # what was declared further up may be gone
        keep_output_types(output_types)
        forget_first_states(model)
        for graph in model.graphs():
            graph.doubt_proofs()  # sizes are now spelt by what is proven anywhere in the graph
    return driver


def why_not(rule: Rule, node: Node) -> str:
    """Tries one rule at one node, changes nothing, and says what happened."""
    assert node.graph is not None
    where = f"{rule.name} does not fire at the {node.label}"
    if not rule._patterns:
        return f"{rule.name} has no pattern; the report of optimize() lists what it skipped."
    if not any(pattern._admits(node.op_type) for pattern in rule._patterns):
        roots = sorted({pattern._op_type for pattern in rule._patterns})
        return f"{where}: its pattern ends in {' or '.join(roots)}."
    model = node.graph.model
    with _rewriting(model):
        with doubting_declarations(model):
            obstacle = _obstacle(rule, node)
        model.journal.undo()
    return f"{where}: {obstacle}." if obstacle else f"{rule.name} fires at the {node.label}."


def _obstacle(rule: Rule, node: Node) -> str:
    assert node.graph is not None
    if node.graph.opsets.get("", 0) < rule.since:
        return f"it needs opset {rule.since}"
    driver = Driver(node.graph.model, Options([]))
    driver.space.graph = node.graph
    failures: list[tuple[int, str]] = []
    patterns = [pattern for pattern in rule._patterns if pattern._admits(node.op_type)]
    if not (ways := matches(patterns, node, failures)):
        return max(failures or [(0, "its code does not run at this opset")], key=lambda f: f[0])[1]
    try:
        may_fire = rule._screen is None or rule._screen(node)
        fires = may_fire and attempt(driver, rule, node, ways, commit=False)
    except Refusal as refusal:
        return str(refusal) or "the rule declines"
    return "" if fires else "the pattern matches, but the rule's function returned None"
