"""Tries an optimisation on a copy, and names the rule that changes a result."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._ir.copies import copy_model
from graphwright._passes.optimize.steps import optimize
from graphwright._rewrite import Options
from graphwright._verify.comparison import Comparison, Feeds, compare_models
from graphwright._verify.difference import Tolerance


def verify_optimization(
    model: Model,
    options: Options,
    kept_operators: Collection[str],
    feeds: Sequence[Feeds],
    tolerance: Tolerance,
) -> Comparison:
    """Raises if the results would change. The model itself is left as it is."""

    def attempt(most_edits: int | None) -> tuple[Comparison, list[str]]:
        trial = copy_model(model)
        limited = replace(options, most_edits=most_edits, progress=None)
        rules = optimize(trial, limited, kept_operators).fired
        try:
            return compare_models(model, trial, feeds, tolerance), rules
        except GraphError as error:
            raise GraphError(f"The optimisation cannot be verified: {error.message}") from None

    comparison, rules = attempt(None)
    if comparison:
        return comparison
    guilty = bisect_left(range(1, len(rules)), True, key=lambda count: not attempt(count)[0])
    if not rules:
        raise GraphError(f"{comparison} No rule fired, so nothing was changed.")
    raise GraphError(
        f"{attempt(guilty + 1)[0]} The rule behind it is {rules[guilty]}; nothing was changed.",
        hint=f"exclude the rule {rules[guilty]}.",
    )
