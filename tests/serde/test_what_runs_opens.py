"""What onnxruntime runs opens, even where the specification forbids it."""

import os
import random
from collections import defaultdict

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright._runtime.trials import TrialRunner, trials
from testkit.described_calls import node_cases
from testkit.support import judge, parse

SEEDS = int(os.environ.get("GRAPHWRIGHT_SEEDS", "4"))  # for each operator


def other_operand(d, x):
    axis = d.randrange(x.ndim or 1)
    choices = [x[None], x.reshape(-1)]
    if x.ndim and x.size:
        choices += [x[0], x.take([0], axis), np.concatenate([x, x.take([0], axis)], axis)]
    if x.dtype.kind == "i":
        choices.append(x + d.choice([-3, -1, 1, 5]))
    return np.array(d.choice(choices), order="C")


def change_attribute(d, attribute):
    if attribute.type == attribute.INT:
        attribute.i += d.choice([-3, -1, 1, 2, 5])
    elif attribute.type == attribute.STRING:
        attribute.s = d.choice([attribute.s.swapcase(), b"", attribute.s.title()])
    elif numbers := list(attribute.ints):
        moved = [numbers[0] + d.choice([-3, -1, 1, 9]), *numbers[1:]]
        attribute.ints[:] = d.choice([numbers[:-1], numbers + numbers[-1:], moved])


def near_miss(d, case):
    """The call with another operand, attribute or opset, and its feeds."""
    model, operands, feeds = onnx.ModelProto(), dict(case.operands), {}
    model.CopyFrom(case.model)
    graph, kind = model.graph, d.random()
    if operands and kind < 0.5:
        slot = d.choice(list(operands))
        operands[slot] = other_operand(d, operands[slot])
    elif graph.node[0].attribute and kind < 0.8:
        change_attribute(d, d.choice(graph.node[0].attribute))
    elif not model.opset_import[0].domain:
        model.opset_import[0].version = d.randrange(7, 24)
    for value, x in zip(list(graph.input), operands.values(), strict=True):
        if x.dtype.kind == "i" and x.size < 9:
            graph.input.remove(value)
            graph.initializer.append(onnx.numpy_helper.from_array(x, value.name))
        elif value.type.HasField("tensor_type"):
            dtype, feeds[value.name] = value.type.tensor_type.elem_type, x
            value.type.CopyFrom(onnx.helper.make_tensor_type_proto(dtype, x.shape))
    return model, feeds


def runs(model, feeds, path):
    """In a worker, since onnxruntime may crash on it."""
    onnx.save(model, path)
    try:
        TrialRunner(gw.load(path, strict=False)._model, file=path).run(feeds)
    except gw.GraphError:
        return False
    return True


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_no_refused_call_runs(tmp_path):
    cases, refused, wrongly = defaultdict(list), 0, []
    for case in node_cases():
        if not any(isinstance(x, list) for x in case.operands.values()):
            cases[case.model.graph.node[0].op_type].append(case)
    with trials():
        for name, seed in ((name, seed) for name in cases for seed in range(SEEDS)):
            d = random.Random(f"{name} {seed}")
            model, feeds = near_miss(d, d.choice(cases[name]))
            try:
                gw.GraphBuilder(model)
            except gw.GraphError as error:
                refused += 1
                if runs(model, feeds, tmp_path / "call.onnx"):
                    wrongly.append(error.message.splitlines()[0])
    assert not wrongly, "\n".join(wrongly)
    assert refused > SEEDS * len(cases) / 10


@pytest.mark.parametrize(
    "text",
    [
        'g (float[2] x) => (float[4] y) <int64[2] p = {1, 1}> { y = Pad<mode="wrap">(x, p) }',
        "g (float[2] x) => (float[2,2] y) <float[2,1] s = {1, 2}> { y = PRelu(x, s) }",
    ],
)
def test_a_tolerated_node_opens_with_a_warning_and_runs(text):
    model, feeds = parse(text, opset=13), {"x": np.array([1, -2], np.float32)}
    with pytest.warns(gw.GraphWarning, match="needs"):
        b = gw.GraphBuilder(model)
    np.testing.assert_array_equal(b.run(feeds)["y"], judge(model, feeds)["y"])


@pytest.mark.parametrize("opset", [5, 8])
def test_an_old_integer_constant_becomes_an_initializer(opset):
    text = "g (float[6] x) => (float[2,3] y) { s = Constant<value = int64[2] {2, 3}>() y = Reshape(x, s) }"  # noqa: E501
    (model := parse(text, opset)).ir_version = 3
    with pytest.warns(gw.GraphWarning, match="int64 before opset 9"):
        b = gw.GraphBuilder(model)
    onnx.checker.check_model(b.to_onnx(), full_check=True)
    b.convert_opset(13)
    assert b.run({"x": np.arange(6, dtype=np.float32)})["y"].tolist() == [[0, 1, 2], [3, 4, 5]]


def test_load_says_what_opens_a_proto():
    with pytest.raises(TypeError, match=r"not a ModelProto\. GraphBuilder\(proto\)"):
        gw.load(onnx.ModelProto())


OTHER = onnx.numpy_helper.from_array(np.float32([5, 6]), "w")
CONSTANT = onnx.helper.make_node("Constant", [], ["w"], value=OTHER)


def stored_twice(graph):
    graph.initializer.append(OTHER)


def unnamed(graph):
    graph.initializer.append(onnx.numpy_helper.from_array(np.float32([5, 6])))


def stored_and_constant(graph):
    graph.node.insert(0, CONSTANT)


def input_and_constant(graph):
    del graph.initializer[:]
    graph.input.append(onnx.helper.make_tensor_value_info("w", 1, [2]))
    graph.node.insert(0, CONSTANT)


def unknown_attribute(graph):
    graph.node[0].attribute.append(onnx.helper.make_attribute("exporter", 1))


@pytest.mark.parametrize(
    "change",
    [
        stored_twice,
        unnamed,
        stored_and_constant,
        input_and_constant,
        unknown_attribute,
    ],
)
def test_an_exporters_slip_keeps_its_results(change):
    text = "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = LayerNormalization(x, w) }"
    model, feeds = parse(text, 17), {"x": np.float32([1, -2])}
    change(model.graph)
    with pytest.warns(gw.GraphWarning):
        b = gw.GraphBuilder(model)
    np.testing.assert_array_equal(judge(b.to_onnx(), feeds)["y"], judge(model, feeds)["y"])
