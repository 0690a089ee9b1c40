"""What has changed between two models, without running them."""

from __future__ import annotations

from graphwright._builder.comparison import Comparable, opened
from graphwright._debug.diff.changes import Diff
from graphwright._debug.diff.differ import diff_models


def diff(first: Comparable, second: Comparable) -> Diff:
    """The changes in interface, nodes, attributes and weights, in subgraphs and functions too.

    Inner names and the order of nodes do not count. A model is a builder, a `Graph`, a
    `ModelProto` or a path.
    """
    return diff_models(*(opened(model, strict=False)._settled() for model in (first, second)))
