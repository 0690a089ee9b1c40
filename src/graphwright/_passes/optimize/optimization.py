"""The pass `optimize`. If its result differs, it names the rule behind that by bisection."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._ir.copies import copy_model
from graphwright._passes.frame import Check, run_pass
from graphwright._passes.optimize.report import OptimizationReport
from graphwright._passes.optimize.steps import optimize
from graphwright._rewrite import Options


def optimize_model(
    model: Model, options: Options, kept: Collection[str], opset: int | None, check: Check
) -> OptimizationReport:
    fired: list[str] = []

    def convert(model: Model) -> None:
        if opset is not None:
            from graphwright._passes.lowering import convert_model

            convert_model(model, opset)

    def change() -> OptimizationReport:
        convert(model)
        driver = optimize(model, options, kept)
        fired.extend(driver.fired)
        return OptimizationReport(driver.statistics)

    def blame(source: Model) -> GraphError | None:
        from graphwright._verify import summary

        @cache
        def difference_after(edits: int) -> str:
            convert(trial := copy_model(source))
            if edits:
                optimize(trial, replace(options, most_edits=edits, progress=None), kept)
            found = check.compare(source, trial)
            return "" if found.value is None else summary(found)

        edits = bisect_left(range(len(fired)), True, key=lambda n: bool(difference_after(n)))
        if not (found := difference_after(edits)) or (not edits and opset is None):
            return None
        culprit = f"The rule behind it is {fired[edits - 1]}" if edits else ""
        message = f"{found} {culprit or f'Converting to opset {opset} is behind it'}"
        hint = f"exclude the rule {fired[edits - 1]}." if edits else ""
        return GraphError(f"{message}; nothing was changed.", hint=hint)

    return run_pass(model, "optimize the model", change, check, blame=blame)
