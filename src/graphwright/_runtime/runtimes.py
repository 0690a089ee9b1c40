"""A runtime in a worker process, so that its crash or hang is a result and Ctrl-C is heard."""

from __future__ import annotations

import math
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, Self

from graphwright._errors import GraphError, did_you_mean
from graphwright._files import PathLike
from graphwright._ir import Graph, Model
from graphwright._runtime import worker
from graphwright._runtime.process import Process
from graphwright._runtime.runner import (
    REFERENCE,
    DriverRunner,
    Feeds,
    Results,
    RuntimeFailure,
    skeleton_for,
    write_into,
)
from graphwright._serde.loading import about, read_file

# With the package that each needs.
RUNTIMES = {
    "onnxruntime": "onnxruntime",
    "reference": "onnx",
    "openvino": "openvino",
    "opencv": "opencv-python-headless",
    "tract": "tract",
}
TIMEOUT = 120.0  # seconds, for loading a model and for each run
_LONGEST_TIMEOUT = 1e6
_SPEC = re.compile(r"(?P<name>.+?\.py|[^:@]*)(?::(?P<options>[^@]*))?(?:@(?P<python>.+))?", re.S)


class Runtime:
    """`spec` is NAME[:OPTION,...][@PYTHON], where the name may be that of a Python file.

    It starts at `with`, or raises `GraphError`. With `lowers_ir`, a model is given the
    lowest IR version that its content allows. It has one model in memory at a time.
    """

    _largest_inline = math.inf  # bytes of weights: more go into a file of their own
    _holds_one = True

    def __init__(
        self, spec: PathLike, timeout: float | None = TIMEOUT, lowers_ir: bool = False
    ) -> None:
        self.spec = spec = os.fspath(spec)
        is_provider = re.match(r"\w+ExecutionProvider(?![\w.])", spec)
        if (parts := _SPEC.fullmatch(f"onnxruntime:{spec}" if is_provider else spec)) is None:
            raise GraphError(f"{spec!r} is not of the form NAME[:OPTION,...][@PYTHON].")
        self.name: str = parts["name"]
        self.driver, self._python = _driver(self.name), _interpreter(parts["python"])
        self.options = list(filter(None, (parts["options"] or "").split(",")))
        if spec == REFERENCE:
            self.options = ["corrected"]
        self.timeout, self._lowers_ir = checked_timeout(timeout), lowers_ir
        self._process: Process | None = None
        self._loaded = weakref.WeakSet[WorkerRunner]()
        self._folders: dict[int, Path] = {}  # of the models that were written, by their keys
        self.description = spec  # with its version, once it has started

    def __enter__(self) -> Self:
        self._started()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """What is run next gets a new process."""
        if self._process is not None:
            self._process.stop()
        self._process = None

    def prepare(self, model: Model | PathLike) -> WorkerRunner:
        """It is loaded at its first run. A path is given to the runtime as it stands."""
        if isinstance(model, Model):
            return WorkerRunner(self, model.graph, model)
        with about(path := Path(model)):
            return WorkerRunner(self, read_file(path).model.graph, path.absolute())

    def run(self, model: Model | PathLike, feeds: Feeds) -> Results:
        return self.prepare(model).run(feeds)

    def load(self, runner: WorkerRunner) -> None:
        """Unless its process has it already."""
        self._started()
        if runner in self._loaded:
            return
        self.unload(self._loaded if self._holds_one else ())
        path, is_rooted = runner.source, False
        if isinstance(path, Model):
            folder = Path(tempfile.mkdtemp(prefix=self._started().prefix))
            self._folders[runner.key] = folder
            skeleton = skeleton_for(path, runner.all_types, self._lowers_ir)
            is_large = skeleton.weight_bytes > self._largest_inline or not skeleton.fits_inline
            is_rooted = is_large and (self.name, self._python) == ("onnxruntime", sys.executable)
            path = write_into(folder, skeleton, is_large, is_rooted)
        runner.path = str(path)
        options = [*self.options, *runner.options, *["rooted"] * is_rooted]
        self.ask(runner, "load", runner.path, options, runner.is_held)
        self._loaded.add(runner)

    def unload(self, runners: Iterable[WorkerRunner]) -> None:
        """These, and those that nobody holds any more."""
        self._loaded -= set(runners)
        kept = [runner.key for runner in self._loaded]
        if self._process is not None and self._process.is_usable:
            self._process.ask(self.timeout, "keep", kept)
        for key in self._folders.keys() - kept:
            shutil.rmtree(self._folders.pop(key), ignore_errors=True)

    def ask(self, runner: WorkerRunner, stage: str, *content: Any) -> Any:
        verb, answer = self._started().ask(self.timeout, stage, runner.key, *content)
        if verb == "done":
            return answer
        # The same failure must read alike for a model and its parts, which are other files.
        why = answer.replace(runner.path, "the file")
        why = why.replace(os.path.join(os.path.dirname(runner.path), ""), "")
        kind: Any = "error" if verb == "raised" else verb
        raise RuntimeFailure.of(self.description, kind, stage, why)

    def _started(self) -> Process:
        if self._process is None or not self._process.is_usable:
            self.stop()
            self._loaded.clear()
            timeout = self.timeout and max(self.timeout, TIMEOUT)
            self._process = Process(self._python, timeout)
            # A user's file may import its neighbours. Ours are named like what they import.
            imports = [] if self.name in RUNTIMES else [str(self.driver.parent)]
            verb, answer = self._process.ask(
                timeout, "start", str(self.driver), imports, self.options
            )
            if verb != "done":
                self.stop()
                hint = ""
                if self.name in RUNTIMES and answer.startswith("ModuleNotFoundError"):
                    hint = (
                        f"`pip install {RUNTIMES[self.name]}`, or name an environment that has it: "
                        f"{self.name}@PATH."
                    )
                raise GraphError(f"The runtime {self.spec} does not start: {answer}", hint=hint)
            self.description = answer or self.spec
        return self._process


