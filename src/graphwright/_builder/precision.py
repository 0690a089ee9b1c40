"""Lowering a model's precision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from graphwright._builder.feeds import FeedsLike, check_of
from graphwright._builder.state import NodeLike, State

if TYPE_CHECKING:
    from graphwright._passes.precision import PrecisionReport


class Precision(State):
    def convert_precision(
        self,
        to: str,
        *,
        feeds: FeedsLike = None,
        tolerance: float | None = None,
        keep: NodeLike | Iterable[NodeLike] = (),
        keep_io: bool = True,
        weights_only: bool = False,
        verify: bool = True,
        sizes: Mapping[str, int] | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> PrecisionReport:
        """Converts to fp16 or bf16, or quantizes, in place, and measures the error.

        The fewest nodes stay at higher precision with which the tolerance is met. It gives a
        `PrecisionReport`, or raises `PrecisionError` and changes nothing.

        Args:
            to: "float16", "bfloat16", "int8" or "int4".
            feeds: Real inputs, as in `compare`. Without them the inputs' examples are used, or
                else some are made up.
            tolerance: The relative L2 error allowed at each output, on each feed. By default 0.005
                for float16, 0.04 for bfloat16, 0.1 for int8 and 0.25 for int4.
            keep: Nodes, operators or weights that stay as they are. An unknown name is an error.
            keep_io: For float16 and bfloat16: with False, inputs and outputs are converted too.
            weights_only: For float16 and bfloat16: weights are stored in 16 bits, and all
                arithmetic stays float32.
            verify: False runs no trials: all that is not known to be hazardous is converted, and
                nothing is claimed of the error.
            sizes: The sizes of symbols in made-up feeds.
            progress: Called with the trials done, and how many there may be.
        """
        from graphwright._passes.precision import convert_precision

        model = self._settled()
        listed: Iterable[Any] = [keep] if isinstance(keep, NodeLike) else keep
        return convert_precision(
            model,
            to,
            check_of(self, verify, feeds, sizes),
            tolerance=tolerance,
            keep=[given if isinstance(given, str) else self._node_of(given) for given in listed],
            keep_io=keep_io,
            weights_only=weights_only,
            progress=progress,
        )
