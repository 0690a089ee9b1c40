"""The caller's protos and the opened model's files are not ours to depend on, or to overwrite."""

import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file

import graphwright as gw
from testkit.support import open_text, parse


def test_later_changes_to_an_opened_proto_do_not_reach_the_builder():
    model = parse(
        "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> "
        "{ c = Constant <value = float[2] {3, 4}> () y = Sum(x, w, c) }"
    )
    b = gw.GraphBuilder(model)
    before = b.to_onnx()
    model.graph.initializer[0].float_data[0] = 9
    model.graph.node[0].attribute[0].t.float_data[0] = 7
    assert b.to_onnx() == before


def test_nor_does_a_change_of_a_large_weight():
    (source := gw.GraphBuilder()).set_output(source.create_const(np.ones(1 << 19, np.float32)) + 1)
    b = gw.GraphBuilder(model := source.to_onnx())
    model.graph.initializer[0].raw_data = bytes(4 << 19)
    assert b.initializers[0].constant.min() == 1


def test_one_tensor_proto_can_be_filled_again_for_the_next_constant():
    b, tensor = gw.GraphBuilder(), onnx.numpy_helper.from_array(np.array([1]), "a")
    names = [
        b.make_initializer(tensor),
        *b.make_node("Constant", [], attributes={"value": tensor}),
    ]
    tensor.CopyFrom(onnx.numpy_helper.from_array(np.array([2]), "b"))
    names.append(b.make_initializer(tensor))
    assert [array.item() for array in b.run({}, names).values()] == [1, 1, 2]


def test_nothing_else_is_written_over_the_files_of_the_model(tmp_path):
    b = gw.GraphBuilder()
    b.set_output(b.create_input() + np.ones(4096, np.float32))
    model, data = tmp_path / "m.onnx", tmp_path / "m.onnx.data"
    b.save(model, external_data=True)
    before = model.read_bytes(), data.read_bytes()
    opened = gw.load(model)
    for write, path in [(opened.save, data), (opened.report, data), (opened.report, model)]:
        with pytest.raises(gw.GraphError, match="would overwrite the model"):
            write(path)
    command = [sys.executable, "-m", "graphwright", "run", model, "-o", model]
    assert b"would overwrite" in subprocess.run(command, capture_output=True, check=False).stderr
    assert (model.read_bytes(), data.read_bytes()) == before


def test_a_fault_on_opening_keeps_its_own_hint():
    with pytest.raises(gw.ShapeError, match=r"transposed\. strict=False"):
        open_text("g (float[2,3] x, float[4,3] w) => (float[2,4] y) { y = MatMul(x, w) }")


def adding(number):
    b = gw.GraphBuilder()
    b.set_output(b.create_input(name="x", shape=[1]) + np.full(500, number, np.float32), name="y")
    return b


def added(path):
    return gw.load(path).run({"x": np.zeros(1, np.float32)})["y"][0]


@pytest.mark.parametrize("name", ["m.onnx", "m.json"])
@pytest.mark.parametrize("kept_by", ["rename", "symlink", "hardlink"])
def test_a_save_replaces_only_the_data_of_the_model_that_it_replaces(name, kept_by, tmp_path):
    adding(1).save(path := tmp_path / name, external_data=True)
    original = path.rename(tmp_path / f"original-{name}")
    if kept_by != "rename":
        getattr(path, f"{kept_by}_to")(original)
    for number in (2, 3):
        adding(number).save(path, external_data=True)
        gw.load(path).save(path)
        assert (added(original), added(path)) == (1, number)
    assert {file.name for file in tmp_path.glob("*.data")} == {f"{name}.data", f"{name}.1.data"}


def test_a_called_model_keeps_the_data_that_it_shares_with_the_replaced_one(tmp_path):
    adding(1).save(path := tmp_path / "m.onnx", external_data=True)
    second = shutil.copy(path, tmp_path / "second.onnx")
    b = adding(2)
    b.cut(outputs=b.call_model(gw.load(second), [b.inputs[0]]) + b.outputs)
    b.save(path, external_data=True)
    with pytest.raises(gw.GraphError, match="would overwrite the model's weights"):
        b.save(tmp_path / "m.onnx.data")
    assert added(second) == 1


def test_a_save_spares_the_safetensors_that_were_opened(tmp_path):
    save_file({"w": np.ones(4, np.float16)}, shard := tmp_path / "a.safetensors")
    (index := tmp_path / "INDEX.JSON").write_text('{"weight_map": {"w": "a.safetensors"}}')
    b = gw.GraphBuilder()
    b.set_output(b.create_input() + b.load_safetensors(index)["w"].astype(np.float32))
    b.optimize()
    for write in (b.save, b.copy().save, b.report):
        for path in (shard, index):
            with pytest.raises(gw.GraphError, match="would overwrite"):
                write(path)
