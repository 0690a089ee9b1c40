"""Normalisations that an exporter has spelt out, as the standard operators."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import lower
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._inference.descriptions import Trait
from graphwright._ir import Array, DataType
from graphwright._passes.optimize.floats import HALVES, unfit_for_fusion
from graphwright._rewrite.queries import (
    array_of,
    operand,
    readers_beyond,
    rebuilt,
    same_shape,
    scalar,
)
from graphwright._rewrite.rule import Declined, only_where, rewrite


def _mean(of: p.Pattern | str, name: str) -> p.NodePattern:
    return p.ReduceMean(of, ..., keepdims=1).named(name)


def _mean_square(x: p.Pattern | str) -> p.Pattern:
    return _mean(p.any_of(p.Pow(x, 2), p.Mul(x, x)), "spread")


def _spread(x: p.Pattern | str) -> p.Pattern:
    return p.Add(_mean_square(x), "epsilon")


def _over_root(x: p.Pattern | str, spread: p.Pattern) -> p.Pattern:
    root = p.any_of(p.Sqrt(spread), p.Pow(spread, 0.5))
    return p.any_of(p.Div(x, root), p.Mul(x, p.Pow(spread, -0.5)))


_CENTRE = _mean("x", "centre")
_CENTRED = p.Sub("x", _CENTRE).named("centred")
# `np.var` centres on a mean of its own, whose axis may be spelt otherwise, and widens half floats.
_SINGLE = p.Cast("x", to=int(DataType.DT_FLOAT)).shared()
_VARIANCE = p.any_of(
    _spread(p.any_of(_CENTRED, p.Sub("x", _mean("x", "again")))),
    p.Add(p.Cast(_mean_square(p.Sub(_SINGLE, _mean(_SINGLE, "again")))), "epsilon"),
)
_STANDARDIZED = _over_root(_CENTRED, _VARIANCE)
_FACTOR = _over_root("scale", _spread(_CENTRED))


def _first_axis(x: TensorHolder, *means: Node | None) -> int | None:
    """Where the axes begin that all the means are taken over, if those are the last ones."""
    if not x.shape:
        return None
    rank = len(x.shape)
    taken = {tuple(sorted(axis % rank for axis in m.ints("axes") or ())) for m in means if m}
    axes = taken.pop()
    return axes[0] if not taken and axes and axes == tuple(range(axes[0], rank)) else None


@rewrite(
    _STANDARDIZED,
    _over_root(p.Mul(_CENTRED, "scale"), _VARIANCE),
    p.Add(p.Mul("x", _FACTOR), p.Sub("bias", p.Mul(_CENTRE, _FACTOR))),  # as TensorFlow spells it
    since=17,
)
def fuse_layer_normalization(
    x: TensorHolder,
    scale: TensorHolder | None,
    bias: TensorHolder | None,
    centre: Node,
    again: Node | None,
    spread: Node,
    epsilon: TensorHolder,
) -> TensorHolder | Declined:
    """Standardising over the last axes is a LayerNormalization, also where it is scaled first."""
    y = _normalized(op.LayerNormalization, x, epsilon, centre, again, spread)
    if isinstance(y, Declined) or scale is None:
        return y
    return op.Mul(y, scale) if bias is None else op.Add(op.Mul(y, scale), bias)


def _normalized(
    normalize: Callable[..., TensorHolder],
    x: TensorHolder,
    epsilon: TensorHolder,
    *means: Node | None,
) -> TensorHolder | Declined:
    if (axis := _first_axis(x, *means)) is None:
        return Declined("the means are not taken over the last axes")
    shape: Any = (x.shape or ())[axis:]
    if not all(isinstance(size, int) and size > 0 for size in shape):
        return Declined("the normalised axes have no fixed size")
    if (number := scalar(epsilon, x)) is None:
        return Declined("epsilon is not one constant number")
    ones = np.ones(shape, x.dtype)
    return unfit_for_fusion(x) or normalize(x, ones, axis=-ones.ndim, epsilon=number)


# With static spatial sizes it is a layer normalisation, which runtimes fuse further.
@only_where(lambda node: not all(isinstance(size, int) for size in (node.output.shape or ())[2:]))
@rewrite(_STANDARDIZED)
def fuse_instance_normalization(
    x: TensorHolder,
    centre: Node,
    again: Node | None,
    spread: Node,
    epsilon: TensorHolder,
    root: Node,
) -> TensorHolder | Declined | None:
    """Standardising each channel over spatial axes of dynamic size is an InstanceNormalization."""
    number = scalar(epsilon, x)
    if _first_axis(x, centre, again, spread) != 2 or number is None or x.shape is None:
        return None
    if not isinstance(channels := x.shape[1], int) or 0 in x.shape[2:]:
        return None
    if not all(lower(size) > 0 for size in x.shape[2:]) and not _feeds_convolution(root.output):
        return Declined("a spatial size may be 0, on which onnxruntime's kernel crashes")
    ones, zeros = np.ones(channels, x.dtype), np.zeros(channels, x.dtype)
    return unfit_for_fusion(x) or op.InstanceNormalization(x, ones, zeros, epsilon=number)


def _feeds_convolution(x: TensorHolder) -> bool:
    """Then the model takes no empty spatial axis as it is: onnxruntime's Conv refuses one."""
    readers = readers_beyond(x, Trait.ELEMENTWISE)
    return any(node.op_type in ("Conv", "ConvTranspose") and not slot for node, slot in readers)


