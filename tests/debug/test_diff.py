import random

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import graphwright as gw
from testkit.support import parse

BLOCK = """g (float[N,4] x, float[N,4] z) => (float[N,4] y) <float[4] w = {1, 2, 3, 4}> {
    a = Mul(x, w)
    b = LeakyRelu(a)
    c = Sub(b, z)
    d = Add(c, a)
    y = Tanh(d)
}"""
NESTED = """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
g (float[N] x, bool c) => (float[N] y) {
    p = Abs(x)
    q = local.Twice<gain = 2.0>(p)
    r = local.Other(q)
    y = If(c) <then_branch = t () => (float[N] u) { s = Neg(p)  u = Add(s, r) },
               else_branch = e () => (float[N] v) { v = Elu<alpha = 0.5>(x) }>
}
<domain: "local", opset_import: ["" : 21]>
Twice <gain> (i) => (o) { k = Constant<value_float: float = @gain>()  m = Sin(i)  o = Mul(m, k) }
<domain: "local", opset_import: ["" : 21]>
Other (i) => (o) { o = Cos(i) }
"""


def disguised(model, seed=0):
    """With other inner names, and the nodes in another order."""
    model, rng = onnx.ModelProto.FromString(model.SerializeToString()), random.Random(seed)
    names = {"": ""} | {v.name: v.name for v in [*model.graph.input, *model.graph.output]}

    def new(name):
        return names.setdefault(name, f"v{rng.getrandbits(60)}")

    def visit(nodes):
        for node in nodes:
            node.input[:], node.output[:] = map(new, list(node.input)), map(new, list(node.output))
            for attribute in node.attribute:
                if attribute.HasField("g"):
                    visit_graph(attribute.g)
        nodes.sort(key=lambda _: rng.random())

    def visit_graph(graph):
        for item in [*graph.input, *graph.output, *graph.initializer, *graph.value_info]:
            item.name = new(item.name)
        visit(graph.node)

    visit_graph(model.graph)
    for f in model.functions:
        f.input[:], f.output[:] = map(new, list(f.input)), map(new, list(f.output))
        visit(f.node)
    return model


def lines(old, new):
    return [str(change) for change in gw.diff(old, new).changes]


@pytest.mark.parametrize(
    ("text", "old", "new", "line"),
    [
        (BLOCK, "LeakyRelu(", "LeakyRelu<alpha = 0.2>(", "alpha 0.01 -> 0.2"),
        (BLOCK, "LeakyRelu(", "Relu(", "~ Relu node that makes 'b': LeakyRelu -> Relu"),
        (BLOCK, "Sub(b, z)", "Sub(z, b)", "input 0 'b' -> 'z'; input 1 'z' -> 'b'"),
        (BLOCK, "Add(c, a)", "Add(c, b)", "input 1 'a' -> 'b'"),
        (BLOCK, "c = Sub(b, z)", "n = Neg(b)  c = Sub(n, z)", "+ Neg node that makes 'n', on b"),
        (BLOCK, "d = Add(c, a)\n    y = Tanh(d)", "y = Add(c, a)", "- Tanh node"),
        (BLOCK, "y = Tanh(d)", "y = Tanh(d)  dead = Exp(a)", "+ Exp node"),
        (BLOCK, "3, 4}", "3, 5}", "[1.0, 2.0, 3.0, 4.0] -> [1.0, 2.0, 3.0, 5.0]"),
        (BLOCK, "4}>", "4}, float u = {1}>", "+ weight 'u' that no node reads"),
        (BLOCK, "z", "mask", "~ input 'mask': renamed from 'z'"),
        (BLOCK, "float[N,4] z", "float[1,4] z", "float32[N, 4] -> float32[1, 4]"),
        (BLOCK, "x, float[N,4] z", "z, float[N,4] x", "the inputs have another order: z, x"),
        (BLOCK, "] z)", "] z, bool u)", "+ input 'u': bool[]"),
        (BLOCK, "] y)", "] y, float[N,4] b)", "+ output 'b'"),
        (BLOCK, "<float[4] w = {1, 2, 3, 4}> {",
         "{ w = Constant<value_floats = [1., 2., 3., 4.]>()", "0 initializers and 1 Constant"),
        (NESTED, "alpha = 0.5", "alpha = 0.25", "~ in else_branch of 'y': Elu node"),
        (NESTED, "Neg(p)", "Neg(q)", "in then_branch of 'y': Neg node that makes 's': input 0"),
        (NESTED, "Sin", "Tan", "~ in function 'Twice': Tan node that makes 'm': Sin -> Tan"),
        (NESTED, "gain = 2.0", "gain = 3.0", "gain 2.0 -> 3.0"),
        (NESTED, "local.Other(q)", "local.Twice<gain = 1.0>(q)", "Other -> local.Twice"),
        (NESTED, "ir_version: 10", "ir_version: 9", "IR version: 10 -> 9"),
        (NESTED, "10,", '10, metadata_props: ["labels": "a,b"],', "+ metadata labels: 'a,b'"),
    ],
)  # fmt: skip
def test_one_edit_is_one_change(text, old, new, line):
    before, after = parse(text), parse(text.replace(old, new))
    found = lines(before, after)
    assert len(found) == 1 and line in found[0]
    assert len(lines(disguised(after, 1), disguised(before, 2))) == 1


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (BLOCK, "", ""),
        (NESTED, "", ""),
        (NESTED, "Twice", "Scaled"),
        (BLOCK, "LeakyRelu(", "LeakyRelu<alpha = 0.01>("),
    ],
)
def test_names_order_and_spelt_out_defaults_are_no_change(text, old, new):
    found = gw.diff(parse(text), disguised(parse(text.replace(old, new))))
    assert not found and str(found) == "No changes."