class WorkerRunner(DriverRunner):
    """It is loaded again if its process has lost it, so its model must stay as it is."""

    _keys = count()
    is_held = True  # or else the runtime loads it anew for each run, and then lets go of it

    def __init__(
        self,
        runtime: Runtime,
        graph: Graph,
        source: Model | Path,
        options: Sequence[str] = (),
        all_types: bool = False,
    ) -> None:
        super().__init__(graph, runtime.description)
        self.runtime, self.source, self.options = runtime, source, options
        self.all_types = all_types  # or else just those that its file stated
        self.key, self.path = next(self._keys), ""

    def _call(self, feeds: Feeds) -> Any:
        self.runtime.load(self)
        return worker.decoded(self.runtime.ask(self, "run", worker.encoded(feeds)))


def checked_timeout(timeout: float | None) -> float | None:
    if timeout is not None and not 0 < timeout <= _LONGEST_TIMEOUT:
        raise GraphError(f"A timeout is above 0 and at most a million seconds, not {timeout}.")
    return timeout


def _driver(name: str) -> Path:
    if name in RUNTIMES:
        return Path(__file__).with_name("drivers") / f"{name}.py"
    if not name.endswith(".py"):
        offer = did_you_mean(name, RUNTIMES) or f" There are {', '.join(RUNTIMES)} and FILE.py."
        raise GraphError(f"There is no runtime named {name!r}.{offer}")
    if not os.path.isfile(name):
        raise GraphError(f"There is no file {name} to take a runtime from.")
    return Path(name).absolute()


def _interpreter(given: str | None) -> str:
    """From its path or command, or the folder of its environment."""
    if given is None:
        return sys.executable
    path = os.path.expanduser(given)
    folders = os.pathsep.join(os.path.join(path, inner) for inner in ("bin", "Scripts", ""))
    found = shutil.which("python", path=folders) if os.path.isdir(path) else shutil.which(path)
    if found is None:
        raise GraphError(f"{given} is neither a Python interpreter nor an environment with one.")
    return os.path.abspath(found)
