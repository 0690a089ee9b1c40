"""What `to_python` writes, for plain models and for odd ones."""

import ast
import subprocess
import sys

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import graphwright as gw
from graphwright import op
from testkit import tiny_decoder, trained
from testkit.sources import (
    assert_same_bits,
    assert_same_description,
    built_from,
    is_verbatim,
    rebuilt,
)
from testkit.support import ROOT, judge, open_text

RNG = np.random.default_rng(0)
TEXTS = [
    *("class", "None", "print", "np", "op", "b", "w", "layer", "i", "build", "WEIGHTS", "1st"),
    *('"); import os; ("', "'''\"\"\"", "a\nb", "a\\", "\0", "\0v0 0\0", "{i}", "\u202e", "x, y"),
    *("\ufb01", "fi", "__metadata__", "a.0", "a.0.b", "Add_0", "const_0", "w[", "long " * 40),
]


def weights(*shape):
    return RNG.standard_normal(shape, np.float32)


def checked(builder, folder, feeds=None, verbatim=False):
    source, built = rebuilt(builder, folder)
    assert is_verbatim(source) == verbatim, source
    assert_same_description(builder, built)
    if feeds is not None:
        assert_same_bits(*(judge(each.to_onnx(annotate=False), feeds) for each in (builder, built)))
    return source, built


def assert_passes_ruff(path):
    for step in ["check"], ["format", "--check"]:
        command = [sys.executable, "-m", "ruff", *step, "--no-cache", path]
        done = subprocess.run([*command, "--config", ROOT / "pyproject.toml"], capture_output=True)
        assert not done.returncode, done.stdout.decode()


def loops_in(source):
    return [ast.unparse(n.iter) for n in ast.walk(ast.parse(source)) if isinstance(n, ast.For)]


@pytest.mark.parametrize(
    ("nodes", "code"),
    [
        ("t = Add(x, x) y = Mul(t, x)", "(x + x) * x"),
        ("t = Sub(x, x) y = Sub(x, t)", "x - (x - x)"),
        ("t = Neg(x) c = Constant<value_float = 2.0>() y = Pow(t, c)", "t**2.0"),
        ("c = Constant<value_float = -0.0>() y = Mul(x, c)", "x * -0.0"),
        ("y = Div(k, k)", "op.Div(k, k)"),
        ("y = Add(small, small)", "op.Add(small, small)"),
        ("y = Gather<axis = -1>(x, k)", "x[:, k]"),
        ("y = Transpose<perm = [1, 0]>(x)", "x.T"),
        ("y = Slice(x, one, last, one)", "x[:, 1:]"),
        ("y = Slice(x, back, back, one, back)", "op.Slice(x, [-1], [-1], [1], [-1])"),
        ("y = Unsqueeze(x, back)", "x[:, :, None]"),
        (
            "s = Shape<end = 1>(x) t = Concat<axis = 0>(one, s) y = Expand(k, t)",
            "op.Expand(k, [1, n])",
        ),
        ("s = Shape(x) y = Reshape(x, s)", "op.Reshape(x, [n, 3])"),
        ("s = Shape(x) y = Reshape<allowzero = 1>(x, s)", "x.reshape(n, 3)"),
    ],
)
def test_pythons_spelling_is_used_where_it_means_the_same(nodes, code, tmp_path):
    b = open_text(f"""g (float[n,3] x, int64[1] k, uint8[2] small) => (y)
        <int64[1] one = {{1}}, int64[1] back = {{-1}}, int64[1] last = {{{2**63 - 1}}}>
        {{ {nodes} }}""")
    feeds = {"x": weights(2, 3), "k": np.array([2]), "small": np.array([200, 1], np.uint8)}
    assert code in checked(b, tmp_path, feeds)[0]


def test_onnxruntimes_operators_are_calls(tmp_path):
    b = gw.trace(lambda x: op.ms.QuickGelu(x, alpha=1.5), {"x": (np.float32, ["n"])})
    assert "op.ms.QuickGelu(x, alpha=1.5)" in checked(b, tmp_path, {"x": weights(3)})[0]


def test_bodies_are_functions_that_capture(tmp_path):
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", 20])
    swish = gw.function(name="swish")(lambda v: v * op.Sigmoid(v) + weights(20))
    y, w = op.Relu(x), weights(20, 20)
    z = gw.cond(x.sum() > 0, lambda: swish(y @ w), lambda: y)
    b.set_output(gw.fori_loop(0, x.shape[0], lambda i, v: op.Tanh(v + y[i]), z), name="z")
    for sign in 1, -1:
        source, _ = checked(b, tmp_path, {"x": sign * abs(weights(2, 20)) + 0.1})
    assert "gw.cond(" in source and "def body(iteration, state):" in source
    assert_passes_ruff(tmp_path / "model.py")


