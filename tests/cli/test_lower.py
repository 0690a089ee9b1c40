import onnx
import pytest

from testkit.support import parse

MODEL = """g (float[n,4] x) => (float[n,n] y) {
    a = Gelu(x)  b = Einsum<equation="ik,jk->ij">(a, a)  y = Trilu(b) }"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(parse(MODEL), "m.onnx")
    (tmp_path / "npu.toml").write_text('opset = 13\nwithout = ["Einsum", "MatMul"]\n')


def test_check_lists_what_a_target_lacks_and_lower_mends_it(command):
    status, printed, _ = command("check", "m.onnx", "--target", "onnxruntime-1.15")
    assert status == 1
    for words in ("IR version 10", "opset 21", "Gelu: onnxruntime-1.15 lacks it", "mends all"):
        assert words in printed
    status, printed, _ = command("lower", "m.onnx", "--target", "onnxruntime-1.15", "-o", "o.onnx")
    assert status == 0 and "Opset 21 to 18" in printed and onnx.load("o.onnx").ir_version == 8
    status, printed, _ = command("check", "o.onnx", "--target", "onnxruntime-1.15")
    assert status == 0 and "needs nothing" in printed


def test_names_and_bounds(command):
    request = ["--without", "Gelu, Trilu", "--without", "int64", "--max", "n=512"]
    status, printed, _ = command("lower", "m.onnx", *request, "-o", "o.onnx")
    kept = {node.op_type for node in onnx.load("o.onnx").graph.node}
    assert status == 0 and "Still int64" not in printed
    assert kept & {"Gelu", "Trilu", "Einsum"} == {"Einsum"}


def test_a_refusal_writes_nothing(command, tmp_path):
    status, _, errors = command("lower", "m.onnx", "--target", "npu.toml", "-o", "o.onnx")
    assert (
        status == 1
        and "Einsum: npu needs it written out" in errors
        and not (tmp_path / "o.onnx").exists()
    )
    status, printed, _ = command("check", "m.onnx", "--target", "npu.toml")
    assert status == 1 and "Cannot lower to npu" in printed


def test_the_target_is_not_overwritten(command):
    status, _, errors = command("lower", "m.onnx", "--target", "npu.toml", "-o", "npu.toml")
    assert status == 1 and "would overwrite" in errors
