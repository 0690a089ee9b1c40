"""A decoder's cache matters by what it does to the next step, and so is judged by that."""

from __future__ import annotations

import re

import numpy as np

from graphwright._ir import Graph
from graphwright._runtime.runner import Feeds

_PRESENT = re.compile(r"^present(_key_values?)?")
_PAST = re.compile(r"^past(_key_values?)?")


class Caches:
    """`inputs` has the `past...` input that each `present...` output is fed back to."""

    def __init__(self, graph: Graph) -> None:
        pasts = {_PAST.sub("", v.name): v.name for v in graph.inputs if _PAST.match(v.name)}
        presents = {v.name: _PRESENT.sub("", v.name) for v in graph.outputs}
        self.inputs = {n: pasts[end] for n, end in presents.items() if end != n and end in pasts}
        if len(self.inputs) == len(presents):
            self.inputs = {}
        sizes = {v.name: set(map(str, v.shape or ())) for v in [*graph.inputs, *graph.outputs]}
        self.lengths = {n for new, old in self.inputs.items() for n in sizes[old] - sizes[new]}

    def next_feeds(self, feeds: Feeds, results: Feeds) -> Feeds:
        """The same tokens again, after the cache that they have left."""
        fed = {**feeds, **{past: results[present] for present, past in self.inputs.items()}}
        if "position_ids" in fed:
            fed["position_ids"] = fed["position_ids"] + fed["position_ids"].shape[-1]
        if np.ndim(fed.get("attention_mask", 0)) == 2 and "input_ids" in fed:
            count = fed["input_ids"].shape[-1]
            fed["attention_mask"] = np.pad(fed["attention_mask"], [(0, 0), (0, count)], "edge")
        return fed
