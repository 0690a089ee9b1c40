"""Runs two models on the same feeds, and tells a real difference from chance and rounding."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from graphwright._dims import upper
from graphwright._errors import GraphError, printable
from graphwright._ir import Graph, Model
from graphwright._runtime import FeedChecker, Session, choose_sizes, random_feeds
from graphwright._verify.difference import Tolerance, difference, rounding_tolerance
from graphwright._verify.stepwise import is_random, steps

Feeds: TypeAlias = Mapping[str, Any]

_IMAGE_STRIDE = 32
_RANDOM = "The model is random, so the steps between its draws were compared instead."
_AMPLIFIES = (
    "The model amplifies rounding, so its outputs were not held to the tolerance; every step "
    "agrees when it is given the same inputs."
)


@dataclass(frozen=True)
class Comparison:
    """From `compare`. It is true if the models match."""

    matches: bool
    runs: int
    value: str | None = None  # the first that differs
    detail: str = ""  # how it differs
    remark: str = ""  # that the model is random, or amplifies rounding

    def __bool__(self) -> bool:
        return self.matches

    def __str__(self) -> str:
        verdict = f"The results match on {self.runs} set{'s' * (self.runs != 1)} of feeds."
        if not self.matches:
            verdict = f"The results differ: {self.value!r} {self.detail}."
        return printable(f"{verdict} {self.remark}".rstrip())


def feeds_to_try(
    graph: Graph, feeds: Feeds | Sequence[Feeds] | None, sizes: Mapping[str, int] | None
) -> list[Feeds]:
    """The given feeds, completed; or made-up ones at two sizes of each symbol left free."""
    if feeds is not None:
        listed = [feeds] if isinstance(feeds, Mapping) else feeds
        return [
            FeedChecker(graph).check(random_feeds(graph, sizes, given=given)) for given in listed
        ]
    fixed = dict(sizes or {})
    usual = choose_sizes(graph, fixed)
    larger = dict(fixed)
    for name, size in usual.items():
        symbol = graph.model.symbols.named(name)
        is_fixed = (
            name in fixed or graph.facts.resolve(symbol) != symbol or "channel" in name.lower()
        )
        # A size that follows from the earlier ones has moved with them already.
        if not is_fixed and choose_sizes(graph, larger)[name] == size:
            grown = size + (_IMAGE_STRIDE if size >= _IMAGE_STRIDE else 3)
            larger[name] = int(min(grown, upper(symbol)))
    return [random_feeds(graph, fixed, seed=0), random_feeds(graph, larger, seed=1)]


def compare_models(
    first: Model, second: Model, feeds: Sequence[Feeds], tolerance: Tolerance
) -> Comparison:
    _check_interfaces(first.graph, second.graph)
    if not feeds:
        raise GraphError("There are no feeds to compare the models on.")
    reference, candidate = Session(first, optimize=False), Session(second, optimize=False)
    by_chance = any(map(is_random, first.graph.nodes))
    remark = ""
    for runs, given in enumerate(feeds, 1):
        expected = reference.run(given)
        try:
            found = candidate.run(given)
        except GraphError as error:
            return Comparison(
                False, runs, next(iter(expected)), f"is not computed: {error.message}"
            )
        if (apart := _first_difference(expected, found, tolerance)) is None:
            continue
        amplifies = not by_chance and _amplifies(first, reference, given, tolerance)
        unseen = {name for name in expected if difference(expected[name], found[name], tolerance)}
        for name, ours, theirs in steps(first, second, given):
            unseen.discard(name)
            if theirs is not None and (
                detail := difference(ours, theirs, rounding_tolerance(ours))
            ):
                return Comparison(False, runs, name, detail)
        if unseen or not (by_chance or amplifies):
            return Comparison(False, runs, *apart, remark="The model is random." * by_chance)
        remark = _RANDOM if by_chance else _AMPLIFIES
    return Comparison(True, len(feeds), remark=remark or "The model has random nodes." * by_chance)


def _check_interfaces(first: Graph, second: Graph) -> None:
    for noun, ours, theirs in (
        ("inputs", first.inputs, second.inputs),
        ("outputs", first.outputs, second.outputs),
    ):
        names = [sorted(value.name for value in values) for values in (ours, theirs)]
        if names[0] != names[1]:
            raise GraphError(f"The models have different {noun}: {names[0]} and {names[1]}.")


def _first_difference(
    expected: Feeds, found: Feeds, tolerance: Tolerance
) -> tuple[str, str] | None:
    for name, result in expected.items():
        if (detail := difference(result, found[name], tolerance)) is not None:
            return name, detail
    return None


def _amplifies(model: Model, session: Session, feeds: Feeds, tolerance: Tolerance) -> bool:
    """Whether the model parts from itself: on the next float up, or as the runtime rewrites it."""
    nudged = {
        name: np.nextafter(feed, feed.dtype.type(np.inf), where=feed != 0, out=feed.copy())
        for name, feed in feeds.items()
        if isinstance(feed, np.ndarray) and feed.dtype.kind == "f"
    }
    expected = session.run(feeds)
    if nudged and _first_difference(expected, session.run({**feeds, **nudged}), tolerance):
        return True
    return _first_difference(expected, Session(model).run(feeds), tolerance) is not None
