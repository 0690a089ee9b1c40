"""`graphwright generate`, and its wheels in use."""

import ast
import os
import site
import subprocess
import sys
import venv
import zipfile

import pytest

import graphwright as gw
from graphwright._codegen.package import read_package
from graphwright._codegen.wheel import write_wheel
from testkit.support import ROOT

PROGRAM = """
import numpy as np
from ge.es import GraphBuilder, TensorHolder
from ge.es.demo import ScaledAdd
from ge.es.few import Relu
from ge.es.math import Div, QuickGelu, Twice

builder = GraphBuilder("g")
x, y = builder.create_inputs(2)
z: TensorHolder = ScaledAdd(x, y, alpha=0.5)
builder.set_output(Div(Twice(Relu(QuickGelu(z, alpha=100.0))), 2), 0, name="z")
print(builder.run({"input_0": np.float32(1), "input_1": np.float32(4)})["z"])
"""


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def test_wheels_install_in_a_scratch_environment_and_work(tmp_path):
    definitions = ROOT / "examples/custom_operator.py"
    arguments = ["generate", definitions, "--name", "demo", "-o", tmp_path]
    made = run(sys.executable, "-m", "graphwright", *arguments)
    wheel = tmp_path / "whl/es_demo-1.0.0-py3-none-any.whl"
    assert str(wheel) in made.stdout.splitlines(), made.stderr
    (more := tmp_path / "more.py").write_text(
        "import graphwright as gw\nfrom ge.es.math import Add\nQuick = gw.op.ms.QuickGelu\n"
        "Twice = gw.define_operator('Twice', domain='more', inputs=['x'], body=lambda x: Add(x, x))"
    )
    math = write_wheel(read_package(str(more), "math"), tmp_path)
    few = write_wheel(read_package("Relu,Binarizer", "few"), tmp_path)

    # Graphwright is reached through a path file, as in an editable install.
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "outer.pth").write_text("\n".join([str(ROOT / "src"), *site.getsitepackages()]))
    plain = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    installed = run(python, "-m", "pip", "install", "--no-index", wheel, few, math, env=plain)
    assert installed.returncode == 0, installed.stderr
    used = run(python, "-c", PROGRAM, env=plain)
    assert used.stdout == "3.0\n", used.stderr

    (packages / "ge/es/demo/_definitions.py").write_text("import a_module_that_is_missing")
    broken = run(python, "-c", PROGRAM, env=plain)
    assert "RuntimeError: The operator package es_demo" in broken.stderr


def test_a_package_that_is_not_installed_is_an_import_error():
    with pytest.raises(ModuleNotFoundError):
        import ge.es.absent  # noqa: F401


def test_text_stays_text_and_the_bytes_repeat(tmp_path):
    doc = 'Ends """ early\\ \x00 \r é\nimport os'
    path = tmp_path / "ops.py"
    path.write_text(
        "import graphwright as gw\n"
        f"renamed = gw.define_operator('Odd', domain={doc!r}, inputs=['x', 'more?'], doc={doc!r},"
        f" outputs=['y', 'z?'], attributes={{'mode': {doc!r}, 'sizes': list[int]}},"
        " shape=lambda x: x)",
        encoding="utf-8-sig",
    )
    wheel = write_wheel(read_package(str(path), "odd"), tmp_path)
    again = write_wheel(read_package(str(path), "odd"), tmp_path / "again")
    assert wheel.read_bytes() == again.read_bytes()
    stub = ast.parse(zipfile.ZipFile(wheel).read("ge/es/odd/__init__.pyi"))
    short, _ = [node for node in stub.body if isinstance(node, ast.FunctionDef)]
    assert ast.get_docstring(short).startswith(doc)
    assert [argument.arg for argument in short.args.kwonlyargs] == ["mode", "sizes", "name"]


def test_a_list_of_standard_operators_as_an_editor_saves_it(tmp_path):
    path = tmp_path / "ops.txt"
    path.write_bytes("# ours\r\nRelu, Add\r\nRelu\r\n".encode("utf-8-sig"))
    assert [e.signature.op_type for e in read_package(str(path), "ours").entries] == ["Add", "Relu"]


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("x = 1", "ours", "has no operators"),
        ("\n1 / 0", "ours", r"ops.py:2: ZeroDivisionError"),
        ("", "../up", "letters, digits"),
    ],
)
def test_bad_definitions_are_refused(tmp_path, source, name, message):
    (tmp_path / "ops.py").write_text(source)
    with pytest.raises(gw.GraphError, match=message):
        read_package(str(tmp_path / "ops.py"), name)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_list_in_another_encoding_is_refused_by_name(tmp_path, encoding):
    (path := tmp_path / "ops.txt").write_text("Relu\n# opérateurs\n", encoding)
    with pytest.raises(gw.GraphError, match=r"ops\.txt is not UTF-8"):
        read_package(str(path), "ours")


def test_a_python_file_named_in_upper_case(tmp_path):
    (path := tmp_path / "OPS.PY").write_text("from graphwright.op import Relu")
    assert [e.signature.op_type for e in read_package(str(path), "ours").entries] == ["Relu"]


def test_a_misspelt_standard_operator_is_refused():
    with pytest.raises(gw.SchemaError, match="Did you mean 'Relu'"):
        read_package("Add,Rellu", "ours")
