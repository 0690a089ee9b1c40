"""onnx's reference evaluator. With the option `corrected`, as Graphwright itself runs it."""

from __future__ import annotations

from typing import Any

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator


def describe(*options: str) -> str:
    if set(options) - {"corrected"}:
        raise ValueError("its one option is 'corrected'")
    return f"onnx {onnx.__version__}'s reference evaluator"


def load(path: str, *options: str) -> Any:
    return start(onnx.load(path), *options)


def start(model: onnx.ModelProto, *options: str) -> Any:
    if "corrected" in options:
        from graphwright._runtime.reference import evaluator

        session = evaluator(model)
    else:
        session = ReferenceEvaluator(model)
    defaults = {tensor.name for tensor in model.graph.initializer}
    absent = {value.name: None for value in model.graph.input if value.name not in defaults}

    def run(feeds: dict[str, Any]) -> list[Any]:
        with np.errstate(all="ignore"):
            return list(session.run(None, {**absent, **feeds}))

    return run
