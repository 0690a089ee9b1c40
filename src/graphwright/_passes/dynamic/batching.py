"""Maps a frozen model's feeds to the rows of larger batches, and those rows' results back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphwright._dims import evaluate
from graphwright._passes.dynamic.batch_axis import Place
from graphwright._runtime.runner import Feeds, Results, Runner


def batched(
    runner: Runner,
    sets: Sequence[Feeds],
    axes: Mapping[str, int],
    places: Mapping[str, Place],
    count: int,
) -> list[Results]:
    """The results on each set, when all their rows are run in batches of `count`.

    `axes` has the batch's axis in the inputs that have one, and `places` where the results have it.
    """
    rows = {name: np.concatenate([s[name] for s in sets], axis) for name, axis in axes.items()}
    total = next(rows[name].shape[axis] for name, axis in axes.items())
    runs = []
    for start in range(0, total, count):
        taken = np.arange(start, start + count) % total
        runs.append(runner.run({**sets[0], **{n: rows[n].take(taken, axes[n]) for n in axes}}))
    # Of a row that is run more than once, the last counts: it has the most rows in front.
    order = np.arange(total) + (len(runs) * count - 1 - np.arange(total)) // total * total
    return [
        {name: _rows([run[name] for run in runs], places.get(name), count, own) for name in runs[0]}
        for own in np.split(order, len(sets))
    ]


def _rows(results: list[Any], place: Place | None, count: int, rows: Any) -> Any:
    """A result that does not divide into rows is left whole, and so differs in its shape."""
    first = results[0]
    if isinstance(first, list) and place is not None:
        if len(first) == count and isinstance(first[0], dict):
            return [results[row // count][row % count] for row in rows]
        return [_rows(list(items), place, count, rows) for items in zip(*results, strict=False)]
    if place is None or not isinstance(first, np.ndarray) or place.axis >= first.ndim:
        return first
    axis, outer, shape = place.axis, evaluate(place.outer, {}), first.shape
    inner, rest = divmod(shape[axis], outer * count)
    if rest or any(result.shape != shape for result in results):
        return first
    front, back = shape[:axis], shape[axis + 1 :]
    apart = [result.reshape(*front, outer, count, inner, *back) for result in results]
    chosen = np.concatenate(apart, axis + 1).take(rows, axis + 1)
    return chosen.reshape(*front, outer * len(rows) * inner, *back)
