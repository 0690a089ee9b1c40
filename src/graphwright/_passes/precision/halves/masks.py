"""Huge constants that only have to be huge: attention masks, and bounds that nothing reaches."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from graphwright._ir import Tensor, Value
from graphwright._passes.precision.halves.flows import Flows, Port, Site
from graphwright._passes.precision.halves.ranges import Magnitudes

_LEAST_MASK = 1e4  # BERT's
_SWALLOWING = 1e8  # in float32, a score that is added to this is lost
_MOST_TERMS = 8  # a smaller mask would no longer outweigh the scores
_SUMMING = ("Add", "Sub", "Sum")
_CHOOSING = ("Max", "Min", "Clip", "Neg", "ReduceMax", "ReduceMin")
_ORDERING = ("Less", "LessOrEqual", "Greater", "GreaterOrEqual")
# These give the same for any element that is huge enough.
_ABSORBING = frozenset(
    """ArgMax ArgMin Attention Equal Exp Hardmax MaxPool Shape Sigmoid Size Softmax
    Tanh""".split()  # noqa: SIM905
)


def filling(site: Site) -> Tensor | None:
    """The element of a ConstantOfShape."""
    is_filled = site.node is not None and site.op_type == "ConstantOfShape"
    return site.node.attributes.get("value") if site.node and is_filled else None


@dataclass
class Reach:
    values: dict[Value, None] = field(default_factory=dict)  # that may be as huge as the source
    is_absorbed: bool = True  # whether nothing depends on just how huge
    compared: list[Value] = field(default_factory=list)  # the operands of the Equals on its way


class Masks:
    """`limits` are the magnitudes to clamp constants to. `masked` values are huge by design."""

    def __init__(self, flows: Flows, ranges: Magnitudes, largest: float) -> None:
        self._flows, self._peaks = flows, ranges.peaks
        sources = [value for value in flows.ports if value.tensor is not None]
        for site in flows.sites:
            if (element := filling(site)) is not None:
                sources += site.values
                ranges.add_constant(site.values[0], element)
        self.reaches = {
            value: self.reach(value)
            for value in sources
            if ranges.peaks[value] >= _LEAST_MASK or value in ranges.infinite
        }
        huge = {value for reach in self.reaches.values() for value in reach.values}
        for reach in self.reaches.values():  # one that data is matched with is a sentinel
            reach.is_absorbed &= all(value.tensor or value in huge for value in reach.compared)
        masks = [value for value, reach in self.reaches.items() if reach.is_absorbed]
        self.masked = {value for mask in masks for value in self.reaches[mask].values}
        # Half of the range is for the scores that masks are added to.
        self.limit = limit = 2.0 ** round(math.log2(largest) - 1) / self._most_terms(masks)
        self.limits = {mask: largest if self._is_plain_bound(mask) else limit for mask in masks}
        weakened = [mask for mask in masks if ranges.peaks[mask] >= _SWALLOWING > limit]
        self.beyond = {v for m in masks if ranges.peaks[m] > limit for v in self.reaches[m].values}
        self.swallowing = self._sums_with({v for m in weakened for v in self.reaches[m].values})

    def _sums_with(self, masks: set[Value]) -> dict[Site, int]:
        """Where one of these is added to scores, and its slot.

        A mask that is the same for all rows hides a whole one only in an empty sequence.
        """
        found: dict[Site, int] = {}
        for site in self._flows.sites:
            if site.op_type in ("Add", "Sub") and site.values:
                for slot, (mask, other) in enumerate([site.operands, site.operands[::-1]]):
                    if mask in masks and other not in self.masked:
                        shape = mask.shape
                        if shape is None or (len(shape) > 1 and shape[-2] != 1):
                            found[site] = slot
        return found

    def reach(self, source: Value) -> Reach:
        reach, pending = Reach({source: None}), [source]
        while pending:
            value = pending.pop()
            for port in self._flows.ports[value]:
                site = self._flows.reader.get(port)
                if site is not None and value is source and _is_bound(site, port, source):
                    continue
                if site is not None and self._factor(site, port):
                    pending += [made for made in site.values if made not in reach.values]
                    reach.values.update(dict.fromkeys(site.values))
                elif site is None or site.op_type not in _ABSORBING:
                    reach.is_absorbed = False
                elif site.op_type == "Equal":
                    reach.compared += site.operands
        return reach

    def _factor(self, site: Site, port: Port) -> float:
        """By how much the site may scale a huge operand as it hands it on; 0 if it does not."""
        if site.op_type in ("Mul", "Div"):
            other = site.operands[1 - port[1]]
            peak, is_number = self._peaks[other], other.tensor and other.tensor.size == 1
            if site.op_type == "Div":
                return 1 / peak if is_number and peak and port[1] == 0 else 0
            # A switch of zeros and ones, or else a modest scale.
            return 1 if peak <= 1 else peak if is_number and peak <= _MOST_TERMS else 0
        return bool(site.values) and (site.follows or site.op_type in _SUMMING + _CHOOSING)

    def _most_terms(self, masks: list[Value]) -> float:
        """How many masks add up in one value."""
        terms = dict.fromkeys(masks, 1.0)
        sites = [site for site in self._flows.sites if self.masked.intersection(site.values)]
        for site in sites * 3:  # again for what has gone into a function, or round a loop
            parts = [
                terms.get(value, 0) * self._factor(site, port)
                for port, value in zip(site.ports, site.operands, strict=True)
            ]
            total = sum(parts) if site.op_type in _SUMMING else max(parts, default=1)
            terms.update(dict.fromkeys(site.values, total))
        return min(max([1, *terms.values()]), _MOST_TERMS)

    def _is_plain_bound(self, constant: Value) -> bool:
        """It limits values that are no masks, and so must stay out of their way."""
        others = {value for site in self._flows.readers(constant) for value in site.operands}
        is_alone = len(self.reaches[constant].values) == 1
        is_mask = any(site.op_type == "Attention" for site in self._flows.readers(constant))
        return is_alone and not is_mask and all(v.tensor or v not in self.masked for v in others)


def _is_bound(site: Site, port: Port, constant: Value) -> bool:
    if constant.tensor is None or constant.tensor.size != 1:
        return False
    is_low = constant.tensor.numpy().item() < 0
    if site.op_type == "Clip":
        return port[1] == (1 if is_low else 2)
    return site.op_type in _ORDERING or site.op_type == ("Max" if is_low else "Min")
