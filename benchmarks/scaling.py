"""What ten times the nodes costs, a chain of a million nodes, and the time to start.

Each measurement has a process of its own. Memory is read from /proc, so this needs Linux.
"""

import argparse
import gc
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import graphwright as gw
from benchmarks.timing import cpu_seconds
from graphwright import op

STAGES = ("build", "annotate", "open", "optimise")


def steps(x, nodes):
    """A third of the nodes are for the optimiser to remove."""
    for _ in range(nodes // 3):
        x = op.Tanh(op.Identity(x)) + x
    return x


def chain(b, x, nodes):
    return steps(x, nodes)


def one_value_many_users(b, x, nodes):
    total = x
    for _ in range(nodes):
        total = total * x
    return total


def all_alive_at_once(b, x, nodes):
    return op.Sum(*[op.Identity(x * float(i)) for i in range(nodes // 2)])


def many_inputs(b, x, nodes):
    """Each with a size of its own, which its node proves equal to another."""
    for i in range(nodes):
        x = op.Concat(x, b.create_input(shape=[f"rows{i}", 1]), axis=1)
    return x


def many_bodies(b, x, nodes):
    flag = b.create_input(data_type=bool)
    for _ in range(nodes // 5):
        x = gw.cond(flag, lambda x=x: steps(x, 3), lambda x=x: -x)
    return x


def nested(b, x, nodes, depth=30):
    flag = b.create_input(data_type=bool)

    def level(x, left):
        y = steps(x, nodes // depth)
        return gw.cond(flag, lambda: level(y, left - 1), lambda: -y) if left else y

    return level(x, depth - 1)


def deeper(b, x, nodes):
    return nested(b, x, nodes, depth=nodes // 1000)


# Each with its smaller number of nodes.
GRAPHS = {
    "A chain": (chain, 10_000),
    "One value that every node reads": (one_value_many_users, 10_000),
    "All values alive at once": (all_alive_at_once, 4_000),
    "An input and a symbol for each node": (many_inputs, 1_000),
    "Many small bodies": (many_bodies, 2_000),
    "Bodies nested 30 deep": (nested, 3_000),
    "Bodies nested 3, then 30 deep": (deeper, 3_000),
}


def build(write, nodes):
    b = gw.GraphBuilder()
    b.set_output(write(b, b.create_input(shape=["n", 8]), nodes))
    return b


def mebibytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def run_stages(write, nodes):
    """Seconds for each stage, and how far the peak of memory has risen by its end."""
    made, costs, before = {}, {}, mebibytes("VmRSS")
    works = [
        lambda: made.update(built=build(write, nodes)),
        lambda: made.update(proto=made["built"].to_onnx(annotate=True)),
        lambda: made.update(opened=gw.GraphBuilder(made["proto"])),
        lambda: made["opened"].optimize(),
    ]
    for stage, work in zip(STAGES, works, strict=True):
        costs[stage] = cpu_seconds(work), mebibytes("VmHWM") - before
    return costs


def work(title, nodes):
    write, _ = GRAPHS[title]
    run_stages(chain, 30)  # loads what is loaded at first use
    print(json.dumps(run_stages(write, nodes)))


def measure(title, nodes):
    command = [sys.executable, "-m", "benchmarks.scaling", "--work", title, str(nodes)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def growth():
    print("Ten times the nodes: times the time / times the peak of memory (µs a node)")
    print(f"\n| Graph | Nodes | {' | '.join(STAGES)} |\n{'|---' * (len(STAGES) + 2)}|")
    for title, (_, nodes) in GRAPHS.items():
        small, large = measure(title, nodes), measure(title, 10 * nodes)
        cells = [
            f"{seconds / small[stage][0]:.1f} / {peak / small[stage][1]:.1f} "
            f"({1e5 * seconds / nodes:.0f})"
            for stage, (seconds, peak) in large.items()
        ]
        print(f"| {title} | {10 * nodes:,} | {' | '.join(cells)} |", flush=True)


def million():
    made, before = [], mebibytes("VmRSS")
    building = cpu_seconds(lambda: made.append(build(chain, 1_000_002)))
    exporting = cpu_seconds(lambda: made.append(made[0].to_onnx()))
    nodes, peak = len(made[1].graph.node), mebibytes("VmHWM") - before
    freeing = cpu_seconds(lambda: (made.clear(), gc.collect()))
    print(
        f"A chain of {nodes:,} nodes: built in {building:.1f} s, exported with annotations in "
        f"{exporting:.1f} s, freed in {freeing:.1f} s; {peak:,.0f} MiB at the peak."
    )


KERNEL = np.ones((8, 8, 3, 3), np.float32)
NEW_SIZES = {
    "`x[:, :, 1:]`": lambda x: x[:, :, 1:],
    "Pad": lambda x: op.Pad(x, [0, 0, 1, 1, 0, 0, 1, 1]),
    "Conv without padding": lambda x: op.Conv(x, KERNEL),
    "Split in two, then Concat": lambda x: op.Concat(*op.Split(x, axis=2, outputs=2), axis=2),
}


def chain_of(step, length, tag):
    b = gw.GraphBuilder()
    x = b.create_input(shape=["n", 8, f"height{tag}", f"width{tag}"])
    for _ in range(length):
        x = step(x)
    return b, x


def new_sizes(length=500):
    """Each call works out symbolic sizes that no earlier one had."""
    print(f"| A chain of {length} | µs a node | Last height |\n|---|---|---|")
    for tag, (title, step) in enumerate(NEW_SIZES.items()):
        chain_of(step, 2, "")
        seconds = cpu_seconds(partial(chain_of, step, length, tag))
        b, last = chain_of(step, length, "")
        print(f"| {title} | {1e6 * seconds / len(b.nodes):.0f} | `{last.shape[2]}` |")


STARTS = {
    "`import graphwright`": "import graphwright",
    "The same, then build and export a graph": (
        "import graphwright as gw; b = gw.GraphBuilder()\n"
        "b.set_output(gw.op.Relu(b.create_input(shape=['n', 3]) + 1)); b.to_onnx()"
    ),
    "Every public name": "from graphwright import *",
}


def start_seconds(before, program, environment):
    script = f"import time\n{before}\nstart = time.thread_time()\n{program}\n"
    command = [sys.executable, "-c", f"{script}print(time.thread_time() - start)"]
    return min(float(subprocess.check_output(command, env=environment)) for _ in range(6))


def starting():
    """With compiled bytecode, as in an installed package: the first of the runs writes it."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        print("| Starting | CPU ms |\n|---|---|")
        print(f"| `import onnx` | {1e3 * start_seconds('', 'import onnx', environment):.0f} |")
        for title, program in STARTS.items():
            print(f"| {title} | +{1e3 * start_seconds('import onnx', program, environment):.0f} |")


def main():
    tables = {"starting": starting, "growth": growth, "sizes": new_sizes, "million": million}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables)
    parser.add_argument("--work", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        work(options.work[0], int(options.work[1]))
        return
    for name in [options.only] if options.only else tables:
        tables[name]()
        print()


if __name__ == "__main__":
    main()
