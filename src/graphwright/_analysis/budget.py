"""The largest size of one symbol at which a model fits a budget."""

from __future__ import annotations

from graphwright._analysis.liveness import Liveness
from graphwright._analysis.plan import Usage, input_bytes, require_known
from graphwright._analysis.sizes import Binding, EnormousSizes, ImpossibleSizes, Sizes
from graphwright._analysis.weights import weight_bytes
from graphwright._dims import LARGEST_SIZE, as_symbol
from graphwright._errors import GraphError, did_you_mean
from graphwright._ir import Model


def largest_size(
    model: Model, name: str, budget: float, sizes: Sizes | None, peak_only: bool
) -> int | None:
    known = model.symbols.get(name)
    if known is None or (symbol := as_symbol(known)) is None:
        raise GraphError(f"There is no symbol {name!r}.{did_you_mean(name, model.symbols.by_name)}")
    lifetimes, weights = Liveness(model.graph), weight_bytes(model)
    others = {str(key): size for key, size in (sizes or {}).items()}

    def fits(size: int) -> bool | None:
        """None where the size is too small for the model to run, as for a window."""
        try:
            binding = Binding(model, {**others, name: size})
            usage = Usage(lifetimes, binding)
            inputs, unknown = (0, []) if peak_only else input_bytes(model, binding)
        except ImpossibleSizes:
            return None
        except EnormousSizes:
            return False
        require_known(unknown + usage.unknown, "A budget")
        return usage.peak + (0 if peak_only else weights + inputs) <= budget

    if isinstance(fixed := model.graph.facts.resolve(known), int):
        return fixed if fits(fixed) else None
    lowest, highest = int(max(symbol.low, 0)), int(min(symbol.high, LARGEST_SIZE))
    best: int | None = None
    below, above, stride = lowest - 1, highest + 1, 1
    while above - below > 1:  # strides double until one is too far; from then on this bisects
        size = min(below + stride, (below + above) // 2)
        answer = fits(size)
        if answer is False or (answer is None and best is not None):
            above = size
        else:
            below, stride, best = size, stride * 2, size if answer else None
    if best == LARGEST_SIZE:
        raise GraphError(f"Every size of {name} fits: the memory does not grow with it.")
    return best
