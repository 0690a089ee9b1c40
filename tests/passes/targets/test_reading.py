import re

import pytest

import graphwright as gw
from graphwright._passes.targets.reading import read_target, shipped_names

NPU = """
name = "npu"
ir_version = 7
opset = { "ai.onnx" = [11, 13], "com.microsoft" = 1 }
types = ["float32", "int32"]

[operators]
Add = true
Relu = ["float16"]
Resize = { X = ["float32"], mode = ["nearest"], roi = [], until = 12 }
"com.microsoft.Gelu" = true
"""


def read(tmp_path, text):
    (path := tmp_path / "npu.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_target(path)


def test_what_a_file_says(tmp_path):
    target = read(tmp_path, NPU)
    assert (target.ir_version, target.opsets[""]) == (7, range(11, 14))
    assert target.types == {gw.DataType.DT_FLOAT, gw.DataType.DT_INT32}
    resize = target.operators[""]["Resize"]
    assert (resize.attributes, resize.until) == ({"mode": ("nearest",)}, 12)
    assert resize.operands == {"X": {gw.DataType.DT_FLOAT}, "roi": set()}
    assert list(target.operators["com.microsoft"]) == ["Gelu"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + NPU.replace("\n", "\r\n"),
        re.sub(r'"(\w+\.[\w.]+)"', r"\1", NPU),  # dotted keys
        NPU.replace("float32", "FLOAT"),
        NPU.replace('name = "npu"', ""),
        NPU.replace("Add = true", '"ai.onnx.Add" = {}\nMul = false'),
    ],
)
def test_other_spellings_mean_the_same(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, NPU)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs its highest opset"),
        ("opset = 13\nopset = 14\n", "at line 2"),
        ("opset = 13".encode("utf-16"), "TOML in UTF-8"),
        ("opset = " + "[" * 5000, "TOML in UTF-8"),
        ("opset = 13\n" + "#" * 2**20, "at most 1 MiB"),
        ("opsets = 13", "Did you mean 'opset'"),
        ('opset = "13"', "its highest version"),
        ("opset = [13, 11]", "its highest version"),
        ("opset = true", "its highest version"),
        ("opset = [99, 99]", "ai.onnx has opsets 1 to"),
        ("[opset]\nai.onnx = 13\nir_version = 7", "ir_version must come before"),
        ("opset = {com.microsoft = 1}", "needs the standard domain"),
        ("opset = 13\nir_version = 1.5", "ir_version is a whole number"),
        ('opset = 13\nfunctions = "no"', "true or false"),
        ('opset = 13\ntypes = ["flaot32"]', "Did you mean 'float32'"),
        ('opset = 13\nwithout = "Einsum"', "a list of names"),
        ('opset = 13\nwithout = ["einsum"]', "Did you mean 'Einsum'"),
        ('opset = 13\nrules = ["halve_gelu"]', "Did you mean 'halve_gelu_last'"),
        ('opset = 13\noperators = ["Matmul"]', "Did you mean 'MatMul'"),
        ('opset = 13\noperators = ["com.microsoft.Gelu"]', "not among those of opset"),
        ("opset = 13\n[operators]\nAdd = true\nir_version = 7", "must come before"),
        ("opset = 13\n[operators]\nAdd = 7", "true, a list of element types or a table"),
        ('opset = 13\noperators.Pad.mod = ["edge"]', "Did you mean 'mode'"),
        ('opset = 13\noperators.Pad.mode = "edge"', "a list of the values"),
        ('opset = 13\noperators.Concat.axis = ["1"]', "a list of the values"),
        ("opset = 13\noperators.Pad.until = 0", "until is an opset"),
    ],
    ids=lambda text: str(text)[:40],
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, message):
    with pytest.raises(gw.GraphError, match=f"npu.toml: .*{re.escape(message)}"):
        read(tmp_path, text)


def test_the_shipped_ones():
    assert shipped_names() == ["onnxruntime", "onnxruntime-1.15", "opencv", "openvino", "tract"]
    assert all("Conv" in read_target(name).operators[""] for name in shipped_names())
    with pytest.raises(gw.GraphError, match="Did you mean 'opencv'"):
        read_target("OpenCV")
