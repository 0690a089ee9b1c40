"""int8 and int4: which nodes are converted, and with what treatment."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import ClassVar

import numpy as np

from graphwright._analysis.weights import all_weights, weight_bytes
from graphwright._errors import counted, some_of
from graphwright._ir import Array, Model, Node, Value
from graphwright._ir.dtypes import FLOAT, DataType
from graphwright._passes.optimize.residuals import keep_residuals_apart
from graphwright._passes.optimize.rules.linear import (
    fold_batch_normalization,
    fold_bias,
    fold_scale,
)
from graphwright._passes.precision.integers.convolutions import Convolutions
from graphwright._passes.precision.integers.forms import Forms, run_rules
from graphwright._passes.precision.integers.observing import Sample, sample_rows
from graphwright._passes.precision.integers.outliers import (
    Treatment,
    for_int4,
    for_int8,
    for_unseen,
    some_columns,
)
from graphwright._passes.precision.integers.packings import Layout, Packing
from graphwright._passes.precision.integers.sensitivity import most_sensitive
from graphwright._passes.precision.integers.sites import WeightedNode, readers, site_of
from graphwright._passes.precision.keeping import all_nodes
from graphwright._passes.precision.scheme import Job, Scheme
from graphwright._render.words import bytes_text
from graphwright._rewrite import Driver, Options, apply_rules

_PACKED = (DataType.DT_INT8, DataType.DT_UINT8, DataType.DT_INT4, DataType.DT_UINT4)
_DEEPEST = 1 << 16  # products by int8 whose sum is sure to fit int32
_STEM_SHARE = _NOTABLE_SHARE = 0.1  # of the weights
_PER_CHANNEL_OPSET = 13
_TABLE_ERROR, _UNSEEN_ERROR = 0.005, 0.03  # estimates, where no activation tells


class Int8(Scheme):
    """Products quantise their activations as they run; convolutions have calibrated ranges."""

    tolerance = 0.1
    opset: ClassVar[int] = 11

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._packings: dict[Node, Packing] = {}
        self._fallbacks: dict[Node, Packing] = {}  # for the nodes that the search leaves out
        self._convolutions = Convolutions(job)

    def prepare(self) -> None:
        if not (sites := self._find_sites()):
            return
        if is_convolutional := _is_convolutional(sites):
            apply_rules(self.job.model, lambda: _Folder(self.job))
        needed = max(self.opset, _PER_CHANNEL_OPSET if is_convolutional else 0)
        self.require_opset(needed, "The integer operators need")

    def candidates(self) -> list[Node]:
        self._sites = {site.node: site for site in self._find_sites()}
        # How many sites of each kind read the same matrix the same way.
        self._sharers = Counter((site.matrix_key, site.kind) for site in self._sites.values())
        self._nested = {node for node in self._sites if node.graph is not self.job.model.graph}
        self.remarks = _remarks_on_others(self.job.model, self._sites)
        return list(self._sites)

    def _find_sites(self) -> list[WeightedNode]:
        """None if most weights are integers already: what is left was left for a reason."""
        model = self.job.model
        sites = [site for node in all_nodes(model) if (site := site_of(node))]
        integers = sum(t.size for _, t in all_weights(model) if t.dtype in _PACKED)
        return [] if integers > _size(sites) else sites

    def study(self, nodes: Sequence[Node]) -> dict[Node, float]:
        is_convolutional = _is_convolutional(list(self._sites.values()))
        for node in nodes:
            if reason := self._obstacle(self._sites[node], is_convolutional):
                self.kept[node] = reason
        sites = [self._sites[node] for node in nodes if node not in self.kept]
        self._study_matrices([site for site in sites if site.kind != "convolution"])
        convolutions = [site for site in sites if site.kind == "convolution"]
        self._convolutions.study(convolutions)
        errors = self._convolutions.errors
        for site in convolutions:
            if site.node not in errors:
                self.kept[site.node] = "its values are not finite on the feeds"
        for node in [] if self.job.is_tolerance_given else self._convolutions.sensitive_start():
            self.kept[node] = "among the first convolutions, which would cause most of the error"
        estimates = {node: _estimate(node, packing) for node, packing in self._packings.items()}
        return estimates | {n: e for n, e in errors.items() if n not in self.kept}

    def _obstacle(self, site: WeightedNode, is_convolutional: bool) -> str:
        if site.kind == "convolution" and not is_convolutional:
            return "a convolution with too few of the weights to be worth a fixed range"
        if site.kind == "convolution" and site.node.graph is not self.job.model.graph:
            return "a convolution in a subgraph, where its ranges cannot be seen"
        if site.kind == "product" and site.depth > _DEEPEST:
            return "its sums could overflow int32"
        if not all(np.isfinite(piece).all() for piece in site.tensor.pieces()):
            return "its weights are not finite"
        return ""

    def _study_matrices(self, sites: Sequence[WeightedNode]) -> None:
        """Products that read one activation treat it alike, so that it is quantised once."""
        products = [site for site in sites if site.kind == "product"]
        groups: dict[Value, list[WeightedNode]] = defaultdict(list)
        for site in products:
            # Weights that meet several activations can be fitted to none.
            is_seen = site.node not in self._nested and self._is_alone(site)
            if is_seen and not site.node.attributes.get("transA"):
                groups[site.x].append(site)
        depths = {x: group[0].depth for x, group in groups.items()}
        reads_tokens = any(site.kind == "lookup" for site in self._sites.values())
        self._samples = sample_rows(self.job, depths, reads_tokens)
        self._groups = [(sample, groups[x]) for x, sample in self._samples.by_value.items()]
        fitted = self._fitted(for_int8)
        shared: dict[tuple[Value, bool], Packing] = {}
        for site in products:
            layout: Layout = "tied" if self._sharers[site.matrix_key, "lookup"] else "int8"
            treatment = fitted.get(site) or for_unseen(site.depth)
            shared.setdefault(site.matrix_key, Packing(site, treatment, layout))
        for site in sites:  # a table that is also a product's weights stays one tensor
            table = Packing(site, Treatment(), "table")
            self._packings[site.node] = shared.setdefault(site.matrix_key, table)

    def _is_alone(self, site: WeightedNode) -> bool:
        return self._sharers[site.matrix_key, "product"] < 2

    def _fitted(self, fit: Callable[[Sample, Array], Treatment]) -> dict[WeightedNode, Treatment]:
        """For the products whose activations have been seen."""
        fitted: dict[WeightedNode, Treatment] = {}
        for sample, group in self._groups:
            weights = np.concatenate([some_columns(site.matrix()) for site in group], axis=1)
            fitted |= dict.fromkeys(group, fit(sample, weights))
        return fitted

    def apply(self, nodes: Sequence[Node]) -> None:
        self._convert(nodes, self._fallbacks)

    def isolate(self, nodes: Sequence[Node]) -> None:
        self._convert(nodes, {})

    def _convert(self, nodes: Sequence[Node], others: dict[Node, Packing]) -> None:
        packings = others | {node: self._packings[node] for node in nodes if node in self._packings}
        # A lookup gains nothing while the floats are stored for another node.
        for node in [node for node in packings if node.op_type == "Gather"]:
            if not all(reader in packings for reader in readers(self._sites[node].weights)):
                del packings[node]
        convolutions = {node for node in nodes if node not in self._packings}
        rules = [Forms(packings).rule()]
        rules += [self._convolutions.rule(convolutions)] if convolutions else []
        run_rules(self.job.model, rules)

    def conclude(self, nodes: Sequence[Node]) -> int:
        left = [node for node in nodes if node.graph is not None]
        for node in left:
            reason = "another node needs its table as floats" * (node.op_type == "Gather")
            self.kept[node] = reason or "the rewrite was refused"
        keep_residuals_apart(self.job.model)
        if nested := len(self._nested.intersection(nodes)):
            self.remarks.append(
                f"Converted in subgraphs: {counted(nested, 'node')}. The error covers only the "
                "branches that the feeds take."
            )
        if calibrated := sum(node in self._convolutions.errors for node in nodes):
            self.remarks.append(
                f"The ranges of {counted(calibrated, 'convolution')} are those of the feeds: "
                "larger activations will be clipped."
            )
        return len(nodes) - len(left)


class Int4(Int8):
    """Products have blocks of int4 weights. What those do not suit, or would spoil, gets int8."""

    tolerance = 0.25
    opset = 21

    def _study_matrices(self, sites: Sequence[WeightedNode]) -> None:
        super()._study_matrices(sites)
        fitted, eight = self._fitted(for_int4), self._packings
        like: dict[Packing, Packing] = {}
        for packing in dict.fromkeys(eight.values()):
            if packing.layout == "int8":  # Gather takes no int4
                # onnxruntime fuses the standard form only if its weights are the node's alone,
                # and fails to load it if they are in another graph.
                site = packing.site
                is_own = self._is_alone(site) and site.node.graph is site.weights.graph
                layout: Layout = "int4" if is_own else "nbits"
                like[packing] = Packing(site, fitted.get(site, Treatment()), layout)
        four = {node: like[packing] for node, packing in eight.items() if packing in like}
        seen = {node: packing for node, packing in four.items() if packing.treatment.error}
        self._sensitive = most_sensitive(self.job, seen, self._samples)
        self._fallbacks = {node: eight[node] for node in four if node not in self._sensitive}
        self._packings |= {node: four[node] for node in self._fallbacks}

    def conclude(self, nodes: Sequence[Node]) -> int:
        count = super().conclude(nodes)
        sensitive = [node for node in nodes if node in self._sensitive]
        self.kept |= dict.fromkeys(sensitive, "int8, as int4 would cause much error for its size")
        layouts = Counter(self._packings[node].layout for node in nodes if node in self._fallbacks)
        four = layouts.total()
        if standard := layouts["int4"]:
            self.remarks.append(
                f"In {counted(standard, 'product')}, DequantizeLinear reads int4 weights. "
                "onnxruntime fuses it with its MatMul into MatMulNBits as it loads the model."
            )
        if own := layouts["nbits"]:
            self.remarks.append(
                f"com.microsoft.MatMulNBits stands for {counted(own, 'product')} whose weights are "
                "shared or in an outer graph: onnxruntime has no other fast form for those."
            )
        if spared := len(self._fallbacks) - four:
            self.remarks.append(
                f"Kept for the tolerance, and so int8: {counted(spared, 'product')}."
            )
        if eight := count - four - len(sensitive):
            self.remarks.append(
                f"Tables, products that share them, and convolutions have int8: "
                f"{counted(eight, 'node')}."
            )
        return count


class _Folder(Driver):
    """A constant scale or shift after a Conv would leave floats between two integer nodes."""

    def __init__(self, job: Job) -> None:
        super().__init__(job.model, Options([fold_batch_normalization, fold_scale, fold_bias]))
        self._keep = job.keep

    def may_visit(self, node: Node) -> bool:
        makers = [value.producer for value in node.inputs if value and value.producer]
        is_free = not any(each in self._keep for each in [node, *makers])
        return is_free and any(m.op_type == "Conv" for m in makers) and super().may_visit(node)


def _estimate(node: Node, packing: Packing) -> float:
    return _TABLE_ERROR if node.op_type == "Gather" else packing.treatment.error or _UNSEEN_ERROR


def _remarks_on_others(model: Model, sites: Collection[Node]) -> list[str]:
    """Says why the model will not shrink as much as expected."""
    sizes: dict[DataType, int] = Counter()
    operators: set[str] = set()
    for value in {v for node in all_nodes(model) for v in node.inputs if v and v.tensor}:
        assert value.tensor is not None
        is_matrix = sum(size > 1 for size in value.tensor.shape) > 1
        if is_matrix and not any(node in sites for node in readers(value)):
            sizes[value.tensor.dtype] += value.tensor.nbytes
            if value.tensor.dtype is FLOAT:
                operators.update(node.op_type for node in readers(value))
    notable, remarks = _NOTABLE_SHARE * weight_bytes(model), []
    if sizes[FLOAT] > notable:
        remarks.append(
            f"{bytes_text(sizes[FLOAT])} of weights stay float32, in {some_of(sorted(operators))}: "
            "only the second matrix of a MatMul or Gemm, tables and Conv filters become integers."
        )
    if sizes[DataType.DT_FLOAT16] + sizes[DataType.DT_BFLOAT16] > notable:
        remarks.append("Weights of 16 bits are not quantised: start from the float32 model.")
    return remarks


def _size(sites: Iterable[WeightedNode]) -> int:
    return sum({site.weights: site.tensor.size for site in sites}.values())


def _is_convolutional(sites: Sequence[WeightedNode]) -> bool:
    """False if its convolutions are only the stem of a transformer."""
    convolutions = [site for site in sites if site.kind == "convolution"]
    is_most = 2 * len(convolutions) >= len(sites)
    return is_most or _size(convolutions) >= _STEM_SHARE * _size(sites)
