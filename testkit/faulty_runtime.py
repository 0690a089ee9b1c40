"""onnxruntime with a fault in one operator. Options: the fault, the operator, and its feeder."""

import os
import runpy
import time
from importlib.util import find_spec
from pathlib import Path

import onnxruntime

# Just the messages: importing onnx would take most of each test's time.
PROTOS = runpy.run_path(str(Path(find_spec("onnx").origin).with_name("onnx_ml_pb2.py")))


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
            name, make = node.output[0], PROTOS["NodeProto"]
            node.output[0] = right = f"{name}.right"
            factor = make(op_type="Constant", output=[f"{name}.by"])
            factor.attribute.add(name="value", type="TENSOR").t.MergeFrom(
                PROTOS["TensorProto"](data_type=1, float_data=[float(fault)])
            )
            nodes.insert(place + 1, make(op_type="Mul", input=[right, f"{name}.by"], output=[name]))
            nodes.insert(place + 1, factor)
    return found


def load(path, fault, op_type, feeder=""):
    model = PROTOS["ModelProto"].FromString(Path(path).read_bytes())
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
