"""A reduced case as a folder that someone without Graphwright can run."""

from __future__ import annotations

import json
import os
import platform
import re
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from graphwright._debug.reduce.cases import Case, Mismatch, RuntimePair
from graphwright._errors import GraphError, printable
from graphwright._files import filling, require_folder
from graphwright._ir import Model
from graphwright._ir.copies import copy_model
from graphwright._render.listing import listing
from graphwright._runtime.array_files import write_results
from graphwright._runtime.runner import Results, RuntimeFailure
from graphwright._serde import Skeleton, mode_for, save_model
from graphwright._verify.difference import Tolerance
from graphwright._verify.draws import drawn_outputs

_MOST_LINES = 80  # of the model, in the text
_SLASH, _ROOT = re.compile(r"[/\\]"), re.compile(r"(?<![\w./])(/|[A-Za-z]:[/\\])")


class BugReport:
    def __init__(self, case: Case, runtimes: RuntimePair) -> None:
        """Runs it once more, in a process that no other model has been in."""
        candidate, baseline = runtimes.candidate, runtimes.baseline
        candidate.stop()
        symptom = runtimes.recurrence(case, bare := _without_notes(case.model), case.feeds)
        self.case = Case(bare, case.feeds, symptom) if symptom else case
        self.recurs = bool(symptom or runtimes.recurrence(case, case.model, case.feeds))
        self.expected: Results | RuntimeFailure
        try:
            self.expected = baseline.run(self.case.model, case.feeds)
        except RuntimeFailure as failure:
            self.expected = failure
        self.runtime, self.against = candidate.description, baseline.description
        self.runner, self.options = candidate.driver.read_bytes(), candidate.options

    def findings(self) -> list[str]:
        symptom = self.case.symptom
        if isinstance(symptom, Mismatch):
            lines = [f"On {self.runtime}, {symptom}.", f"That is against {self.against}."]
        elif isinstance(self.expected, RuntimeFailure):
            lines = [symptom.message, self.expected.message]
        else:
            lines = [symptom.message, f"{self.against} runs it."]
        if not self.recurs:
            lines.append("It did not show again in a new process: it may depend on an earlier run.")
        return list(map(printable, lines))

    def listing(self) -> list[str]:
        lines = listing(self.case.model.graph).split("\n")
        return lines[:_MOST_LINES] + ["..."] * (len(lines) > _MOST_LINES)

    def text(self) -> str:
        """What comes from the model or a runtime is in code blocks."""
        expected = (
            "" if isinstance(self.expected, RuntimeFailure) else ", `expected.npz` the results"
        )
        blocks = [
            "## What happens",
            [
                *map(_without_folders, self.findings()),
                f"System: {platform.system()} {platform.machine()}",
            ],
            "## The model",
            self.listing(),
            "## To reproduce it",
            "Run `python reproduce.py` where NumPy and the runtime are installed. It fails for as "
            f"long as the fault is there. `feeds.npz` has the inputs of `model.onnx`{expected}.",
        ]
        texts = [b if isinstance(b, str) else "\n".join(f"    {x}" for x in b) for b in blocks]
        return "\n\n".join(texts) + "\n"

    def save(self, folder: Path) -> None:
        require_vacant(folder)
        with filling(folder.resolve(), [], mode_for(self.case.model)) as staged:
            self._write(staged)

    def _write(self, folder: Path) -> None:
        model, symptom = self.case.model, self.case.symptom
        is_external = not Skeleton(model).fits_inline
        save_model(model, folder / "model.onnx", None, is_external, all_types=False)
        drawn = drawn_outputs(model)
        expected = {} if isinstance(self.expected, RuntimeFailure) else self.expected
        expected = {name: result for name, result in expected.items() if name not in drawn}
        tolerance = symptom.tolerance if isinstance(symptom, Mismatch) else Tolerance()
        suited = {name: tolerance.suited_to(result) for name, result in expected.items()}
        settings: dict[str, Any] = {
            "options": list(map(_without_folders, self.options)),
            "inputs": [value.name for value in model.graph.inputs],
            "outputs": [value.name for value in model.graph.outputs],
            "tolerances": {name: [limit.rtol, limit.atol] for name, limit in suited.items()},
        }
        for kind, values in ("feeds", self.case.feeds), ("expected", expected):
            arrays = {name: x for name, x in values.items() if isinstance(x, np.ndarray)}
            settings[kind] = {name: _as_json(x) for name, x in values.items() if name not in arrays}
            if arrays:
                write_results(arrays, folder / f"{kind}.npz")
        (folder / "case.json").write_text(json.dumps(settings, indent=1), encoding="utf-8")
        (folder / "README.md").write_text(self.text(), encoding="utf-8")
        (folder / "runner.py").write_bytes(self.runner)
        (folder / "reproduce.py").write_bytes(Path(__file__).with_name("reproduce.py").read_bytes())


def require_vacant(folder: Path) -> None:
    require_folder(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GraphError(f"{folder} is in the way: a report needs a new or empty folder.")


def _as_json(item: Any) -> Any:
    if isinstance(item, list):
        return list(map(_as_json, item))
    if item is None or isinstance(item, dict):
        return None if item is None else {"pairs": list(item.items())}
    return {"dtype": item.dtype.name, "shape": item.shape, "elements": item.ravel().tolist()}


def _without_folders(text: str) -> str:
    """Those of this machine: the name of a node may look like a path too."""
    for start in reversed([found.start() for found in _ROOT.finditer(text)]):
        ends = (slash.end() for slash in _SLASH.finditer(text, start + 3))
        folders = takewhile(os.path.isdir, (text[start:end] for end in ends))
        text = text[:start] + text[start:].removeprefix(max(folders, default=""))
    return text


def _without_notes(model: Model) -> Model:
    """Exporters leave stack traces there, with the paths and the source of a user's program."""
    bare = copy_model(model)
    graphs = list(bare.graphs())
    for owner in (bare, *graphs, *(x for g in graphs for x in (*g.nodes, *g.values.values()))):
        if owner.notes is not None:
            notes = owner.noted()
            notes.doc, notes.metadata = "", {}
    return bare
