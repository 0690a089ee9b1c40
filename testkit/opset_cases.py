"""onnx's one-node cases taken to another opset, and judged there."""

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument, NotImplemented as NoKernel

import graphwright as gw
from testkit.onnx_cases import prepare, tensor_cases
from testkit.support import NEWEST_RUNNABLE, session_of

DTYPES = {onnx.TensorProto.DataType.Value(name) for name in ("FLOAT", "INT32", "INT64", "BOOL")}


RANDOM = ("bernoulli", "training_dropout")


def cases_for(opset, dtypes=DTYPES):
    def is_changed(model):
        (node,), (imported,) = model.graph.node, model.opset_import
        if not onnx.defs.has(node.op_type, opset):
            return True
        old, new = (onnx.defs.get_schema(node.op_type, v) for v in (imported.version, opset))
        return old.since_version != new.since_version or new.deprecated

    return [
        case
        for case in tensor_cases()
        if len((graph := case.model.graph).node) == 1
        and [imported.domain for imported in case.model.opset_import] == [""]
        and all(v.type.tensor_type.elem_type in dtypes for v in (*graph.input, *graph.output))
        and not any(word in case.name for word in RANDOM)
        and is_changed(case.model)
    ]


def prepared(case, symbolic=False):
    model, _ = prepare(case, symbolic)
    for output, stated in zip(model.graph.output, case.model.graph.output, strict=True):
        output.type.CopyFrom(stated.type)
        for dim in output.type.tensor_type.shape.dim:
            dim.Clear()
    return model


def ours(model, opset):
    builder = gw.GraphBuilder(model)
    try:
        builder.convert_opset(opset)
    except gw.LoweringError as error:
        return str(error.blockers[0].reason)
    return builder.to_onnx(annotate=False)


def on_runtime(model, feeds):
    if any(not each.domain and each.version > NEWEST_RUNNABLE for each in model.opset_import):
        return on_reference(model, feeds)
    try:
        return session_of(model).run(None, feeds)
    except NoKernel:
        return on_reference(model, feeds)
    except InvalidArgument as error:
        if "Unsupported" not in str(error):  # such as a MaxUnpool of four axes
            raise
        return on_reference(model, feeds)


def on_reference(model, feeds):
    return ReferenceEvaluator(model).run(None, feeds)


def fault_of(model, case, run):
    model.ir_version = min(model.ir_version, 13)  # the cases' own is too new to be run
    try:
        onnx.checker.check_model(model, full_check=True)
        feeds = {value.name: case.feeds[value.name] for value in model.graph.input}
        for found, expected in zip(run(model, feeds), case.outputs, strict=True):
            assert (found.dtype, found.shape) == (expected.dtype, expected.shape), found.shape
            if found.dtype.kind in "iubO":
                np.testing.assert_array_equal(found, expected)
            else:
                np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-5)
    except Exception as error:  # whatever a runtime or the checker raises, the model is wrong
        return " ".join(repr(error).split())[:300]
    return ""


def judge(case, converted):
    """The verdict, which is right, refused or wrong, and why."""
    if isinstance(converted, str):
        return "refused", converted
    fault = fault_of(converted, case, on_runtime)
    if fault and fault_of(prepared(case), case, on_runtime):
        fault = fault_of(converted, case, on_reference)
    return "wrong" if fault else "right", fault
