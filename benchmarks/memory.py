"""The memory plan against onnxruntime, and the time that annotating takes.

The table of real use reads /proc, so it needs Linux.
"""

import argparse
import ctypes
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

import graphwright as gw
from benchmarks.timing import cpu_seconds
from graphwright import op
from testkit import models, replay

MODELS = ("minilm", "llama", "bert")
LARGE = {"batch": 8, "batch_size": 8, "seq": 256, "sequence_length": 256, "past": 64, "total": 320}


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def exactness() -> None:
    header("Model", "Sizes", "`peak_bytes`", "Expression", "Replay", "Arena / peak")
    for name in MODELS:
        builder = gw.load(models.path(name))
        model = builder.to_onnx()
        onnx.checker.check_model(model, full_check=True)
        for feeds in (models.feeds(name, 0), models.feeds(name, 1)):
            sizes = replay.sizes_of(model, feeds)
            plan = builder.plan_memory(sizes)
            replayed = max(replay.replayed_profile(model.graph, replay.real_bytes(model, feeds)))
            peaks = (plan.peak_bytes, replay.written_peak(model.graph, sizes), replayed)
            given = ", ".join(f"{symbol} {size}" for symbol, size in sizes.items())
            ratio = plan.arena_bytes / plan.peak_bytes
            row(name, given, *(f"{peak:,}" for peak in peaks), f"{ratio:.3f}")


def resident(field: str) -> int:
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def growth_during_run(path: str, as_written: bool) -> int:
    """How far one run lifts the resident memory above that of the loaded session."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    libc = ctypes.CDLL(None)
    if as_written:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        libc.mallopt(-3, 1 << 16)  # M_MMAP_THRESHOLD: what is freed goes back at once
    session = onnxruntime.InferenceSession(path, options)
    feeds = {
        given.name: np.ones(
            [LARGE.get(size, size) for size in given.shape],
            np.int64 if "int64" in given.type else np.float32,
        )
        for given in session.get_inputs()
    }
    libc.malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = resident("VmRSS")
    session.run(None, feeds)
    return resident("VmHWM") - before


def real_use() -> None:
    header("Model", "`peak_bytes`", "onnxruntime, no arena or rewrites", "onnxruntime, defaults")
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as fresh:
        for name in MODELS:
            path = str(models.path(name))
            peak = gw.load(path).plan_memory(LARGE).peak_bytes
            used = [fresh.submit(growth_during_run, path, mode).result() for mode in (True, False)]
            row(name, f"{peak / 2**20:.1f} MiB", *(f"{size / peak:.2f}x" for size in used))


def deep(nodes: int) -> gw.GraphBuilder:
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", "s", 8])
    weights, bias = b.create_const(np.ones((8, 8), np.float32)), b.create_const(np.ones(8, "f"))
    for _ in range(nodes // 5):
        x = op.Softmax(op.Relu(x @ weights + bias)) + x
    b.set_output(x)
    return b


def wide(nodes: int) -> gw.GraphBuilder:
    """Half of the values are alive at once."""
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", "s", 8])
    branches = [op.Relu(x) for _ in range(nodes // 2)]
    b.set_output(op.Sum(*(op.GlobalMaxPool(branch) for branch in branches)))
    return b


def seconds(action) -> float:
    return min(cpu_seconds(action) for _ in range(3))


def speed_row(build, nodes: int) -> None:
    plain = seconds(lambda: build(nodes).to_onnx(annotate=False))
    annotated = seconds(lambda: build(nodes).to_onnx())
    builder = build(nodes)
    planning = seconds(lambda: builder.plan_memory({"n": 3, "s": 5}))
    each = [f"{time / nodes * 1e6:.1f}" for time in (plain, annotated, planning)]
    row(build.__name__, f"{nodes:,}", *each[:2], f"{annotated / plain:.2f}", each[2])


def speed() -> None:
    header("Graph", "Nodes", "Build and export", "With `annotate`", "Ratio", "`plan_memory`")
    for build in (deep, wide):
        for nodes in (10_000, 100_000):
            speed_row(build, nodes)


def main() -> None:
    tables = {table.__name__: table for table in (exactness, real_use, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables)
    only = parser.parse_args().only
    for name in [only] if only else tables:
        tables[name]()


if __name__ == "__main__":
    main()
