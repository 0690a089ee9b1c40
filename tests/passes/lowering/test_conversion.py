"""`convert_opset` on whole models: bodies, functions, marks, weights, refusals and the report."""

import numpy as np
import onnx
import pytest
from typer.testing import CliRunner

import graphwright as gw
from graphwright import op
from graphwright._cli import load_commands
from graphwright._ir.file_tensors import FileTensor
from testkit.invariants import violations
from testkit.rewriting import assert_same_results, operators
from testkit.support import judge, open_text, parse


def converted(model, opset):
    b = gw.GraphBuilder(model)
    report = b.convert_opset(opset)
    assert not violations(b._model)
    return b.to_onnx(annotate=False), report


def with_functions(opset, graph, *functions):
    imports = f'opset_import: ["": {opset}, "l": 1]'
    texts = [f'<domain: "l", {imports}> {function}' for function in functions]
    return parse("\n".join([f"<ir_version: 10, {imports}> {graph}", *texts]))


def test_nodes_in_bodies_are_expanded():
    model = parse("""g (float[N,4] x, bool c) => (float[N,4] y) <int64 n = {2}> {
        y = Loop (n, "", x) <body = b (int64 i, bool go, float[N,4] v) => (bool on, float[N,4] w) {
            on = Identity(go)
            w = If (c) <
                then_branch = t () => (float[N,4] p) { p = Gelu (v) },
                else_branch = e () => (float[N,4] q) { q = CastLike (x, v) }>
        }>
    }""")
    result, report = converted(model, 13)
    assert report.expanded == {"Gelu": 1, "CastLike": 1}
    assert_same_results(model, result)


def test_a_function_stays_if_one_body_serves_all_calls():
    model = with_functions(
        13,
        "g (float[N,4] x) => (float[?,?] y) { a = l.F <keep=1> (x) y = l.F <keep=1> (a) }",
        "F <keep> (x) => (y) { y = ReduceMax <axes=[1], keepdims: int = @keep> (x) }",
    )
    result, report = converted(model, 18)
    assert not report.inlined and result.functions[0].opset_import[0].version == 18
    assert_same_results(model, result)


def test_only_the_functions_whose_calls_must_be_told_apart_are_inlined():
    model = with_functions(
        11,
        """g (float[N,3,4] x) => (float[N,3,4] y) {
            a = l.Outer (x) b = l.Soft <axis=0> (a) y = l.Plain (b) }""",
        "Soft <axis> (x) => (y) { y = Softmax <axis: int = @axis> (x) }",
        "Outer (x) => (y) { a = l.Soft <axis=2> (x) y = l.Plain (a) }",
        "Plain (x) => (y) { y = Neg (x) }",
    )
    result, report = converted(model, 13)
    assert report.inlined == ["Outer", "Soft"] and [f.name for f in result.functions] == ["Plain"]
    assert_same_results(model, result)


def test_a_function_is_judged_by_the_types_of_its_calls():
    model = with_functions(
        14, "g (int8[N] x) => (int8[N] y) { y = l.F (x) }", "F (x) => (y) { y = Add (x, x) }"
    )
    assert_same_results(model, converted(model, 13)[0])


def test_a_blocker_in_a_function_is_named_as_it_is_there():
    model = with_functions(
        26,
        "g (float[N] x) => (int32[N] y, int32[N] z) { y = l.F (x) z = l.F (x) }",
        "F (x) => (y) { g = Gelu (x) bits = BitCast <to=6> (g) y = Neg (bits) }",
    )
    b = gw.GraphBuilder(model)
    with pytest.raises(gw.LoweringError) as refusal:
        b.convert_opset(13)
    (blocker,) = refusal.value.blockers
    assert b.node(blocker.node).op_type == "BitCast" and list(b.functions) == ["F"]


def test_a_function_with_an_integer_constant_is_inlined_below_opset_9():
    model = with_functions(
        13,
        "g (float[N,2] x) => (float[?] y) { y = l.F (x) }",
        "F (x) => (y) { s = Constant <value_ints=[-1]> () y = Reshape (x, s) }",
    )
    result, report = converted(model, 8)
    assert report.inlined == ["F"]
    assert_same_results(model, result)


def test_a_graph_given_to_a_function_is_converted():
    model = with_functions(
        20,
        """g (float[N] x, bool c) => (float[N] y) {
            y = l.F <branch = t () => (float[N] p) { p = Gelu (x) }> (c) }""",
        """F <branch> (c) => (y) {
            y = If (c) <then_branch: graph = @branch, else_branch: graph = @branch> }""",
    )
    b = gw.GraphBuilder(model)
    b.convert_opset(13)
    b.inline_functions()
    feeds = {"x": np.float32([-1, 2]), "c": np.array(True)}
    np.testing.assert_allclose(judge(b.to_onnx(), feeds)["y"], [-0.158655, 1.9545], rtol=1e-5)


