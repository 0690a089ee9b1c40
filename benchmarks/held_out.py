"""Whether the tolerance holds on other inputs: tuned on 24 samples, judged on 100 others.

A sample's error is the largest relative L2 error of any output, measured without Graphwright.
"""

import argparse
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
import onnx

import graphwright as gw
from benchmarks.quantizing import latencies, session
from graphwright._runtime.runtimes import Runtime
from testkit import held_out
from testkit.really_rounded import error_of, rounded

LEAST_WITHIN, MOST_SIZE, MOST_LATENCY = 0.95, 0.55, 1.05


def runner(loaded):
    names = [output.name for output in loaded.get_outputs()]
    return lambda feeds: dict(zip(names, loaded.run(names, feeds), strict=True))


def row_of(name, to, options, target):
    """The cells, and whether they are within the bounds."""
    source, judged = held_out.path(name), range(1000, 1000 + options.judged)
    deque((held_out.sample(name, n) for n in range(options.tuned)), maxlen=0)  # made once
    builder, start = gw.load(source), time.perf_counter()
    report = builder.convert_precision(
        to,
        feeds=(held_out.sample(name, number) for number in range(options.tuned)),
        activations=options.activations,
    )
    seconds = time.perf_counter() - start
    print(report, file=sys.stderr) if options.verbose else None
    builder.save(target, annotate=False, all_types=False)
    onnx.checker.check_model(target)
    sessions = {"source": session(source), "result": session(target)}
    expect, run = map(runner, sessions.values())
    if to == "float16":
        run = runner(rounded(onnx.load(target)))
    with Runtime(options.runtime or "onnxruntime") as other:
        run = other.prepare(target).run if options.runtime else run
        samples = (held_out.sample(name, number) for number in judged)
        errors = np.array([error_of(expect(feeds), run(feeds)) for feeds in samples])
    within = np.mean(errors <= report.tolerance)
    size = target.stat().st_size / source.stat().st_size
    latency = latencies(sessions, held_out.sample(name, judged[0]), seconds=2)["result"]
    cells = [f"{within:.0%}", *(f"{x:.2g}" for x in (report.error, np.median(errors), max(errors)))]
    cells += [f"{size:.2f}", f"{latency:.2f}", f"{seconds:.0f}"]
    is_fast = latency <= MOST_LATENCY or to == "float16" or options.activations == "static"
    return cells, within >= LEAST_WITHIN and size <= MOST_SIZE and is_fast


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=held_out.NAMES[:-1], choices=held_out.NAMES)
    parser.add_argument("--to", nargs="+", default=["int8", "float16"])
    parser.add_argument("--activations", default="dynamic")
    parser.add_argument("--runtime", help="judge on this one, such as openvino@.venv-runtimes")
    parser.add_argument("--tuned", type=int, default=24)
    parser.add_argument("--judged", type=int, default=100)
    parser.add_argument("--verbose", action="store_true", help="print each report")
    options = parser.parse_args()
    print("| | Within | Reported error | Median | Worst | Size | Latency | Wall seconds |")
    print("|---" * 8 + "|")
    short = []
    for to in options.to:
        for name in options.models:
            with tempfile.TemporaryDirectory() as folder:
                cells, is_good = row_of(name, to, options, Path(folder, "result.onnx"))
            print(f"| {name} {to} | {' | '.join(cells)} |", flush=True)
            short += [] if is_good else [f"{name} {to}"]
    if short:
        raise SystemExit(f"Out of bounds: {', '.join(short)}")


if __name__ == "__main__":
    main()
