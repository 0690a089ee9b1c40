"""What follows or precedes a Conv, ConvTranspose or Gemm, folded into its weights."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import lower
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import Array
from graphwright._passes.optimize.floats import FLOATS, HALVES, ROUNDED_WEIGHTS
from graphwright._passes.optimize.rules.parts import constant_padding
from graphwright._passes.optimize.views import permutation
from graphwright._rewrite.queries import (
    array_of,
    is_constant,
    operand,
    rebuilt,
    same_shape,
    shape_of,
    use_count,
)
from graphwright._rewrite.rule import Declined, only_where, rewrite

_LINEAR = p.any_of(
    *(p.node(name, "x", ...).named("linear") for name in ("Conv", "ConvTranspose", "Gemm"))
)


def _rescaled(
    linear: Node, scale: Array | None, shift: Array | None
) -> TensorHolder | Declined | None:
    """`linear * scale + shift` as one node. Both have a number for each output channel."""
    x, w, bias = [*linear.inputs, None][:3]
    assert w is not None
    if bias is not None and not is_constant(bias):
        return None
    if w.dtype not in FLOATS:
        return ROUNDED_WEIGHTS if w.dtype in HALVES else None
    if use_count(linear.output) > 1:
        return Declined("a matched value has another user")
    if linear.op_type == "MatMul" and (x is None or x.rank != 2 or w.rank != 2):
        return None
    is_gemm = linear.op_type == "Gemm"
    new_w: Any = w
    new_bias: Any = None if bias is None else array_of(bias)
    if is_gemm and new_bias is not None:
        new_bias = new_bias.astype(np.float64) * linear.attribute("beta")
    with np.errstate(all="ignore"):
        if scale is not None:
            if (weights := array_of(w)) is None:
                return None
            new_w = _scaled_weights(linear, weights, scale.astype(w.dtype))
            new_bias = None if new_bias is None else new_bias * scale
        if shift is not None:
            new_bias = shift if new_bias is None else new_bias + shift
        new_bias = None if new_bias is None else np.asarray(new_bias, w.dtype)
    if not all(np.isfinite(a).all() for a in (new_w, new_bias) if isinstance(a, np.ndarray)):
        return Declined("the new weights would not be finite")
    if scale is not None:  # it keeps the name that tells which weight it is, with a number
        b = w.get_owner_builder()
        new_w = b.create_const(new_w, name=b.unique_name(w.value_name))
    inputs = [x, new_w] if new_bias is None else [x, new_w, new_bias]
    if linear.op_type == "MatMul":
        return op.Gemm(operand(linear, 0), new_w, new_bias)
    return rebuilt(linear, inputs, **({"beta": 1.0} if is_gemm else {}))


def _scaled_weights(linear: Node, weights: Array, scale: Array) -> Array:
    if linear.op_type in ("Gemm", "MatMul"):
        return np.multiply(weights, scale[:, None] if linear.attribute("transB") else scale)
    if linear.op_type == "Conv":
        return np.multiply(weights, scale.reshape(-1, *[1] * (weights.ndim - 1)))
    groups = linear.attribute("group")  # its weights are [inputs, outputs / groups, ...]
    grouped = weights.reshape(groups, weights.shape[0] // groups, *weights.shape[1:])
    by_channel = scale.reshape(groups, 1, -1, *[1] * (weights.ndim - 2))
    return np.multiply(grouped, by_channel).reshape(weights.shape)


def _by_channel(constant: Array, result: TensorHolder) -> Array | None:
    """The constant as a number for each channel, if it varies along axis 1 alone."""
    shape = result.shape
    if shape is None or constant.ndim > len(shape) or not isinstance(shape[1], int):
        return None
    padded = (1,) * (len(shape) - constant.ndim) + constant.shape
    if any(size != 1 for size in padded[:1] + padded[2:]) or padded[1] not in (1, shape[1]):
        return None
    return np.broadcast_to(constant.ravel(), shape[1]).astype(np.float64)


_STATISTICS = [p.const(name) for name in ("gamma", "beta", "mean", "variance")]


@rewrite(p.BatchNormalization(p.any_of(_LINEAR, p.MatMul().named("linear")), *_STATISTICS))
def fold_batch_normalization(
    linear: Node, gamma: Array, beta: Array, mean: Array, variance: Array, root: Node
) -> TensorHolder | Declined | None:
    """A BatchNormalization outside training goes into the weights and bias before it."""
    if root.attribute("training_mode") or len(root.outputs) > 1 or gamma.ndim != 1:
        return None
    with np.errstate(all="ignore"):
        scale = gamma.astype(np.float64) / np.sqrt(
            variance.astype(np.float64) + root.attribute("epsilon")
        )
        shift = beta.astype(np.float64) - mean.astype(np.float64) * scale
    return _rescaled(linear, scale, shift)


@rewrite(p.Mul(_LINEAR, p.const("factor")), p.Div(_LINEAR, p.const("factor")))
def fold_scale(linear: Node, factor: Array, root: Node) -> TensorHolder | Declined | None:
    """A constant factor for each channel goes into the weights and bias before it."""
    scale = _by_channel(factor, linear.output)
    if scale is None or (root.op_type == "Div" and not scale.all()):
        return None
    return _rescaled(linear, 1 / scale if root.op_type == "Div" else scale, None)


@rewrite(p.Add(_LINEAR, p.const("term")), p.Sub(_LINEAR, p.const("term")))
def fold_bias(linear: Node, term: Array, root: Node) -> TensorHolder | Declined | None:
    """A constant term for each channel goes into the bias before it."""
    shift = _by_channel(term, linear.output)
    if shift is None:
        return None
    return _rescaled(linear, None, -shift if root.op_type == "Sub" else shift)


@rewrite(*(p.node(name, "x", "w", p.const("bias")) for name in ("Conv", "ConvTranspose")))
def remove_zero_bias(
    x: TensorHolder, w: TensorHolder, bias: Array, root: Node
) -> TensorHolder | None:
    """A convolution needs no bias of zeros."""
    return None if bias.any() else rebuilt(root, [x, w])


def _joined_pads(pad: Node, window: Node) -> list[int] | None:
    """The pads of a Conv or pool that takes over a Pad of zeros around the spatial axes."""
    padding, auto_pad = constant_padding(pad), window.attribute("auto_pad")
    if padding is None or any(padding[1]) or auto_pad not in ("NOTSET", "VALID"):
        return None
    before, after = np.reshape(padding[0], (2, -1)).tolist()
    if any(before[:2] + after[:2]):
        return None
    own = window.attribute("pads") if auto_pad == "NOTSET" else None
    return [int(amount) for amount in np.add(before[2:] + after[2:], own or 0)]


@rewrite(p.Conv(p.Pad("x", ...).named("pad"), ...))
def fold_padding(x: TensorHolder, pad: Node, root: Node) -> TensorHolder | None:
    """Zeros padded around the spatial axes become the Conv's own padding."""
    if (pads := _joined_pads(pad, root)) is None:
        return None
    return rebuilt(root, [x, *root.inputs[1:]], pads=pads, auto_pad="NOTSET")


