"""OpenVINO. The options are a device, and `f16` or `bf16` to compute in less than float32."""

from __future__ import annotations

import os
import sys
from typing import Any

sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]  # it reports usage on import

import openvino  # noqa: E402

PRECISIONS = ("f32", "f16", "bf16")
CORE = openvino.Core()


def settings_in(options: tuple[str, ...]) -> tuple[str, str]:
    device = next((option for option in options if option not in PRECISIONS), "CPU")
    return device.upper(), next((option for option in options if option in PRECISIONS), "f32")


def describe(*options: str) -> str:
    device, precision = settings_in(options)
    available = CORE.available_devices
    if not any(device in (name, name.partition(".")[0]) for name in available):
        raise ValueError(f"there is no device {device!r}, only {available}")
    return f"OpenVINO {openvino.__version__.partition('-')[0]} ({device}, {precision})"


def in_order(model: Any, feeds: dict[str, Any]) -> list[Any]:
    """It drops unread inputs, and renames one that an Identity or Dropout makes an output."""
    names = [feeds.keys() & port.get_names() for port in model.inputs]
    return [feeds[min(found)] for found in names] if all(names) else list(feeds.values())


def load(path: str, *options: str) -> Any:
    device, precision = settings_in(options)
    settings = {"INFERENCE_PRECISION_HINT": precision}
    if device == "CPU":
        settings["INFERENCE_NUM_THREADS"] = os.environ.get("OMP_NUM_THREADS") or "0"
    model = CORE.compile_model(CORE.read_model(path), device, settings)

    def run(feeds: dict[str, Any]) -> list[Any]:
        results = model(in_order(model, feeds))
        return [results[port] for port in model.outputs]

    return run
