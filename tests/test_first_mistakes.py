"""Slips that are easy to make with a first model, rule or operator, and what is said of them."""

import ml_dtypes
import numpy as np
import pytest
from typer.testing import CliRunner

import graphwright as gw
from graphwright import pattern as p
from graphwright._cli import load_commands


@pytest.fixture
def x():
    return gw.GraphBuilder().create_input(name="x", shape=["n", 3])


def test_weights_of_another_type(x):
    with pytest.raises(gw.DTypeError, match="astype"):
        x * np.ones(3, ml_dtypes.bfloat16)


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
