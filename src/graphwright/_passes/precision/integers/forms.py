"""The nodes that stand for a product or a lookup with integer weights."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Mapping

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import VARIES
from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node as NodeView
from graphwright._ir import Array, ArrayTensor, Model, Node, Tensor, Value
from graphwright._ir.dtypes import FLOAT
from graphwright._passes.optimize.catalogue import TARGET_OPSET
from graphwright._passes.precision.integers import grids
from graphwright._passes.precision.integers.outliers import Treatment
from graphwright._passes.precision.integers.packings import Packing
from graphwright._passes.precision.integers.sites import WeightedNode
from graphwright._rewrite import Driver, Options, Rule, apply_rules, rewrite
from graphwright._rewrite.queries import operand, producer

_LEAST_PEAK = 1e-30  # so that a row of zeros can be divided by its peak
_ON_INTEGERS = 4  # MatMulNBits' accuracy level, as onnxruntime's own fusion sets it
Range = tuple[float, float]


class Forms:
    """The rule of one run, which builds what several nodes share once."""

    def __init__(self, packings: Mapping[Node, Packing], ranges: Mapping[Node, Range]) -> None:
        """A product without a range finds one for each row, as it runs."""
        self._packings, self._ranges = packings, ranges
        self._shared: dict[Hashable, list[TensorHolder]] = {}

    def rule(self) -> Rule:
        @rewrite(p.MatMul(), p.Gemm(), p.Gather())
        def quantize_weights(root: NodeView) -> TensorHolder | None:
            """A product reads integers. Of a table, only what is looked up becomes floats."""
            if (packing := self._packings.get(root._node)) is None:
                return None
            if root.op_type == "Gather":
                return self._lookup(operand(root, 1), packing)
            return self._product(root, packing)

        return quantize_weights

    def _product(self, root: NodeView, packing: Packing) -> TensorHolder:
        x, settings = operand(root, 0), root.attributes
        if settings.get("transA"):
            x = op.Transpose(x, perm=[1, 0])
        key = x._space.graph, x._value, packing.treatment
        (x,) = self._once(key, lambda: [treated(packing.treatment, packing.site.depth, x)])
        bounds = self._ranges.get(root._node)
        y = self._by_int4(x, packing) if packing.is_int4 else self._by_int8(x, packing, bounds)
        if (alpha := settings.get("alpha", 1)) != 1:
            y = op.Mul(y, alpha)
        bias, beta = [*root.inputs, None][2], settings.get("beta", 1)
        if bias is None or not beta:
            return y
        return op.Add(y, bias if beta == 1 else op.Mul(bias, beta))

    def _by_int8(self, x: TensorHolder, packing: Packing, bounds: Range | None) -> TensorHolder:
        key = x._space.graph, x._value, bounds
        x, *peaks = self._once(key, lambda: self._quantized(x, bounds, packing.site.depth))
        weights, steps = self._constants(x, packing)
        if packing.layout == "tied":
            weights = op.Transpose(weights, perm=[1, 0])  # a runtime does it once, as it loads
        y = op.MatMul(x, op.DequantizeLinear(weights, steps, zero_points(x, packing.site), axis=1))
        return op.Mul(y, peaks[0]) if peaks else y

    def _quantized(self, x: TensorHolder, bounds: Range | None, depth: int) -> list[TensorHolder]:
        """Rounded; and each row's peak, if it was divided by that. No row then touches another."""
        if bounds:
            return [paired(x, *grids.activation_grid(*bounds, is_symmetric=True))]
        space, is_positive = x._space, producer(x, "Relu") is not None
        peaks = op.Add(op.ReduceMax(x if is_positive else op.Abs(x), axes=[-1]), _LEAST_PEAK)
        step, zero = (
            np.float32(1 / (255 if is_positive else 127)),
            np.uint8(0 if is_positive else 128),
        )
        if space.graph.opsets[""] < TARGET_OPSET or {None, VARIES} & {*(peaks.shape or [None])}:
            return [paired(op.Div(x, peaks), step, zero), peaks]
        # With each row as a block, onnxruntime divides as it rounds, which saves a pass.
        key = space.graph, peaks.shape, zero
        (zeros,) = self._once(key, lambda: [op.Expand(zero, op.Shape(peaks))])
        rounded = op.QuantizeLinear(x, op.Mul(peaks, step), zeros, axis=-1, block_size=depth)
        return [op.DequantizeLinear(rounded, step, zero), peaks]

    def _by_int4(self, x: TensorHolder, packing: Packing) -> TensorHolder:
        constants, space, site = self._constants(x, packing), x._space, packing.site
        block = packing.treatment.block
        if packing.layout == "int4":
            y = op.MatMul(x, op.DequantizeLinear(*constants, axis=0, block_size=block))
            # onnxruntime would join it to these, and then expand the weights in each run.
            after = {site.node.op_type, *(user.op_type for user in site.node.output.users)}
            if block > grids.BLOCK and (y.rank or 0) > 2 and not isinstance(y.shape[-2], int):
                after.discard("Add")  # only with fixed sizes, and a decoder's length stays free
            return op.Sum([y]) if after & {"Gemm", "Add", "Relu", "Clip"} else y
        sizes = {"K": site.depth, "N": site.columns, "bits": 4, "block_size": block}
        node = space.add_node(
            space.operator("com.microsoft", "MatMulNBits"),
            [each._value for each in [x, *constants]],
            sizes | {"accuracy_level": _ON_INTEGERS},
        )
        return hold(space, node.output)

    def _lookup(self, indices: TensorHolder, packing: Packing) -> TensorHolder:
        table, steps = self._constants(indices, packing)
        entries, steps = op.Cast(op.Gather(table, indices), to=FLOAT), op.Gather(steps, indices)
        if packing.layout == "table":
            return _resized(op.Mul(entries, steps), 2, packing.site.depth)
        entries, treatment = op.Mul(entries, op.Unsqueeze(steps, axes=[-1])), packing.treatment
        if treatment.rotation is not None:
            entries = _rotated(entries, treatment.rotation.T, packing.site.depth)
        return entries if treatment.smoothing is None else op.Mul(entries, 1 / treatment.smoothing)

    def _constants(self, beside: TensorHolder, packing: Packing) -> list[TensorHolder]:
        def make() -> list[TensorHolder]:
            return [constant_for(beside, packing.site, *each) for each in packing.tensors().items()]

        return self._once(packing, make)

    def _once(self, key: Hashable, make: Callable[[], list[TensorHolder]]) -> list[TensorHolder]:
        made = self._shared.get(key)
        if made is None or made[0]._value.graph is None:  # a refused rule's work is taken back
            made = self._shared[key] = make()
        return made


