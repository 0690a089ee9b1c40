"""Tries an optimisation on a copy, and names the rule that changes a result."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from graphwright._errors import GraphError
from graphwright._ir import Model
from graphwright._ir.copies import copy_model
from graphwright._passes.optimize.steps import optimize
from graphwright._rewrite import Options
from graphwright._runtime.runner import Feeds
from graphwright._verify import Comparison, Side, Tolerance, compare_models, summary


def verify_optimization(
    model: Model,
    options: Options,
    kept_operators: Collection[str],
    feeds: Sequence[Feeds] | None,
    sizes: Mapping[str, int] | None,
) -> Comparison:
    """Raises if any value is seen to change. The model itself is left as it is."""

    def attempt(most_edits: int | None) -> tuple[Comparison, list[str]]:
        trial = copy_model(model)
        limited = replace(options, most_edits=most_edits, progress=None)
        rules = optimize(trial, limited, kept_operators).fired
        try:
            return compare_models(Side(model), Side(trial), feeds, sizes, Tolerance()), rules
        except GraphError as error:
            message = f"The optimisation cannot be verified: {error.message}"
            raise type(error)(message, hint=error.hint) from None

    comparison, rules = attempt(None)
    if comparison.value is None:
        return comparison
    if not rules:
        raise GraphError(f"{summary(comparison)} No rule fired, so nothing was changed.")
    failures = {len(rules): comparison}

    def fails(count: int) -> bool:
        failures[count] = attempt(count)[0]
        return failures[count].value is not None

    guilty = bisect_left(range(1, len(rules)), True, key=fails)
    raise GraphError(
        f"{summary(failures[guilty + 1])} The rule behind it is {rules[guilty]}; nothing was "
        "changed.",
        hint=f"exclude the rule {rules[guilty]}.",
    )
