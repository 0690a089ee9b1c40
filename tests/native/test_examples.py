"""Each C and C++ example saves a model that gives the same values as its Python twin."""

import re
import runpy
from pathlib import Path

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import need_program

EXAMPLES = Path(__file__).parents[2] / "examples"
SCENARIOS = [
    "plain_inputs",
    "ordinary_attributes",
    "operator_overloading",
    "optional_input",
    "dynamic_input",
    "dynamic_output",
    "control_edge",
    "control_operator",
    "private_attribute",
    "transformer_block",
    "custom_operator",
]


def saved_by(sdk, program):
    path = program.with_suffix(".onnx")
    sdk.execute(program, path)
    onnx.checker.check_model(path, full_check=True)
    return gw.load(path)


def assert_same_values(model, twin, feeds):
    got, wanted = model.run(feeds), twin.run(feeds)
    assert list(got) == list(wanted)
    for name in wanted:
        np.testing.assert_allclose(got[name], wanted[name], rtol=1e-6, atol=1e-6, strict=True)


def assert_is_the_sum(sdk, program):
    b = gw.GraphBuilder("sum")
    x, y = b.create_inputs(2)
    b.set_output(x + y, 0)
    saved_by(sdk, program)
    assert program.with_suffix(".onnx").read_bytes() == b.to_onnx().SerializeToString()


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(sdk, tmp_path, name):
    more = []
    if name == "custom_operator":
        done = sdk.command("generate", EXAMPLES / f"{name}.py", "--name", "demo", "-o", tmp_path)
        assert done.returncode == 0 and not done.stderr
        library = tmp_path / "lib"
        more = [f"-I{tmp_path}/include", f"-L{library}", f"-Wl,-rpath,{library}", "-les_demo"]
    model = saved_by(sdk, sdk.compile(EXAMPLES / f"cpp/{name}.cpp", tmp_path, *more))
    twin = runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert_same_values(model, twin["build"](), twin["feeds"]())

    if name == "control_edge":
        assert [node.op_type for node in model.to_onnx().graph.node] == ["Mul", "Neg", "Add"]
        assert model.value("doubled").runs_after == [model.value("negated").name]
    if name == "control_operator":
        assert_same_values(model, twin["build"](), twin["feeds"]() | {"flag": np.array(False)})
        assert [n.op_type for n in model.to_onnx().graph.node][:3] == ["If", "Loop", "Scan"]
    if name == "private_attribute":
        assert model.private_attributes == {"revision": 3}
        assert repr(model.value("x").private_attributes) == "{'range': [-3.0, 2.0]}"
        assert model.value("y").node_attributes == {"device": "cpu", "fusible": True}


def test_sum_in_c(sdk, tmp_path):
    assert_is_the_sum(sdk, sdk.compile(EXAMPLES / "c/sum.c", tmp_path))


def test_sum_with_the_static_library(sdk, tmp_path):
    program = sdk.compile(EXAMPLES / "c/sum.c", tmp_path, flags=sdk.flags("graphwright-static"))
    assert "eager_style" not in sdk.run("ldd", program)
    assert_is_the_sum(sdk, program)


def test_sum_with_flags_written_by_hand(sdk, tmp_path):
    library = sdk.folder / "lib"
    flags = [f"-I{sdk.folder}/include", f"-L{library}", f"-Wl,-rpath,{library}"]
    flags += ["-les_math", "-leager_style_graph_builder_base"]
    assert_is_the_sum(sdk, sdk.compile(EXAMPLES / "c/sum.c", tmp_path, flags=flags))


def test_sum_in_cpp_through_cmake(sdk, tmp_path):
    for program in ("cmake", "c++"):
        need_program(program)
    sdk.run("cmake", "-S", EXAMPLES / "cpp", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={sdk.folder}")
    sdk.run("cmake", "--build", tmp_path)
    assert_is_the_sum(sdk, tmp_path / "sum")
    assert_is_the_sum(sdk, tmp_path / "sum_static")


@pytest.mark.parametrize("language, printed", [("c", ""), ("cpp", "float32[batch, 2]\n7\n")])
def test_the_manuals_programs(sdk, tmp_path, language, printed):
    page = (EXAMPLES.parent / "docs/native.md").read_text("utf-8")
    source = tmp_path / f"manual.{language}"
    source.write_text(re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1])
    assert sdk.execute(sdk.compile(source, tmp_path, "-O2")) == printed
    onnx.checker.check_model(tmp_path / "block.onnx", full_check=True)
    if language == "cpp":
        source.write_text(re.findall("```cpp\n(.*?)```", page, re.DOTALL)[1])
        assert "batch" in sdk.execute(sdk.compile(source, tmp_path))
        assert gw.load(tmp_path / "scored.onnx").outputs[1].producer.op_type == "Softmax"


def test_image_input(sdk, tmp_path):
    path = tmp_path / "image.onnx"
    printed = sdk.execute(sdk.compile(EXAMPLES / "c/image_input.c", tmp_path), path)
    assert printed == "float32[1, 1, 112, 112]\nsmall starts with 2\n"
    model, b = gw.load(path), gw.GraphBuilder()
    (image,) = model.inputs
    assert (image.shape, image.format) == ((1, 3, 224, 224), gw.Format.FORMAT_NCHW)
    x = b.create_input(name="image", shape=image.shape, format=image.format)
    gray = np.float32([0.25, 0.5, 0.25]).reshape(1, 3, 1, 1)
    b.set_output(op.Conv(x, gray, strides=[2, 2]), name="small")
    pixels = np.random.default_rng(0).random(image.shape, np.float32)
    assert_same_values(model, b, {"image": pixels})
