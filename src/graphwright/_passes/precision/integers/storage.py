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

_INT16_BLOCK = 128


def store(site: WeightedNode, form: Form, steps_of: Callable[..., Array]) -> None:
    """All readers of its weights get an expansion. `steps_of` is `fitted_steps`, remembered."""
    weights, tensor = site.weights, site.tensor
    if form < Form.HALF:
        dtype = DataType.DT_INT4 if form is Form.STORED_INT4 else DataType.DT_INT8
        shape, steps = _blocked(site), steps_of(site, dtype.bits)

        def compute() -> Array:
            return grids.rounded(tensor.numpy().reshape(shape), steps, dtype.bits)

        _replace(weights, DerivedTensor(dtype, shape, compute, [tensor]), steps)
    elif weights.dtype is FLOAT and form is Form.STORED_INT16:
        store_int16(weights)
    elif weights.dtype is FLOAT and np.abs(tensor.numpy()).max() <= np.finfo(np.float16).max:
        _replace(weights, MappedTensor(tensor, DataType.DT_FLOAT16, np.asarray))


def store_int16(weights: Value) -> None:
    """As small as float16, with a tenth of its error. Square roots keep small weights exact."""
    tensor = weights.tensor
    assert tensor is not None
    sizes = range(min(_INT16_BLOCK, tensor.size), tensor.size + 1)
    block = next(size for size in sizes if not tensor.size % size)
    peaks = np.abs(tensor.numpy().reshape(-1, block)).max(axis=1, keepdims=True)
    steps = np.maximum(np.sqrt(peaks) / np.iinfo(np.int16).max, np.finfo(np.float32).tiny)

    def compute() -> Array:
        blocks = tensor.numpy().reshape(-1, block)
        return np.asarray(np.copysign(np.rint(np.sqrt(np.abs(blocks)) / steps), blocks))

    if np.isfinite(steps).all():
        shape = len(steps), block
        _replace(weights, DerivedTensor(DataType.DT_INT16, shape, compute, [tensor]), steps)


def _replace(weights: Value, small: Tensor, steps: Array | None = None) -> None:
    assert weights.graph is not None
    emit, free_name = Emitter.on(weights.graph), weights.graph.model.free_name

    def constant(suffix: str, tensor: Tensor) -> Value:
        name = free_name(f"{weights.name}_{suffix}")
        return emit.cast(emit.space.add_constant(tensor, name), FLOAT)

    made = constant("half" if steps is None else "quantized", small)
    if steps is not None:
        made = emit("Mul", made, constant("scale", ArrayTensor(steps)))
        if small.dtype is DataType.DT_INT16:
            made = emit("Mul", made, emit("Abs", made))
        made = emit("Reshape", made, list(weights.dims))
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
