"""What to call values and weights, from the names that the model has for them and their modules."""

import re

from graphwright._inference.operators import operator_of
from graphwright._ir import Node, Value


def module_of(node: Node) -> str:
    """Such as `encoder.layer.0.query`, from a scope or from what torch's exporter notes."""
    noted = (node.notes.metadata.get("namespace", "") if node.notes else "").split("/")
    if len(noted) > 1:
        return noted[-2].partition(":")[0]
    name = node.name if "/" in node.name else next(filter(None, node.outputs)).name
    return name.strip("/").rpartition("/")[0].replace("/", ".")


def weight_name(value: Value, node: Node, slot: int) -> str:
    """Its own, unless that is only a number, as in `onnx::MatMul_123`."""
    if not (found := re.fullmatch(r"[\w:]*\d|/.*|onnx::\w+\d(_[a-z_]+)", value.name)):
        return value.name
    is_bias = node.op_type == "Add" or (slot == 2 and node.op_type in ("Gemm", "Conv"))
    near = [node, *(user for value in node.outputs if value for user in value.users[:1])]
    module = next(filter(None, map(module_of, near)), _snake(node.op_type))
    return f"{module}.{'bias' if is_bias else 'weight'}{found[1] or ''}"


def stem_of(value: Value) -> str:
    """For its variable. `x` is for what has no better name."""
    node, graph = value.producer, value.graph
    name = re.sub(r"\.\d+\b", "", value.name.rpartition("/")[2])
    if node is None:
        return name if graph and graph is graph.model.graph else re.sub(r"_\d+$", "", name)
    is_given = value.is_output or not re.search(r"[\d/]", value.name)
    if is_given and not re.search(rf"{re.escape(node.op_type)}_(output_)?\d", name):
        return name
    if (slot := node.outputs.index(value)) and node.op_type != "Split" and not node.bodies:
        return _snake(operator_of(node).signature.output(slot).name)
    has_weights = any(v and v.tensor and v.tensor.size > 16 for v in node.inputs)
    if has_weights and not (leaf := module_of(node).rpartition(".")[2]).isdecimal() and leaf:
        return _snake(leaf)
    return "x" if node.op_type in ("Add", "Sub", "Mul", "Div", "Relu") else _snake(node.op_type)


def _snake(name: str) -> str:
    return re.sub(
        r"(?<=[A-Za-z])(?=[A-Z][a-z]{2}|Or[A-Z])", "_", name.replace("MatMul", "Matmul")
    ).lower()
