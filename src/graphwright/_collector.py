"""Keeps Python's garbage collector out of the calls that work on a whole model."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work whose objects nearly all stay alive, so that passes over them would free nothing.

    Of overlapping calls in several threads, the one that switched it off switches it on again.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
