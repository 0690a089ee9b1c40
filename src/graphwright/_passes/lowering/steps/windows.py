"""Pooling and resampling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._errors import Refusal
from graphwright._inference.windows import read_windows
from graphwright._passes.lowering.operands import constant, rank_of, sizes_of, vector
from graphwright._passes.lowering.space import call_at
from graphwright._passes.lowering.versions import Transition, down, implied, up


def windows_of(source: Any, kernel: Sequence[int] = ()) -> list[Any]:
    """From the attributes of a site or a node. Their sizes are all numbers."""
    return read_windows(source, tuple(kernel or source.attribute("kernel_shape")))


def rounded_end(x: TensorHolder, axis: int, window: Any) -> int:
    """The pad at the end that stands for `ceil_mode`: less than a stride more, within a window."""
    most: int = min(window.after + window.stride - 1, window.extent - 1)
    if x.shape is not None and isinstance(length := x.shape[axis], int):
        most -= (length + window.before + most - window.extent) % window.stride
    return max(most, int(window.after))


def _without_ceil_mode(site: Transition) -> None:
    if not site.take("ceil_mode") or site.attribute("auto_pad").startswith("SAME"):
        return
    windows = windows_of(site)
    starts, stated = [w.before for w in windows], [w.after for w in windows]
    if (ends := [rounded_end(site.x, axis, w) for axis, w in enumerate(windows, 2)]) == stated:
        return
    site.take("auto_pad")
    if site.take("count_include_pad") and any(starts + stated):  # what rounding adds is not counted
        site.inputs[0] = op.Pad(site.x, [0, 0, *starts, 0, 0, *stated])
        starts, ends = [0] * len(starts), [a - b for a, b in zip(ends, stated, strict=True)]
    if any(end >= w.taps for end, w in zip(ends, windows, strict=True)):
        raise site.needs_later("ceil_mode with these dilations")  # runtimes refuse such pads
    site.attributes["pads"] = (*starts, *ends)


def _drop_idle_dilations(site: Transition) -> None:
    if set(site.attribute("dilations") or ()) <= {1}:
        site.take("dilations")


@down(22, "AveragePool MaxPool")
def drop_window_in_padding(site: Transition) -> None:
    """Only since opset 22 is it said that no window starts in the padding at the end."""
    for axis, w in enumerate(windows_of(site) if site.attribute("ceil_mode") else (), 2):
        overhang = w.stride - 1
        if site.x.shape is not None and isinstance(length := site.x.shape[axis], int):
            overhang = (w.extent - w.padded(length)) % w.stride
        if w.after + overhang >= w.extent:
            _without_ceil_mode(site)
            return


@down(19, "AveragePool")
def average_without_dilations(site: Transition) -> None:
    _drop_idle_dilations(site)
    if site.attribute("count_include_pad"):  # older runtimes also count what rounding up adds
        _without_ceil_mode(site)


@down(10, "AveragePool MaxPool")
@down(18, "LpPool")
def pool_rounding_down(site: Transition) -> None:
    _drop_idle_dilations(site)
    _without_ceil_mode(site)


implied(16, "RoiAlign", coordinate_transformation_mode="output_half_pixel")


@up(20, "GridSample")
@down(20, "GridSample")
def rename_mode(site: Transition) -> None:
    """Before opset 20 it takes only images, and its modes are named for those."""
    if site.there.since < 20 and rank_of(site.x) != 4:
        raise site.needs_later("a rank other than 4")
    mode = site.attribute("mode").removeprefix("bi")
    site.attributes["mode"] = f"bi{mode}" if site.there.since < 20 and mode != "nearest" else mode


@up(10, "Upsample")
def upsample_by_resize(site: Transition) -> Any:
    mode = site.attribute("mode").removeprefix("bi")
    if site.input(1).constant is None:  # the scales are at least 1, which Resize cannot tell
        return op.Resize(site.x, None, site.input(1), mode=mode, **_OLD_COORDINATES)
    return call_at(site.space, 10, "Resize", site.inputs, {"mode": mode})


_OLD_COORDINATES: dict[str, Any] = {
    "coordinate_transformation_mode": "asymmetric",
    "nearest_mode": "floor",
}


@up(11, "Resize")
def state_old_resizing(site: Transition) -> TensorHolder | None:
    """Resize 10 rounds down on an axis that grows, and up on one that shrinks."""
    x, scales = site.inputs
    site.attributes |= _OLD_COORDINATES
    known = scales.constant
    if site.attribute("mode") == "nearest" and (known is None or (known < 1).any()):
        site.attributes["nearest_mode"] = "ceil"
        if known is not None and ((known > 1) & (known < 2)).any():  # it may then change no size
            raise Refusal("it shrinks one axis, and grows another by less than twice")
        if known is None or (known > 1).any():
            grown = op.Resize(x, None, op.Max(scales, 1.0), mode="nearest", **_OLD_COORDINATES)
            return op.Resize(grown, None, op.Min(scales, 1.0), **site.attributes)
    site.inputs[1:] = [np.zeros(0, np.float32), scales]
    return None


@down(11, "Resize")
def require_old_resizing(site: Transition) -> None:
    mode, coordinates = site.attribute("mode"), site.take("coordinate_transformation_mode")
    rounding, scales = site.take("nearest_mode"), _scales(site)
    if mode == "cubic":
        raise site.needs_later("its mode='cubic'")
    if mode == "linear":
        is_same = coordinates == "asymmetric"
    elif (known := scales.constant) is None:
        is_same = False
    elif coordinates == "asymmetric":
        is_same = (known == 1).all() or bool(
            (rounding == "floor" and (known >= 1).all())
            or (rounding == "ceil" and (known <= 1).all())
        )
    else:  # whole factors repeat each element, if the nearest centre is taken
        is_centred = coordinates in ("half_pixel", "pytorch_half_pixel")
        is_same = is_centred and rounding.startswith("round") and not (known % 1).any()
    if not is_same:
        raise site.needs_later(f"{mode} resizing with {coordinates} coordinates")
    for name in ("cubic_coeff_a", "exclude_outside", "extrapolation_value"):
        site.take(name)
    site.inputs[1:] = [scales]


def _scales(site: Transition) -> TensorHolder:
    if not _is_given(site.input(3)):
        scales: TensorHolder = site.input(2)
        return scales
    sizes, shape = site.numbers(3) or (), site.x.shape
    if shape is None or not all(isinstance(size, int) and size for size in shape):
        raise site.needs_later("resizing an input of open size to given sizes")
    lengths = np.array(shape, np.float32)
    ratios = np.array(sizes, np.float32) / lengths
    if (ratios.astype(np.float64) * lengths != sizes).any():
        raise site.needs_later("resizing to sizes that no float scale gives exactly")
    return constant(site.x, ratios, np.float32)


def _is_given(operand: TensorHolder | None) -> bool:
    return operand is not None and operand.shape != (0,)


@up(13, "Resize")
def leave_out_empty_operands(site: Transition) -> None:
    if site.attribute("coordinate_transformation_mode") == "tf_half_pixel_for_nn":
        raise Refusal("its coordinate_transformation_mode='tf_half_pixel_for_nn' ended in opset 12")
    site.inputs[1:] = [x if _is_given(x) else None for x in site.inputs[1:]]


@down(13, "Resize")
def give_empty_operands(site: Transition) -> None:
    empty = np.zeros(0, np.float32)
    site.inputs[1:3] = [empty if site.input(slot) is None else site.input(slot) for slot in (1, 2)]


@down(18, "Resize")
def resize_every_axis(site: Transition) -> None:
    x, axes = site.x, site.take("axes")
    roi, scales, sizes = (site.input(i) if _is_given(site.input(i)) else None for i in (1, 2, 3))
    policy = site.take("keep_aspect_ratio_policy")
    if site.attribute("mode") == "nearest":
        site.take("antialias")
    if sizes is not None and policy != "stretch":
        raise site.needs_later(f"its keep_aspect_ratio_policy={policy!r}")
    if axes is not None:
        rank, count = rank_of(x), len(axes)
        places = {axis % rank: index for index, axis in enumerate(axes)}
        picks = [places.get(axis, count + axis) for axis in range(rank)]

        def spread(given: TensorHolder, others: Any) -> TensorHolder:
            return op.Gather(op.Concat(given, others, axis=0), picks)

        if sizes is not None:
            sizes = spread(sizes, vector(x, sizes_of(x)))
        if scales is not None:
            scales = spread(scales, np.ones(rank, np.float32))
        if roi is not None:
            starts = spread(roi[:count], constant(roi, np.zeros(rank)))
            roi = op.Concat(starts, spread(roi[count:], constant(roi, np.ones(rank))), axis=0)
    site.inputs[1:] = [roi, scales, sizes]
