"""int8 and int4: which nodes are converted, and with what treatment."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import ClassVar

import numpy as np

from graphwright._analysis.weights import weight_bytes
from graphwright._errors import GraphError
from graphwright._ir import Model, Node, Value
from graphwright._ir.dtypes import FLOAT, DataType
from graphwright._passes.lowering import convert_model
from graphwright._passes.optimize.residuals import keep_residuals_apart
from graphwright._passes.optimize.rules.linear import (
    fold_batch_normalization,
    fold_bias,
    fold_scale,
)
from graphwright._passes.precision.integers.convolutions import Convolutions
from graphwright._passes.precision.integers.forms import Forms, run_rules
from graphwright._passes.precision.integers.observing import Samples, sample_rows
from graphwright._passes.precision.integers.outliers import (
    Treatment,
    for_int4,
    for_int8,
    for_unseen,
    some_columns,
)
from graphwright._passes.precision.integers.packings import Packing
from graphwright._passes.precision.integers.sensitivity import most_sensitive
from graphwright._passes.precision.integers.sites import WeightedNode, readers, site_of
from graphwright._passes.precision.keeping import all_nodes
from graphwright._passes.precision.report import counted
from graphwright._passes.precision.scheme import Job, Scheme
from graphwright._render.words import bytes_text, some_of
from graphwright._rewrite import Driver, Options, apply_rules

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
        self._sites: dict[Node, WeightedNode] = {}
        self._readers: dict[Value, list[Node]] = {}  # of each weight
        self._counts: Counter[tuple[tuple[Value, bool], str]] = Counter()
        self._int8: dict[Node, Packing] = {}
        self._int4: dict[Node, Packing] = {}
        self._convolutions = Convolutions(job)
        self._nested: set[Node] = set()  # in subgraphs
        self._lasting: list[str] = []  # remarks that hold only if something is converted

    def prepare(self) -> None:
        model, sites = self.job.model, self._find_sites()
        if not sites:
            return
        is_convolutional = _is_convolutional(sites)
        if is_convolutional:
            apply_rules(model, lambda: _Folder(self.job))
        needed = max(self.opset, _PER_CHANNEL_OPSET if is_convolutional else 0)
        if (opset := model.graph.opsets[""]) < needed:
            try:
                convert_model(model, needed)
            except GraphError as error:
                message = f"The integer operators need opset {needed}. {error.message}"
                raise GraphError(message, hint=error.hint) from None
            self._lasting = [f"The opset was raised from {opset} to {needed}."]

    def candidates(self) -> list[Node]:
        self._sites = {site.node: site for site in self._find_sites()}
        sites = self._sites.values()
        self._readers = {weights: readers(weights) for weights in {site.weights for site in sites}}
        self._counts = Counter((site.matrix_key, site.kind) for site in sites)
        self._nested = {node for node in self._sites if node.graph is not self.job.model.graph}
        self.remarks = _remarks_on_others(self.job.model, self._sites)
        return list(self._sites)

    def _find_sites(self) -> list[WeightedNode]:
        """None if most weights are integers already: what is left was left for a reason."""
        model = self.job.model
        sites = [site for node in all_nodes(model) if (site := site_of(node))]
        integers = sum(
            tensor.size
            for graph in model.graphs()
            for tensor in graph.initializers.values()
            if tensor.dtype
            in (DataType.DT_INT8, DataType.DT_UINT8, DataType.DT_INT4, DataType.DT_UINT4)
        )
        return [] if integers > _size(sites) else sites

    def study(self, nodes: Sequence[Node]) -> dict[Node, float]:
        is_convolutional = _is_convolutional(list(self._sites.values()))
        for node in nodes:
            if reason := self._obstacle(self._sites[node], is_convolutional):
                self.kept[node] = reason
        sites = [self._sites[node] for node in nodes if node not in self.kept]
        self._study_products([site for site in sites if site.kind == "product"])
        self._study_tables([site for site in sites if site.kind == "lookup"])
        convolutions = [site for site in sites if site.kind == "convolution"]
        self._convolutions.study(convolutions)
        estimates = {
            node: _TABLE_ERROR
            if self._sites[node].kind == "lookup"
            else packing.treatment.error or _UNSEEN_ERROR
            for node, packing in (self._int8 | self._int4).items()
        }
        for site in convolutions:
            if site.node not in self._convolutions.errors:
                self.kept[site.node] = "its values are not finite on the feeds"
        for node in [] if self.job.is_tolerance_given else self._convolutions.sensitive_start():
            self.kept[node] = "among the first convolutions, which would cause most of the error"
        return estimates | {
            n: e for n, e in self._convolutions.errors.items() if n not in self.kept
        }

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

    def _study_products(self, sites: Sequence[WeightedNode]) -> None:
        """Products that read one activation treat it alike, so that it is quantised once."""
        groups: dict[Value, list[WeightedNode]] = defaultdict(list)
        for site in sites:
            # Weights that meet several activations can be fitted to none.
            is_seen = site.node.graph is self.job.model.graph and self._sharers(site, "product") < 2
            if is_seen and not site.node.attributes.get("transA"):
                groups[site.x].append(site)
        depths = {x: group[0].depth for x, group in groups.items()}
        reads_tokens = any(site.kind == "lookup" for site in self._sites.values())
        samples = sample_rows(self.job, depths, reads_tokens)
        for x, sample in samples.by_value.items():
            group = groups[x]
            weights = np.concatenate([some_columns(site.matrix()) for site in group], axis=1)
            self._pack(group, for_int8(sample, weights), partial(for_int4, sample, weights))
        sharing: dict[tuple[Value, bool], list[WeightedNode]] = defaultdict(list)
        for site in sites:
            if site.node not in self._int8:
                sharing[site.matrix_key].append(site)
        for first, *others in sharing.values():
            self._pack([first], for_unseen(first.depth), Treatment)
            for packings in self._int8, self._int4:
                if first.node in packings:
                    packings.update({site.node: packings[first.node] for site in others})
        self._review(samples)

    def _pack(
        self, sites: Sequence[WeightedNode], eight: Treatment, four: Callable[[], Treatment]
    ) -> None:
        for site in sites:
            is_tied = self._sharers(site, "lookup")
            self._int8[site.node] = Packing(site, eight, "tied" if is_tied else "int8")
        if suited := list(filter(self._suits_int4, sites)):
            treatment = four()
            for site in suited:
                # onnxruntime fuses the standard form only if its weights are the node's alone,
                # and fails to load it if they are in another graph.
                is_own = (
                    self._sharers(site, "product") < 2 and site.node.graph is site.weights.graph
                )
                self._int4[site.node] = Packing(site, treatment, "int4" if is_own else "nbits")

    def _review(self, samples: Samples) -> None:
        """After every product has its packings."""

    def _study_tables(self, sites: Sequence[WeightedNode]) -> None:
        """A table that is also a product's weights stays one tensor."""
        shared = {p.site.matrix_key: p for p in self._int8.values()}
        for site in sites:
            own = Packing(site, Treatment(), "table")
            self._int8[site.node] = shared.setdefault(site.matrix_key, own)

    def _sharers(self, site: WeightedNode, kind: str) -> int:
        """How many sites of this kind read the same matrix the same way."""
        return self._counts[site.matrix_key, kind]

    def _suits_int4(self, site: WeightedNode) -> bool:
        return False

    def apply(self, nodes: Sequence[Node]) -> None:
        """Products that suit int4 and are not among the nodes get int8."""
        self._convert(nodes, {node: self._int8[node] for node in self._int4})

    def isolate(self, nodes: Sequence[Node]) -> None:
        self._convert(nodes, {})

    def _convert(self, nodes: Sequence[Node], others: Mapping[Node, Packing]) -> None:
        chosen = {n: self._int4.get(n) or self._int8[n] for n in nodes if n in self._int8}
        packings = {**others, **chosen}
        # A lookup gains nothing while the floats are stored for another node.
        for node in [node for node in packings if self._sites[node].kind == "lookup"]:
            if not all(reader in packings for reader in self._readers[self._sites[node].weights]):
                del packings[node]
        convolutions = {node for node in nodes if node not in self._int8}
        rules = Forms(packings).rules()
        rules += [self._convolutions.rule(convolutions)] if convolutions else []
        run_rules(self.job.model, rules)

    def count(self, nodes: Sequence[Node]) -> int:
        return sum(node.graph is None for node in nodes)

    def conclude(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            if node.graph is not None:
                is_lookup = self._sites[node].kind == "lookup"
                reason = "another node needs its table as floats" if is_lookup else ""
                self.kept[node] = reason or "the rewrite was refused"
        keep_residuals_apart(self.job.model)
        self.remarks += self._lasting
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


class Int4(Int8):
    """Products have blocks of int4 weights. What those do not suit, or would spoil, gets int8."""

    tolerance = 0.25
    opset = 21

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._sensitive: set[Node] = set()

    def _review(self, samples: Samples) -> None:
        """Where the user has set no aim, a few more bytes are spent where they do the most."""
        if self.job.is_tolerance_given:
            return
        seen = {node: each for node, each in self._int4.items() if each.treatment.error}
        self._sensitive = most_sensitive(self.job, seen, samples.longest, samples.most_rows)
        self._int4 = {n: each for n, each in self._int4.items() if n not in self._sensitive}

    def _suits_int4(self, site: WeightedNode) -> bool:
        return not self._sharers(site, "lookup")  # Gather takes no int4

    def conclude(self, nodes: Sequence[Node]) -> None:
        super().conclude(nodes)
        sensitive = [node for node in nodes if node in self._sensitive]
        self.kept |= dict.fromkeys(sensitive, "int8, as int4 would cause much error for its size")
        layouts = Counter(self._int4[node].layout for node in nodes if node in self._int4)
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
        if spared := len(self._int4) - four:
            self.remarks.append(
                f"Kept for the tolerance, and so int8: {counted(spared, 'product')}."
            )
        if eight := self.count(nodes) - four - len(sensitive):
            self.remarks.append(
                f"Tables, products that share them, and convolutions have int8: "
                f"{counted(eight, 'node')}."
            )


class _Folder(Driver):
    """A constant scale or shift after a Conv would leave floats between two integer nodes."""

    def __init__(self, job: Job) -> None:
        super().__init__(job.model, Options([fold_batch_normalization, fold_scale, fold_bias]))
        self._keep = job.keep

    def may_visit(self, node: Node) -> bool:
        makers = [value.producer for value in node.inputs if value and value.producer]
        is_free = not any(each in self._keep for each in [node, *makers])
        return is_free and any(m.op_type == "Conv" for m in makers) and super().may_visit(node)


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
