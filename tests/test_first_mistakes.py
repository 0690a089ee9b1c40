"""Slips that are easy to make with a first model, rule or operator, and what is said of them."""

import ml_dtypes
import numpy as np
import pytest
from typer.testing import CliRunner

import graphwright as gw
from graphwright import op, pattern as p
from graphwright._cli import load_commands


@pytest.fixture
def x():
    return gw.GraphBuilder().create_input(name="x", shape=["n", 3])


def test_weights_of_another_type(x):
    with pytest.raises(gw.DTypeError, match="astype"):
        op.Mul(x, np.ones(3, ml_dtypes.bfloat16))


@pytest.mark.parametrize(
    ("call", "spelling"),
    [
        (lambda b, x: b.create_input("y"), "create_input(name='y')"),
        (lambda b, x: b.create_input("y", shape=[2]), "create_input(name='y', shape=...)"),
        (lambda b, x: b.create_input([2, 3]), "create_input(shape=[2, 3])"),
        (
            lambda b, x: b.create_input(1, "y", np.int8, [2]),
            "(1, name='y', data_type=..., shape=[2])",
        ),
        (lambda b, x: b.create_input(dtype=np.int8), "'data_type'"),
        (lambda b, x: b.create_input(shape=3), "[3]"),
        (lambda b, x: b.create_const("w", np.ones(2)), "name="),
        (lambda b, x: b.create_const(np.ones(2), "weights"), "name="),
        (lambda b, x: b.set_output(x, "y"), "name='y'"),
        (lambda b, x: b.set_output([x, x]), "a call of its own"),
        (lambda b, x: op.Softmax(x, -1), "op.Softmax(input, axis=-1)"),
        (lambda b, x: op.Softmax(x, dim=-1), "'axis'"),
        (lambda b, x: op.Concat([x, x], 1), "op.Concat(..., axis=1)"),
        (lambda b, x: op.Concat(x, x), "op.Concat(..., axis=...)"),
        (lambda b, x: op.Einsum("ij->i", x), "op.Einsum(..., equation='ij->i')"),
        (lambda b, x: op.Cast(x, np.int32), "op.Cast(input, to=np.int32)"),
        (lambda b, x: op.Cast(x, dtype=np.int32), "'to'"),
        (lambda b, x: op.LeakyRelu(x, 0.1), "op.LeakyRelu(X, alpha=0.1)"),
        (lambda b, x: op.Transpose(x, 1, 0), "op.Transpose(data, perm=[1, 0])"),
        (lambda b, x: op.Reshape(x, -1, 3), "op.Reshape(data, [-1, 3])"),
        (lambda b, x: op.ReduceSum(x, 1, True), "op.ReduceSum(data, axes, keepdims=True)"),
        (lambda b, x: op.Gemm(x, x, None, 2.0), "alpha=..., beta=..."),
        (lambda b, x: op.Max(x, axis=1), "op.ReduceMax"),
    ],
)
def test_the_right_spelling_is_given(x, call, spelling):
    with pytest.raises(TypeError) as caught:
        call(x.get_owner_builder(), x)
    assert spelling in str(caught.value)


def test_transposing_as_in_pytorch(x):
    with pytest.warns(gw.GraphWarning, match=r"x\.T"):
        assert x.transpose(-2, -1).shape == x.shape
    with pytest.raises(gw.ShapeError, match=r"transpose\(0, 2, 1\)"):
        x[None].transpose(-2, -1)


def test_a_path_in_place_of_a_name(x, tmp_path):
    x.get_owner_builder().save(path := tmp_path / "model.onnx")
    with pytest.warns(gw.GraphWarning, match=r"load\(path\)"):
        gw.GraphBuilder(str(path))


def test_a_misspelt_attribute_in_a_pattern():
    with pytest.raises(gw.SchemaError, match=r"no attribute 'axes'\. Did you mean 'axis'"):
        p.Softmax("x", axes=1)
    assert isinstance(p.Slice("x", steps=[1]), p.NodePattern)  # only ever an input


def test_a_rule_without_its_decorator(x):
    x.get_owner_builder().set_output(-x)
    with pytest.raises(TypeError, match="@rewrite"):
        x.get_owner_builder().optimize(extra=[lambda x: x])


def test_a_fault_in_a_body_names_the_operator(x):
    Scale = gw.define_operator("Scale", domain="slips", inputs=["x", "s"], body=lambda x, s: x * s)
    with pytest.raises(gw.ShapeError, match="in the body of Scale"):
        Scale(x, np.ones(4, np.float32))


def test_running_an_operator_without_a_body(x):
    Bare = gw.define_operator("Bare", domain="slips", inputs=["x"], shape=lambda x: x.shape)
    with pytest.raises(gw.GraphError, match="is given a body"):
        x.get_owner_builder().run({"x": [[1, 2, 3]]}, [Bare(x)])


def test_a_missing_argument():
    result = CliRunner().invoke(load_commands(), ["check"])
    assert result.exit_code == 2 and "Missing argument" in result.output
