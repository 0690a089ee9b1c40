"""float16 by default, beside onnxruntime's converter: tuned on one feed, judged on others.

Each step has a process of its own, for its peak of memory; that needs Linux.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

import graphwright as gw
from benchmarks.large_models import peak_mib
from testkit import models, trained
from testkit.really_rounded import error_of, run_as_written, run_rounded

NAMES = ("minilm", "t5enc_dy", "dinov2_ts", "resnet_ts", "gpt2kv_ts", "smolkv_dy", "silero")
MOST_ERROR, MOST_SIZE, MOST_SECONDS = 0.01, 0.6, 180


def path_of(name):
    if name == "silero":  # a voice detector, with an LSTM in each branch of an If
        return Path(distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx"))
    return trained.path(name) if name in trained.NAMES else models.path(name)


def feeds_of(name):
    """The first is for tuning."""
    if name == "silero":
        return [voice_feeds(rate, seed) for seed, rate in enumerate((16000, 16000, 8000))]
    if name in trained.NAMES:
        return [trained.feeds(name, case) for case in trained.cases(name)]
    return [models.feeds(name, size) for size in (0, 1)]


def voice_feeds(rate, seed):
    """A chunk of hummed notes in noise, with the state that the chunks before it have left."""
    rng, chunk, rows = np.random.default_rng(seed), rate * 36 // 1000, 4 + seed
    seconds = np.arange(4 * chunk) / rate
    phases = 2 * np.pi * rng.uniform(100, 250, (rows, 1)) * (seconds + seconds**2)
    sound = sum(np.sin(k * phases) / k for k in range(1, 12)) + rng.normal(0, 0.05, phases.shape)
    *earlier, last = np.split(np.float32(0.2 * sound), 4, axis=1)
    feeds = {"state": np.zeros((2, rows, 128), np.float32), "sr": np.array(rate)}
    for piece in earlier:
        feeds["state"] = run_as_written(path_of("silero"), feeds | {"input": piece})["stateN"]
    return feeds | {"input": last}


def run_plainly(path, feeds):
    """As a user would: with onnxruntime's own rewrites."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(path, options)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, feeds), strict=True))


def running(name, target):
    run_plainly(path_of(name), feeds_of(name)[0])


def with_graphwright(name, target):
    builder = gw.load(path_of(name))
    builder.convert_precision("float16", feeds=feeds_of(name)[:1])
    builder.save(target)


def with_onnxruntime(name, target):
    from onnxruntime.transformers.onnx_model import OnnxModel

    model = OnnxModel(onnx.load(path_of(name)))
    model.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
    model.save_model_to_file(str(target))


def _measured(step, name, target):
    start = time.perf_counter()
    step(name, target)
    return time.perf_counter() - start, peak_mib()


def measure(step, name, target=None):
    """Seconds by the clock, and MiB at the peak."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_measured, step, name, target).result()


def worst_error(run, cases):
    """Of any output, on any of the feeds. It is a message if the run fails."""
    try:
        return max(error_of(expected, run(feeds)) for feeds, expected in cases)
    except Exception as error:  # onnxruntime's have no common base
        return failure(error)


def failure(error):
    return f"fails: {' '.join(str(error).split())[:90]}"


def row_of(name, step, cases):
    """The cells, and whether they are within the bounds."""
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder) / "half.onnx"
        seconds, peak = measure(step, name, target)
        size = sum(f.stat().st_size for f in Path(folder).iterdir()) / path_of(name).stat().st_size
        try:
            onnx.checker.check_model(target, full_check=True)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            errors = [failure(error), ""]
        else:
            runs = [partial(run_rounded, onnx.load(target)), partial(run_plainly, target)]
            errors = [worst_error(run, cases) for run in runs]
    is_close = all(isinstance(error, float) and error <= MOST_ERROR for error in errors)
    cells = [error if isinstance(error, str) else f"{error:.2g}" for error in errors]
    cells += [f"{size:.2f}", f"{seconds:.1f}", f"{peak:,.0f}"]
    return cells, is_close and size <= MOST_SIZE and seconds <= MOST_SECONDS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    others = [*trained.NAMES, *models.PEER_MODELS, *models.OTHER_MODELS]
    parser.add_argument("--models", nargs="+", default=NAMES, choices=sorted({*NAMES, *others}))
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    print("A row with errors has passed onnx's full check.\n")
    print("| | Tool | Error, rounded | On the CPU | Size | Seconds | MiB | MiB to run the source |")
    print("|---" * 8 + "|")
    short = []
    for name in options.models:
        cases = [(feeds, run_as_written(path_of(name), feeds)) for feeds in feeds_of(name)[1:]]
        cells, is_good = row_of(name, with_graphwright, cases)
        cells.append(f"{measure(running, name)[1]:,.0f}")
        print(f"| {name} | Graphwright | {' | '.join(cells)} |", flush=True)
        short += [] if is_good else [name]
        if not options.no_peer:
            cells, _ = row_of(name, with_onnxruntime, cases)
            print(f"| | onnxruntime | {' | '.join(cells)} | |", flush=True)
    if short:
        raise SystemExit(f"Out of bounds: {', '.join(short)}")


if __name__ == "__main__":
    main()
