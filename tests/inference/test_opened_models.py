"""Models as they really come."""

import subprocess
import sys

import numpy as np
import onnx
import pytest

import graphwright as gw
from testkit import models
from testkit.shape_truth import assert_shapes_hold, without_declared_shapes
from testkit.support import dims, open_text, parse, trap

pytestmark = pytest.mark.filterwarnings("error::graphwright.GraphWarning")
CUSTOM = '<ir_version: 10, opset_import: ["" : 21, "%s" : 1]>\n'


def zeros(*shape):
    return np.zeros(shape, np.float32)


def written(info):
    return [dim.dim_param or dim.dim_value for dim in info.type.tensor_type.shape.dim]


def joining(first, second, producer=""):
    model = parse("g (float[a] x, float[b] y) => (float[?] z) { z = Concat<axis = 0>(x, y) }")
    model.producer_name = producer
    for info, label in zip(model.graph.input, (first, second), strict=True):
        dim = info.type.tensor_type.shape.dim[0]
        dim.Clear()
        if label is not None:
            setattr(dim, "dim_value" if isinstance(label, int) else "dim_param", label)
    return model


@pytest.mark.parametrize("label", [-1, None, "?", "", "None", "unk", "-1", "*", "1"])
def test_a_placeholder_stands_for_different_sizes(label):
    model = joining(label, label)
    b = gw.GraphBuilder(model)
    assert dims(b.value("z")) == ("x_dim0 + y_dim0",)
    assert b.to_onnx(annotate=False).graph.input == model.graph.input
    assert b.run({"x": zeros(2), "y": zeros(3)})["z"].shape == (5,)


@pytest.mark.parametrize("label", ["p2o.Dim.0", "batch size", "batch-size", "class", "批", "x:0"])
def test_any_name_is_one_size_and_is_saved_as_it_was(label):
    model = joining(label, "n")
    b = gw.GraphBuilder(model)
    assert dims(b.value("x")) == (label,)
    saved = b.to_onnx(annotate=False)
    assert saved.graph.input == model.graph.input
    assert gw.GraphBuilder(saved).value("z").shape[0].evaluate({label: 2, "n": 3}) == 5


@pytest.mark.parametrize(
    ("label", "size"),
    [
        ("2*s0", "2 * s0"),
        ("floor(s0/2 - 1/2) + 1", "(s0 + 1) // 2"),
        ("((s0 - 1)//2) + 1", "(s0 + 1) // 2"),
        ("Min(512, s0)", "min(s0, 512)"),
        ("s0**2", "s0 * s0"),
    ],
)
def test_expressions_from_pytorch_are_read(label, size):
    b = gw.GraphBuilder(joining(label, 3, "pytorch"))
    assert dims(b.value("x")) == (size,)
    assert b.run({"x": zeros(4), "y": zeros(3)})["z"].shape == (7,)


@pytest.mark.parametrize(
    ("producer", "past", "label"),
    [("pytorch", "past", "past + 1"), ("", "past_sequence_length", "past_sequence_length + 1")],
)
def test_a_hand_written_label_is_only_a_name(producer, past, label):
    b = gw.GraphBuilder(joining(past, label, producer))
    assert b.value("z").shape[0].evaluate({past: 2, label: 7}) == 9
    assert b.run({"x": zeros(2), "y": zeros(7)})["z"].shape == (9,)
    assert written(b.to_onnx().graph.input[1]) == [label]


