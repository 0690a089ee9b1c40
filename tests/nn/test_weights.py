"""A checkpoint's tensors by name and by prefix."""

import json

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

import graphwright as gw

ONE = np.ones(2, np.float32)


@pytest.fixture
def w(tmp_path):
    names = [f"net.layers.{i}.fc.{kind}" for i in (0, 2, 10) for kind in ("weight", "bias")]
    save_file(dict.fromkeys([*names, "net.norm.weight", "top"], ONE), tmp_path / "any.safetensors")
    return gw.GraphBuilder("g").load_safetensors(tmp_path)


def test_a_prefix_gives_the_mapping_under_it(w):
    fc = w["net"]["layers"][2]["fc"]
    assert sorted(fc) == ["bias", "weight"] and len(fc) == 2 and len(w) == 8
    assert fc["weight"] is w["net.layers.2.fc.weight"]
    assert "net.norm" in w and "net.no" not in w and fc.get("scale") is None
    assert repr(fc) == "<Weights under 'net.layers.2.fc': bias: float32[2], weight: float32[2]>"


def test_layers_come_in_the_order_of_their_numbers(w):
    names = [layer["fc.bias"].name for layer in w.layers("net.layers")]
    assert names == [f"net.layers.{i}.fc.bias" for i in (0, 2, 10)]
    assert len(w["net"].layers("layers")) == 3
    with pytest.raises(
        gw.GraphError, match="no numbered layers in <Weights under 'net': layers, norm>"
    ):
        w.layers("net")
    with pytest.raises(gw.GraphError, match="no numbered layers in <TensorHolder top"):
        w.layers("top")


def test_unused_are_those_never_looked_up(w):
    for layer in w.layers("net.layers"):
        assert "fc.weight" in layer and len(layer.unused) == 2
        dict(layer)
    assert w.unused == ["net.norm.weight", "top"] and w["net"].unused == ["norm.weight"]


@pytest.mark.parametrize("kind", [KeyError, gw.GraphError])
def test_a_missing_weight_is_named_with_its_neighbours(w, kind):
    with pytest.raises(kind) as caught:
        w["net"]["layer.0.fc"]
    assert str(caught.value) == (
        "There is no weight 'net.layer.0.fc' in <Weights under 'net': layers, norm>. "
        "Did you mean 'layers'?"
    )
    with pytest.raises(kind, match=r"'net.norm.bias' in .*'net.norm': weight: float32\[2\]"):
        w["net.norm.bias"]


def test_a_folder_of_shards_is_converted_as_it_is_read(tmp_path):
    half = np.array([1.5, -3], ml_dtypes.bfloat16)
    save_file({"a": half}, tmp_path / "1.safetensors")
    save_file({"ids": np.arange(2)}, tmp_path / "2.safetensors")
    b = gw.GraphBuilder("g")
    with pytest.raises(gw.GraphError, match=r"has 1\.safetensors, 2\.safetensors: give"):
        b.load_safetensors(tmp_path)
    index = {"weight_map": {"a": "1.safetensors", "ids": "2.safetensors"}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    w = b.load_safetensors(tmp_path, dtype=np.float32)
    assert (w["a"].dtype, w["ids"].dtype, w["a"].producer) == (np.float32, np.int64, None)
    b.set_output(w["a"][w["ids"]], name="y")
    b.save(tmp_path / "model.onnx")
    assert gw.load(tmp_path / "model.onnx").run({})["y"].tolist() == [1.5, -3]
    with pytest.raises(gw.GraphError, match="the model's weights"):
        b.save(tmp_path / "1.safetensors")
    with pytest.raises(gw.DTypeError, match="not to int8"):
        b.load_safetensors(tmp_path, dtype=np.int8)


def test_a_folder_without_weights(tmp_path):
    with pytest.raises(gw.GraphError, match=r"has no \.safetensors file"):
        gw.GraphBuilder("g").load_safetensors(tmp_path)
