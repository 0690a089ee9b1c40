"""Optimising file to file beside the peers, and what the result is worth in onnxruntime."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from testkit import models

TOOLS = ("graphwright", "onnxsim", "onnxslim", "onnxruntime", "onnxscript")
QUICK_TOOLS = ("graphwright", "onnxruntime")  # the others run once


def optimizer(tool):
    """Imports the tool, and returns a function from one file to another."""
    import onnx

    if tool == "graphwright":
        import graphwright as gw
        import graphwright._passes.optimize.optimization

        gw.builtin_rules(), gw.load  # these import the rest

        def run(source, target):
            builder = gw.load(source)
            builder.optimize()
            builder.save(target)

        return run
    if tool == "onnxruntime":
        import onnxruntime

        def run(source, target):
            options = onnxruntime.SessionOptions()
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
            options.optimized_model_filepath, options.log_severity_level = target, 4
            onnxruntime.InferenceSession(source, options)

        return run
    if tool == "onnxsim":
        import onnxsim

        return lambda source, target: onnx.save(onnxsim.simplify(source)[0], target)
    if tool == "onnxslim":
        import onnxslim

        return lambda source, target: onnx.save(onnxslim.slim(onnx.load(source)), target)
    from onnxscript.optimizer import optimize

    return lambda source, target: onnx.save(optimize(onnx.load(source)), target)


def work(tool, source, target):
    """Runs in a process of its own, so that the peak is this tool's alone."""
    run = optimizer(tool)
    start, cpu_start = time.perf_counter(), time.process_time()
    run(source, target)
    times = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu_start}
    with open(target, "r+b") as file:  # of these tools only Graphwright waits for the disk
        os.fsync(file.fileno())
    times["flushed"] = time.perf_counter() - start
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    print(json.dumps(times | {"peak": int(status["VmHWM"].split()[0]) / 1024}))


def count_nodes(path):
    import onnx

    return sum(node.op_type != "Constant" for node in onnx.load(path).graph.node)


def measure(tool, source, target):
    command = [sys.executable, "-m", "benchmarks.optimizing", "--work", tool, source, target]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(f"{tool} fails on {source}: {done.stderr.strip().splitlines()[-1:]}", file=sys.stderr)
        return None
    return json.loads(done.stdout.splitlines()[-1]) | {"nodes": count_nodes(target)}


def best_of(count, tools, source, folder):
    """Each tool's lowest figures, over rounds in which they take turns."""
    runs = {tool: [] for tool in tools}
    for round_ in range(count):
        for tool in [tool for tool in tools if not round_ or tool in QUICK_TOOLS]:
            (target := Path(folder, f"{tool}.onnx")).unlink(missing_ok=True)
            runs[tool] += filter(None, [measure(tool, source, str(target))])
    return {
        tool: found and {key: min(run[key] for run in found) for key in found[0]}
        for tool, found in runs.items()
    }


def session_of(path):
    """On one thread, with the runtime's own optimisations on."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(path, options)


def latency_ratios(sessions, feeds, seconds):
    """Each session against the first: the median over rounds in which they take turns."""
    rounds, end = [], time.thread_time() + seconds
    while len(rounds) < 8 or time.thread_time() < end:
        spent, first = {}, len(rounds) % len(sessions)
        for session in sessions[first:] + sessions[:first]:
            start = time.thread_time()
            session.run(None, feeds)
            spent[session] = time.thread_time() - start
        rounds.append([spent[session] / spent[sessions[0]] for session in sessions[1:]])
    return [statistics.median(ratios) for ratios in zip(*rounds[1:], strict=True)]


def verdict(name, before, after):
    import onnx

    import graphwright as gw

    onnx.checker.check_model(after)
    feeds = [models.feeds(name, size) for size in (0, 1)]
    comparison = gw.compare(gw.load(before), gw.load(after), feeds=feeds)
    if not comparison:
        return str(comparison)
    return "match step by step" if "step" in comparison.remark else "match"


def geometric_ratio(rows, key, peers):
    """Ours over the best of the peers, over the models that one of them can do."""
    ratios = [
        row["graphwright"][key] / min(found)
        for row in rows
        if (found := [row[peer][key] for peer in peers if row.get(peer)])
    ]
    return f"{statistics.geometric_mean(ratios):.2f}" if ratios else "not measured"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", nargs=3, help=argparse.SUPPRESS)
    parser.add_argument("--models", nargs="+", default=[*models.PEER_MODELS, *models.OTHER_MODELS])
    parser.add_argument("--peers", nargs="*", default=TOOLS[1:], choices=TOOLS[1:])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.work:
        return work(*options.work)
    tools, six = ["graphwright", *options.peers], []
    print("\nNodes without Constant / wall seconds without imports / peak MiB\n")
    print(f"| | before | {' | '.join(tools)} | size | latency | results |")
    print("|---" * (len(tools) + 5) + "|")
    for name in options.models:
        source = str(models.path(name))
        with tempfile.TemporaryDirectory() as folder:
            row = best_of(options.rounds, tools, source, folder)
            ours = f"{folder}/graphwright.onnx"
            cells = [
                "{nodes} / {seconds:.2f} / {peak:.0f}".format(**cell) if cell else "fails"
                for cell in row.values()
            ]
            size = Path(ours).stat().st_size / Path(source).stat().st_size
            sessions = [session_of(source), session_of(ours)]
            (latency,) = latency_ratios(sessions, models.feeds(name, 1), seconds=5)
            cells += [f"{size:.2f}", f"{latency:.2f}"]
            cells.append(verdict(name, source, ours))
        print(f"| {name} | {count_nodes(source)} | {' | '.join(cells)} |", flush=True)
        six += [row] * (name in models.PEER_MODELS)
    print(f"\nGeometric means over {len(six)} of the first six models:")
    print(f"- nodes against the best peer: {geometric_ratio(six, 'nodes', options.peers)}")
    for peer in ("onnxsim", "onnxruntime"):
        wall, flushed, cpu = (
            geometric_ratio(six, k, [peer]) for k in ("seconds", "flushed", "cpu")
        )
        print(f"- time against {peer}: wall {wall}, until on disk {flushed}, CPU {cpu}")
    return None


if __name__ == "__main__":
    main()
