"""Activations that an exporter has spelt out, as the standard operators."""

from __future__ import annotations

import math

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.optimize.floats import unfit_for_fusion
from graphwright._rewrite.queries import scalar
from graphwright._rewrite.rule import Declined, rewrite


def _half(value: p.Pattern | str) -> p.Pattern:
    return p.any_of(p.Mul(value, 0.5), p.Div(value, 2))


def _gelu(curve: p.Pattern) -> p.Pattern:
    """`0.5 * x * (1 + curve)`, multiplied in any order."""
    gate = p.Add(curve, 1)
    return p.any_of(_half(p.Mul("x", gate)), p.Mul(_half("x"), gate), p.Mul("x", _half(gate)))


_ERF = p.Erf(p.any_of(p.Div("x", math.sqrt(2)), p.Mul("x", math.sqrt(0.5))))
_SLOPE, _BEND = math.sqrt(2 / math.pi), 0.044715
_SQUARE = p.any_of(p.Pow("x", 2), p.Mul("x", "x"))
_BENT_SQUARE = p.any_of(p.Mul(_SQUARE, _BEND), p.Mul(p.Mul("x", _BEND), "x"))
_CUBE = p.any_of(p.Pow("x", 3), p.Mul("x", _SQUARE))
_CUBIC = p.any_of(
    p.Mul(p.Add("x", p.any_of(p.Mul(_CUBE, _BEND), p.Mul(_BENT_SQUARE, "x"))), _SLOPE),
    p.Mul(p.Mul("x", _SLOPE), p.Add(_BENT_SQUARE, 1)),
)
_TANH = p.Tanh(_CUBIC).named("tanh")


@rewrite(_gelu(p.any_of(_ERF, _TANH)), since=20)
def fuse_gelu(x: TensorHolder, tanh: Node | None) -> TensorHolder | Declined:
    """Gelu, exact or by its tanh approximation."""
    return unfit_for_fusion(x) or op.Gelu(x, approximate="tanh" if tanh else None)


@rewrite(p.Mul("x", _half(p.Add(_ERF, 1).named("gate").shared())))
def respell_gelu(x: TensorHolder, gate: Node) -> TensorHolder:
    """A Gelu that cannot be fused halves `x` and not its gate, a form that runtimes recognise."""
    return x * 0.5 * gate.output


_SHIFTED = p.Add("x", 3)
_RAMP = p.any_of(p.Clip(_SHIFTED, 0, 6), p.Clip(_SHIFTED, min=0.0, max=6.0))


def _sixth(value: p.Pattern) -> p.Pattern:
    return p.any_of(p.Div(value, 6), p.Mul(value, 1 / 6))


@rewrite(_sixth(_RAMP))
def fuse_hard_sigmoid(x: TensorHolder) -> TensorHolder | Declined:
    """`clip(x + 3, 0, 6) / 6` is a HardSigmoid."""
    return unfit_for_fusion(x) or op.HardSigmoid(x, alpha=1 / 6, beta=0.5)


@rewrite(_sixth(p.Mul("x", _RAMP)), p.Mul("x", p.HardSigmoid("x", alpha=1 / 6, beta=0.5)), since=14)
def fuse_hard_swish(x: TensorHolder) -> TensorHolder | Declined:
    """`x * clip(x + 3, 0, 6) / 6` is a HardSwish."""
    return unfit_for_fusion(x) or op.HardSwish(x)


@rewrite(p.Mul("x", p.Sigmoid("x")), since=24)
def fuse_swish(x: TensorHolder) -> TensorHolder | Declined:
    """`x * sigmoid(x)` is a Swish."""
    return unfit_for_fusion(x) or op.Swish(x)


@rewrite(p.Mul("x", p.Tanh(p.Softplus("x"))), since=18)
def fuse_mish(x: TensorHolder) -> TensorHolder | Declined:
    """`x * tanh(softplus(x))` is a Mish."""
    return unfit_for_fusion(x) or op.Mish(x)


_ABOVE_ZERO = p.any_of(p.Greater("x", 0), p.GreaterOrEqual("x", 0))


@rewrite(p.Where(_ABOVE_ZERO, "x", p.Mul("x", "slope")))
def fuse_leaky_relu(x: TensorHolder, slope: TensorHolder) -> TensorHolder | Declined | None:
    """`where(x > 0, x, slope * x)` is a LeakyRelu."""
    alpha = scalar(slope, x)
    if alpha is None or not math.isfinite(alpha):
        return None
    return unfit_for_fusion(x) or op.LeakyRelu(x, alpha=alpha)
