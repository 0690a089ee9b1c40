"""Folding, against onnx's own cases and against onnxruntime.

GRAPHWRIGHT_SEEDS=500 tries more random calls of each operator.
"""

import itertools
import os

import numpy as np
import onnx
import pytest

import graphwright as gw
from testkit.onnx_cases import tensor_cases
from testkit.random_calls import ODD_CALLS, as_node, known_calls, model_of, random_call
from testkit.rewriting import UNRUNNABLE
from testkit.support import judge

SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "8").split(":")))
# On doubles, the specification or onnxruntime still takes a step of these in float32.
IN_SINGLE = """Attention BlackmanWindow DFT GroupNormalization HammingWindow HannWindow
    LayerNormalization RMSNormalization Shrink SoftmaxCrossEntropyLoss""".split()  # noqa: SIM905


def with_constant_inputs(case):
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    del model.graph.input[:]
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(array, name) for name, array in case.feeds.items()
    )
    model.ir_version = max(model.ir_version, 4)
    return model


def folded(model):
    """The outputs by name if no node is left, else None."""
    builder = gw.GraphBuilder(model)
    if builder.optimize().nodes_after:
        return None
    return {output.value_name: output.constant for output in builder.outputs}


def agrees(found, expected, rtol=1e-3, atol=1e-6):
    if found.shape != expected.shape:
        return False
    if expected.dtype.kind in "OUS":
        return found.tolist() == expected.tolist()
    if found.dtype.name.startswith("float8") and expected.dtype == np.uint8:
        expected = expected.view(found.dtype)  # as onnxruntime hands them out
    if found.dtype != expected.dtype or expected.dtype.kind in "iub":
        return found.dtype == expected.dtype and np.array_equal(found, expected)
    if expected.dtype.name in ("float16", "bfloat16"):
        rtol, atol = 2e-2, 2e-3
    return np.allclose(found.astype(float), expected.astype(float), rtol, atol, equal_nan=True)


def test_onnx_cases_fold_and_none_wrongly():
    complete, wrong = 0, []
    for case in tensor_cases():
        if (found := folded(with_constant_inputs(case))) is not None:
            complete += 1
            if not all(map(agrees, found.values(), case.outputs)):
                wrong.append(case.name)
    assert not wrong
    assert complete >= 0.8 * len(tensor_cases())


def agrees_closely(found, expected, name):
    """Within a few roundings of the largest result. Integers and text must be the same."""
    if expected.dtype.kind != "f" or found.shape != expected.shape:
        return agrees(found, expected, 0, 0)
    dtype = np.float32 if name in IN_SINGLE and expected.dtype == np.float64 else expected.dtype
    largest = float(np.abs(expected[np.isfinite(expected)]).max(initial=1))
    roundings = 2 if dtype == np.float16 else 32  # half floats are computed as floats
    return found.dtype == expected.dtype and np.allclose(
        found, expected, 0, roundings * float(np.finfo(dtype).eps) * largest, equal_nan=True
    )


def is_valid(model):
    try:
        onnx.checker.check_model(onnx.shape_inference.infer_shapes(model, True, True))
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def check_call(model):
    """Whether it was folded and onnxruntime could judge the result."""
    name = model.graph.node[0].op_type
    try:
        found, refusal = folded(model), None
    except gw.GraphError as error:
        found, refusal = {}, error
    if found is None or (refusal and not is_valid(model)):
        return False  # onnxruntime aborts on some invalid calls
    for output in model.graph.output:  # onnxruntime hands out only NumPy's own types
        if output.name in found and found[output.name].dtype.isbuiltin != 1:
            found[wide := f"{output.name}_wide"] = found[output.name].astype(np.float32)
            model.graph.node.append(onnx.helper.make_node("Cast", [output.name], [wide], to=1))
            output.name = wide
    try:
        expected = judge(model, {})
    except UNRUNNABLE:
        return False
    if refusal and not any(array.size for array in expected.values()):
        return False  # onnxruntime does not check a call that has nothing to compute
    assert refusal is None, "onnxruntime runs it"
    for output, array in expected.items():
        assert agrees_closely(found[output], array, name), (found[output], array)
    return True


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_kernels_agree_with_onnxruntime_at_other_opsets_types_and_values():
    """The cases' own values mostly come from onnx's reference, so they cannot vouch for it."""
    compared = 0
    for name, seed in itertools.product(known_calls(), SEEDS):
        try:
            compared += check_call(random_call(name, seed))
        except AssertionError as error:
            raise AssertionError(f"{name}, seed {seed}") from error
    assert compared > 0.5 * len(known_calls()) * len(SEEDS)


@pytest.mark.parametrize("call", ODD_CALLS, ids=lambda call: call[0])
def test_an_odd_call_is_not_folded_wrongly(call):
    node = as_node(*call)
    model = model_of(node, dict(zip(node.input, map(np.asarray, call[1]), strict=True)), 21)
    expected, found = judge(model, {}), folded(model)
    assert found is None or all(agrees_closely(found[k], expected[k], call[0]) for k in expected)