def test_a_function_of_another_opset_is_converted_before_it_is_inlined():
    model = with_functions(
        13,
        "g (float[N,4] x) => (float[N,1] y) { y = l.F (x) }",
        "F (x) => (y) { y = ReduceMax <axes=[1]> (x) }",
    )
    model.opset_import[0].version = 18
    b = gw.GraphBuilder(model)
    b.inline_functions()
    assert judge(b.to_onnx(), {"x": np.eye(2, 4, dtype=np.float32)})["y"].tolist() == [[1], [1]]


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_a_refusal_lists_every_blocker_and_changes_nothing():
    b = open_text(
        """g (float[N,4] x, int64[1] axes) => (int32[N,4] y, float[?,?] m, float[N,4] u) {
            g = Gelu (x)
            [bits] y = BitCast <to=6> (g)
            m = ReduceMax (g, axes)
            u = Mystery (g)
        }""",
        26,
    )
    before = b.to_onnx()
    with pytest.raises(gw.LoweringError) as refusal:
        b.convert_opset(13)
    blockers = refusal.value.blockers
    assert [b.node(each.node).op_type for each in blockers] == [
        "BitCast",
        "ReduceMax",
        "Mystery",
    ]
    assert "axes is computed at run time" in blockers[1].reason
    assert all(f"{each.node!r}" in str(refusal.value) for each in blockers)
    assert isinstance(refusal.value, gw.SchemaError) and b.to_onnx() == before


def test_a_default_is_not_taken_for_a_constant():
    b = open_text(
        "g (float[N,4] x, int64[1] a) => (float[?,?] y) <int64[1] a = {1}> { y = ReduceMax(x, a) }"
    )
    with pytest.raises(gw.LoweringError, match="computed at run time"):
        b.convert_opset(13)


def test_other_domains_stay_and_onnxruntimes_own_normalisations_are_written_out():
    model = parse("""<ir_version: 8, opset_import: ["": 14, "com.microsoft": 1]>
    g (float[N,4] x) => (float[N,4] y) <float[4] s = {1,2,3,4}> {
        a = LayerNormalization <axis=-1> (x, s)
        b = SimplifiedLayerNormalization <axis=-1, epsilon=0.01> (a, s)
        y = com.microsoft.Gelu (b)
    }""")
    result, report = converted(model, 13)
    assert report.expanded.total() == 2 and report.after["com.microsoft.Gelu"] == 1
    assert_same_results(model, result, rtol=1e-4, atol=1e-5)
    assert converted(model, 17)[1].after["LayerNormalization"] == 1


def test_names_marks_and_holders_outlast_an_expansion():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", 4])
    first = op.Neg(x, name="first")
    y = op.Gelu(x, name="block/act").after(first).set_node_attribute("stream", 1)
    y.set_private_attribute("range", 6)
    last = op.Abs(x, name="last").after(y)
    b.convert_opset(13)  # it has no output yet, and loses nothing for that
    assert y.producer.name == "block/act" and y.private_attributes == {"range": 6}
    made = [node for node in b.nodes if node.name not in ("first", "last")]
    assert all(n.name.startswith("block/") and n.output.runs_after == ["first"] for n in made)
    assert all(node.output.node_attributes == {"stream": 1} for node in made)
    assert "block/act" in last.runs_after and not violations(b._model)


def test_layers_share_what_their_expansions_have_in_common():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["b", 2, "s", 8])
    for _ in range(3):
        x = op.Attention(x, x, x, is_causal=1)
    b.set_output(x)
    b.convert_opset(13)
    found = operators(b.to_onnx())
    assert (found.count("Softmax"), found.count("Where"), found.count("Range")) == (3, 1, 1)
    assert len(found) <= 3 * 6 + 8


def test_weights_are_not_read(tmp_path, monkeypatch):
    b = gw.GraphBuilder(opset=29)
    x = b.create_input(name="x", shape=["b", "s", 256])
    weights = np.random.default_rng(0).normal(size=(256, 256)).astype(np.float32)
    b.set_output(op.Gemm(op.Gelu(x), weights, transB=1), name="y")
    b.save(tmp_path / "m.onnx", external_data=True)
    opened = gw.load(tmp_path / "m.onnx")
    monkeypatch.setattr(FileTensor, "numpy", lambda self: pytest.fail("a weight was read"))
    assert opened.convert_opset(13).expanded == {"Gelu": 1, "Gemm": 1}
    assert any(isinstance(tensor, FileTensor) for tensor in opened._graph.initializers.values())


def test_optimize_converts_first_or_changes_nothing():
    b = open_text("g (float[N,4] x) => (float[N,4] y) { y = Gelu (x) }")
    b.optimize(opset=13, verify=True)
    assert b.opsets[""] == 13 and "Erf" in operators(b.to_onnx())
    b.optimize(opset=20)
    assert operators(b.to_onnx()) == ["Gelu"]

    @gw.rewrite(gw.pattern.Erf("x"))
    def broken(x):
        raise KeyError

    with pytest.raises(KeyError):
        b.optimize(extra=[broken], opset=13)
    assert b.opsets[""] == 20 and operators(b.to_onnx()) == ["Gelu"]


def test_the_command_prints_the_report(tmp_path):
    text = """g (float[N,4] x) => (float[1,1] y) <int64[2] a = {0,1}> {
        g = Gelu(x) y = ReduceMean(g, a) }"""
    onnx.save(parse(text), tmp_path / "m.onnx")
    line = ["edit", str(tmp_path / "m.onnx"), "--opset", "13", "-o", str(tmp_path / "old.onnx")]
    lines = CliRunner().invoke(load_commands(), line).output.splitlines()
    assert lines[0].startswith("Opset 21 to 13: 2 nodes before, 6 after")
    assert [line.split() for line in lines[3:5]] == [["Gelu", "-", "1"], ["ReduceMean", "1", "-"]]
    assert onnx.load(tmp_path / "old.onnx").opset_import[0].version == 13
