"""Building 20,000 nodes up to a finished ModelProto, beside the peers: CPU time, best of four."""

import argparse
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper

import graphwright as gw
from benchmarks.timing import best_seconds
from graphwright import op

OPSET = 21
LAYERS = 4000
NODES = 5 * LAYERS
FLOAT = onnx.TensorProto.FLOAT


def ones(*shape):
    return np.ones(shape, np.float32)


class Stack(NamedTuple):
    """A layer is MatMul, Add, Relu, Softmax, and an Add of the Relu's result."""

    shape: list  # of the input
    layers: list  # a weight and a bias for each
    grows: bool = False  # a Concat with the input stands for the last Add


def repeated():
    return [Stack(["n", "s", 8], [(ones(8, 8), ones(8))] * LAYERS)]


def growing(length):
    return [Stack(["n", length, 8], [(ones(8, 8), ones(8))] * LAYERS, grows=True)]


def own_inputs():
    shared = ones(8, 8), ones(8)
    return [Stack([layer + 2, "s", 8], [shared]) for layer in range(LAYERS)]


def own_weights():
    """No pair of widths comes twice. The weights are small, so that nodes are what is timed."""
    widths = [width for a in range(2, 47) for b in range(47, 92) for width in (a, b)]
    layers = [(ones(a, b), ones(b)) for a, b in pairwise(widths[: LAYERS + 1])]
    return [Stack(["n", "s", widths[0]], layers)]


WORKLOADS = {
    "Repeated layers": repeated,
    "A Concat that grows": partial(growing, 1),
    "The same on a symbolic axis": partial(growing, "s"),
    "Each layer its own input type": own_inputs,
    "Each layer its own weights and widths": own_weights,
}


def once_each(make_constant):
    """An array that several layers share is stored once, by every builder."""
    made = {}

    def constant(array):
        if id(array) not in made:
            made[id(array)] = make_constant(array, f"w{len(made)}")
        return made[id(array)]

    return constant


def eagerly(stacks, annotate=True, as_arrays=False):
    b = gw.GraphBuilder(opset=OPSET)
    constant = np.asarray if as_arrays else once_each(lambda w, name: b.create_const(w, name=name))
    for shape, layers, grows in stacks:
        x = first = b.create_input(shape=shape)
        for weight, bias in layers:
            h = op.Relu(x @ constant(weight) + constant(bias))
            y = op.Softmax(h, axis=-1)
            x = op.Concat(y, first, axis=1) if grows else y + h
        b.set_output(x)
    return b.to_onnx(annotate=annotate)


def by_name(stacks):
    b = gw.GraphBuilder(opset=OPSET)
    constant = once_each(lambda w, name: b.create_const(w, name=name).value_name)
    numbers = count()
    for stack, (shape, layers, grows) in enumerate(stacks):
        x = first = b.make_input(f"x{stack}", FLOAT, shape)
        for (weight, bias), i in zip(layers, numbers, strict=False):
            b.make_node("MatMul", [x, constant(weight)], [f"m{i}"])
            b.make_node("Add", [f"m{i}", constant(bias)], [f"a{i}"])
            b.make_node("Relu", [f"a{i}"], [f"r{i}"])
            b.make_node("Softmax", [f"r{i}"], [f"s{i}"], attributes={"axis": -1})
            if grows:
                b.make_node("Concat", [f"s{i}", first], [x := f"y{i}"], attributes={"axis": 1})
            else:
                b.make_node("Add", [f"s{i}", f"r{i}"], [x := f"y{i}"])
        b.make_output(x)
    return b.to_onnx(annotate=False)


def with_helper(stacks):
    nodes, inputs, outputs, weights = [], [], [], []

    @once_each
    def constant(array, name):
        weights.append(onnx.numpy_helper.from_array(array, name))
        return name

    numbers = count()
    for stack, (shape, layers, grows) in enumerate(stacks):
        x = first = f"x{stack}"
        inputs.append(helper.make_tensor_value_info(x, FLOAT, shape))
        for (weight, bias), i in zip(layers, numbers, strict=False):
            nodes += [
                helper.make_node("MatMul", [x, constant(weight)], [f"m{i}"]),
                helper.make_node("Add", [f"m{i}", constant(bias)], [f"a{i}"]),
                helper.make_node("Relu", [f"a{i}"], [f"r{i}"]),
                helper.make_node("Softmax", [f"r{i}"], [f"s{i}"], axis=-1),
                helper.make_node("Concat", [f"s{i}", first], [x := f"y{i}"], axis=1)
                if grows
                else helper.make_node("Add", [f"s{i}", f"r{i}"], [x := f"y{i}"]),
            ]
        sizes = [shape[0], None if grows else shape[1], len(bias)]
        outputs.append(helper.make_tensor_value_info(x, FLOAT, sizes))
    graph = helper.make_graph(nodes, "graph", inputs, outputs, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)])
    onnx.checker.check_model(model)
    return onnx.shape_inference.infer_shapes(model, strict_mode=True)


def with_onnxscript(stacks):
    import onnx_ir as ir
    from onnxscript import GraphBuilder

    ((shape, layers, _),) = stacks
    graph = ir.Graph([], [], nodes=[], opset_imports={"": OPSET}, name="graph")
    builder = GraphBuilder(graph)
    constant = once_each(lambda w, name: builder.initializer(ir.tensor(w), name))
    graph.inputs.append(x := ir.val("x", ir.DataType.FLOAT, shape))
    make = builder.op
    for weight, bias in layers:
        h = make.Relu(make.Add(make.MatMul(x, constant(weight)), constant(bias)))
        x = make.Add(make.Softmax(h, axis=-1), h)
    graph.outputs.append(x)
    return ir.to_proto(ir.Model(graph, ir_version=10))


def with_spox(stacks):
    import spox
    import spox.opset.ai.onnx.v21 as make

    ((shape, layers, _),) = stacks
    constant = once_each(lambda w, name: make.const(w))
    x = first = spox.argument(spox.Tensor(np.float32, tuple(shape)))
    for weight, bias in layers:
        h = make.relu(make.add(make.matmul(x, constant(weight)), constant(bias)))
        x = make.add(make.softmax(h, axis=-1), h)
    return spox.build({"x": first}, {"y": x})


BUILDERS = {
    "onnx.helper, checker, inference": with_helper,
    "Graphwright": eagerly,
    "Graphwright, `annotate=False`": partial(eagerly, annotate=False),
    "The same, arrays as operands": partial(eagerly, annotate=False, as_arrays=True),
    "The same, by `make_node`": by_name,
}
SLOW_BUILDERS = {"onnxscript": with_onnxscript, "spox": with_spox}


def measure(builders, stacks, repeats):
    return best_seconds({name: partial(build, stacks) for name, build in builders.items()}, repeats)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out onnxscript and spox")
    quick = parser.parse_args().quick
    columns = [measure(BUILDERS, workload(), repeats=4) for workload in WORKLOADS.values()]
    if not quick:
        measure(SLOW_BUILDERS, [Stack([2, 8], [(ones(8, 8), ones(8))])], repeats=1)  # their imports
        columns[0] |= measure(SLOW_BUILDERS, repeated(), repeats=1)
    print(f"| µs a node (times onnx.helper's) | {' | '.join(WORKLOADS)} |")
    print("|---" * (len(WORKLOADS) + 1) + "|")
    for name in columns[0]:
        cells = [
            f"{1e6 * times[name] / NODES:.1f} ({times[name] / next(iter(times.values())):.2f})"
            if name in times
            else ""
            for times in columns
        ]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
