"""A named runtime in a process of its own, so that its crash or hang is a result."""

from __future__ import annotations

import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, Self

import numpy as np

from graphwright._errors import GraphError, did_you_mean
from graphwright._files import PathLike
from graphwright._ir import Model
from graphwright._runtime import worker
from graphwright._serde import Skeleton, wire
from graphwright._serde.loading import about, read_file
from graphwright._serde.opsets import ir_version_of_opsets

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
_LONGEST_MESSAGE = 2000
_SPEC = re.compile(r"(?P<name>.+?\.py|[^:@]*)(?::(?P<options>[^@]*))?(?:@(?P<python>.+))?", re.S)


class RuntimeFailure(GraphError):
    """What a runtime did with a model, in place of giving results."""

    def __init__(self, runtime: str, kind: Literal["error", "crash", "hang"], stage: str, why: str):
        what = {
            "error": f"cannot {stage} the model",
            "crash": f"crashes when it {stage}s the model",
            "hang": f"hangs when it {stage}s the model",
        }
        super().__init__(f"{runtime} {what[kind]}: {why}")
        self.kind, self.stage, self.why = kind, stage, why


@dataclass(frozen=True, eq=False)
class ModelFile:
    """One that was written for the runtime is removed when this is let go of."""

    runtime: Runtime
    path: Path
    inputs: list[str]
    outputs: list[str]

    def run(self, feeds: Mapping[str, Any]) -> dict[str, Any]:
        return self.runtime.run(self, feeds)


class Runtime:
    """`spec` is NAME[:OPTION,...][@PYTHON], where the name may be that of a Python file.

    A runtime that does not start raises `GraphError`. With `lowers_ir`, a model is given the
    lowest IR version that its content allows.
    """

    def __init__(self, spec: PathLike, timeout: float = TIMEOUT, lowers_ir: bool = False) -> None:
        self.spec = spec = os.fspath(spec)
        if not 0 < timeout <= _LONGEST_TIMEOUT:
            raise GraphError(f"A timeout is above 0 and at most a million seconds, not {timeout}.")
        is_provider = re.match(r"\w+ExecutionProvider(?![\w.])", spec)
        if (parts := _SPEC.fullmatch(f"onnxruntime:{spec}" if is_provider else spec)) is None:
            raise GraphError(f"{spec!r} is not of the form NAME[:OPTION,...][@PYTHON].")
        self.name: str = parts["name"]
        self.driver, self._python = _driver(self.name), _interpreter(parts["python"])
        self.options = list(filter(None, (parts["options"] or "").split(",")))
        if spec == "reference":
            self.options = ["corrected"]
        self._timeout, self._lowers_ir = timeout, lowers_ir
        self._process: _Process | None = None
        self._loaded: ModelFile | None = None
        self._folder = Path(tempfile.mkdtemp(prefix="graphwright-"))
        self._remove_folder = weakref.finalize(self, shutil.rmtree, self._folder, True)
        self.description = spec  # with its version, once it has started
        self._started()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._remove_folder()

    def stop(self) -> None:
        """What is run next gets a new process."""
        if self._process is not None:
            self._process.stop()
        self._process = self._loaded = None

    def prepare(self, model: Model | PathLike) -> ModelFile:
        """For many runs. A path is given to the runtime as it is; a model is written out."""
        if isinstance(model, Model):
            graph, path = model.graph, self._write(model)
        else:
            with about(path := Path(model)):
                graph = read_file(path).model.graph
        inputs, outputs = ([value.name for value in v] for v in (graph.inputs, graph.outputs))
        file = ModelFile(self, path.absolute(), inputs, outputs)
        if isinstance(model, Model):
            weakref.finalize(file, shutil.rmtree, path.parent, True)
        return file

    def _write(self, model: Model) -> Path:
        skeleton = Skeleton(model, all_types=False)
        if skeleton.unloaded is not None:
            raise skeleton.unloaded
        if self._lowers_ir:
            proto = skeleton.proto
            needed = max(4, skeleton.needed_ir_version, ir_version_of_opsets(proto.opset_import))
            proto.ir_version = min(proto.ir_version, needed)
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        if skeleton.fits_inline:
            files = {"model.onnx": skeleton.inline()}
        else:
            serialised, weights = skeleton.external("weights")
            files = {"model.onnx": [serialised], "weights": weights}
        for name, parts in files.items():
            with (folder / name).open("wb") as file:
                file.writelines(wire.stream(parts))
        return folder / "model.onnx"

    def run(self, model: ModelFile | Model | PathLike, feeds: Mapping[str, Any]) -> dict[str, Any]:
        """The outputs by name, or a `RuntimeFailure`. Feeds for no input are left out."""
        file = model if isinstance(model, ModelFile) else self.prepare(model)
        if self._loaded is not file:
            self._loaded = None
            self._ask("load", str(file.path), file)
            self._loaded = file
        given = {name: feeds[name] for name in file.inputs if name in feeds}
        results = worker.decoded(self._ask("run", worker.encoded(given), file))
        if isinstance(results, list) and len(results) == len(file.outputs):
            results = dict(zip(file.outputs, results, strict=True))
        if not isinstance(results, dict):
            given_back = (
                f"{len(results)} results" if isinstance(results, list) else "no list or dict"
            )
            why = f"it gives {given_back} for the outputs {file.outputs!s:.200}"
            raise RuntimeFailure(self.description, "error", "run", why)
        if missing := [name for name in file.outputs if name not in results]:
            raise RuntimeFailure(self.description, "error", "run", f"it gives no {missing[0]!r}")
        return {
            name: np.asarray(result) if isinstance(result, int | float) else result
            for name, result in ((name, results[name]) for name in file.outputs)
        }

    def _started(self) -> _Process:
        if self._process is None:
            # A user's file may import its neighbours. Ours are named like what they import.
            imports = "" if self.name in RUNTIMES else str(self.driver.parent)
            timeout = max(self._timeout, TIMEOUT)
            arguments = [worker.__file__, str(timeout), imports, str(self.driver), *self.options]
            self._process = _Process([self._python, *arguments])
            verb, answer = self._process.ask("start", None, timeout)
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

    def _ask(self, stage: str, content: Any, file: ModelFile) -> Any:
        process, verb = self._started(), "interrupted"
        try:
            verb, answer = process.ask(stage, content, self._timeout)
        finally:
            if verb not in ("done", "raised"):
                self.stop()
        if verb == "done":
            return answer
        # The same failure must read alike for a model and its parts, which are other files.
        why = " ".join(answer.replace(str(file.path), "the file").split())
        if len(why) > _LONGEST_MESSAGE:  # the cause may be at either end
            why = f"{why[: _LONGEST_MESSAGE // 2]} ... {why[-_LONGEST_MESSAGE // 2 :]}"
        why = re.sub(re.escape(str(self._folder)) + r"[/\\]\w+[/\\]", "", why)
        kind: Any = "error" if verb == "raised" else verb
        raise RuntimeFailure(self.description, kind, stage, why)


