import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import graphwright as gw
from testkit.support import parse

GOOD = "g (float[n] x) => (float[n] y) <float[1] w = {2}> { y = Mul(x, w) }"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 90\n"


def of_nodes(nodes):
    return parse(f"g (float[1] x) => (float[1] y) {{ {nodes} }}").SerializeToString()


def with_weight(dims=(4,), **entries):
    model = parse(GOOD)
    tensor = model.graph.initializer.add(name="v", data_type=TensorProto.FLOAT, dims=dims)
    for key, value in entries.items():
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key=key, value=value)
    return model.SerializeToString()


def with_functions(count, body):
    functions = (
        f'<domain: "f", opset_import: ["": 21, "f": 1]> F{i} (a) => (b) {{ {body(i)} }}'
        for i in range(count)
    )
    header = '<ir_version: 10, opset_import: ["": 21, "f": 1]>'
    main_graph = "g (float[1] x) => (float[1] y) { y = f.F0(x) }"
    return parse("\n".join([header, main_graph, *functions])).SerializeToString()


def nested(depth):
    model = helper.make_model(helper.make_graph([], "g", [], []))
    graph = model.graph
    for _ in range(depth):
        graph = graph.node.add(op_type="If").attribute.add(name="then_branch", type=5).g
        graph.name = "body"
    return model.SerializeToString()


BAD = [
    ("is empty", b""),
    ("truncated", parse(GOOD).SerializeToString()[:40]),
    ("truncated", parse(GOOD).SerializeToString()[:-6]),
    ("Git LFS pointer", POINTER),
    ("not an ONNX model", b"<!DOCTYPE html><html></html>"),
    ("not an ONNX model", b"PK\x03\x04" + bytes(1 << 22)),
    ("is missing", with_weight(location="absent")),
    ("too short", with_weight(location="short")),
    ("Git LFS pointer", with_weight(location="pointer")),
    ("outside the model's folder", with_weight(location="../outside")),
    ("outside the model's folder", with_weight(location="link")),
    ("offset", with_weight(location="short", offset="-1")),
    ("takes 4 entries", with_weight()),
    ("the limit is 2", with_weight(dims=[1 << 40, 1 << 40])),
    ("negative size", with_weight(dims=[-1])),
    ("a cycle", of_nodes("y = Neg(t)  t = Neg(y)")),
    ("defined twice", of_nodes("y = Neg(x)  y = Abs(x)")),
    ("nothing defines", of_nodes("y = Neg(z)")),
    ("recursive", with_functions(2, lambda i: f"b = f.F{1 - i}(a)")),
    ("limit is 64", with_functions(999, lambda i: f"b = f.F{i + 1}(a)")),
    ("expand past", with_functions(40, lambda i: f"t = f.F{i + 1}(a)  b = f.F{i + 1}(t)")),
    ("limit is 30", nested(31)),
    ("limit is 30", nested(50)),
]


@pytest.mark.parametrize(("cause", "content"), BAD, ids=[cause for cause, _ in BAD])
def test_a_bad_file_gets_one_line(cause, content, tmp_path, command):
    (folder := tmp_path / "m").mkdir()
    (path := folder / "m.onnx").write_bytes(content)
    (folder / "short").write_bytes(bytes(15))
    (folder / "pointer").write_bytes(POINTER)
    (tmp_path / "outside").write_bytes(bytes(16))
    (folder / "link").symlink_to(tmp_path / "outside")
    with pytest.raises(gw.GraphError, match=cause):
        gw.load(path)
    for name in ("check", "run"):
        status, out, err = command(name, path)
        assert (status, out, err.count("\n")) == (1, "", 1)
        assert cause in err and path.name in err


@pytest.mark.parametrize("suffix", [".json", ".textproto", ".onnxtxt"])
@pytest.mark.parametrize("content", [b"{ what", b"[]", b"\xff\xfe{\0", b"graph {" * 5000])
def test_bad_text_gets_one_line(suffix, content, tmp_path, command):
    (path := tmp_path / f"m{suffix}").write_bytes(content)
    status, _, err = command("check", path)
    assert (status, err.count("\n")) == (1, 1)


def test_check_lists_every_fault(tmp_path, command):
    model = parse("""g (float[2] x, float[3] v, int64[2] i) => (float[2] y)
        { [first] a = Add(x, v)  [second] b = Add(x, i)  [third] c = Neg(z)  y = Neg(x) }""")
    onnx.save(model, tmp_path / "m.onnx")
    status, out, err = command("check", tmp_path / "m.onnx")
    assert status == 1 and "'first'" in out and "'second'" in out and "'third'" in err
    onnx.save(parse(GOOD), tmp_path / "m.onnx")
    assert command("check", tmp_path / "m.onnx")[0] == 0


def test_run_takes_files_or_sizes(tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(parse(GOOD), "m.onnx")
    np.save("a.npy", np.float32([1, 2]))
    np.savez("a.npz", x=np.float32([1, 2]))
    for feed in ("a.npy", "x=a.npy", "a.npz"):
        assert command("run", "m.onnx", feed) == (0, "y: float32[2]  [2.0, 4.0]\n", "")
    assert command("run", "m.onnx", "--dim", "n=11", "-o", "out.npz")[0] == 0
    assert np.load("out.npz")["y"].shape == (11,)
    assert "no size named 'm'" in command("run", "m.onnx", "--dim", "m=1")[2]
    assert ".npz, .npy and .pb" in command("run", "m.onnx", "m.onnx")[2]


def test_a_malformed_function_is_listed_with_the_other_faults(tmp_path, command):
    (path := tmp_path / "m.onnx").write_bytes(with_functions(1, lambda _: "c = Neg(a)"))
    assert command("check", path)[::2] == (
        1,
        f"error: {path}: An output of 'F0' is 'b', which nothing defines.\n",
    )


def test_a_needed_output_without_a_name_is_a_fault(tmp_path, command):
    model = parse("g (float[1] x) => (float[1] y) { a = Abs(x)  y = Neg(x) }")
    model.graph.node[0].output[0] = ""
    onnx.save(model, path := tmp_path / "m.onnx")
    assert "needs a name for its output Y" in command("check", path)[1]
    assert command("inspect", path)[0] == 0


@pytest.mark.parametrize("size", ["n - 999", f"n * {2**60}"])
def test_inspect_shows_a_model_that_fits_none_of_the_assumed_sizes(size, tmp_path, command):
    model = parse("g (float[3] x, float[n,n] v) => (y, z) { y = Neg(x)  z = Neg(v) }")
    for dim in model.graph.input[1].type.tensor_type.shape.dim:
        dim.dim_param = size
    onnx.save(model, path := tmp_path / "m.onnx")
    summary = json.loads(command("inspect", path, "--json")[1])
    assert "at n=1" in summary["misfit"]
    assert (summary["memory"]["peak_bytes"], summary["memory"]["unknown"]) == (12, ["v", "z"])
    assert command("inspect", path, "--dim", "n=2")[0] == 1
