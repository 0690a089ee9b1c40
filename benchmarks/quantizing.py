"""int8 and int4 beside onnxruntime's quantisers: tuned on one feed, and judged on the others."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.large_models import peak_mib
from testkit import models, trained

CASES = (
    "minilm:int8",
    "t5enc_dy:int8",
    "dinov2_ts:int8",
    "smolkv_dy:int8",
    "smolkv_dy:int4",
    "resnet_ts:int8",
)
TOOLS = ("graphwright", "onnxruntime")
CONVOLUTIONAL = ("resnet", "mobilenet")  # which onnxruntime calibrates too
LARGEST_SIZE = {"int8": 0.35, "int4": 0.30}


def path(name):
    return trained.path(name) if name in trained.NAMES else models.path(name)


def cases(name):
    name = "distilbert_ts" if name == "minilm" else name
    return trained.cases(name) if name in trained.NAMES else range(2)


def feeds(name, case):
    if name == "minilm":  # real text: DistilBERT has the same vocabulary
        text = trained.feeds("distilbert_ts", case)
        return text | {"token_type_ids": np.zeros_like(text["input_ids"])}
    return trained.feeds(name, case) if name in trained.NAMES else models.feeds(name, case)


def session(file, exact=False):
    """`exact` keeps sums of uint8 by int8 products from saturating, as a CPU with VNNI does."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", str(int(exact)))
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(file, options)


def converter(tool, name, to, given):
    """Imports the tool, and returns a function from one file to another."""
    if tool == "source":
        return lambda source, _: session(source).run(None, given)
    if tool == "graphwright":
        import graphwright as gw

        def run(source, target):
            builder = gw.load(source)
            print(builder.convert_precision(to, feeds=[given]), file=sys.stderr)
            builder.save(target)

        return run
    from onnxruntime import quantization

    if to == "int4":
        from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

        def run(source, target):
            found = MatMulNBitsQuantizer(source, block_size=32, is_symmetric=True, accuracy_level=4)
            found.process()
            found.model.save_model_to_file(target)

        return run
    if not name.startswith(CONVOLUTIONAL):
        return lambda *files: quantization.quantize_dynamic(*files, per_channel=True)

    class Reader(quantization.CalibrationDataReader):
        remaining = iter([given])

        def get_next(self):
            return next(self.remaining, None)

    return lambda *files: quantization.quantize_static(
        *files, Reader(), per_channel=True, activation_type=quantization.QuantType.QUInt8
    )


def work(tool, name, to, case, target):
    """Runs in a process of its own, so that the peak is this tool's alone."""
    source, run = str(path(name)), converter(tool, name, to, feeds(name, int(case)))
    start = time.process_time()
    run(source, target)
    print(json.dumps({"seconds": time.process_time() - start, "peak": peak_mib()}))


def convert(tool, name, to, case, target, verbose):
    command = [sys.executable, "-m", "benchmarks.quantizing", "--work", tool, name, to, str(case)]
    done = subprocess.run([*command, target], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{tool} fails on {name}:\n{done.stderr}")
    if verbose and tool == "graphwright":
        print(done.stderr, file=sys.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def latencies(sessions, given, seconds=5):
    """Against the source: the median ratio of interleaved runs."""
    rounds, end = [], time.monotonic() + seconds
    while len(rounds) < 8 or time.monotonic() < end:
        spent = {}
        for tool in list(sessions)[:: 1 if len(rounds) % 2 else -1]:
            start = time.thread_time()
            sessions[tool].run(None, given)
            spent[tool] = time.thread_time() - start
        rounds.append(spent)
    return {tool: statistics.median(r[tool] / r["source"] for r in rounds[1:]) for tool in sessions}


def outputs(file_session, judged):
    return [file_session.run(None, given)[0].astype(float) for given in judged]


def errors(found, expected):
    pairs = zip(found, expected, strict=True)
    return np.array([np.linalg.norm(x - y) / np.linalg.norm(y) for x, y in pairs])


def measure(name, to, tuned, folder, verbose):
    import onnx

    files = {"source": str(path(name))} | {tool: f"{folder}/{tool}.onnx" for tool in TOOLS}
    rows = {tool: convert(tool, name, to, tuned, file, verbose) for tool, file in files.items()}
    onnx.checker.check_model(files["graphwright"])
    sessions = {tool: session(file) for tool, file in files.items()}
    judged = [feeds(name, case) for case in cases(name) if case != tuned]
    expected = outputs(sessions["source"], judged)
    latency = latencies(sessions, feeds(name, 0))
    for tool in TOOLS:
        found = outputs(sessions[tool], judged)
        classes = [[x.argmax(-1).tolist() for x in each] for each in (found, expected)]
        rows[tool] |= {
            "errors": errors(found, expected),
            "exact": errors(outputs(session(files[tool], exact=True), judged), expected),
            "size": Path(files[tool]).stat().st_size / Path(files["source"]).stat().st_size,
            "latency": latency[tool],
            "agrees": classes[0] == classes[1],
        }
    return rows


def verdict(name, to, ours, theirs):
    if name.startswith(CONVOLUTIONAL):
        goals = {"top class": ours["agrees"], "latency": ours["latency"] < 1}
    else:
        goals = {
            "error": all(ours["errors"] <= 0.8 * np.minimum(theirs["errors"], theirs["exact"])),
            "size": ours["size"] <= LARGEST_SIZE[to],
            "latency": ours["latency"] <= max(0.75, 1.25 * theirs["latency"]),
        }
    goals["any CPU"] = np.allclose(ours["errors"], ours["exact"], rtol=0.01)
    missed = [goal for goal, is_met in goals.items() if not is_met]
    return f"missed: {', '.join(missed)}" if missed else "met"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", nargs=5, help=argparse.SUPPRESS)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="MODEL:TYPE")
    parser.add_argument("--tune", type=int, default=1, help="the feed to convert with")
    parser.add_argument("--verbose", action="store_true", help="print each report")
    options = parser.parse_args()
    if options.work:
        return work(*options.work)
    columns = {"size": ".2f", "latency": ".2f", "seconds": ".0f", "peak": ",.0f"}
    print("Graphwright / onnxruntime. Size and latency are against the source.\n")
    print("| | Errors | onnxruntime's | The same, unsaturated | Size | Latency ", end="")
    print("| CPU seconds | Peak MiB | Running the source | Goals |\n" + "|---" * 10 + "|")
    for case in options.cases:
        name, to = case.split(":")
        with tempfile.TemporaryDirectory() as folder:
            rows = measure(name, to, options.tune, folder, options.verbose)
        ours, theirs = map(rows.get, TOOLS)
        found = ours["errors"], theirs["errors"], theirs["exact"]
        cells = [", ".join(f"{error:.3f}" for error in each) for each in found]
        cells += [f"{ours[key]:{how}} / {theirs[key]:{how}}" for key, how in columns.items()]
        cells += [f"{rows['source']['peak']:,.0f}", verdict(name, to, ours, theirs)]
        print(f"| {name} {to} | {' | '.join(cells)} |", flush=True)
    return None


if __name__ == "__main__":
    main()
