"""The command line. Commands import the library inside their bodies, so `--help` is quick."""

from __future__ import annotations

import atexit
import gc
import io
import signal
import sys
import warnings
from importlib import import_module
from pkgutil import iter_modules

import typer

from graphwright._cli import commands
from graphwright._cli.app import app, complain
from graphwright._errors import GraphError

_OBJECTS_BETWEEN_PASSES = 20_000


def load_commands() -> typer.Typer:
    for module in iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    app.registered_commands.sort(key=lambda c: c.name or getattr(c.callback, "__name__", ""))
    return app


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: complain("warning", str(message))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not suit the terminal
    # Most of a command's objects stay alive, so passes over them, at the exit too, free little.
    gc.set_threshold(_OBJECTS_BETWEEN_PASSES)
    atexit.register(gc.freeze)
    # As Ctrl-C does, it unwinds: what was being written is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        load_commands()()
    except (GraphError, OSError, ImportError) as error:
        complain("error", str(error))
        sys.exit(1)
    except MemoryError as error:
        complain("error", f"There is not enough memory. {error}".rstrip())
        sys.exit(1)
