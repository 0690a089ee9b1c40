"""Operators that compute element by element, products, and changes of element type."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._errors import Refusal
from graphwright._ir import DataType
from graphwright._passes.lowering.operands import cast, constant, dtype_of, is_float
from graphwright._passes.lowering.space import call_at
from graphwright._passes.lowering.versions import Transition, as_float_attribute, down, implied, up

implied(29, "HammingWindow", alpha=float(np.float32(25 / 46)), beta=float(np.float32(21 / 46)))


@up(11, "Clip")
def bounds_to_inputs(site: Transition) -> None:
    """A missing bound is the largest float32 before, and the largest of the type after."""
    is_double = site.x.dtype is None or site.x.dtype == np.float64
    stated = [name in site.attributes or is_double for name in ("min", "max")]
    bounds = [site.take("min"), site.take("max")]
    site.inputs[1:] = [
        constant(site.x, bound) if is_stated else None
        for bound, is_stated in zip(bounds, stated, strict=True)
    ]


@down(11, "Clip")
def bounds_to_attributes(site: Transition) -> None:
    for slot, name, none in ((1, "min", -math.inf), (2, "max", math.inf)):
        if bound := site.numbers(slot):
            site.attributes[name] = as_float_attribute(bound[0])
        elif dtype_of(site.x) == np.float64:
            site.attributes[name] = none
    most = float(np.finfo(np.float32).max)
    if site.attributes.get("min", -most) > (high := site.attributes.get("max", most)):
        site.attributes["min"] = high  # which the older version does not say
    del site.inputs[1:]


@down(12, "Pow")
def power_in_one_type(site: Transition) -> TensorHolder | None:
    base, exponent = site.inputs
    dtype, given = dtype_of(base), exponent.constant
    is_exact = is_float(base) and given is not None and np.array_equal(given.astype(dtype), given)
    if is_exact or (is_float(base) and dtype_of(exponent) == dtype):
        site.inputs[1] = cast(exponent, dtype)
        return None
    # Doubles are how runtimes compute it too.
    return cast(op.Pow(cast(base, np.float64), cast(exponent, np.float64)), dtype)


@down(28, "Mod")
def floored_remainder(site: Transition) -> TensorHolder | None:
    """Only since opset 28 do floats have the remainder with the divisor's sign."""
    if site.attribute("fmod") or not is_float(site.x):
        return None
    x, y = site.inputs
    rest = op.Mod(x, y, fmod=1)
    rest = op.Where(op.Xor(rest < 0, y < 0) & (op.Abs(rest) > 0), rest + y, rest)
    return op.Abs(rest) * op.Sign(y)  # which gives a zero its sign too


@down(28, "BitShift")
def guard_long_shifts(site: Transition) -> TensorHolder | None:
    """Only since opset 28 is a shift by all the bits, or more, defined."""
    x, count = site.inputs
    dtype = dtype_of(x)
    if dtype.kind != "u":
        raise site.needs_later("a signed operand")
    bits = 8 * dtype.itemsize
    if count.constant is not None and (count.constant < bits).all():
        return None
    wide = cast(count, np.float32)
    is_short = op.Cast(wide < bits, to=np.int64)
    count = cast(cast(count, np.int64) * is_short, dtype)
    (shifted,) = call_at(site.space, site.there.since, "BitShift", [x, count], site.attributes)
    return cast(cast(shifted, np.int64) * is_short, dtype)


@down(11, "Gemm")
def state_bias(site: Transition) -> None:
    if site.input(2) is None:
        site.inputs[2:] = [constant(site.x, [0])]


@down(29, "Gemm")
def require_matrix(site: Transition) -> None:
    if site.x.rank != 2:
        raise site.needs_later("an A that is not known to be a matrix")
    if not site.attribute("beta"):  # then not even a NaN in C counts
        del site.inputs[2:]


@down(13, "DequantizeLinear QuantizeLinear")
def require_one_scale(site: Transition) -> None:
    site.take("axis")
    for slot in (1, 2):
        if (given := site.input(slot)) is not None and given.shape != ():
            if given.shape != (1,):
                raise site.needs_later("a scale for each index of an axis")
            site.inputs[slot] = op.Squeeze(given, [0])


@down(19, "QuantizeLinear")
def quantize_float32(site: Transition) -> None:
    site.take("saturate")
    if dtype_of(scale := site.input(1)) != np.float32:
        raise site.needs_later(f"a {dtype_of(scale).name} scale")


@down(19, "DequantizeLinear")
def dequantize_to_float32(site: Transition) -> TensorHolder | None:
    x, scale, *rest = site.inputs
    if dtype_of(scale) == np.float32:
        return None
    return cast(site.again([x, cast(scale, np.float32), *rest])[0], scale.dtype)


@down(21, "QuantizeLinear")
def state_zero_point(site: Transition) -> None:
    """Before opset 21 the zero point alone gives the result's type."""
    wanted = site.take("output_dtype")
    if site.input(2) is None and wanted not in (0, DataType.DT_UINT8):
        scale, dtype = site.input(1), DataType(wanted).numpy
        shape: Any = scale.shape
        if shape is None or not all(isinstance(size, int) for size in shape):
            raise Refusal("the shape of its scale is not fixed")
        site.inputs[2:] = [np.zeros(shape, dtype)]


@up(23, "QuantizeLinear")
@down(23, "QuantizeLinear")
def divide_in_float32(site: Transition) -> None:
    """Before opset 23 kernels do so, and from then on they divide in the scale's type."""
    x, scale = site.inputs[:2]
    if site.there.since == 23:
        site.attributes |= {"precision": 1} if scale._value.dtype.bits == 16 else {}
    elif (site.take("precision") or scale._value.dtype) != DataType.DT_FLOAT:
        raise site.needs_later("dividing in another type than float32")
    elif dtype_of(x) != dtype_of(scale):
        site.inputs[:2] = cast(x, np.float32), cast(scale, np.float32)


@down(23, "DequantizeLinear")
def scale_in_result_type(site: Transition) -> None:
    if wanted := site.take("output_dtype"):  # it is the precision of the product too
        site.inputs[1] = cast(site.input(1), DataType(wanted).numpy)


@down(12, "Dropout")
def require_inference(site: Transition) -> None:
    if any(site.numbers(2) or ()):
        raise site.needs_later("training")
    if any(site.needed[1:]):
        raise site.needs_later("a mask that is defined outside training")
    site.take("seed")
    if (ratio := site.known(1)) and isinstance(ratio[0], float):
        site.attributes["ratio"] = ratio[0]
    del site.inputs[1:]


@up(12, "Dropout")
@up(10, "Dropout")
@down(10, "Dropout")
def drop_mask(site: Transition) -> None:
    if any(site.needed[1:]):
        raise Refusal("outside training, its mask is not defined before opset 12")
    del site.outputs[1:]
