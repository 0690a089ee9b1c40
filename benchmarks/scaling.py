"""What every public function and command costs, and how that grows with the nodes and the weights.

`python -m benchmarks.scaling compare diff` times just the calls that have one of those words.
It fails if a public name has no call in `features.py`. The other tables are about starting,
extreme graphs, new symbolic sizes and a million nodes. It reads /proc, so it needs Linux.
"""

import argparse
import gc
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np

import graphwright as gw
from benchmarks import features
from benchmarks.timing import cpu_seconds
from graphwright import _cli, op
from graphwright._runtime.trials import trials

MOST_GROWTH = 13


def all_seconds():
    """CPU time, with that of child processes, whether they have ended or not."""
    lists = Path("/proc/self/task").glob("*/children")
    children = [Path(f"/proc/{pid}/task") for each in lists for pid in each.read_text().split()]
    threads = (file.read_text() for child in children for file in child.glob("*/schedstat"))
    ended = sum(os.times()[2:4])
    return time.process_time() + ended + sum(int(text.split()[0]) for text in threads) / 1e9


def words_of(command):
    return [word.format(FAULTY=features.FAULTY) for word in shlex.split(command)]


def remove_output():
    shutil.rmtree("out") if os.path.isdir("out") else Path("out").unlink(missing_ok=True)


def whole(line, names):
    exec(line, names)


def each(line, names):
    code = compile(line, "<line>", "exec")
    for place in names["places"]:
        names.update(place)
        exec(code, names)


def command(line, _):
    thresholds, sys.argv[1:] = gc.get_threshold(), words_of(line)
    try:
        with redirect_stdout(io.StringIO()):
            _cli.main()
    except SystemExit as end:
        assert not end.code or line.startswith("diff"), f"{line} has the status {end.code}"
    gc.set_threshold(*thresholds)


def calls(words):
    """Those that have one of the words, each with what runs it."""
    texts = {whole: features.WHOLE, each: features.EACH, command: features.COMMANDS}
    listed = [(run, line) for run, text in texts.items() for line in text.strip().split("\n")]
    return [(run, line) for run, line in listed if any(word in line for word in words or [""])]


def least_seconds(run, line, folder, size):
    """Of as many runs as fit in a quarter of a second. The worker for trials is running already."""
    times, end = [], time.process_time() + 0.25
    with chdir(folder):
        while not times or (time.process_time() < end and sum(times) < 0.25):
            names = features.namespace(*size)
            remove_output()
            trials()._started()
            gc.collect()
            start = all_seconds()
            run(line, names)
            times.append(all_seconds() - start)
    return min(times)


def title_of(run, line):
    text = f"graphwright {line}" if run is command else line
    return f"`{text[:70]}{'...' * (len(text) > 70)}`{' in each layer' * (run is each)}"


def every_feature(words, layers):
    """A growth above the limit is measured twice more, since a busy machine gives such figures."""
    sizes = [(layers, 16), (10 * layers, 16), (2, 256), (2, 808)]
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        inputs, counts = [(tempfile.mkdtemp(dir=scratch), size) for size in sizes], []
        for folder, size in inputs:
            with chdir(folder):
                counts.append(features.write_files(*size))
        (few, _), (nodes, _), (_, light), (_, heavy) = counts
        print(
            f"{few:,} and {nodes:,} nodes; {light / 1e6:.1f} and {heavy / 1e6:.1f} MB of weights\n"
        )
        print("| Call | µs a node | Growth | ns a byte | Growth |\n|---|---|---|---|---|")
        gc.freeze()  # so that collecting does not walk the libraries before each run
        over = []
        for run, line in calls(words):
            if line.startswith(features.TAKE_NO_MODEL):
                continue
            measure_on, cells = partial(least_seconds, run, line), []
            for pair, unit in (inputs[:2], 1e6 / nodes), (inputs[2:], 1e9 / heavy):
                small = large = float("inf")
                for _ in range(3):
                    small = min(small, measure_on(*pair[0]))
                    large = min(large, measure_on(*pair[1]))
                    if large <= MOST_GROWTH * small:
                        break
                else:
                    over.append(title_of(run, line))
                cells += [f"{large * unit:,.1f}", f"{large / small:.1f}"]
            print(f"| {title_of(run, line)} | {' | '.join(cells)} |", flush=True)
    print(f"\nGrowing more than {MOST_GROWTH} times:", *over or ["nothing"], sep="\n- ")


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
    "MaxPool": lambda x: op.MaxPool(x, kernel_shape=[3, 3]),
    "MaxPool with a stride, then Resize": lambda x: op.Resize(
        op.MaxPool(x, kernel_shape=[3, 3], strides=[2, 2]), None, np.float32([1, 1, 2, 2])
    ),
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
        seconds = min(cpu_seconds(partial(chain_of, step, length, f"{tag}_{i}")) for i in range(3))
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


def command_seconds(words, environment):
    remove_output()
    start = all_seconds()
    line = [sys.executable, "-m", "graphwright", *words]
    ended = subprocess.run(line, env=environment, capture_output=True)
    assert not ended.returncode or words[0] == "diff", ended.stderr
    return all_seconds() - start


def starting(words):
    """With compiled bytecode, as in an installed package: the first of the runs writes it."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        print("| Starting | CPU ms |\n|---|---|")
        print(f"| `import onnx` | {1e3 * start_seconds('', 'import onnx', environment):.0f} |")
        for title, program in STARTS.items():
            print(f"| {title} | +{1e3 * start_seconds('import onnx', program, environment):.0f} |")
        features.write_files(1, 16)
        for line in ["--help", *(line for run, line in calls(words) if run is command)]:
            runs = 1 if line.startswith(("generate", "sdk")) else 2  # they wait for a compiler
            seconds = min(command_seconds(words_of(line), environment) for _ in range(runs))
            print(f"| `graphwright {line.split()[0]}` | {1e3 * seconds:,.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    tables = {
        "features": lambda: every_feature(options.words, options.layers),
        "starting": lambda: starting(options.words),
        "growth": growth,
        "sizes": new_sizes,
        "million": million,
    }
    parser.add_argument("words", nargs="*")
    parser.add_argument("--only", choices=tables)
    parser.add_argument("--layers", type=int, default=6, help="of the model with the fewer nodes")
    parser.add_argument("--work", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        work(options.work[0], int(options.work[1]))
        return
    for name in [options.only or "features"] if options.only or options.words else tables:
        tables[name]()
        print()
    if missing := features.lacking():
        sys.exit(f"benchmarks/features.py has no call of {', '.join(missing)}.")


if __name__ == "__main__":
    main()
