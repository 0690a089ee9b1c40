"""Folding, against onnx's own cases and against onnxruntime."""

# ruff: noqa: E501  (a case to a line)
import numpy as np
import onnx
import pytest
from onnx_cases import tensor_cases
from rewriting import UNRUNNABLE
from support import judge

import graphwright as gw
from graphwright import op

SCHEMAS = onnx.defs.get_all_schemas_with_history()
NEWEST_RUNNABLE = 24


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


def older_opsets(node):
    """The first opset of each version of the operator that onnxruntime may have."""
    versions = {s.since_version for s in SCHEMAS if (s.domain, s.name) == ("", node.op_type)}
    return sorted({max(version, 7) for version in versions if version <= NEWEST_RUNNABLE})


def odd_inputs(arrays):
    """As they are; signed, tied and on halves; with NaN and infinities; as integers; empty."""
    rng, (first, *rest) = np.random.default_rng(0), arrays
    yield "plain", arrays
    if first.dtype.kind == "f" and first.dtype.isbuiltin == 1:
        halves = np.asarray(rng.integers(-6, 7, first.shape) / 2, first.dtype)
        yield "halves", [halves, *rest]
        special = rng.choice([np.nan, np.inf, -np.inf, 0, 1, -1, 90, -90], first.shape)
        yield "special", [np.asarray(special, first.dtype), *rest]
        whole = [np.asarray(a * 3, np.int32) if a.dtype == first.dtype else a for a in rest]
        yield "integers", [np.asarray(halves * 2, np.int32), *whole]
    elif first.dtype.kind in "iu":
        limits = np.iinfo(first.dtype)
        yield "limits", [rng.integers(limits.min, limits.max, first.shape, first.dtype), *rest]
    if first.ndim:
        yield "empty", [first[:0], *rest]


def variants(case):
    """One-node models that read constants, at every opset and with odd inputs."""
    node, *others = case.model.graph.node
    if others or node.domain or not case.inputs or sum(a.size for a in case.inputs) > 2000:
        return
    for opset in older_opsets(node):
        for kind, arrays in odd_inputs(case.inputs):
            constants = map(onnx.numpy_helper.from_array, arrays, case.feeds)
            outputs = map(onnx.helper.make_empty_tensor_value_info, filter(None, node.output))
            graph = onnx.helper.make_graph([node], "g", [], list(outputs), list(constants))
            imports = [onnx.helper.make_opsetid("", opset)]
            yield opset, kind, onnx.helper.make_model(graph, opset_imports=imports, ir_version=10)


