import ml_dtypes
import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._ir import FileTensor
from graphwright._passes.targets import read_target, shortfalls
from graphwright._passes.targets.reading import shipped_names
from testkit.rewriting import assert_same_results, operators
from testkit.support import parse

LAYER = """g (float[n,4] x, float[4] s) => (float[n,n] y) {
    a = LayerNormalization(x, s)  b = Gelu(a)  c = Einsum<equation="ik,jk->ij">(b, b)  y = Trilu(c)
}"""
CALLS = """<ir_version: 10, opset_import: ["": 18, "local": 1]>
g (float[n] x, int32[n] i) => (float[n] y, int32[n] j) { y = local.F(x)  j = local.F(i) }
<domain: "local", opset_import: ["": 18]> F (a) => (b) { b = Neg(a) }"""
BASIC = "Add Sub Mul Div Sqrt Erf MatMul Transpose ReduceMean Shape Gather Range Where Less"


def lowered(text, opset=21, tolerance=2e-6, **request):
    b = gw.GraphBuilder(model := parse(text, opset))
    report = b.lower(**request)
    after = b.to_onnx(annotate=False)
    assert_same_results(model, after, tolerance, tolerance, never_empty=["n"])
    if "target" in request:
        assert not gw.GraphBuilder(after).lower(**request).expanded
        assert shortfalls(gw.GraphBuilder(after)._model, read_target(request["target"])) == ([], [])
    return after, report


def test_only_the_named_operators_go():
    after, report = lowered(LAYER, without=["Einsum", "Gelu"])
    assert report.expanded == {"Einsum": 1, "Gelu": 1}
    assert {"LayerNormalization", "Trilu"} <= set(operators(after))
    assert (after.ir_version, after.opset_import[0].version) == (10, 21)


def test_what_a_lowering_makes_is_within_the_target_too():
    allowed = [*BASIC.split(), "Squeeze", "Unsqueeze"]
    after, report = lowered(LAYER, target={"opset": 13, "ir_version": 7, "operators": allowed})
    assert set(operators(after)) <= set(allowed)
    assert (after.ir_version, after.opset_import[0].version) == (7, 13)
    assert "Opset 21 to 13" in str(report) and "IR version 10 to 7" in str(report)


@pytest.mark.parametrize("name", shipped_names())
def test_the_shipped_targets_take_a_layer(name):
    after, _ = lowered(LAYER, target=name)
    assert after.ir_version <= read_target(name).ir_version


@pytest.mark.parametrize(
    ("target", "opset"),
    [
        ({"opset": 23}, 18),
        ({"opset": [20, 23]}, 20),
        ({"opset": 23, "ir_version": 7}, 14),
        ({"opset": 23, "operators": {"Relu": {"until": 13}, "Abs": {"until": 9}}}, 13),
    ],
)
def test_the_opset_is_the_nearest_that_will_do(target, opset):
    after, _ = lowered("g (float[n] x) => (float[n] y) { y = Relu(x) }", 18, target=target)
    assert after.opset_import[0].version == opset


def test_a_withdrawn_operator_becomes_its_successor():
    text = """g (float[1,1,2,2] x) => (float[1,1,4,4] y) <float[4] s = {1,1,2,2}> {
        y = Upsample(x, s) }"""
    after, _ = lowered(text, 9, target={"opset": 13, "operators": ["Resize"]})
    assert operators(after) == ["Resize"]


def test_a_type_that_the_target_lacks_is_widened():
    text = "g (float16[n] x) => (float16[n] y) { y = Tanh(x) }"
    after, _ = lowered(text, tolerance=1e-3, target={"opset": 21, "types": ["float32"]})
    assert operators(after) == ["Cast", "Tanh", "Cast"]


def test_limits_on_attributes_and_operands():
    text = """g (float[n] x, float top) => (float[n] y) {
        a = Gelu(x)  b = Gelu<approximate="tanh">(a)  c = Clip(b, top)  y = Clip(c, , top) }"""
    limited = {"Gelu": {"approximate": ["none"]}, "Clip": {"max": []}}
    others = dict.fromkeys(["Add", "Mul", "Tanh", "Min", "Max"], True)
    _, report = lowered(text, target={"opset": 21, "operators": limited | others})
    assert report.expanded == {"Gelu": 1, "Clip": 1}


@pytest.mark.parametrize(
    "request_",
    [
        {"without": "F"},
        {"without": "local"},
        {"target": {"opset": 18, "functions": False}},
        {"target": {"opset": 18, "ir_version": 7}},
        {"target": {"opset": 18, "operators": {"Neg": ["float32"], "Mul": True}}},
    ],
)
def test_functions_are_inlined_where_they_must_be(request_):
    after, report = lowered(CALLS, **request_)
    assert not after.functions and report.inlined == ["F"] and operators(after)[0] == "Neg"


def test_functions_stay_where_they_may():
    after, _ = lowered(CALLS, target={"opset": 18, "operators": ["Neg"]})
    assert len(after.functions) == 1


