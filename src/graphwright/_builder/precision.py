"""Lowering a model's precision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from graphwright._builder.feeds import FeedsLike, each_set
from graphwright._builder.state import NodeLike, State

if TYPE_CHECKING:
    from graphwright._passes.precision import PrecisionReport


class Precision(State):
    def convert_precision(
        self,
        to: str,
        *,
        feeds: FeedsLike = None,
        tolerance: float | Mapping[str, float] | None = None,
        metric: Callable[[dict[str, Any], dict[str, Any], dict[str, Any]], float] | None = None,
        activations: str = "dynamic",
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
            feeds: Real inputs, as in `compare`; they are read one at a time. Without them the
                inputs' examples are used, or else some are made up.
            tolerance: The error allowed at each output for inputs like the feeds: a number, or
                one for each output by name. By default 0.005 for float16, 0.04 for bfloat16, 0.1
                for int8 and 0.25 for int4.
            metric: An error of your own, from `(expected, found, feed)`: three dicts by name. Its
                mean over the sets of feeds is held to `tolerance`.
            activations: For int8: "static" gives symmetric QuantizeLinear and DequantizeLinear
                pairs with calibrated scales, whatever their speed. It needs `feeds`.
            keep: Nodes, operators or weights that stay as they are. An unknown name is an error.
            keep_io: For float16 and bfloat16: with False, inputs and outputs are converted too.
            weights_only: Weights are stored small, and all arithmetic stays float32.
            verify: False runs no trials: all that is not known to be hazardous is converted, and
                nothing is claimed of the error or the speed.
            sizes: The sizes of symbols in made-up feeds.
            progress: Called with the trials done, and how many there may be.
        """
        from graphwright._passes.frame import Check
        from graphwright._passes.precision import convert_precision

        model = self._settled()
        listed: Iterable[Any] = [keep] if isinstance(keep, NodeLike) else keep
        return convert_precision(
            model,
            to,
            None if feeds is None else each_set(self, feeds),
            Check(verify, None, sizes),
            tolerance=tolerance,
            metric=metric,
            activations=activations,
            keep=[given if isinstance(given, str) else self._node_of(given) for given in listed],
            keep_io=keep_io,
            weights_only=weights_only,
            progress=progress,
        )
