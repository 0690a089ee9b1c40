"""The trained exports at opset 13: python -m benchmarks.opsets_trained

Each is converted as it was exported, and after `optimize(opset=23)`. An argument names the runtime,
such as onnxruntime@PATH for an environment that has onnxruntime 1.15. It is compared with the
export on the onnxruntime that is installed here.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import graphwright as gw
from graphwright._runtime.runner import RuntimeFailure
from graphwright._runtime.runtimes import Runtime
from testkit import trained

TOLERANCE = 1e-4  # of the relative L2 error


def results(name, runtime, path):
    file = runtime.prepare(path)
    runs = [file.run(trained.feeds(name, case)) for case in trained.cases(name)]
    return [array for run in runs for array in run.values()]


def worst_error(found, expected):
    assert [array.shape for array in found] == [array.shape for array in expected]
    pairs = zip(found, expected, strict=True)
    return np.max([np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in pairs])


def measure(name, is_optimized, runtime, expected):
    builder = gw.load(trained.path(name))
    if is_optimized:
        builder.optimize(opset=23)
    start = time.process_time()
    report = builder.convert_opset(13)
    seconds = time.process_time() - start
    with tempfile.TemporaryDirectory() as folder:
        builder.save(path := Path(folder) / "model.onnx")
        try:
            error = worst_error(results(name, runtime, path), expected)
        except RuntimeFailure as failure:
            print(f"{name}: {failure}", file=sys.stderr)
            error = np.inf
    cell = f"{report.nodes_before:,} to {report.nodes_after:,} | {seconds:.2f} | {error:.0e}"
    return cell, error <= TOLERANCE


def main():
    with Runtime(sys.argv[1] if sys.argv[1:] else "onnxruntime") as runtime:
        print(f"On {runtime.description}:\n")
        print("| Model | Nodes, as exported | s | Error | Nodes, optimised | s | Error |")
        print("|---" * 7 + "|")
        right = 0
        for name in trained.NAMES:
            with Runtime("onnxruntime:unoptimized") as judge:
                expected = results(name, judge, trained.path(name))
            rows = [measure(name, optimized, runtime, expected) for optimized in (False, True)]
            right += sum(is_right for _, is_right in rows)
            print(f"| {name} | {' | '.join(cell for cell, _ in rows)} |", flush=True)
    print(f"\n{right} of {2 * len(trained.NAMES)} are within {TOLERANCE:g}.")


if __name__ == "__main__":
    main()
