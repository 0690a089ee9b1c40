"""Runs commands in a forked worker, under caps on memory and time: an interpreter each is slow."""

import faulthandler
import io
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import traceback
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import typer.main

from graphwright._cli import main

CPU_SECONDS = 10  # for one command
TRIAL_SECONDS = 120  # for one that waits for the process that runs its model
WAITING_SECONDS = 300  # for one that uses no processor
MEMORY = 1 << 30  # bytes, beyond what the worker starts with


class Outcome(NamedTuple):
    status: int | None  # None after a traceback, and minus the signal's number if killed
    out: str
    err: str


class Worker:
    """After a command has killed it, the next one gets a new process."""

    def __init__(self):
        self._process = None

    def run(self, *arguments):
        if self._process is None:
            self._start()
        self._pipe.send((os.getcwd(), [*map(str, arguments)]))
        try:
            if self._pipe.poll(WAITING_SECONDS):
                return self._pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
        self._last_words.seek(0)
        said = self._last_words.read().decode(errors="replace")
        return Outcome(self.stop() or -signal.SIGKILL, "", said)

    def _start(self):
        fork = multiprocessing.get_context("fork")
        self._pipe, theirs = fork.Pipe()
        self._last_words = tempfile.TemporaryFile()  # noqa: SIM115 - closed in `stop`
        self._process = fork.Process(
            target=_serve, args=(theirs, self._pipe, self._last_words), daemon=True
        )
        self._process.start()
        theirs.close()

    def stop(self):
        if (process := self._process) is None:
            return None
        self._process = None
        process.kill()
        process.join()
        self._pipe.close()
        self._last_words.close()
        return process.exitcode


def _serve(pipe, parents_end, last_words):
    parents_end.close()
    os.dup2(last_words.fileno(), 2)
    faulthandler.enable(last_words, all_threads=False)
    for timer in signal.SIGPROF, signal.SIGALRM:
        faulthandler.register(timer, last_words, chain=True)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if (sizes := Path("/proc/self/statm")).exists():
        used = int(sizes.read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (used + MEMORY,) * 2)
    typer.main.get_command = cache(typer.main.get_command)
    while True:
        folder, arguments = pipe.recv()
        os.chdir(folder)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        signal.alarm(TRIAL_SECONDS)
        pipe.send(_call(arguments))


def _call(arguments):
    """On a terminal that has only ASCII."""
    sys.argv = ["graphwright", *arguments]
    sys.stdout = out = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
    sys.stderr = err = io.TextIOWrapper(
        io.BytesIO(), "ascii", "backslashreplace", write_through=True
    )
    try:
        with warnings.catch_warnings():
            main()
    except SystemExit as stop:
        status = stop.code
    except Exception:
        status = None
        traceback.print_exc()
    return Outcome(status, *(stream.buffer.getvalue().decode() for stream in (out, err)))
