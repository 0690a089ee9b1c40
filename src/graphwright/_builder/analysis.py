"""What a model costs: for a builder and a finished `Graph` alike."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphwright._analysis import ALIGNMENT, Binding, Liveness, Sizes, symbolic_peaks
from graphwright._builder.state import State
from graphwright._dims import Dim
from graphwright._dims.public import public
from graphwright._errors import GraphError

if TYPE_CHECKING:
    from graphwright._analysis.costs import Costs
    from graphwright._analysis.plan import MemoryPlan
    from graphwright._analysis.reorder import Reordering
    from graphwright._analysis.weights import WeightStatistics


class Analysis(State):
    def plan_memory(self, sizes: Sizes | None = None, *, alignment: int = ALIGNMENT) -> MemoryPlan:
        """The memory needed with each symbol at the given size, and an offset for each value.

        It needs a size for each symbol of the inputs, and ignores names that the model lacks. It
        raises for sizes that break a declared bound, contradict each other or make an extent
        negative. An unnamed size of the input `x` is called `x_dim0`, `x_dim1` and so on.
        """
        from graphwright._analysis.plan import plan_memory

        return plan_memory(self._settled(), sizes, alignment)

    def peak_memory(self) -> int | Dim:
        """The peak in bytes, as an expression. Raises if the size of a value is not known."""
        graph = self._settled().graph
        peak = symbolic_peaks(Liveness(graph))[graph]
        if peak.unknown or peak.bytes is None:
            reason = f"the size of {peak.unknown[0]!r} is not known" if peak.unknown else ""
            raise GraphError(
                f"The peak has no expression: {reason or 'it would be too long'}.",
                hint="plan_memory gives the figure at given sizes, and names what it leaves out.",
            )
        return public(peak.bytes)

    def largest_size(
        self,
        symbol: str | Dim,
        budget: float,
        sizes: Sizes | None = None,
        *,
        peak_only: bool = False,
    ) -> int | None:
        """The largest size of the symbol at which peak, weights and inputs fit `budget` bytes.

        `sizes` fixes the other symbols, and with `peak_only` the budget is for the peak alone. It
        gives None if no size fits. It bisects, so it assumes that memory does not fall as the size
        grows.
        """
        from graphwright._analysis.budget import largest_size

        return largest_size(self._settled(), str(symbol), budget, sizes, peak_only)

    def reorder_for_memory(self, sizes: Sizes | None = None) -> Reordering:
        """Reorders the nodes in place, if an order is found with a lower peak at these sizes."""
        from graphwright._analysis.reorder import reorder_for_memory

        return reorder_for_memory(self._settled(), sizes)

    def costs(self, sizes: Sizes | None = None) -> Costs:
        """Parameters and FLOPs by node, operator and scope. Symbolic unless `sizes` is given."""
        from graphwright._analysis.costs import model_costs

        model = self._settled()
        return model_costs(model, None if sizes is None else Binding(model, sizes))

    def weight_statistics(self, *, bins: int = 32) -> list[WeightStatistics]:
        """The statistics of every initializer and Constant, each read a piece at a time."""
        from graphwright._analysis.weights import all_weights, weight_statistics

        weights = all_weights(self._model)
        return [weight_statistics(value.name, tensor, bins) for value, tensor in weights]
