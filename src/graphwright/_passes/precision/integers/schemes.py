"""int8 and int4: which nodes are converted, and with what treatment."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import ClassVar

import numpy as np

from graphwright._analysis.weights import all_weights
from graphwright._errors import GraphError, counted
from graphwright._ir import Array, Node, Value
from graphwright._ir.dtypes import FLOAT, DataType
from graphwright._passes.optimize.residuals import keep_residuals_apart
from graphwright._passes.optimize.rules.linear import (
    fold_batch_normalization,
    fold_bias,
    fold_scale,
)
from graphwright._passes.optimize.rules.projections import feeds_cache
from graphwright._passes.precision.integers.convolutions import Convolutions
from graphwright._passes.precision.integers.forms import Forms, Range, run_rules, treated
from graphwright._passes.precision.integers.grids import BLOCK
from graphwright._passes.precision.integers.observing import Sample, calibrate, sample_rows
from graphwright._passes.precision.integers.outliers import (
    Treatment,
    for_int4,
    for_int8,
    for_unseen,
    some_columns,
)
from graphwright._passes.precision.integers.packings import Layout, Packing
from graphwright._passes.precision.integers.sites import HALVES, WeightedNode, readers, sites_of
from graphwright._passes.precision.integers.storage import fitted_steps, store
from graphwright._passes.precision.integers.widening import widen
from graphwright._passes.precision.job import LENGTH, Job, made_up_feeds
from graphwright._passes.precision.keeping import all_nodes
from graphwright._passes.precision.scheme import STORED_16, Choice, Form, Scheme
from graphwright._rewrite import Driver, Options, apply_rules

_PACKED = (DataType.DT_INT8, DataType.DT_UINT8, DataType.DT_INT4, DataType.DT_UINT4)
_STORED = {Form.INT4: Form.STORED_INT4, Form.INT8: Form.STORED_INT8}  # for integer arithmetic
_DEEPEST = 1 << 16  # products by int8 whose sum is sure to fit int32
_QUICK_BLOCK = 128  # onnxruntime reads a prompt 1.1 to 1.4 times as fast as with 32
_EARLY_SHARE = 0.9  # of a decoder's products
_STEM_SHARE = 0.1  # of the weights
_UNSEEN_ERROR = 0.01  # an estimate, where no activation tells


class Int8(Scheme):
    """Products quantise their activations as they run; convolutions have calibrated ranges."""

    tolerance = 0.1
    ladder: ClassVar[Sequence[Form]] = (Form.INT8, Form.STORED_INT8, *STORED_16)
    opset = 13
    rows: ClassVar[int] = 192  # of each activation that are kept

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._packings: dict[Form, dict[Node, Packing]] = {Form.INT8: {}, Form.INT4: {}}
        self._least: dict[Node, Form] = {}  # the lowest form that each node has
        self._spared: set[Node] = set()  # from int4
        self._ranges: dict[Node, Range] = {}  # of static products
        self._convolutions, self._steps_of = Convolutions(job), cache(fitted_steps)

    def prepare(self) -> None:
        if not self._is_converted() and widen(self.job):
            self.remarks.append("What computed in 16 bits now computes in float32 or on integers.")
        if sites := self._find_sites():
            if _is_convolutional(sites):
                apply_rules(self.job.model, lambda: _Folder(self.job))
            super().prepare()

    def candidates(self) -> list[Node]:
        self._all = self._find_sites()
        self._sites = {site.node: site for site in self._all}
        # How many sites of each kind read the same matrix the same way.
        self._sharers = Counter((site.matrix_key, site.kind) for site in self._all)
        self._nested = {node for node in self._sites if node.graph is not self.job.model.graph}
        return list(self._sites)

    def _is_converted(self) -> bool:
        """Whether most weights are integers already: what is left was left for a reason."""
        matrices = [tensor for _, tensor in all_weights(self.job.model) if len(tensor.shape) > 1]
        integers = sum(tensor.size for tensor in matrices if tensor.dtype in _PACKED)
        return integers > sum(t.size for t in matrices if t.dtype in (FLOAT, *HALVES))

    def _find_sites(self) -> list[WeightedNode]:
        nodes = () if self._is_converted() else all_nodes(self.job.model)
        return [site for node in nodes for site in sites_of(node)]

    def study(self, nodes: Sequence[Node]) -> dict[Node, float]:
        job, is_convolutional = self.job, _is_convolutional(self._all)
        for site in self._all:
            is_finite = all(np.isfinite(piece).all() for piece in site.tensor.pieces())
            if not is_finite and site.node not in job.keep:
                self.kept[site.node] = "its weights are not finite"
        nodes = [node for node in nodes if node not in self.kept]
        sites = [] if job.weights_only else [self._sites[node] for node in nodes]
        products = [site for site in sites if site.kind == "product" and site.depth <= _DEEPEST]
        self._study_matrices(products, [site for site in sites if site.kind == "lookup"])
        convolutions = [s for s in sites if s.kind == "convolution" and s.node not in self._nested]
        if convolutions and is_convolutional and not job.is_real:
            self.remarks.append("Convolutions compute in float32: their ranges need real feeds.")
        elif is_convolutional or job.is_static:  # the stem of a transformer is not worth a range
            self._convolutions.study(convolutions)
        errors = dict(self._convolutions.errors)
        for packings in self._packings.values():
            errors |= {node: packing.treatment.error for node, packing in packings.items()}
        for node in nodes:
            least = Form.INT4 if node in self._packings[Form.INT4] else Form.INT8
            self._least[node] = least if node in errors else Form.STORED_INT8
            if job.weights_only and self._sites[node].kind == "product":
                self._least[node] = _STORED[self.ladder[0]]
        is_free = not (job.is_tolerance_given or job.is_static)
        self._start = set(self._convolutions.sensitive_start() if is_free else ())
        return {node: errors.get(node) or _UNSEEN_ERROR for node in nodes}

    def _study_matrices(self, products: list[WeightedNode], tables: list[WeightedNode]) -> None:
        """Products that read one activation treat it alike, so that it is quantised once."""
        job, packings = self.job, self._packings[Form.INT8]
        visible = [site for site in products if site.node not in self._nested]
        visible = [site for site in visible if not site.node.attributes.get("transA")]
        groups: dict[Value, list[WeightedNode]] = defaultdict(list)
        for site in filter(self._is_alone, visible):  # shared weights can be fitted to none
            groups[site.x].append(site)
        depths = {x: group[0].depth for x, group in groups.items()}
        samples = sample_rows(job, job.fitting, depths, self.rows)
        if tables and all(len(sample()) < LENGTH for sample in samples.values()):
            with suppress(GraphError):  # one step shows too little, and any tokens are valid
                more = made_up_feeds(job.model)[1]
                samples = sample_rows(job, [*job.fitting, more], depths, self.rows)
        self._groups = [(sample, groups[x]) for x, sample in samples.items()]
        fitted = self._fitted(
            partial(for_int8, is_static=job.is_static, is_rough=bool(self._spared))
        )
        shared: dict[tuple[Value, bool], Packing] = {}
        for site in products:
            layout: Layout = "tied" if self._sharers[site.matrix_key, "lookup"] else "int8"
            treatment = fitted.get(site) or for_unseen(site.depth)
            shared.setdefault(site.matrix_key, Packing(site, treatment, layout))
        for site in products + tables:  # a table that is also a product's weights stays one tensor
            table = Packing(site, Treatment(), "table")
            packings[site.node] = shared.setdefault(site.matrix_key, table)
        if job.is_static:
            inputs = {
                site.node: (site.x, partial(treated, packings[site.node].treatment, site.depth))
                for site in visible
            }
            self._ranges, _ = calibrate(job, inputs, {})
            for node in {site.node for site in products} - self._ranges.keys():
                del packings[node]

    def _is_alone(self, site: WeightedNode) -> bool:
        return self._sharers[site.matrix_key, "product"] < 2

    def _fitted(self, fit: Callable[[Sample, Array], Treatment]) -> dict[WeightedNode, Treatment]:
        """For the products whose activations have been seen."""
        fitted: dict[WeightedNode, Treatment] = {}
        for sample, group in self._groups:
            weights = np.concatenate([some_columns(site.matrix()) for site in group], axis=1)
            fitted |= dict.fromkeys(group, fit(sample, weights))
        return fitted

    def form(self, node: Node, rung: Form) -> Form:
        if node in self._start and node not in self.idle:
            return max(rung, Form.STORED_HALF)
        form = max(rung, self._least[node])
        return _STORED.get(form, form) if node in self.idle else form

    def wagers(self) -> Sequence[Collection[Node]]:
        nodes = {node for node, form in self._least.items() if form in _STORED} - self.idle
        if self.job.is_static or not nodes:
            return ()
        convolutions = nodes & self._convolutions.errors.keys()
        return [nodes, convolutions] if convolutions and convolutions != nodes else [nodes]

    def build(self, choice: Choice) -> None:
        packings = {
            node: packing
            for node, form in choice.items()
            if (packing := self._packings.get(form, {}).get(node))
        }
        for node in [node for node in choice if node.op_type == "Gather" and node not in self.idle]:
            # It goes on reading int8 while it can, but gains nothing beside stored floats.
            others = [other for other in readers(self._sites[node].weights) if other is not node]
            packing = self._packings[Form.INT8].get(node)
            packings.pop(node, None)
            if packing and choice[node] < Form.HALF and all(n in packings for n in others):
                packings[node] = packing
        convolutions = {n for n in self._convolutions.errors if choice.get(n) is Form.INT8}
        stored = {}  # each in the most exact form that any of its readers is to have
        for weights, site in {site.weights: site for site in self._all}.items():
            if all(node in choice for node in readers(weights)):
                form = max(choice[node] for node in readers(weights))
                stored[weights] = site, _STORED.get(form, form)
        rules = [Forms(packings, self._ranges).rule()]
        rules += [self._convolutions.rule(convolutions)] if convolutions else []
        run_rules(self.job.model, rules)
        pinned = self.job.model.pinned_values()
        self._done = {*packings, *convolutions}
        self._done |= {site.node for site in self._all if site.weights in stored}
        for weights, (site, form) in stored.items():
            if weights.graph and weights.uses and not (weights.is_output or weights in pinned):
                store(site, form, self._steps_of)

    def conclude(self, choice: Choice, nodes: Sequence[Node]) -> int:
        left = {node for node in nodes if node not in self._done}
        self.kept |= dict.fromkeys(left, "another node needs its weights as floats")
        first = self._start.intersection(nodes) - self.idle
        self.kept |= dict.fromkeys(first, "among the first convolutions, which cause most error")
        keep_residuals_apart(self.job.model)
        if nested := len(self._nested.intersection(nodes)):
            self.remarks.append(
                f"Converted in subgraphs: {counted(nested, 'node')}. The error covers only the "
                "branches that the feeds take."
            )
        fixed = [*self._convolutions.errors, *self._ranges]
        if calibrated := sum(choice.get(node) is Form.INT8 for node in fixed):
            self.remarks.append(
                f"The ranges of {counted(calibrated, 'node')} are those of the feeds: larger "
                "activations will be clipped."
            )
        if self.idle:
            self.remarks.append(
                f"{counted(len(self.idle), 'node')} would be slower on integers on this CPU, and "
                "so only the weights are small: a runtime expands them as it loads the model."
            )
        return len(nodes) - len(left | first)


class Int4(Int8):
    """Products have blocks of int4 weights. What those do not suit gets int8."""

    tolerance = 0.25
    ladder = (Form.INT4, *Int8.ladder)
    opset = 21
    rows = 2048
    overfit = 1.3  # GPTQ rounds for those very rows

    def _study_matrices(self, products: list[WeightedNode], tables: list[WeightedNode]) -> None:
        # In a decoder these cause most error for their size, so sparing them pays for large blocks.
        self._spared = {site.node for site in products if feeds_cache(site.node)}
        if self._spared:
            self._spared |= {site.node for site in products[int(_EARLY_SHARE * len(products)) :]}
        super()._study_matrices(products, tables)
        block = _QUICK_BLOCK if self._spared else BLOCK
        fitted = self._fitted(partial(for_int4, is_tested=bool(self.job.held_out), block=block))
        eight, like = self._packings[Form.INT8], dict[Packing, Packing]()
        for packing in dict.fromkeys(eight.values()):
            # Gather takes no int4.
            if packing.layout == "int8" and packing.site.node not in self._spared:
                # onnxruntime fuses the standard form only if its weights are the node's alone,
                # and fails to load it if they are in another graph.
                site = packing.site
                is_own = self._is_alone(site) and site.node.graph is site.weights.graph
                layout: Layout = "int4" if is_own else "nbits"
                like[packing] = Packing(site, fitted.get(site, Treatment()), layout)
        self._packings[Form.INT4] = {n: like[each] for n, each in eight.items() if each in like}

    def conclude(self, choice: Choice, nodes: Sequence[Node]) -> int:
        fours = [self._packings[Form.INT4][node] for node in nodes if choice[node] is Form.INT4]
        if spared := sum(choice[node] is Form.INT8 for node in self._spared.intersection(nodes)):
            self.remarks.append(
                f"int8 is kept for {counted(spared, 'product')}, before a cache or near the end."
            )
        if own := sum(packing.layout == "nbits" for packing in fours):
            self.remarks.append(
                f"com.microsoft.MatMulNBits stands for {counted(own, 'product')} whose weights are "
                "shared or in an outer graph: onnxruntime has no other fast form for those."
            )
        return super().conclude(choice, nodes)


class _Folder(Driver):
    """A constant scale or shift after a Conv would leave floats between two integer nodes."""

    def __init__(self, job: Job) -> None:
        super().__init__(job.model, Options([fold_batch_normalization, fold_scale, fold_bias]))
        self._keep = job.keep

    def may_visit(self, node: Node) -> bool:
        makers = [value.producer for value in node.inputs if value and value.producer]
        is_free = not any(each in self._keep for each in [node, *makers])
        return is_free and any(m.op_type == "Conv" for m in makers) and super().may_visit(node)


def _size(sites: Iterable[WeightedNode]) -> int:
    return sum({site.weights: site.tensor.size for site in sites}.values())


def _is_convolutional(sites: Sequence[WeightedNode]) -> bool:
    """False if its convolutions are only the stem of a transformer."""
    convolutions = [site for site in sites if site.kind == "convolution"]
    is_most = 2 * len(convolutions) >= len(sites)
    return is_most or _size(convolutions) >= _STEM_SHARE * _size(sites)
