"""What all commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from graphwright._errors import GraphError, printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

ModelPath = Annotated[Path, typer.Argument(help="The model file.", show_default=False)]
OutputPath = Annotated[Path, typer.Option("--output", "-o", help="Where to write the result.")]
DimOptions = Annotated[
    list[str] | None, typer.Option("--dim", metavar="NAME=SIZE", help="A symbol's size.")
]


@app.callback()
def graphwright() -> None:
    """Write, change and understand ONNX models."""


def complain(level: str, message: str) -> None:
    typer.echo(f"{level}: " + "\n".join(map(printable, message.split("\n"))), err=True)


def read_pairs(options: list[str] | None) -> dict[str, str]:
    """Options of the form NAME=VALUE."""
    pairs = [option.rpartition("=") for option in options or ()]
    for name, sign, value in pairs:
        if not name or not value:
            raise GraphError(f"{name + sign + value!r} is not of the form NAME=VALUE.")
    return {name: value for name, _, value in pairs}


def read_sizes(options: list[str] | None) -> dict[str, int]:
    pairs = read_pairs(options)
    for name, value in pairs.items():
        if not value.isdecimal():
            raise GraphError(f"The size of {name} must be a whole number, not {value!r}.")
    return {name: int(value) for name, value in pairs.items()}
