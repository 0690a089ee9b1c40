"""The geometry of a window that slides over spatial axes, as in convolutions and pools."""

from __future__ import annotations

from dataclasses import dataclass

from graphwright._dims import Size, minimum, upper
from graphwright._errors import ShapeError
from graphwright._inference.call import Call, conflict
from graphwright._inference.checks import (
    ceil_divide,
    require_at_least,
    require_length,
)
from graphwright._ir import Shape


@dataclass(frozen=True, slots=True)
class Window:
    """Along one axis."""

    taps: Size
    dilation: int
    stride: int
    before: int
    after: int
    is_same: bool  # padded as far as needed for a position at every stride

    @property
    def extent(self) -> Size:
        """From the first tap to the last."""
        return (self.taps - 1) * self.dilation + 1

    def positions(self, size: Size, ceil_mode: int = 0) -> Size:
        if self.is_same:
            return ceil_divide(size, self.stride)
        overhang = self.after - self.extent + self.stride
        if ceil_mode:  # a window that would start in the padding at the end is dropped
            return ceil_divide(size + self.before + minimum(overhang, 0), self.stride)
        return (size + (self.before + overhang)) // self.stride

    def padded(self, size: Size) -> Size:
        return size + (self.before + self.after)

    def require_fit(self, size: Size, axis: int) -> None:
        if not self.is_same and upper(self.padded(size) - self.extent) < 0:
            message = (
                f"needs a window that fits the input, but on axis {axis} the window spans "
                f"{self.extent} and the padded input has {self.padded(size)}."
            )
            raise conflict(message, size, self.extent)

    def covered(self, positions: Size) -> Size:
        """The size that this many positions span, without the padding."""
        return self.stride * (positions - 1) + self.extent - self.before - self.after


def per_axis(call: Call, name: str, count: int, least: int) -> tuple[int, ...]:
    """An attribute with `count` values, each of which is `least` by default."""
    values: tuple[int, ...] = call.attribute(name) or (least,) * count
    require_length(name, values, count)
    require_at_least(name, values, least)
    return values


def read_windows(call: Call, kernel: Shape) -> list[Window]:
    """From the attributes `strides`, `dilations`, `pads` and `auto_pad`."""
    count = len(kernel)
    require_at_least("a kernel", kernel, 1)
    auto_pad = call.attribute("auto_pad") or "NOTSET"
    strides, dilations = per_axis(call, "strides", count, 1), per_axis(call, "dilations", count, 1)
    pads = per_axis(call, "pads", 2 * count, 0) if auto_pad == "NOTSET" else (0, 0) * count
    is_same = auto_pad.startswith("SAME")
    return [
        Window(size, dilations[i], strides[i], pads[i], pads[count + i], is_same)
        for i, size in enumerate(kernel)
    ]


def channels_first(shape: Shape | None, channels_last: int) -> Shape | None:
    if shape is None or not channels_last:
        return shape
    if len(shape) < 2:
        raise ShapeError(f"needs a batch axis and a channel axis, but the rank is {len(shape)}.")
    return (shape[0], shape[-1], *shape[1:-1])


def in_layout(shape: Shape, channels_last: int) -> Shape:
    """Undoes `channels_first`."""
    return (shape[0], *shape[2:], shape[1]) if channels_last else shape
