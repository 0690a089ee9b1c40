"""Building 20,000 nodes up to a finished ModelProto, beside the peers: CPU time, best of four."""

import argparse
import gc
import time

import numpy as np
import onnx
from onnx import helper

import graphwright as gw
from graphwright import op

OPSET = 21
NODES_PER_LAYER = 5


def lead(layer, varied):
    """With `varied`, each layer starts from an input with a batch size of its own."""
    return [layer + 2, "s", 8] if varied else ["n", "s", 8]


def with_graphwright(layers, varied, annotate=False):
    b = gw.GraphBuilder(opset=OPSET)
    w, bias = b.create_const(np.ones((8, 8), np.float32)), b.create_const(np.ones(8, np.float32))
    for layer in range(layers):
        if varied or not layer:
            x = b.create_input(name=f"x{layer}", shape=lead(layer, varied))
        x = op.Softmax(op.Relu(x @ w + bias), axis=-1) + x
        if varied or layer == layers - 1:
            b.set_output(x)
    return b.to_onnx(annotate=annotate)


def with_helper(layers, varied):
    nodes, inputs, outputs = [], [], []
    for i in range(layers):
        if varied or not i:
            x = f"x{i}"
            inputs.append(helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, lead(i, varied)))
        nodes += [
            helper.make_node("MatMul", [x, "w"], [f"m{i}"]),
            helper.make_node("Add", [f"m{i}", "bias"], [f"a{i}"]),
            helper.make_node("Relu", [f"a{i}"], [f"r{i}"]),
            helper.make_node("Softmax", [f"r{i}"], [f"s{i}"], axis=-1),
            helper.make_node("Add", [f"s{i}", x], [x := f"y{i}"]),
        ]
        if varied or i == layers - 1:
            outputs.append(
                helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, lead(i, varied))
            )
    constants = [
        onnx.numpy_helper.from_array(np.ones((8, 8), np.float32), "w"),
        onnx.numpy_helper.from_array(np.ones(8, np.float32), "bias"),
    ]
    graph = helper.make_graph(nodes, "graph", inputs, outputs, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)])
    onnx.checker.check_model(model)
    return onnx.shape_inference.infer_shapes(model, strict_mode=True)


def with_onnxscript(layers, varied):
    import onnx_ir as ir
    from onnxscript import GraphBuilder

    graph = ir.Graph([], [], nodes=[], opset_imports={"": OPSET}, name="graph")
    builder = GraphBuilder(graph)
    w = builder.initializer(ir.tensor(np.ones((8, 8), np.float32)), "w")
    bias = builder.initializer(ir.tensor(np.ones(8, np.float32)), "bias")
    graph.inputs.append(x := ir.val("x", ir.DataType.FLOAT, lead(0, varied)))
    make = builder.op
    for _ in range(layers):
        x = make.Add(make.Softmax(make.Relu(make.Add(make.MatMul(x, w), bias)), axis=-1), x)
    graph.outputs.append(x)
    return ir.to_proto(ir.Model(graph, ir_version=10))


def with_spox(layers, varied):
    import spox
    import spox.opset.ai.onnx.v21 as make

    w, bias = make.const(np.ones((8, 8), np.float32)), make.const(np.ones(8, np.float32))
    x = first = spox.argument(spox.Tensor(np.float32, tuple(lead(0, varied))))
    for _ in range(layers):
        x = make.add(make.softmax(make.relu(make.add(make.matmul(x, w), bias)), axis=-1), x)
    return spox.build({"x": first}, {"y": x})


def microseconds_a_node(builders, layers, varied, repeats=4):
    """The builders take turns, so that a busy moment hits them alike."""
    best = dict.fromkeys(builders, float("inf"))
    for _ in range(repeats):
        for name, build in builders.items():
            gc.collect()
            start = time.process_time()
            build(layers, varied)
            best[name] = min(best[name], time.process_time() - start)
    return {name: 1e6 * seconds / (layers * NODES_PER_LAYER) for name, seconds in best.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out onnxscript and spox")
    quick = parser.parse_args().quick
    builders = {
        "onnx.helper, checker, inference": with_helper,
        "graphwright": with_graphwright,
        "graphwright, annotated": lambda *workload: with_graphwright(*workload, annotate=True),
    }
    for title, varied in (("Repeated layers", False), ("No two layers of one type", True)):
        times = microseconds_a_node(builders, 4000, varied)
        if not varied and not quick:
            slow = {"onnxscript": with_onnxscript, "spox": with_spox}
            times |= microseconds_a_node(slow, 4000, varied, repeats=1)
        print(f"\n| {title} | µs a node | against onnx.helper |\n|---|---|---|")
        for name, cost in times.items():
            print(f"| {name} | {cost:.1f} | {cost / next(iter(times.values())):.2f} |")


if __name__ == "__main__":
    main()
