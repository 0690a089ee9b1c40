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
    np.seterr(all="ignore")
    if "corrected" in options:
        from graphwright._runtime.reference import evaluator

        session = evaluator(onnx.load(path))
    else:
        session = ReferenceEvaluator(onnx.load(path))
    return lambda feeds: session.run(None, feeds)
