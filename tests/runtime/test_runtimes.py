import sys
import textwrap
import time
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright._runtime import worker
from graphwright._runtime.runner import RuntimeFailure
from graphwright._runtime.runtimes import Runtime
from testkit.support import open_text, parse

TEXT = "g (float[N] x) => (float[N] y, int64[1] n) { y = Neg(x)  n = Shape(x) }"
FEEDS = {"x": np.array([1, 2], np.float32)}


def plug_in(folder, body):
    path = folder / "own.py"
    run = textwrap.indent(textwrap.dedent(body), " " * 8)
    header = "import os, time\ndef load(path, *options):\n    def run(feeds):\n"
    path.write_text(f"{header}{run}\n    return run\n")
    return path


@pytest.mark.parametrize(
    "spec", ["onnxruntime", f"onnxruntime:cpu,unoptimized@{sys.prefix}", "reference"]
)
def test_a_model_or_its_file_runs(spec, tmp_path):
    onnx.save(parse(TEXT), path := tmp_path / "m.onnx")
    with Runtime(spec) as runtime:
        for model in open_text(TEXT)._model, path:
            results = runtime.run(model, {**FEEDS, "other": None})
            assert {name: r.tolist() for name, r in results.items()} == {"y": [-1, -2], "n": [2]}


def test_the_process_is_replaced_after_a_crash_or_a_hang(tmp_path):
    body = """
        x = feeds["x"]
        print("noise", flush=True)
        if x[0] == 0: os.abort()
        if x[0] == 1: time.sleep(60)
        if x[0] == 2: raise KeyError(options[0])
        if x[0] == 3: return [x]
        if x[0] == 4: return {"y": x}
        return [-x, x.shape[0]]
    """
    failures = [
        ("crash", "crashes when it runs the model: .*after printing: noise"),
        ("hang", "no answer in 0.5 seconds"),
        ("error", "cannot run the model: KeyError: 'fast'"),
        ("error", "gives 1 results for the outputs"),
        ("error", "gives no 'n'"),
    ]
    with Runtime(f"{plug_in(tmp_path, body)}:fast", timeout=0.5) as runtime:
        file = runtime.prepare(open_text(TEXT)._model)
        for first, (kind, message) in enumerate(failures):
            with pytest.raises(RuntimeFailure, match=message) as caught:
                file.run({"x": np.float32([first])})
            assert caught.value.kind == kind
        assert file.run({"x": np.float32([5])}) == {"y": -5, "n": 1}
        assert Path(file.path).exists()
    assert not Path(file.path).exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no process groups")
def test_a_hang_ends_what_the_runtime_has_started(tmp_path):
    # The fork holds the pipes open, so the answer would be awaited for as long as it lives.
    with Runtime(plug_in(tmp_path, "os.fork(); time.sleep(60)"), timeout=0.3) as runtime:
        start = time.monotonic()
        with pytest.raises(RuntimeFailure, match="hangs"):
            runtime.run(open_text(TEXT)._model, FEEDS)
        assert time.monotonic() - start < 50


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("openvnio", "Did you mean 'openvino'"),
        ("NoExecutionProvider", "no provider 'NoExecutionProvider'"),
        ("onnxruntime@nowhere", "neither a Python interpreter"),
        ("onnxruntime@", "not of the form"),
        ("missing.py", "no file missing.py"),
        ("empty.py", "no function load"),
    ],
)
def test_a_runtime_that_does_not_start_is_no_result(spec, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.py").touch()
    with pytest.raises(gw.GraphError, match=message) as caught, Runtime(spec):
        pass
    assert not isinstance(caught.value, RuntimeFailure)


@pytest.mark.parametrize(
    "array",
    [
        np.float32(3).reshape(()),
        np.zeros((0, 3), np.int8),
        np.arange(6).reshape(2, 3).T,
        np.broadcast_to(np.True_, (2, 2)),
        np.array([1.5], ml_dtypes.bfloat16),
        np.array([["é", ""]], object),
    ],
)
def test_arrays_pass_between_processes_unchanged(array, tmp_path):
    with (tmp_path / "pipe").open("w+b") as file:
        worker.send(file, "run", worker.encoded({"x": [array], "absent": None}))
        file.seek(0)
        passed = worker.decoded(worker.pickle.load(file)[1])
    assert passed["absent"] is None and passed["x"][0].flags.writeable
    np.testing.assert_array_equal(passed["x"][0], array, strict=True)