def test_imports_that_no_node_needs_are_fitted():
    text = """<ir_version: 10, opset_import: ["": 18, "ai.onnx.ml": 5, "com.microsoft": 1]>
        g (float[n,2] x) => (float[n,2] y) { y = ai.onnx.ml.Binarizer(x) }"""
    after, _ = lowered(text, target={"opset": {"ai.onnx": 18, "ai.onnx.ml": 3}, "ir_version": 8})
    assert {o.domain: o.version for o in after.opset_import} == {"": 18, "ai.onnx.ml": 3}


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (
            "halve_gelu_last",
            """(float[n] x) => (float[n] y) <float one = {1}, float half = {0.5}> {
            b = Erf(x)  c = Add(b, one)  d = Mul(half, c)  y = Mul(x, d) }""",
        ),
        (
            "spell_out_reshape",
            """(float[n,2,h] a, float[n,2,w] b) => (float[?,?] y) <int64[1] rest = {-1}> {
            x = Concat<axis=2>(a, b)  s = Shape<start=2>(x)  t = Concat<axis=0>(rest, s)
            y = Reshape(x, t) }""",
        ),
        (
            "hide_size_factor",
            """(float[n] x) => (int64[n] y) <int64 zero = {0}, int64 one = {1}> {
            s = Shape(x)  k = Gather(s, zero)  r = Range(zero, k, one)  y = Mul(k, r) }""",
        ),
        (
            "shield_resize",
            """(float[1,5,5,2] x) => (float[1,2,3,3] y) <int64[4] sizes = {1,2,3,3}> {
            a = Transpose<perm=[0,3,1,2]>(x)  y = Resize<mode="cubic">(a, , , sizes) }""",
        ),
    ],
)
def test_a_target_names_rules_for_what_it_mishandles(rule, text):
    target = {"opset": 21, "rules": [rule]}
    (line,), _ = shortfalls(gw.GraphBuilder(parse(f"g {text}"))._model, read_target(target))
    assert f"{rule} 1" in line and f"{rule} 1" in str(lowered(f"g {text}", target=target)[1])


def test_a_reshape_that_is_spelled_out_takes_an_empty_tensor():
    text = """g (float[n,k,h] a, float[n,k,w] b) => (float[?,?] y) <int64[1] rest = {-1}> {
        x = Concat<axis=2>(a, b)  s = Shape<start=2>(x)  t = Concat<axis=0>(rest, s)
        y = Reshape(x, t) }"""
    b = gw.GraphBuilder(parse(text))
    assert "spell_out_reshape 1" in str(b.lower(target="tract"))
    assert b.run(dict.fromkeys("ab", np.ones((2, 0, 3), np.float32)))["y"].shape == (0, 6)


def test_inner_shapes_are_kept_from_a_target_that_trips_over_them():
    def inner_shapes(b):
        return [v.name for v in b.to_onnx().graph.value_info if v.type.tensor_type.shape.dim]

    b = gw.GraphBuilder(parse("g (float[n] x) => (float[n] y) { a = Sin(x)  y = Cos(a) }"))
    with pytest.raises(KeyError), b.transaction():
        b.lower(target={"opset": 21, "inner_shapes": False})
        assert inner_shapes(b) == inner_shapes(b.copy()) == []
        raise KeyError
    assert inner_shapes(b) == ["a"]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"target": {"opset": [19, 21], "ir_version": 7}}, "IR version 7 has opsets up to"),
        ({"target": {"opset": 13, "types": ["fp32"]}}, "named like float32"),
        ({"without": "ai.onnx"}, "name its operators"),
    ],
)
def test_a_request_that_no_model_can_meet(request_, message):
    with pytest.raises(gw.GraphError, match=message):
        gw.GraphBuilder(parse("g (float x) => (float y) { y = Sin(x) }")).lower(**request_)


def test_a_refusal_lists_every_blocker_and_changes_nothing():
    b = gw.GraphBuilder(
        parse("""g (float[2,2] x) => (float y) {
            a = Gelu(x)  b = Sin(a)  c = Sin(b)  y = Det(c) }""")
    )
    before = b.to_onnx()
    with pytest.raises(gw.LoweringError, match="Cannot lower to npu: 3 nodes") as caught:
        b.lower(target={"name": "npu", "opset": 13, "operators": BASIC.split()})
    assert [each.node for each in caught.value.blockers] == ["b", "c", "y"]
    assert b.to_onnx() == before


def test_content_that_needs_a_newer_ir_version_is_refused():
    b = gw.GraphBuilder(opset=21)
    b.set_output(op.Gelu(b.create_input()))
    b.create_const(np.zeros(2, ml_dtypes.int4), name="packed")
    before = b.to_onnx()
    with pytest.raises(gw.LoweringError, match="the int4 tensor 'packed'"):
        b.lower(target={"opset": 13, "ir_version": 8})
    assert b.to_onnx() == before


def test_weights_stay_on_disk(tmp_path):
    b = gw.GraphBuilder()
    w = b.create_const(np.ones((256, 256), np.float32), name="w")
    b.set_output(op.Einsum(b.create_input(shape=["n", 256]), w, equation="ik,jk->ij"))
    b.save(tmp_path / "m.onnx", external_data=True)
    b = gw.load(tmp_path / "m.onnx")
    b.lower(without="Einsum", target="onnxruntime-1.15")
    assert [type(x._value.tensor) for x in b.initializers] == [FileTensor]


@pytest.mark.parametrize(
    ("request_", "error", "message"),
    [
        ({}, gw.GraphError, "nothing to lower"),
        ({"without": "LayerNorm"}, gw.GraphError, "Did you mean 'LayerNormalization'"),
        ({"without": [op.Gelu]}, TypeError, "a list of operators' names"),
        ({"target": 13}, TypeError, "a name, a path or a dict"),
    ],
)
def test_a_mistaken_request(request_, error, message):
    with pytest.raises(error, match=message):
        gw.GraphBuilder(parse(LAYER)).lower(**request_)
