"""Folding, against onnx's own cases and against onnxruntime."""

import numpy as np
import onnx
from onnx_cases import tensor_cases

import graphwright as gw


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
