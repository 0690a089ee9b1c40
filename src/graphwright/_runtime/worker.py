"""The program of a runtime's process. It needs just NumPy, and Python 3.8 or later.

Requests and answers are pickles of built-in types: those of arrays do not pass between versions.
"""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import glob
import os
import pickle
import queue
import runpy
import shutil
import signal
import sys
import threading
import time
from typing import IO, Any

import numpy as np

READY = b"graphwright is listening\n"  # the interpreter may have printed before it
_GRACE = 10  # seconds, after which a process that nobody has stopped ends itself
_FEWEST_ROUNDS, _MOST_ROUNDS = 5, 60  # of timing; between them it takes a second


def send(channel: IO[bytes], *message: Any) -> None:
    pickle.dump(message, channel, protocol=5)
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
    return array.dtype.name, array.shape, bytearray(flat.view(np.uint8).data)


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
    return np.frombuffer(data, name).reshape(shape)


def reason(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def remove_folders(prefix: str) -> None:
    for folder in glob.glob(glob.escape(prefix) + "*"):
        shutil.rmtree(folder, ignore_errors=True)


class _Driver:
    def __init__(self) -> None:
        self._models: dict[int, Any] = {}  # each gives the function that runs it

    def start(self, file: str, imports: list[str], options: list[str]) -> str:
        sys.path[:0] = imports
        self._names = runpy.run_path(file)
        if not callable(self._names.get("load")):
            raise TypeError("the file has no function load(path)")
        return str(self._names["describe"](*options)) if "describe" in self._names else ""

    def keep(self, keys: list[int]) -> None:
        self._models = {key: self._models[key] for key in keys}

    def load(self, key: int, path: str, options: list[str], is_held: bool) -> None:
        load = functools.partial(self._names["load"], path, *options)
        if not callable(run := load()):
            raise TypeError("load(path) must return a function of the feeds")
        self._models[key] = (lambda: run) if is_held else load

    def run(self, key: int, feeds: Any) -> Any:
        results = self._models[key]()(decoded(feeds))
        return encoded(dict(results) if hasattr(results, "keys") else results)

    def time(self, _: int, cases: list[tuple[int, Any]]) -> list[float]:
        """Each model's least CPU seconds on its feeds. They take turns, as the load varies."""
        runs = [(self._models[key](), decoded(feeds)) for key, feeds in cases]
        rounds: list[list[float]] = []
        while len(rounds) < _FEWEST_ROUNDS or (len(rounds) < _MOST_ROUNDS and np.sum(rounds) < 1):
            rounds.append([_seconds(*run) for run in runs])
        return list(map(float, np.min(rounds, axis=0)))

    def profile(self, _: int, path: str, feeds: Any) -> Any:
        return self._names["profile"](path, decoded(feeds))


def _seconds(run: Any, feeds: Any) -> float:
    wall, start = time.perf_counter(), time.process_time()
    run(feeds)
    return time.process_time() - start or time.perf_counter() - wall  # Windows counts in ticks


def _listen(channel: IO[bytes], requests: queue.SimpleQueue[Any], prefix: str) -> None:
    """The channel ends with its owner, however that dies. Then nothing may be left behind."""
    try:
        while True:
            requests.put(pickle.load(channel))
    finally:
        remove_folders(prefix)
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


def _serve(prefix: str, timeout: str) -> None:
    channel, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # runtimes print
    answers.write(READY)
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [folder for folder in sys.path if folder != here]
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a search crashes it many times
    driver = _Driver()
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(channel, requests, prefix), daemon=True).start()
    while True:
        verb, *arguments = requests.get()
        if timeout:  # a runtime that hangs may keep the listener from running
            faulthandler.dump_traceback_later(float(timeout) + _GRACE, exit=True)
        try:
            answer = "done", getattr(driver, verb)(*arguments)
        except Exception as error:  # the runtimes' exceptions have no common base
            answer = "raised", reason(error)
        faulthandler.cancel_dump_traceback_later()
        with contextlib.suppress(BrokenPipeError):  # the listener is about to end it all
            send(answers, *answer)
        del answer, arguments


if __name__ == "__main__":
    _serve(*sys.argv[1:])
