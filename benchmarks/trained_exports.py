"""Plain `optimize(); save()` on exports of trained models: nodes, latency and results."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import graphwright as gw
from benchmarks import optimizing
from benchmarks.optimizing import latency_ratios, session_of
from testkit import models, trained

PEERS = ("onnxsim", "onnxslim")
LIFTED = 23
TOLERANCE = 1e-4  # of an output's relative L2 distance from the source's


def optimized(source, target, opset=None):
    """The number of nodes, and the CPU seconds that `optimize` took."""
    builder = gw.load(source)
    if opset is not None:
        builder.convert_opset(opset)
    start = time.process_time()
    nodes = builder.optimize().nodes_after
    seconds = time.process_time() - start
    builder.save(target)
    return nodes, seconds


def largest_error(name, sessions):
    errors = []
    for case in trained.cases(name):
        expected, *others = (session.run(None, trained.feeds(name, case)) for session in sessions)
        for results in others:
            for found, wanted in zip(results, expected, strict=True):
                assert found.shape == wanted.shape
                errors.append(np.linalg.norm(found - wanted) / np.linalg.norm(wanted))
    return np.max(errors)


def measure(name, peers, seconds):
    source = str(trained.path(name))
    with tempfile.TemporaryDirectory() as folder:
        own, lifted, other = (f"{folder}/{stem}.onnx" for stem in ("own", "lifted", "peer"))
        runs = [optimizing.measure(peer, source, other) for peer in peers]
        row = {"peer": min((run["nodes"] for run in runs if run), default=None)}
        row["own"], row["seconds"] = optimized(source, own)
        row["lifted"], _ = optimized(source, lifted, LIFTED)
        row["size"] = Path(own).stat().st_size / Path(source).stat().st_size
        ratios = []
        # Where its weights land in memory moves a session's speed, so they are made in both orders.
        for step in (1, -1):
            sessions = [session_of(path) for path in (source, own, lifted)[::step]][::step]
            ratios.append(latency_ratios(sessions, trained.feeds(name), seconds / 2))
    row["error"] = largest_error(name, sessions)
    row["own latency"], row["lifted latency"] = map(
        statistics.geometric_mean, zip(*ratios, strict=True)
    )
    return row


def first_token_share():
    """The FLOPs that are left of MiniLM when only its first token is asked for."""
    builder, sizes = gw.load(models.path("minilm")), {"batch_size": 1, "sequence_length": 128}
    whole = builder.costs(sizes).flops
    builder = builder.extract(outputs=builder.outputs[0][:, 0])
    builder.optimize()
    return builder.costs(sizes).flops / whole


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=trained.NAMES, choices=trained.NAMES)
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=optimizing.TOOLS[1:])
    parser.add_argument("--seconds", type=float, default=10, help="of timed runs for each model")
    options = parser.parse_args()
    print("\nNodes without Constant / latency against the source\n")
    print(f"| | Source | Best peer | Own opset | Opset {LIFTED} | Size | Seconds | Error |")
    print("|---" * 8 + "|")
    rows = []
    for name in options.models:
        rows.append(row := measure(name, options.peers, options.seconds))
        cells = [name, optimizing.count_nodes(trained.path(name)), row["peer"] or ""]
        cells += [f"{row[key]} / {row[f'{key} latency']:.2f}" for key in ("own", "lifted")]
        cells += [f"{row['size']:.2f}", f"{row['seconds']:.2f}", f"{row['error']:.0e}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print("\nGeometric means:")
    for key, title in (("own", "their own opset"), ("lifted", f"opset {LIFTED}")):
        shares = [row[key] / row["peer"] for row in rows if row["peer"]]
        nodes = f"{statistics.geometric_mean(shares):.3f}" if shares else "not measured"
        latency = statistics.geometric_mean(row[f"{key} latency"] for row in rows)
        print(f"- at {title}: nodes against the best peer {nodes}, latency {latency:.3f}")
    print(f"\nMiniLM's first token alone takes {first_token_share():.3f} of its FLOPs.")
    if not all(row["error"] <= TOLERANCE for row in rows):
        raise SystemExit("An output differs from the source's.")


if __name__ == "__main__":
    main()
