"""The one loop: queue the graph once, then only the neighbourhood of each edit."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from time import perf_counter

from graphwright._eager import Workspace
from graphwright._errors import GraphError
from graphwright._ir import Model, Node
from graphwright._passes.optimize.duplicates import Computations, Constants
from graphwright._passes.optimize.steps import NODE_STEPS, REMOVE_DEAD, prepare_constants
from graphwright._rewrite.attempt import attempt
from graphwright._rewrite.editor import Editor
from graphwright._rewrite.guards import Refusal, is_marked
from graphwright._rewrite.index import RuleIndex
from graphwright._rewrite.patterns import Match, is_plain
from graphwright._rewrite.report import OptimizationReport, RuleStatistics, count_operators
from graphwright._rewrite.rule import Rule
from graphwright._rewrite.sweeps import sweep_functions, sweep_graphs
from graphwright._rewrite.types import (
    count_equalities,
    keep_output_types,
    prepare_types,
    sharpen_outputs,
)
from graphwright._rewrite.worklist import Worklist

_EDITS_PER_NODE = 20
_SPARE_EDITS = 1000
_MOST_ROUNDS = 32


@dataclass(frozen=True)
class Options:
    rules: Sequence[Rule]
    max_growth: int = 1024
    keep_operators: Collection[str] = ()
    progress: Callable[[int, int], None] | None = None
    # Told of each edit once it is complete: the rule, and the names of the values it replaced.
    observer: Callable[[str, list[str]], None] | None = None


class Driver:
    def __init__(self, model: Model, options: Options) -> None:
        self.space, self.options = Workspace(model.graph), options
        self.report = OptimizationReport(count_operators(model))
        self.report.rules = {rule.name: RuleStatistics() for rule in options.rules}
        self._steps = [step for step in NODE_STEPS if step in options.rules]
        self._index = RuleIndex(options.rules)
        roots = [model.graph, *(function.body for function in model.functions.values())]
        self.pending = Worklist(roots, self._index)
        pinned = {value for graph in model.graphs() for value in graph.pinned_values()}
        self.editor = Editor(self.pending, pinned)
        self.has_marks = any(is_marked(node) for graph in model.graphs() for node in graph.nodes)
        self.constants, self.computations = Constants(), Computations()
        self._budget = _EDITS_PER_NODE * self.pending.total + _SPARE_EDITS
        self._recent: deque[str] = deque(maxlen=_SPARE_EDITS // 2)

    def run(self) -> None:
        model = self.space.model
        removes_dead = REMOVE_DEAD in self.options.rules
        output_types = {value: value.type for value in model.graph.outputs}
        removed = sweep_graphs(model, self.editor) if removes_dead else 0
        prepare_types(model, anew=removed > 0 and count_equalities(model) > 0)
        prepare_constants(self)
        has_bodies = any(graph is not model.graph for graph in model.graphs())
        # A rule may look further than its pattern, and so further than an edit is followed up.
        # Usually the second round only confirms that nothing is left.
        for _ in range(_MOST_ROUNDS):
            budget = self._budget
            removed += self._drain(removes_dead)
            if self._budget == budget:
                break
            # Bodies and declared sizes are beyond what is inferred again node by node.
            prepare_types(model, anew=has_bodies or model.symbols.invented > 0)
            self.pending.restart()
            self.computations = Computations()
            for statistics in self.report.rules.values():
                statistics.skipped.clear()
        keep_output_types(output_types)
        if removes_dead:
            self.report.rules[REMOVE_DEAD.name].count += removed + sweep_functions(model)

    def _drain(self, removes_dead: bool) -> int:
        """Visits nodes until none is queued. Returns how many were found dead."""
        removed, progress = 0, self.options.progress
        while (node := self.pending.pop()) is not None:
            if removes_dead and self.editor.is_dead(node):
                removed += self.editor.erase([node])
            elif is_plain(node):
                self._visit(node)
            if progress is not None:
                progress(self.pending.done, self.pending.total)
        return removed

    def _visit(self, node: Node) -> None:
        assert node.graph is not None
        self.space.graph = node.graph
        if node in self.editor.sharpened:
            self.editor.sharpened.remove(node)
            for value in sharpen_outputs(node):
                self.editor.sharpened.update(value.users)
                self.pending.push_downstream(value.users)
        outputs, match = node.outputs, Match()
        for rule in (*self._steps, *self._index.candidates(node)):
            statistics = self.report.rules[rule.name]
            statistics.attempts += 1
            start = perf_counter()
            try:
                fired = self.try_rule(rule, node, match)
            except Refusal as refusal:
                statistics.skipped[str(refusal)] += 1
                fired = False
            statistics.seconds += perf_counter() - start
            if fired:
                self._record(rule, [value.name for value in outputs if value is not None])
                return

    def try_rule(self, rule: Rule, node: Node, match: Match, commit: bool = True) -> bool:
        if not rule._patterns:
            return bool(rule._function(self, node))
        return attempt(self, rule, node, match, commit)

    def _record(self, rule: Rule, names: list[str]) -> None:
        self.report.rules[rule.name].count += 1
        if self.options.observer is not None:
            self.options.observer(rule.name, names)
        self._recent.append(rule.name)
        self._budget -= 1
        if self._budget < 0:
            cycling = ", ".join(name for name, _ in Counter(self._recent).most_common(5))
            raise GraphError(
                f"These rules keep undoing or repeating one another: {cycling}. The graph is "
                "valid, and optimised as far as it got.",
                hint="exclude one of them, or have it decline what it has just made.",
            )


def optimize(model: Model, options: Options) -> OptimizationReport:
    start = perf_counter()
    driver = Driver(model, options)
    driver.run()
    driver.report.after = count_operators(model)
    driver.report.seconds = perf_counter() - start
    return driver.report


def why_not(rule: Rule, node: Node) -> str:
    """Tries one rule at one node, changes nothing, and says what happened."""
    assert node.graph is not None
    where = f"{rule.name} does not fire at the {node.label}"
    roots = sorted({pattern._op_type for pattern in rule._patterns})
    if not roots:
        return f"{rule.name} has no pattern; the report of optimize() lists what it skipped."
    if node.op_type not in roots:
        return f"{where}: its pattern ends in {' or '.join(roots)}."
    match, driver = Match(failures=[]), Driver(node.graph.model, Options([]))
    driver.space.graph = node.graph
    try:
        if driver.try_rule(rule, node, match, commit=False):
            return f"{rule.name} fires at the {node.label}."
    except Refusal as refusal:
        return f"{where}: {refusal}."
    assert match.failures
    return f"{where}: {max(match.failures, key=lambda failure: failure[0])[1]}."
