"""Notices when Python's answer to `==` goes into a graph in place of the model's.

`not`, `and`, `in` and a tuple's `==` turn a comparison into a plain bool, and cannot be told to do
otherwise. That is right for keys and tests, so it is only remembered, until a bool is an operand.
"""

from __future__ import annotations

import sys
import threading
from types import CodeType, FrameType

from graphwright._errors import is_ours, warn

_latest = threading.local()


def note_truth() -> None:
    """For a comparison's `__bool__`, where the two sides may yet be equal when the model runs."""
    frame = sys._getframe(2)
    if not is_ours(frame):
        _latest.place = frame.f_code, frame.f_lineno


def check_bool(given: bool, giver: CodeType | None = None) -> None:
    """Warns if the user's running function, or else the `giver`, has asked for such a truth."""
    code, line = getattr(_latest, "place", (None, 0))
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and is_ours(frame):
        frame = frame.f_back
    if code is not None and (code is giver or (frame is not None and code is frame.f_code)):
        del _latest.place
        warn(
            f"Python's {given} is fixed in the graph, and on line {line} Python has decided an == "
            "by whether its sides are the same expression. To compare when the model runs, compare "
            "single sizes or holders, and join them with &, | and ~ rather than and, or and not."
        )
