"""Runs a model so that every node rounds to its own type, by onnxruntime wherever it can."""

import re
from contextlib import contextmanager

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnxruntime.capi.onnxruntime_pybind11_state import (
    Fail,
    NotImplemented as NoKernel,
    RuntimeException,
)

from graphwright._evaluate.fold_safety import HALVES
from graphwright._evaluate.reference import has_kernel
from testkit.support import NEWEST_RUNNABLE, session_of

_AS_TYPED = ("BitCast", "Cast", "CastLike", "If", "Loop", "Scan")
# onnxruntime's last kernels. Later opsets only change their types, or withdraw them.
_NEWEST = {
    "Upsample": 9,
    "Scatter": 10,
    "MaxRoiPool": 21,
    "Multinomial": 21,
    **dict.fromkeys(["DequantizeLinear", "Optional", "QuantizeLinear", "ReduceLogSumExp"], 27),
}
# The reference computes most old versions as if they were the newest. For these that is right.
PLAIN = """Abs Add Bernoulli Cast Ceil Concat ConstantOfShape Cos DequantizeLinear Div Equal Exp
    Expand Floor Gather Greater GreaterOrEqual Identity Less LessOrEqual Log MatMul Max Min Mul Neg
    Range Reciprocal Relu Sin Sqrt Sub Tanh Tile Transpose Where""".split()  # noqa: SIM905
_LACKS = re.compile("NOT_IMPLEMENTED|type is not supported")


class NoOracle(Exception):
    """Neither onnxruntime nor the reference has that version of an operator for those types."""


def is_native(dtype):
    return dtype.isbuiltin != 2


def is_half(x):
    return isinstance(x, np.ndarray) and x.dtype.name in HALVES


def widened(x):
    return x.astype(np.float32) if is_half(x) else x


def type_of(x):
    if isinstance(x, list):
        number = helper.np_dtype_to_tensor_dtype(x[0].dtype)
        return helper.make_sequence_type_proto(helper.make_tensor_type_proto(number, None))
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)


@contextmanager
def _unless_it_lacks_a_kernel():
    try:
        yield
    except (Fail, NoKernel, RuntimeException) as error:
        if not _LACKS.search(str(error)):
            raise


def run_exactly(model, feeds):
    """In one session, onnxruntime would compute a chain of float16 nodes in float32."""
    graph = model.graph
    values = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer} | feeds
    arrays = [x for x in values.values() if isinstance(x, np.ndarray)]
    opsets = {each.domain: each.version for each in model.opset_import}
    casts = [a.i for node in graph.node for a in node.attribute if a.name == "to"]
    dtypes = [*(x.dtype for x in arrays), *map(helper.tensor_dtype_to_np_dtype, casts)]
    is_plain = all(is_native(dtype) and dtype.name not in HALVES for dtype in dtypes)
    is_optional = any(value.type.HasField("optional_type") for value in graph.input)
    if is_plain and (len(graph.node) > 1 or is_optional) and opsets.get("", 0) <= NEWEST_RUNNABLE:
        with _unless_it_lacks_a_kernel():
            return session_of(model).run(None, feeds)
    for node in graph.node:
        read = [name for each in _with_inner(node) for name in each.input]
        operands = {name: values[name] for name in read if name in values}
        values.update(zip(filter(None, node.output), _run(node, operands, opsets), strict=True))
    return [values[output.name] for output in graph.output]


def _with_inner(node):
    return [node, *(x for a in node.attribute for each in a.g.node for x in _with_inner(each))]


def _since(node, opset):
    is_standard = not node.domain and onnx.defs.has(node.op_type, opset)
    return onnx.defs.get_schema(node.op_type, opset).since_version if is_standard else 0


def _alone(node, operands, opsets):
    """Tensors are constants, since onnxruntime is fed only NumPy's own types."""
    imports = [helper.make_opsetid(*pair) for pair in opsets.items()]
    model = helper.make_model(helper.make_graph([node], "g", [], []), opset_imports=imports)
    model.ir_version, feeds = 13, {}
    for name, x in operands.items():
        if isinstance(x, np.ndarray) and (node.domain or not is_native(x.dtype) or x.size < 9):
            model.graph.initializer.append(numpy_helper.from_array(x, name))
        else:
            model.graph.input.add(name=name, type=type_of(feeds.setdefault(name, x)))
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in node.output if name)
    return model, feeds


def _result_dtypes(model):
    if model.graph.node[0].domain:
        return [None] * len(model.graph.output)
    outputs = onnx.shape_inference.infer_shapes(model).graph.output
    numbers = (value.type.tensor_type.elem_type for value in outputs)
    return [np.dtype(helper.tensor_dtype_to_np_dtype(n)) if n else None for n in numbers]


def _as(results, dtypes):
    pairs = zip(results, dtypes, strict=True)
    return [x if dtype is None else np.asarray(x).astype(dtype) for x, dtype in pairs]


def _on_kernel(model, feeds):
    dtypes = _result_dtypes(model)
    for output, dtype in zip(model.graph.output, dtypes, strict=True):
        if dtype is not None and not is_native(dtype):
            given, output.name = output.name, f"{output.name}/wide"
            cast = helper.make_node("Cast", [given], [output.name], to=TensorProto.FLOAT)
            model.graph.node.append(cast)
    return _as(session_of(model).run(None, feeds), dtypes)


def _run(node, operands, opsets):
    """By its kernel; else by the kernel for float32, rounded; else by the reference."""
    opset, dtypes = opsets.get("", 1), _result_dtypes(_alone(node, operands, opsets)[0])
    if node.op_type == "GroupNormalization":  # onnx infers nothing for the withdrawn version
        dtypes = [operands[node.input[0]].dtype]
    wide = {name: widened(x) for name, x in operands.items()}
    has_halves = node.op_type not in _AS_TYPED and any(map(is_half, operands.values()))
    if all(_since(each, opset) <= NEWEST_RUNNABLE for each in _with_inner(node)):
        for given in [operands, wide][: 1 + has_halves]:
            runnable = opsets | {"": min(opset, _NEWEST.get(node.op_type, NEWEST_RUNNABLE))}
            with _unless_it_lacks_a_kernel():
                return _as(_on_kernel(*_alone(node, given, runnable)), dtypes)
    is_newest = _since(node, opset) == _since(node, onnx.defs.onnx_opset_version())
    if not _since(node, opset) or not (
        is_newest or has_kernel(node.op_type, opset) or node.op_type in PLAIN
    ):
        raise NoOracle(node.op_type)
    model, feeds = _alone(node, wide if has_halves else operands, opsets)
    try:
        return _as(ReferenceEvaluator(model).run(None, feeds), dtypes)
    except Exception as error:  # whatever its NumPy code raises
        raise NoOracle(node.op_type) from error
