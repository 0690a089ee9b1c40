"""Weights that are only stored small: a runtime expands them once, as it loads the model.

DequantizeLinear would say the same, but onnxruntime runs that anew each time.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from graphwright._eager.ops.emitter import Emitter
from graphwright._ir import Array, ArrayTensor, DataType, Tensor, Value
from graphwright._ir.derived import DerivedTensor, MappedTensor
from graphwright._ir.dtypes import FLOAT
from graphwright._ir.rewiring import Rewirer
from graphwright._passes.precision.integers import grids
from graphwright._passes.precision.integers.sites import WeightedNode
from graphwright._passes.precision.scheme import Form

_HALF = DataType.DT_FLOAT16


def store(site: WeightedNode, form: Form, steps_of: Callable[..., Array]) -> None:
    """All readers of its weights get an expansion. `steps_of` is `fitted_steps`, remembered."""
    weights, tensor, graph = site.weights, site.tensor, site.weights.graph
    assert graph is not None
    emit = Emitter.on(graph)

    def constant(suffix: str, small: Tensor) -> Value:
        name = graph.model.free_name(f"{weights.name}_{suffix}")
        return emit.cast(graph.add_initializer(Value.constant(small, name)), FLOAT)

    if form is Form.STORED_HALF:
        if weights.dtype is not FLOAT or np.abs(tensor.numpy()).max() > np.finfo(np.float16).max:
            return
        made = constant("half", MappedTensor(tensor, _HALF, np.asarray))
    else:
        dtype = DataType.DT_INT4 if form is Form.STORED_INT4 else DataType.DT_INT8
        shape, steps = _blocked(site), steps_of(site, dtype.bits)

        def compute() -> Array:
            return grids.rounded(tensor.numpy().reshape(shape), steps, dtype.bits)

        integers = constant("quantized", DerivedTensor(dtype, shape, compute, [tensor]))
        made = emit("Mul", integers, constant("scale", ArrayTensor(steps)))
        made = emit("Reshape", made, list(tensor.shape))
    rewirer = Rewirer(())
    rewirer.redirect(weights, emit.cast(made, weights.dtype))
    rewirer.erase_values([weights])


def fitted_steps(site: WeightedNode, bits: int) -> Array:
    blocks = site.tensor.numpy().reshape(_blocked(site))
    return grids.int4_steps(blocks) if bits == 4 else grids.int8_steps(blocks, axis=1)[:, None]


def _blocked(site: WeightedNode) -> tuple[int, int, int]:
    """Weights that share a step lie along the middle axis, and add to one output channel."""
    shape, size = site.tensor.shape, site.tensor.size
    if site.kind == "convolution":
        depth, inner = size // shape[0], 1
    elif site.node.op_type == "ConvTranspose":
        depth, inner = shape[0], size // shape[0]
    else:
        depth, inner = (shape[-1], 1) if site.is_transposed else shape[-2:]
    block = next((n for n in range(grids.BLOCK, 2 * grids.BLOCK) if not depth % n), depth)
    return size // block // inner, block, inner
