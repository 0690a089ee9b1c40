"""Made-up feeds that show something of a model's ranges."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from graphwright._ir import Graph
from graphwright._ir.dtypes import INTEGERS
from graphwright._runtime.feed_sizes import SMALL_SIZES
from graphwright._runtime.made_up import Blank
from graphwright._verify.feed_plan import FeedSets

_LENGTH = 32  # of a sequence: a few tokens would show little of a model's range


def made_up_feeds(
    graph: Graph, needed: Collection[str], sizes: Mapping[str, int] | None = None
) -> list[dict[str, Any]]:
    """A small set, which the model is most likely to take, and one with longer inputs."""
    sets = FeedSets(graph, None, sizes, needed)
    longer = {name: max(size, _LENGTH) for name, size in sets.free if size > SMALL_SIZES[0]}
    return [dict(sets.make(0, style=_any_row)), dict(sets.make(1, longer, _any_row))]


def _any_row(blank: Blank, rng: np.random.Generator) -> Any:
    """Ids from all of a table, whose first rows are often unused or special."""
    is_id = blank.dtype in INTEGERS and not (blank.is_mask or blank.is_position)
    if not is_id or not blank.rows or blank.exactly is not None or blank.length is not None:
        return None
    return rng.integers(0, min(blank.rows, 2 ** (blank.dtype.bits - 1)), blank.shape)
