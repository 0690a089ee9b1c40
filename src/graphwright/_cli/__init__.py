"""The command line. Commands import the library inside their bodies, so `--help` is quick."""

from __future__ import annotations

import sys
import warnings
from importlib import import_module
from pkgutil import iter_modules

import typer

from graphwright._cli import commands
from graphwright._cli.app import app, complain
from graphwright._errors import GraphError


def load_commands() -> typer.Typer:
    for module in iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    return app


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: complain("warning", str(message))
    try:
        load_commands()()
    except (GraphError, OSError, ImportError) as error:
        complain("error", str(error))
        sys.exit(1)
