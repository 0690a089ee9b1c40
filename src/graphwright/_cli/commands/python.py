from typing import Annotated

import typer

import graphwright as gw
from graphwright._cli.app import ModelPath, OutputPath, app


@app.command()
def python(
    model: ModelPath,
    output: OutputPath,
    verbatim: Annotated[bool, typer.Option(help="Keep every field and inner name.")] = False,
) -> None:
    """Write Python source whose build() gives the model, with its weights beside it."""
    gw.load(model, strict=False).to_python(output, verbatim=verbatim)
