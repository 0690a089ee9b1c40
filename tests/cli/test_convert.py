import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.really_rounded import error_of

RNG = np.random.default_rng(0)
X = RNG.standard_normal((5, 16), np.float32)


@pytest.fixture
def convert(command, tmp_path, monkeypatch):
    """Converts m.onnx in place. It has external data, and feeds beside it."""
    monkeypatch.chdir(tmp_path)
    up, down = 0.25 * np.random.default_rng(1).standard_normal((2, 16, 16), np.float32)
    b = gw.GraphBuilder(opset=21)
    x, gain = b.create_input(name="x", shape=["n", 16]), b.create_input(name="gain", shape=[16])
    b.set_output(op.MatMul(op.Relu(x @ up) * gain, down, name="down"), name="y")
    b.save("m.onnx", external_data=True)
    b.save("source.onnx")
    for name, array in {"x": X, "large": 2e4 * X, "gain": X[0], "short": X[:, :3]}.items():
        np.save(name, array)
    np.savez("both", x=X, gain=X[0])
    np.savez("doubles", x=np.float64(X) / 3, gain=X[0], stray=X)
    (tmp_path / "text.npz").write_text("no archive")
    return lambda *options, to="float16": command(
        "convert", "m.onnx", "-o", "m.onnx", "--to", to, *options
    )


def weight_types():
    tensors = onnx.load("m.onnx").graph.initializer
    return [onnx.TensorProto.DataType.Name(t.data_type) for t in tensors if t.dims == [16, 16]]


def error():
    feeds = {"x": X[::-1] * 2, "gain": X[1]}
    return error_of(gw.load("source.onnx").run(feeds), gw.load("m.onnx").run(feeds))


def test_it_converts_in_place_and_once(convert):
    status, output, errors = convert("--feed", "both.npz")
    assert (status, errors) == (0, "") and "(0.50)" in output and "made up" not in output
    assert weight_types() == ["FLOAT16"] * 2 and 0 < error() < 0.002
    before = onnx.load("m.onnx")
    status, output, _ = convert()
    assert status == 0 and "already converted" in output and onnx.load("m.onnx") == before


def test_files_fall_into_sets_of_feeds(convert):
    files = ["x=x.npy", "gain=gain.npy", "x=large.npy", "gain=gain.npy"]
    status, output, _ = convert(*(word for file in files for word in ("-i", file)))
    assert status == 0 and "would overflow" in output and error() < 0.002


def test_keep_and_made_up_feeds(convert):
    status, output, _ = convert("--keep", "down", "--keep", "Relu")
    assert status == 0 and "2  named in `keep`" in output and "made up" in output
    assert weight_types() == ["FLOAT16", "FLOAT"]


def test_inputs_and_outputs_too(convert):
    assert convert("--no-keep-io", "-i", "both.npz")[0] == 0
    b = gw.load("m.onnx")
    assert {value.dtype for value in [*b.inputs, *b.outputs]} == {np.dtype(np.float16)}


def test_bfloat16_weights_run_on_a_cpu(convert):
    assert convert("--weights-only", to="bfloat16")[0] == 0
    assert weight_types() == ["BFLOAT16"] * 2 and 0 < error() < 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--keep", "MatMal"], "Did you mean 'MatMul'"),
        (["--to", "fp16"], "is one of float16, bfloat16"),
        (["--tolerance", "1e-7"], "lowest error reached"),
        (["-i", "x=x.npy"], "missing for gain"),
        (["-i", "both.npz", "-i", "x=x.npy"], "'gain' is in only 1"),
        (["-i", "x=short.npy", "-i", "gain=gain.npy"], "3 instead of 16"),
        (["-i", "doubles.npz"], "stray"),
        (["-i", "text.npz"], "text.npz"),
        (["-i", "absent.npz"], "absent.npz"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(convert, tmp_path, options, message):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    status, output, errors = convert(*options)
    assert (status, output) == (1, "") and message in errors
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
