"""onnx's own inference, for an operator that is newer than our rules."""

from __future__ import annotations

from typing import Any

import onnx

from graphwright._errors import ShapeError
from graphwright._inference.call import Call
from graphwright._ir import Type
from graphwright._ir.attributes import write_attribute
from graphwright._ir.graph import Graph
from graphwright._ir.type_protos import type_from_proto, type_to_proto


def ask_onnx(*types: Type | None, call: Call) -> list[Any]:
    schema = call.operator.signature.schema
    if schema is None or not schema.has_type_and_shape_inference_function:
        return []
    if any(type_ is not None and type_.constraint is None for type_ in types):
        return []
    if any(isinstance(value, Graph) for value in call.attributes.values()):
        return []
    names = ["" if type_ is None else f"in{slot}" for slot, type_ in enumerate(types)]
    outputs = [f"out{slot}" for slot in range(call.output_count)]
    node = onnx.helper.make_node(call.op_type, names, outputs, domain=schema.domain)
    for name, attribute in call.attributes.items():
        write_attribute(node.attribute.add(name=name), attribute)
    data: dict[str, onnx.TensorProto] = {}
    for name, value in zip(names, call.inputs, strict=True):
        if value is not None and value.tensor is not None and value.content is not None:
            value.tensor.write(data.setdefault(name, onnx.TensorProto()))
    call.read_contents = True
    protos = {name: type_to_proto(t) for name, t in zip(names, types, strict=True) if t}
    opsets = [onnx.helper.make_opsetid(*opset) for opset in call.graph.opsets.items()]
    try:
        found = onnx.shape_inference.infer_node_outputs(schema, node, protos, data, None, opsets)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
        raise ShapeError(f"is refused by onnx: {error}") from None
    read = call.graph.model.symbols.read
    return [type_from_proto(found[name], read) if name in found else None for name in outputs]
