"""What runs rightly on each shipped target, before and after `lower`.

    python -m benchmarks.targets [SET] [-v] [MODEL ...] [TARGET=RUNTIME ...]

RUNTIME is as `compare --runtime` takes it, such as openvino=openvino@/path/to/venv. Without any,
each target is tried on the runtime that `make runtimes` installs. The models are the eight trained
exports, or else a SET:

    --others        the benchmarks' other models
    --cases         all of onnx's operator cases, and our float16, int8 and int4 results;
                    the exit status is 1 if one is accepted and then fails
    --random        random graphs that no target is derived from
    --stored DIR    the tests under a folder, laid out as onnx's: model.onnx and test_data_set_0
"""

import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import graphwright as gw
from graphwright._passes.targets.reading import shipped_names
from graphwright._runtime.runtimes import Runtime
from testkit import probes, samples, target_runs, trained
from testkit.target_runs import OTHERS, fault, path_of

HELD_OUT_SEEDS = range(10_000, 10_300)


def of_models(target: str, runtime: Runtime, folder: Path) -> Iterator[tuple[str, str, str]]:
    named = [name for name in (*trained.NAMES, *OTHERS) if name in sys.argv]
    for name in named or (OTHERS if "--others" in sys.argv else trained.NAMES):
        before = fault(runtime, path_of(name), name)
        try:
            (builder := gw.load(path_of(name))).lower(target=target)
        except gw.LoweringError as error:
            yield name, before, f"refused: {error}"
            continue
        builder.save(folder / "lowered.onnx")
        yield name, before, fault(runtime, folder / "lowered.onnx", name)


def of_probes(
    given: Iterable[probes.Probe], target: str, runtime: Runtime, folder: Path
) -> Iterator[tuple[str, str, str]]:
    for probe in given:
        before = probe.fault(runtime, folder)
        lowered = probe.changed(lambda builder: builder.lower(target=target))
        yield (
            probe.model.graph.name,
            before,
            lowered.fault(runtime, folder) if lowered else "refused",
        )


def chosen_probes() -> list[probes.Probe]:
    if "--cases" in sys.argv:
        return [*chain(probes.case_probes(), samples.precision_probes())]
    if "--stored" in sys.argv:
        return [*target_runs.stored_probes(Path(sys.argv[sys.argv.index("--stored") + 1]))]
    return [*target_runs.random_probes(HELD_OUT_SEEDS)] if "--random" in sys.argv else []


def installed(target: str) -> str:
    if target == "onnxruntime":
        return target
    runtime, _, version = target.partition("-")
    return f"{runtime}@{Path(__file__).parents[1]}/.venv-{target if version else 'runtimes'}"


def main() -> None:
    warnings.simplefilter("ignore")
    given = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word)
    small, remarks, failures = chosen_probes(), [], 0
    print("| Target | Runtime | Right before | Accepted | Right after | Refused, but ran |")
    print("|---|---|---|---|---|---|")
    for target, spec in (given or {name: installed(name) for name in shipped_names()}).items():
        try:
            runtime = Runtime(spec, timeout=60 if small else 600).__enter__()
        except gw.GraphError as error:
            remarks.append(f"{target} is not measured. {error}")
            continue
        counts = Counter()
        with runtime, tempfile.TemporaryDirectory() as folder:
            where = target, runtime, Path(folder)
            for name, before, after in of_probes(small, *where) if small else of_models(*where):
                is_refused = after.startswith("refused")
                counts.update(all=1, before=not before, accepted=not is_refused, right=not after)
                counts.update(lost=is_refused and not before)
                if "-v" in sys.argv and (before or after):
                    words = (" ".join(text.split())[-200:] or "right" for text in (before, after))
                    remarks.append(f"{target}, {name}: " + " -> ".join(words))
        failures += counts["accepted"] - counts["right"]
        cells = [f"{counts['before']:d} of {counts['all']}"]
        cells += [f"{counts[key]:d}" for key in ("accepted", "right", "lost")]
        print(f"| {target} | {runtime.description} | {' | '.join(cells)} |", flush=True)
    print(*remarks, sep="\n")
    sys.exit("--cases" in sys.argv and failures > 0)


if __name__ == "__main__":
    main()