def disagrees(model):
    """Whether it folds to something else than onnxruntime computes."""
    try:
        found = folded(model)
        expected = judge(model, {}) if found else {}
    except (gw.GraphError, *UNRUNNABLE):
        return False  # not valid at this opset or with these inputs
    return not all(agrees(found[name], array, 1e-3, 1e-3) for name, array in expected.items())


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_kernels_agree_with_onnxruntime_at_older_opsets_and_on_odd_inputs():
    """The cases' own values mostly come from onnx's reference, so they cannot vouch for it."""
    by_operator = {}
    for case in tensor_cases():
        if all(array.dtype.isbuiltin == 1 for array in (*case.inputs, *case.outputs)):
            by_operator.setdefault(case.model.graph.node[0].op_type, []).append(case)
    wrong = [
        (case.name, opset, kind)
        for cases in by_operator.values()
        for case in cases[:: len(cases) // 4 + 1]
        for opset, kind, model in variants(case)
        if disagrees(model)
    ]
    assert not wrong


def data(*shape, dtype=np.float32):
    return np.asarray(np.random.default_rng(shape).integers(-4, 5, shape), dtype)


def whole(*numbers):
    return np.array(numbers, np.int64)


IMAGE = data(2, 4, 5, 6)
# What onnx's cases leave out: operator, inputs, attributes.
ODD_CALLS = [
    *(("Conv", [IMAGE, data(4, 2, 2, 3)], {"group": 2, "strides": [2, 3], "auto_pad": mode}) for mode in ("SAME_UPPER", "SAME_LOWER", "VALID")),
    ("Conv", [IMAGE, data(4, 1, 2, 2), data(4)], {"group": 4, "dilations": [2, 1], "pads": [0, 1, 2, 0]}),
    ("Conv", [IMAGE, data(1, 4, 1, 1), data(1)], {"strides": [3, 3], "auto_pad": "SAME_UPPER"}),
    ("ConvInteger", [IMAGE.astype(np.uint8), data(2, 4, 2, 2, dtype=np.uint8), np.uint8(3)], {"pads": [1, 0, 0, 1]}),
    *(("Pad", [IMAGE, pads], {"mode": mode}) for mode in ("constant", "edge", "reflect", "wrap") for pads in (whole(0, 0, -1, 2, 0, 0, 2, -2), whole(0, 1, 2, 0, 0, 0, 1, 3))),
    *((name, [data(3, 4, dtype=np.int32), whole(1)], {}) for name in ("ReduceMean", "ReduceL2", "ReduceProd", "ReduceLogSumExp")),
    *((name, [IMAGE, whole()], {"noop_with_empty_axes": 1}) for name in ("ReduceL1", "ReduceL2", "ReduceSumSquare", "ReduceLogSum", "ReduceLogSumExp")),
    ("ReduceMax", [np.full((2, 3), -np.inf, np.float32), whole(0)], {}),
    ("ReduceMin", [np.full((2, 3), np.inf, np.float32), whole(1)], {}),
    ("ReduceSum", [np.ones((4000, 2), np.float16), whole(0)], {}),
    ("ReduceMean", [np.full((4000, 2), 60, np.float16), whole(0)], {}),
    *(("TopK", [IMAGE.astype(dtype), whole(3)], {"axis": 1, "largest": largest}) for largest in (0, 1) for dtype in (np.float32, np.int64)),
    *(("Unique", [data(7, 2) // 3], {"sorted": order} | axis) for order in (0, 1) for axis in ({}, {"axis": 0}, {"axis": -1})),
    *(("Mod", [data(9, dtype=np.int64) + 2**60, whole(-7)], {"fmod": fmod}) for fmod in (0, 1)),
    *(("LpNormalization", [IMAGE], {"p": p, "axis": 1}) for p in (1, 2)),
    ("GlobalLpPool", [IMAGE], {"p": 3}),
    ("GlobalMaxPool", [data(2, 3, 4)], {}),
    ("GlobalMaxPool", [data(2, 3, 4, 2, 2)], {}),
    ("GlobalAveragePool", [data(2, 3, 4)], {}),
    ("PRelu", [data(3, 3, 3), data(3)], {}),
    ("PRelu", [data(2, 3, 3), data(3, 1)], {}),
    ("Mean", [data(3), data(2, 1), data(1)], {}),
    ("Gemm", [data(2, 3), data(3, 2), np.full(2, np.inf, np.float32)], {"beta": 0.0}),
    ("GatherND", [IMAGE, whole(-1, 0, 2, -3).reshape(2, 2, 1)], {"batch_dims": 1}),
    ("GatherElements", [data(3, 4), whole(-1, 0, 2, 1).reshape(2, 2)], {"axis": 1}),
    ("ScatterElements", [data(3, 4), whole(-1, 0, 2, 1).reshape(2, 2), data(2, 2)], {"axis": 1}),
    ("Compress", [data(3, 4), np.array([True, False])], {"axis": 1}),
    ("CumSum", [IMAGE, np.int64(-2)], {"exclusive": 1, "reverse": 1}),
    ("OneHot", [whole(-9, -1, 3, 9), np.int64(4), whole(2, 5)], {"axis": 0}),
    ("ReverseSequence", [data(3, 4), whole(0, 4, 2)], {"batch_axis": 0, "time_axis": 1}),
    ("Einsum", [data(2, 3), data(3, 4)], {"equation": "ca,ab"}),
    ("LayerNormalization", [IMAGE, data(5, 1), data(6)], {"axis": 2}),
    ("BatchNormalization", [data(3, 2), *[abs(data(2)) + 1] * 4], {"momentum": 0.5}),
    ("QuantizeLinear", [data(9) * 1e10, np.float32(2), np.int8(1)], {}),
    ("DynamicQuantizeLinear", [np.zeros(3, np.float32)], {}),
    ("Clip", [data(9), np.float32(2), np.float32(-2)], {}),
    ("Pow", [data(9, dtype=np.int64), np.float32(0.5)], {}),
    ("Pow", [abs(data(9, dtype=np.int64)) + 1, np.int64(-1)], {}),
    ("Softplus", [data(9) * 100], {}),
    ("Mish", [data(9) * 100], {}),
    ("Cast", [data(9, dtype=np.int64) * 100], {"to": np.int8}),
    ("Cast", [data(9) / 3], {"to": np.int32}),
    ("Range", [np.float32(0), np.float32(0.9), np.float32(0.3)], {}),
    ("Range", [np.float32(1), np.float32(1.3), np.float32(0.1)], {}),
]  # fmt: skip


@pytest.mark.parametrize("call", ODD_CALLS, ids=lambda call: call[0])
def test_an_odd_call_is_not_folded_wrongly(call):
    name, arrays, attributes = call
    builder = gw.GraphBuilder(opset=21)
    results = getattr(op, name)(*map(builder.create_const, arrays), **attributes)
    for result in results if isinstance(results, tuple) else [results]:
        builder.set_output(result)
    model = builder.to_onnx()
    expected, found = judge(model, {}), folded(model)
    assert found is None or all(map(agrees, found.values(), expected.values()))
