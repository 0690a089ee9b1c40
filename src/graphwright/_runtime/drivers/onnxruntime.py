"""onnxruntime. The options are providers, `unoptimized` to turn its own rewrites off, `frugal` to
spend no memory on making later runs faster, and `rooted` if the locations of external data start at
the root folder. Element types that NumPy lacks need onnx too.
"""

from __future__ import annotations

import ctypes
import json
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

SWITCHES = ("unoptimized", "frugal", "rooted")
WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"
WEIGHTS_APART = "session.optimized_model_external_initializers_file_name"
NUMPY_LACKS = re.compile(r"tensor\((bfloat16|float[468].*|u?int[24])\)")


def providers_in(options: tuple[str, ...]) -> list[str]:
    available = onnxruntime.get_available_providers()
    known = {name.lower().replace("executionprovider", ""): name for name in available}
    wanted = [option for option in options if option not in SWITCHES] or ["cpu"]
    return [known.get(name.lower().replace("executionprovider", ""), name) for name in wanted]


def require(providers: list[str]) -> None:
    available = onnxruntime.get_available_providers()
    if missing := [name for name in providers if name not in available]:
        raise ValueError(f"there is no provider {missing[0]!r}, only {available}")


def describe(*options: str) -> str:
    require(providers := providers_in(options))
    notes = providers + ["unoptimized"] * ("unoptimized" in options)
    return f"onnxruntime {onnxruntime.__version__} ({', '.join(notes)})"


def load(path: str, *options: str) -> Any:
    settings = settings_for(*options)
    settings.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
    # Such sessions take turns, and the idle ones would spin on the others' cores.
    settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if "rooted" in options:
        settings.add_session_config_entry(WEIGHTS_FOLDER, Path(path).anchor)
    return start(path, settings, providers_in(options))


def settings_for(*options: str) -> Any:
    settings = onnxruntime.SessionOptions()
    settings.log_severity_level = 4  # errors come as exceptions
    if "unoptimized" in options:
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if "frugal" in options:
        settings.enable_cpu_mem_arena = settings.enable_mem_pattern = False
        if "unoptimized" in options:  # a packed weight is a second copy
            settings.add_session_config_entry("session.disable_prepacking", "1")
    return settings


def start(model: str | bytes, settings: Any, providers: list[Any]) -> Any:
    """A provider is a name, or a name and its options."""
    require(names := [each if isinstance(each, str) else each[0] for each in providers])
    session = onnxruntime.InferenceSession(model, settings, providers, enable_fallback=False)
    session.disable_fallback()  # older versions lack the argument
    if missing := [name for name in names if name not in session.get_providers()]:
        raise RuntimeError(f"the provider {missing[0]} did not start")
    types = [output.type for output in session.get_outputs()]
    is_plain = not any(map(NUMPY_LACKS.match, types))

    def run(feeds: dict[str, Any]) -> list[Any]:
        convert = as_feed if is_plain else as_value
        given = {name: convert(feed) for name, feed in feeds.items() if feed is not None}
        if is_plain:
            return list(session.run(None, given))
        return list(map(from_value, session.run_with_ort_values(None, given), types))

    return run


def profile(path: str, feeds: dict[str, Any], runs: int = 7) -> list[tuple[str, str, float]]:
    """Each kernel's name with its outputs', its operator and its least seconds, the last first."""
    import onnx

    settings = settings_for()
    settings.intra_op_num_threads, settings.enable_profiling = 1, True
    settings.profile_file_prefix = settings.optimized_model_filepath = path + ".optimized"
    settings.add_session_config_entry(WEIGHTS_APART, "optimized weights")
    settings.add_session_config_entry(WEIGHTS_FOLDER, Path(path).anchor)
    session = onnxruntime.InferenceSession(path, settings, providers_in(()))
    for _ in range(runs):
        session.run(None, {name: as_feed(feed) for name, feed in feeds.items()})
    with open(session.end_profiling(), encoding="utf-8", errors="replace") as file:
        events = [event for event in json.load(file) if event["name"].endswith("_kernel_time")]
    graph = onnx.load(path + ".optimized", load_external_data=False).graph
    outputs = {f"{node.name}_kernel_time": "".join(node.output) for node in graph.node}
    times: dict[tuple[str, str], list[float]] = {}
    begun = float("inf")
    for event in reversed(events):
        if event["ts"] < begun:  # or else it is in the body of the one that ended after it
            begun, names = event["ts"], event["name"] + outputs.get(event["name"], "")
            times.setdefault((names, event["args"]["op_name"]), []).append(event["dur"] / 1e6)
    return [(*kernel, min(seconds)) for kernel, seconds in times.items()]


def as_feed(feed: Any) -> Any:
    if not isinstance(feed, np.ndarray):
        return feed
    if feed.dtype.kind in "OSUT":
        texts = [x.decode() if isinstance(x, bytes) else str(x) for x in feed.ravel().tolist()]
        return np.array(texts, object).reshape(feed.shape)
    return as_value(feed) if feed.dtype.type.__module__ == "ml_dtypes" else feed


def as_value(feed: Any) -> Any:
    from onnx import numpy_helper

    if not isinstance(feed, np.ndarray) or feed.dtype.kind in "OSUT":
        raise TypeError("it takes only numeric tensors when an output has a type that NumPy lacks")
    tensor = numpy_helper.from_array(feed)
    value = onnxruntime.OrtValue.ortvalue_from_shape_and_type(list(feed.shape), tensor.data_type)
    if data := tensor.raw_data:
        ctypes.memmove(value.data_ptr(), data, len(data))
    return value


def from_value(value: Any, type_: str) -> Any:
    from onnx import TensorProto, numpy_helper, parser

    if not value.has_value():
        return None
    if not value.is_tensor():  # only a session hands out the items of a sequence
        formal = re.sub(r"tensor\((\w+)\)", r"\1[]", type_) + " x"
        echo = parser.parse_model(
            f'<ir_version: 8, opset_import: ["": 16]> g({formal}) => ({formal}) {{}}'
        )
        return onnxruntime.InferenceSession(echo.SerializeToString()).run(None, {"x": value})[0]
    if not NUMPY_LACKS.match(type_):
        return value.numpy()
    data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
    tensor = TensorProto(dims=value.shape(), data_type=value.element_type(), raw_data=data)
    return numpy_helper.to_array(tensor).copy()
