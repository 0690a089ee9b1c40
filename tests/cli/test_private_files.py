"""What is written from a user's files is no more readable than they are, and names no folder."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import pytest

import graphwright as gw
from testkit.support import parse

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no such permissions")

MODEL = "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { a = Mul(x, w)  y = Relu(a) }"
RUNTIME = """
def load(path, library):
    raise OSError(f"{library} has no kernel for '/encoder/layer/Mul', says {__file__}")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "Jane Doe").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    umask = os.umask(0o022)
    onnx.save(parse(MODEL), "m.onnx")
    onnx.save(parse("g (float[2] y) => (float[2] z) { z = Neg(y) }"), "second.onnx")
    os.mkdir("feeds")
    np.savez("feeds/a.npz", x=np.float32([1, 2]))
    Path("npu.py").write_text(RUNTIME)
    yield folder
    os.umask(umask)


def modes(path):
    files = [path] if path.is_file() else path.iterdir()
    return {file.stat().st_mode & 0o777 for file in files}


@pytest.mark.parametrize(
    ("private", "line"),
    [
        ("m.onnx", "run m.onnx"),
        ("feeds/a.npz", "run m.onnx feeds/a.npz"),
        ("feeds", "run m.onnx feeds"),
        ("m.onnx", "report m.onnx"),
        ("m.onnx", "cut m.onnx --to a"),
        ("second.onnx", "join m.onnx second.onnx"),
        ("feeds/a.npz", "convert m.onnx --to float16 --feed feeds"),
        ("feeds/a.npz", "ship m.onnx --feed feeds"),
    ],
)
def test_a_result_is_as_private_as_its_sources(command, private, line):
    assert command(*line.split(), "-o", "out")[0] == 0 and modes(Path("out")) == {0o644}
    os.chmod(private, 0o700)
    for output in "new", "out":
        assert command(*line.split(), "-o", output)[0] == 0 and modes(Path(output)) == {0o600}


def test_a_bug_report_is_private_and_names_no_folder(folder):
    os.chmod("feeds/a.npz", 0o640)
    runtime = f"{folder / 'npu.py'}:{folder / 'libnpu.so'}"
    gw.reduce("m.onnx", runtime, feeds="feeds").save("shell")
    Path("npu.py").write_text("def load(*_): return lambda feeds: [sum(feeds.values()) + 1]")
    gw.reduce("m.onnx", runtime, feeds="feeds").save("report")
    assert modes(Path("report")) == {0o640} and Path("report/feeds.npz").exists()
    for file in [*Path("report").iterdir(), *Path("shell").iterdir()]:
        assert (
            b"Doe" not in file.read_bytes() and os.fsencode(folder.parent) not in file.read_bytes()
        )
    said = "libnpu.so has no kernel for '/encoder/layer/Mul', says npu.py"
    assert said in Path("shell/README.md").read_text()


def test_a_feed_in_another_format_is_told_the_formats(command):
    Path("x.json").write_text("[1, 2]")
    status, _, error = command("run", "m.onnx", "x.json")
    assert status == 1 and "x.json is in no format" in error and ".npz, .npy and .pb" in error


def test_a_rules_or_metric_file_imports_its_neighbours(command):
    (own := Path("own")).mkdir()
    (own / "early_neighbour.py").write_text(
        "import graphwright as gw\nrule = gw.rewrite(gw.pattern.Relu('x'))(lambda x: None)"
    )
    (own / "late_neighbour.py").write_text("ERROR = 0.0")
    (own / "rules.py").write_text("from early_neighbour import rule")
    (own / "metric.py").write_text(
        "def metric(*_):\n    from late_neighbour import ERROR\n    return ERROR"
    )
    assert command("optimize", "m.onnx", "-o", "out", "--rules", "own/rules.py")[0] == 0
    line = "convert m.onnx -o out --to float16 --feed feeds --metric own/metric.py --tolerance 1"
    assert command(*line.split())[0] == 0


KILLED = """
import os, signal, numpy as np, graphwright as gw
from graphwright._runtime import session
from graphwright._runtime.drivers import onnxruntime

session._LARGEST_IN_MEMORY = 0
onnxruntime.start = lambda *_: os.kill(os.getpid(), signal.SIGTERM)
gw.trace(lambda x: x + np.ones(999, np.float32), {"x": (np.float32, [999])}).runner()
"""


def test_a_process_that_is_killed_while_it_loads_leaves_no_weights(folder):
    (scratch := folder / "scratch").mkdir()
    ended = subprocess.run(
        [sys.executable, "-c", KILLED], env=os.environ | {"TMPDIR": str(scratch)}
    )
    assert ended.returncode == -signal.SIGTERM
    for _ in range(600):
        if left := list(scratch.glob("graphwright-*")):
            time.sleep(0.05)
    assert not left