@rewrite(_over_root("x", _spread("x")), since=23)
def fuse_rms_normalization(
    x: TensorHolder, spread: Node, epsilon: TensorHolder
) -> TensorHolder | Declined:
    """Dividing by the root mean square over the last axes is an RMSNormalization."""
    return _normalized(op.RMSNormalization, x, epsilon, spread)


_WIDENED = p.Cast("x").shared()


@rewrite(
    *(
        p.Cast(p.node(name, _WIDENED, 1, stash_type=1).named("norm"))
        for name in ("LayerNormalization", "RMSNormalization")
    )
)
def fuse_normalization_casts(x: TensorHolder, norm: Node, root: Node) -> TensorHolder | None:
    """A normalisation computes half floats in float32 by itself, and needs no Casts around it."""
    scale = operand(norm, 1)
    if x.dtype not in HALVES or root.output.dtype != x.dtype or len(norm.outputs) > 1:
        return None
    if operand(norm, 0).dtype != np.float32 or scale.dtype != np.float32:
        return None
    # onnxruntime has no kernel for it in bfloat16, but then neither for a Mul by a scale.
    lacks_kernel = x.dtype != np.float16 and norm.op_type == "RMSNormalization"
    if lacks_kernel and not any(node.op_type == "Mul" for node in root.output.consumers):
        return None
    return rebuilt(norm, [x, op.Cast(scale, to=x.dtype)])


def _like_scale(parameter: TensorHolder, norm: Node) -> TensorHolder | Array | None:
    """The parameter in the shape of the normalisation's scale, if it differs by leading 1s only."""
    scale = operand(norm, 1)
    if len(norm.outputs) > 1 or parameter.dtype != scale.dtype:
        return None
    if same_shape(parameter, scale):
        return parameter
    shape, wanted = parameter.shape, scale.shape
    if not shape or not wanted or shape != (1,) * (len(shape) - len(wanted)) + wanted:
        return None
    array = array_of(parameter)
    return None if array is None else array.reshape(array.shape[-len(wanted) :])


_UNSCALED = (
    p.node(name, "x", 1).named("norm") for name in ("LayerNormalization", "RMSNormalization")
)


@rewrite(p.Mul(p.any_of(*_UNSCALED), "scale"))
def fuse_normalization_scale(
    x: TensorHolder, norm: Node, scale: TensorHolder
) -> TensorHolder | None:
    """A factor after a normalisation that has none becomes its scale."""
    fitted = _like_scale(scale, norm)
    return None if fitted is None else rebuilt(norm, [x, fitted])


@rewrite(p.Add(p.LayerNormalization("x", "scale").named("norm"), "bias"))
def fuse_normalization_bias(
    x: TensorHolder, scale: TensorHolder, norm: Node, bias: TensorHolder
) -> TensorHolder | None:
    """A term after a LayerNormalization that has none becomes its bias."""
    fitted = _like_scale(bias, norm)
    return None if fitted is None else rebuilt(norm, [x, scale, fitted])
