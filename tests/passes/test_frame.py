"""`verify`, `feeds`, reports and interrupts mean the same in every pass."""

import signal
import sys

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.invariants import violations

RNG = np.random.default_rng(0)
W = RNG.standard_normal((32, 32), np.float32)
FEEDS = [{"x": RNG.standard_normal((1, 32), np.float32)} for _ in range(2)]
PASSES = {
    "optimize": lambda b, **options: b.optimize(**options),
    "convert_opset": lambda b, **options: b.convert_opset(13, **options),
    "lower": lambda b, **options: b.lower(without="Gelu", **options),
    "make_dynamic": lambda b, **options: b.make_dynamic({"x": {0: "batch"}}, **options),
    "float16": lambda b, **options: b.convert_precision("float16", **options),
    "int8": lambda b, **options: b.convert_precision("int8", **options),
}
every_pass = pytest.mark.parametrize("run", PASSES.values(), ids=PASSES)


def model(end=None):
    b = gw.GraphBuilder(opset=20)
    h = op.LayerNormalization(b.create_input(name="x", shape=[1, 32]) @ W, W[0])
    y = op.Gelu(op.Identity(op.Reshape(op.Gelu(h), [1, 32])) @ W.T)
    b.set_output(y, name="y")
    if end is not None:
        b.set_output(end(y), name="z")
    return b


@every_pass
def test_feeds_ask_for_a_verdict_which_the_report_has(run, tmp_path):
    for number, feeds in enumerate(FEEDS):
        np.savez(tmp_path / f"{number}.npz", **feeds)
    reports = [run(model(), feeds=feeds) for feeds in (FEEDS, iter(FEEDS), tmp_path)]
    for report in reports:
        assert isinstance(report, gw.PassReport) and isinstance(report.remarks, list)
        assert report.comparison and report.comparison.runs >= 2
        assert report.comparison.errors == reports[0].comparison.errors
        assert report.nodes_before == 7 and report.nodes_after and report.seconds > 0
        assert repr(report) == str(report) and "y" in report.verification
    assert run(model(), verify=True).comparison
    assert run(model(), verify=False, feeds=FEEDS).comparison is None
    with pytest.raises(gw.GraphError, match="no input named 'other'"):
        run(model(), feeds={"other": 1})


@every_pass
def test_what_cannot_be_told_is_a_warning(run):
    b = model(lambda y: op.Gelu(op.Sqrt(-op.Abs(y) - 1) * 1))
    with pytest.warns(gw.GraphWarning, match="cannot be told: 'z' is NaN"):
        assert run(b, verify=True).comparison.untold


@pytest.mark.parametrize("name", ["convert_opset", "lower"])
def test_a_lowering_that_changes_results_is_refused(name, monkeypatch):
    b = model()
    before = b.to_onnx()
    monkeypatch.setattr(op, "Erf", op.Tanh)
    with pytest.raises(gw.GraphError, match=r"The results differ.* Nothing was changed"):
        PASSES[name](b, verify=True)
    with pytest.raises(gw.GraphError, match="Converting to opset 13 is behind it"):
        b.optimize(opset=13, verify=True)
    assert b.to_onnx() == before


def test_an_empty_list_of_feeds_is_refused():
    with pytest.raises(gw.GraphError, match="empty"):
        model().convert_precision("float16", feeds=[])


@pytest.mark.parametrize(
    "line",
    [
        "optimize m.onnx -o out.onnx",
        "lower m.onnx -o out.onnx --without Gelu",
        "edit m.onnx -o out.onnx --opset 13",
        "compare m.onnx m.onnx",
    ],
)
def test_each_feed_file_is_a_set_in_every_command(line, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model().save("m.onnx")
    np.savez("a.npz", **FEEDS[0])
    np.save("b.npy", FEEDS[1]["x"])
    status, output, _ = command(*line.split(), "--feed", "a.npz", "--feed", "b.npy")
    assert status == 0 and "match on 2 sets" in output


def interrupted(change, at):
    """Sends SIGINT at that call or return of a C function. Gives the files of all such events."""
    files = []

    def watch(frame, event, _):
        if event in ("call", "c_return"):
            files.append(frame.f_code.co_filename)
            if len(files) == at:
                signal.raise_signal(signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        sys.setprofile(watch)
        change()
        sys.setprofile(None)
    except KeyboardInterrupt:
        sys.setprofile(None)
    signal.signal(signal.SIGINT, usual)
    return files


def failing_transaction(b):
    with pytest.raises(ZeroDivisionError), b.transaction():
        b.optimize()
        b.convert_opset(13)
        raise ZeroDivisionError


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("run", [PASSES["optimize"], PASSES["convert_opset"], failing_transaction])
def test_an_interrupt_in_a_change_or_its_undoing_leaves_the_model_whole(run):
    def after(at):
        b = gw.GraphBuilder(source)
        files = interrupted(lambda: run(b), at)
        assert not violations(b._model) and b._model.journal.log is None
        return b.to_onnx().SerializeToString(), files

    source = model().to_onnx()
    after(0)  # imports
    changed, files = after(0)
    whole = {changed, gw.GraphBuilder(source).to_onnx().SerializeToString()}
    for name in "journal.py", "graph.py":
        events = [at for at, file in enumerate(files, 1) if file.endswith(name)]
        assert {after(at)[0] for at in events[:: len(events) // 25]} <= whole


def test_an_interrupt_as_a_lowering_turns_to_another_opset_leaves_the_models_own():
    def watch(frame, event, _):
        if event == "return" and frame.f_code.co_name == "reading" and b.opsets[""] > 20:
            raise KeyboardInterrupt

    b = model()
    with pytest.raises(KeyboardInterrupt):
        sys.setprofile(watch)  # which its exception takes away again
        b.convert_opset(13)
    assert b.opsets[""] == 20
