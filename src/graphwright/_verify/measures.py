"""An output's error on each sample, in the terms of what the output is."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from graphwright._dims import Dim, Kind, Size, symbols_of
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir import Array, Graph, Node, Value
from graphwright._ir.dtypes import BOOL, FLOATS
from graphwright._ir.order import successors
from graphwright._ir.reachability import reachable
from graphwright._runtime.runner import Feeds
from graphwright._verify.deviation import deviation

_LEAST_MASK, _SURE_MASK = 9e3, 1e20  # BERT's, with a score added; one that no result reaches
_MOST_ITEMS = 2000  # the first of each list, which are matched
_SELECTING = ("NonMaxSuppression", "NonZero", "Compress", "Unique")


class Measures:
    """A sample is a row of the batch, or else all that one set of feeds gives."""

    def __init__(self, graph: Graph) -> None:
        fed = [value for value in graph.inputs if value not in graph.initializers]
        batch = next((value.shape[0] for value in fed if value.shape), None)
        selected = reachable(
            [node for node in graph.nodes if node.op_type in _SELECTING],
            lambda node: (n for n in successors(node) if not has_trait(n, Trait.CONTRACTION)),
        )
        self._rows = _axes(graph.outputs, lambda size: isinstance(size, Dim) and size is batch)
        self._items = _axes((v for v in graph.outputs if v.producer in selected), _is_unforeseen)
        self._labels = {value.name for value in graph.outputs if _is_label(value)}
        self.scores = {value.name for value in graph.outputs if _is_scores(value)} - self._labels

    def errors(self, expected: Feeds, found: Feeds) -> dict[str, Array]:
        """For each expected output, one for each sample."""
        lists: dict[tuple[int, ...], dict[str, list[Array]]] = {}  # those as long go together
        for name in self._items.keys() & expected.keys():
            pair = [np.moveaxis(x[name], self._items[name], 0) for x in (expected, found)]
            if pair[0].shape[1:] == pair[1].shape[1:]:
                width = math.prod(pair[0].shape[1:])
                group = lists.setdefault(tuple(map(len, pair)), {})
                group[name] = [x.reshape(len(x), width) for x in pair]
        matched = {n: e for group in lists.values() for n, e in self._matched(group).items()}
        return {
            name: matched[name]
            if name in matched
            else self._error(name, result, found[name], self._rows.get(name))
            for name, result in expected.items()
        }

    def _error(self, name: str, a: Any, b: Any, axis: int | None = None) -> Array:
        if not isinstance(a, np.ndarray) or not isinstance(b, np.ndarray):
            return np.array([deviation(a, b).relative_l2])
        is_label = name in self._labels and a.dtype.kind in "biuOSUT"
        if a.shape != b.shape:  # a text, say, which has gained a token
            texts = SequenceMatcher(None, a.ravel().tolist(), b.ravel().tolist(), autojunk=False)
            return np.array([1 - texts.ratio() if is_label else math.inf])
        if not a.size:
            return np.zeros(0)
        # A single number or label says little: such rows are measured together.
        if axis is None or axis >= a.ndim or a.size == a.shape[axis]:
            a, b = a.reshape(1, -1), b.reshape(1, -1)
        else:
            a, b = (np.moveaxis(x, axis, 0).reshape(x.shape[axis], -1) for x in (a, b))
        return np.asarray((a != b).mean(axis=1)) if is_label else _distances(a, b)

    def _matched(self, group: Mapping[str, list[Array]]) -> dict[str, Array]:
        """Items, such as boxes with their scores and classes, that are each other's nearest."""
        fewer, more = sorted(map(len, next(iter(group.values()))))
        if not fewer:
            return dict.fromkeys(group, np.array([float(more > 0)]))
        group = {name: [x[:_MOST_ITEMS] for x in pair] for name, pair in group.items()}
        ours, theirs = map(len, next(iter(group.values())))
        costs = 1e-12 * np.abs(np.arange(ours)[:, None] - np.arange(theirs))  # for equal items
        for name, (a, b) in group.items():
            if name in self._labels:
                costs += [(item != b).mean(axis=1) for item in a]
            else:
                a, b = (np.nan_to_num(x.astype(float), posinf=0, neginf=0) for x in (a, b))
                own, other = np.square(a).sum(axis=1), np.square(b).sum(axis=1)
                costs += (own[:, None] + other - 2 * a @ b.T) / (own.mean() or 1)
        pairs: list[Array] = []
        while np.isfinite(nearest := costs.min(axis=1)).any():
            partners = costs.argmin(axis=1)
            is_mutual = costs.argmin(axis=0)[partners] == np.arange(ours)
            rows = np.flatnonzero(is_mutual & np.isfinite(nearest))
            pairs.append(np.stack([rows, partners[rows]]))
            costs[rows], costs[:, partners[rows]] = np.inf, np.inf
        rows, partners = np.concatenate(pairs, axis=1)
        lone = 1 - fewer / more
        return {n: lone + self._error(n, a[rows], b[partners]) for n, (a, b) in group.items()}


