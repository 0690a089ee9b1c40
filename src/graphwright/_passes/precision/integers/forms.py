"""The nodes that stand for a product or a lookup with integer weights."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node as NodeView
from graphwright._ir import Array, ArrayTensor, Node, Tensor, Value
from graphwright._ir.dtypes import FLOAT, DataType
from graphwright._passes.precision.derived import DerivedTensor
from graphwright._passes.precision.integers import grids
from graphwright._passes.precision.integers.sites import Site
from graphwright._passes.precision.integers.treatments import Treatment
from graphwright._rewrite import Rule, rewrite
from graphwright._rewrite.queries import operand

_LEAST_PEAK = 1e-30  # so that a row of zeros can be divided by its peak


@dataclass(eq=False)
class Packing:
    """A matrix as integers, for all nodes that read it. Only its steps are held."""

    site: Site
    treatment: Treatment
    bits: int = 8
    is_table: bool = False  # stored with a column to a row, for lookups

    @cached_property
    def grid(self) -> tuple[Array, ...]:
        """The steps, and for int4 the zero points."""
        matrix, importance = self.site.matrix(), self.treatment.importance
        slabs = (slab for _, slab in grids.slabs(matrix, self.treatment.smoothing))
        if self.bits == 8:
            steps = grids.paired_steps if self.site.kind == "product" else grids.int8_steps
            return (np.concatenate([steps(slab) for slab in slabs]),)
        if importance is None:
            importance = np.ones(len(matrix), np.float32)
        parts = zip(*(grids.int4_grids(slab, importance) for slab in slabs), strict=True)
        return tuple(np.concatenate(part, axis=1) for part in parts)

    def integers(self) -> Tensor:
        site, grid, smoothing = self.site, self.grid, self.treatment.smoothing

        def compute() -> Array:
            if self.bits == 4:
                return grids.to_uint4(site.matrix(), grid[0], grid[1], smoothing).view(
                    DataType.DT_UINT4.numpy
                )
            integers = grids.to_int8(site.matrix(), grid[0], smoothing)
            return integers.T if self.is_table else integers

        shape = site.tensor.shape[:: 1 if site.is_transposed == self.is_table else -1]
        return DerivedTensor(
            DataType.DT_INT8 if self.bits == 8 else DataType.DT_UINT4, shape, compute, [site.tensor]
        )


class Forms:
    """The rules of one run, which build what several nodes share once."""

    def __init__(self, packings: Mapping[Node, Packing]) -> None:
        self._packings = packings
        self._shared: dict[Hashable, list[TensorHolder]] = {}

    def rules(self) -> list[Rule]:
        @rewrite(p.MatMul(), p.Gemm())
        def quantize_product(root: NodeView) -> TensorHolder | None:
            """A product with constant weights reads them as integers."""
            packing = self._packings.get(root._node)
            return None if packing is None else self._product(root, packing)

        @rewrite(p.Gather())
        def quantize_lookup(root: NodeView) -> TensorHolder | None:
            """Only the entries that are looked up in an int8 table become floats."""
            packing = self._packings.get(root._node)
            return None if packing is None else self._lookup(operand(root, 1), packing)

        return [quantize_product, quantize_lookup]

    def _product(self, root: NodeView, packing: Packing) -> TensorHolder:
        x, settings = operand(root, 0), root.attributes
        if settings.get("transA"):
            x = op.Transpose(x, perm=[1, 0])
        if (smoothing := packing.treatment.smoothing) is not None:
            key = "smoothed", x._space.graph, x._value, packing.treatment
            (x,) = self._once(key, lambda: [op.Mul(x, 1 / smoothing)])
        y = self._by_int8(x, packing) if packing.bits == 8 else self._by_int4(x, packing)
        if (alpha := settings.get("alpha", 1)) != 1:
            y = op.Mul(y, alpha)
        bias, beta = [*root.inputs, None][2], settings.get("beta", 1)
        if bias is None or not beta:
            return y
        return op.Add(y, bias if beta == 1 else op.Mul(bias, beta))

    def _by_int8(self, x: TensorHolder, packing: Packing) -> TensorHolder:
        key = "quantized", x._space.graph, x._value, packing.treatment.by_row
        integers, step, zero, *peaks = self._once(key, lambda: _quantized(x, packing.treatment))
        weights, steps = self._constants(x, packing)
        if packing.is_table:
            weights = op.Transpose(weights, perm=[1, 0])  # a runtime does it once, as it loads
        # onnxruntime runs exactly these four nodes as one.
        y = op.Mul(
            op.Cast(op.MatMulInteger(integers, weights, zero), to=FLOAT), op.Mul(step, steps)
        )
        return op.Mul(y, peaks[0]) if peaks else y

    def _by_int4(self, x: TensorHolder, packing: Packing) -> TensorHolder:
        weights, steps, zeros = self._constants(x, packing)
        return op.MatMul(
            x, op.DequantizeLinear(weights, steps, zeros, axis=0, block_size=grids.BLOCK)
        )

    def _lookup(self, indices: TensorHolder, packing: Packing) -> TensorHolder:
        table, steps = self._constants(indices, packing)
        entries = op.Cast(op.Gather(table, indices), to=FLOAT)
        entries = op.Mul(entries, op.Unsqueeze(op.Gather(steps, indices), axes=[-1]))
        smoothing = packing.treatment.smoothing
        return entries if smoothing is None else op.Mul(entries, 1 / smoothing)

    def _constants(self, beside: TensorHolder, packing: Packing) -> list[TensorHolder]:
        def make() -> list[TensorHolder]:
            steps, *zeros = packing.grid
            tensors = {"quantized": packing.integers(), "scale": ArrayTensor(steps)}
            if zeros:
                tensors["zero_point"] = ArrayTensor(zeros[0].view(DataType.DT_UINT4.numpy))
            return [constant_for(beside, packing.site, *named) for named in tensors.items()]

        return self._once(packing, make)

    def _once(self, key: Hashable, make: Callable[[], list[TensorHolder]]) -> list[TensorHolder]:
        made = self._shared.get(key)
        if made is None or made[0]._value.graph is None:  # a refused rule's work is taken back
            made = self._shared[key] = make()
        return made


def constant_for(beside: TensorHolder, site: Site, suffix: str, tensor: Tensor) -> TensorHolder:
    """Named after the site's weights and in their graph, where all their readers can see it."""
    space, graph = beside._space, site.weights.graph
    assert graph is not None
    name = space.model.free_name(f"{site.weights.name}_{suffix}")
    return hold(space, graph.add_initializer(Value.constant(tensor, name)))


def _quantized(x: TensorHolder, treatment: Treatment) -> list[TensorHolder]:
    """The integers, their step and zero point; and each row's peak, if it was divided by that."""
    if not treatment.by_row:
        return list(op.DynamicQuantizeLinear(x))
    peaks = op.Add(op.ReduceMax(op.Abs(x), axes=[-1]), _LEAST_PEAK)
    return [*op.DynamicQuantizeLinear(op.Div(x, peaks)), peaks]
