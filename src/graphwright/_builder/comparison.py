"""Comparing two models by running them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from onnx import ModelProto

from graphwright._builder.builder import Graph, GraphBuilder, builder_of
from graphwright._builder.edits import model_of
from graphwright._builder.feeds import FeedsLike, feed_sets
from graphwright._runtime.needed import needs_a_faulty_node
from graphwright._serde import PathLike
from graphwright._serde.faults import Strict
from graphwright._serde.text_forms import text_form
from graphwright._verify import Comparison, Side, Tolerance, compare_models

Comparable: TypeAlias = GraphBuilder | Graph | ModelProto | PathLike


def compare(
    first: Comparable,
    second: Comparable,
    *,
    feeds: FeedsLike = None,
    sizes: Mapping[str, int] | None = None,
    rtol: float = Tolerance.rtol,
    atol: float = Tolerance.atol,
    timeout: float | None = None,
) -> Comparison:
    """Runs both models on the feeds, or on made-up ones, and compares the outputs.

    A model is a builder, a `Graph`, a `ModelProto` or a path. The first is the reference. The
    result is true only if a difference would have been seen, and has each output's error. A file
    is run as it stands.

    Args:
        feeds: One dict of arrays or several, or files and folders of them. They are used as they
            are.
        sizes: The sizes of symbols in made-up feeds. The others are tried at several sizes.
        rtol: The relative tolerance.
        atol: The absolute tolerance.
        timeout: Seconds for each load and each run. By default there is no limit.
    """
    tolerance = Tolerance(rtol, atol)
    builders = opened(first), opened(second)
    ours, theirs = (
        Side(builder._settled(), builder is given, file_of(given))
        for builder, given in zip(builders, (first, second), strict=True)
    )
    return compare_models(ours, theirs, feed_sets(builders[0], feeds), sizes, tolerance, timeout)


def file_of(model: Comparable) -> Path | None:
    """The file that a runtime can be given as it stands."""
    if not isinstance(model, str | os.PathLike) or text_form(Path(model)):
        return None
    return Path(model).absolute()


def opened(model: Comparable, strict: Strict = needs_a_faulty_node) -> GraphBuilder | Graph:
    return model if isinstance(model, GraphBuilder | Graph) else builder_of(model_of(model, strict))
