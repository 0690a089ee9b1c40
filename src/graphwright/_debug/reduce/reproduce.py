"""Runs model.onnx on its feeds, and exits with 1 if the results are not the expected ones.

It needs NumPy and the runtime, which runner.py calls.
"""

from __future__ import annotations

import json
import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent


def arrays_in(name: str) -> dict[str, Any]:
    arrays = dict(np.load(HERE / name)) if (HERE / name).exists() else {}
    return {key: a.astype(object) if a.dtype.kind == "U" else a for key, a in arrays.items()}


def from_json(item: Any) -> Any:
    """A sequence, a map or an absent optional, which .npz files do not hold."""
    if isinstance(item, list):
        return [from_json(inner) for inner in item]
    if item is None or "pairs" in item:
        return item and dict(item["pairs"])
    return np.array(item["elements"], item["dtype"]).reshape(item["shape"])


def agree(expected: Any, found: Any, rtol: float, atol: float) -> bool:
    if isinstance(expected, dict):
        if expected.keys() != found.keys():
            return False
        expected, found = (
            [result[key] for key in sorted(expected)] for result in (expected, found)
        )
    if isinstance(expected, list):
        pairs = zip(expected, found)  # noqa: B905  # for Python 3.8
        return len(expected) == len(found) and all(agree(a, b, rtol, atol) for a, b in pairs)
    expected, found = np.asarray(expected), np.asarray(found)
    if found.dtype.kind in "SU":
        found = found.astype(str).astype(object)
    if (expected.dtype, expected.shape) != (found.dtype, found.shape):
        return False
    if expected.dtype.kind not in "fc":
        return bool(np.array_equal(expected, found))
    return bool(np.allclose(found, expected, rtol, atol, equal_nan=True))


def main() -> int:
    case = json.loads((HERE / "case.json").read_text(encoding="utf-8"))
    feeds, expected = (
        {**arrays_in(f"{kind}.npz"), **{name: from_json(x) for name, x in case[kind].items()}}
        for kind in ("feeds", "expected")
    )
    load = runpy.run_path(str(HERE / "runner.py"))["load"]
    run = load(str(HERE / "model.onnx"), *case["options"])
    results = run({name: feeds[name] for name in case["inputs"] if name in feeds})
    status = 0
    for slot, name in enumerate(case["outputs"]):
        found = results[name if hasattr(results, "keys") else slot]
        if name in expected and not agree(expected[name], found, *case["tolerances"][name]):
            print(f"{name!a} differs.\nExpected: {expected[name]!a}\nFound: {found!a}")
            status = 1
    if not status:
        print("The model runs" + ", and gives the expected results." * bool(expected))
    return status


if __name__ == "__main__":
    sys.exit(main())
