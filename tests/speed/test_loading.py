"""What a program has to load. Each case runs in a new interpreter."""

import subprocess
import sys

import pytest

import graphwright as gw

BUILD = """
import graphwright as gw
from graphwright import op
b = gw.GraphBuilder()
b.set_output(op.Relu(b.create_input(shape=["n", 3]) + 1))
gw.GraphBuilder(b.to_onnx())
"""
HELP = """
import contextlib, runpy
sys.argv = ["graphwright", "--help"]
with contextlib.suppress(SystemExit):
    runpy.run_module("graphwright", run_name="__main__")
"""


def loaded_by(program, after=""):
    script = f"import sys\n{after}\nbefore = set(sys.modules)\n{program}\n"
    script += "print(*set(sys.modules) - before, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_building_loads_only_onnx_and_the_standard_library():
    modules = loaded_by(BUILD, after="import onnx")
    packages = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
    assert packages - {"numpy", "onnx", "google"} == {"graphwright"}  # protobuf is onnx's own
    later = ["_rewrite", "_passes", "_verify", "_render", "_runtime", "_codegen", "_native", "_cli"]
    assert not modules & {f"graphwright.{name}" for name in later}


def test_help_does_not_load_onnx():
    modules = loaded_by(HELP)
    assert "graphwright._cli" in modules
    assert not modules & {"onnx", "numpy"}


def test_every_public_name_is_there_after_a_light_start():
    check = "assert len(gw.__all__) > 30 and all(hasattr(gw, name) for name in gw.__all__)"
    assert "graphwright._passes.optimize" in loaded_by(BUILD + check)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="Builder"):
        gw.Builder  # noqa: B018
