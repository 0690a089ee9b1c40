"""What the shipped targets make of forms that their runtimes fail on."""

import random

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._passes.targets.reading import read_target, shipped_names
from graphwright._schemas import MICROSOFT, runtime_signature
from testkit import changes, samples, variants
from testkit.rewriting import assert_same_results, operators
from testkit.support import judge, parse
from testkit.target_calls import microsoft_model


def lowered(model, target):
    (builder := gw.GraphBuilder(model)).lower(target=target)
    assert not builder.check(target)
    assert_same_results(model, after := builder.to_onnx(), 1e-5, 1e-5)
    return after


@pytest.mark.parametrize("target", ["opencv", "openvino"])
@pytest.mark.parametrize(("width", "stays"), [(2, True), (1, False)])
def test_indices_that_are_smaller_on_another_axis(target, width, stays):
    numbers = ",".join(str(at % 5) for at in range(6 * width))
    text = f"""g (float[2,5,2] x) => (float[2,3,{width}] y) <int64[2,3,{width}] i = {{{numbers}}}>
        {{ y = GatherElements<axis=1>(x, i) }}"""
    assert (operators(lowered(parse(text, 17), target)) == ["GatherElements"]) == stays


@pytest.mark.parametrize("target", ["opencv", "openvino", "tract"])
def test_a_setting_that_is_ignored_is_refused(target):
    def lstm(**settings):
        b, weights = gw.GraphBuilder(opset=17), np.ones((1, 8, 2), np.float32)
        x = b.create_input(shape=[3, 1, 2])
        b.set_output(op.LSTM(x, weights, weights, hidden_size=2, **settings)[0])
        return b

    assert not lstm().check(target)
    with pytest.raises(gw.LoweringError, match="input_forget"):
        lstm(input_forget=1).lower(target=target)


def test_an_empty_word_is_left_out():
    text = """g (float[1,1,4,4] x) => (float[1,1,3,4] y) <float[1,1,2,1] w = {1,2}> {
        y = Conv<auto_pad="", kernel_shape=[2,1]>(x, w) }"""
    (conv,) = lowered(parse(text, 11), "opencv").graph.node
    assert [each.name for each in conv.attribute] == ["kernel_shape"]


def test_int4_weights_do_not_reach_a_runtime_without_the_type():
    rng, b = np.random.default_rng(0), gw.GraphBuilder(opset=18)
    weights, x = (rng.normal(size=(n, 64)).astype(np.float32) for n in (64, 4))
    b.set_output(b.create_input(name="x", shape=["n", 64]) @ weights, name="y")
    b.convert_precision("int4", feeds={"x": x})
    expected = judge(b.to_onnx(), {"x": x})["y"]
    b.lower(target="tract")
    assert not any("int4" in w.dtype.name for w in b.initializers)
    assert np.linalg.norm(judge(b.to_onnx(), {"x": x})["y"] - expected) < 0.02 * np.linalg.norm(
        expected
    )


def test_what_is_written_out_fits_too():
    model = microsoft_model("float[2,3,8] q | y = MultiHeadAttention<num_heads=2>(q, q, q)")
    (b := gw.GraphBuilder(model)).lower(target="opencv", without="com.microsoft")
    assert_same_results(model, b.to_onnx(), 1e-5, 1e-5)


def test_a_call_changes_rank_with_its_lists():
    model = parse(
        "g (float[1,1,4,4] x) => (y) { y = MaxPool<kernel_shape=[2,2], pads=[1,0,1,0]>(x) }"
    )
    (call,) = samples.calls_in(model, {"x": np.ones((1, 1, 4, 4), np.float32)})
    made = changes.with_rank(call, 3, random.Random(0))
    assert made.settings == {"kernel_shape": [2], "pads": [1, 1]} and variants.opened(made.model())


@pytest.mark.parametrize("target", shipped_names())
def test_the_forms_of_onnxruntime_s_operators_name_what_their_signatures_have(target):
    """Reading takes any name for these, so one that a new signature lacks would never match."""
    for op_type, support in read_target(target).operators.get(MICROSOFT, {}).items():
        if signature := runtime_signature(MICROSOFT, op_type):
            formals = (*signature.inputs, *signature.outputs)
            names = {"version", *signature.attributes, *(formal.name for formal in formals)}
            used = {each.feature.partition(".")[0] for rule in support.never for each in rule}
            assert all({name, name[:-1]} & names for name in {*used, *support.operands}), op_type