class _Process:
    def __init__(self, command: list[str]) -> None:
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=self._log, start_new_session=True
        )
        self.stop = weakref.finalize(self, _end, self._child, self._log)

    def ask(self, verb: str, content: Any, timeout: float) -> tuple[str, Any]:
        """ "done" and the answer; or "raised", "crash" or "hang", and why."""
        child, is_late = self._child, threading.Event()
        assert child.stdin is not None and child.stdout is not None
        self._log.truncate(0)

        def give_up() -> None:
            is_late.set()
            _kill(child)

        timer = threading.Timer(timeout, give_up)
        timer.start()
        try:
            worker.send(child.stdin, verb, content)
            answer: tuple[str, Any] = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            answer = "crash", _ending(child.wait()) + self._last_words()
        finally:
            timer.cancel()
            timer.join()
        return ("hang", f"no answer in {timeout:g} seconds") if is_late.is_set() else answer

    def _last_words(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LONGEST_MESSAGE))
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return f", after printing: {' '.join(lines[-3:])}" if lines else ""


def _ending(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    return f"signal {-status} ({signal.strsignal(-status)})"


def _kill(child: subprocess.Popen[bytes]) -> None:
    """With what it has started."""
    if sys.platform == "win32":
        child.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a zombie
            os.killpg(child.pid, signal.SIGKILL)


def _end(child: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    _kill(child)
    with log, suppress(OSError), child:  # closes the pipes, whatever is left in them, and waits
        pass
    child.wait()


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
