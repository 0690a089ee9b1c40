"""onnxruntime. The options are providers, and `unoptimized` to turn its own rewrites off."""

from __future__ import annotations

import os
from typing import Any

import onnxruntime


def providers_in(options: tuple[str, ...]) -> list[str]:
    available = onnxruntime.get_available_providers()
    known = {name.lower().replace("executionprovider", ""): name for name in available}
    known.update({name.lower(): name for name in available})
    wanted = [option for option in options if option != "unoptimized"] or ["cpu"]
    for name in wanted:
        if name.lower() not in known:
            raise ValueError(f"there is no provider {name!r}, only {available}")
    return [known[name.lower()] for name in wanted]


def describe(*options: str) -> str:
    notes = providers_in(options) + ["unoptimized"] * ("unoptimized" in options)
    return f"onnxruntime {onnxruntime.__version__} ({', '.join(notes)})"


def load(path: str, *options: str) -> Any:
    settings, providers = onnxruntime.SessionOptions(), providers_in(options)
    settings.log_severity_level = 4  # errors come as exceptions
    settings.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
    settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if "unoptimized" in options:
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, settings, providers)
    session.disable_fallback()
    if providers[0] not in session.get_providers():  # it has fallen back on the CPU
        raise RuntimeError(f"{providers[0]} did not start")
    return lambda feeds: session.run(None, {k: v for k, v in feeds.items() if v is not None})
