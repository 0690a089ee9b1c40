"""Runs a 16-bit model as a GPU would, with each node's results rounded, and without Graphwright."""

import numpy as np
import onnx
import onnx.inliner
import onnxruntime
from onnx import TensorProto, helper

HALVES = (TensorProto.FLOAT16, TensorProto.BFLOAT16)
_NATIVE = ("Cast", "Constant", "ConstantOfShape", "If", "Loop", "Scan")


def run_rounded(model, feeds):
    """The outputs by name."""
    return _results(rounded(model), feeds)


def rounded(model):
    """A session. onnxruntime alone would compute chains of float16 nodes in float32."""
    model = onnx.inliner.inline_local_functions(model) if model.functions else model
    model = onnx.shape_inference.infer_shapes(model)
    _widen(model.graph, {})
    return _as_written(model.SerializeToString())


def run_as_written(source, feeds):
    """A path or bytes, without onnxruntime's rewrites, which would take out Casts."""
    return _results(_as_written(source), feeds)


def _as_written(source):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_reuse = False  # which goes by the declared shapes, true or not
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(source, options)


def _results(session, feeds):
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, feeds), strict=True))


def _widen(graph, outer):
    infos = [*graph.input, *graph.value_info, *graph.output]
    types = outer | {info.name: info.type.tensor_type.elem_type for info in infos}
    types |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _widen(attribute.g, types)
        after = []
        for names in () if node.op_type in _NATIVE else (node.input, node.output):
            for slot, name in enumerate(names):
                if types.get(name) in HALVES:
                    wide = names[slot] = f"{name}/wide/{len(outer)}/{len(nodes)}/{slot}"
                    if names is node.input:
                        nodes.append(helper.make_node("Cast", [name], [wide], to=TensorProto.FLOAT))
                    else:
                        after.append(helper.make_node("Cast", [wide], [name], to=types[name]))
        nodes += [node, *after]
    graph.ClearField("node")
    graph.node.extend(nodes)


def error_of(expected, found):
    """The largest relative L2 error of any output; infinite for a NaN or another shape."""
    if any(np.shape(found[name]) != np.shape(x) for name, x in expected.items()):
        return np.inf
    errors = [
        np.linalg.norm(np.float64(found[name]) - x) / np.linalg.norm(np.float64(x))
        for name, x in expected.items()
    ]
    return float(np.nan_to_num(errors, nan=np.inf, posinf=np.inf).max())
