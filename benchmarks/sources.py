"""Real models to Python and back: python -m benchmarks.sources [NAME ...]

Each is written as it was exported, and after `optimize`, at opset 23 for the trained exports.
What `build()` gives must have the same description and, bit for bit, the same results.
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import onnxruntime

import graphwright as gw
from benchmarks.timing import cpu_seconds
from testkit import held_out, models, sources, trained
from testkit.support import ROOT, judge

PACKAGED = ("ocr_angle", "ocr_read", "ocr_detect", "silero")
NAMES = (*trained.NAMES, *models.PEER_MODELS, *models.OTHER_MODELS, *PACKAGED)


def feeds_for(name):
    if name in trained.NAMES:
        return trained.feeds(name, 1)
    return held_out.sample(name, 0) if name in PACKAGED else models.feeds(name, 1)


def results(builder, feeds, folder):
    builder.save(folder / "model.onnx", annotate=False)
    onnxruntime.set_seed(0)
    return judge(folder / "model.onnx", feeds)


def measure(builder, feeds):
    with tempfile.TemporaryDirectory() as name:
        path = (folder := Path(name)) / "model.py"
        seconds = cpu_seconds(lambda: builder.to_python(path))
        source, built = sources.built_from(path)
        sources.assert_same_description(builder, built)
        sources.assert_same_bits(results(builder, feeds, folder), results(built, feeds, folder))
        ruff = [sys.executable, "-m", "ruff"]
        settings = ["--quiet", "--no-cache", "--config", ROOT / "pyproject.toml", path]
        passed = [
            step[0]
            for step in (["check"], ["format", "--check"])
            if not subprocess.run([*ruff, *step, *settings], capture_output=True).returncode
        ]
    lines = f"{source.count(chr(10)):,}{' (verbatim)' * sources.is_verbatim(source)}"
    return f"{len(builder.nodes):,} | {lines} | {seconds:.1f} | {', '.join(passed)}"


def main():
    warnings.simplefilter("ignore")
    print(
        "| Model | Nodes | Lines | s | ruff | Optimised | Lines | s | ruff |",
        "|---" * 9 + "|",
        sep="\n",
    )
    for name in sys.argv[1:] or NAMES:
        builder, feeds = gw.load(held_out.path(name)), feeds_for(name)
        exported = measure(builder, feeds)
        builder.optimize(opset=23 if name in trained.NAMES else None)
        print(f"| {name} | {exported} | {measure(builder, feeds)} |", flush=True)


if __name__ == "__main__":
    main()
