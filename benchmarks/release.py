"""Building and optimising beside an earlier commit of our own, the two taking turns."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import cpu_seconds
from testkit import models

ROOT = Path(__file__).parents[1]
LAST_RELEASE = "37a54fd"
LAYERS = 4_000


def build(grows):
    import numpy as np

    import graphwright as gw
    from graphwright import op

    b = gw.GraphBuilder()
    x = first = b.create_input(name="x", shape=["n", "s", 8])
    w = b.create_const(np.ones((8, 8), np.float32))
    for _ in range(LAYERS):
        y = op.Softmax(op.Relu(x @ w + 1.0))
        x = op.Concat(y, first, axis=1) if grows else y + x
    b.set_output(x)
    b.to_onnx()


def optimize(path):
    import graphwright as gw

    b = gw.load(path)
    b.optimize()
    with tempfile.TemporaryDirectory() as folder:
        b.save(f"{folder}/m.onnx", annotate=False, all_types=False)


def work(job):
    """In a process of its own. The first run only loads the code."""
    run = {"build": lambda: build(False), "build, no two layers alike": lambda: build(True)}.get(
        job, lambda: optimize(job)
    )
    run()
    print(json.dumps(min(cpu_seconds(run) for _ in range(3))))


def seconds(source, job):
    command = [sys.executable, "-m", "benchmarks.release", "--work", job]
    environment = os.environ | {"PYTHONPATH": str(source)}
    done = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", help=argparse.SUPPRESS)
    parser.add_argument("--commit", default=LAST_RELEASE)
    parser.add_argument("--models", nargs="*", default=models.PEER_MODELS)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.work:
        return work(options.work)
    jobs = {job: job for job in ("build", "build, no two layers alike")}
    jobs |= {f"optimise {name}": str(models.path(name)) for name in options.models}
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", options.commit, "src"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        print(f"| CPU seconds | {options.commit} | Now | Ratio |\n|---|---|---|---|")
        for name, job in jobs.items():
            sources = (Path(folder) / "src", ROOT / "src")
            runs = [[seconds(source, job) for source in sources] for _ in range(options.repeats)]
            then, now = map(min, zip(*runs, strict=True))
            print(f"| {name} | {then:.3f} | {now:.3f} | {now / then:.2f} |", flush=True)
    return None


if __name__ == "__main__":
    main()
