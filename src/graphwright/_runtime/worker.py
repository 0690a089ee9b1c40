"""The program of a runtime's process. It needs just NumPy, and Python 3.8 or later.

Requests and answers are pickles of built-in types: those of arrays do not pass between versions.
"""

from __future__ import annotations

import faulthandler
import os
import pickle
import runpy
import sys
from typing import IO, Any

import numpy as np

_GRACE = 10  # seconds, after which a process that nobody has stopped ends itself


def send(channel: IO[bytes], verb: str, content: Any) -> None:
    pickle.dump((verb, content), channel, protocol=5)
    channel.flush()


def encoded(value: Any) -> Any:
    """A tensor becomes a tuple. Sequences, maps and None stay what they are."""
    if isinstance(value, dict):
        return {key: encoded(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [encoded(item) for item in value]
    if value is None or type(value) in (int, float, str):
        return value
    array = np.asarray(value)
    if array.dtype.kind in "OSUT":
        texts = [x.decode() if isinstance(x, bytes) else str(x) for x in array.ravel().tolist()]
        return "object", array.shape, texts
    flat = np.ascontiguousarray(array, array.dtype.newbyteorder("=")).reshape(-1)
    return array.dtype.name, array.shape, pickle.PickleBuffer(flat.view(np.uint8).data)


def decoded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: decoded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [decoded(item) for item in value]
    if not isinstance(value, tuple):
        return value
    name, shape, data = value
    if name == "object":
        return np.array(data, object).reshape(shape)
    if name not in np.sctypeDict:
        import ml_dtypes  # noqa: F401  # it gives NumPy the types that it lacks
    return np.frombuffer(bytearray(data) if isinstance(data, bytes) else data, name).reshape(shape)


class _Driver:
    def __init__(self, file: str, options: list[str]) -> None:
        self._file, self._options = file, options

    def start(self, _: None) -> str:
        self._names = runpy.run_path(self._file)
        if not callable(self._names.get("load")):
            raise TypeError("the file has no function load(path)")
        return str(self._names["describe"](*self._options)) if "describe" in self._names else ""

    def load(self, path: str) -> None:
        self._run = None  # so that two models are not in memory at once
        self._run = self._names["load"](path, *self._options)
        if not callable(self._run):
            raise TypeError("load(path) must return a function of the feeds")

    def run(self, feeds: Any) -> Any:
        assert self._run is not None
        results = self._run(decoded(feeds))
        return encoded(dict(results) if hasattr(results, "keys") else results)


def _serve(timeout: str, imports: str, file: str, *options: str) -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # runtimes print
    sys.path[:] = [imports] * bool(imports) + [
        folder for folder in sys.path if folder != os.path.dirname(os.path.realpath(__file__))
    ]
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a search crashes it many times
    driver = _Driver(file, list(options))
    while requests.peek(1):
        verb, content = pickle.load(requests)
        faulthandler.dump_traceback_later(float(timeout) + _GRACE, exit=True)
        try:
            answer = "done", getattr(driver, verb)(content)
        except Exception as error:  # the runtimes' exceptions have no common base
            answer = "raised", f"{type(error).__name__}: {error}"
        faulthandler.cancel_dump_traceback_later()
        send(answers, *answer)
        del answer, content


if __name__ == "__main__":
    _serve(*sys.argv[1:])
