"""tract."""

from __future__ import annotations

import os
from typing import Any

import tract

os.environ["RUST_BACKTRACE"] = "0"  # it would bury each message


def describe(*options: str) -> str:
    if options:
        raise ValueError("it has no options")
    return f"tract {tract.version()}"


def as_array(tensor: Any) -> Any:
    if "TDim" in str(tensor):  # its own type for what is computed from shapes
        tensor = tensor.convert_to(tract.DatumType.I64)
    return tensor.to_numpy()


def load(path: str) -> Any:
    model = tract.onnx().load(path)
    names = [model.input_name(slot) for slot in range(model.input_count())]
    runnable = model.into_model().into_runnable()
    return lambda feeds: list(map(as_array, runnable.run([feeds[name] for name in names])))
