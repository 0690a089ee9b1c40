"""Every command on damaged models: no traceback, no hang, and what `check` passes is accepted.

GRAPHWRIGHT_SEEDS=20000 tries more seeds, and GRAPHWRIGHT_SEEDS=70:71 just one.
"""

import os
import random
import re
import shutil
from pathlib import Path

from testkit.capped_commands import Worker
from testkit.damaged_files import write_case

SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "40").split(":")))
REPORT_EVERY = 5  # its charts take twice as long as all the other commands together
REDUCE_EVERY = 40  # it starts two interpreters
AFTER_CHECK = ("show", "inspect", "infer")  # these must accept whatever `check` passes


def commands(seed, model):
    """Every command that takes a model, with options by chance."""
    dice = random.Random(seed)

    def maybe(*options):
        return dice.choice([[], *(option.split() for option in options)])

    pair = dice.sample([model, "valid.onnx"], 2)
    out = dice.choice(["out.onnx"] * 5 + ["out.json", "out.textproto", "out.onnxtxt"])
    deploying = dice.choice(
        [
            "lower --target onnxruntime-1.15",
            "lower --target opencv",
            "lower --without int64,Attention,LayerNormalization",
            "convert --to float16",
            "convert --to int8",
            "convert --to int4",
            "edit --dynamic x:1=width",
            "edit --dynamic x:0=batch",
        ]
    ).split()
    return [
        ["check", model],
        ["show", model, *maybe("--tags --releases --inplace")],
        ["inspect", model, *maybe("--json")],
        ["infer", model, "-o", "out.onnx"],
        ["python", model, "-o", "out.py", *["--verbatim"] * (seed % 4 == 0)],
        ["optimize", model, "-o", out, *maybe("", "--verify", "--opset 23")],
        ["edit", model, "-o", out, *maybe("--inline", "--inline", "--opset 13", "--dim n=2")],
        ["cut", model, "-o", out, *maybe("--to a", "--from a")],
        ["join", *pair, "-o", out, *maybe("--connect x=y", "--connect x=y --no-inline")],
        ["run", model, *maybe("-o out.npz", "--provider reference", "--find-nonfinite")],
        ["compare", *pair],
        ["diff", *pair],
        [deploying[0], model, "-o", out, *deploying[1:]],
        *[["reduce", model, "-o", "bug", "--timeout", "5"]] * (seed % REDUCE_EVERY == 1),
        *[["report", model, "-o", "out.html"]] * (seed % REPORT_EVERY == 0),
    ]


def _was_in_the_runtime(stack):
    """A damaged model may loop for hours when it is run, or crash onnxruntime itself."""
    innermost = re.search(r'graphwright/(_\w+/\w+)\.py", line', stack)
    return innermost and innermost[1] in (
        "_runtime/session",
        "_runtime/reference",
        "_runtime/process",
    )


def problems(seed, worker, stopped):
    """Writes the case in the current folder. `stopped` gets the runs that the runtime ended."""
    passes = False
    for command in commands(seed, write_case(seed, Path.cwd()).name):
        status, out, err = worker.run(*command)
        passes |= command[0] == "check" and status == 0
        said = f"seed {seed}: {' '.join(command)}"
        if status and status < 0 and _was_in_the_runtime(err):
            stopped.append(f"{said}: status {status}")
        elif status not in ((0, 1, 2) if command[0] == "diff" else (0, 1)):
            yield f"{said}: status {status}\n{err}"
        elif status and passes and command[0] in AFTER_CHECK:
            yield f"{said}: refused, though `check` passes it\n{err}"
        elif status and not (out or err):
            yield f"{said}: failed without a word"
        elif "\x1b" in out + err:
            yield f"{said}: wrote a control character"


def test_damaged_models(tmp_path, monkeypatch):
    worker, found, stopped = Worker(), [], []
    try:
        for seed in SEEDS:
            (folder := tmp_path / str(seed)).mkdir()
            monkeypatch.chdir(folder)
            if seen := list(problems(seed, worker, stopped)):
                found += seen
            else:
                shutil.rmtree(folder)
    finally:
        worker.stop()
    assert not found, "\n".join(found[:10])
    assert len(stopped) <= 2 + len(SEEDS) // 100, stopped
