"""What people type out of habit gets the expected result, or one line that says why not."""

import os
import subprocess
import sys

import numpy as np
import onnx
import pytest

import graphwright as gw
from testkit.support import open_text, parse

MODEL = "g (float[n] x) => (float[n] y) { a = Neg(x)  y = Relu(a) }"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(parse(MODEL), "m.onnx")
    np.savez("feeds.npz", x=np.float32([1]))
    np.save("x.npy", np.float32([1]))
    (tmp_path / "rules.py").write_text("raise SystemExit(7)")
    return tmp_path


def test_help_and_version(command):
    assert command("--version") == (0, f"graphwright {gw.__version__}\n", "")
    for words in (["-h"], ["cut", "-h"]):
        status, out, _ = command(*words)
        assert status == 0 and "Usage" in out


REFUSED = {
    "show -": "standard input or output",
    "infer m.onnx -o -": "standard input or output",
    "report m.onnx --output=-": "standard input or output",
    "run m.onnx x=-": "standard input or output",
    "demo -o -": "standard input or output",
    "run m.onnx feeds.npz -o feeds.npz": "would overwrite",
    "run m.onnx x=x.npy -o ./x.npy": "would overwrite",
    "optimize m.onnx --verify --feed feeds.npz -o feeds.npz": "would overwrite",
    "optimize m.onnx --rules rules.py -o rules.py": "would overwrite",
    "optimize m.onnx --rules rules.py -o absent/o.onnx": "There is no folder absent",
    "optimize m.onnx -o o.onnx --no-fold expand": "Did you mean 'Expand'?",
    "optimize m.onnx -o o.onnx --exclude fuse_gellu": "Did you mean 'fuse_gelu'?",
    "edit m.onnx -o o.onnx --rename a=b --rename a=c": "'a' is given twice",
    "edit m.onnx -o o.onnx --rename a=b --rename y=b": "already used",
    "edit m.onnx -o o.onnx --dim n=" + "9" * 5000: "too large",
    "inspect m.onnx --fit n=" + "9" * 400: "A budget is",
}


@pytest.mark.parametrize("line", REFUSED, ids=lambda line: line[:60])
def test_a_refusal_is_one_line_and_changes_nothing(line, command, folder):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    status, out, err = command(*line.split())
    assert (status, out, err.count("\n")) == (1, "", 1) and REFUSED[line] in err
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_the_library_warns_of_a_misspelt_operator():
    with pytest.warns(gw.GraphWarning, match="Did you mean 'Expand'"):
        open_text(MODEL).optimize(no_fold=["Tile", "expand"])


def test_extensions_in_upper_case(command, folder):
    assert command("infer", "m.onnx", "-o", "M.JSON")[0] == 0
    assert (folder / "M.JSON").read_text().startswith("{") and command("check", "M.JSON")[0] == 0


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_terminal_that_lacks_a_names_letters(encoding):
    b = open_text(MODEL)
    b.rename({"x": "名"})
    b.save("m.onnx")
    done = subprocess.run(
        [sys.executable, "-m", "graphwright", "inspect", "m.onnx"],
        env=os.environ | {"PYTHONIOENCODING": encoding},
        capture_output=True,
        check=True,
    )
    assert rb"\u540d" in done.stdout
