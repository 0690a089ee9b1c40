"""Keeps Ctrl-C out of the few places where a change or its undoing would be left half done."""

from __future__ import annotations

import _thread
import contextlib
import os
import signal
import threading
import time
from traceback import walk_stack
from types import FrameType

from graphwright import _journal

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_PRIMITIVES = tuple(os.path.join(_PACKAGE, folder, "") for folder in ("_ir", "_dims"))
_RETRY = 0.001  # seconds


class WholeSteps:
    """Within `with`, Python's handlers of SIGINT and SIGTERM wait for a primitive or an undo."""

    def __enter__(self) -> None:
        self._retries: list[_thread.LockType] = []  # each is held until its signal is sent again
        is_main = threading.current_thread() is threading.main_thread()  # no other runs handlers
        found = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM) if is_main}
        self._handlers = {int(number): each for number, each in found.items() if callable(each)}
        for number in self._handlers:
            signal.signal(number, self._handle)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if frame is None or not _is_delicate(frame):
            self._handlers[number](number, frame)
        else:
            # Not a Timer: the signal may have come while `threading` holds one of its own locks.
            (is_due := _thread.allocate_lock()).acquire()
            self._retries.append(is_due)
            _thread.start_new_thread(_send_again, (number, is_due))

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        for is_due in self._retries:
            is_due.acquire()  # one that is still due now reaches the handler itself


def _send_again(number: int, is_due: _thread.LockType) -> None:
    time.sleep(_RETRY)
    _thread.interrupt_main(signal.Signals(number))
    is_due.release()


def _is_delicate(frame: FrameType) -> bool:
    """In a primitive, in an undo, or on the way into or out of a `with` block."""
    files = [outer.f_code.co_filename for outer, _ in walk_stack(frame)]
    innermost = next((file for file in files if file.startswith(_PACKAGE)), "")
    is_changing = innermost.startswith(_PRIMITIVES) or _journal.__file__ in files
    return is_changing or files[0] == contextlib.__file__
