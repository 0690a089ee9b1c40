"""Opset imports, and the IR version that they and the types in a model need."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from onnx import FunctionProto, ModelProto, OperatorSetIdProto, helper

from graphwright._ir import DataType, Graph, Model, Tensor, Value, canonical_domain
from graphwright._ir.dtypes import FLOATS
from graphwright._ir.rewiring import Rewirer
from graphwright._ir.type_protos import type_to_proto
from graphwright._ir.types import MapType, OptionalType, SequenceType, TensorType, Type
from graphwright._schemas import first_use_version
from graphwright._schemas.onnxruntime import MICROSOFT
from graphwright._serde.fragments import as_text

# The first element type that each IR version added.
_IR_OF_DTYPES = [
    (DataType.DT_FLOAT6E2M3, 14),
    (DataType.DT_UINT2, 13),
    (DataType.DT_FLOAT8E8M0, 12),
    (DataType.DT_FLOAT4E2M1, 11),
    (DataType.DT_UINT4, 10),
    (DataType.DT_FLOAT8E4M3FN, 9),
    (DataType.DT_BFLOAT16, 4),
]


def read_opsets(imports: Iterable[OperatorSetIdProto]) -> dict[str, int]:
    """Of a domain that is imported twice the last counts, as in onnx and onnxruntime."""
    return {canonical_domain(as_text(opset.domain)): opset.version for opset in imports}


def import_missing(model: Model, used: Iterable[tuple[Graph, str, str]]) -> list[tuple[Graph, str]]:
    """Imports the known domains that nodes use without one, as onnxruntime does, and says so.

    `used` has the outermost graph, domain and operator of each such node.
    """
    versions: dict[tuple[Graph, str], int] = {}
    local = {domain for domain, _, _ in model.functions}
    for root, domain, op_type in used:
        version = model.opsets.get(domain) or first_use_version(domain, op_type)
        if version := version or int(domain in ("", MICROSOFT) or domain in local):
            versions[root, domain] = max(version, versions.get((root, domain), 0))
    remarks = []
    for (root, domain), version in versions.items():
        root.opsets[domain] = version
        user = "The model" if root is model.graph else f"The function {root.name!r}"
        remarks.append((root, f"{user} uses the domain {domain} without importing it"))
    return remarks


def store_old_constants(graph: Graph) -> list[tuple[Graph, str]]:
    """Before opset 9 a Constant is a float. onnxruntime takes any other as an initializer."""
    remarks = []
    for node in list(graph.nodes) if graph.opsets.get("", 9) < 9 else ():
        is_constant = (node.domain, node.op_type) == ("", "Constant") and not node.inputs
        match node.outputs, is_constant and node.attributes.get("value"):
            case [Value() as value], Tensor() as tensor if tensor.dtype not in FLOATS:
                remarks.append((graph, f"The {node.label} is {tensor.dtype.label} before opset 9"))
                Rewirer(()).make_constant(value, tensor)
                graph.remove(node)
    return remarks


def write_opsets(opsets: dict[str, int], graph: Graph, proto: ModelProto | FunctionProto) -> int:
    """Imports that have not changed are written as they came. Returns the others' IR version."""
    came = [*map(OperatorSetIdProto.FromString, graph.layout.opset_imports if graph.layout else ())]
    before = read_opsets(came)
    respelt = {canonical_domain(o.domain) for o in came if canonical_domain(o.domain) != o.domain}
    unwritten = dict(opsets)
    for opset in came:
        domain = canonical_domain(opset.domain)
        if before[domain] == opsets.get(domain) and domain not in respelt:
            proto.opset_import.append(opset)
        elif domain in unwritten:
            proto.opset_import.add(domain=domain, version=opsets[domain])
        unwritten.pop(domain, None)
    for domain, version in unwritten.items():
        proto.opset_import.add(domain=domain, version=version)
    return ir_version_of_opsets(o for o in proto.opset_import if before.get(o.domain) != o.version)


def ir_version_of_opsets(imports: Iterable[OperatorSetIdProto]) -> int:
    return helper.find_min_ir_version_for(list(imports), ignore_unknown=True)


@cache
def ir_version_of_dtype(dtype: int) -> int:
    return next((version for first, version in _IR_OF_DTYPES if dtype >= first), 0)


def ir_version_of_type(type_: Type) -> int:
    if isinstance(type_, TensorType):
        return ir_version_of_dtype(type_.dtype)
    if isinstance(type_, SequenceType | MapType | OptionalType):
        return max(ir_version_of_type(type_.element), 8 * isinstance(type_, OptionalType))
    proto = type_to_proto(type_)  # a sparse tensor, or one of an element type newer than ours
    dtype = proto.tensor_type.elem_type or proto.sparse_tensor_type.elem_type
    return max(ir_version_of_dtype(dtype), 8 * proto.HasField("sparse_tensor_type"))
