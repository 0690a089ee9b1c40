"""Comparing two models by running them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from graphwright._builder.builder import Graph, GraphBuilder
from graphwright._verify import Comparison, Tolerance, compare_models, feeds_to_try


def compare(
    first: GraphBuilder | Graph,
    second: GraphBuilder | Graph,
    *,
    feeds: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    sizes: Mapping[str, int] | None = None,
    rtol: float = Tolerance.rtol,
    atol: float = Tolerance.atol,
) -> Comparison:
    """Runs both models on the feeds, or on made-up ones at two sizes, and compares the outputs."""
    model = first._settled()
    tried = feeds_to_try(model.graph, feeds, sizes)
    return compare_models(model, second._settled(), tried, Tolerance(rtol, atol))
