"""What has to be computed in float32: from the feeds with headroom, and from what it is for."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import ml_dtypes

from graphwright._ir import Node, Value
from graphwright._ir.dtypes import FLOAT, FLOATS, INTEGERS
from graphwright._ir.reachability import reachable
from graphwright._passes.precision.halves.flows import ROUNDING, Flows, Kind, Site
from graphwright._passes.precision.halves.masks import Masks
from graphwright._passes.precision.halves.ranges import measure_ranges
from graphwright._passes.precision.job import Job

HEADROOM = 4  # other inputs may give values that are this much larger or smaller
_SUM_HEADROOM = 16  # further: a sum also grows with the length of an input
_CANCELLATION = 32  # operands over result: five bits are lost
_LARGEST_TABLE = 1024  # elements of a constant of frequencies or sizes
_LARGEST_SETTING = 8  # elements of an input that is a scale or a time step

_SUMS = ("CumSum", "ReduceL1", "ReduceSum", "ReduceSumSquare")
_MEANS = ("ReduceMean", "GlobalAveragePool", "AveragePool", *_SUMS)
_NORMALISING = ("Add", "Clip", "Div", "Max", "Mul", "Pow", "Reciprocal", "Sqrt", *_MEANS)
_STEPPING = ("Cos", "Mod", "Sin", "Tan", *ROUNDING)  # of a position or a size
_STEEP_AT_ZERO = {"Div": 1, "Log": 0, "Reciprocal": 0}  # and the slot
_VANISHING = ("Exp", "Sigmoid", "Softmax")


class Hazards:
    """`widened` has the sites that stay float32, with a reason; `unfit` the constants that do."""

    def __init__(self, job: Job, flows: Flows) -> None:
        self._flows = flows
        limits = ml_dtypes.finfo(flows.half.numpy)  # type: ignore[no-untyped-call]
        self._largest, self._least = float(limits.max), float(limits.smallest_normal)
        self._has_short_range = self._largest < 2**32
        steep = [
            site.operands[_STEEP_AT_ZERO[site.op_type]]
            for site in flows.sites
            if site.kind is Kind.COMPUTES and site.op_type in _STEEP_AT_ZERO
        ]
        self._ranges = measure_ranges(job, flows, set(steep))
        self.peaks = self._ranges.peaks
        self.masks = Masks(flows, self._ranges, self._largest)
        self.widened: dict[Site, str] = {}
        self.unfit: set[Value] = set()
        sources = filter(self._is_data, flows.ports)
        self.data = set(self._downstream(sources, lambda site: site.op_type not in ROUNDING))
        self._find_unreached()
        self._find_exact_arithmetic()
        self._find_overflow()
        if self._has_short_range:
            self._find_norms()
        self._find_underflow(steep)
        self._find_cancellation()

    def _widen(self, sites: Iterable[Site | None], reason: str) -> None:
        for site in filter(None, sites):
            self.widened.setdefault(site, reason)

    def _hold(self, values: Iterable[Value], reason: str) -> None:
        """These never have 16 bits."""
        for value in values:
            self._widen([self._flows.maker.get(value), *self._flows.readers(value)], reason)
            if value.tensor is not None:
                self.unfit.add(value)

    def _downstream(self, values: Iterable[Value], passes: Callable[[Site], bool]) -> list[Value]:
        def made(value: Value) -> list[Value]:
            return [v for site in filter(passes, self._flows.readers(value)) for v in site.values]

        return list(reachable(values, made))

    def _upstream(self, values: Iterable[Value], takes: Callable[[Value], bool]) -> list[Value]:
        def operands(value: Value) -> Iterable[Value]:
            return filter(takes, maker.operands) if (maker := self._flows.maker.get(value)) else ()

        return list(reachable([value for value in values if takes(value)], operands))

    def _is_data(self, value: Value) -> bool:
        """Weights and inputs, as opposed to the arithmetic of sizes and positions."""
        if value.tensor is not None:
            return value.tensor.size > _LARGEST_TABLE
        node, site = value.producer, self._flows.maker.get(value)
        if node is None:
            shape = getattr(value.type, "static_shape", None)
            is_small = shape is not None and len(shape) <= 1 and sum(shape) <= _LARGEST_SETTING
            return value.graph is self._flows.model.graph and not is_small
        if node.op_type == "Cast":
            return self._flows.dtype(node.inputs[0]) in FLOATS - {FLOAT}
        return site is None and node.op_type not in ("Range", "Constant", "ConstantOfShape")

    def _find_unreached(self) -> None:
        for site in self._flows.sites:
            is_unreached = site.node is not None and site.node.graph in self._ranges.unreached
            if is_unreached and site.kind is Kind.COMPUTES:
                self._widen([site], "no feed reaches it, so its ranges are unknown")

    def _find_exact_arithmetic(self) -> None:
        """Sizes and positions outgrow any feed, and a small error in one is a wrong answer."""
        flows, data, reason = self._flows, self.data, "it computes sizes or positions"
        ends: list[Value] = []
        for node in flows.nodes:
            ends += [v for v in map(node.input, _exact_slots(node, flows)) if v in flows.ports]
        for site in flows.sites:
            exact = flows.exact_slots(site.node) if site.node and site.op_type else ()
            if any(slot in exact for _, slot in site.ports):
                self._widen([site], "it reads coordinates")
            elif site.op_type in _STEPPING and data.isdisjoint(site.operands):
                self._widen([site], reason)
        counts = [value for value in flows.ports if _is_count(value, flows)]
        computed = self._downstream(counts, lambda site: data.isdisjoint(site.operands))
        behind = self._upstream(ends, lambda value: value not in data)
        self._widen(map(flows.maker.get, [*computed, *behind]), reason)
        self.unfit.update(value for value in behind if value.tensor is not None)

    def _find_overflow(self) -> None:
        reason = "it would overflow, or come close"
        for value, peak in self.peaks.items():
            if value in self.masks.masked:
                continue
            maker = self._flows.maker.get(value)
            op_type = maker.op_type if maker else ""
            if peak > self._largest and (value.tensor is not None or value not in self.data):
                self._hold(self.masks.reach(value).values, reason)  # which a feed may not show
            elif op_type == "Exp" and peak**2 > self._largest:
                self._hold(self._downstream([value], self._is_normalising), reason)
            elif value.tensor is None and peak * _headroom(maker) > self._largest:
                self._hold([value], reason)

    def _find_norms(self) -> None:
        """One outlier overflows a sum of squares, so no feed shows it to be safe."""
        flows = self._flows
        squares = [
            value
            for site in flows.sites
            for value in site.values
            if site.op_type == "ReduceSumSquare"
            or (_is_power(site) and any(r.op_type in _MEANS for r in flows.readers(value)))
        ]
        self._hold(self._downstream(squares, self._is_normalising), "it is part of a norm")

    def _is_normalising(self, site: Site) -> bool:
        """Whether it makes something of one value and a few numbers."""
        varying = [v for v in site.operands if v.tensor is None or v.tensor.size > 1]
        return site.follows or (site.op_type in _NORMALISING and len(set(varying)) == 1)

    def _find_underflow(self, steep: list[Value]) -> None:
        flows, peaks, small = self._flows, self.peaks, self._least * HEADROOM
        reason = "it would underflow, or come close"
        for value, peak in peaks.items():
            if not 0 < peak < (self._least if value.tensor else small):
                continue
            readers = flows.readers(value)
            if value.tensor is not None and value.tensor.size == 1:
                # An epsilon is for the input that no feed has: all zeros.
                users = self._downstream([value], lambda site: site.follows)
                sites = [site for user in users for site in flows.readers(user)]
                floors = [v for s in sites if s.op_type in ("Add", "Clip", "Max") for v in s.values]
                guarded = self._downstream(floors, self._is_normalising)
                self._hold([*users, *guarded], "it has a constant that would underflow")
            elif not readers or not all(self._is_swamped(value, site) for site in readers):
                self._hold([value], reason)
        for value in steep:
            chain = flows.origins([value])
            makers = [flows.maker[v].op_type for v in chain if v in flows.maker]
            is_logged = any(site.op_type == "Log" for site in flows.readers(value))
            vanishes = self._has_short_range and is_logged and any(m in _VANISHING for m in makers)
            if vanishes or self._ranges.floors.get(value, 1) < small * HEADROOM:
                self._hold(chain, reason)

    def _is_swamped(self, value: Value, site: Site) -> bool:
        """Whether it is added to something so much larger that its digits do not matter."""
        is_term = site.op_type in ("Add", "Sub") or (
            site.op_type in ("Conv", "Gemm", "LayerNormalization") and value in site.operands[2:]
        )
        return is_term and all(self.peaks[made] > self._least * HEADROOM**4 for made in site.values)

    def _find_cancellation(self) -> None:
        peaks, masked = self.peaks, self.masks.masked
        for site in self._flows.sites:
            if site.op_type not in ("Add", "Sub") or not site.values or site.values[0] in masked:
                continue
            if size := peaks[site.values[0]] * _CANCELLATION:
                self._hold(self._larger_behind(site, size), "its leading digits would cancel")

    def _larger_behind(self, site: Site, size: float) -> list[Value]:
        return self._upstream(site.operands, lambda value: self.peaks[value] > size)


def _exact_slots(node: Node, flows: Flows) -> Iterable[int]:
    if node.op_type in _STEPPING:
        return range(len(node.inputs))
    if node.op_type in ("Cast", "CastLike") and flows.dtype(node.outputs[0]) in INTEGERS:
        return [0]
    return flows.exact_slots(node)


def _is_count(value: Value, flows: Flows) -> bool:
    """A size, a range of positions, or a rounded number such as a duration, as floats."""
    node = value.producer
    if node is not None and node.op_type in ROUNDING:
        return True
    if node is None or node.op_type not in ("Cast", "Range"):
        return False
    source = node.inputs[0]
    assert source is not None
    if node.op_type == "Range" or (source.producer and source.producer.op_type == "Range"):
        return True
    return flows.dtype(source) in INTEGERS and source.tensor is None and bool(source.content)


def _is_power(site: Site) -> bool:
    return site.op_type == "Pow" or (site.op_type == "Mul" and len(set(site.operands)) == 1)


def _headroom(maker: Site | None) -> float:
    if maker is not None and maker.op_type in _SUMS:
        return HEADROOM * _SUM_HEADROOM
    return HEADROOM**2 if maker is not None and _is_power(maker) else HEADROOM
