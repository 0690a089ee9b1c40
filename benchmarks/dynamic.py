"""Models frozen at batch 1 and simplified by onnxsim, then given their batch back.

Each is run at batch 3 beside its original. Exits with 1 unless `make_dynamic` restores them all.
`python -m benchmarks.dynamic [FOLDER]` keeps the frozen models in that folder.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

import graphwright as gw
from testkit import models, trained

NAMES = ("minilm", "bert", "gpt2", "vit", "resnet", "mobilenet", "resnet_ts", "llama", "whisper")
LARGEST_ERROR = 1e-4  # relative L2, at any output


def source(name: str) -> tuple[Path, dict[str, np.ndarray]]:
    """Return the original and a batch of 3."""
    if name not in trained.NAMES:
        return models.path(name), models.feeds(name, 1)
    one, two = (trained.feeds(name, case) for case in (0, 1))
    return trained.path(name), {key: np.concatenate([one[key], two[key]]) for key in one}


def frozen(name: str, folder: Path) -> Path:
    path, feeds = source(name)
    if not (file := folder / f"{name}.onnx").exists():
        folder.mkdir(parents=True, exist_ok=True)
        shapes = {key: [1, *feed.shape[1:]] for key, feed in feeds.items()}
        models.run_peers("freeze.py", f"freezing {name}", path, file, json.dumps(shapes))
    return file


def named_by_hand(file: Path) -> onnx.ModelProto:
    model = onnx.load(file)
    for value in (*model.graph.input, *model.graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "batch"
    del model.graph.value_info[:]
    return model


def run(model: onnx.ModelProto, feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def error(model: onnx.ModelProto, feeds: dict[str, np.ndarray], expected: list) -> float:
    try:
        found = run(model, feeds)
    except Exception:  # onnxruntime's have no common base; a model that fails is not restored
        return np.inf
    return max(
        np.linalg.norm(b - a) / np.linalg.norm(a) if a.shape == b.shape else np.inf
        for a, b in zip(expected, found, strict=True)
    )


def main() -> None:
    cache = Path.home() / ".cache" / "graphwright" / "frozen"
    folder, failed = Path(sys.argv[1]) if sys.argv[1:] else cache, False
    print("| Model | Nodes | By hand | Repaired nodes | Relative L2 error | CPU seconds |")
    print("|---|---|---|---|---|---|")
    for name in NAMES:
        (path, feeds), file = source(name), frozen(name, folder)
        expected, b = run(onnx.load(path), feeds), gw.load(file)
        count, start = len(b.nodes), time.process_time()
        report = b.make_dynamic({key: {0: "batch"} for key in feeds})
        seconds = time.process_time() - start
        ours, by_hand = (error(m, feeds, expected) for m in (b.to_onnx(), named_by_hand(file)))
        verdict = "works" if by_hand <= LARGEST_ERROR else "fails"
        print(
            f"| {name} | {count} | {verdict} | {len(report.repairs)} | {ours:.0e} | {seconds:.1f} |"
        )
        failed |= not ours <= LARGEST_ERROR
    sys.exit(failed)


if __name__ == "__main__":
    main()
