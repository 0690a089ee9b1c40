"""`runner` loads a model once, for many runs."""

import ml_dtypes
import numpy as np
import onnxruntime
import pytest

import graphwright as gw
from graphwright import op
from graphwright._runtime.trials import TrialRunner
from testkit.support import open_text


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


@pytest.mark.parametrize("provider", ["CUDAExecutionProvider", ("CUDAExecutionProvider", {})])
def test_a_provider_that_does_not_start_is_an_error(provider, monkeypatch):
    def on_the_cpu(model, options, _, real=onnxruntime.InferenceSession, **more):
        return real(model, options, ["CPUExecutionProvider"], **more)

    names = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "InferenceSession", on_the_cpu)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: names)
    with pytest.raises(gw.GraphError, match="CUDAExecutionProvider did not start"):
        doubler().run({"x": [1]}, providers=[provider, names[1]])


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "int4"])
def test_types_that_numpy_lacks_pass_beside_any_other_result(name):
    b, x = gw.GraphBuilder(opset=21), np.array([1, -2, 3], getattr(ml_dtypes, name))
    wide = b.create_input(name="x", shape=[3], data_type=x.dtype).astype(np.float32)
    b.set_output((-wide).astype(x.dtype), name="y")
    b.set_output(op.SequenceConstruct(wide, wide), name="items")
    b.set_output(op.Cast(wide, to=8), name="text")
    for run in b.runner(), TrialRunner(b._model).run:
        found = run({"x": x})
        assert found["y"].dtype == x.dtype and found["y"].astype(int).tolist() == [-1, 2, -3]
        assert [item.tolist() for item in found["items"]] == [[1, -2, 3]] * 2
        assert found["text"].tolist() == ["1", "-2", "3"]


def test_the_items_of_a_sequence_are_converted_and_checked_as_tensors_are():
    b = open_text("g (seq(float[n]) s) => (y) { y = ConcatFromSequence<axis = 0>(s) }")
    assert b.run({"s": [np.arange(2, dtype=">f4"), [2, 3, 4]]})["y"].tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(gw.DTypeError, match="its feed is float64"):
        b.run({"s": [np.ones(2)]})