def run_rules(model: Model, rules: list[Rule]) -> None:
    apply_rules(model, lambda: Driver(model, Options(rules, max_growth=sys.maxsize)))


def constant_for(
    beside: TensorHolder, site: WeightedNode, suffix: str, tensor: Tensor
) -> TensorHolder:
    """Named after the site's weights and in their graph, where all their readers can see it."""
    space, graph = beside._space, site.weights.graph
    assert graph is not None
    name = space.model.free_name(f"{site.weights.name}_{suffix}")
    return hold(space, graph.add_initializer(Value.constant(tensor, name)))


def zero_points(beside: TensorHolder, site: WeightedNode) -> TensorHolder:
    """Not shared: with `session.x64quantprecision`, onnxruntime replaces each one."""
    return constant_for(beside, site, "zero_point", ArrayTensor(np.zeros(site.columns, np.int8)))


def treated(treatment: Treatment, depth: int, x: TensorHolder) -> TensorHolder:
    if treatment.smoothing is not None:
        x = op.Mul(x, 1 / treatment.smoothing)
    return x if treatment.rotation is None else _rotated(x, treatment.rotation, depth)


def _rotated(x: TensorHolder, rotation: Array, depth: int) -> TensorHolder:
    size = len(rotation)
    return _resized(op.MatMul(_resized(x, 1, depth // size, size), rotation), 2, depth)


def _resized(x: TensorHolder, count: int, *sizes: int) -> TensorHolder:
    """With these sizes in place of its last `count` axes."""
    if x.rank is not None:  # 0 copies a size, which also suits an empty tensor
        return op.Reshape(x, [0] * (x.rank - count) + list(sizes))
    return op.Reshape(x, op.Concat([op.Slice(op.Shape(x), [0], [-count]), np.array(sizes)], axis=0))


def paired(x: TensorHolder, step: np.float32, zero: np.integer) -> TensorHolder:
    return op.DequantizeLinear(op.QuantizeLinear(x, step, zero), step, zero)
