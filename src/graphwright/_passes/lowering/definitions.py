"""Writes a node out as the function body that its schema has."""

from __future__ import annotations

from typing import Any

from onnx import FunctionProto, ModelProto, NodeProto, TypeProto
from onnx.shape_inference import InferenceError

from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node as NodeView
from graphwright._errors import Refusal
from graphwright._inference import infer_node
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir import Copier, Node, Value
from graphwright._ir.attributes import write_attribute
from graphwright._ir.dtypes import INTEGERS
from graphwright._ir.type_protos import type_to_proto
from graphwright._passes.lowering.space import NEWEST, LoweringSpace
from graphwright._passes.lowering.versions import version_at
from graphwright._rewrite.worklist import nested_nodes
from graphwright._schemas import Signature
from graphwright._serde.reader import Reader

# Their bodies overflow, lose digits or fail where kernels do not, so only our lowerings will do.
_INEXACT = frozenset(
    """AffineGrid Celu Clip GroupNormalization LayerNormalization MeanVarianceNormalization Range
    ReduceLogSumExp RMSNormalization RotaryEmbedding Softplus""".split()  # noqa: SIM905
)


def has_definition(signature: Signature | None) -> bool:
    schema: Any = signature.schema if signature and signature.op_type not in _INEXACT else None
    return schema is not None and (schema.has_function or schema.has_context_dependent_function)


def expand_definition(call: NodeView) -> tuple[TensorHolder | None, ...]:
    """A lowering for any operator that has one."""
    node, space, signature = call._node, call._space, version_at(call.op_type, NEWEST)
    assert signature is not None and isinstance(space, LoweringSpace)
    operands = [None if x is None else x._value for x in call.inputs]
    is_real = has_trait(node, Trait.REDUCTION) or node.op_type.endswith(("Shrink", "Window"))
    if is_real and node.output.dtype in INTEGERS:
        raise Refusal("onnx's definition of it rounds integers or overflows, unlike its kernels")
    proto = _body(node, operands, signature)
    names = list(proto.output)
    defined = {name for each in proto.node for name in each.output}
    proto.output[:] = [name for name in names if name in defined]  # it lists optional ones too
    reader = Reader(ModelProto(functions=[proto]))
    if reader.defects:
        raise Refusal(f"onnx's definition of it is faulty: {reader.defects[0].message}")
    (function,) = reader.model.functions.values()
    body, graph = function.body, space.graph
    values: dict[Value, Value | None] = dict.fromkeys(body.inputs)
    values.update(zip(body.inputs, operands, strict=False))
    defaults = {name: spec.default for name, spec in (signature.attributes or {}).items()}
    copier = Copier(values, space.model.unique_name, defaults | dict(node.attributes))
    made = copier.copy_contents(body, graph)
    # A body may import an older opset than its operator's, and is to be read by that.
    opset = body.opsets.get("", NEWEST)
    for each in nested_nodes(made):
        space.set_opset(each, opset)
    with space.reading(opset):
        for each in made:
            infer_node(graph, each)
            if (fault := graph.faults.get(each)) is not None:
                raise fault
    results = {formal.name: hold(space, copier.copy_of(formal)) for formal in body.outputs}
    return tuple(map(results.get, names))


def _body(node: Node, operands: list[Value | None], signature: Signature) -> FunctionProto:
    """The one for the oldest opset, which has the least to be lowered in turn."""
    schema: Any = signature.schema
    if schema.has_function:
        opset = min(schema.function_opset_versions)
        return FunctionProto.FromString(schema.get_function_with_opset_version(opset))
    if any(value is not None and value.type.constraint is None for value in operands):
        raise Refusal("the element type of an operand is not known")
    call = NodeProto(op_type=node.op_type)
    call.input.extend("" if v is None else f"in{i}" for i, v in enumerate(operands))
    call.output.extend("" if v is None else f"out{i}" for i, v in enumerate(node.outputs))
    for name, setting in node.attributes.items():
        write_attribute(call.attribute.add(name=name), setting)
    types = [TypeProto() if v is None else type_to_proto(v.type) for v in operands]
    try:
        body = schema.get_context_dependent_function_with_opset_version(
            min(schema.context_dependent_function_opset_versions),
            call.SerializeToString(),
            [type_.SerializeToString() for type_ in types],
        )
    except InferenceError as error:
        raise Refusal(f"onnx's definition of it objects: {error}") from None
    proto = FunctionProto.FromString(body)
    if not proto.node:
        raise Refusal("onnx has no definition of it for these operands")
    return proto
