"""Whether the tolerance holds on other inputs: tuned on 24 samples, judged on 100 others.

A sample's error is the largest relative L2 error of any output, measured without Graphwright.
"""

import argparse
import multiprocessing
import re
import resource
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import onnx

import graphwright as gw
from benchmarks.large_models import peak_mib
from benchmarks.quantizing import latencies, session
from graphwright._runtime.runtimes import Runtime
from graphwright._runtime.trials import trials
from testkit import held_out
from testkit.really_rounded import error_of, rounded

LEAST_WITHIN, MOST_SIZE, MOST_LATENCY, MOST_GROWTH = 0.95, 0.55, 1.05, 1.1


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
    is_formed = options.activations != "static" or has_symmetric_pairs_only(onnx.load(target))
    return cells, within >= LEAST_WITHIN and size <= MOST_SIZE and is_fast and is_formed


def has_symmetric_pairs_only(model):
    """Integers come from QuantizeLinear or weights, with constant scales and zero points of 0."""
    nodes, graph = model.graph.node, model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    constants |= {n.output[0]: n.attribute[0].t for n in nodes if n.op_type == "Constant"}
    rounding = [node for node in nodes if "Quantize" in node.op_type]
    integers = {node.output[0] for node in rounding if node.op_type == "QuantizeLinear"}

    def is_symmetric(node):
        if len(node.input) < 3 or not constants.keys() >= set(node.input[1:]):
            return False
        zero = onnx.numpy_helper.to_array(constants[node.input[2]])
        return zero.dtype == np.int8 and not zero.any()

    readers = {node.op_type for node in nodes if not integers.isdisjoint(node.input)}
    is_other = any(n.domain or re.search("Integer|QLinear|Dynamic", n.op_type) for n in nodes)
    return readers == {"DequantizeLinear"} and not is_other and all(map(is_symmetric, rounding))


def peaks(name, to, count):
    """MiB of this process, and of the worker that runs the trials."""
    feeds = (held_out.sample(name, 1000 + number) for number in range(count))
    gw.load(held_out.path(name)).convert_precision(to, feeds=feeds)
    trials().stop()
    return peak_mib(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def memory_row(name, to, options):
    found = []
    for count in options.judged // 10, options.judged:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            found.append(fresh.submit(peaks, name, to, count).result())
    cells = [f"{own:.0f} + {worker:.0f}" for own, worker in found]
    return cells, sum(found[1]) <= MOST_GROWTH * sum(found[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=held_out.NAMES[:-1], choices=held_out.NAMES)
    parser.add_argument("--to", nargs="+", default=["int8", "float16"])
    parser.add_argument("--activations", default="dynamic")
    parser.add_argument("--runtime", help="judge on this one, such as openvino@.venv-runtimes")
    parser.add_argument("--tuned", type=int, default=24)
    parser.add_argument("--judged", type=int, default=100)
    parser.add_argument("--verbose", action="store_true", help="print each report")
    parser.add_argument("--memory", action="store_true", help="peaks with few and many feeds")
    options = parser.parse_args()
    columns = ["Within", "Reported error", "Median", "Worst", "Size", "Latency", "Wall seconds"]
    if options.memory:
        columns = [f"MiB with {count} sets" for count in (options.judged // 10, options.judged)]
    print(f"| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    short = []
    for to in options.to:
        for name in options.models:
            if options.memory:
                cells, is_good = memory_row(name, to, options)
            else:
                with tempfile.TemporaryDirectory() as folder:
                    cells, is_good = row_of(name, to, options, Path(folder, "result.onnx"))
            print(f"| {name} {to} | {' | '.join(cells)} |", flush=True)
            short += [] if is_good else [f"{name} {to}"]
    if short:
        raise SystemExit(f"Out of bounds: {', '.join(short)}")


if __name__ == "__main__":
    main()
