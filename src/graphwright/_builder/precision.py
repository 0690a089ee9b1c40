"""Lowering a model's precision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from graphwright._builder.state import NodeLike, State

if TYPE_CHECKING:
    from graphwright._passes.precision import PrecisionReport


class Converting(State):
    def convert_precision(
        self,
        to: str,
        *,
        feeds: Mapping[Any, Any] | Iterable[Mapping[Any, Any]] | None = None,
        tolerance: float | None = None,
        keep: NodeLike | Iterable[NodeLike] = (),
        keep_io: bool = True,
        weights_only: bool = False,
        progress: Callable[[int, int], None] | None = None,
    ) -> PrecisionReport:
        """Converts to "float16", "bfloat16", "int8" or "int4" in place, and measures the error.

        The fewest nodes stay at higher precision with which each output's relative L2 error on
        the `feeds` is within `tolerance`. If it cannot be, `PrecisionError` is raised and nothing
        changes. Without `feeds`, the inputs' examples are used, or else some are made up.

        `keep` names nodes, operators or weights that stay as they are. For float16 and bfloat16,
        `keep_io=False` converts inputs and outputs too, and `weights_only` leaves all arithmetic
        in float32. `progress` is told the trials done, and how many there may be.
        """
        from graphwright._passes.precision import convert_precision

        model = self._settled()
        if isinstance(feeds, str) or not isinstance(feeds, Iterable | None):
            raise TypeError(f"feeds is a list of dicts of input name to array, not {feeds!r:.80}.")
        if feeds is not None:
            feeds = list(map(self._by_name, [feeds] if isinstance(feeds, Mapping) else feeds))
        listed: Iterable[Any] = [keep] if isinstance(keep, NodeLike) else keep
        return convert_precision(
            model,
            to,
            feeds=feeds,
            tolerance=tolerance,
            keep=[given if isinstance(given, str) else self._node_of(given) for given in listed],
            keep_io=keep_io,
            weights_only=weights_only,
            progress=progress,
        )
