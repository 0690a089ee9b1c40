"""onnxruntime with a fault in one operator. Options: the fault, the operator, and its feeder."""

import os
import time

import onnx
import onnxruntime
from onnx import helper


def plant(nodes, fault, op_type, feeder):
    """Whether the operator is there. With a feeder, it is faulty only when it reads such a node."""
    makers = {name: node.op_type for node in nodes for name in node.output}
    found = False
    for place, node in reversed(list(enumerate(nodes))):
        for attribute in node.attribute:
            found |= attribute.HasField("g") and plant(attribute.g.node, fault, op_type, feeder)
        if node.op_type != op_type or (feeder and feeder not in map(makers.get, node.input)):
            continue
        found = True
        if fault[0].isdigit():
            name = node.output[0]
            node.output[0] = f"{name}.right"
            factor = helper.make_tensor("", onnx.TensorProto.FLOAT, [], [float(fault)])
            nodes.insert(place + 1, helper.make_node("Constant", [], [f"{name}.by"], value=factor))
            nodes.insert(place + 2, helper.make_node("Mul", [node.output[0], f"{name}.by"], [name]))
    return found


def load(path, fault, op_type, feeder=""):
    model = onnx.load(path)
    graphs = [model.graph, *model.functions]
    is_there = sum(plant(graph.node, fault, op_type, feeder) for graph in graphs)
    if is_there and fault == "refuse":
        raise NotImplementedError(f"no kernel for {op_type}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    is_dynamic = any(not isinstance(size, int) for x in session.get_inputs() for size in x.shape)

    def run(feeds):
        if is_there and fault == "crash":
            os.abort()
        if is_there and fault == "hang":
            time.sleep(60)
        if is_there and is_dynamic and fault == "dynamic":
            raise ValueError("sizes must be known")
        return session.run(None, feeds)

    return run
