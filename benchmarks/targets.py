"""What runs rightly on each shipped target, before and after `lower`.

    python -m benchmarks.targets [--cases | --others] [-v] [MODEL ...] [TARGET=RUNTIME ...]

RUNTIME is as `compare --runtime` takes it, such as openvino=openvino@/path/to/venv. Without any,
each target is tried on the runtime that `make runtimes` installs. The models are the eight trained
exports, with --others the benchmarks' other models, and with --cases onnx's operator cases.
"""

import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

import graphwright as gw
from graphwright._passes.targets.reading import shipped_names
from graphwright._runtime.runner import RuntimeFailure
from graphwright._runtime.runtimes import Runtime
from testkit import models, probes, trained

TOLERANCE = 1e-4  # relative L2 error, at every output and for every set of inputs
OTHERS = ("minilm", "minilm-q", "llama", "bert", "gpt2", "vit", "whisper", "mobilenet")


def fault(runtime: Runtime, path: Path, runs: list[tuple[dict, dict]]) -> str:
    try:
        file = runtime.prepare(path)
        for feeds, expected in runs:
            results = file.run(feeds)
            for name, right in expected.items():
                if results[name].shape != right.shape:
                    return f"wrong shape at {name}"
                if not np.linalg.norm(results[name] - right) <= TOLERANCE * np.linalg.norm(right):
                    return f"wrong values at {name}"
    except RuntimeFailure as failure:
        return f"{failure.kind}: {failure.why}"
    finally:
        runtime.stop()
    return ""


@cache
def export(name: str) -> tuple[Path, list[tuple[dict, dict]]]:
    """With the installed onnxruntime's results: PyTorch's differ at padded positions."""
    if name in trained.NAMES:
        path, sets = trained.path(name), [trained.feeds(name, i) for i in trained.cases(name)]
    else:
        path, sets = models.path(name), [models.feeds(name, 0)]
    with Runtime("onnxruntime:unoptimized", timeout=600) as judge:
        file = judge.prepare(path)
        return path, [(feeds, file.run(feeds)) for feeds in sets]


def of_models(target: str, runtime: Runtime, folder: Path) -> Iterator[tuple[str, str, str]]:
    named = [name for name in (*trained.NAMES, *OTHERS) if name in sys.argv]
    for name in named or (OTHERS if "--others" in sys.argv else trained.NAMES):
        path, runs = export(name)
        before = fault(runtime, path, runs)
        try:
            (builder := gw.load(path)).lower(target=target)
        except gw.LoweringError as error:
            yield name, before, f"refused: {error}"
            continue
        builder.save(folder / "lowered.onnx")
        yield name, before, fault(runtime, folder / "lowered.onnx", runs)


def of_cases(target: str, runtime: Runtime, folder: Path) -> Iterator[tuple[str, str, str]]:
    for probe in probes.operator_probes():
        if probe.is_plain and (given := probe.with_weights().changed(lambda _: None)):
            before, lowered = (
                given.fault(runtime, folder),
                given.changed(lambda b: b.lower(target=target)),
            )
            if lowered is None or lowered.model == given.model:
                after = before if lowered else "refused"
            else:
                after = lowered.fault(runtime, folder)
            yield probe.model.graph.name, before, after


def installed(target: str) -> str:
    if target == "onnxruntime":
        return target
    runtime, _, version = target.partition("-")
    return f"{runtime}@{Path(__file__).parents[1]}/.venv-{target if version else 'runtimes'}"


def main() -> None:
    warnings.simplefilter("ignore")
    given = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word)
    measure = of_cases if "--cases" in sys.argv else of_models
    print("| Target | Runtime | Right before | Right after | Refused | Fail after |")
    print("|---|---|---|---|---|---|")
    remarks = []
    for target, spec in (given or {name: installed(name) for name in shipped_names()}).items():
        try:
            runtime = Runtime(spec, timeout=20 if measure is of_cases else 600).__enter__()
        except gw.GraphError as error:
            remarks.append(f"{target} is not measured. {error}")
            continue
        counts = Counter()
        with runtime, tempfile.TemporaryDirectory() as folder:
            for name, before, after in measure(target, runtime, Path(folder)):
                verdict = (
                    "refused" if after.startswith("refused") else "fails" if after else "right"
                )
                counts.update(["all", verdict, *["before"] * (not before)])
                if "-v" in sys.argv and (before or after):
                    words = (" ".join(text.split())[:200] or "right" for text in (before, after))
                    remarks.append(f"{target}, {name}: " + " -> ".join(words))
        cells = [
            f"{counts['before']} of {counts['all']}",
            *(counts[k] for k in ("right", "refused", "fails")),
        ]
        print(f"| {target} | {runtime.description} | {' | '.join(map(str, cells))} |", flush=True)
    print(*remarks, sep="\n")


if __name__ == "__main__":
    main()
