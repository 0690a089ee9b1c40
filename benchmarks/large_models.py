"""Peak memory and time to open, edit and save large models, beside onnx.load and onnx.save;
and peak memory and temporary disk to compare two. `--compare` prints the latter alone.

Needs Linux, 10 GiB of disk, and for onnx's row about 4 GiB of memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx

import graphwright as gw
from graphwright import op

WIDTH = 4096  # a layer is 64 MiB
LAYERS = {"external": 48, "inline": 8}


def make(path: str) -> None:
    builder = gw.GraphBuilder("large")
    x = builder.create_input(name="x", shape=["batch", WIDTH])
    weight = np.full((WIDTH, WIDTH), 1 / WIDTH, np.float32)
    weight.flags.writeable = False  # so that it is not copied
    for _ in range(LAYERS[Path(path).stem]):
        x = x @ builder.create_const(weight)
    builder.set_output(x, name="y")
    builder.save(path)


def with_graphwright(source: str, target: str) -> None:
    builder = gw.load(source)
    builder.set_output(-builder.value("y"), name="negated")
    builder.save(target)


def with_onnx(source: str, target: str) -> None:
    model = onnx.load(source)
    model.graph.node.append(onnx.helper.make_node("Neg", ["y"], ["negated"]))
    model.graph.output.add(name="negated", type=model.graph.output[0].type)
    onnx.save(model, target, save_as_external_data=Path(source).stem == "external")


def run(path: str) -> None:
    results = gw.load(path).run({"x": np.ones((1, WIDTH), np.float32)})
    np.testing.assert_allclose(results["negated"], -1, rtol=1e-4)


def idle() -> None:
    gw.GraphBuilder()


def measure(step: str, *paths: Path) -> tuple[float, float]:
    """MiB and CPU seconds, in a process of its own."""
    command = [sys.executable, "-m", "benchmarks.large_models", step, *paths]
    peak, seconds = subprocess.check_output(command, text=True).split()
    return float(peak), float(seconds)


def peak_mib() -> float:
    """Not `ru_maxrss`, which starts from the parent's."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def make_three(folder: str) -> None:
    """2.1 GiB each, of weights that all differ, since onnxruntime shares equal ones."""
    rng = np.random.default_rng(0)
    elements = rng.standard_normal(WIDTH * WIDTH + 34, np.float32) / WIDTH**0.5
    elements.flags.writeable = False
    activations = {"a": op.Relu, "same": lambda x: op.Max(x, 0.0), "other": op.LeakyRelu}
    for name, activation in activations.items():
        builder = gw.GraphBuilder("large")
        x = builder.create_input(name="x", shape=["batch", WIDTH])
        for layer in range(34):
            weight = elements[layer:][: WIDTH * WIDTH].reshape(WIDTH, WIDTH)
            x = x @ builder.create_const(weight, name=f"w{layer}")
            x = activation(x) if layer == 17 else x
            builder.rename({x.value_name: f"h{layer}"})
        builder.set_output(x, name="y")
        builder.save(Path(folder) / f"{name}.onnx")


def resident_mib(pid: int | str) -> float:
    """With its descendants', and with the pages of mapped files."""
    with suppress(OSError, IndexError):  # it has just ended
        own = int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return own + sum(
            resident_mib(child) for each in lists for child in each.read_text().split()
        )
    return 0


def watch(folder: str, words: list[str]) -> tuple[float, float, float, str]:
    """Peak MiB of memory and of temporary files, wall seconds, and what it says first."""
    with tempfile.TemporaryDirectory() as scratch:
        memory, disk, start = 0.0, 0.0, time.perf_counter()
        environment = os.environ | {"TMPDIR": scratch}
        with subprocess.Popen(
            [sys.executable, *words], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
        ) as process:
            while process.poll() is None:
                memory = max(memory, resident_mib(process.pid))
                with suppress(OSError):  # a file has just been removed
                    files = filter(Path.is_file, Path(scratch).rglob("*"))
                    disk = max(disk, sum(file.stat().st_size for file in files) / 2**20)
                time.sleep(0.01)
            return memory, disk, time.perf_counter() - start, process.stdout.readline()


OPENED = "import graphwright as gw; print(gw.compare(gw.load('a.onnx'), gw.load('same.onnx')))"
COMPARISONS = {
    "`run`": (["-m", "graphwright", "run", "a.onnx"], "random x"),
    "`compare`, a match": (
        ["-m", "graphwright", "compare", "a.onnx", "same.onnx"],
        "results match",
    ),
    "`compare`, a difference": (
        ["-m", "graphwright", "compare", "a.onnx", "other.onnx"],
        "differ: 'h17'",
    ),
    "`gw.compare` of opened builders": (["-c", OPENED], "results match"),
}


def comparing() -> None:
    print("| 2.1 GiB | Peak MiB, all processes | Times `run`'s | Temporary MiB | Wall s |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        measure("make_three", Path(folder))
        one_run = 0.0
        for title, (words, expected) in COMPARISONS.items():
            memory, disk, seconds, said = watch(folder, words)
            assert expected in said, said
            one_run = one_run or memory
            cells = f"{memory:,.0f} | {memory / one_run:.2f} | {disk:,.0f} | {seconds:.0f}"
            print(f"| {title} | {cells} |", flush=True)


def editing() -> None:
    print(f"The interpreter with the library: {measure('idle')[0]:.0f} MiB\n")
    print("| Model | MiB | Graphwright: peak MiB / CPU s | onnx: peak MiB / CPU s |")
    print("|---|---|---|---|")
    for kind, layers in LAYERS.items():
        with tempfile.TemporaryDirectory() as folder:
            source, cells = Path(folder) / f"{kind}.onnx", []
            measure("make", source)
            for step in ("with_graphwright", "with_onnx"):
                with tempfile.TemporaryDirectory() as other:
                    target = Path(other) / "edited.onnx"
                    cells.append("{:,.0f} / {:.1f}".format(*measure(step, source, target)))
                    if step == "with_graphwright":
                        measure("run", target)
            print(f"| {kind} | {layers * 64:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        editing()
        print()
        comparing()
    elif sys.argv[1] == "--compare":
        comparing()
    else:
        works = make, make_three, with_graphwright, with_onnx, run, idle
        steps = {work.__name__: work for work in works}
        start = time.process_time()
        steps[sys.argv[1]](*sys.argv[2:])
        print(peak_mib(), time.process_time() - start)
