"""The frame around every pass: one transaction, a verdict on the result, and a report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from graphwright._errors import GraphError, warn
from graphwright._inference.editing import require_editable
from graphwright._ir import Model
from graphwright._ir.copies import copy_model
from graphwright._ir.interrupts import WholeSteps
from graphwright._passes.loading import LoadGuard
from graphwright._passes.report import PassReport

if TYPE_CHECKING:
    from graphwright._verify import Comparison

Report = TypeVar("Report", bound=PassReport)


@dataclass(frozen=True)
class Check:
    """What a user has asked for with `verify`, `feeds` and `sizes`."""

    verify: bool = False
    feeds: Sequence[Mapping[str, Any]] | None = None
    sizes: Mapping[str, int] | None = None

    def compare(self, source: Model, result: Model) -> Comparison:
        from graphwright._verify import Side, Tolerance, compare_models

        try:
            return compare_models(Side(source), Side(result), self.feeds, self.sizes, Tolerance())
        except GraphError as error:
            message = f"The result cannot be verified: {error.message}"
            raise type(error)(message, hint=error.hint) from None


def run_pass(
    model: Model,
    action: str,
    change: Callable[[], Report],
    check: Check,
    *,
    has_own_judge: bool = False,
    may_mend: bool = False,
    blame: Callable[[Model], GraphError | None] = lambda source: None,
) -> Report:
    """All or nothing. A result that differs is an error, and one that cannot be told a warning.

    A pass whose results are not to equal the source's `has_own_judge`, and fills in `comparison`.
    `blame` gets the source of a result that differs, and may give an error that says more.
    If it `may_mend`, what it has made and onnxruntime lacks is written out.
    """
    require_editable(model, action)
    start, before = perf_counter(), count_operators(model)
    with WholeSteps(), model.journal.transaction(), ExitStack() as runs:
        if check.verify or has_own_judge:
            from graphwright._runtime.trials import trials

            runs.enter_context(trials())
        source = copy_model(model) if check.verify and not has_own_judge else None
        guard = LoadGuard(model)
        report = change()
        guard.check(action, report, may_mend)
        if source is not None:
            report.comparison = check.compare(source, model)
        if (found := report.comparison) is not None and not found:
            from graphwright._verify import summary

            if source is not None and found.value is not None:
                refusal = f"Cannot {action}. {summary(found)} Nothing was changed."
                raise blame(source) or GraphError(refusal)
            warn(summary(found))
        report.before, report.after = before, count_operators(model)
    report.seconds = perf_counter() - start
    return report


def count_operators(model: Model) -> Counter[str]:
    return Counter(
        f"{node.domain}.{node.op_type}" if node.domain else node.op_type
        for graph in model.graphs()
        for node in graph.nodes
        if node.op_type != "Constant" or node.domain
    )
