"""Converts a model, and runs it beside what it was."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from graphwright._errors import GraphError, warn
from graphwright._ir import Model
from graphwright._ir.copies import copy_model
from graphwright._passes.lowering.conversion import convert_model
from graphwright._runtime.runner import Feeds
from graphwright._verify import Side, Tolerance, compare_models, summary


def convert_verified(
    model: Model, opset: int, feeds: Sequence[Feeds] | None, sizes: Mapping[str, int] | None
) -> None:
    """Raises if any value is seen to change, and warns if that cannot be told."""
    original = copy_model(model)
    with model.journal.transaction():
        convert_model(model, opset)
        found = compare_models(Side(original), Side(model), feeds, sizes, Tolerance())
        if found.value is not None:
            raise GraphError(f"{summary(found)} Converting to opset {opset} is behind it.")
    if not found:
        warn(f"After converting to opset {opset}: {summary(found)}")