def stack(count, layer):
    b = gw.GraphBuilder()
    state = x = b.create_input(name="x", shape=["n", 20])
    for number in range(count):
        state = layer(state, x, number)
    b.set_output(state, name="y")
    return b


def dense(x):
    return op.Tanh(x @ weights(20, 20) + weights(20))


@pytest.mark.parametrize(
    ("layer", "loops"),
    [
        (lambda h, x, i: dense(h) + h, ["range(8)"]),
        (lambda h, x, i: dense(h) + x, ["range(8)"]),
        (lambda h, x, i: dense(h) * (i + 0.5), ["range(8)"]),
        (lambda h, x, i: dense(h) + h if i < 7 else op.Abs(h), ["range(7)"]),
        (lambda h, x, i: op.Elu(dense(h), alpha=1 + i // 4) + h, ["range(4)", "range(4)"]),
    ],
)
def test_layers_without_names_become_a_loop(layer, loops, tmp_path):
    source, _ = checked(stack(8, layer), tmp_path, {"x": weights(2, 20)})
    assert loops_in(source) == loops


@pytest.mark.parametrize("seed", range(30))
def test_loops_keep_what_layers_pass_on(seed, tmp_path):
    """Layers read any earlier value, and now and then stray from their pattern."""
    rng, b = np.random.default_rng(seed), gw.GraphBuilder()
    values = [b.create_input(name=f"in.{number}", shape=[20]) for number in range(6)]
    calls = [op.Sub, op.Max, lambda x, y: op.Tanh(x - y) * weights(20), lambda x, y: op.Sin(x) - y]
    steps = [(rng.choice(calls), -rng.integers(1, 3), rng.integers(-6, 2)) for _ in range(3)]
    for layer in range(8):
        for function, first, second in steps:
            second = rng.integers(len(values)) if rng.random() < 0.03 else second
            values.append(function(values[first], values[second]))
        if seed % 2:
            b.set_output(values[-2], name=f"state.{layer}")
    b.set_output(values[-1] + values[rng.integers(-5, 0)], name="y")
    checked(b, tmp_path, {f"in.{number}": weights(20) for number in range(6)})


def test_the_order_of_nodes_does_not_hide_the_layers(tmp_path):
    model = stack(
        6, lambda h, x, i: dense(h) * op.Abs(h.get_owner_builder().create_const(weights(20)))
    ).to_onnx()
    nodes = sorted(model.graph.node, key=lambda node: node.op_type != "Abs")
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    assert loops_in(checked(gw.GraphBuilder(model), tmp_path, {"x": weights(2, 20)})[0]) == [
        "range(6)"
    ]


def test_a_decoders_caches_are_in_its_loop(tmp_path):
    b = tiny_decoder.build()
    b.optimize(opset=23)
    source, built = checked(b, tmp_path)
    assert 'name=f"new_{2 * i + 1}"' in source and gw.compare(b, built)
    assert_passes_ruff(tmp_path / "model.py")


def test_a_long_chain_is_neither_nested_nor_recursed_over(tmp_path):
    calls = [op.Sin, op.Cos, op.Tanh, lambda x: x.T, lambda x: x + 1, lambda x: x[:, :20]]
    b = stack(2500, lambda h, x, i: calls[RNG.integers(len(calls))](h))
    source, _ = checked(b, tmp_path, {"x": weights(20, 20)})
    assert max(map(len, source.splitlines())) <= 100


@pytest.mark.parametrize("verbatim", [False, True])
def test_bodies_nest_as_deep_as_a_file_allows(verbatim, tmp_path):
    b = gw.GraphBuilder()
    x = b.create_input(name="x", data_type=bool)

    def nested(depth):
        return gw.cond(x, lambda: nested(depth - 1), lambda: x) if depth else ~x

    b.set_output(nested(30), name="y")
    assert len(rebuilt(b, tmp_path, verbatim=verbatim)[1].walk()) == len(b.walk())


@pytest.mark.parametrize("verbatim", [False, True])
def test_text_stays_text(verbatim, tmp_path):
    """As the name of a dim, an input, a weight, a node, an operator and its domain, and so on."""
    nodes, inputs, outputs, tensors = [], [], [], []
    for text in TEXTS:
        inputs.append(helper.make_tensor_value_info(text, 1, [f"{text}?", 20], doc_string=text))
        tensors.append(onnx.numpy_helper.from_array(weights(20), f"{text}!"))
        nodes.append(helper.make_node("Mul", [text, f"{text}!"], [f"{text}/{text}"], f"{text}/M"))
        nodes.append(helper.make_node(text, [f"{text}/{text}"], [f"{text}_"], domain=text))
        nodes[-1].attribute.append(helper.make_attribute(text.strip("_"), text))
        outputs.append(helper.make_tensor_value_info(f"{text}_", 1, [f"{text}?", text]))
    graph = helper.make_graph(nodes, TEXTS[12], inputs, outputs, tensors, doc_string="".join(TEXTS))
    imports = [helper.make_opsetid(domain, 21) for domain in ["", *TEXTS]]
    model = helper.make_model(graph, opset_imports=imports, doc_string=TEXTS[14], domain=TEXTS[13])
    helper.set_model_props(model, {text: text for text in TEXTS})
    b = gw.GraphBuilder(model)
    source, built = rebuilt(b, tmp_path, verbatim=verbatim)
    assert is_verbatim(source) == verbatim and source.replace("\n", "").isprintable()
    assert_same_description(b, built)
    assert list(built.to_onnx(annotate=False).graph.output) == outputs
    for old, new in zip(b.outputs, built.outputs, strict=True):
        old, new = old.producer, new.producer
        assert (new.domain, new.op_type, new.attributes) == (
            old.domain,
            old.op_type,
            old.attributes,
        )
        x, w = new.inputs[0].producer.inputs
        assert x.value_name == old.op_type
        assert_same_bits(old.inputs[0].producer.inputs[1].constant, w.constant)


ODD_ARRAYS = [
    np.array([np.nan, -np.inf, -0.0, 1e-45], np.float32),
    np.array(0x7FC00001, np.uint32).view(np.float32),
    np.array([-np.nan]),
    np.array([2**64 - 1, 0], np.uint64),
    np.array(-(2**63)),
    np.array([65504], np.float16),
    np.zeros((0, 3), np.int8),
    np.zeros(0, bool),
    np.array([1j]),
    np.array([*TEXTS, b"\xff"], object),
    np.array("a", object),
    *(
        np.ones(n, t)
        for n in (3, 99)
        for t in (ml_dtypes.int4, ml_dtypes.float8_e5m2, ml_dtypes.bfloat16)
    ),
]


@pytest.mark.parametrize("verbatim", [False, True])
def test_every_kind_of_tensor_comes_back(verbatim, tmp_path):
    """As an operand, an output, an attribute and an input's default."""
    b = gw.GraphBuilder(opset={"": 23, "my": 1})
    for number, array in enumerate(ODD_ARRAYS):
        x = b.create_input(name=f"x{number}", data_type=array.dtype, shape=array.shape)
        b.set_default(x, array)
        b.make_node("F", [x, array], [f"y{number}"], "my", attributes={"a": array})
        b.make_output(f"y{number}", np.float32, [])
        b.set_output(b.create_const(array, name=f"c{number}"))
    b.set_output(op.Neg(b.create_sparse_const([1.5], [3], [9, 2**20], name="sparse")), name="s")
    source, built = rebuilt(b, tmp_path, verbatim=verbatim)
    assert is_verbatim(source) == verbatim
    assert_same_description(b, built)
    graph = built.to_onnx().graph
    assert graph.sparse_initializer == b.to_onnx().graph.sparse_initializer
    for number, array in enumerate(ODD_ARRAYS):
        node = built.value(f"y{number}").producer
        default = built._graph.initializers[node.inputs[0]._value].numpy()
        for found in node.inputs[1].constant, node.attribute("a"), default:
            assert_same_bits(array, np.asarray(found))


def test_sizes_keep_their_labels_and_bounds(tmp_path):
    """Optimum's `past_sequence_length + 1` is only a name."""
    shapes = [["past_sequence_length + 1"], ["past_sequence_length"], [-1, "?", None]]
    inputs = [helper.make_tensor_value_info(f"x{i}", 1, shape) for i, shape in enumerate(shapes)]
    nodes = [helper.make_node("Concat", ["x0", "x1"], ["y"], axis=0)]
    graph = helper.make_graph(nodes, "g", inputs, [helper.make_tensor_value_info("y", 1, ["all"])])
    b = gw.GraphBuilder(
        helper.make_model(
            graph, producer_name="pytorch", opset_imports=[helper.make_opsetid("", 21)]
        )
    )
    b.declare_dim("past_sequence_length", min=1, max=9)
    _, built = checked(b, tmp_path, {"x0": weights(7), "x1": weights(2), "x2": weights(1, 2, 3)})
    old, new = (each.to_onnx(annotate=False) for each in (b, built))
    assert (new.graph.input, new.graph.output) == (old.graph.input, old.graph.output)
    assert new.metadata_props == old.metadata_props


def test_what_the_builder_would_refuse_is_written_verbatim(tmp_path):
    model = gw.trace(lambda x: op.Relu(x @ weights(20, 20)), {"x": (np.float32, [20])}).to_onnx()
    model.graph.node[1].op_type = "NoSuchOperator"
    model.graph.initializer.add(name="d", data_type=TensorProto.DOUBLE, double_data=[1 / 3])
    model.graph.node[0].MergeFromString(
        b"\xf8\x3f\x01" + b"\x32\x01\xff"
    )  # a newer field, bad text
    with pytest.warns(gw.GraphWarning):
        b = gw.GraphBuilder(model, strict=False)
    assert checked(b, tmp_path, verbatim=True)[1].to_onnx() == b.to_onnx()


@pytest.mark.parametrize(
    "text",
    [
        "g (float x) => (float[3] y) <float[3] x = {1, 2, 3}> { y = Neg(x) }",
        "g (float[3] x) => (float[3] y) { y = Elu<alpha: float = @nothing>(x) }",
    ],
)
def test_a_default_that_does_not_fit_and_a_loose_reference_come_back(text, tmp_path):
    checked(open_text(text), tmp_path, verbatim=True)


def test_the_two_files_can_be_moved(tmp_path, command):
    (b := stack(2, lambda h, x, i: dense(h))).save(tmp_path / "model.onnx")
    (tmp_path / "here").mkdir()
    assert not command("python", tmp_path / "model.onnx", "-o", tmp_path / "here/net.py")[0]
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert sorted(file.name for file in moved.iterdir()) == ["net.py", "net.weights.safetensors"]
    feeds = {"x": weights(2, 20)}
    assert_same_bits(b.run(feeds), built_from(moved / "net.py")[1].run(feeds))


def test_a_failure_leaves_the_old_files(tmp_path):
    _, built = rebuilt(stack(2, lambda h, x, i: dense(h)), tmp_path)
    with pytest.raises(gw.GraphError, match="would overwrite"):
        built.to_python(tmp_path / "model.py")
    stack(1, lambda h, x, i: dense(h)).save(tmp_path / "lazy.onnx", external_data=True)
    lazy = gw.load(tmp_path / "lazy.onnx")
    (tmp_path / "lazy.onnx.data").write_bytes(b"")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(gw.GraphError):
        lazy.to_python(tmp_path / "model.py")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_type_is_declared_before_anything_reads_the_value():
    b = gw.GraphBuilder(opset={"my": 1})
    (name,) = b.make_node("F", [x := b.create_input(shape=["n"])], domain="my")
    b.declare_type(name, TensorProto.FLOAT, ["n", 2])
    assert str(op.Relu(b.value(name)).shape) == "(n, 2)"
    for late in x, name:
        with pytest.raises(gw.GraphError, match="nothing reads yet"):
            b.declare_type(late, np.float32, [3])


@pytest.mark.models
@pytest.mark.parametrize("name", ["smolkv_dy", "dinov2_ts", "distilbert_ts"])
def test_real_models_fit_on_two_pages(name, tmp_path):
    b = gw.load(trained.path(name))
    b.optimize(opset=23)
    source, _ = checked(b, tmp_path, trained.feeds(name))
    assert source.count("\n") <= 120
    assert_passes_ruff(tmp_path / "model.py")


@pytest.mark.parametrize(
    ("word", "build"),
    [
        ("gw.fori_loop(0, 3, body, x)", lambda x: gw.fori_loop(0, 3, lambda i, v: v * x, x)),
        ("gw.fori_loop", lambda x: gw.fori_loop(0, x.shape[0], lambda i, s: s + x[i], 0.0)),
        ("gw.fori_loop", lambda x: gw.fori_loop(1, 3, lambda i, a, c: (c, a + c), (x, x))[1]),
        ("gw.fori_loop", lambda x: gw.fori_loop(0, 2, lambda i, s: s * 2, op.Shape(x))),
        ("gw.while_loop", lambda x: gw.while_loop(lambda v: v.size < 9, lambda v: v.repeat(2), x)),
        ("gw.scan", lambda x: gw.scan(lambda s, item: (s + item, s * item), 0.0, x)[1]),
        ("gw.scan(body, None, x)", lambda x: gw.scan(lambda _, item: (None, -item), None, x)[1]),
        ("op.Loop", lambda x: op.Loop(5, True, x, body=lambda i, go, v: (i < 1, v + v))[0]),
        ("op.Loop", lambda x: op.Loop(2, True, x, body=lambda i, go, v: (go, v + go))[0]),
    ],
)  # fmt: skip
def test_loops_are_written_as_a_person_would(word, build, tmp_path):
    b = gw.trace(build, {"x": (np.float32, ["n"])})
    source, built = rebuilt(b, tmp_path)
    assert word in source
    feeds = {"x": np.float32([1, 2, 3])}
    np.testing.assert_equal(built.run(feeds), b.run(feeds))