@rewrite(p.AveragePool(p.Pad("x", ...).named("pad")))
def fold_pool_padding(x: TensorHolder, pad: Node, root: Node) -> TensorHolder | None:
    """Zeros padded around the spatial axes become padding that the AveragePool counts."""
    pads, kernel = _joined_pads(pad, root), root.attribute("kernel_shape")
    leaves_out_pads = any(root.attribute("pads") or ()) and not root.attribute("count_include_pad")
    if pads is None or leaves_out_pads or root.attribute("ceil_mode"):
        return None
    if x.shape is None or not all(lower(size) > 0 for size in x.shape[2:]):
        return None  # onnxruntime pools no empty axis, even with padding
    if any(amount >= size for amount, size in zip(pads, kernel * 2, strict=True)):
        return None  # runtimes refuse a window of padding alone
    padded = zip(pad.output.shape[2:], kernel, strict=True) if pad.output.shape else ()
    if any(isinstance(size, int) and size < window for size, window in padded):
        return None  # what a window counts beyond the edge is left open
    return rebuilt(root, [x], pads=pads, auto_pad="NOTSET", count_include_pad=1)


@only_where(lambda node: len(node.output.shape or ()) == 2)
@rewrite(
    p.Add(p.any_of(p.MatMul("a", "b").named("product"), p.Gemm("a", "b").named("product")), "c")
)
def matmul_add_to_gemm(
    a: TensorHolder, b: TensorHolder, c: TensorHolder, product: Node, root: Node
) -> TensorHolder | None:
    """A product of two matrices plus a term is a Gemm."""
    if a.rank != 2 or b.rank != 2 or a.dtype not in (*FLOATS, *HALVES):
        return None
    if c.rank is None or not same_shape(product.output, root.output):
        return None
    settings = {name: value for name, value in product.attributes.items() if name != "beta"}
    return op.Gemm(a, b, c, **settings)


@rewrite(
    p.Gemm(p.Transpose("a").named("turn").shared(), ...),
    p.Gemm("other", p.Transpose("b").named("turn").shared(), ...),
)
def transpose_into_gemm(
    a: TensorHolder | None, b: TensorHolder | None, turn: Node, root: Node
) -> TensorHolder | None:
    """Gemm transposes its operands itself."""
    if turn.attribute("perm") not in (None, (1, 0)):
        return None
    inputs, flag = root.inputs, "transB" if a is None else "transA"
    inputs[a is None] = b if a is None else a
    return rebuilt(root, inputs, **{flag: int(not root.attribute(flag))})


@rewrite(p.MatMul(p.Transpose("a").named("turn").shared(), "v"))
def multiply_vector_first(a: TensorHolder, v: TensorHolder, turn: Node) -> TensorHolder | None:
    """`a.T @ v` is `v @ a`. onnxruntime's own fusion of the two nodes forgets to transpose."""
    if len(shape_of(v)) != 1 or (rank := len(shape_of(a))) < 2:
        return None
    return op.MatMul(v, a) if permutation(turn) == [*range(rank - 2), rank - 1, rank - 2] else None