def layers(count):
    """Alike but for one weight each, with equal computations and nodes that differ only in use."""
    nodes, weights, x = [], [], "x"
    for i in range(count):
        weights.append(numpy_helper.from_array(np.full((4, 4), i, np.float32), f"w{i}"))
        for op_type, inputs, output in [
            ("Relu", [x], "p"),
            ("Relu", [x], "q"),
            ("Abs", [f"p{i}"], "a"),
            ("Abs", [f"a{i}"], "b"),
            ("MatMul", [f"b{i}", f"w{i}"], "m"),
            ("Mul", [f"m{i}", "mask"], "k"),
            ("Sub", [f"k{i}", f"q{i}"], "s"),
            ("Add", [f"s{i}", x], "x"),
        ]:
            nodes.append(helper.make_node(op_type, inputs, [f"{output}{i}"]))
        x = f"x{i}"
    ends = [helper.make_tensor_value_info(name, 1, [4, 4]) for name in ("x", "mask", x)]
    graph = helper.make_graph(nodes, "g", ends[:2], ends[2:], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)])


def edit(graph, node, kind):
    if kind == "insert":
        graph.node.append(helper.make_node("Neg", node.input[:1], [name := f"{node.output[0]}n"]))
        node.input[0] = name
    elif kind == "rewire" and node.op_type in ("Sub", "Add", "Mul"):
        node.input[1] = "x" if node.input[1] == "mask" else "mask"
    else:
        node.op_type = "Tanh" if len(node.input) == 1 else "Div"


@pytest.mark.parametrize("seed", range(40))
def test_edits_in_repeated_layers_are_a_change_each(seed):
    rng, model = random.Random(seed), layers(12)
    chosen = rng.sample(range(0, 12, 2), count := 1 + seed % 4)
    for layer in chosen:
        node = model.graph.node[8 * layer + rng.randrange(8)]
        edit(model.graph, node, rng.choice(["insert", "rewire", "operator"]))
    if is_tuned := seed % 3 == 0:
        for weight in model.graph.initializer:
            weight.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(weight) + 0.5, weight.name)
            )
    kinds = [change.kind for change in gw.diff(layers(12), disguised(model, seed)).changes]
    assert sorted(kinds) == ["node"] * count + ["weight"] * 12 * is_tuned


def test_a_weight_is_measured_and_counts_once(tmp_path):
    weights = np.ones((1100, 1000), np.float32)
    weights[0, 0] = np.nan
    for name in "ab":
        b = gw.GraphBuilder()
        x, w = b.create_input(name="x", shape=["n", 1]), b.create_const(weights, name="w")
        b.set_output(x * w + w, name="y")
        b.save(tmp_path / f"{name}.onnx", external_data=name == "a")
        assert not gw.diff(b, tmp_path / f"{name}.onnx")
        weights[1099, 7] += 0.5
    (line,) = lines(tmp_path / "a.onnx", tmp_path / "b.onnx")
    assert "1 of 1,100,000 elements differ, first at [1099, 7], by up to 0.5" in line


def test_two_draws_are_not_one():
    text = "g (float[2] x) => (float[2] y) {{ a = RandomNormalLike(x) b = RandomNormalLike(x) y = Sub(a, {}) }}"  # noqa: E501
    assert gw.diff(parse(text.format("a")), parse(text.format("b")))


def test_the_command_has_the_exit_codes_of_diff(command, tmp_path):
    a, b = tmp_path / "a.onnx", tmp_path / "b.onnx"
    onnx.save(parse(BLOCK), a)
    changed = parse(BLOCK.replace("Tanh", "Exp"))
    changed.graph.node[-1].name = "\x1b[2J"
    onnx.save(changed, b)
    assert command("diff", a, a) == (0, "", "")
    status, output, _ = command("diff", a, b)
    assert status == 1 and output.endswith("1 node changed.\n") and "\x1b" not in output
    b.write_bytes(b"no model")
    assert [command("diff", a, other)[0] for other in (b, tmp_path / "none", "-")] == [2, 2, 2]


def test_a_builder_with_a_function_equals_its_own_file(tmp_path):
    b = gw.GraphBuilder()
    b.set_output(gw.function(lambda h: h * 2, name="double")(b.create_input(shape=[4])), name="y")
    b.save(path := tmp_path / "m.onnx")
    assert not gw.diff(b, path)
