"""A worker process, as its owner sees it: a crash or a hang there is an answer here."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from contextlib import suppress
from typing import IO, Any

from graphwright._runtime import worker

_LAST_WORDS = 2000  # bytes
_PATIENCE = 0.05  # seconds, between looks at the clock and at signals


class Process:
    """Temporary folders whose paths begin with `prefix` go with it, however either side ends."""

    def __init__(self, python: str, timeout: float | None) -> None:
        self._folder = tempfile.gettempdir()
        self.prefix = os.path.join(self._folder, f"graphwright-{os.urandom(8).hex()}-")
        self.owner = os.getpid()
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        # Our own interpreter is to find the packages that we have found.
        paths = os.pathsep.join(path for path in sys.path if path and isinstance(path, str))
        self._child = subprocess.Popen(
            [python, worker.__file__, self.prefix, str(timeout or "")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
            env=os.environ | {"PYTHONPATH": paths} if python == sys.executable else None,
        )
        self._is_ready = False
        self.stop = weakref.finalize(self, _end, self._child, self._log, self.prefix, self.owner)

    @property
    def is_usable(self) -> bool:
        """Not after it has died, in a fork of its owner, or with another temporary folder."""
        is_alive = self.stop.alive and self.owner == os.getpid() and self._child.poll() is None
        return is_alive and self._folder == tempfile.gettempdir()

    def ask(self, timeout: float | None, *request: Any) -> tuple[str, Any]:
        """ "done" and the answer; or "raised", "crash" or "hang", and why."""
        self._log.truncate(0)
        answers: list[tuple[str, Any]] = []
        exchange = threading.Thread(target=self._exchange, args=(request, answers), daemon=True)
        end, verb = time.monotonic() + (timeout or float("inf")), "interrupted"
        try:
            exchange.start()
            while exchange.is_alive() and time.monotonic() < end:
                exchange.join(_PATIENCE)
            verb, answer = answers[0] if answers else ("hang", f"no answer in {timeout:g} seconds")
        finally:
            if verb not in ("done", "raised"):
                self.stop()
        return verb, answer

    def _exchange(self, request: tuple[Any, ...], answers: list[tuple[str, Any]]) -> None:
        child = self._child
        assert child.stdin is not None and child.stdout is not None
        try:
            worker.send(child.stdin, *request)
            self._is_ready = self._is_ready or any(x.endswith(worker.READY) for x in child.stdout)
            answers.append(pickle.load(child.stdout))
        except MemoryError as error:
            answers.append(("crash", worker.reason(error)))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            with suppress(ValueError):  # it has been stopped, and its log closed
                answers.append(("crash", _ending(child.wait()) + self._last_words()))

    def _last_words(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LAST_WORDS))
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return f", after printing: {' '.join(lines[-3:])}" if lines else ""


def _ending(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    return f"signal {-status} ({signal.strsignal(-status)})"


def _end(child: subprocess.Popen[bytes], log: IO[bytes], prefix: str, owner: int) -> None:
    """With what it has started."""
    if owner != os.getpid():
        return
    if sys.platform == "win32":
        child.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a zombie
            os.killpg(child.pid, signal.SIGKILL)
    with log, suppress(OSError), child:  # closes the pipes, whatever is left in them, and waits
        pass
    child.wait()
    worker.remove_folders(prefix)
