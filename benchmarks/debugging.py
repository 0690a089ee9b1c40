"""Reduces MiniLM with a fault planted in a runtime, and times `diff` on ever larger graphs."""

import sys
import time

import graphwright as gw
from testkit import models
from testkit.support import FAULTY_RUNTIME

FAULTS = {
    "Softmax is 1% off": "1.01,Softmax",
    "MatMul is 0.1% off": "1.001,MatMul",
    "ReduceMean is 1% off": "1.01,ReduceMean",
    "Reshape fails on dynamic shapes": "dynamic,Reshape",
    "Erf crashes": "crash,Erf",
    "Sqrt is refused": "refuse,Sqrt",
    "Div is 5% off after Sqrt": "1.05,Div,Sqrt",
}


def reducing() -> bool:
    path, counts = models.path("minilm"), []
    print(f"MiniLM has {len(gw.load(path).nodes)} nodes.\n\n| Fault | Left | Models tried |")
    print("|---|---|---|")
    for title, options in FAULTS.items():
        tried: list[int] = []
        found = gw.reduce(path, f"{FAULTY_RUNTIME}:{options}", progress=tried.append)
        counts.append(len(found.model.nodes))
        print(f"| {title} | {', '.join(n.op_type for n in found.model.nodes)} | {len(tried)} |")
    return max(counts) <= 3


def chain(layers: int, changed: range) -> gw.GraphBuilder:
    builder = gw.GraphBuilder()
    x, mask = (builder.create_input(name=name, shape=["n", 4]) for name in ("x", "mask"))
    for layer in range(layers):
        activation = gw.op.Tanh if layer in changed else gw.op.Relu
        x = x + activation(x * mask) * 0.5
    builder.set_output(x, name="y")
    return builder


def diffing() -> None:
    print("\n| Nodes | Changed | Reported | CPU time per node |\n|---|---|---|---|")
    for layers in 250, 2_500, 25_000:
        old, new = chain(layers, range(0)), chain(layers, changed := range(7, layers, 50))
        start = time.process_time()
        found = gw.diff(old, new)
        each = (time.process_time() - start) / (4 * layers) * 1e6
        print(f"| {4 * layers:,} | {len(changed)} | {len(found.changes)} | {each:.0f} µs |")


if __name__ == "__main__":
    is_small = reducing()
    diffing()
    sys.exit(0 if is_small else 1)
