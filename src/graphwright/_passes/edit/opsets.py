"""Moves a model to another opset, in place.

onnx's converter drops functions and metadata, so it is shown only the nodes whose operator has
changed, each on inputs of its own, and its answers are put in their places.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, defs, helper, shape_inference, version_converter

from graphwright._errors import SchemaError
from graphwright._ir import (
    ArrayTensor,
    AttributeRef,
    Graph,
    Model,
    Node,
    ProtoTensor,
    TensorType,
    Value,
)
from graphwright._ir.attributes import read_attribute, write_attribute
from graphwright._ir.order import take_place
from graphwright._ir.rewiring import Rewirer
from graphwright._ir.type_protos import type_to_proto
from graphwright._schemas import missing_operator, signature_at
from graphwright._serde.ir_versions import follow_opsets

_LARGEST_SHOWN = 64  # elements: enough for axes, pads and bounds
_SOFTMAXES = ("Softmax", "LogSoftmax", "Hardmax")
_RENAMED = ("Upsample", "Scatter")  # the converter knows their successors


def convert_model(model: Model, target: int) -> None:
    newest = defs.onnx_opset_version()
    if type(target) is not int or not 1 <= target <= newest:
        raise SchemaError(f"ai.onnx has opsets 1 to {newest}, not {target!r}.")
    source = model.opsets.get("", target)
    for graph in [model.graph, *(function.body for function in model.functions.values())]:
        convert_graph(graph, target)
    for function in model.functions.values():
        model.forget_fingerprint(function)
    follow_opsets(model, may_fall=target < source)


def convert_graph(root: Graph, target: int) -> None:
    source = root.opsets.get("", target)
    nodes = [node for graph in root.walk() for node in graph.nodes if not node.domain]
    pending = [node for node in nodes if _needs_converter(node, source, target)]
    root.journal.put(root.opsets, "", target)
    if not pending:
        return
    try:
        answer = _ask_converter(pending, source, target)
    except (RuntimeError, version_converter.ConvertError, shape_inference.InferenceError) as error:
        reason = str(error).rpartition("failed: ")[2].strip()
        raise SchemaError(f"Cannot convert from opset {source} to {target}: {reason}") from None
    makers = {
        name: (i, proto) for i, proto in enumerate(answer.node) for name in proto.output if name
    }
    constants = {tensor.name: ProtoTensor(tensor) for tensor in answer.initializer}
    dropped = [value for node in pending for value in node.inputs]
    for index, node in enumerate(pending):
        stated = _implied_attributes(node, source, target)
        _splice(node, index, makers, constants)
        node.set_attributes({**node.attributes, **stated})
    Rewirer(root.model.pinned_values()).erase_values(dropped)


def _needs_converter(node: Node, source: int, target: int) -> bool:
    """Converts the node here instead, where the converter is not needed or not right."""
    assert node.graph is not None
    if node.graph.model.function_of(node) is not None:
        return False
    old, new = (signature_at("", node.op_type, opset) for opset in (source, target))
    if old is new or old is None:
        return False
    if new is None and not (node.op_type in _RENAMED and target > source):
        reason = missing_operator("", node.op_type, target).message
        raise SchemaError(f"Cannot convert the {node.label}: {reason}")
    turns = node.op_type in _SOFTMAXES and (source < 13) != (target < 13)
    if node.bodies or any(type(a) is AttributeRef for a in node.attributes.values()):
        if turns or new is None or len(old.inputs) != len(new.inputs):
            raise SchemaError(
                f"Cannot convert the {node.label} to opset {target}: its operator changes, and it "
                "has a body or takes an attribute from its function's caller.",
                hint="for the latter, inline the functions first.",
            )
        return False
    if node.op_type == "Constant":
        if target < 12 and node.output.tensor is not None and "sparse_value" not in node.attributes:
            node.set_attributes({"value": node.output.tensor})
        return False
    if turns:
        _convert_softmax(node, target)
    return not turns


def _convert_softmax(node: Node, target: int) -> None:
    """Below opset 13 these work on all axes from `axis` on; from 13, on that axis alone."""
    graph, x, y = node.graph, node.inputs[0], node.output
    assert graph is not None and x is not None
    axis = node.attributes.get("axis", 1 if target >= 13 else -1)
    shape = x.type.shape if isinstance(x.type, TensorType) else None
    if axis == -1 or (shape is not None and axis == len(shape) - 1):
        node.set_attributes({"axis": len(shape) - 1 if shape else -1})
        return

    def add(op_type: str, *inputs: Value | None, **given: Any) -> Value:
        return _add_beside(node, op_type, list(inputs), given, 1).output

    node.set_output(0, inner := graph.define(Value(graph.model.unique_name(y.name))))
    if target >= 13:
        node.set_input(0, add("Flatten", x, axis=axis))
        node.set_attributes({"axis": -1})
        zeros = {"allowzero": 1} if target >= 14 else {}
        Rewirer(()).take_over(y, add("Reshape", inner, add("Shape", x), **zeros))
    elif shape is None:
        raise SchemaError(f"Cannot convert the {node.label}: its input's rank is not known.")
    else:
        order = list(range(len(shape)))
        order[axis], order[-1] = order[-1], order[axis]
        node.set_input(0, add("Transpose", x, perm=tuple(order)))
        node.set_attributes({"axis": len(shape) - 1})
        Rewirer(()).take_over(y, add("Transpose", inner, perm=tuple(order)))


def _add_beside(
    node: Node, op_type: str, inputs: list[Value | None], attributes: dict[str, Any], count: int
) -> Node:
    graph = node.graph
    assert graph is not None
    model = graph.model
    made = Node(op_type, inputs, attributes, name=model.unique_name(op_type))
    names = [made.name, *(model.unique_name(op_type) for _ in range(count - 1))]
    graph.link(made, [Value(name) for name in names])
    model.journal.put(model.node_names, made.name, made)
    take_place(node, [made])
    return made


def _ports(node: Node, index: int) -> tuple[dict[str, Value | None], dict[str, Value | None]]:
    return (
        {f"in{index}.{slot}": value for slot, value in enumerate(node.inputs)},
        {f"out{index}.{slot}": value for slot, value in enumerate(node.outputs)},
    )


def _ask_converter(nodes: list[Node], source: int, target: int) -> GraphProto:
    model = helper.make_model(GraphProto(name="g"), opset_imports=[helper.make_opsetid("", source)])
    graph = model.graph
    for index, node in enumerate(nodes):
        inputs, outputs = _ports(node, index)
        proto = graph.node.add(op_type=node.op_type)
        proto.input.extend(name if value else "" for name, value in inputs.items())
        proto.output.extend(name if value else "" for name, value in outputs.items())
        for key, attribute in node.attributes.items():
            write_attribute(proto.attribute.add(name=key), attribute)
        for name, value in (inputs | outputs).items():
            if value is None:
                continue
            if name in inputs and value.tensor is not None and value.tensor.size <= _LARGEST_SHOWN:
                ArrayTensor(np.asarray(value.tensor.numpy())).write(
                    graph.initializer.add(name=name)
                )
            else:
                listed = graph.input if name in inputs else graph.output
                listed.add(name=name, type=type_to_proto(value.type))
    converted: GraphProto = version_converter.convert_version(model, target).graph
    return converted


def _splice(
    node: Node,
    index: int,
    makers: dict[str, tuple[int, NodeProto]],
    constants: dict[str, ProtoTensor],
) -> None:
    """Puts the converter's nodes in the node's place. The one that stands for it is the node."""
    graph = node.graph
    assert graph is not None
    model = graph.model
    inputs, outputs = _ports(node, index)
    values: dict[str, Value | None] = {"": None, **inputs}
    protos: dict[int, NodeProto] = {}
    pending = [name for name, value in outputs.items() if value is not None]
    while pending:
        name = pending.pop()
        if name in makers and makers[name][0] not in protos:
            place, proto = makers[name]
            protos[place] = proto
            pending += proto.input
        elif name in constants and name not in values:
            constant = Value.constant(constants[name], model.unique_name("const"))
            values[name] = graph.add_initializer(constant)
    ordered = [proto for _, proto in sorted(protos.items())]
    main = next((p for p in ordered if p.op_type == node.op_type), next(iter(protos.values())))
    for slot, value in enumerate(node.outputs):
        if value is not None:
            node.set_output(slot, graph.define(Value(model.unique_name(node.op_type))))
    for proto in ordered:
        operands = [values[name] for name in proto.input]
        attributes = {a.name: read_attribute(a, ProtoTensor) for a in proto.attribute}
        if proto is main:
            node.set_inputs(operands)
            node.set_attributes(attributes, proto.op_type)
            made = node
        else:
            made = _add_beside(node, proto.op_type, operands, attributes, len(proto.output))
        values.update(zip(proto.output, made.outputs, strict=False))
    for name, value in outputs.items():
        if value is not None and (result := values[name]) is not None:
            Rewirer(()).take_over(value, result)


def _implied_attributes(node: Node, source: int, target: int) -> dict[str, Any]:
    """What the converter leaves out, though the result's meaning depends on it."""
    if node.op_type in ("Resize", "Upsample") and source < 11 <= target:
        return {"coordinate_transformation_mode": "asymmetric", "nearest_mode": _rounding(node)}
    if node.op_type == "Split" and source < 18 <= target:
        has_sizes = node.input(1) is not None or "split" in node.attributes
        return {} if has_sizes else {"num_outputs": len(node.outputs)}
    return {}


def _rounding(node: Node) -> str:
    """Resize 10 rounds down on an axis that grows, and up on one that shrinks."""
    if node.op_type == "Upsample" or node.attributes.get("mode", "nearest") != "nearest":
        return "floor"
    scales = node.input(1)
    if scales is not None and scales.tensor is not None:
        if (scales.tensor.numpy() >= 1).all():
            return "floor"
        if (scales.tensor.numpy() <= 1).all():
            return "ceil"
    raise SchemaError(
        f"Cannot convert the {node.label}: later opsets round one way on all axes, so its scales "
        "must be constant, and all grow or all shrink."
    )
