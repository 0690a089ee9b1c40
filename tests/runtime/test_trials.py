"""Trials run in a worker: its crash is an error, signals are heard, and nothing is left behind."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._runtime.trials import TrialRunner, trials
from testkit.support import ROOT, open_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it looks at processes in /proc")

NEG = "g (float[N] x) => (float[N] y) { y = Neg(x) }"
FEEDS = {"x": np.float32([1, 2])}


def endless():
    b = gw.GraphBuilder(opset=17)
    x, w = b.create_input(name="x", shape=[1, 64]), np.eye(64, dtype=np.float32)
    _, y = gw.while_loop(lambda i, h: i < 10**12, lambda i, h: (i + 1, op.Cos(h @ w)), (0, x))
    b.set_output(y, name="y")
    return b


def until(condition):
    end = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.01)
    return found


def children(pid):
    return [
        int(child)
        for task in Path(f"/proc/{pid}/task").glob("*/children")
        for child in task.read_text().split()
    ]


def ticks(pid):
    """The CPU time that a process has used."""
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[11])


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder for temporary files, of a worker that starts after this."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    trials().stop()
    yield folder
    trials().stop()


LIBRARY = "import graphwright as gw; gw.load('m.onnx').convert_precision('float16')"


@pytest.mark.parametrize(
    ("arguments", "number"),
    [
        (["-m", "graphwright", "convert", "m.onnx", "--to", "float16", "-o", "o"], signal.SIGINT),
        (["-m", "graphwright", "compare", "m.onnx", "--runtime", "onnxruntime"], signal.SIGTERM),
        (["-c", LIBRARY], signal.SIGTERM),
        (["-c", LIBRARY], signal.SIGKILL),
    ],
)
def test_a_signal_ends_an_endless_trial_and_leaves_nothing(arguments, number, scratch, tmp_path):
    endless().save(tmp_path / "m.onnx")
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch), "PYTHONPATH": str(ROOT / "src")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            until(lambda: list(scratch.glob("graphwright-*/model.onnx")))
            workers = children(process.pid)
            process.send_signal(number)
            assert process.wait(60) and workers
        finally:
            process.kill()
    until(lambda: all(map(has_ended, workers)))
    assert not list(scratch.glob("graphwright-*")) and not (tmp_path / "o").exists()


@pytest.mark.parametrize("is_crash", [False, True])
def test_an_interrupt_or_a_crash_leaves_the_model_as_it_was(is_crash, scratch):
    def disturb():
        until(lambda: list(scratch.glob("*/model.onnx")))
        workers.append(runtime._process._child.pid)
        start = ticks(workers[0])
        until(lambda: ticks(workers[0]) > start + 30)  # an idle one would just be replaced
        os.kill(*((workers[0], signal.SIGSEGV) if is_crash else (os.getpid(), signal.SIGINT)))

    b, runtime, workers = endless(), trials(), []
    before, usual = b.to_onnx(), signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=disturb).start()
    try:
        with pytest.raises(gw.GraphError if is_crash else KeyboardInterrupt) as caught:
            b.convert_precision("float16")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert ("onnxruntime crashes" in str(caught.value)) == is_crash
    assert b.to_onnx() == before and has_ended(workers[0]) and not list(scratch.iterdir())
    assert gw.compare(open_text(NEG), open_text(NEG))


def test_a_runner_outlives_its_process_and_a_task_leaves_no_file(scratch):
    with trials() as runtime:
        runner = TrialRunner(open_text(NEG)._model)
        runtime.stop()
        assert runner.run(FEEDS)["y"].tolist() == [-1, -2] and list(scratch.iterdir())
    assert not list(scratch.iterdir())


def test_threads_do_not_share_a_worker():
    def compare(text):
        found[text] = [bool(gw.compare(open_text(NEG), open_text(text))) for _ in range(5)]

    found, texts = {}, [NEG, NEG.replace("Neg", "Abs")]
    threads = [threading.Thread(target=compare, args=[text]) for text in texts]
    for step in threading.Thread.start, threading.Thread.join:
        list(map(step, threads))
    assert [found[text] for text in texts] == [[True] * 5, [False] * 5]


def test_a_conversion_on_which_the_runtime_aborts_does_not_end_this_process():
    rng, b = np.random.default_rng(0), gw.GraphBuilder(opset=17)
    x = b.create_input(name="x", shape=[1, 8, 32])
    flag = b.create_input(name="flag", shape=[], data_type=np.bool_)
    h = op.Conv(x, rng.standard_normal((32, 8, 3), np.float32), np.ones(32, "f"), pads=[1, 1])
    h = op.Transpose(h, perm=[0, 2, 1])
    b.set_output(gw.cond(flag, lambda: h + 1, lambda: h * 2), name="y")
    feeds = {"x": rng.standard_normal((1, 8, 32), np.float32), "flag": np.array(True)}
    expected = b.run(feeds)["y"]
    try:
        b.convert_precision("int8", feeds=feeds)
    except gw.PrecisionError as error:
        assert "onnxruntime crashes" in str(error)
    assert np.linalg.norm(b.run(feeds)["y"] - expected) <= 0.1 * np.linalg.norm(expected)


def test_a_failed_run_can_be_collected():
    b = open_text("g (float[3] x, int64[1] i) => (float[1] y) { y = Gather(x, i) }")
    found = gw.compare_runtimes(b, "onnxruntime", feeds={"x": [1, 2, 3], "i": [7]})
    gc.collect()
    assert found.failure == "error"


def test_a_timeout_ends_a_comparison():
    with pytest.raises(gw.GraphError, match="hangs when it runs"):
        gw.compare(endless(), endless(), timeout=0.5)
    assert trials().timeout is None


def test_the_worker_starts_in_an_untidy_environment(scratch, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('Welcome', end='', flush=True)")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path, tmp_path])
    assert gw.compare(open_text(NEG), open_text(NEG))
    scratch.rmdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert gw.compare(open_text(NEG), open_text(NEG))
