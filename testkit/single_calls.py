"""One operator call in ONNX's text syntax, inferred and then judged by onnxruntime."""

import re
import warnings

import numpy as np
import onnx

import graphwright as gw
from testkit.onnx_cases import Verdict, judge_type
from testkit.support import judge

# Every call runs at each of these. A size that onnxruntime refuses is passed over.
SIZES = [
    {"n": 2, "h": 12, "w": 24},
    {"n": 1, "h": 7, "w": 10},
    {"n": 3, "h": 8, "w": 9},
    {"n": 1, "h": 5, "w": 6},
    {"n": 2, "h": 3, "w": 4},
    {"n": 1, "h": 1, "w": 2},
    {"n": 2, "h": 2, "w": 1},
]
WITH_EMPTY = [*SIZES, {"n": 0, "h": 6, "w": 11}]  # some of onnxruntime's kernels crash on it


def call_model(text, opset=21):
    """From `inputs | outputs = Op<attributes>(operands)`. An input with `= {...}` is a constant."""
    declared, node = text.split("|")
    values = re.findall(r"\w+(?:\[[^]]*\])? \w+(?: = \{[^}]*\})?", declared)
    inputs = ", ".join(value for value in values if "=" not in value)
    constants = ", ".join(value for value in values if "=" in value)
    ml = 5 if "TreeEnsemble<" in node else 4
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}, "ai.onnx.ml": {ml}, "com.microsoft": 1]>'
        f"g ({inputs}) => () <{constants}> {{ {node} }}"
    )
    for name in filter(None, model.graph.node[-1].output):
        model.graph.output.add(name=name)
    return model


def _at_sizes(model, sizes):
    """The model with static inputs, and feeds for it. Integers are 0, which any index may be."""
    fixed, feeds = onnx.ModelProto(), {}
    fixed.CopyFrom(model)
    random = np.random.default_rng(0)
    for value in fixed.graph.input:
        tensor = value.type.tensor_type
        for dim in tensor.shape.dim:
            dim.dim_value = sizes.get(dim.dim_param, dim.dim_value)
        numbers = random.random([dim.dim_value for dim in tensor.shape.dim])
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        feeds[value.name] = np.asarray(numbers.astype(str) if dtype.kind == "O" else numbers, dtype)
    return fixed, feeds


def runs(model, feeds=()):
    """Whether onnxruntime loads and runs a model with static inputs."""
    try:
        judge(model, _at_sizes(model, {})[1] | dict(feeds))
    except Exception:  # onnxruntime's errors share no other base class
        return False
    return True


def is_refused(model):
    """Whether opening it gives an error or a warning."""
    with warnings.catch_warnings(action="error", category=gw.GraphWarning):
        try:
            gw.GraphBuilder(model)
        except (gw.GraphError, gw.GraphWarning):
            return True
    return False


def assert_agrees(text, opset=21, exact=True, sizes=SIZES):
    """With symbolic and with static inputs the types are never wrong and, if asked, exact."""
    model = call_model(text, opset)
    symbolic = gw.infer_shapes(model)
    allowed = [Verdict.EXACT] if exact else [Verdict.EXACT, Verdict.UNKNOWN]
    refusals = []
    for chosen in sizes:
        fixed, feeds = _at_sizes(model, chosen)
        try:
            real = judge(model, feeds)
        except Exception as error:  # onnxruntime's errors share no other base class
            refusals.append(error)
            continue
        for inferred in (gw.infer_shapes(fixed), symbolic):
            for output in inferred.graph.output:
                array = real[output.name]
                shown = onnx.helper.printable_value_info(output)
                assert judge_type(output.type, array, chosen) in allowed, (
                    f"{shown} is {array.dtype}{array.shape} at {chosen}"
                )
    assert len(refusals) <= len(sizes) - 2, refusals[0]
