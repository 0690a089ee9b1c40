"""Fourier transforms

Short ones are products with a constant matrix, which onnxruntime computes up to 20 times faster
than its DFT. The others are a DFT in float64: unless the length is a power of two, its error in
float32 grows with the length, to 1e-3 at 16,000, and float64 takes about as long.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import as_size, axes_of, choice, count_up, moved, where
from graphwright._eager.numpy.complexes import Parts
from graphwright._eager.numpy.functions.layout import roll
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term
from graphwright._errors import ShapeError

_SHORTEST_DFT = 1024
_FROM_REAL, _TO_REAL = ("rfft", "ihfft"), ("irfft", "hfft")


def _by_product(parts: list[Term], n: int, name: str, power: float) -> list[Term]:
    """NumPy gives the matrix: it is the transform of each unit vector."""
    units, transform = np.eye(n // 2 + 1 if name in _TO_REAL else n), getattr(np.fft, name)
    norm = "forward" if name.startswith("i") else "backward"  # either scales nothing
    matrix = transform(np.vstack([units, units * 1j][: len(parts)]), n, norm=norm) / n**power
    x = basics.joined(parts, -1)
    sides = [matrix] if name in _TO_REAL else [matrix.real, matrix.imag]
    return [x.op("MatMul", x.of(side).astype(x.dtype)) for side in sides]


def _by_dft(parts: list[Term], n: Any, name: str, power: float) -> list[Term]:
    """An inverse by conjugating, since onnxruntime's own scales by a float32."""
    x = basics.joined([part[..., None].astype(np.float64) for part in parts], -1)
    is_inverse, count = name.startswith("i"), n if name in ("fft", "ifft") else n // 2 + 1
    if is_inverse and len(parts) == 2:
        x = x * np.array([1.0, -1.0])
    if name in _TO_REAL:  # each frequency stands for its mirror image too, unless it is its own
        x = x * where(count_up(x, count) * 2 % n == 0, 1.0, 2.0)[:, None]
    x = _resized(basics.with_rank(x, 3), -2, n)
    y = x.op("DFT", None, x.ndim - 2, onesided=int(name in _FROM_REAL))
    y = y[0] if parts[0].ndim == 1 else y
    y = y / x.of(n).astype(np.float64).op("Pow", x.of(power)) if power else y
    if name in _TO_REAL:
        return [y[..., 0]]
    imag = -y[..., 1] if is_inverse else y[..., 1]
    if len(parts) == 1:  # rounding would decide between the angles pi and -pi
        imag = where(count_up(x, count) * 2 % n == 0, 0, imag)
    return [y[..., 0], imag]


def _resized(x: Term, axis: int, size: Any) -> Term:
    """Cut, or padded with zeros."""
    pads = [0] * 2 * x.ndim
    pads[axis] = size - x.shape[axis]
    return x if isinstance(pads[axis], int) and not pads[axis] else x.op("Pad", pads)


def _transform(
    name: str, a: Any, n: Any = None, axis: int = -1, norm: str | None = None, *, like: Term
) -> Term | Parts:
    choice("norm", norm, None, "backward", "ortho", "forward")
    parts = [moved(like.of(x), axis, -1) for x in (a if isinstance(a, Parts) else [a])]
    size, dtype = parts[0].shape[-1], np.result_type(parts[0].dtype, 1.0)
    if dtype.kind in "Oc" or (isinstance(a, Parts) and name in _FROM_REAL):
        raise NotCovered(" of text" if dtype.kind == "O" else " of these complex numbers")
    n = (2 * (size - 1) if name in _TO_REAL else size) if n is None else as_size(like, n)
    if isinstance(n, int) and n < 1:
        raise ShapeError(f"A Fourier transform needs at least one point, not {n}.")
    used = n // 2 + 1 if name in _TO_REAL else n
    parts = [_resized(x.astype(dtype).widened(), -1, used) for x in parts]
    power = 0.5 if norm == "ortho" else float((norm == "forward") != name.startswith("i"))
    compute = _by_product if isinstance(n, int) and n < _SHORTEST_DFT else _by_dft
    results = [moved(y.astype(parts[0].dtype), -1, axis) for y in compute(parts, n, name, power)]
    return results[0].astype(dtype) if name in _TO_REAL else Parts(*results)


def _over_axes(
    name: str, usual: Any, a: Any, s: Any = None, axes: Any = ..., norm: Any = None, *, like: Term
) -> Any:
    """The last axis has the transform of this name, and the others a complex one."""
    x, axes = like.of(a.real if isinstance(a, Parts) else a), usual if axes is ... else axes
    axes = axes_of(x, range(-len(s), 0) if axes is None and s is not None else axes)
    sizes = [None] * len(axes) if s is None else list(s)
    if len(sizes) != len(axes) or not axes:
        raise ShapeError(f"There must be an axis for each size, not {axes} for {sizes}.")
    others = "ifft" if name.startswith("i") else "fft"
    steps = list(zip([*[others] * (len(axes) - 1), name], sizes, axes, strict=True))
    for step, n, axis in steps if name in _TO_REAL else steps[::-1]:
        n = x.shape[axis] if isinstance(n, int) and n == -1 else n
        a = _transform(step, a, n, axis, norm, like=like)
    return a


def _shift(sign: int, x: Any, axes: Any = None, *, like: Term) -> Any:
    if isinstance(x, Parts):
        return Parts(*(_shift(sign, part, axes, like=like) for part in x))
    axes = axes_of(x := like.of(x), axes)
    return roll(x, [sign * (x.shape[axis] // 2) for axis in axes], axes) if axes else x


def _frequencies(is_half: bool, n: Any, d: Any = 1.0, *, dtype: Any = None, like: Term) -> Any:
    n = as_size(like, n)
    places = count_up(like, n // 2 + 1 if is_half else n)
    places = places if is_half else where(2 * places < n, places, places - n)
    return (places.astype(np.float64) / (like.of(n).astype(np.float64) * d)).astype(dtype or float)


for _name in ("fft", "ifft", *_FROM_REAL, *_TO_REAL):
    covers(f"fft.{_name}", family=__name__)(partial(_transform, _name))
for _name in ("fft", "ifft", "rfft", "irfft"):
    covers(f"fft.{_name}2", family=__name__)(partial(_over_axes, _name, (-2, -1)))
    covers(f"fft.{_name}n", family=__name__)(partial(_over_axes, _name, None))
covers("fft.fftshift", family=__name__)(partial(_shift, 1))
covers("fft.ifftshift", family=__name__)(partial(_shift, -1))
covers("fft.fftfreq", family=__name__)(partial(_frequencies, False))
covers("fft.rfftfreq", family=__name__)(partial(_frequencies, True))