def test_a_symbol_that_no_input_has_alone():
    b = gw.GraphBuilder(joining("2*s0", "s1 + 1"))
    x = b.value("x")
    b.set_output(x.reshape(x.shape[0] // 2, -1), name="pairs")
    assert b.run({"x": zeros(6), "y": zeros(1)})["pairs"].shape == (3, 2)
    for feeds in ({"x": zeros(5), "y": zeros(1)}, {"x": zeros(6), "y": zeros(0)}):
        with pytest.raises(gw.ShapeError, match="The size"):
            b.run(feeds)


def test_unknown_rank_is_regained():
    b = open_text("""g (float[] x) => (float[?, 4] y) <int64[2] rows = {-1, 4}> {
        r = Relu(x)  y = Reshape(r, rows) }""")
    assert b.value("r").shape is None and b.value("y").shape[1] == 4


@pytest.mark.parametrize("stale", ["float[2, 3]", "float[n, 5]", "float[n]", "int64[?, 3]"])
def test_a_disproved_declaration_warns_and_is_corrected(stale):
    model = parse(f"""g (float[n, 3] x) => ({stale} y) <{stale} t> {{
        t = Concat<axis = 0>(x, x)  y = Neg(t) }}""")
    with pytest.warns(gw.GraphWarning, match="is declared .* corrected"):
        graph = gw.infer_shapes(model).graph
    for info in (graph.output[0], graph.value_info[0]):
        assert written(info) == ["2 * n", 3] and info.type.tensor_type.elem_type == 1


def test_an_output_that_borrows_an_inputs_name_is_corrected():
    with pytest.warns(gw.GraphWarning, match="corrected"):
        b = open_text("g (float[n] x) => (float[n] y) { y = Concat<axis = 0>(x, x) }")
    assert written(b.to_onnx().graph.output[0]) == ["2 * n"]


def test_an_exporter_may_assume_that_no_size_is_0():
    b = open_text("""g (float[n] x) => (float[1] y) <int64[1] a = {0}, int64[1] b = {1}> {
        y = Slice(x, a, b) }""")
    assert dims(b.value("y")) == ("min(n, 1)",)


def test_declared_shapes_fill_in_for_an_unknown_operator():
    b = open_text(
        CUSTOM % "vendor"
        + """g (float[n, 3] x) => (y, z) <float[n, 8] t> {
            t = vendor.Mystery(x)  y = Concat<axis = 1>(t, x)
            u = vendor.Mystery(x)  z = Relu(u) }"""
    )
    assert dims(b.value("y")) == ("n", 11) and b.value("z").shape is None


def test_a_traced_or_shared_size_is_not_believed_for_what_depends_on_data():
    b = open_text("""g (float[9] x, float[9] y, float[9] z) => (int64[1, 4] a, int64[1, k] b,
        int64[1, k] c) { a = NonZero(x)  b = NonZero(y)  c = NonZero(z) }""")
    a, named, other = (b.value(name).shape[1] for name in "abc")
    assert isinstance(a, gw.Dim) and str(named) == "k" and not gw.same(other, named) and named <= 9


def test_an_equality_from_a_node_that_no_output_needs_is_not_used():
    b = open_text("""g (float[k] x, float[m] y) => (float[?] z) {
        unused = MatMul(x, y)  z = Concat<axis = 0>(x, y) }""")
    assert dims(b.value("z")) == ("k + m",)


def test_equalities_that_outputs_rest_on_are_used_but_broadcasts_prove_none():
    text = "g (float[k] x, float[m] y) => (d, z) { d = %s(x, y)  z = Concat<axis = 0>(x, y) }"
    assert dims(open_text(text % "MatMul").value("z")) == ("2 * k",)
    assert dims(open_text(text % "Add").value("z")) == ("k + m",)


def test_a_rule_for_a_custom_operator():
    @gw.shape_rule("Repeat", domain="tests.flow")
    def repeat(x, *, times=2):
        if x.rank != 2:
            raise gw.ShapeError(f"needs a matrix, but x has rank {x.rank}.")
        return x.shape[0] * times, None

    text = CUSTOM % "tests.flow" + "g (float[%s] x) => (y) { y = tests.flow.Repeat<times = 3>(x) }"
    y = open_text(text % "n, 4").value("y")
    assert dims(y)[0] == "3 * n" and isinstance(y.shape[1], gw.Dim) and y.dtype == np.float32
    with pytest.raises(gw.ShapeError, match=r"Repeat .* needs a matrix"):
        open_text(text % "n")
    b = gw.GraphBuilder()
    (made,) = b.make_node("Repeat", [b.create_input(shape=[5, 1])], domain="tests.flow")
    assert b.value(made).shape[0] == 10


def test_infer_shapes_and_the_command_agree(tmp_path):
    model = joining("past", "seq")
    before = model.SerializeToString()
    inferred = gw.infer_shapes(model)
    assert written(inferred.graph.output[0]) == ["past + seq"]
    assert model.SerializeToString() == before
    onnx.save(model, tmp_path / "in.onnx")
    command = ["infer", tmp_path / "in.onnx", "-o", tmp_path / "out.onnx"]
    subprocess.run([sys.executable, "-m", "graphwright", *command], check=True)
    assert onnx.load(tmp_path / "out.onnx") == inferred


@pytest.mark.models
@pytest.mark.parametrize("name", ["minilm", "minilm-q"])
def test_published_models_are_wholly_resolved(name):
    model = without_declared_shapes(onnx.load(models.path(name)))
    runs = [models.feeds(name, size) for size in (0, 1)]
    verdict = assert_shapes_hold(model, gw.infer_shapes(model), *runs)
    assert verdict.resolved == verdict.values > 400


def test_the_slice_trap():
    model = trap("slice-negative-bounds-symbolic")
    b = gw.GraphBuilder(model)
    assert dims(b.value("last_four")) == ("min(N, 4)",)
    assert dims(b.value("all_but_three")) == ("max(N - 3, 0)",)
    runs = [{"x": zeros(n), "other": zeros(m)} for n in (0, 1, 3, 9) for m in (0, 1, 5)]
    inferred = gw.infer_shapes(without_declared_shapes(model))
    assert not assert_shapes_hold(model, inferred, *runs).invented


def test_the_pool_trap():
    assert dims(gw.GraphBuilder(trap("pool-ceil-mode-last-window")).value("y")) == ("N", 1, 2)


@pytest.mark.parametrize("target", ["n, n, two", "two, n, minus_one"])
def test_a_computed_0_in_a_reshape_copies_the_inputs_size(target):
    model = parse(f"""g (float[n, 2, n] x) => (y)
        <int64[1] two = {{2}}, int64[1] minus_one = {{-1}}>
        {{ n = Shape<end = 1>(x)  s = Concat<axis = 0>({target})  y = Reshape(x, s) }}""")
    runs = [{"x": zeros(n, 2, n)} for n in (0, 1, 3)]
    assert not assert_shapes_hold(model, gw.infer_shapes(model), *runs).invented


def test_a_negative_size_is_refused_as_text_too():
    with pytest.raises(gw.ShapeError, match="from 0 up"):
        gw.GraphBuilder().create_input(shape=["-2"])


@pytest.mark.parametrize(("size", "fate"), [("n", "kept"), (4, "corrected")])
def test_the_warning_says_what_becomes_of_a_stacked_size(size, fate):
    model = onnx.parser.parse_model(f"""<ir_version: 10, opset_import: ["" : 21]>
        g (int64 trips, float[{size}] x) => (float[?, ?] y) {{
            y = Loop(trips, "") <body = body (int64 i, bool c) => (bool d, float[3] row) {{
                d = Identity(c)
                row = Relu(x)
            }}>
        }}""")
    with pytest.warns(gw.GraphWarning, match=f"'row' is declared .* it is {fate}"):
        b = gw.GraphBuilder(model)
    row = b.to_onnx().graph.node[0].attribute[0].g.output[1]
    assert row.type.tensor_type.shape.dim[0].dim_value == (3 if fate == "kept" else 4)


def test_a_size_that_is_a_string_is_refused():
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>
        g (float[1, 2, 16] q, int32[1] lengths) => (float[1, 2, 16] y) <string total = {"two"}> {
            y, keys, values = com.microsoft.GroupQueryAttention <num_heads = 2, kv_num_heads = 2>
                (q, q, q, "", "", lengths, total)
        }""")
    with pytest.raises(gw.DTypeError, match="total_sequence_length to be one of int32"):
        gw.GraphBuilder(model)
