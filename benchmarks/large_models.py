"""Peak memory and time to open, edit and save large models, beside onnx.load and onnx.save.

Needs 10 GiB of disk, and for onnx's row about 4 GiB of memory.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx

import graphwright as gw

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


def main() -> None:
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
        main()
    else:
        steps = {step.__name__: step for step in (make, with_graphwright, with_onnx, run, idle)}
        start = time.process_time()
        steps[sys.argv[1]](*sys.argv[2:])
        print(peak_mib(), time.process_time() - start)
