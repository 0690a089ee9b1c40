import os
import subprocess
import sys

import onnx

from testkit.rewriting import operators
from testkit.support import ROOT, parse

GELU = """g (float[N,4] x) => (float[N,4] y)
    <float r = {1.4142135}, float one = {1}, float h = {0.5}> {
    a = Div(x, r)  b = Erf(a)  c = Add(b, one)  d = Mul(x, c)  e = Mul(d, h)  y = Neg(e) }"""


def graphwright(folder, *arguments):
    command = [sys.executable, "-m", "graphwright", *arguments]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_optimize_lifts_fuses_and_verifies(tmp_path):
    onnx.save(parse(GELU, 13), tmp_path / "in.onnx")
    done = graphwright(tmp_path, "optimize", "in.onnx", "-o", "out.onnx", "--opset=20", "--verify")
    assert "fuse_gelu" in done.stdout and "match on 2 sets" in done.stdout, done.stderr
    result = onnx.load(tmp_path / "out.onnx")
    assert operators(result) == ["Gelu", "Neg"]
    assert not result.graph.value_info


def test_compare_names_the_first_value_that_differs(tmp_path):
    onnx.save(parse(GELU), tmp_path / "a.onnx")
    onnx.save(parse(GELU.replace("Erf", "Tanh")), tmp_path / "b.onnx")
    done = graphwright(tmp_path, "compare", "a.onnx", "b.onnx", "--dim", "N=3")
    assert done.returncode == 1
    assert "'b' differs" in done.stdout


def test_rules_are_listed(tmp_path):
    assert "merge_transposes" in graphwright(tmp_path, "optimize", "--list-rules").stdout


def test_the_demo_saves_a_valid_model(tmp_path):
    done = graphwright(tmp_path, "demo")
    assert "past + seq" in done.stdout and "matches NumPy" in done.stdout, done.stderr
    onnx.checker.check_model(tmp_path / "attention.onnx", full_check=True)
