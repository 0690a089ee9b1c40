"""What tests share: models from text, and onnxruntime as the judge."""

import os
import shutil
from pathlib import Path

import onnx
import onnxruntime
import pytest

import graphwright as gw

ROOT = Path(__file__).parents[1]
TRAPS = ROOT / "tests" / "traps"
FAULTY_RUNTIME = Path(__file__).with_name("faulty_runtime.py")
NEWEST_RUNNABLE = 28  # opset, in onnxruntime


def unavailable(reason):
    """Skips the test, except in CI, where every test must run."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def need_program(name):
    return shutil.which(name) or unavailable(f"{name} is not on PATH")


def parse(text, opset=21):
    """A model in ONNX's text syntax. The header may be left out."""
    header = f'<ir_version: 10, opset_import: ["" : {opset}]>\n'
    return onnx.parser.parse_model(text if "opset_import" in text else header + text)


def open_text(text, opset=21):
    return gw.GraphBuilder(parse(text, opset))


def trap(name):
    return parse((TRAPS / f"{name}.onnxtxt").read_text(encoding="utf-8"))


def session_of(model):
    """onnxruntime without its own rewrites. Takes a proto or a path."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_reuse = False  # which goes by the declared shapes, true or not
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else str(model)
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def judge(model, feeds):
    """The outputs by name."""
    session = session_of(model)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, feeds), strict=True))


def dims(holder):
    """A holder's shape with each dim as its text."""
    shape = holder.shape
    return shape and tuple(size if isinstance(size, int) else str(size) for size in shape)
