"""Several sets of feeds from one list of files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from graphwright._ir import Graph
from graphwright._runtime.array_files import read_feeds


def read_feed_sets(graph: Graph, sources: Iterable[str]) -> list[dict[str, Any]]:
    """As `read_feeds`. A new set begins at a file for an input that a complete set has fed."""
    required = {value.name for value in graph.inputs if value not in graph.initializers}
    sets: list[dict[str, Any]] = [{}]
    current: list[str] = []
    for source in sources:
        if required <= sets[-1].keys() and read_feeds(graph, [source]).keys() & sets[-1].keys():
            sets.append({})
            current = []
        current.append(source)
        sets[-1] = read_feeds(graph, current)
    return sets
