"""float16 and bfloat16: weights and arithmetic, but for what would not survive in them."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import ClassVar

from graphwright._analysis.weights import all_weights
from graphwright._errors import GraphError, counted, some_of
from graphwright._inference.editing import editing
from graphwright._ir import DataType, Model, Node
from graphwright._ir.dtypes import FLOAT
from graphwright._passes.precision.halves.casts import Caster
from graphwright._passes.precision.halves.choices import Choices
from graphwright._passes.precision.halves.flows import Flows, Kind, Site, is_weight
from graphwright._passes.precision.halves.hazards import Hazards
from graphwright._passes.precision.halves.plan import Plan
from graphwright._passes.precision.report import PrecisionError
from graphwright._passes.precision.scheme import STORED_16, Choice, Form, Scheme

_HALVES = (DataType.DT_FLOAT16, DataType.DT_BFLOAT16)
_LARGEST_ESTIMATE = 32


class _Halves(Scheme):
    half: ClassVar[DataType]
    optimizes = False  # which would take the Casts out that round
    inlines = False
    ladder = (Form.HALF, *STORED_16)

    def candidates(self) -> list[Node]:
        self._flows = flows = Flows(self.job, self.half)
        if self._is_converted():
            return []
        self._sites = {
            site.node: site
            for site in flows.sites
            if site.node is not None and site.kind in (Kind.COMPUTES, Kind.FIXED)
        }
        return list(self._sites)

    def _is_converted(self) -> bool:
        """What is left in float32 in such a model was left there for a reason."""
        flows = self._flows
        tensors = [tensor for _, tensor in all_weights(flows.model)]
        narrow = sum(tensor.size for tensor in tensors if tensor.dtype.bits == 16)
        wide = sum(tensor.size for tensor in tensors if tensor.dtype is FLOAT)
        computing = [n for n in flows.nodes if n.op_type not in ("Cast", "Constant")]
        if any(flows.dtype(value) in _HALVES for node in computing for value in node.outputs):
            return narrow >= wide
        return self.job.weights_only and narrow > wide

    def study(self, nodes: Sequence[Node]) -> dict[Node, float]:
        job, sites = self.job, [self._sites[node] for node in nodes]
        self._hazards = Hazards(job, self._flows)
        self._choices = Choices(self._flows, self._hazards.data)
        spared = self._choices.spared
        read = {value for node in spared for value in node.inputs}
        reasons = self._hazards.widened | {
            site: "it decides a size, which any rounding can tip"
            for site in self._flows.sites
            if site.node in spared
            or (site.kind is Kind.INTERFACE and not read.isdisjoint(site.values))
        }
        for site in sites:
            if site.kind is Kind.FIXED:
                reasons.setdefault(site, f"it has no {self.half.label} form at this opset")
        self._rigid = {
            site
            for site in self._flows.sites
            if site in reasons or site.node in job.keep or (job.weights_only and not site.follows)
        }
        for site in self._planned(dict.fromkeys(nodes, Form.HALF)).islands():
            reasons[site] = "it lies between float32 nodes, and Casts would cost more than it saves"
            self._rigid.add(site)
        pairs = list(zip(nodes, sites, strict=True))
        self.kept = {
            node: reasons[site]
            for node, site in pairs
            if (node in spared if job.weights_only else site in reasons)
        }
        return {
            node: self._estimate(site)
            for node, site in pairs
            if node not in spared and (site not in self._rigid or self._has_weights(site))
        }

    def _has_weights(self, site: Site) -> bool:
        """Also those that reach it by a Transpose, say."""
        read = self._flows.origins(site.operands)
        return any(is_weight(value) and value not in self._hazards.unfit for value in read)

    def _estimate(self, site: Site) -> float:
        """Rounding costs the same everywhere, but more is lost where large values make small."""
        peaks, masked = self._hazards.peaks, self._hazards.masks.masked
        read = max((peaks[value] for value in site.operands if value not in masked), default=0)
        made = max((peaks[value] for value in site.values), default=0)
        return min(read / made, _LARGEST_ESTIMATE) if read > made > 0 else 1

    def form(self, node: Node, rung: Form) -> Form:
        return max(rung, Form.STORED_HALF) if self._sites[node] in self._rigid else rung

    def _planned(self, choice: Choice) -> Plan:
        flows, chosen = self._flows, {self._sites[node] for node in choice}
        halves = {self._sites[node] for node, form in choice.items() if form is Form.HALF}
        interface = {site for site in flows.sites if site.kind is Kind.INTERFACE}
        computing = (halves | interface) - self._rigid
        plan = Plan(flows, computing, chosen, self._rigid, self._hazards.unfit)
        finest = (self._sites[node] for node in choice if choice[node] is Form.STORED_INT16)
        read = set(flows.origins(value for site in finest for value in site.operands))
        if fine := [v for v in plan.stored if v in read and v not in self._hazards.masks.limits]:
            plan = Plan(flows, computing, chosen, self._rigid, self._hazards.unfit.union(fine))
            plan.as_int16 = list(filter(is_weight, fine))
        if self.job.weights_only:
            plan.widen_weights_at_once()
        return plan

    def simulate(self, choice: Choice) -> None:
        Caster(self._flows, self._planned(choice), self._hazards.masks).convert(emulates=True)

    def build(self, choice: Choice) -> None:
        self._plan, model = self._planned(choice), self.job.model
        with editing(model, f"convert to {self.half.label}", keeps_meaning=True):
            Caster(self._flows, self._plan, self._hazards.masks).convert(emulates=False)
            for function in self._flows.calls:
                model.forget_fingerprint(function)

    def require_running(self) -> None:
        """Trials run a stand-in, so the result itself is run here, as its user will run it."""
        if not (failure := self._failure(self.job.model)):
            return
        if self.half is DataType.DT_BFLOAT16 and not self.job.weights_only:
            self.remarks.append(
                "onnxruntime cannot run the result on a CPU, where it lacks bfloat16 arithmetic. "
                "With `weights_only` it can."
            )
        elif self._failure(self.job.source):
            self.remarks.append(f"As with the source, {failure}")
        else:
            raise PrecisionError(
                f"The result does not run, so nothing was changed: {failure}",
                hint="name that node or its operator in `keep`.",
            )

    def _failure(self, model: Model) -> str:
        try:
            deque(map(self.job.load(None, model, optimize=True).run, self.job.feeds), maxlen=0)
        except GraphError as error:
            return error.message
        return ""

    def conclude(self, choice: Choice, nodes: Sequence[Node]) -> int:
        flows, plan, remarks = self._flows, self._plan, self.remarks
        limits, peaks = self._hazards.masks.limits, self._hazards.peaks
        if clamped := [
            limit
            for value, limit in limits.items()
            if peaks[value] > limit and any(map(plan.wants_half, flows.ports[value]))
        ]:
            remarks.append(
                f"Clamped: {counted(len(clamped), 'huge constant')} of masks or bounds, to "
                f"±{min(clamped):.5g}{' or more' * (len(set(clamped)) > 1)}."
            )
        graph = flows.model.graph
        if not self.job.keep_io and (
            wide := [repr(v.name) for v in [*graph.inputs, *graph.outputs] if v.dtype is FLOAT]
        ):
            remarks.append(f"These inputs and outputs have to stay float32: {some_of(wide)}.")
        if skipped := [f.name for f in flows.calls if f.body not in flows.graphs]:
            remarks.append(
                f"These functions stay as they are, as their calls differ in type: "
                f"{some_of(skipped)}. Inline them to have them converted."
            )
        if choices := [node.handle for node in self._choices.tipping]:
            remarks.append(
                "Near a tie, rounding can tip these to another whole number or index, and so "
                f"change a result by more than the feeds show: {some_of(choices)}."
            )
        return sum(self.job.weights_only or self._sites[node] in plan.sites for node in nodes)


class Float16(_Halves):
    half = DataType.DT_FLOAT16
    tolerance = 0.005
    opset = 7  # runtimes have no kernels before it


class BFloat16(_Halves):
    half = DataType.DT_BFLOAT16
    tolerance = 0.04
    opset = 13