def _axes(values: Iterable[Value], is_it: Callable[[Size], bool]) -> dict[str, int]:
    found = {v.name: [i for i, size in enumerate(v.shape or ()) if is_it(size)] for v in values}
    return {name: axes[0] for name, axes in found.items() if axes}


def _is_unforeseen(size: Size) -> bool:
    return any(symbol.kind is not Kind.INPUT for symbol in symbols_of(size))


def _is_label(output: Value) -> bool:
    """Pixels or durations that were rounded from floats are still numbers."""

    def sources(value: Value) -> Iterable[Value | None]:
        node = value.producer
        return node.inputs if node and value.dtype is not BOOL and _hands_on(node) else ()

    return not any(value.dtype in FLOATS for value in reachable([output], sources))


def _hands_on(node: Node) -> bool:
    return has_trait(node, Trait.MOVES) or node.op_type in ("Cast", "Clip", "QuantizeLinear")


def _is_scores(value: Value) -> bool:
    maker = value.producer.op_type if value.producer else ""
    is_named = re.search("logit|score|prob|softmax", f"{value.name} {maker}", re.IGNORECASE)
    return bool(is_named and value.shape) and isinstance(value.dims[-1], int) and value.dims[-1] > 1


@np.errstate(all="ignore")
def _distances(a: Array, b: Array) -> Array:
    """Each row's relative L2 error. Masked entries would hide the others', so they are apart."""
    a, b = (x.astype(np.result_type(np.float32, a.dtype), copy=False) for x in (a, b))
    apart = np.where((a == b) | np.isnan(a) & np.isnan(b), 0, a - b)
    sizes = np.nan_to_num(np.abs(a), posinf=0)
    is_masked = _masked(sizes) if sizes.max() >= _LEAST_MASK else None
    parts: list[Any] = [True] if is_masked is None else [is_masked, ~is_masked]
    errors = np.zeros(len(a))
    for part in parts:
        lost, whole = (np.square(x, dtype=float).sum(axis=1, where=part) for x in (apart, sizes))
        whole = np.where(whole > 0, whole, whole.mean())  # a row of zeros has no size of its own
        errors = np.maximum(errors, np.where(lost == 0, 0, np.sqrt(lost / whole)))
    return np.where(np.isnan(errors), np.inf, errors)


def _masked(sizes: Array) -> Array:
    """Huge entries that stand apart in their row: by far, or else all at one level."""
    is_huge = sizes >= _LEAST_MASK
    modest = sizes.max(axis=1, keepdims=True, where=~is_huge, initial=0)
    least = sizes.min(axis=1, keepdims=True, where=is_huge, initial=np.inf)
    gap = np.where(sizes.max(axis=1, keepdims=True) < 1.1 * least, 10, 1000)
    return np.asarray(is_huge & (least > gap * modest) & (modest > 0) | (sizes >= _SURE_MASK))


@np.errstate(all="ignore")
def agreement(expected: Array, found: Array) -> tuple[float, float]:
    """Of logits or probabilities along the last axis: the share of equal top classes, and KL."""
    are_shares = expected.min() >= 0 and np.allclose(expected.sum(axis=-1), 1, atol=0.01)
    logits = (np.log(x + 1e-30) if are_shares else x for x in map(np.float64, (expected, found)))
    p, q = (x - np.logaddexp.reduce(x, axis=-1, keepdims=True) for x in logits)
    divergence = np.nansum(np.exp(p) * (p - q), axis=-1).mean()
    return float(np.mean(p.argmax(-1) == q.argmax(-1))), max(float(divergence), 0.0)
