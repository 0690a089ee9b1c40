"""`runner` loads a model once, for many runs."""

import numpy as np
import onnxruntime
import pytest

import graphwright as gw


def doubler():
    b = gw.GraphBuilder()
    b.set_output(b.create_input(name="x", shape=["n"]) * 2, name="y")
    return b


def test_the_model_is_loaded_once(monkeypatch):
    run = doubler().build_and_reset().runner()
    monkeypatch.delattr(onnxruntime, "InferenceSession")
    assert run({"x": [1, 2]})["y"].tolist() == [2, 4]
    assert run({"x": [3]})["y"].tolist() == [6]


def test_feeds_are_checked():
    with pytest.raises(gw.ShapeError, match="rank 2 instead of 1"):
        doubler().runner()({"x": [[1]]})


@pytest.mark.parametrize("providers", [None, ["reference"]])
def test_later_changes_do_not_reach_it(providers):
    b = doubler()
    run = b.runner(providers=providers)
    b.value("x").set_shape([5])
    b.set_output(b.create_input(name="more") + b.value("y"), name="z")
    b.rename({"x": "input", "y": "output"})
    assert {name: a.tolist() for name, a in run({"x": [1]}).items()} == {"y": [2]}


def test_inner_values():
    b = doubler()
    inner = b.value("x") + 1
    assert b.runner([inner])({"x": np.ones(1, np.float32)})[inner.value_name] == 2
