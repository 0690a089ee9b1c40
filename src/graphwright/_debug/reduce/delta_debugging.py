"""Delta debugging: shrinks a case to the first few nodes that show its symptom."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from graphwright._debug.reduce.bodies import openings
from graphwright._debug.reduce.cases import Case, Known, Mismatch, RuntimePair
from graphwright._debug.reduce.subgraphs import Subgraphs
from graphwright._eager.ops.emitter import Emitter
from graphwright._ir import Model, Node, TensorType, Value
from graphwright._ir.dtypes import FLOAT
from graphwright._ir.order import ancestors
from graphwright._runtime.runner import Feeds, RuntimeFailure
from graphwright._verify.deviation import deviation
from graphwright._verify.difference import Tolerance

MOST_TRIES = 500
_MOST_SUSPECTS = 8
_FINE = Tolerance(1e-5, 1e-7)
_MOST_AMPLIFIED = 300  # from one node's error to that of the outputs


class Reducer:
    def __init__(self, runtimes: RuntimePair) -> None:
        self._runtimes = runtimes
        self.tries = 0
        self.has_seen_steps = False
        self.needs_no_node = False  # the IR version or the opsets are what fails
        self.others: list[Node] = []  # that differ too, given the same operands

    def shrink(self, case: Case) -> Case:
        symptom = case.symptom
        if isinstance(symptom, RuntimeFailure) and symptom.stage == "load":
            shell = self.retry(case, *_shell_of(case.model))
            if shell is not None and str(shell.symptom) == str(symptom):
                self.needs_no_node = True
                return shell
        return self._finish(_Parts(self, case, cuts_constants=False).narrowest())

    def odd_node(self, model: Model, feeds: Feeds) -> Case | None:
        """For outputs that show too little: a node that differs, given the same operands."""
        suspicion = Case(model, feeds, Mismatch("", "", math.inf, self._runtimes.tolerance))
        found = _Parts(self, suspicion, cuts_constants=False).first_step()
        return found and self._finish(found)

    def _finish(self, case: Case) -> Case:
        """Goes on into what computes constants, and into functions and bodies."""
        while True:
            case = _Parts(self, case, cuts_constants=True).fewest()
            subgraphs = Subgraphs(case.model, case.feeds, self._runtimes, True)
            opened = (self.retry(case, m, case.feeds) for m in openings(case.model, subgraphs))
            if (inner := next(filter(None, opened), None)) is None:
                return case
            case = _Parts(self, inner, cuts_constants=False).narrowest()

    def retry(
        self, case: Case, model: Model, feeds: Feeds, known: Known | None = None
    ) -> Case | None:
        """The model as a case, if it has that one's symptom."""
        if self.tries >= MOST_TRIES:
            return None
        self.tries += 1
        symptom = self._runtimes.recurrence(case, model, feeds, known)
        return None if symptom is None else Case(model, feeds, symptom)


class _Parts:
    """Those of one case."""

    def __init__(self, search: Reducer, case: Case, cuts_constants: bool) -> None:
        self._search, self._runtimes, self._case = search, search._runtimes, case
        self._subgraphs = Subgraphs(case.model, case.feeds, self._runtimes, cuts_constants)

    def _tried(self, nodes: Sequence[Node], fixes_sizes: bool, case: Case) -> Case | None:
        if self._search.tries >= MOST_TRIES:
            return None
        try:
            part = self._subgraphs.part(nodes, fixes_sizes)
            return self._search.retry(case, *part, self._subgraphs.values)
        except RuntimeFailure:  # its operands cannot be computed
            return None

    def narrowest(self) -> Case:
        found = self.first_step() if isinstance(self._case.symptom, Mismatch) else None
        return found or self.fewest()

    def first_step(self) -> Case | None:
        """The first node that differs alone. One run has them all, each on the right operands."""
        try:
            suspects = self._suspects(*self._subgraphs.steps())
        except RuntimeFailure:  # one of the runtimes does not take the nodes apart
            return None
        self._search.has_seen_steps = True
        values = self._subgraphs.model.graph.values
        by_node = {node: s for s in suspects if (node := values[s.value].producer) is not None}
        for place, node in enumerate(list(by_node)[:_MOST_SUSPECTS]):
            if found := self._tried([node], True, replace(self._case, symptom=by_node[node])):
                self._search.others = self._search.others or list(by_node)[place + 1 :]
                return found
        return None

    def _suspects(self, steps: Model, feeds: Feeds) -> list[Mismatch]:
        """Those beyond the tolerance, or else those within it that may account for the symptom."""
        runtimes, symptom = self._runtimes, self._case.symptom
        assert isinstance(symptom, Mismatch)
        found = runtimes.attempt(steps, feeds)
        if isinstance(found, RuntimeFailure):
            raise found
        expected = self._subgraphs.values(found)
        if plain := runtimes.mismatches(steps, feeds, expected, found, runtimes.tolerance):
            return plain
        weighty = {
            name: result
            for name, result in expected.items()
            if deviation(result, found[name]).relative_l2 * _MOST_AMPLIFIED >= symptom.relative_l2
        }
        return runtimes.mismatches(steps, feeds, weighty, found, _FINE)

    def fewest(self) -> Case:
        """With fixed sizes, if the symptom lasts."""
        nodes, best = self._subgraphs.nodes, self._case
        if not nodes:
            return best
        fixed = self._tried(nodes, True, best)
        if (start := fixed or self._tried(nodes, False, best)) is None:
            return best
        best = start

        def shows(chosen: Sequence[Node]) -> bool:
            nonlocal best
            found = self._tried(chosen, fixed is not None, self._case)
            best = found or best
            return found is not None

        _minimise(nodes, shows)
        return best


def _shell_of(model: Model) -> tuple[Model, Feeds]:
    """The model's IR version and opsets, around one plain node that is none of its own."""
    used = {node.op_type for graph in model.graphs() for node in graph.nodes}
    op_type = next((name for name in ("Identity", "Neg", "Abs") if name not in used), "Floor")
    shell, type_ = Model("shell", dict(model.opsets)), TensorType(FLOAT, (2,))
    shell.ir_version, graph = model.ir_version, shell.graph
    graph.add_output(Emitter.on(graph)(op_type, graph.add_input(Value("x", type_))))
    return shell, {"x": np.ones(2, np.float32)}


def _minimise(nodes: list[Node], shows: Callable[[Sequence[Node]], bool]) -> None:
    """Each set of nodes that `shows` accepts lies within the last, and the very last has none to
    spare. It takes about 2 log(n) tries to find each of its nodes.
    """
    needed: list[Node] = []
    while nodes and not (needed and shows(needed)):
        count = _fewest_in_front(needed, nodes, shows)
        needed.append(nodes[count - 1])
        feeding = ancestors(needed)
        nodes = sorted(nodes[: count - 1], key=lambda node: (node not in feeding, -node.position))
    for node in list(needed) if len(needed) > 1 else ():
        if (rest := [other for other in needed if other is not node]) and shows(rest):
            needed = rest


def _fewest_in_front(
    needed: list[Node], nodes: list[Node], shows: Callable[[Sequence[Node]], bool]
) -> int:
    """All of them show it. Small parts are tried first, since they load quickest."""

    def suffices(count: int) -> bool:
        return shows(needed + nodes[:count])

    low, high = 0, 1
    while high < len(nodes) and not suffices(high):
        low, high = high, 4 * high
    high = min(high, len(nodes))
    return bisect_left(range(high), True, lo=low + 1, key=suffices)
