"""onnxruntime where it is installed, and otherwise onnx's reference evaluator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from onnx import ModelProto

from graphwright._errors import missing_extra


def run_model(
    model: ModelProto,
    feeds: Mapping[str, Any],
    outputs: Sequence[str],
    providers: Sequence[str] | None = None,
) -> dict[str, Any]:
    if find_spec("onnxruntime") is None:
        if providers is not None:
            raise missing_extra("Choosing providers", "runtime")
        from onnx.reference import ReferenceEvaluator

        results = ReferenceEvaluator(model).run(list(outputs), dict(feeds))
    else:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # errors come as exceptions
        session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=providers or ["CPUExecutionProvider"]
        )
        results = session.run(list(outputs), dict(feeds))
    return dict(zip(outputs, results, strict=True))
